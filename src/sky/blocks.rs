//! A cube as a GPU can hold it compressed.

use std::fmt;

/// A block compression. The HDR ones hold linear light, and the others sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlockFormat {
    /// BC1, or DXT1.
    Bc1,
    /// BC2, or DXT3.
    Bc2,
    /// BC3, or DXT5.
    Bc3,
    /// Unsigned BC6H, which is HDR.
    Bc6h,
    /// BC7.
    Bc7,
    /// ETC2 with no alpha.
    Etc2Rgb8,
    /// ETC2 with one bit of alpha.
    Etc2Rgb8A1,
    /// ETC2 with EAC alpha.
    Etc2Rgba8,
    /// ASTC, with its blocks' width and height.
    Astc([u8; 2]),
    /// HDR ASTC, with its blocks' width and height.
    AstcHdr([u8; 2]),
}

/// The compressed levels of a cube, as its file stored them.
#[derive(Clone, PartialEq, Eq)]
pub struct BlockCube {
    /// The compression.
    pub format: BlockFormat,
    /// Each level, largest first: its six faces one after another, with no padding.
    pub levels: Vec<Vec<u8>>,
}

impl fmt::Debug for BlockCube {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BlockCube({:?}, {} levels)", self.format, self.levels.len())
    }
}
