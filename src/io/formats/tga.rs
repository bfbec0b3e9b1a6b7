//! TGA: an 18-byte header, a short free text, and rows of blue, green and red.

use std::io::SeekFrom;

use image::codecs::tga::TgaDecoder;

use super::contents::band_rows;
use super::{Contents, Sink, Source, Stored, Written, raster};
use crate::cube::Turn;
use crate::io::Problem;
use crate::io::encoding::AlphaUse;
use crate::io::metadata::Metadata;
use crate::picture::Picture;

const HEADER_BYTES: usize = 18;
const UNCOMPRESSED_COLOR: u8 = 2;
/// The part of the header's last byte that counts a texel's alpha bits.
const ALPHA_BITS: u8 = 0x0f;

/// TGA has no signature, but its palette flag, picture type and depth take few values.
pub(super) fn could_start(start: &[u8]) -> bool {
    matches!(
        start.get(..HEADER_BYTES),
        Some([_, 0 | 1, 1..=3 | 9..=11, .., 8 | 15 | 16 | 24 | 32, _])
    )
}

pub(super) fn read(source: Source) -> Result<Stored, Problem> {
    let decoder = TgaDecoder::new(source.reader()?).map_err(raster::problem)?;
    let mut stored = raster::decode(decoder, |_| Ok(()))?;
    let start = source.start(HEADER_BYTES + usize::from(u8::MAX))?;
    if let Some((&[text_bytes, has_palette, .., descriptor], rest)) =
        start.split_first_chunk::<HEADER_BYTES>()
    {
        if descriptor & ALPHA_BITS == 0 && has_palette == 0 {
            stored.encoding.alpha = AlphaUse::Unused;
        }
        stored.metadata = Metadata::from_short_tag(rest.get(..text_bytes.into()).unwrap_or(rest));
    }
    Ok(stored)
}

/// Rows run from the bottom, because Quake's engines ignore the flag that says otherwise.
pub(super) fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    let (picture, format) = (contents.picture(), contents.format);
    let text = contents.metadata.short_tag().unwrap_or_default();
    let mut header = vec![u8::try_from(text.len())?, 0, UNCOMPRESSED_COLOR];
    header.resize(12, 0);
    for side in contents.size() {
        header.extend(u16::try_from(side)?.to_le_bytes());
    }
    header.extend([8 * format.bytes() as u8, if format.has_alpha() { 8 } else { 0 }]);
    sink.write_all(&[header, text.into()].concat())?;

    let (start, row_bytes) = (sink.stream_position()?, (picture.width() * format.bytes()) as u64);
    let encode = |band: Picture, top: usize| {
        let rows_below = (picture.height() - top - band.height()) as u64;
        let mut band = band.turned(Turn::mirror_then(2)).converted(format);
        band.bytes_mut().chunks_exact_mut(format.bytes()).for_each(|texel| texel.swap(0, 2));
        Ok((rows_below, band))
    };
    contents.each_band(picture, band_rows(picture, 1), encode, |(rows_below, band)| {
        sink.seek(SeekFrom::Start(start + rows_below * row_bytes))?;
        Ok(sink.write_all(band.bytes())?)
    })?;
    sink.seek(SeekFrom::Start(start + picture.height() as u64 * row_bytes))?;
    Ok(())
}
