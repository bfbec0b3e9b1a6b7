//! Reading a sky, and making it ready for its first frame.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use welkin::Progress;
use welkin::adjust::Adjustments;
use welkin::io::Report;
use welkin::sky::Sun;

use super::folder::skies_of;
use super::original::{COARSE_FACE_SIZE, Original};
use super::prepared::{Destination, Detail, Prepared, sparse_copy};
use crate::args::SkyArgs;
use crate::builtin::Builtin;

pub struct OpenSky {
    pub source: SkyArgs,
    pub report: Report,
    /// `None` once it has been let go, and for a glimpse.
    pub original: Option<Arc<Original>>,
    /// Whether it is a small copy of the day sky, which lets the window appear sooner.
    pub is_glimpse: bool,
    /// Before any adjustment.
    pub sun: Option<Sun>,
    pub prepared: Prepared,
    /// What a large sky was first shown as.
    stand_in: Option<Prepared>,
}

impl OpenSky {
    /// Opens a sky in full detail at once, however large it is.
    pub fn in_full(
        source: SkyArgs,
        destination: Option<Destination>,
        progress: &Progress,
    ) -> Result<Self> {
        let original = Original::new(source.load_with(progress)?);
        let mut prepared =
            original.prepare(Adjustments::default(), Detail::Full, destination, progress)?;
        prepared.set_full_bake(welkin::bake::Bake::of_levels(&prepared.levels));
        let report = original.report.clone();
        Ok(Self {
            source,
            report,
            original: Some(Arc::new(original)),
            is_glimpse: false,
            sun: None,
            prepared,
            stand_in: None,
        })
    }

    /// Frees a large sky's memory, and leaves its stand-in on show.
    pub fn let_go(&mut self) {
        if let Some(stand_in) = self.stand_in.take() {
            self.prepared = stand_in;
            self.original = None;
        }
    }
}

#[derive(Clone)]
pub struct Order {
    pub source: SkyArgs,
    /// Whether a folder stands for all its skies, and not just for a set of faces.
    pub may_enter: bool,
    /// Whether the day sky is to come as a glimpse.
    pub may_glimpse: bool,
    pub retouching: Adjustments,
    pub destination: Option<Destination>,
}

pub struct Opening {
    pub result: Result<OpenSky>,
    /// The folder that was entered, if one was, and its skies.
    pub folder: Option<(PathBuf, Vec<PathBuf>)>,
}

impl Order {
    /// Opens the sky, or the first of a folder's skies that will open.
    pub fn open(&self, progress: &Progress) -> Opening {
        let folder = match &self.source.paths[..] {
            [path] if self.may_enter && path.is_dir() => std::path::absolute(path).ok(),
            _ => None,
        };
        let skies = folder.as_deref().map(skies_of).unwrap_or_default();
        let mut sources =
            skies.iter().map(|path| SkyArgs { paths: vec![path.clone()], ..self.source.clone() });
        let first = sources.next().unwrap_or(self.source.clone());
        let result = self.open_one(first, progress).or_else(|error| {
            let mut wanted = sources.take_while(|_| progress.check().is_ok());
            wanted.find_map(|source| self.open_one(source, progress).ok()).ok_or(error)
        });
        Opening { result, folder: folder.map(|folder| (folder, skies)) }
    }

    fn open_one(&self, source: SkyArgs, progress: &Progress) -> Result<OpenSky> {
        let is_day = source.paths.is_empty() && source.builtin.unwrap_or_default() == Builtin::Day;
        let is_glimpse = self.may_glimpse && is_day;
        let loaded =
            if is_glimpse { Builtin::glimpse_of_day() } else { source.load_with(progress)? };
        let original = Original::new(loaded);
        let destination = self.destination.clone();
        let prepare = || {
            if original.is_large() {
                let sparse = sparse_copy(&original.sky, COARSE_FACE_SIZE);
                return Ok(Prepared::new(&sparse, Detail::Coarse, destination, progress)?);
            }
            // A retouching that fails is tried again, and reported, once the sky is on show.
            let prepare = |retouching| {
                original.prepare(retouching, Detail::Full, destination.clone(), progress)
            };
            prepare(self.retouching).or_else(|_| prepare(Adjustments::default()))
        };
        let (prepared, sun) = rayon::join(prepare, || Sun::find(&original.sky));
        let mut prepared = prepared?;
        prepared.edits.clear = crate::viewer::daylight::Daylight::of(&source);
        Ok(OpenSky {
            source,
            report: original.report.clone(),
            stand_in: original.is_large().then(|| prepared.clone()),
            original: (!is_glimpse).then(|| Arc::new(original)),
            is_glimpse,
            sun,
            prepared,
        })
    }
}
