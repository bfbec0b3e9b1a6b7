//! Transfer functions and tone curves. Colours are linear light with sRGB primaries.

use glam::Vec3;

use crate::named::named_enum;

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

named_enum! {
    /// How stored values relate to light.
    pub enum Transfer {
        /// The sRGB curve
        Srgb = "srgb",
        /// Values are proportional to light
        Linear = "linear",
    }
}

named_enum! {
    /// How light above a display's white is brought into range.
    #[derive(Default)]
    pub enum ToneCurve {
        /// Leaves colours up to 0.5 alone and rolls highlights off toward white
        #[default]
        Neutral = "neutral",
        /// An S-curve on each channel, with more contrast
        Filmic = "filmic",
        /// No curve: highlights clip
        Clip = "clip",
    }
}

impl ToneCurve {
    /// Maps linear light to linear display values. `wgsl/display.wgsl` is its twin on the GPU.
    #[inline]
    pub fn apply(self, color: Vec3) -> Vec3 {
        match self {
            // 1 - 1/(4p) meets the identity at p = 1/2 with the same slope, and tends to 1.
            Self::Neutral => {
                let peak = color.max_element();
                if peak <= 0.5 {
                    return color;
                }
                let shown = 1.0 - 0.25 / peak;
                let saturation = 1.0 / (1.0 + 0.15 * (peak - shown));
                Vec3::splat(shown).lerp(color * (shown / peak), saturation)
            }
            // A sigmoid in log light, p / (p + k) with p = x^1.5. This k keeps 18% grey in place.
            Self::Filmic => {
                let power = (color * color.sqrt()).min(Vec3::splat(1e9));
                power / (power + 0.3479)
            }
            Self::Clip => color,
        }
    }
}

/// Exposure and curve: the way from a sky's light to a display.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tone {
    /// Stops of gain: each doubles the light.
    pub exposure_ev: f32,
    /// The curve for HDR skies. An sRGB sky is already fit for a display and gets none.
    pub curve: ToneCurve,
}

impl Tone {
    /// The factor that the exposure applies.
    pub fn gain(self) -> f32 {
        self.exposure_ev.exp2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_the_light_is_188() {
        assert_eq!((srgb_from_linear(0.5) * 255.0).round(), 188.0);
        assert!((linear_from_srgb(128.0 / 255.0) - 0.215_86).abs() < 1e-5);
    }

    #[test]
    fn curves_keep_grey_rise_and_stay_below_white() {
        for curve in [ToneCurve::Neutral, ToneCurve::Filmic] {
            assert!((curve.apply(Vec3::splat(0.18)).x - 0.18).abs() < 1e-3);
            let shown: Vec<f32> =
                (-8..8).map(|stop| curve.apply(Vec3::splat(2f32.powi(stop))).x).collect();
            assert!(shown.windows(2).all(|pair| pair[0] < pair[1] && pair[1] < 1.0));
            assert!(curve.apply(Vec3::splat(f32::MAX)).abs_diff_eq(Vec3::ONE, 1e-3));
        }
    }
}
