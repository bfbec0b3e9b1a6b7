//! Making a coloured light neutral.
//!
//! Lights lie along a curve in the CIE 1960 uv plane. Temperature runs along it, and tint across.

use std::ops::RangeInclusive;

use glam::{DMat3, DVec2, DVec3, Mat3, Vec3};

use super::Primaries;

/// Tint is in the units of raw converters, of which this many make one of uv.
const TINTS_PER_UV: f64 = 3000.0;
/// Daylight is this much greener than a black body of its temperature.
const DAYLIGHT_UV: f64 = 0.0032;
/// Lamps are black bodies, and skies are daylight. Between these temperatures one becomes the other.
const LAMP_TO_DAYLIGHT: [f64; 2] = [4000.0, 5000.0];

/// The light that is to look neutral.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WhiteBalance {
    /// Its colour temperature. A lower one makes the sky bluer.
    pub kelvin: f32,
    /// How green it is for that temperature. A higher one makes the sky more magenta.
    pub tint: f32,
}

impl Default for WhiteBalance {
    /// sRGB's own white, which changes nothing.
    fn default() -> Self {
        Self { kelvin: 6504.0, tint: 0.0 }
    }
}

impl WhiteBalance {
    /// The temperatures that can be used. Others count as the nearest of these.
    pub const KELVINS: RangeInclusive<f32> = 1700.0..=25_000.0;
    /// The tints that can be used.
    pub const TINTS: RangeInclusive<f32> = -150.0..=150.0;

    /// The balance that comes nearest to making a linear sRGB colour grey. `None` for black.
    pub fn of_grey(color: Vec3) -> Option<Self> {
        let xyz = Primaries::SRGB.xyz_from_rgb() * color.as_dvec3();
        let uv = DVec2::new(4.0 * xyz.x, 6.0 * xyz.y) / xyz.dot(DVec3::new(1.0, 15.0, 3.0));
        if !uv.is_finite() {
            return None;
        }
        let (mut warm, mut cool) =
            (f64::from(*Self::KELVINS.start()), f64::from(*Self::KELVINS.end()));
        while cool - warm > 0.1 {
            let middle = warm.midpoint(cool);
            if (uv - black_body(middle)).dot(cooler(middle)) > 0.0 {
                warm = middle;
            } else {
                cool = middle;
            }
        }
        let tint = (uv - light_uv(warm, 0.0)).dot(greener(warm)) * TINTS_PER_UV;
        Some(Self { kelvin: warm as f32, tint: within(tint as f32, Self::TINTS) })
    }

    /// The matrix for linear colours in `primaries`. It keeps the light's luminance.
    pub fn matrix(self, primaries: Primaries) -> Mat3 {
        if self == Self::default() {
            return Mat3::IDENTITY;
        }
        let kelvin = within(self.kelvin, Self::KELVINS);
        let DVec2 { x: u, y: v } = light_uv(kelvin.into(), within(self.tint, Self::TINTS).into());
        let xyz = DVec3::new(1.5 * u, v, 2.0 - 0.5 * u - 5.0 * v) / v;
        let cones_from_srgb = Primaries::SRGB.relative_cones_from_rgb();
        // A very warm and green light is no real colour, and would leave the blue cones with nothing.
        let cones = (cones_from_srgb * Primaries::SRGB.xyz_from_rgb().inverse() * xyz)
            .max(DVec3::splat(0.02));
        let cones_from_own = primaries.relative_cones_from_rgb();
        (cones_from_own.inverse() * DMat3::from_diagonal(cones.recip()) * cones_from_own).as_mat3()
    }
}

/// NaN counts as the start of the range.
fn within(value: f32, range: RangeInclusive<f32>) -> f32 {
    value.max(*range.start()).min(*range.end())
}

fn light_uv(kelvin: f64, tint: f64) -> DVec2 {
    let [lamp, day] = LAMP_TO_DAYLIGHT;
    let daylight = ((kelvin - lamp) / (day - lamp)).clamp(0.0, 1.0);
    black_body(kelvin) + greener(kelvin) * (daylight * DAYLIGHT_UV + tint / TINTS_PER_UV)
}

/// Krystek's rational fit to the Planckian locus (1985).
fn black_body(kelvin: f64) -> DVec2 {
    let parabola = |[a, b, c]: [f64; 3]| a + (b + c * kelvin) * kelvin;
    DVec2::new(
        parabola([0.860_117_757, 1.541_182_54e-4, 1.286_412_12e-7])
            / parabola([1.0, 8.424_202_35e-4, 7.081_451_63e-7]),
        parabola([0.317_398_726, 4.228_062_45e-5, 4.204_816_91e-8])
            / parabola([1.0, -2.897_418_16e-5, 1.614_560_53e-7]),
    )
}

fn cooler(kelvin: f64) -> DVec2 {
    (black_body(kelvin + 1.0) - black_body(kelvin - 1.0)).normalize()
}

fn greener(kelvin: f64) -> DVec2 {
    -cooler(kelvin).perp()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::color::luminance;

    #[test]
    fn standard_illuminants_become_grey_at_their_temperatures() {
        // CIE A, D50 and D65, in linear sRGB with a luminance of 1.
        for (kelvin, light) in [
            (2856.0, Vec3::new(1.8454, 0.8260, 0.2333)),
            (5003.0, Vec3::new(1.1762, 0.9757, 0.7218)),
            (6500.0, Vec3::ONE),
        ] {
            let balanced = WhiteBalance { kelvin, tint: 0.0 }.matrix(Primaries::SRGB) * light;
            assert!(balanced.abs_diff_eq(Vec3::ONE, 0.005), "{kelvin}: {balanced}");
        }
    }

    #[test]
    fn a_picked_colour_becomes_grey_and_a_green_one_has_a_positive_tint() {
        for color in [Vec3::new(0.3, 0.2, 0.1), Vec3::new(0.8, 1.0, 1.4), Vec3::new(0.8, 1.0, 0.8)]
        {
            let balanced = WhiteBalance::of_grey(color).unwrap().matrix(Primaries::SRGB) * color;
            assert!(
                balanced.abs_diff_eq(Vec3::splat(luminance(color)), 0.002),
                "{color}: {balanced}"
            );
        }
        assert!(WhiteBalance::of_grey(Vec3::new(0.8, 1.0, 0.8)).unwrap().tint > 20.0);
        assert_eq!(WhiteBalance::of_grey(Vec3::ZERO), None);
    }
}
