//! Pictures that the `image` crate decodes. BMP needs nothing more.

use image::codecs::bmp::BmpDecoder;
use image::{ColorType, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::{Peek, Source, Stored, check_length};
use crate::io::Problem;
use crate::io::encoding::Encoding;
use crate::io::metadata::xmp::Properties;
use crate::io::metadata::{Metadata, upright_turn};
use crate::picture::{Format, MAX_BYTES, Picture};

/// A `From` would make the `image` crate part of our interface.
pub(super) fn problem(error: ImageError) -> Problem {
    match error {
        ImageError::Unsupported(what) => Problem::Unsupported(format!(
            "this variant of the format ({what}), unlike plain RGB or RGBA,"
        )),
        other => Problem::damaged(other),
    }
}

pub(super) fn peek(source: Source, format: ImageFormat) -> Option<Peek> {
    let size = ImageReader::with_format(source.reader().ok()?, format).into_dimensions().ok()?;
    Some(Peek::flat([size.0 as usize, size.1 as usize]))
}

pub(super) fn read_bmp(source: Source) -> Result<Stored, Problem> {
    // Run-length coding may end early and leave the rest blank, so a false size would pass.
    let file_bytes = source.length()?;
    let decoder = BmpDecoder::new(source.reader()?).map_err(problem)?;
    decode(decoder, |picture| check_length(picture, file_bytes, 128))
}

/// `check` sees the picture before any of its memory is touched.
pub(super) fn decode(
    mut decoder: impl ImageDecoder,
    check: impl FnOnce(&Picture) -> Result<(), Problem>,
) -> Result<Stored, Problem> {
    let color = decoder.color_type();
    let sample_bytes = usize::from(color.bytes_per_pixel() / color.channel_count());
    let format = if sample_bytes == 1 { Format::Rgb8 } else { Format::Rgb16 };
    let (width, height) = decoder.dimensions();
    let mut picture =
        Picture::new(width as usize, height as usize, format.with_alpha(color.has_alpha()))?;
    check(&picture)?;
    let profile = decoder.icc_profile().map_err(problem)?;
    let exif = decoder.exif_metadata().ok().flatten();
    let xmp = decoder.xmp_metadata().ok().flatten();
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(2 * MAX_BYTES);
    decoder.set_limits(limits).map_err(problem)?;

    let length = decoder.total_bytes() as usize;
    decoder.read_image(&mut picture.bytes_mut()[..length]).map_err(problem)?;
    if !color.has_color() {
        widen_grey(&mut picture);
    }
    Ok(Stored {
        turn: upright_turn(exif.as_deref()),
        metadata: Metadata::from_packets(exif.as_deref(), &Properties::parse(xmp.as_deref())),
        ..Stored::new(picture.into(), name_of(color), Encoding::usual(format).with_profile(profile))
    })
}

fn name_of(color: ColorType) -> String {
    format!("{color:?}").to_lowercase()
}

/// Repeats into three channels the grey, with any alpha, that the start of a picture's memory holds.
pub(super) fn widen_grey(picture: &mut Picture) {
    let (format, texels) = (picture.format(), picture.width() * picture.height());
    let sample = format.bytes() / if format.has_alpha() { 4 } else { 3 };
    let narrow = format.bytes() - 2 * sample;
    let bytes = picture.bytes_mut();
    // From the end, so that nothing is overwritten before it is read.
    for texel in (0..texels).rev() {
        let (from, to) = (texel * narrow, texel * format.bytes());
        bytes.copy_within(from..from + narrow, to + 2 * sample);
        for channel in 0..2 {
            bytes.copy_within(to + 2 * sample..to + 3 * sample, to + channel * sample);
        }
    }
}
