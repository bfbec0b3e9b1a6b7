//! Light at four wavelengths, and its colour.
//!
//! Air dims each wavelength by its own exponential, so red, green and blue alone give sunsets of
//! the wrong hue. A `Vec4` holds four wavelengths at the cost of three.

use std::sync::LazyLock;

use glam::{Mat4, Vec3, Vec4};

use crate::color::{Primaries, luminance};

/// Spread so that a cubic through them follows a smooth spectrum wherever the eye is sensitive.
pub(super) const WAVELENGTHS_NM: Vec4 = Vec4::new(445.0, 500.0, 560.0, 625.0);
/// The black body that is most like the sun in colour, above the air.
const SUN_KELVIN: f32 = 5900.0;

/// The linear sRGB colour of sunlight that has been multiplied by `share` at the four wavelengths.
/// Plain sunlight has a luminance of 1.
pub(super) fn color_of(share: Vec4) -> Vec3 {
    static MATRIX: LazyLock<Mat4> = LazyLock::new(|| {
        let colors = [0, 1, 2, 3]
            .map(|node| color_of_spectrum(|nm| black_body(nm, SUN_KELVIN) * lagrange(node, nm)));
        let whole = luminance(colors.iter().sum());
        Mat4::from_cols_array_2d(&colors.map(|color| (color / whole).extend(0.0).into()))
    });
    (*MATRIX * share).truncate().max(Vec3::ZERO)
}

/// The colour of a star, with a luminance of 1.
pub(super) fn color_of_black_body(kelvin: f32) -> Vec3 {
    let color = color_of_spectrum(|nm| black_body(nm, kelvin));
    color / luminance(color)
}

/// A smooth reflectance that has about this linear colour.
pub(super) fn reflectance_of(color: Vec3) -> Vec4 {
    Vec4::new(color.z, color.z.midpoint(color.y), color.y, color.x)
}

/// The cubic that is 1 at one wavelength and 0 at the other three.
fn lagrange(node: usize, nm: f32) -> f32 {
    let factor = |other: usize| {
        (nm - WAVELENGTHS_NM[other]) / (WAVELENGTHS_NM[node] - WAVELENGTHS_NM[other])
    };
    (0..4).filter(|&other| other != node).map(factor).product()
}

/// Planck's law, up to a constant.
fn black_body(nm: f32, kelvin: f32) -> f32 {
    const SECOND_RADIATION_CONSTANT_NM_K: f32 = 1.4388e7;
    (500.0 / nm).powi(5) / (SECOND_RADIATION_CONSTANT_NM_K / (nm * kelvin)).exp_m1()
}

fn color_of_spectrum(power: impl Fn(f32) -> f32) -> Vec3 {
    let xyz: Vec3 = (390..=730).step_by(10).map(|nm| observer(nm as f32) * power(nm as f32)).sum();
    Primaries::SRGB.xyz_from_rgb().inverse().as_mat3() * xyz
}

/// The CIE 1931 observer, as fitted by Wyman, Sloan and Shirley (2013).
fn observer(nm: f32) -> Vec3 {
    let lobe = |centre: f32, below: f32, above: f32| {
        (-0.5 * ((nm - centre) / if nm < centre { below } else { above }).powi(2)).exp()
    };
    Vec3::new(
        1.056 * lobe(599.8, 37.9, 31.0) + 0.362 * lobe(442.0, 16.0, 26.7)
            - 0.065 * lobe(501.1, 20.4, 26.2),
        0.821 * lobe(568.8, 46.9, 40.5) + 0.286 * lobe(530.9, 16.3, 31.1),
        1.217 * lobe(437.0, 11.8, 36.0) + 0.681 * lobe(459.0, 26.0, 13.8),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_black_body_of_2856_kelvin_is_illuminant_a() {
        assert!(color_of_black_body(2856.0).abs_diff_eq(Vec3::new(1.845, 0.826, 0.233), 0.02));
    }

    #[test]
    fn four_wavelengths_give_the_colours_of_a_blue_sky_and_a_low_sun() {
        let rayleigh = |nm: f32| (550.0 / nm).powi(4);
        let spectra: [&dyn Fn(f32) -> f32; 2] = [&rayleigh, &|nm| (-rayleigh(nm)).exp()];
        let white = luminance(color_of_spectrum(|nm| black_body(nm, SUN_KELVIN)));
        for share in spectra {
            let exact = color_of_spectrum(|nm| black_body(nm, SUN_KELVIN) * share(nm)) / white;
            assert!(
                color_of(WAVELENGTHS_NM.map(share)).abs_diff_eq(exact, 0.01 * exact.max_element())
            );
        }
    }
}
