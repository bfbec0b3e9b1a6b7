//! KTX 2. Each level holds all its faces, and may be supercompressed or in a Basis codec.

use std::io::Read;

use basisu::{DecodeFlags, SourceFormat, TargetFormat, Transcoder};
use dds::Format as Dxgi;
use ktx2::{
    ColorPrimaries, Format as Vk, Header, LevelIndex, SupercompressionScheme, TransferFunction, dfd,
};
use rayon::prelude::*;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use super::packing::Packing;
use super::texture::{Shape, assumed_encoding, check_level, pack};
use super::{Decoded, Encoded, TexelCoding};
use crate::color::Transfer;
use crate::io::Problem;
use crate::io::encoding::{DISPLAY_P3, Encoding, REC_2020};
use crate::picture::{Format, Picture};

fn packing(format: Vk) -> Option<Packing> {
    Some(Packing::Dxgi(match format {
        Vk::R8_UNORM | Vk::R8_SRGB => Dxgi::R8_UNORM,
        Vk::R8G8_UNORM | Vk::R8G8_SRGB => Dxgi::R8G8_UNORM,
        Vk::R8G8B8_UNORM | Vk::R8G8B8_SRGB => Dxgi::R8G8B8_UNORM,
        Vk::B8G8R8_UNORM | Vk::B8G8R8_SRGB => Dxgi::B8G8R8_UNORM,
        Vk::R8G8B8A8_UNORM | Vk::R8G8B8A8_SRGB => Dxgi::R8G8B8A8_UNORM,
        Vk::B8G8R8A8_UNORM | Vk::B8G8R8A8_SRGB => Dxgi::B8G8R8A8_UNORM,
        Vk::R5G6B5_UNORM_PACK16 => Dxgi::B5G6R5_UNORM,
        Vk::A2B10G10R10_UNORM_PACK32 => Dxgi::R10G10B10A2_UNORM,
        Vk::R16_UNORM => Dxgi::R16_UNORM,
        Vk::R16G16B16_UNORM => return Some(Packing::Rgb16),
        Vk::R16G16B16A16_UNORM => Dxgi::R16G16B16A16_UNORM,
        Vk::R16_SFLOAT => Dxgi::R16_FLOAT,
        Vk::R16G16_SFLOAT => Dxgi::R16G16_FLOAT,
        Vk::R16G16B16_SFLOAT => return Some(Packing::RgbHalf),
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
        Vk::ETC2_R8G8B8_UNORM_BLOCK | Vk::ETC2_R8G8B8_SRGB_BLOCK => return Some(Packing::ETC2_RGB),
        Vk::ETC2_R8G8B8A1_UNORM_BLOCK | Vk::ETC2_R8G8B8A1_SRGB_BLOCK => {
            return Some(Packing::ETC2_RGBA1);
        }
        Vk::ETC2_R8G8B8A8_UNORM_BLOCK | Vk::ETC2_R8G8B8A8_SRGB_BLOCK => {
            return Some(Packing::ETC2_RGBA8);
        }
        // Each ASTC size has a UNORM and then an SRGB number.
        other => {
            return Packing::astc(other.value().checked_sub(Vk::ASTC_4x4_UNORM_BLOCK.value())? / 2);
        }
    }))
}

pub(super) fn read(bytes: &[u8], most_levels: usize) -> Result<Decoded, Problem> {
    let reader = ktx2::Reader::new(bytes).map_err(Problem::damaged)?;
    let header = reader.header();
    let size = [header.pixel_width, header.pixel_height, header.pixel_depth];
    let pictures = u64::from(header.face_count) * u64::from(header.layer_count.max(1));
    let shape = |packing: Packing| {
        Shape::new(size, pictures, header.level_count, most_levels, packing.format())
    };

    let (levels, packing, name) = if let Some((format, packing)) =
        header.format.and_then(|format| Some((format, packing(format)?)))
    {
        let shape = shape(packing)?;
        let stored: Vec<_> = reader.levels().take(shape.levels).collect();
        let level = |(index, level): (usize, &ktx2::Level)| {
            let expected = shape.face_bytes(index, packing, 1)? * shape.faces;
            let data = decompress(level.data, header.supercompression_scheme, expected)?;
            check_level(index, data.len() as u64, expected)?;
            shape.unpack_level(index, packing, &data)
        };
        (
            stored.par_iter().enumerate().map(level).collect::<Result<_, _>>()?,
            packing,
            format!("{format:?}"),
        )
    } else {
        shape(Packing::Dxgi(Dxgi::R8G8B8A8_UNORM))?;
        let basis = Transcoder::new(bytes).map_err(|cause| match header.format {
            Some(format) => Problem::Unsupported(format!("the Vulkan format {format:?}")),
            None => Problem::Damaged(format!("Basis: {cause:?}")),
        })?;
        let (target, packing) = match basis.source_format() {
            SourceFormat::UastcHdr4x4 | SourceFormat::AstcHdr6x6 | SourceFormat::UastcHdr6x6 => {
                (TargetFormat::RgbHalf, Packing::RgbHalf)
            }
            _ => (TargetFormat::Rgba32, Packing::Dxgi(Dxgi::R8G8B8A8_UNORM)),
        };
        (
            transcode(&basis, shape(packing)?, target, packing)?,
            packing,
            format!("Basis {:?}", basis.source_format()),
        )
    };

    let primaries = match reader.color_primaries() {
        Some(ColorPrimaries::DISPLAYP3) => Some(DISPLAY_P3),
        Some(ColorPrimaries::BT2020) => Some(REC_2020),
        _ => None,
    };
    let encoding = match reader.transfer_function() {
        Some(TransferFunction::SRGB) => Encoding::with_primaries(Transfer::Srgb, primaries),
        Some(TransferFunction::Linear) => Encoding::with_primaries(Transfer::Linear, primaries),
        _ => assumed_encoding(packing),
    };
    Ok(Decoded::new(levels, name, encoding))
}

/// Never makes more than one byte past `expected`, whatever the stream holds.
fn decompress(
    data: &[u8],
    scheme: Option<SupercompressionScheme>,
    expected: usize,
) -> Result<std::borrow::Cow<'_, [u8]>, Problem> {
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

fn transcode(
    basis: &Transcoder,
    shape: Shape,
    target: TargetFormat,
    packing: Packing,
) -> Result<Vec<Vec<Picture>>, Problem> {
    let picture = |level: usize, index: u32| {
        let (layer, face) = if basis.face_count() == 6 { (0, index) } else { (index, 0) };
        let data = basis.transcode_image(level as u32, layer, face, target, DecodeFlags::NONE);
        let data = data.map_err(|cause| Problem::Damaged(format!("Basis: {cause:?}")))?;
        check_level(level, data.len() as u64, shape.face_bytes(level, packing, 1)?)?;
        shape.unpack_face(level, packing, &data)
    };
    (0..shape.levels)
        .map(|level| {
            (0..shape.faces as u32).into_par_iter().map(|index| picture(level, index)).collect()
        })
        .collect()
}

pub(super) fn write(levels: &[Vec<Picture>], pixels: TexelCoding, zstd: bool) -> Encoded {
    let (format, block_bytes) = match pixels {
        TexelCoding::Eight => (Vk::R8G8B8A8_SRGB, Format::Rgba8.bytes()),
        TexelCoding::Sixteen => (Vk::R16G16B16A16_UNORM, Format::Rgba16.bytes()),
        TexelCoding::Half => (Vk::R16G16B16A16_SFLOAT, Format::RgbaHalf.bytes()),
        TexelCoding::Float => (Vk::R32G32B32A32_SFLOAT, Format::RgbaFloat.bytes()),
        TexelCoding::Rgb9e5 => (Vk::E5B9G9R9_UFLOAT_PACK32, Format::Rgb9e5.bytes()),
        TexelCoding::Bc6h => (Vk::BC6H_UFLOAT_BLOCK, 16),
        TexelCoding::Bc7 => (Vk::BC7_SRGB_BLOCK, 16),
    };
    let (description, type_size) =
        dfd::Basic::from_format(format).map_err(|cause| format!("{cause:?}"))?;
    // The descriptor's length counts itself; a key and value's does not.
    let description = dfd::Block::Basic(description).to_vec();
    let description = [&(description.len() as u32 + 4).to_le_bytes(), &description[..]].concat();
    let writer = concat!("KTXwriter\0welkin ", env!("CARGO_PKG_VERSION"), "\0");
    let mut metadata = [&(writer.len() as u32).to_le_bytes(), writer.as_bytes()].concat();
    metadata.resize(metadata.len().next_multiple_of(4), 0);

    let description_at = Header::LENGTH + levels.len() * LevelIndex::LENGTH;
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: levels[0][0].width() as u32,
        pixel_height: levels[0][0].height() as u32,
        pixel_depth: 0,
        layer_count: 0,
        face_count: levels[0].len() as u32,
        level_count: levels.len() as u32,
        supercompression_scheme: zstd.then_some(SupercompressionScheme::Zstandard),
        index: ktx2::Index {
            dfd_byte_offset: description_at as u32,
            dfd_byte_length: description.len() as u32,
            kvd_byte_offset: (description_at + description.len()) as u32,
            kvd_byte_length: metadata.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let mut file = [
        &header.as_bytes()[..],
        &vec![0; levels.len() * LevelIndex::LENGTH],
        &description,
        &metadata,
    ]
    .concat();

    let encode = |faces: &Vec<Picture>| {
        let packed: Vec<Vec<u8>> = faces.par_iter().map(|face| pack(face, pixels)).collect();
        let length = packed.iter().map(Vec::len).sum::<usize>() as u64;
        (
            length,
            if zstd {
                vec![compress_to_vec(&packed.concat()[..], CompressionLevel::Fastest)]
            } else {
                packed
            },
        )
    };
    let encoded: Vec<_> = levels.par_iter().map(encode).collect();
    // The smallest level comes first in the file, so that it can stream.
    for (level, (uncompressed_byte_length, parts)) in encoded.into_iter().enumerate().rev() {
        file.resize(file.len().next_multiple_of(if zstd { 1 } else { block_bytes }), 0);
        let byte_offset = file.len() as u64;
        parts.into_iter().for_each(|part| file.extend(part));
        let entry = LevelIndex {
            byte_offset,
            byte_length: file.len() as u64 - byte_offset,
            uncompressed_byte_length,
        };
        file[Header::LENGTH + level * LevelIndex::LENGTH..][..LevelIndex::LENGTH]
            .copy_from_slice(&entry.as_bytes());
    }
    Ok(file)
}
