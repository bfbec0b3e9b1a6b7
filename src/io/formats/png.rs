//! PNG. Its colour chunks are read here, because `image` passes on only an ICC profile.

use std::fs::File;
use std::io::{BufReader, Seek};

use image::codecs::png::{CompressionType, FilterType, PngDecoder, PngEncoder};

use super::{Decoded, Encoded, raster};
use crate::color::Transfer;
use crate::io::Problem;
use crate::io::encoding::{DISPLAY_P3, Encoding, REC_2020};
use crate::picture::Picture;

pub(super) fn read(mut file: BufReader<File>) -> Result<Decoded, Problem> {
    let stated = stated_encoding(
        png::Decoder::new(&mut file).read_info().map_err(Problem::damaged)?.info(),
    )?;
    file.rewind().map_err(Problem::Io)?;
    let decoded = raster::decode(PngDecoder::with_limits(file, raster::limits())?, |_| Ok(()))?;
    Ok(Decoded { encoding: stated.unwrap_or(decoded.encoding), ..decoded })
}

/// The specification ranks cICP first, then an ICC profile, then sRGB, then gAMA.
fn stated_encoding(info: &png::Info) -> Result<Option<Encoding>, Problem> {
    if let Some(codes) = info.coding_independent_code_points {
        // The numbers are those of ITU-T H.273.
        let primaries = [(1, None), (9, Some(REC_2020)), (12, Some(DISPLAY_P3))]
            .into_iter()
            .find(|known| known.0 == codes.color_primaries);
        let transfer = [(8, Transfer::Linear), (13, Transfer::Srgb)]
            .into_iter()
            .find(|known| known.0 == codes.transfer_function);
        match (primaries, transfer) {
            (Some((_, primaries)), Some((_, transfer))) => {
                return Ok(Some(Encoding::with_primaries(transfer, primaries)));
            }
            _ if matches!(codes.transfer_function, 16 | 18) => {
                return Err(Problem::Unsupported("PNG with the PQ or HLG curve".into()));
            }
            _ => {}
        }
    }
    // Tools write a gamma of 1 / 2.2 to mean sRGB.
    let gamma = info
        .gamma()
        .map(png::ScaledFloat::into_value)
        .filter(|gamma| info.icc_profile.is_none() && (gamma - 1.0 / 2.2).abs() > 0.02);
    Ok(gamma.map(|gamma| Encoding::Power(1.0 / gamma)))
}

pub(super) fn write(picture: &Picture) -> Encoded {
    let mut file = Vec::new();
    raster::encode(
        PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Adaptive),
        picture,
    )?;
    Ok(file)
}
