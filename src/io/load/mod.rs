//! From files or bytes to a sky: decode, find the layout, then arrange the faces.

mod arrange;
mod examine;
mod face_names;
mod face_set;
mod folder;
mod note;
mod placing;
mod report;
mod set;
mod single;

use std::path::{Path, PathBuf};

pub use examine::{Examined, examine};
use face_set::FaceSet;
pub use face_set::{SetError, file_name};
pub use folder::{FoundSky, are_faces, as_one_sky, skies_in, skies_named, skies_under};
pub use note::Note;
pub use report::{InitialView, Origin, Report};

use super::decode::{DecodeOptions, DecodedFile};
use super::{LoadError, Problem};
use crate::color::Transfer;
use crate::progress::Progress;
use crate::sky::{Arrangement, Engine, Layout, LayoutError, Reading, Sky, Span};

/// Overrides for what [`load`] would work out by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LoadOptions {
    /// Reads the picture as this layout, whatever it looks like.
    pub from: Option<Layout>,
    /// Reads the sky by this engine's names, order and heading.
    pub engine: Option<Engine>,
    /// How much of the sphere a panorama or a fisheye shows.
    pub coverage: Option<Span>,
    /// What each stored face is.
    pub order: Option<Arrangement>,
    /// Leaves the faces as stored, even if they do not join or were written for an engine.
    pub as_is: bool,
    /// What the stored values mean, whatever the file says.
    pub transfer: Option<Transfer>,
    /// Stretches faces of unequal sizes to the largest.
    pub fit_faces: bool,
    /// Ignores the mip levels stored in the file.
    pub rebuild_mips: bool,
    /// Does not look beside a single file for the other faces of a set.
    pub alone: bool,
    /// Holds an OpenEXR or Radiance panorama of over 768 MiB as a copy of at most this many texels.
    /// See [`Sky::is_reduced`].
    pub most_texels: Option<usize>,
}

impl LoadOptions {
    /// These options, changed to read a picture in one of the ways that [`LoadError::readings`] offers.
    pub fn reading(self, reading: Reading) -> Self {
        match reading {
            Reading::Layout(layout) => Self { from: Some(layout), ..self },
            Reading::Engine(engine) => Self { from: None, engine: Some(engine), ..self },
            Reading::Partial(span) => Self { from: None, coverage: Some(span), ..self },
        }
    }

    fn for_decoding(&self) -> DecodeOptions {
        let is_panorama =
            self.from.is_none_or(|from| from == Layout::Equirect) && self.coverage.is_none();
        let most_texels = self.most_texels.filter(|_| is_panorama);
        DecodeOptions { transfer: self.transfer, top_level_only: self.rebuild_mips, most_texels }
    }
}

/// A sky, with what was learned on the way.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The sky, the right way round.
    pub sky: Sky,
    /// The facts.
    pub report: Report,
}

impl Sky {
    /// Opens a file, a folder of faces, or any one face of a set. [`load`] has the options.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Ok(load(&[path.as_ref().into()], &LoadOptions::default())?.sky)
    }

    /// Opens the bytes of one file that holds a whole sky. [`load_bytes`] has the options.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        Ok(load_bytes(bytes, "sky", &LoadOptions::default(), &Progress::default())?.sky)
    }
}

impl LoadError {
    /// The ways that a picture of uncertain layout might be read, likeliest first. Empty for other errors.
    pub fn readings(&self) -> &[Reading] {
        match &self.problem {
            Problem::Layout(LayoutError::Uncertain { readings, .. }) => readings,
            _ => &[],
        }
    }

    /// Whether the file is a sound picture that was not recognised as a sky.
    pub fn is_no_sky(&self) -> bool {
        matches!(self.problem, Problem::Layout(LayoutError::Uncertain { .. }))
    }

    /// Whether the request was at fault, and not the files.
    pub fn is_usage(&self) -> bool {
        matches!(
            self.problem,
            Problem::Set(SetError::PathCount(_))
                | Problem::Layout(LayoutError::Inapplicable { .. })
        )
    }
}

/// Refuses paths that [`load`] could not open whatever they hold: the wrong number, or one that is not there.
pub fn check_paths(paths: &[PathBuf]) -> Result<(), LoadError> {
    if ![1, 6].contains(&paths.len()) {
        let first = paths.first().map_or(Path::new(""), PathBuf::as_path);
        return Err(Problem::from(SetError::PathCount(paths.len())).at(first));
    }
    paths
        .iter()
        .try_for_each(|path| path.metadata().map(drop).map_err(|cause| Problem::Io(cause).at(path)))
}

/// Opens one file, a folder of faces, any one face of a set, or six faces in order.
pub fn load(paths: &[PathBuf], options: &LoadOptions) -> Result<Loaded, LoadError> {
    load_with(paths, options, &Progress::default())
}

/// Like [`load`], with progress that can be followed and cancelled.
pub fn load_with(
    paths: &[PathBuf],
    options: &LoadOptions,
    progress: &Progress,
) -> Result<Loaded, LoadError> {
    check_paths(paths)?;
    let path = &paths[0];
    let at_path = |problem: Problem| problem.at(path);
    let set = match paths {
        [folder] if folder.is_dir() => Some(FaceSet::in_folder(folder).map_err(at_path)?),
        [_] if options.alone || options.coverage.is_some() => None,
        [_] => match options.from {
            None if FaceSet::could_include(path) => FaceSet::around(path),
            Some(Layout::Faces) => FaceSet::around(path),
            _ => None,
        },
        _ => Some(FaceSet::in_order(paths)),
    };
    let stored = match set {
        Some(set) => set::read(&set, options, progress)?,
        None => {
            let file =
                DecodedFile::read(path, options.for_decoding(), progress).map_err(at_path)?;
            let was_shrunk = file.full_size.is_some();
            let mut stored = single::interpret(file, path, options, progress).map_err(at_path)?;
            // Only a plain panorama can be read again for its detail.
            if was_shrunk && !stored.sky.is_reduced() {
                drop(stored);
                return load_with(paths, &LoadOptions { most_texels: None, ..*options }, progress);
            }
            stored.report.files = vec![path.clone()];
            stored
        }
    };
    stored.arrange(options, progress).map_err(at_path)
}

/// Opens the bytes of one file that holds a whole sky. `name` stands for it in the report and in errors.
pub fn load_bytes(
    bytes: &[u8],
    name: &str,
    options: &LoadOptions,
    progress: &Progress,
) -> Result<Loaded, LoadError> {
    let path = Path::new(name);
    DecodedFile::from_bytes(bytes, options.for_decoding(), progress)
        .and_then(|file| single::interpret(file, path, options, progress))
        .and_then(|stored| stored.arrange(options, progress))
        .map_err(|problem| problem.at(path))
}
