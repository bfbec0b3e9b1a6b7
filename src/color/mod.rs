//! Primaries, transfer functions and tone curves. Colours are linear light.

mod primaries;
mod tone;
mod white_balance;

use glam::{Mat3, Vec3};
pub use primaries::Primaries;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};
pub use tone::{Tone, ToneCurve};
pub use white_balance::WhiteBalance;

/// The largest finite half float.
pub const HALF_MAX: f32 = 65504.0;

/// Decodes one sRGB channel (IEC 61966-2-1) to linear light.
pub fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// Encodes one channel of linear light as sRGB.
pub fn srgb_from_linear(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// The Rec. 709 luminance of a linear colour.
#[inline]
pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The most that a colour matrix can make of a colour whose channels are at most 1.
pub(crate) fn largest_gain(matrix: Mat3) -> f32 {
    (matrix.abs() * Vec3::ONE).max_element()
}

/// How stored values relate to light.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Transfer {
    /// The sRGB curve
    Srgb,
    /// Values are proportional to light
    Linear,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_the_light_is_188() {
        assert_eq!((srgb_from_linear(0.5) * 255.0).round(), 188.0);
        assert!((linear_from_srgb(128.0 / 255.0) - 0.215_86).abs() < 1e-5);
    }
}
