//! What a conversion changed or lost.

use std::fmt;

use crate::color::{Primaries, ToneCurve};
use crate::io::TexelCoding;
use crate::sky::{Alpha, Layout};

/// Something that the user of a conversion should be told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConversionNote {
    /// Light above white was brought into the range of integers.
    ToneMapped {
        /// The curve.
        curve: ToneCurve,
        /// The exposure before it.
        exposure_ev: f32,
    },
    /// A picture was brightened past white, in an output that holds nothing brighter.
    ExposedPastWhite,
    /// The sky is too dark for the output to tell from black.
    NearlyBlack {
        /// The exposure that would show it.
        exposure_ev: f32,
    },
    /// The output cannot hold the sky's kind of alpha.
    AlphaDropped(Alpha),
    /// Some colours lie outside the output's primaries.
    GamutClipped {
        /// The sky's primaries.
        from: Primaries,
        /// The output's.
        to: Primaries,
    },
    /// A sun was too bright for this coding, and kept its light by spreading.
    LightSpread(TexelCoding),
    /// Half floats could not hold the sky.
    WrittenAsFloats {
        /// The exposure with which they would.
        exposure_ev: f32,
    },
    /// The size was raised to a whole number of blocks.
    RoundedToBlocks {
        /// The size that would keep the detail.
        from: usize,
        /// The size written.
        to: usize,
    },
    /// The size was raised to one that the engine takes.
    RoundedForEngine {
        /// The size that would keep the detail.
        from: usize,
        /// The size written.
        to: usize,
    },
    /// The file cannot hold the brightest lights.
    HighlightsClipped {
        /// The most that it holds.
        above: f32,
    },
    /// The blocks of this coding are too large to hold both a bright light and the sky round it.
    BlocksRoundLights(TexelCoding),
    /// Faces went into a Radiance file in this layout, where engines expect a panorama.
    FacesInRadiance(Layout),
}

impl fmt::Display for ConversionNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |primaries: &Primaries| primaries.name().unwrap_or("its own primaries");
        match self {
            Self::ToneMapped { curve, exposure_ev } => {
                write!(f, "tone-mapped from HDR ({curve} curve, exposure {exposure_ev})")
            }
            Self::ExposedPastWhite => {
                write!(f, "the exposure takes some colours past white, and they were clipped")
            }
            Self::NearlyBlack { exposure_ev } => {
                write!(
                    f,
                    "the output is nearly black; an exposure of {exposure_ev} would show the sky"
                )
            }
            Self::AlphaDropped(Alpha::Straight) => {
                write!(f, "the output has no alpha channel, so transparency was dropped")
            }
            Self::AlphaDropped(Alpha::Premultiplied) => {
                write!(
                    f,
                    "an OpenEXR file's colour is its light whatever its alpha, so the output is opaque"
                )
            }
            Self::GamutClipped { from, to } => write!(
                f,
                "the sky is in {}, and its colours outside the {} gamut were clipped",
                name(from),
                name(to)
            ),
            Self::LightSpread(coding) => {
                write!(f, "light too bright for `{coding}` was spread to neighbouring texels")
            }
            Self::WrittenAsFloats { .. } => {
                write!(f, "half floats cannot hold this sky, so it was written as 32-bit floats")
            }
            Self::RoundedToBlocks { from, to } => {
                write!(f, "the size is {to} and not {from}, since GPUs take only whole blocks")
            }
            Self::RoundedForEngine { from, to } => {
                write!(f, "the size is {to} and not {from}, which the engine does not take")
            }
            Self::HighlightsClipped { above } => {
                write!(
                    f,
                    "the file holds no light above {above}, so sharp reflections of the brightest lights are dimmer"
                )
            }
            Self::BlocksRoundLights(coding) => {
                write!(f, "`{coding}` leaves tinted blocks round a sun or other bright light")
            }
            Self::FacesInRadiance(layout) => {
                write!(
                    f,
                    "the faces were written as a {layout}, but engines read an .hdr file as a panorama"
                )
            }
        }
    }
}
