//! KTX 2. Each level holds all its faces, and may be supercompressed or in a Basis codec.

mod read;
mod write;
mod zstd;

use ktx2::ColorPrimaries;
pub(super) use read::{peek, read};
pub(super) use write::write;

use crate::color::Primaries;

/// A file can name its primaries, but not give them as numbers.
const NAMED_PRIMARIES: [(ColorPrimaries, Primaries); 6] = [
    (ColorPrimaries::BT709, Primaries::SRGB),
    (ColorPrimaries::DISPLAYP3, Primaries::DISPLAY_P3),
    (ColorPrimaries::AdobeRGB, Primaries::ADOBE_RGB),
    (ColorPrimaries::BT2020, Primaries::REC_2020),
    (ColorPrimaries::ACES, Primaries::ACES_AP0),
    (ColorPrimaries::ACESCC, Primaries::ACES_AP1),
];

pub(super) fn names_primaries(primaries: Primaries) -> bool {
    NAMED_PRIMARIES.iter().any(|named| named.1 == primaries)
}
