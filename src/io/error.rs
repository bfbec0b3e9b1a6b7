//! What can go wrong in reading.

use std::error::Error;
use std::fmt;
use std::path::{Path, PathBuf};

use super::{FileKind, ForeignFormat, SetError};
use crate::Named;
use crate::cube::Face;
use crate::named::list;
use crate::picture::SizeError;
use crate::progress::Cancelled;
use crate::sky::{LayoutError, ShapeError};

/// A sky that could not be opened.
#[derive(Debug)]
pub struct LoadError {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.problem)
    }
}

/// The problem is in the message already, so the source is the problem's own.
impl Error for LoadError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.problem.source()
    }
}

/// Why a sky could not be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The system refused.
    #[error("cannot read it")]
    Io(#[source] std::io::Error),
    /// The file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It is none of the formats that are read.
    #[error("it is none of the formats that are read: {}", list(FileKind::ALL))]
    UnknownFormat,
    /// It is a format that is known, and not read.
    #[error("it is {0}, which is not read")]
    Foreign(ForeignFormat),
    /// It is cut off, or contradicts itself.
    #[error("the file is damaged or cut off")]
    Damaged(#[source] Box<dyn Error + Send + Sync>),
    /// A codec panicked, as some do on a damaged file.
    #[error("the file is damaged, and its decoder gave up")]
    DecoderPanicked,
    /// Its ICC profile cannot be applied.
    #[error("its ICC profile is unusable")]
    Profile(#[source] Box<dyn Error + Send + Sync>),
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
        Self::Damaged(cause.to_string().trim().replace('\n', " ").into())
    }

    pub(super) fn at(self, path: &Path) -> LoadError {
        LoadError { path: path.into(), problem: self }
    }
}
