//! Moving a sky to the output's grid, and fitting its values to the output's range.
//!
//! Every gain, colour matrix and turn enters here, in one pass that rounds once.

use glam::{DMat3, Mat3, Vec3, Vec4};

use super::{Choices, ConversionNote, Plan};
use crate::adjust::Adjusted;
use crate::color::{HALF_MAX, ToneCurve};
use crate::io::{SaveError, TexelCoding};
use crate::picture::Format;
use crate::progress::Progress;
use crate::sky::{Description, Layout, Reprojection, Sky};

/// Light this far above white is rounding, and its loss needs no note.
const ROUNDED_WHITE: f32 = 1.001;
/// Halves hold a sky for certain if its typical light is above this. Nearer their floor, it is checked.
const SAFELY_LIT: f32 = 1.0 / 1024.0;

/// A sky whose values are within `format`'s range, though it may be stored in another.
pub(super) struct Fitted {
    pub sky: Sky,
    pub coding: TexelCoding,
    pub format: Format,
}

/// What is left to do to the values after the pass.
#[derive(Clone, Copy, PartialEq)]
enum Afterwards {
    Nothing,
    /// With the exposed peak.
    ToneMap(f32),
    FitToHalves,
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
        let afterwards = afterwards(source, color, exposure_ev.exp2(), format);
        let pass = Reprojection {
            projection: choices.layout.projection(),
            width: choices.size,
            old_from_new: adjusted.old_from_new()
                * conversion.reorientation.old_from_new()
                * conversion.engine.map_or(DMat3::IDENTITY, |engine| {
                    engine.old_from_new(choices.layout.projection())
                }),
            color,
            format: match afterwards {
                Afterwards::Nothing => format,
                _ => Format::RgbFloat.with_alpha(format.has_alpha()),
            },
        };
        let keeps_levels = self.kind.is_texture() && choices.layout == Layout::Cube;
        let moved = if keeps_levels { source.clone() } else { source.top_level() }
            .reprojected_with(&pass, progress)?;
        drop(adjusted);
        let description = Description { primaries, ..moved.description().clone() };
        let moved = moved.with_description(description);

        Ok(match afterwards {
            Afterwards::Nothing => {
                Fitted { sky: without_unwanted_alpha(moved, format), coding, format }
            }
            Afterwards::ToneMap(peak) => {
                let curve = conversion.tone.curve;
                notes.push(ConversionNote::ToneMapped { curve, exposure_ev });
                Fitted { sky: tone_mapped(&moved, curve, peak, format), coding, format }
            }
            Afterwards::FitToHalves => match moved.try_stored_as(format) {
                Ok(sky) => {
                    if moved.brightness().peak > format.max_value() {
                        notes.push(ConversionNote::LightSpread(coding));
                    }
                    Fitted { sky, coding, format }
                }
                Err(misfit) if conversion.write.pixels.is_none() => {
                    notes.push(ConversionNote::WrittenAsFloats {
                        exposure_ev: exposure_ev + misfit.exposure_ev,
                    });
                    let format = Format::RgbFloat.with_alpha(format.has_alpha());
                    Fitted {
                        sky: without_unwanted_alpha(moved, format),
                        coding: TexelCoding::Float,
                        format,
                    }
                }
                Err(misfit) => return Err(SaveError::OutOfRange { coding, misfit, exposure_ev }),
            },
        })
    }
}

fn afterwards(source: &Sky, color: Mat3, gain: f32, format: Format) -> Afterwards {
    let peak = || if source.is_hdr() { source.brightness().peak } else { 1.0 };
    if !format.is_hdr() {
        let needs_curve = source.is_hdr() && peak() * gain > ROUNDED_WHITE;
        return if needs_curve { Afterwards::ToneMap(peak() * gain) } else { Afterwards::Nothing };
    }
    if format.max_value() > HALF_MAX {
        return Afterwards::Nothing;
    }
    // The most that the matrix can make of a colour whose channels are at most 1.
    let most_gain = (color.abs() * Vec3::ONE).max_element();
    let is_safe = peak() * most_gain <= format.max_value()
        && source.typical_light().is_some_and(|light| light * gain >= SAFELY_LIT);
    if is_safe { Afterwards::Nothing } else { Afterwards::FitToHalves }
}

/// Texels that were copied exactly still have their own alpha.
fn without_unwanted_alpha(sky: Sky, format: Format) -> Sky {
    if sky.format().has_alpha() && !format.has_alpha() {
        sky.recolored(format, Mat3::IDENTITY)
    } else {
        sky
    }
}

fn tone_mapped(sky: &Sky, curve: ToneCurve, peak: f32, format: Format) -> Sky {
    let shown = |color: Vec4| curve.apply(color.truncate(), peak).extend(color.w);
    sky.map_pictures(|picture| picture.mapped(format, shown))
}
