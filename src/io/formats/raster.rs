//! PNG, TGA, BMP, WebP, TIFF and Radiance HDR, through the `image` crate.

use std::fs::File;
use std::io::BufReader;

use glam::Vec3;
use image::codecs::png::{CompressionType, FilterType, PngDecoder, PngEncoder};
use image::codecs::{bmp, hdr, tga, tiff, webp};
use image::metadata::Orientation;
use image::{ColorType, ExtendedColorType, ImageDecoder, ImageEncoder, ImageError};

use super::{Decoded, Encoded, FileFormat};
use crate::cube::Turn;
use crate::io::Problem;
use crate::io::encoding::Encoding;
use crate::picture::{Format, MAX_BYTES, Picture};

impl From<ImageError> for Problem {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Unsupported(what) => {
                Self::Unsupported(format!("this variant of the format ({what})"))
            }
            other => Self::damaged(other),
        }
    }
}

pub(super) fn read(file: BufReader<File>, format: FileFormat) -> Result<Decoded, Problem> {
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(2 * MAX_BYTES);
    let mut gamma = None;
    let mut decoder: Box<dyn ImageDecoder> = match format {
        FileFormat::Png => {
            let decoder = PngDecoder::with_limits(file, limits.clone())?;
            gamma = decoder.gamma_value()?;
            Box::new(decoder)
        }
        FileFormat::Bmp => Box::new(bmp::BmpDecoder::new(file)?),
        FileFormat::WebP => Box::new(webp::WebPDecoder::new(file)?),
        FileFormat::Tiff => Box::new(tiff::TiffDecoder::new(file)?),
        // The strict decoder refuses files that start with `#?RGBE`.
        FileFormat::Radiance => Box::new(hdr::HdrDecoder::new_nonstrict(file)?),
        _ => Box::new(tga::TgaDecoder::new(file)?),
    };

    let color = decoder.color_type();
    let stored = match color.bytes_per_pixel() / color.channel_count() {
        1 => Format::Rgb8,
        2 => Format::Rgb16,
        _ => Format::RgbFloat,
    };
    let (width, height) = decoder.dimensions();
    let mut picture =
        Picture::new(width as usize, height as usize, stored.with_alpha(color.has_alpha()))?;
    decoder.set_limits(limits)?;

    let encoding = match (decoder.icc_profile()?, gamma) {
        _ if stored.is_hdr() => Encoding::usual(stored),
        (Some(profile), _) => Encoding::Icc(profile),
        // Tools write a gamma of 1 / 2.2 to mean sRGB.
        (None, Some(gamma)) if gamma > 0.0 && (gamma - 1.0 / 2.2).abs() > 0.02 => {
            Encoding::Power(1.0 / gamma as f32)
        }
        _ => Encoding::usual(stored),
    };
    let (turn, xmp) = (upright_turn(decoder.orientation()?), decoder.xmp_metadata().ok().flatten());
    let length = decoder.total_bytes() as usize;
    decoder.read_image_boxed(&mut picture.bytes_mut()[..length])?;
    if !color.has_color() {
        widen_grey(picture.bytes_mut(), length, color);
    }
    let pixel_format = if format == FileFormat::Radiance {
        "rgbe".into()
    } else {
        format!("{color:?}").to_lowercase()
    };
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

pub(super) fn write(picture: &Picture, format: FileFormat) -> Encoded {
    let (width, height) = (picture.width() as u32, picture.height() as u32);
    let color = match picture.format() {
        Format::Rgb8 => ExtendedColorType::Rgb8,
        Format::Rgba8 => ExtendedColorType::Rgba8,
        Format::Rgb16 => ExtendedColorType::Rgb16,
        Format::Rgba16 => ExtendedColorType::Rgba16,
        _ => ExtendedColorType::Rgb32F,
    };
    let mut file = Vec::new();
    match format {
        FileFormat::Png => {
            PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Adaptive)
                .write_image(picture.bytes(), width, height, color)?
        }
        FileFormat::Radiance => hdr::HdrEncoder::new(&mut file).write_image(
            rounded_up(picture).bytes(),
            width,
            height,
            color,
        )?,
        _ => tga::TgaEncoder::new(&mut file).disable_rle().write_image(
            picture.bytes(),
            width,
            height,
            color,
        )?,
    }
    Ok(file)
}

/// The Radiance encoder truncates to 8 bits below the brightest channel's exponent, which would
/// lose light. Adding half of that unit first makes it round.
fn rounded_up(picture: &Picture) -> Picture {
    picture.mapped(Format::RgbFloat, |color| {
        let color = color.truncate().min(Vec3::splat(1e38));
        let power_of_two = f32::from_bits(color.max_element().to_bits() & 0x7f80_0000);
        if power_of_two < 1e-32 { Vec3::ZERO } else { color + power_of_two / 256.0 }.extend(1.0)
    })
}
