//! Moving a sky to the output's grid, and fitting its values to the output's range.
//!
//! Every gain, colour matrix and turn enters here, in one pass that rounds once.

use glam::{DMat3, Mat3};

use super::{Choices, ConversionNote, Plan};
use crate::adjust::Adjusted;
use crate::color::{HALF_MAX, ToneCurve, largest_gain, luminance};
use crate::io::{SaveError, TexelCoding};
use crate::picture::Format;
use crate::progress::Progress;
use crate::sky::{Description, Layout, Range, Reprojection, Sky};

/// Light this far above white is rounding, and its loss needs no note.
const ROUNDED_WHITE: f32 = 1.001;
/// A sky whose mean is below this is under two levels of 8-bit sRGB.
const DARKEST_IN_INTEGERS: f32 = 5e-4;
/// A gain map can make up for about 25 stops.
const DARKEST_WITH_GAIN_MAP: f32 = 5e-10;
/// The mean of a sky that is comfortable to look at.
const WELL_LIT: f32 = 0.25;
/// Halves hold a sky for certain if its typical light is above this. Nearer their floor, it is checked.
const SAFELY_LIT: f32 = 1.0 / 1024.0;

/// A sky whose values are within `format`'s range, though it may be stored in another.
pub(super) struct Fitted {
    pub sky: Sky,
    pub coding: TexelCoding,
    pub format: Format,
}

impl Plan {
    pub(super) fn fit(
        &self,
        adjusted: Adjusted,
        choices: &Choices,
        notes: &mut Vec<ConversionNote>,
        progress: &Progress,
    ) -> Result<Fitted, SaveError> {
        let (conversion, source) = (&self.conversion, &adjusted.sky);
        let primaries = self.primaries(source);
        if source.exceeds_gamut(primaries) {
            notes.push(ConversionNote::GamutClipped {
                from: source.description().primaries,
                to: primaries,
            });
        }
        let color = adjusted.color(primaries) * conversion.tone.gain();
        let exposure_ev = adjusted.exposure_ev + conversion.tone.exposure_ev;
        let (coding, format) = (choices.coding, self.stored_format(source, choices.coding));
        let range = range(source, color, exposure_ev.exp2(), format, conversion.tone.curve);
        notes.extend(lost_light(source, exposure_ev, coding, format));
        let pass = Reprojection {
            projection: choices.layout.projection(),
            width: choices.size,
            old_from_new: adjusted.old_from_new()
                * conversion.reorientation.old_from_new()
                * conversion.engine.map_or(DMat3::IDENTITY, |engine| {
                    engine.old_from_new(choices.layout.projection())
                }),
            color,
            format,
        };
        let keeps_levels = self.kind.is_texture() && choices.layout == Layout::Cube;
        let source = if keeps_levels { source.clone() } else { source.top_level() };
        // As the only holder of the texels, the pass may change them in place.
        drop(adjusted);
        let fitted = |sky: Sky, coding, format| {
            let description = Description { primaries, ..sky.description().clone() };
            let sky = without_unwanted_alpha(sky.with_description(description), format);
            Ok(Fitted { sky, coding, format })
        };
        if range == Range::Clip {
            return fitted(source.into_reprojected(&pass, progress)?, coding, format);
        }
        let (moved, spread) = source.reprojected_within(&pass, range, progress)?;
        if let Range::Curve(curve, _) = range {
            notes.push(ConversionNote::ToneMapped { curve, exposure_ev });
            return fitted(moved, coding, format);
        }
        match source.verdict(spread, color, format) {
            Ok(is_spread) => {
                notes.extend(is_spread.then_some(ConversionNote::LightSpread(coding)));
                fitted(moved, coding, format)
            }
            Err(misfit) if conversion.write.pixels.is_none() && self.may_use_floats(choices) => {
                drop(moved);
                notes.push(ConversionNote::WrittenAsFloats {
                    exposure_ev: exposure_ev + misfit.exposure_ev,
                });
                let format = Format::RgbFloat.with_alpha(format.has_alpha());
                let moved = source.into_reprojected(&Reprojection { format, ..pass }, progress)?;
                fitted(moved, TexelCoding::Float, format)
            }
            Err(misfit) => {
                let may_use_floats = self.may_use_floats(choices);
                Err(SaveError::OutOfRange { coding, misfit, exposure_ev, may_use_floats })
            }
        }
    }

    fn may_use_floats(&self, choices: &Choices) -> bool {
        self.conversion.engine.is_none_or(|engine| {
            let preset = engine.preset(self.kind, Some(choices.layout));
            preset.is_ok_and(|preset| preset.codings(self.kind).any(|it| it == TexelCoding::Float))
        })
    }
}

/// What the output's range loses with no curve to help: the highlights of a brightened picture, or
/// all of a very dark sky.
fn lost_light(
    source: &Sky,
    exposure_ev: f32,
    coding: TexelCoding,
    format: Format,
) -> Option<ConversionNote> {
    let darkest = match coding {
        TexelCoding::GainMap => DARKEST_WITH_GAIN_MAP,
        _ if format.is_hdr() => return None,
        _ => DARKEST_IN_INTEGERS,
    };
    let gain = exposure_ev.exp2();
    if source.is_hdr() {
        let mean = luminance(source.brightness().mean);
        let shown_at = || (WELL_LIT / mean).log2().round();
        return (mean > 0.0 && mean * gain < darkest)
            .then(|| ConversionNote::NearlyBlack { exposure_ev: shown_at() });
    }
    let clips = !format.is_hdr() && gain > 1.0 && source.brightness().peak * gain > ROUNDED_WHITE;
    clips.then_some(ConversionNote::ExposedPastWhite)
}

/// What the pass does with light that `format` cannot hold.
fn range(source: &Sky, color: Mat3, gain: f32, format: Format, curve: ToneCurve) -> Range {
    let peak = || if source.is_hdr() { source.brightness().peak } else { 1.0 };
    if !format.is_hdr() {
        let needs_curve = source.is_hdr() && peak() * gain > ROUNDED_WHITE;
        return if needs_curve { Range::Curve(curve, peak() * gain) } else { Range::Clip };
    }
    if format.max_value() > HALF_MAX {
        return Range::Clip;
    }
    let is_safe = peak() * largest_gain(color) <= format.max_value()
        && source.typical_light().is_some_and(|light| light * gain >= SAFELY_LIT);
    if is_safe { Range::Clip } else { Range::Spread }
}

/// Texels that were copied exactly still have their own alpha.
fn without_unwanted_alpha(sky: Sky, format: Format) -> Sky {
    if sky.format().has_alpha() && !format.has_alpha() {
        sky.recolored(format, Mat3::IDENTITY)
    } else {
        sky
    }
}
