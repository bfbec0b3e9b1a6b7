//! What can go wrong in writing.

use std::error::Error;
use std::path::PathBuf;

use super::{FileKind, TexelCoding, Unloadable};
use crate::named::list;
use crate::picture::SizeError;
use crate::progress::Cancelled;
use crate::sky::{Layout, OutOfRange, ReprojectError};

/// A request that no sky could satisfy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The extension names no kind of file that is written.
    #[error("{}: the name must end in one of {}", .0.display(), list(FileKind::writable().map(|kind| format!(".{}", kind.extension()))))]
    Extension(PathBuf),
    /// The kind of file is read but not written.
    #[error("{0} files are read but not written")]
    OnlyRead(FileKind),
    /// The kind of file cannot store such texels.
    #[error("{0} files cannot hold `{1}` texels, only {codings}", codings = list(.0.codings()))]
    Coding(FileKind, TexelCoding),
    /// The kind of file cannot be written in this layout.
    #[error("{0} files are not written in the `{1}` layout")]
    Layout(FileKind, Layout),
    /// Six faces were asked for, with one name or one writer.
    #[error("six faces need {{face}} in the output's name, such as sky_{{face}}.png")]
    FacesNeedNames,
    /// The name is for six faces, and the layout is another.
    #[error("{{face}} in the output's name makes six faces, and not the `{0}` layout")]
    NamesNeedFaces(Layout),
    /// The name has `{face}` in it, and is not text.
    #[error("a name with {{face}} in it must be valid UTF-8")]
    NameNotUnicode,
    /// The engine that was named would not load it.
    #[error(transparent)]
    Unloadable(#[from] Unloadable),
    /// Supercompression was asked of a kind of file that has none.
    #[error("{0} files are not compressed with zstd")]
    Zstd(FileKind),
    /// The size is not a whole number of blocks.
    #[error(
        "GPUs take `{coding}` only in whole blocks, so the size must be a multiple of {multiple}, and {size} is not"
    )]
    PartialBlocks {
        /// The block compression.
        coding: TexelCoding,
        /// The size asked for.
        size: usize,
        /// What it must be a multiple of.
        multiple: usize,
    },
    /// A bake was asked for blocks that its small maps do not divide into.
    #[error("a bake's maps divide only into blocks of 4 by 4, and those of `{0}` are larger")]
    BakeBlocks(TexelCoding),
    /// A bake of light above white was asked for texels that stop at white.
    #[error("`{0}` texels stop at white, so they cannot hold this sky's light")]
    BakeClips(TexelCoding),
    /// A cube texture was asked of a sky that is no cube.
    #[error("only a cube can be written as a cube texture")]
    NotACube,
}

/// A sky or picture that could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The request itself is wrong.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The coding needs a cargo feature that is off.
    #[error("this build cannot write `{0}` texels")]
    NotBuilt(TexelCoding),
    /// The result would be past the limits.
    #[error("cannot make the output")]
    Size(#[from] SizeError),
    /// A side is longer than the kind of file allows.
    #[error("{kind} files hold at most {} texels a side, not {side}", kind.longest_side())]
    TooLong {
        /// The kind of file.
        kind: FileKind,
        /// The longer side of the picture.
        side: usize,
    },
    /// The coding would lose light, or round a very dark sky away.
    #[error("the sky is too {} for `{coding}` texels", if misfit.exposure_ev < 0.0 { "bright" } else { "dark" })]
    OutOfRange {
        /// The coding asked for.
        coding: TexelCoding,
        /// The stops to add to `exposure_ev`, for it to fit.
        misfit: OutOfRange,
        /// The exposure that it was given.
        exposure_ev: f32,
        /// False if it is for an engine that would not load floats in its place.
        may_use_floats: bool,
    },
    /// No one scale brings all of a bake's light into the coding's range.
    #[error("the sun is too far above the rest of the sky for `{0}` texels to hold both")]
    NoScaleFits(TexelCoding),
    /// The output is one of the inputs.
    #[error("{}: this is one of the inputs, which are never overwritten", .0.display())]
    WouldReplaceInput(PathBuf),
    /// The output exists, and its permissions let nobody write it.
    #[error("{}: this file is read-only, so it is not replaced", .0.display())]
    ReadOnly(PathBuf),
    /// A bake would replace a file that no earlier bake made.
    #[error("{}: this file is not from an earlier bake, so it is not replaced", .0.display())]
    NotFromBake(PathBuf),
    /// The encoder or the writer refused.
    #[error("cannot write it as {kind}")]
    Encode {
        /// The kind of file.
        kind: FileKind,
        /// The reason.
        #[source]
        cause: Box<dyn Error + Send + Sync>,
    },
    /// The system refused.
    #[error("{}: cannot write it", path.display())]
    Io {
        /// The output.
        path: PathBuf,
        /// The system's reason.
        #[source]
        cause: std::io::Error,
    },
    /// A reduced sky needed its file again.
    #[error(transparent)]
    Reread(ReprojectError),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<ReprojectError> for SaveError {
    fn from(error: ReprojectError) -> Self {
        match error {
            ReprojectError::Size(error) => error.into(),
            ReprojectError::Cancelled(cancelled) => cancelled.into(),
            ReprojectError::Reread(_) => Self::Reread(error),
        }
    }
}

impl SaveError {
    /// Whether the request itself was wrong, whatever the sky and the disk.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Refused(_))
    }

    /// For a sky that does not fit `coding` as it is, with no exposure and no engine.
    pub(super) fn unexposed(coding: TexelCoding, misfit: OutOfRange) -> Self {
        Self::OutOfRange { coding, misfit, exposure_ev: 0.0, may_use_floats: true }
    }
}
