//! Settling what a plan left open, now that the sky is known.

use super::plan::check_blocks;
use super::{ConversionNote, Plan};
use crate::color::{Primaries, luminance};
use crate::io::{FileKind, SaveError, TexelCoding};
use crate::picture::{Format, Picture};
use crate::sky::{Layout, Projection, Sky};

/// Where a file cannot name a sky's own primaries, it gets the first of these that holds its colours.
const EVER_WIDER: [Primaries; 4] =
    [Primaries::SRGB, Primaries::DISPLAY_P3, Primaries::REC_2020, Primaries::ACES_AP0];

/// What a plan makes of one sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choices {
    /// The layout.
    pub layout: Layout,
    /// The face edge, or the width of a panorama or an octahedral map.
    pub size: usize,
    /// The texels. Unless they were asked for, halves give way to floats if they cannot hold the sky.
    pub coding: TexelCoding,
}

/// What a size must be a multiple of, for each side of the picture to hold whole blocks.
pub(super) fn whole_blocks_multiple(coding: TexelCoding, layout: Layout) -> usize {
    match coding.block_edge() {
        1 => 1,
        edge if layout.projection() == Projection::Equirect => 2 * edge,
        edge => edge,
    }
}

impl Plan {
    /// What it would write of a sky that was stored as `source`. This looks at no texels.
    pub fn choices(&self, sky: &Sky, source: Layout) -> Result<Choices, SaveError> {
        let layout = self.layout.unwrap_or(match source {
            Layout::Faces | Layout::Cube => Layout::Strip,
            other => other.nearest_writable(),
        });
        let usual = self.conversion.write.coding_for(self.kind, sky.format())?;
        let coding =
            self.preset.map_or(usual, |preset| preset.coding(self.kind, usual, sky.format()));
        let natural = sky.natural_width(layout.projection());
        let taken = self.preset.map_or(natural, |preset| preset.size_from(natural));
        let size = self
            .conversion
            .size
            .unwrap_or(taken.next_multiple_of(whole_blocks_multiple(coding, layout)));
        check_blocks(coding, layout, size)?;
        Ok(Choices { layout, size, coding })
    }

    /// The sky's own primaries wherever the file can say so. Engines take every file for sRGB.
    pub(super) fn primaries(&self, sky: &Sky) -> Primaries {
        let own = sky.description().primaries;
        if self.conversion.engine.is_some() {
            return Primaries::SRGB;
        }
        if self.kind.can_tag(own) {
            return own;
        }
        let mut possible = EVER_WIDER.into_iter().filter(|&primaries| self.kind.can_tag(primaries));
        let widest = possible.clone().next_back().unwrap_or_default();
        possible
            .find(|&primaries| primaries == widest || !sky.exceeds_gamut(primaries))
            .unwrap_or(widest)
    }

    pub(super) fn stored_format(&self, sky: &Sky, coding: TexelCoding) -> Format {
        self.kind.stored_format(coding, sky.format(), sky.description().alpha)
    }

    /// What is known to be lost, or to be of little use, before any work.
    pub(super) fn losses(&self, sky: &Sky, choices: &Choices) -> Vec<ConversionNote> {
        let mut notes = Vec::new();
        if !self.stored_format(sky, choices.coding).has_alpha()
            && sky.pictures().iter().any(Picture::has_transparency)
        {
            notes.push(ConversionNote::AlphaDropped(sky.description().alpha));
        }
        let natural = sky.natural_width(choices.layout.projection());
        if self.conversion.size.is_none() && choices.size != natural {
            let (from, to) = (natural, choices.size);
            notes.push(match choices.coding.block_edge() {
                1 => ConversionNote::RoundedForEngine { from, to },
                _ => ConversionNote::RoundedToBlocks { from, to },
            });
        }
        if matches!(choices.coding, TexelCoding::Astc6 | TexelCoding::Astc8) && has_lights(sky) {
            notes.push(ConversionNote::BlocksRoundLights(choices.coding));
        }
        if self.kind == FileKind::Radiance
            && self.layout.is_none()
            && choices.layout.sheet().is_some()
        {
            notes.push(ConversionNote::FacesInRadiance(choices.layout));
        }
        notes
    }
}

/// Whether the sky has a sun or lamps, which clouds and glow are never bright enough to pass for.
fn has_lights(sky: &Sky) -> bool {
    const LEAST_PEAK_OVER_MEAN: f32 = 64.0;
    sky.is_hdr() && sky.brightness().peak > LEAST_PEAK_OVER_MEAN * luminance(sky.brightness().mean)
}
