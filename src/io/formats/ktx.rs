//! KTX 1: a header of OpenGL constants, then each level's size and faces, padded to four bytes.

use std::borrow::Cow;

use dds::Format as Dxgi;

use super::texture::{self, ASTC_BLOCKS, Extent, Unpacker, level_size_problem};
use super::{Peek, Source, Stored};
use crate::io::Problem;
use crate::io::encoding::AlphaUse;
use crate::picture::Format;

const HEADER_BYTES: usize = 64;
const BC1_WITHOUT_ALPHA: [u32; 2] = [0x83f0, 0x8c4c];
const ASTC_LINEAR: std::ops::RangeInclusive<u32> = 0x93b0..=0x93bd;

/// The unpacker for a glInternalFormat. Files disagree over glType (cmgen repeats the internal
/// format there), so it is read only for the unsized formats. cmft marks ordinary colours as whole
/// numbers, which are the formats from 0x8d76.
fn unpacker(
    internal_format: u32,
    gl_format: u32,
    gl_type: u32,
) -> Option<(Unpacker, &'static str)> {
    const RGB: u32 = 0x1907;
    const RGBA: u32 = 0x1908;
    const BGR: u32 = 0x80e0;
    const BGRA: u32 = 0x80e1;
    let sized = match (internal_format, gl_type) {
        (RGB, 0x1401) | (0x8d7d, _) => 0x8051,
        (RGBA | BGRA, 0x1401) | (0x8d7c, _) => 0x8058,
        (RGB, 0x1403) | (0x8d77, _) => 0x8054,
        (RGBA, 0x1403) | (0x8d76, _) => 0x805b,
        (RGB, 0x140b) => 0x881b,
        (RGBA, 0x140b) => 0x881a,
        (RGB, 0x1406) => 0x8815,
        (RGBA, 0x1406) => 0x8814,
        _ => internal_format,
    };
    let dxgi = |format: Dxgi, name| (format.into(), name);
    Some(match sized {
        0x8229 | 0x8040 => dxgi(Dxgi::R8_UNORM, "R8"),
        0x8051 | 0x8c41 if gl_format == BGR => dxgi(Dxgi::B8G8R8_UNORM, "BGR8"),
        0x8051 | 0x8c41 => dxgi(Dxgi::R8G8B8_UNORM, "RGB8"),
        0x8058 | 0x8c43 | 0x93a1 if gl_format == BGRA => dxgi(Dxgi::B8G8R8A8_UNORM, "BGRA8"),
        0x8058 | 0x8c43 => dxgi(Dxgi::R8G8B8A8_UNORM, "RGBA8"),
        0x8059 => dxgi(Dxgi::R10G10B10A2_UNORM, "RGB10_A2"),
        0x8054 => (Unpacker::Copy(Format::Rgb16), "RGB16"),
        0x805b => dxgi(Dxgi::R16G16B16A16_UNORM, "RGBA16"),
        0x881b => (Unpacker::Copy(Format::RgbHalf), "RGB16F"),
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
        0x8d64 => (Unpacker::Etc2Rgb8, "ETC1"),
        0x9274 | 0x9275 => (Unpacker::Etc2Rgb8, "ETC2_RGB8"),
        0x9276 | 0x9277 => (Unpacker::Etc2Rgb8A1, "ETC2_RGB8A1"),
        0x9278 | 0x9279 => (Unpacker::Etc2Rgba8, "ETC2_RGBA8"),
        0x93b0..=0x93bd | 0x93d0..=0x93dd => dxgi(ASTC_BLOCKS[sized as usize & 0xf].1, "ASTC"),
        _ => return None,
    })
}

struct Reader<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
}

impl<'a> Reader<'a> {
    /// Reads the identifier and the byte order.
    fn new(file: &'a [u8]) -> Result<Self, Problem> {
        let mut reader = Self { rest: file, is_big_endian: false };
        let [_, _, _, endianness] = reader.words()?;
        reader.is_big_endian = endianness != 0x0403_0201;
        Ok(reader)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], Problem> {
        self.rest.split_off(..length).ok_or_else(|| Problem::damaged("it ends early"))
    }

    /// Takes `length` bytes and their padding, which the end of a file may lack.
    fn take_padded(&mut self, length: usize) -> Result<&'a [u8], Problem> {
        let taken = self.take(length)?;
        self.take((length.next_multiple_of(4) - length).min(self.rest.len()))?;
        Ok(taken)
    }

    fn words<const N: usize>(&mut self) -> Result<[u32; N], Problem> {
        let words = self.take(4 * N)?.as_chunks().0;
        let from_bytes = if self.is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        Ok(std::array::from_fn(|index| from_bytes(words[index])))
    }

    /// The value of a key, among `length` bytes of keys and values.
    fn value(&mut self, length: usize, key: &[u8]) -> Result<Option<&'a [u8]>, Problem> {
        let mut pairs = Self { rest: self.take(length)?, ..*self };
        let next = || pairs.words().and_then(|[length]| pairs.take_padded(length as usize)).ok();
        // The specification's own example spells its key with another capital.
        Ok(std::iter::from_fn(next).find_map(|pair| {
            let (found, value) = pair.split_at_checked(key.len())?;
            found.eq_ignore_ascii_case(key).then_some(value)
        }))
    }

    /// One level's faces. The size before them should be one face's in a plain cube, and rows should
    /// be padded. But gli states the whole level's size, and cmft pads no rows.
    fn faces(
        &mut self,
        extent: &Extent,
        level: usize,
        unpacker: Unpacker,
    ) -> Result<Vec<&'a [u8]>, Problem> {
        let stated = self.words::<1>()?[0] as usize;
        for alignment in [4, 1] {
            let face = extent.face_bytes(level, unpacker, alignment)?;
            if stated == face || stated == face.next_multiple_of(4) * extent.faces {
                return (0..extent.faces).map(|_| self.take_padded(face)).collect();
            }
            if stated == face * extent.faces {
                return Ok(self.take_padded(stated)?.chunks(face).collect());
            }
        }
        Err(level_size_problem(level, stated, extent.face_bytes(level, unpacker, 4)?))
    }
}

pub(super) fn peek(source: Source) -> Option<Peek> {
    let start = source.start(HEADER_BYTES).ok()?;
    let [.., width, height, _, layers, faces] = Reader::new(&start).ok()?.words::<10>().ok()?;
    Some(texture::peek([width, height], u64::from(faces) * u64::from(layers.max(1))))
}

pub(super) fn read(source: Source, most_levels: usize) -> Result<Stored, Problem> {
    let file = source.whole()?;
    let mut reader = Reader::new(&file)?;
    let [gl_type, type_size, gl_format, internal_format, _] = reader.words()?;
    let [width, height, depth, layers, faces, levels, metadata_bytes] = reader.words()?;
    let (mut unpacker, name) = unpacker(internal_format, gl_format, gl_type)
        .ok_or_else(|| Problem::Unsupported(format!("the OpenGL format {internal_format:#x}")))?;
    let pictures = u64::from(faces) * u64::from(layers.max(1));
    let extent =
        Extent::new([width, height, depth], pictures, levels, most_levels, unpacker.format())?;
    let orientation = reader.value(metadata_bytes as usize, b"KTXorientation\0")?;

    let swapped_bytes =
        if reader.is_big_endian && matches!(type_size, 2 | 4) { type_size } else { 1 };
    let mut levels: Vec<Vec<Cow<[u8]>>> = Vec::new();
    for level in 0..extent.levels {
        let faces = reader.faces(&extent, level, unpacker)?.into_iter();
        levels.push(faces.map(|face| in_our_byte_order(face, swapped_bytes as usize)).collect());
    }
    let levels: Vec<Vec<&[u8]>> =
        levels.iter().map(|faces| faces.iter().map(|face| &**face).collect()).collect();
    if ASTC_LINEAR.contains(&internal_format) {
        unpacker = unpacker.for_blocks(&levels[0]);
    }
    let mut stored = extent.unpack(&levels, unpacker, name)?;
    stored.turn = texture::upright_turn(orientation.unwrap_or_default());
    if BC1_WITHOUT_ALPHA.contains(&internal_format) {
        stored.encoding.alpha = AlphaUse::Unused;
    }
    Ok(stored)
}

fn in_our_byte_order(face: &[u8], swapped_bytes: usize) -> Cow<'_, [u8]> {
    if swapped_bytes == 1 {
        return face.into();
    }
    face.chunks(swapped_bytes).flat_map(|value| value.iter().rev()).copied().collect()
}
