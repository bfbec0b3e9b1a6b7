//! Google's Photo Sphere XMP, which says how a panorama lies on the sphere.

const NAMESPACE: &str = "http://ns.google.com/photos/1.0/panorama/";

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
    pub fn from_xmp(xmp: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(xmp);
        let document =
            roxmltree::Document::parse(text.get(text.find('<')?..=text.rfind('>')?)?).ok()?;
        // XMP may write a property as an attribute or as an element.
        let property = |name: &str| {
            let name = (NAMESPACE, name);
            document.descendants().find_map(|node| {
                node.attribute(name).or(node.text().filter(|_| node.has_tag_name(name)))
            })
        };
        let number = |name: &str| {
            property(name)?.trim().parse::<f64>().ok().filter(|value| value.is_finite())
        };
        let angle = |name: &str| number(name).map(|degrees| degrees as f32);
        let crop = || {
            Some(Crop {
                full_width: number("FullPanoWidthPixels")?,
                full_height: number("FullPanoHeightPixels"),
                width: number("CroppedAreaImageWidthPixels")?,
                height: number("CroppedAreaImageHeightPixels")?,
                left: number("CroppedAreaLeftPixels").unwrap_or(0.0),
                top: number("CroppedAreaTopPixels").unwrap_or(0.0),
            })
        };
        Some(Self {
            projection: match property("ProjectionType").map(str::trim) {
                None | Some("equirectangular") => GPanoProjection::Equirectangular,
                Some("cylindrical") => GPanoProjection::Cylindrical,
                _ => return None,
            },
            crop: crop(),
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
