//! Pictures that the `image` crate decodes. TGA, BMP, WebP and TIFF need nothing more.

use std::fs::File;
use std::io::BufReader;

use image::codecs::{bmp, tga, tiff, webp};
use image::metadata::Orientation;
use image::{ColorType, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError};

use super::{Decoded, Encoded, FileKind, check_length};
use crate::cube::Turn;
use crate::io::Problem;
use crate::io::encoding::Encoding;
use crate::picture::{Format, MAX_BYTES, Picture};

impl From<ImageError> for Problem {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(what) => Self::Unsupported(format!(
                "this variant of the format ({what}), unlike plain RGB or RGBA,"
            )),
            other => Self::damaged(other),
        }
    }
}

pub(super) fn read(file: BufReader<File>, format: FileKind) -> Result<Decoded, Problem> {
    match format {
        FileKind::Bmp => {
            // Run-length coding may end early and leave the rest blank, so a false size would pass.
            let file_bytes = file.get_ref().metadata().map_err(Problem::Io)?.len();
            decode(bmp::BmpDecoder::new(file)?, |picture| check_length(picture, file_bytes, 128))
        }
        FileKind::WebP => decode(webp::WebPDecoder::new(file)?, |_| Ok(())),
        FileKind::Tiff => decode(tiff::TiffDecoder::new(file)?, |_| Ok(())),
        _ => decode(tga::TgaDecoder::new(file)?, |_| Ok(())),
    }
}

pub(super) fn limits() -> image::Limits {
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(2 * MAX_BYTES);
    limits
}

/// `check` sees the picture before any of its memory is touched.
pub(super) fn decode(
    mut decoder: impl ImageDecoder,
    check: impl FnOnce(&Picture) -> Result<(), Problem>,
) -> Result<Decoded, Problem> {
    let color = decoder.color_type();
    let stored = match color.bytes_per_pixel() / color.channel_count() {
        1 => Format::Rgb8,
        2 => Format::Rgb16,
        _ => Format::RgbFloat,
    };
    let (width, height) = decoder.dimensions();
    let mut picture =
        Picture::new(width as usize, height as usize, stored.with_alpha(color.has_alpha()))?;
    check(&picture)?;
    // These come before the limits, which would make TIFF drop any tag that is large beside its picture.
    let encoding = decoder
        .icc_profile()?
        .filter(|_| !stored.is_hdr())
        .map_or(Encoding::usual(stored), Encoding::Icc);
    let (turn, xmp) = (upright_turn(decoder.orientation()?), decoder.xmp_metadata().ok().flatten());
    decoder.set_limits(limits())?;

    let length = decoder.total_bytes() as usize;
    decoder.read_image(&mut picture.bytes_mut()[..length])?;
    if !color.has_color() {
        widen_grey(picture.bytes_mut(), length, color);
    }
    let pixel_format = format!("{color:?}").to_lowercase();
    Ok(Decoded { turn, xmp, ..Decoded::new(vec![vec![picture]], pixel_format, encoding) })
}

/// Repeats the grey of the first `length` bytes into three channels, in place and from the end.
fn widen_grey(bytes: &mut [u8], length: usize, color: ColorType) {
    let narrow = usize::from(color.bytes_per_pixel());
    let sample = narrow / usize::from(color.channel_count());
    for texel in (0..length / narrow).rev() {
        let (from, to) = (texel * narrow, texel * (narrow + 2 * sample));
        bytes.copy_within(from..from + narrow, to + 2 * sample);
        for channel in 0..2 {
            bytes.copy_within(to + 2 * sample..to + 3 * sample, to + channel * sample);
        }
    }
}

/// The turn that an EXIF orientation asks for.
pub(super) fn upright_turn(orientation: Orientation) -> Turn {
    match orientation {
        Orientation::NoTransforms => Turn::NONE,
        Orientation::Rotate90 => Turn::clockwise(1),
        Orientation::Rotate180 => Turn::clockwise(2),
        Orientation::Rotate270 => Turn::clockwise(3),
        Orientation::FlipHorizontal => Turn::mirror_then(0),
        Orientation::Rotate270FlipH => Turn::mirror_then(1),
        Orientation::FlipVertical => Turn::mirror_then(2),
        Orientation::Rotate90FlipH => Turn::mirror_then(3),
    }
}

pub(super) fn write_tga(picture: &Picture) -> Encoded {
    let mut file = Vec::new();
    encode(tga::TgaEncoder::new(&mut file).disable_rle(), picture)?;
    Ok(file)
}

pub(super) fn encode(encoder: impl ImageEncoder, picture: &Picture) -> Result<(), ImageError> {
    let color = match picture.format() {
        Format::Rgb8 => ExtendedColorType::Rgb8,
        Format::Rgba8 => ExtendedColorType::Rgba8,
        Format::Rgb16 => ExtendedColorType::Rgb16,
        Format::Rgba16 => ExtendedColorType::Rgba16,
        _ => ExtendedColorType::Rgb32F,
    };
    encoder.write_image(picture.bytes(), picture.width() as u32, picture.height() as u32, color)
}
