//! What KTX, KTX2 and DDS have in common: faces and levels, in the forms that a GPU reads.

#[cfg(feature = "astc")]
mod astc;
#[cfg(feature = "astc")]
mod astc_wide;
mod bc6h;
mod block_search;
mod keep_light;
mod pack;
mod unpacker;
mod wide_block;

pub(super) use pack::{Packer, packed_bytes};
use rayon::prelude::*;
pub(super) use unpacker::{ASTC_BLOCKS, Unpacker};

use super::{Peek, Stored, Texels};
use crate::cube::Turn;
use crate::io::Problem;
use crate::io::encoding::{Curve, Encoding};
use crate::picture::{Format, check_size};
use crate::sky::BlockCube;

/// A texture's dimensions, checked against the limits and against each other.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    width: usize,
    height: usize,
    /// 1 or 6.
    pub faces: usize,
    pub levels: usize,
}

impl Extent {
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
            return Err(Problem::damaged(format!(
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
        unpacker: Unpacker,
        alignment: usize,
    ) -> Result<usize, Problem> {
        let (width, height) = self.size(level);
        let (row, rows) = unpacker.rows(width, height)?;
        Ok(row.next_multiple_of(alignment) * rows)
    }

    /// The texture's content. Each level is its faces, of [`Extent::face_bytes`] bytes each.
    pub fn unpack(
        &self,
        levels: &[Vec<&[u8]>],
        unpacker: Unpacker,
        name: impl Into<String>,
    ) -> Result<Stored, Problem> {
        let unpack_level = |(level, faces): (usize, &Vec<&[u8]>)| {
            let (width, height) = self.size(level);
            faces.par_iter().map(|face| unpacker.unpack(face, width, height)).collect()
        };
        let pictures = levels.par_iter().enumerate().map(unpack_level).collect::<Result<_, _>>()?;
        let blocks = unpacker.block_format().filter(|_| self.faces == 6).map(|format| BlockCube {
            format,
            levels: levels.iter().map(|faces| faces.concat()).collect(),
        });
        // KTX and DDS files rarely mark 8-bit colour as sRGB, though it nearly always is. Wider
        // texels have no sRGB variant on a GPU, so they are linear.
        let curve = if unpacker.format().is_8_bit() { Curve::Srgb } else { Curve::Linear };
        let encoding = Encoding::new(curve, Default::default());
        let [block_width, block_height, _] = unpacker.block()?;
        Ok(Stored {
            blocks,
            block: (block_height > 1).then_some([block_width, block_height]),
            is_lossy: block_height > 1,
            ..Stored::new(Texels::Levels(pictures), name, encoding)
        })
    }
}

pub(super) fn peek([width, height]: [u32; 2], pictures: u64) -> Peek {
    Peek { width: width as usize, height: height as usize, is_cube: pictures == 6 }
}

pub(super) fn level_size_problem(level: usize, found: usize, expected: usize) -> Problem {
    Problem::LevelSize { level, found: found as u64, expected: expected as u64 }
}

/// The turn for a `KTXorientation`, which is like `ru` in KTX2 and like `S=r,T=u` in KTX.
/// Its letters say which way columns and rows run: right or left, and down or up.
pub(super) fn upright_turn(orientation: &[u8]) -> Turn {
    match b"lu".map(|letter| orientation.contains(&letter)) {
        [false, false] => Turn::NONE,
        [true, false] => Turn::mirror_then(0),
        [false, true] => Turn::mirror_then(2),
        [true, true] => Turn::clockwise(2),
    }
}
