//! JPEG. The decoder is called directly, because `image` hides a cut-off file behind grey texels.

use image::metadata::Orientation;
use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, SamplingFactor};
use zune_core::bytestream::ZCursor;
use zune_core::colorspace::ColorSpace;
use zune_core::options::DecoderOptions;
use zune_jpeg::JpegDecoder;

use super::raster::upright_turn;
use super::{Decoded, Encoded};
use crate::io::Problem;
use crate::io::encoding::Encoding;
use crate::picture::{Format, Picture};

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
    decoder.decode_into(picture.bytes_mut()).map_err(Problem::damaged)?;

    let encoding = decoder.icc_profile().map_or(Encoding::usual(Format::Rgb8), Encoding::Icc);
    let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
    Ok(Decoded {
        turn: orientation.map(upright_turn).unwrap_or_default(),
        xmp: decoder.xmp().cloned(),
        ..Decoded::new(vec![vec![picture]], "rgb8".into(), encoding)
    })
}

pub(super) fn write(picture: &Picture, quality: u8) -> Encoded {
    let side = |texels: usize| {
        u16::try_from(texels)
            .map_err(|_| format!("it holds at most 65535 texels a side, not {texels}"))
    };
    let color = if picture.format().has_alpha() { ColorType::Rgba } else { ColorType::Rgb };
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, quality);
    encoder.set_sampling_factor(if quality > 90 {
        SamplingFactor::R_4_4_4
    } else {
        SamplingFactor::R_4_2_0
    });
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.encode(picture.bytes(), side(picture.width())?, side(picture.height())?, color)?;
    Ok(file)
}
