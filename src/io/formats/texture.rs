//! What KTX, KTX2 and DDS have in common: a shape of faces and levels, and packing for the GPU.

use block_compression::{BC6HSettings, BC7Settings, CompressionVariant, encode};
use rayon::prelude::*;

use super::TexelCoding;
use super::packing::Packing;
use crate::color::Transfer;
use crate::io::Problem;
use crate::io::encoding::{Encoding, as_linear_integers};
use crate::picture::{Format, Picture, check_size};

/// A texture's dimensions, checked against the limits and against each other.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    width: usize,
    height: usize,
    /// 1 or 6.
    pub faces: usize,
    pub levels: usize,
}

impl Shape {
    /// `pictures` counts faces and array layers together: an array of six is a cube in all but name.
    pub fn new(
        [width, height, depth]: [u32; 3],
        pictures: u64,
        levels: u32,
        most_levels: usize,
        format: Format,
    ) -> Result<Self, Problem> {
        if depth > 1 {
            return Err(Problem::Unsupported("a 3D texture".into()));
        }
        if ![1, 6].contains(&pictures) {
            return Err(Problem::Unsupported(format!(
                "a texture of {pictures} faces and layers (a sky has 1 or 6)"
            )));
        }
        check_size(width.into(), height.into(), pictures, format)?;
        let levels = (levels.max(1) as usize).min(most_levels);
        if levels > width.max(height).ilog2() as usize + 1 {
            return Err(Problem::Damaged(format!(
                "it claims {levels} mip levels for {width} by {height} texels"
            )));
        }
        // A flat picture's levels are of no use: they are not filtered as a sphere.
        Ok(Self {
            width: width as usize,
            height: height as usize,
            faces: pictures as usize,
            levels: if pictures == 1 { 1 } else { levels },
        })
    }

    pub fn size(&self, level: usize) -> (usize, usize) {
        ((self.width >> level).max(1), (self.height >> level).max(1))
    }

    /// The bytes of one face, with each row padded to a multiple of `alignment`.
    pub fn face_bytes(
        &self,
        level: usize,
        packing: Packing,
        alignment: usize,
    ) -> Result<usize, Problem> {
        let (width, height) = self.size(level);
        let (row, rows) = packing.rows(width, height)?;
        Ok(row.next_multiple_of(alignment) * rows)
    }

    /// Unpacks one face from exactly [`Shape::face_bytes`] bytes.
    pub fn unpack_face(
        &self,
        level: usize,
        packing: Packing,
        data: &[u8],
    ) -> Result<Picture, Problem> {
        let (width, height) = self.size(level);
        packing.unpack(data, data.len() / packing.rows(width, height)?.1, width, height)
    }

    /// Unpacks a level whose faces follow each other.
    pub fn unpack_level(
        &self,
        level: usize,
        packing: Packing,
        data: &[u8],
    ) -> Result<Vec<Picture>, Problem> {
        data.par_chunks(data.len() / self.faces)
            .map(|face| self.unpack_face(level, packing, face))
            .collect()
    }
}

pub(super) fn check_level(level: usize, found: u64, expected: usize) -> Result<(), Problem> {
    let expected = expected as u64;
    if found == expected { Ok(()) } else { Err(Problem::LevelSize { level, found, expected }) }
}

/// KTX and DDS files rarely mark 8-bit colour as sRGB, though it nearly always is. Wider texels have
/// no sRGB variant on a GPU, so they are linear.
pub(super) fn assumed_encoding(packing: Packing) -> Encoding {
    if packing.format().is_8_bit() { Transfer::Srgb } else { Transfer::Linear }.into()
}

/// Packs one picture, whose format already suits `pixels`, as a GPU reads it.
pub(super) fn pack(picture: &Picture, pixels: TexelCoding) -> Vec<u8> {
    match pixels {
        TexelCoding::Eight => picture.converted(Format::Rgba8).bytes().into(),
        TexelCoding::Sixteen => picture.mapped(Format::Rgba16, as_linear_integers).bytes().into(),
        TexelCoding::Float => picture.converted(Format::RgbaFloat).bytes().into(),
        TexelCoding::Half | TexelCoding::Rgb9e5 => picture.bytes().into(),
        TexelCoding::Bc6h => compress(picture, |texels, blocks, width| {
            let variant = CompressionVariant::BC6H(BC6HSettings::very_fast());
            encode::compress_rgba16(
                variant,
                bytemuck::cast_slice(texels),
                blocks,
                width,
                4,
                width * 4,
            );
        }),
        TexelCoding::Bc7 => {
            let settings = if picture.has_transparency() {
                BC7Settings::alpha_very_fast()
            } else {
                BC7Settings::opaque_ultra_fast()
            };
            compress(&picture.converted(Format::Rgba8), |texels, blocks, width| {
                encode::compress_rgba8(
                    CompressionVariant::BC7(settings),
                    texels,
                    blocks,
                    width,
                    4,
                    width * 4,
                );
            })
        }
    }
}

/// Has `band` compress each four rows. Blocks that overhang the picture repeat its last texels.
fn compress(picture: &Picture, band: impl Fn(&[u8], &mut [u8], u32) + Sync) -> Vec<u8> {
    const BLOCK_BYTES: usize = 16;
    let (width, height) = (picture.width(), picture.height());
    let padded = width.next_multiple_of(4);
    let mut blocks = vec![0; padded / 4 * height.div_ceil(4) * BLOCK_BYTES];
    blocks.par_chunks_mut(padded / 4 * BLOCK_BYTES).enumerate().for_each(|(index, blocks)| {
        let mut texels = Picture::zeroed(padded, 4, picture.format());
        let row_bytes = texels.row_bytes();
        for (line, row) in texels.bytes_mut().chunks_exact_mut(row_bytes).enumerate() {
            let y = (4 * index + line).min(height - 1);
            let (inside, overhang) = row.split_at_mut(picture.row_bytes());
            inside.copy_from_slice(picture.row(y));
            overhang.copy_from_slice(&picture.texel_bytes(width - 1, y).repeat(padded - width));
        }
        band(texels.bytes(), blocks, padded as u32);
    });
    blocks
}
