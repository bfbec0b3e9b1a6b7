//! JPEG. The decoder is called directly, because `image` hides a cut-off file behind grey texels.

use std::ops::Range;

use image::metadata::Orientation;
use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, SamplingFactor};
use rayon::prelude::*;
use zune_core::bytestream::ZCursor;
use zune_core::colorspace::ColorSpace;
use zune_core::options::DecoderOptions;
use zune_jpeg::JpegDecoder;

use super::raster::upright_turn;
use super::{Decoded, Encoded, check_length};
use crate::io::Problem;
use crate::io::encoding::Encoding;
use crate::picture::{Format, Picture};

const START_OF_FRAME: u8 = 0xc0;
const FIRST_RESTART: u8 = 0xd0;
const END_OF_IMAGE: u8 = 0xd9;
const START_OF_SCAN: u8 = 0xda;
/// About this many of JPEG's units, of 8 or 16 texels square, are one thread's work.
const UNITS_PER_BAND: u16 = 2048;

pub(super) fn read(bytes: &[u8]) -> Result<Decoded, Problem> {
    let options = DecoderOptions::default()
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    // Cameras leave stray bytes between the headers, so only the picture itself is read strictly.
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(Problem::damaged)?;
    decoder.set_options(options.set_strict_mode(true));
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let mut picture = Picture::new(width, height, Format::Rgb8)?;
    // Every block takes a bit at least. A progressive file would be given all its memory before that showed.
    check_length(&picture, bytes.len() as u64, 64 * 8)?;
    decoder.decode_into(picture.bytes_mut()).map_err(Problem::damaged)?;

    let encoding = decoder.icc_profile().map_or(Encoding::usual(Format::Rgb8), Encoding::Icc);
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    Ok(Decoded {
        turn: orientation.map(upright_turn).unwrap_or_default(),
        xmp: decoder.xmp().cloned(),
        ..Decoded::new(vec![vec![picture]], "rgb8".into(), encoding)
    })
}

/// Encodes bands side by side, and joins them with restart markers, after which a decoder starts
/// afresh just as it does in a file of its own (ITU T.81, E.1.4).
pub(super) fn write(picture: &Picture, quality: u8) -> Encoded {
    let side = |texels: usize| {
        u16::try_from(texels)
            .map_err(|_| format!("it holds at most 65535 texels a side, not {texels}"))
    };
    let (width, height) = (side(picture.width())?, side(picture.height())?);
    let color = if picture.format().has_alpha() { ColorType::Rgba } else { ColorType::Rgb };
    let (sampling, unit) =
        if quality > 90 { (SamplingFactor::R_4_4_4, 8) } else { (SamplingFactor::R_4_2_0, 16) };
    let units_across = width.div_ceil(unit);
    let units_down = UNITS_PER_BAND.div_ceil(units_across);

    let encode = |band: &[u8]| {
        let mut file = Vec::new();
        let mut encoder = Encoder::new(&mut file, quality);
        encoder.set_sampling_factor(sampling);
        encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
        encoder.set_restart_interval(units_across * units_down);
        encoder.encode(band, width, (band.len() / picture.row_bytes()) as u16, color).map(|()| file)
    };
    let band_bytes = picture.row_bytes() * usize::from(unit) * usize::from(units_down);
    let bands: Vec<Vec<u8>> =
        picture.bytes().par_chunks(band_bytes).map(encode).collect::<Result<_, _>>()?;

    let (frame, scan) = (segment(&bands[0], START_OF_FRAME), segment(&bands[0], START_OF_SCAN));
    let mut file = bands[0][..scan.end].to_vec();
    file[frame.start + 5..][..2].copy_from_slice(&height.to_be_bytes());
    for (index, band) in bands.iter().enumerate() {
        file.extend(&band[scan.end..band.len() - 1]);
        file.push(if index + 1 == bands.len() {
            END_OF_IMAGE
        } else {
            FIRST_RESTART + (index % 8) as u8
        });
    }
    Ok(file)
}

/// The bytes of a header segment, in a file that the encoder has just made.
fn segment(file: &[u8], marker: u8) -> Range<usize> {
    let mut start = 2;
    loop {
        let end = start + 2 + usize::from(u16::from_be_bytes([file[start + 2], file[start + 3]]));
        if file[start + 1] == marker {
            return start..end;
        }
        start = end;
    }
}
