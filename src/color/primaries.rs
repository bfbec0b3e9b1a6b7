//! Which red, green, blue and white a sky's values are amounts of.

use glam::{DMat3, DVec3, Mat3};

/// The CIE xy chromaticities of a colour space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Primaries {
    /// Full red.
    pub red: [f32; 2],
    /// Full green.
    pub green: [f32; 2],
    /// Full blue.
    pub blue: [f32; 2],
    /// All three together.
    pub white: [f32; 2],
}

impl Default for Primaries {
    fn default() -> Self {
        Self::SRGB
    }
}

const D65: [f32; 2] = [0.3127, 0.3290];
const ACES_WHITE: [f32; 2] = [0.32168, 0.33767];
/// Bradford's cone responses, in which one white is adapted to another.
const CONES_FROM_XYZ: DMat3 = DMat3::from_cols_array(&[
    0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296,
]);

impl Primaries {
    /// sRGB and Rec. 709.
    pub const SRGB: Self = Self::new([[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], D65]);
    /// Apple's displays and cameras.
    pub const DISPLAY_P3: Self = Self::new([[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65]);
    /// Adobe RGB (1998).
    pub const ADOBE_RGB: Self = Self::new([[0.64, 0.33], [0.21, 0.71], [0.15, 0.06], D65]);
    /// Rec. 2020.
    pub const REC_2020: Self = Self::new([[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65]);
    /// ACES 2065-1.
    pub const ACES_AP0: Self =
        Self::new([[0.7347, 0.2653], [0.0, 1.0], [1e-4, -0.077], ACES_WHITE]);
    /// ACEScg.
    pub const ACES_AP1: Self =
        Self::new([[0.713, 0.293], [0.165, 0.83], [0.128, 0.044], ACES_WHITE]);

    const NAMED: [(Self, &str); 6] = [
        (Self::SRGB, "sRGB"),
        (Self::DISPLAY_P3, "Display P3"),
        (Self::ADOBE_RGB, "Adobe RGB"),
        (Self::REC_2020, "Rec. 2020"),
        (Self::ACES_AP0, "ACES 2065-1"),
        (Self::ACES_AP1, "ACEScg"),
    ];

    /// From red, green, blue and white.
    pub const fn new([red, green, blue, white]: [[f32; 2]; 4]) -> Self {
        Self { red, green, blue, white }
    }

    /// Red, green, blue and white.
    pub fn to_array(self) -> [[f32; 2]; 4] {
        [self.red, self.green, self.blue, self.white]
    }

    /// The standard primaries that these are a rounding of, or else themselves.
    pub fn snapped(self) -> Self {
        // Files state chromaticities to three or four places.
        const ROUNDING: f32 = 1e-3;
        let own = self.to_array();
        let is_near = |known: &Self| {
            let known = known.to_array();
            known
                .as_flattened()
                .iter()
                .zip(own.as_flattened())
                .all(|(a, b)| (a - b).abs() <= ROUNDING)
        };
        Self::NAMED.map(|named| named.0).into_iter().find(is_near).unwrap_or(self)
    }

    /// The name of a standard set.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMED.into_iter().find(|named| named.0 == self.snapped()).map(|named| named.1)
    }

    /// Takes linear colours in these primaries to those in `other`, and white to white.
    /// It is not finite if either encloses no colours.
    pub fn matrix_to(self, other: Self) -> Mat3 {
        if self == other {
            return Mat3::IDENTITY;
        }
        (other.relative_cones_from_rgb().inverse() * self.relative_cones_from_rgb()).as_mat3()
    }

    /// Takes linear colours in these primaries to CIE XYZ.
    pub(crate) fn xyz_from_rgb(self) -> DMat3 {
        let [x, y] = self.white.map(f64::from);
        let white = CONES_FROM_XYZ * DVec3::new(x, y, 1.0 - x - y) / y;
        CONES_FROM_XYZ.inverse() * DMat3::from_diagonal(white) * self.relative_cones_from_rgb()
    }

    /// Cone responses, relative to those of the space's own white.
    pub(super) fn relative_cones_from_rgb(self) -> DMat3 {
        let [red, green, blue, white] = self.to_array().map(|xy| {
            let [x, y] = xy.map(f64::from);
            CONES_FROM_XYZ * DVec3::new(x, y, 1.0 - x - y)
        });
        let unscaled = DMat3::from_cols(red / white, green / white, blue / white);
        unscaled * DMat3::from_diagonal(unscaled.inverse() * DVec3::ONE)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn rec_709_red_in_rec_2020_is_that_of_itu_bt_2087() {
        let red = Primaries::SRGB.matrix_to(Primaries::REC_2020) * Vec3::X;
        assert!(red.abs_diff_eq(Vec3::new(0.6274, 0.0691, 0.0164), 1e-4));
    }
}
