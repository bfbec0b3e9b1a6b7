//! Google's Photo Sphere XMP, which says how a panorama lies on the sphere.

use super::xmp::{Namespace, Packet, Properties};

const GPANO: Namespace = Namespace("GPano", "http://ns.google.com/photos/1.0/panorama/");

/// What a file's GPano properties state. Nothing is checked against the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GPano {
    pub projection: GPanoProjection,
    pub crop: Option<Crop>,
    /// The compass heading of the panorama's centre, clockwise from north.
    pub pose_heading_deg: Option<f32>,
    /// How far above the horizon its centre looks.
    pub pose_pitch_deg: Option<f32>,
    /// As it grows, the horizon turns anticlockwise in the picture.
    pub pose_roll_deg: Option<f32>,
    /// The compass heading of the first view, and so not relative to the centre.
    pub initial_heading_deg: Option<f32>,
    pub initial_pitch_deg: Option<f32>,
    pub initial_roll_deg: Option<f32>,
    /// The first view's field across.
    pub initial_fov_deg: Option<f32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GPanoProjection {
    #[default]
    Equirectangular,
    Cylindrical,
}

/// Where the picture lies in the whole panorama, in the texels that it had when this was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crop {
    pub full_width: f64,
    pub full_height: Option<f64>,
    pub width: f64,
    pub height: f64,
    pub left: f64,
    pub top: f64,
}

impl GPano {
    /// `None` if there are no such properties, or they are about another projection.
    pub fn read(xmp: &Properties) -> Option<Self> {
        let projection = xmp.text(GPANO, "ProjectionType").map(str::to_lowercase);
        let projection = match projection.as_deref() {
            None | Some("equirectangular") if xmp.uses(GPANO) => GPanoProjection::Equirectangular,
            Some("cylindrical") => GPanoProjection::Cylindrical,
            _ => return None,
        };
        // Some cameras format angles for their owner's country, with a decimal comma.
        let angle = |name: &str| {
            let degrees = xmp.text(GPANO, name)?.replace(',', ".").parse::<f32>();
            degrees.ok().filter(|degrees| degrees.is_finite())
        };
        Some(Self {
            projection,
            crop: Crop::read(xmp),
            pose_heading_deg: angle("PoseHeadingDegrees"),
            pose_pitch_deg: angle("PosePitchDegrees"),
            pose_roll_deg: angle("PoseRollDegrees"),
            initial_heading_deg: angle("InitialViewHeadingDegrees"),
            initial_pitch_deg: angle("InitialViewPitchDegrees"),
            initial_roll_deg: angle("InitialViewRollDegrees"),
            initial_fov_deg: angle("InitialHorizontalFOVDegrees"),
        })
    }
}

impl Crop {
    fn read(xmp: &Properties) -> Option<Self> {
        let number = |name: &str| xmp.number(GPANO, name);
        Some(Self {
            full_width: number("FullPanoWidthPixels")?,
            full_height: number("FullPanoHeightPixels"),
            width: number("CroppedAreaImageWidthPixels")?,
            height: number("CroppedAreaImageHeightPixels")?,
            left: number("CroppedAreaLeftPixels").unwrap_or(0.0),
            top: number("CroppedAreaTopPixels").unwrap_or(0.0),
        })
    }
}

/// Says that a picture of this size is a whole, level panorama.
pub fn write(packet: &mut Packet, [width, height]: [usize; 2], compass_heading_deg: Option<f32>) {
    packet.set(GPANO, "ProjectionType", "equirectangular");
    packet.set(GPANO, "UsePanoramaViewer", "True");
    packet.set(GPANO, "FullPanoWidthPixels", width);
    packet.set(GPANO, "FullPanoHeightPixels", height);
    packet.set(GPANO, "CroppedAreaImageWidthPixels", width);
    packet.set(GPANO, "CroppedAreaImageHeightPixels", height);
    packet.set(GPANO, "CroppedAreaLeftPixels", 0);
    packet.set(GPANO, "CroppedAreaTopPixels", 0);
    if let Some(heading) = compass_heading_deg {
        packet.set(GPANO, "PoseHeadingDegrees", heading);
    }
}
