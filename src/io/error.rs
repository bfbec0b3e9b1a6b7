//! What can go wrong with files.

use std::path::{Path, PathBuf};

use super::{FileKind, TexelCoding};
use crate::cube::Face;
use crate::named::list;
use crate::picture::SizeError;
use crate::sky::{Layout, LayoutError, ShapeError};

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
    /// A folder holds no set of faces.
    #[error(
        "found no set of faces here (px/nx, posx/negx, right/left, rt/lf, 0 to 5 and the like); name one sky file, or six faces"
    )]
    NoSet,
    /// A folder holds more than one set.
    #[error("this folder holds {} sets of faces: {}; name any one face of the set that you want", .0.len(), list(.0))]
    SeveralSets(Vec<String>),
    /// Too many faces are absent.
    #[error("these faces are missing: {}", list(.0))]
    MissingFaces(Vec<Face>),
    /// The faces' files differ in size.
    #[error(
        "the faces must be square and of one size, but {0}; --fit-faces stretches them to the largest"
    )]
    UnequalFaces(String),
    /// Neither one path nor six were given.
    #[error(
        "a sky is one file or folder, or six faces in the order px nx py ny pz nz, but {0} paths were given"
    )]
    PathCount(usize),
    /// An option asks for what this sky is not.
    #[error("{option} does not apply: this sky's layout is `{layout}`")]
    Inapplicable {
        /// The option.
        option: String,
        /// The sky's real layout.
        layout: Layout,
    },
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
