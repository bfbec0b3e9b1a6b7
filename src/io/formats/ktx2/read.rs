//! Reading KTX 2.

use std::borrow::Cow;
use std::io::Read;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use dds::Format as Dxgi;
use ktx2::{ColorPrimaries, Format as Vk, Header, SupercompressionScheme, TransferFunction};
use rayon::prelude::*;

use super::NAMED_PRIMARIES;
use crate::color::Primaries;
use crate::io::encoding::{AlphaUse, Curve, Encoding};
use crate::io::formats::texture::{self, ASTC_BLOCKS, Extent, Unpacker, level_size_problem};
use crate::io::formats::{Peek, Source, Stored};
use crate::io::metadata::Metadata;
use crate::io::{Problem, ReadNote};
use crate::picture::Format;

type Reader<'a> = ktx2::Reader<&'a [u8]>;

fn unpacker(format: Vk) -> Option<Unpacker> {
    let after = |first: Vk| format.value().checked_sub(first.value()).map(|it| it as usize);
    if let Some(astc) = after(Vk::ASTC_4x4_SFLOAT_BLOCK).and_then(|index| ASTC_BLOCKS.get(index)) {
        return Some(Unpacker::AstcHdr(astc.0));
    }
    Some(Unpacker::from(match format {
        Vk::R8_UNORM | Vk::R8_SRGB => Dxgi::R8_UNORM,
        Vk::R8G8_UNORM | Vk::R8G8_SRGB => Dxgi::R8G8_UNORM,
        Vk::R8G8B8_UNORM | Vk::R8G8B8_SRGB => Dxgi::R8G8B8_UNORM,
        Vk::B8G8R8_UNORM | Vk::B8G8R8_SRGB => Dxgi::B8G8R8_UNORM,
        Vk::R8G8B8A8_UNORM | Vk::R8G8B8A8_SRGB => Dxgi::R8G8B8A8_UNORM,
        Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB => Dxgi::B8G8R8A8_UNORM,
        Vk::R5G6B5_UNORM_PACK16 => Dxgi::B5G6R5_UNORM,
        Vk::A2B10G10R10_UNORM_PACK32 => Dxgi::R10G10B10A2_UNORM,
        Vk::R16_UNORM => Dxgi::R16_UNORM,
        Vk::R16G16B16_UNORM => return Some(Unpacker::Copy(Format::Rgb16)),
        Vk::R16G16B16A16_UNORM => Dxgi::R16G16B16A16_UNORM,
        Vk::R16_SFLOAT => Dxgi::R16_FLOAT,
        Vk::R16G16_SFLOAT => Dxgi::R16G16_FLOAT,
        Vk::R16G16B16_SFLOAT => return Some(Unpacker::Copy(Format::RgbHalf)),
        Vk::R16G16B16A16_SFLOAT => Dxgi::R16G16B16A16_FLOAT,
        Vk::R32_SFLOAT => Dxgi::R32_FLOAT,
        Vk::R32G32B32_SFLOAT => Dxgi::R32G32B32_FLOAT,
        Vk::R32G32B32A32_SFLOAT => Dxgi::R32G32B32A32_FLOAT,
        Vk::B10G11R11_UFLOAT_PACK32 => Dxgi::R11G11B10_FLOAT,
        Vk::E5B9G9R9_UFLOAT_PACK32 => Dxgi::R9G9B9E5_SHAREDEXP,
        Vk::BC1_RGB_UNORM_BLOCK
        | Vk::BC1_RGB_SRGB_BLOCK
        | Vk::BC1_RGBA_UNORM_BLOCK
        | Vk::BC1_RGBA_SRGB_BLOCK => Dxgi::BC1_UNORM,
        Vk::BC2_UNORM_BLOCK | Vk::BC2_SRGB_BLOCK => Dxgi::BC2_UNORM,
        Vk::BC3_UNORM_BLOCK | Vk::BC3_SRGB_BLOCK => Dxgi::BC3_UNORM,
        Vk::BC4_UNORM_BLOCK => Dxgi::BC4_UNORM,
        Vk::BC5_UNORM_BLOCK => Dxgi::BC5_UNORM,
        Vk::BC6H_UFLOAT_BLOCK => Dxgi::BC6H_UF16,
        Vk::BC6H_SFLOAT_BLOCK => Dxgi::BC6H_SF16,
        Vk::BC7_UNORM_BLOCK | Vk::BC7_SRGB_BLOCK => Dxgi::BC7_UNORM,
        Vk::ETC2_R8G8B8_UNORM_BLOCK | Vk::ETC2_R8G8B8_SRGB_BLOCK => {
            return Some(Unpacker::Etc2Rgb8);
        }
        Vk::ETC2_R8G8B8A1_UNORM_BLOCK | Vk::ETC2_R8G8B8A1_SRGB_BLOCK => {
            return Some(Unpacker::Etc2Rgb8A1);
        }
        Vk::ETC2_R8G8B8A8_UNORM_BLOCK | Vk::ETC2_R8G8B8A8_SRGB_BLOCK => {
            return Some(Unpacker::Etc2Rgba8);
        }
        // Each ASTC size has a UNORM and then an SRGB number.
        _ => ASTC_BLOCKS.get(after(Vk::ASTC_4x4_UNORM_BLOCK)? / 2)?.1,
    }))
}

fn pictures(header: &Header) -> u64 {
    u64::from(header.face_count) * u64::from(header.layer_count.max(1))
}

fn extent(header: &Header, most_levels: usize, format: Format) -> Result<Extent, Problem> {
    let size = [header.pixel_width, header.pixel_height, header.pixel_depth];
    Extent::new(size, pictures(header), header.level_count, most_levels, format)
}

pub fn peek(source: Source) -> Option<Peek> {
    let header = Header::from_bytes(source.start(Header::LENGTH).ok()?.first_chunk()?).ok()?;
    Some(texture::peek([header.pixel_width, header.pixel_height], pictures(&header)))
}

pub fn read(source: Source, most_levels: usize) -> Result<Stored, Problem> {
    let file = source.whole()?;
    let reader = Reader::new(&file).map_err(Problem::damaged)?;
    let format = reader.header().format;
    let mut stored = match format.and_then(|format| Some((format, unpacker(format)?))) {
        Some((format, unpacker)) => unpack(&reader, format, unpacker, most_levels)?,
        None => transcode(&reader, most_levels)?,
    };
    let value = |key: &str| reader.key_value_data().find(|pair| pair.0 == key).map(|pair| pair.1);
    let is_8_bit = stored.encoding.curve == Curve::Srgb;
    let curve = stated_curve(&reader).unwrap_or(stored.encoding.curve.clone());
    if is_8_bit && curve == Curve::Linear {
        stored.notes.push(ReadNote::LinearEightBit);
    }
    let alpha = match format {
        Some(Vk::BC1_RGB_UNORM_BLOCK | Vk::BC1_RGB_SRGB_BLOCK) => AlphaUse::Unused,
        _ if reader.is_alpha_premultiplied() == Some(true) => AlphaUse::TimesLight,
        _ => AlphaUse::Straight,
    };
    let swizzle = value("KTXswizzle").map(swizzle).transpose()?.filter(|it| it != b"rgba");
    Ok(Stored {
        encoding: Encoding { alpha, swizzle, ..Encoding::new(curve, stated_primaries(&reader)) },
        turn: texture::upright_turn(value("KTXorientation").unwrap_or_default()),
        metadata: Metadata::from_keys(value),
        ..stored
    })
}

fn swizzle(value: &[u8]) -> Result<[u8; 4], Problem> {
    let letters =
        value.first_chunk().filter(|it| it.iter().all(|letter| b"rgba01".contains(letter)));
    letters
        .copied()
        .ok_or_else(|| Problem::damaged("its swizzle is not four of r, g, b, a, 0 and 1"))
}

fn stated_curve(reader: &Reader) -> Option<Curve> {
    Some(match reader.transfer_function()? {
        TransferFunction::Linear => Curve::Linear,
        // Pictures with television's camera curves are shown on the same displays as sRGB ones.
        TransferFunction::SRGB | TransferFunction::ITU | TransferFunction::NTSC => Curve::Srgb,
        TransferFunction::BT1886 => Curve::Power(2.4),
        TransferFunction::DCIP3 => Curve::Power(2.6),
        TransferFunction::AdobeRGB => Curve::Power(2.2),
        TransferFunction::PQEOTF => Curve::Pq,
        other => Curve::Unknown(format!("{other:?}")),
    })
}

fn stated_primaries(reader: &Reader) -> Primaries {
    const D65: [f32; 2] = Primaries::SRGB.white;
    const ILLUMINANT_C: [f32; 2] = [0.31, 0.316];
    let television = |red, green, blue, white| Primaries::new([red, green, blue, white]);
    match reader.color_primaries() {
        Some(ColorPrimaries::CIEXYZ) => Encoding::XYZ,
        Some(ColorPrimaries::BT601EBU) => television([0.64, 0.33], [0.29, 0.6], [0.15, 0.06], D65),
        Some(ColorPrimaries::BT601SMPTE) => {
            television([0.63, 0.34], [0.31, 0.595], [0.155, 0.07], D65)
        }
        Some(ColorPrimaries::NTSC1953) => {
            television([0.67, 0.33], [0.21, 0.71], [0.14, 0.08], ILLUMINANT_C)
        }
        Some(ColorPrimaries::PAL525) => {
            television([0.63, 0.34], [0.31, 0.595], [0.155, 0.07], ILLUMINANT_C)
        }
        stated => NAMED_PRIMARIES
            .iter()
            .find(|it| Some(it.0) == stated)
            .map_or(Primaries::SRGB, |it| it.1),
    }
}

fn unpack(
    reader: &Reader,
    format: Vk,
    mut unpacker: Unpacker,
    most_levels: usize,
) -> Result<Stored, Problem> {
    let header = reader.header();
    let extent = extent(&header, most_levels, unpacker.format())?;
    let stored: Vec<_> = reader.levels().take(extent.levels).map(|level| level.data).collect();
    let inflate = |(level, data): (usize, _)| {
        let expected = extent.face_bytes(level, unpacker, 1)? * extent.faces;
        let data = decompress(data, header.supercompression_scheme, expected)?;
        if data.len() == expected {
            Ok(data)
        } else {
            Err(level_size_problem(level, data.len(), expected))
        }
    };
    let levels: Vec<Cow<[u8]>> =
        stored.into_par_iter().enumerate().map(inflate).collect::<Result<_, _>>()?;
    let levels: Vec<Vec<&[u8]>> =
        levels.iter().map(|level| level.chunks(level.len() / extent.faces).collect()).collect();
    // Before HDR ASTC had numbers of its own, it was marked as linear.
    if reader.transfer_function() != Some(TransferFunction::SRGB) {
        unpacker = unpacker.for_blocks(&levels[0]);
    }
    extent.unpack(&levels, unpacker, format!("{format:?}"))
}

/// Never makes more than one byte past `expected`, whatever the stream holds.
fn decompress(
    data: &[u8],
    scheme: Option<SupercompressionScheme>,
    expected: usize,
) -> Result<Cow<'_, [u8]>, Problem> {
    let stream: Box<dyn Read> = match scheme {
        None => return Ok(data.into()),
        Some(SupercompressionScheme::Zstandard) => {
            Box::new(ruzstd::decoding::StreamingDecoder::new(data).map_err(Problem::damaged)?)
        }
        Some(SupercompressionScheme::ZLIB) => Box::new(flate2::bufread::ZlibDecoder::new(data)),
        Some(other) => return Err(Problem::Unsupported(format!("the supercompression {other:?}"))),
    };
    let mut level = Vec::new();
    stream.take(expected as u64 + 1).read_to_end(&mut level).map_err(Problem::damaged)?;
    Ok(level.into())
}

fn transcode(reader: &Reader, most_levels: usize) -> Result<Stored, Problem> {
    let header = reader.header();
    let damaged = |cause| Problem::damaged(format!("Basis: {cause:?}"));
    extent(&header, most_levels, Format::Rgba8)?;
    let basis = Transcoder::new(reader.data()).map_err(|cause| match header.format {
        Some(format) => Problem::Unsupported(format!("the Vulkan format {format:?}")),
        None => damaged(cause),
    })?;
    let (target, format) = match basis.source_format() {
        SourceFormat::UastcHdr4x4 | SourceFormat::AstcHdr6x6 | SourceFormat::UastcHdr6x6 => {
            (TargetFormat::RgbHalf, Format::RgbHalf)
        }
        _ => (TargetFormat::Rgba32, Format::Rgba8),
    };
    let (extent, unpacker) = (extent(&header, most_levels, format)?, Unpacker::Copy(format));
    let face = |level: usize, index: u32| {
        let (layer, face) = if basis.face_count() == 6 { (0, index) } else { (index, 0) };
        let data = basis.transcode_image(level as u32, layer, face, target, DecodeFlags::NONE);
        let (data, expected) = (data.map_err(damaged)?, extent.face_bytes(level, unpacker, 1)?);
        if data.len() == expected {
            Ok(data)
        } else {
            Err(level_size_problem(level, data.len(), expected))
        }
    };
    let faces =
        |level| (0..extent.faces as u32).into_par_iter().map(|index| face(level, index)).collect();
    let levels: Vec<Vec<Vec<u8>>> = (0..extent.levels).map(faces).collect::<Result<_, _>>()?;
    let levels: Vec<Vec<&[u8]>> =
        levels.iter().map(|faces| faces.iter().map(Vec::as_slice).collect()).collect();
    let stored = extent.unpack(&levels, unpacker, format!("Basis {:?}", basis.source_format()))?;
    Ok(Stored { is_lossy: true, ..stored })
}
