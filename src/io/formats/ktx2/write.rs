//! Writing KTX 2.

use std::io::SeekFrom;

use ktx2::{Format as Vk, Header, LevelIndex, SupercompressionScheme, dfd};

use super::{NAMED_PRIMARIES, zstd};
use crate::io::formats::texture::{Packer, packed_bytes};
use crate::io::formats::{Contents, Sink, TexelCoding, Written};

fn vulkan_format(contents: &Contents) -> Written<Vk> {
    let astc = |plain, hdr| if contents.format.is_hdr() { hdr } else { plain };
    Ok(match contents.coding {
        TexelCoding::Eight => Vk::R8G8B8A8_SRGB,
        TexelCoding::Sixteen => Vk::R16G16B16A16_UNORM,
        TexelCoding::Half => Vk::R16G16B16A16_SFLOAT,
        TexelCoding::Float => Vk::R32G32B32A32_SFLOAT,
        TexelCoding::Rgb9e5 => Vk::E5B9G9R9_UFLOAT_PACK32,
        TexelCoding::Bc6h => Vk::BC6H_UFLOAT_BLOCK,
        TexelCoding::Bc7 => Vk::BC7_SRGB_BLOCK,
        TexelCoding::Astc => astc(Vk::ASTC_4x4_SRGB_BLOCK, Vk::ASTC_4x4_SFLOAT_BLOCK),
        TexelCoding::Astc6 => astc(Vk::ASTC_6x6_SRGB_BLOCK, Vk::ASTC_6x6_SFLOAT_BLOCK),
        TexelCoding::Astc8 => astc(Vk::ASTC_8x8_SRGB_BLOCK, Vk::ASTC_8x8_SFLOAT_BLOCK),
        TexelCoding::GainMap => return Err("it cannot hold a gain map".into()),
    })
}

fn keys_and_values(contents: &Contents) -> Vec<u8> {
    let mut keys = contents.metadata.keys();
    keys.push(("KTXwriter", concat!("welkin ", env!("CARGO_PKG_VERSION")).into()));
    keys.sort();
    let mut bytes = Vec::new();
    for (key, value) in keys {
        let pair = format!("{key}\0{value}\0");
        bytes.extend((pair.len() as u32).to_le_bytes());
        bytes.extend(pair.bytes());
        bytes.resize(bytes.len().next_multiple_of(4), 0);
    }
    bytes
}

/// Everything before the levels, with their index left as zeros.
fn preamble(contents: &Contents) -> Written<Vec<u8>> {
    let (format, levels) = (vulkan_format(contents)?, contents.levels);
    let primaries = NAMED_PRIMARIES.iter().find(|it| it.1 == contents.primaries).map(|it| it.0);
    let (description, type_size) =
        dfd::Basic::from_format_with(format, false, None, primaries, None)
            .map_err(|cause| format!("{cause:?}"))?;
    // The descriptor's length counts itself.
    let description = dfd::Block::Basic(description).to_vec();
    let description = [&(description.len() as u32 + 4).to_le_bytes(), &description[..]].concat();
    let (index, keys) = (vec![0; levels.len() * LevelIndex::LENGTH], keys_and_values(contents));
    let description_at = Header::LENGTH + index.len();
    let [width, height] = contents.size();
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: width as u32,
        pixel_height: height as u32,
        pixel_depth: 0,
        layer_count: 0,
        face_count: levels[0].len() as u32,
        level_count: levels.len() as u32,
        supercompression_scheme: contents.options.zstd.then_some(SupercompressionScheme::Zstandard),
        index: ktx2::Index {
            dfd_byte_offset: description_at as u32,
            dfd_byte_length: description.len() as u32,
            kvd_byte_offset: (description_at + description.len()) as u32,
            kvd_byte_length: keys.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    Ok([&header.as_bytes()[..], &index, &description, &keys].concat())
}

pub fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    let start = sink.stream_position()?;
    sink.write_all(&preamble(contents)?)?;
    let (packer, is_compressed) = (Packer::new(contents), contents.options.zstd);
    let alignment = if is_compressed { 1 } else { packed_bytes(contents.coding, 1, 1) as u64 };
    let mut index = Vec::new();
    // The smallest level comes first in the file, so that it can stream.
    for faces in contents.levels.iter().rev() {
        let unpadded = sink.stream_position()? - start;
        let byte_offset = unpadded.next_multiple_of(alignment);
        sink.write_all(&vec![0; (byte_offset - unpadded) as usize])?;
        let face_bytes = packed_bytes(contents.coding, faces[0].width(), faces[0].height());
        let uncompressed_byte_length = face_bytes as u64 * faces.len() as u64;
        if is_compressed {
            sink.write_all(&zstd::frame_start(uncompressed_byte_length))?;
        }
        for face in faces {
            let finish = if is_compressed { zstd::blocks } else { std::convert::identity };
            packer.pack(face, finish, |bytes| Ok(sink.write_all(&bytes)?))?;
        }
        if is_compressed {
            sink.write_all(&zstd::FRAME_END)?;
        }
        let byte_length = sink.stream_position()? - start - byte_offset;
        index.insert(
            0,
            LevelIndex { byte_offset, byte_length, uncompressed_byte_length }.as_bytes(),
        );
    }
    let end = sink.stream_position()?;
    sink.seek(SeekFrom::Start(start + Header::LENGTH as u64))?;
    sink.write_all(index.as_flattened())?;
    sink.seek(SeekFrom::Start(end))?;
    Ok(())
}
