//! From a sky's light to what a display shows.

use glam::Vec3;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

/// How light above a display's white is brought into range.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumMessage,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum ToneCurve {
    /// Leaves colours up to 0.5 alone and rolls highlights off toward white
    #[default]
    Neutral,
    /// An S-curve on each channel, with more contrast
    Filmic,
    /// No curve: highlights clip
    Clip,
}

impl ToneCurve {
    /// The neutral curve leaves light up to this alone.
    pub(crate) const KNEE: f32 = 0.5;
    /// How fast the neutral curve whitens what it dims. At this rate a sun is white, and the sky
    /// round it keeps its colour.
    pub(crate) const WHITENING: f32 = 0.15;
    /// The k of the filmic curve's p / (p + k), which keeps 18% grey in place.
    pub(crate) const FILMIC_MIDDLE: f32 = 0.3479;

    /// Maps linear light to linear display values. `wgsl/display.wgsl` is its twin on the GPU.
    ///
    /// `peak` is the sky's brightest value after exposure, and is shown as white. A sky whose peak
    /// is at most 1 is left as it is, and the curve sets in gradually as the peak rises past that.
    #[inline]
    pub fn apply(self, color: Vec3, peak: f32) -> Vec3 {
        let peak = peak.max(1.0);
        match self {
            Self::Neutral => neutral(color, peak),
            Self::Filmic => {
                (filmic(color) / filmic(Vec3::splat(peak))).lerp(neutral(color, peak), 1.0 / peak)
            }
            Self::Clip => color,
        }
    }
}

/// Light d above the knee is shown as d / (1 + b d), which starts with the slope of the identity.
/// The bend b is the one that takes the peak to white: 0 for a peak of 1, and 2 for an endless one.
#[inline]
fn neutral(color: Vec3, peak: f32) -> Vec3 {
    const KNEE: f32 = ToneCurve::KNEE;
    let brightest = color.max_element();
    if brightest <= KNEE {
        return color;
    }
    let bend = 1.0 / (1.0 - KNEE) - 1.0 / (peak - KNEE);
    let shown = KNEE + 1.0 / (1.0 / (brightest - KNEE) + bend);
    let saturation = 1.0 / (1.0 + ToneCurve::WHITENING * (brightest - shown));
    Vec3::splat(shown).lerp(color * (shown / brightest), saturation)
}

/// A sigmoid in log light: p / (p + k), with p = x^1.5.
#[inline]
fn filmic(color: Vec3) -> Vec3 {
    let power = (color * color.sqrt()).min(Vec3::splat(1e9));
    power / (power + ToneCurve::FILMIC_MIDDLE)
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

    const CURVES: [ToneCurve; 2] = [ToneCurve::Neutral, ToneCurve::Filmic];

    #[test]
    fn under_a_sun_curves_keep_grey_rise_and_stay_below_white() {
        for curve in CURVES {
            let shown = |light: f32| curve.apply(Vec3::splat(light), f32::INFINITY).x;
            assert!((shown(0.18) - 0.18).abs() < 1e-3 && (shown(f32::MAX) - 1.0).abs() < 1e-3);
            let stops: Vec<f32> = (-8..8).map(|stop| shown(2f32.powi(stop))).collect();
            assert!(stops.windows(2).all(|pair| pair[0] < pair[1] && pair[1] < 1.0));
        }
    }

    #[test]
    fn a_dim_sky_is_untouched_and_nothing_jumps_or_darkens_as_exposure_rises() {
        let color = Vec3::new(1.0, 0.7, 0.2);
        for curve in CURVES {
            assert!(curve.apply(color, 1.0).abs_diff_eq(color, 1e-6));
            let shown = |step: i32| {
                let gain = (step as f32 / 100.0).exp2();
                curve.apply(color * gain, gain)
            };
            for step in -50..800 {
                let rise = shown(step + 1) - shown(step);
                assert!(rise.min_element() > -1e-6 && rise.max_element() < 0.01, "{curve} {step}");
            }
        }
    }
}
