//! Google's Photo Sphere XMP, which says what part of the sphere a panorama covers.

use glam::DVec2;

use super::Coverage;
use crate::picture::{Picture, SizeError};

const NAMESPACE: &str = "http://ns.google.com/photos/1.0/panorama/";

/// Where a picture lies in the whole panorama, in the picture's own texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Crop {
    full: [usize; 2],
    offset: [usize; 2],
}

impl Crop {
    /// `None` if there is no GPano data, or if it cannot be about a picture of this shape.
    pub fn from_xmp(xmp: &[u8], width: usize, height: usize) -> Option<Self> {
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
        if property("ProjectionType")
            .is_some_and(|projection| projection.trim() != "equirectangular")
        {
            return None;
        }
        let size = DVec2::new(width as f64, height as f64);
        let cropped = DVec2::new(
            number("CroppedAreaImageWidthPixels")?,
            number("CroppedAreaImageHeightPixels")?,
        );
        let full_width = number("FullPanoWidthPixels")?;
        let full =
            DVec2::new(full_width, number("FullPanoHeightPixels").unwrap_or(full_width / 2.0));
        let offset = DVec2::new(
            number("CroppedAreaLeftPixels").unwrap_or(0.0),
            number("CroppedAreaTopPixels").unwrap_or(0.0),
        );

        // Editors resize a picture and leave its metadata alone. That is fine while the shape holds.
        let scale = size / cropped;
        let same_shape = (cropped.y * scale.x - size.y).abs() <= 1.0 + 0.01 * size.y;
        if !same_shape || cropped.min_element() <= 0.0 || cropped.cmpgt(full + 1.0).any() {
            return None;
        }
        let (full, offset) = ((full * scale).round().max(size), (offset * scale).round());
        let offset = [offset.x.rem_euclid(full.x), offset.y.clamp(0.0, full.y - size.y)];
        Some(Self {
            full: full.to_array().map(|value| value as usize),
            offset: offset.map(|value| value as usize),
        })
    }

    /// The whole panorama, black where the picture does not reach, and the part that it covers.
    pub fn place(&self, picture: Picture) -> Result<(Picture, Option<Coverage>), SizeError> {
        let size = [picture.width(), picture.height()];
        if size == self.full {
            return Ok((picture, None));
        }
        let mut whole = Picture::new(self.full[0], self.full[1], picture.format())?;
        whole.paste(&picture, 0, self.offset[1]);
        let share = |axis: usize| size[axis] as f32 / self.full[axis] as f32;
        let middle = |axis: usize| {
            self.offset[axis] as f32 / self.full[axis] as f32 + share(axis) / 2.0 - 0.5
        };
        let coverage = Coverage {
            width_deg: 360.0 * share(0),
            height_deg: 180.0 * share(1),
            yaw_deg: 360.0 * middle(0),
            pitch_deg: -180.0 * middle(1),
        };
        Ok((whole.rolled(self.offset[0].min(self.full[0])), Some(coverage)))
    }
}
