//! File formats, one to a file. A reader gives the texels as stored, with what the file says of them.

mod coding;
mod contents;
mod dds;
mod exr;
mod foreign;
mod jpeg;
mod kind;
mod ktx;
mod ktx2;
mod png;
mod radiance;
mod raster;
mod source;
mod texture;
mod tga;
mod tiff;
mod webp;
mod zlib_bands;

pub use coding::{TexelCoding, WriteOptions};
pub(super) use contents::{Contents, Sink, Written};
pub(super) use exr::cube as exr_cube;
pub use foreign::ForeignFormat;
pub use kind::FileKind;
pub(super) use source::{SharedFile, Source};

use super::encoding::Encoding;
use super::metadata::Metadata;
use super::{Problem, ReadNote};
use crate::cube::Turn;
use crate::picture::{Format, Picture};
use crate::sky::BlockCube;

/// One file's content.
pub(super) struct Stored {
    pub texels: Texels,
    /// The file's own name for its texels.
    pub pixel_format: String,
    pub encoding: Encoding,
    /// What sets the picture upright.
    pub turn: Turn,
    pub envmap: Option<Envmap>,
    pub metadata: Metadata,
    pub blocks: Option<BlockCube>,
    /// The width and height of a compressed texture's blocks.
    pub block: Option<[usize; 2]>,
    pub is_lossy: bool,
    pub notes: Vec<ReadNote>,
}

impl Stored {
    fn new(texels: Texels, pixel_format: impl Into<String>, encoding: Encoding) -> Self {
        Self {
            texels,
            pixel_format: pixel_format.into(),
            encoding,
            turn: Turn::NONE,
            envmap: None,
            metadata: Metadata::default(),
            blocks: None,
            block: None,
            is_lossy: false,
            notes: Vec::new(),
        }
    }
}

/// What OpenEXR's `envmap` attribute says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Envmap {
    Panorama,
    /// With whether its header is like those of welkin 0.1.0, which placed texels otherwise.
    Cube {
        may_be_centred: bool,
    },
}

pub(super) enum Texels {
    /// Mip levels, largest first, each of one picture or six faces.
    Levels(Vec<Vec<Picture>>),
    /// One picture that has not been decoded yet, and need never be held whole.
    Rows(Box<dyn RowReader>),
}

impl From<Picture> for Texels {
    fn from(picture: Picture) -> Self {
        Self::Levels(vec![vec![picture]])
    }
}

/// Decodes a picture a band at a time.
pub(super) trait RowReader: Send + Sync {
    fn size(&self) -> [usize; 2];

    fn format(&self) -> Format;

    /// The rows that one thread decodes together.
    fn rows_per_task(&self) -> usize;

    /// Fills a band of zeros with the rows from `top`, on all cores. The rows above it must have
    /// been read at some time.
    fn read(&self, file: &SharedFile, top: usize, band: &mut [u8]) -> Result<(), Problem>;
}

/// What a header says of a file's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Peek {
    pub width: usize,
    pub height: usize,
    pub is_cube: bool,
}

impl Peek {
    fn flat([width, height]: [usize; 2]) -> Self {
        Self { width, height, is_cube: false }
    }
}

/// Refuses a picture that its file is too short for, at the best that its coding can do.
fn check_length(
    picture: &Picture,
    file_bytes: u64,
    most_texels_per_byte: u64,
) -> Result<(), Problem> {
    let (width, height) = (picture.width() as u64, picture.height() as u64);
    if width * height > file_bytes * most_texels_per_byte {
        return Err(Problem::damaged(format!(
            "{file_bytes} bytes cannot hold the {width} by {height} texels that it claims"
        )));
    }
    Ok(())
}
