//! KTX 1: a header of OpenGL constants, then each level's size and faces, padded to four bytes.

use dds::Format as Dxgi;

use super::Decoded;
use super::packing::Packing;
use super::texture::{Shape, assumed_encoding, check_level};
use crate::io::Problem;

/// The packing for a glInternalFormat. Files disagree over glType (cmgen repeats the internal
/// format there), so it is read only for the unsized formats.
fn packing(internal_format: u32, gl_format: u32, gl_type: u32) -> Option<(Packing, &'static str)> {
    const RGB: u32 = 0x1907;
    const RGBA: u32 = 0x1908;
    const BGR: u32 = 0x80e0;
    const BGRA: u32 = 0x80e1;
    let sized = match (internal_format, gl_type) {
        (RGB, 0x1401) => 0x8051,
        (RGBA | BGRA, 0x1401) => 0x8058,
        (RGB, 0x140b) => 0x881b,
        (RGBA, 0x140b) => 0x881a,
        (RGB, 0x1406) => 0x8815,
        (RGBA, 0x1406) => 0x8814,
        _ => internal_format,
    };
    let dxgi = |format, name| (Packing::Dxgi(format), name);
    Some(match sized {
        0x8229 | 0x8040 => dxgi(Dxgi::R8_UNORM, "R8"),
        0x8051 | 0x8c41 if gl_format == BGR => dxgi(Dxgi::B8G8R8_UNORM, "BGR8"),
        0x8051 | 0x8c41 => dxgi(Dxgi::R8G8B8_UNORM, "RGB8"),
        0x8058 | 0x8c43 | 0x93a1 if gl_format == BGRA => dxgi(Dxgi::B8G8R8A8_UNORM, "BGRA8"),
        0x8058 | 0x8c43 => dxgi(Dxgi::R8G8B8A8_UNORM, "RGBA8"),
        0x8059 => dxgi(Dxgi::R10G10B10A2_UNORM, "RGB10_A2"),
        0x8054 => (Packing::Rgb16, "RGB16"),
        0x805b => dxgi(Dxgi::R16G16B16A16_UNORM, "RGBA16"),
        0x881b => (Packing::RgbHalf, "RGB16F"),
        0x881a => dxgi(Dxgi::R16G16B16A16_FLOAT, "RGBA16F"),
        0x8815 => dxgi(Dxgi::R32G32B32_FLOAT, "RGB32F"),
        0x8814 => dxgi(Dxgi::R32G32B32A32_FLOAT, "RGBA32F"),
        0x8c3a => dxgi(Dxgi::R11G11B10_FLOAT, "R11F_G11F_B10F"),
        0x8c3d => dxgi(Dxgi::R9G9B9E5_SHAREDEXP, "RGB9_E5"),
        0x83f0 | 0x83f1 | 0x8c4c | 0x8c4d => dxgi(Dxgi::BC1_UNORM, "BC1"),
        0x83f2 | 0x8c4e => dxgi(Dxgi::BC2_UNORM, "BC2"),
        0x83f3 | 0x8c4f => dxgi(Dxgi::BC3_UNORM, "BC3"),
        0x8dbb => dxgi(Dxgi::BC4_UNORM, "BC4"),
        0x8dbd => dxgi(Dxgi::BC5_UNORM, "BC5"),
        0x8e8e => dxgi(Dxgi::BC6H_SF16, "BC6H_SFLOAT"),
        0x8e8f => dxgi(Dxgi::BC6H_UF16, "BC6H_UFLOAT"),
        0x8e8c | 0x8e8d => dxgi(Dxgi::BC7_UNORM, "BC7"),
        0x8d64 => (Packing::ETC2_RGB, "ETC1"),
        0x9274 | 0x9275 => (Packing::ETC2_RGB, "ETC2_RGB8"),
        0x9276 | 0x9277 => (Packing::ETC2_RGBA1, "ETC2_RGB8A1"),
        0x9278 | 0x9279 => (Packing::ETC2_RGBA8, "ETC2_RGBA8"),
        0x93b0..=0x93bd | 0x93d0..=0x93dd => (Packing::astc(sized & 0xf)?, "ASTC"),
        _ => return None,
    })
}

struct Reader<'a> {
    rest: &'a [u8],
    big_endian: bool,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], Problem> {
        self.rest.split_off(..length).ok_or_else(|| Problem::damaged("it ends early"))
    }

    fn words<const N: usize>(&mut self) -> Result<[u32; N], Problem> {
        let words = self.take(4 * N)?.as_chunks().0;
        let from_bytes = if self.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        Ok(std::array::from_fn(|index| from_bytes(words[index])))
    }
}

pub(super) fn read(bytes: &[u8], most_levels: usize) -> Result<Decoded, Problem> {
    let mut reader = Reader { rest: bytes, big_endian: false };
    let [_, _, _, endianness] = reader.words()?;
    reader.big_endian = endianness != 0x0403_0201;
    let [gl_type, type_size, gl_format, internal_format, _] = reader.words()?;
    let [width, height, depth, layers, faces, levels, metadata_bytes] = reader.words()?;
    let (packing, name) = packing(internal_format, gl_format, gl_type)
        .ok_or_else(|| Problem::Unsupported(format!("the OpenGL format {internal_format:#x}")))?;
    let shape = Shape::new(
        [width, height, depth],
        u64::from(faces) * u64::from(layers.max(1)),
        levels,
        most_levels,
        packing.format(),
    )?;
    reader.take(metadata_bytes as usize)?;

    let read_level = |level: usize| {
        let face_bytes = shape.face_bytes(level, packing, 4)?;
        // A plain cube states one face's size; anything else states the whole level's.
        let [stated] = reader.words()?;
        check_level(
            level,
            stated.into(),
            if layers == 0 { face_bytes } else { face_bytes * shape.faces },
        )?;
        let data = reader.take(face_bytes * shape.faces)?;
        if reader.big_endian && matches!(type_size, 2 | 4) {
            let swapped: Vec<u8> = data
                .chunks(type_size as usize)
                .flat_map(|value| value.iter().rev())
                .copied()
                .collect();
            return shape.unpack_level(level, packing, &swapped);
        }
        shape.unpack_level(level, packing, data)
    };
    let levels = (0..shape.levels).map(read_level).collect::<Result<_, _>>()?;
    Ok(Decoded::new(levels, name.into(), assumed_encoding(packing)))
}
