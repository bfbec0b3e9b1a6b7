//! What can go wrong with files.

use std::path::{Path, PathBuf};

use super::{FileKind, SetError, TexelCoding};
use crate::cube::Face;
use crate::named::list;
use crate::picture::SizeError;
use crate::progress::Cancelled;
use crate::sky::{LayoutError, ShapeError};

/// A sky that could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct LoadError {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// Why a sky could not be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The system refused.
    #[error("cannot read it: {0}; check the path and its permissions")]
    Io(std::io::Error),
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It is none of the formats that are read.
    #[error("not a PNG, JPEG, TGA, BMP, WebP, TIFF, Radiance HDR, OpenEXR, KTX2, KTX or DDS file")]
    UnknownFormat,
    /// It is cut off, or contradicts itself.
    #[error("the file is damaged or cut off ({0})")]
    Damaged(String),
    /// It is valid, but of a kind that is not read.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// It is past the limits.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// Its layout is not known.
    #[error(transparent)]
    Layout(#[from] LayoutError),
    /// Its faces or levels do not make a cube.
    #[error(transparent)]
    Shape(#[from] ShapeError),
    /// A mip level holds the wrong amount of data.
    #[error("mip level {level} has {found} bytes where its size calls for {expected}")]
    LevelSize {
        /// The level, from 0.
        level: usize,
        /// The bytes that it has.
        found: u64,
        /// The bytes that it should have.
        expected: u64,
    },
    /// Too many faces are absent.
    #[error("these faces are missing: {}", list(.0))]
    MissingFaces(Vec<Face>),
    /// The files do not make one set of faces.
    #[error(transparent)]
    Set(#[from] SetError),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Problem {
    pub(super) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string().trim().replace('\n', " "))
    }

    pub(super) fn at(self, path: &Path) -> LoadError {
        LoadError { path: path.into(), problem: self }
    }
}

/// A sky or picture that could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The extension names no format that is written.
    #[error("{}: the name must end in .png, .jpg, .tga, .hdr, .exr, .ktx2 or .dds", .0.display())]
    Extension(PathBuf),
    /// The format cannot store such texels.
    #[error("{format} files cannot hold `{pixels}` texels; choose one of {}", list(format.writable_pixels()))]
    Pixels {
        /// The file format.
        format: FileKind,
        /// The texels asked for.
        pixels: TexelCoding,
    },
    /// The options contradict each other.
    #[error("{0}")]
    Options(&'static str),
    /// The result would be past the limits.
    #[error("cannot make the output: {0}")]
    Size(SizeError),
    /// The sky as a whole is beyond half floats.
    #[error(
        "the whole sky is too bright for half floats; dim it with `welkin convert --exposure`, or keep it as .exr or with --pixels float"
    )]
    TooBright,
    /// The output is one of the inputs.
    #[error("{}: this is one of the inputs, which are never overwritten; choose another output", .0.display())]
    WouldReplaceInput(PathBuf),
    /// The encoder refused.
    #[error("cannot write it as {format}: {cause}")]
    Encode {
        /// The file format.
        format: FileKind,
        /// The encoder's reason.
        cause: String,
    },
    /// The system refused.
    #[error("{}: cannot write it: {cause}", path.display())]
    Io {
        /// The output.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
}

impl SaveError {
    /// Whether the request itself was wrong, whatever the sky and the disk.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Extension(_) | Self::Pixels { .. } | Self::Options(_))
    }
}
