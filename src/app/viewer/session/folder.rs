//! The skies beside the open one. Only the folder that the user pointed at is ever listed, and
//! never on the window's thread, since on a Mac a listing can wait for a prompt or for iCloud.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use welkin::Picture;
use welkin::io::{skies_in, skies_under};

use super::thumbnail::thumbnail_of;
use super::worker::{Waker, Worker};
use crate::args::SkyArgs;

/// Thumbnails are made for this many skies on each side of the open one, which fills a wide window.
pub const THUMBNAIL_REACH: usize = 12;

/// The skies of a folder that the user named. If it has none of its own, those in its folders.
pub fn skies_of(folder: &Path) -> Vec<PathBuf> {
    let own = skies_in(folder);
    if !own.is_empty() {
        return own;
    }
    skies_under(folder).into_iter().filter_map(|sky| sky.paths.into_iter().next()).collect()
}

/// A folder's skies, and where the open one is among them.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub skies: Vec<PathBuf>,
    /// An error holds the place that it would have, if it is no longer there.
    position: Option<Result<usize, usize>>,
}

impl Listing {
    /// `files` are those of the open sky.
    fn of(skies: Vec<PathBuf>, files: &[PathBuf]) -> Self {
        // Two spellings may name one file: NFC and NFD, or two cases.
        let is_same = |sky: &PathBuf| {
            files.iter().any(|file| same_file::is_same_file(file, sky).unwrap_or(false))
        };
        let found = skies.iter().position(|sky| files.first() == Some(sky));
        let found = found.or_else(|| skies.iter().position(is_same));
        let gap = |file: &PathBuf| skies.partition_point(|sky| sky < file);
        let position = files.first().map(|file| found.ok_or_else(|| gap(file)));
        Self { skies, position }
    }

    /// The sky that is `steps` further on, unless the open one is alone.
    fn neighbour(&self, steps: isize) -> Option<usize> {
        let (index, others) = match self.position? {
            Ok(index) => (index as isize + steps, self.skies.len() - 1),
            Err(gap) => (gap as isize + steps - isize::from(steps > 0), self.skies.len()),
        };
        (others > 0).then(|| index.rem_euclid(self.skies.len() as isize) as usize)
    }
}

pub struct Folder {
    /// What stepping goes through.
    path: Option<PathBuf>,
    /// The last sky asked for, which stepping goes on from even if it failed, and its other files.
    here: Vec<PathBuf>,
    /// Empty unless the user named the folder itself.
    pub row: Vec<PathBuf>,
    /// `None` for a picture that is no sky.
    pub thumbnails: HashMap<PathBuf, Option<Arc<Picture>>>,
    steps: isize,
    lister: Worker<Listing>,
    thumbnailer: Worker<(PathBuf, Option<Arc<Picture>>)>,
}

impl Folder {
    pub fn new(waker: &Waker) -> Self {
        Self {
            path: None,
            here: Vec::new(),
            row: Vec::new(),
            thumbnails: HashMap::new(),
            steps: 0,
            lister: Worker::new(waker),
            thumbnailer: Worker::new(waker),
        }
    }

    /// Leaves the last folder for the one that holds `file`, or for none.
    pub fn point_at(&mut self, file: Option<&Path>) {
        let file = file.and_then(|file| std::path::absolute(file).ok());
        self.path = file.as_deref().and_then(Path::parent).map(PathBuf::from);
        self.here = file.into_iter().collect();
        self.row.clear();
        self.thumbnails.clear();
        self.steps = 0;
        self.lister.cancel();
        self.thumbnailer.cancel();
    }

    /// The user named a folder, which holds these skies.
    pub fn enter(&mut self, folder: PathBuf, skies: Vec<PathBuf>) {
        self.path = Some(folder);
        self.row = if skies.len() > 1 { skies } else { Vec::new() };
    }

    pub fn move_to(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        self.here = files.into_iter().filter_map(|file| std::path::absolute(file).ok()).collect();
        // The sky that was asked for needs the memory and the cores more.
        self.thumbnailer.cancel();
    }

    pub fn is_stepping(&self) -> bool {
        self.lister.is_busy()
    }

    /// The place of the open sky in the row.
    pub fn index(&self) -> Option<usize> {
        self.row.iter().position(|sky| self.here.first() == Some(sky))
    }

    /// Asks for a neighbour, which [`Folder::poll_step`] gives. Files come and go, so it lists anew.
    pub fn step(&mut self, steps: isize) {
        let (path, here) = (self.path.clone(), self.here.clone());
        let list = if self.row.is_empty() { skies_in } else { skies_of };
        self.steps += steps;
        self.lister
            .start(move |_| path.map(|path| Listing::of(list(&path), &here)).unwrap_or_default());
    }

    /// The sky that a step leads to, or `Some(None)` if there is no other.
    pub fn poll_step(&mut self) -> Option<Option<PathBuf>> {
        let listing = self.lister.poll()?;
        let next = listing.neighbour(std::mem::take(&mut self.steps));
        let next = next.map(|index| listing.skies[index].clone());
        if !self.row.is_empty() {
            self.row = listing.skies;
        }
        Some(next)
    }

    /// Makes the nearest thumbnail that is lacking. True if one has just arrived.
    pub fn make_thumbnails(&mut self) -> bool {
        let arrived = self.thumbnailer.poll();
        let is_new = arrived.is_some();
        self.thumbnails.extend(arrived);
        let here = self.index().unwrap_or(0);
        let lacking = self.row.iter().enumerate().filter(|(index, sky)| {
            index.abs_diff(here) <= THUMBNAIL_REACH && !self.thumbnails.contains_key(*sky)
        });
        if !self.thumbnailer.is_busy()
            && let Some((_, path)) = lacking.min_by_key(|(index, _)| index.abs_diff(here))
        {
            let source = SkyArgs { paths: vec![path.clone()], ..SkyArgs::default() };
            self.thumbnailer
                .start(move |progress| (source.paths[0].clone(), thumbnail_of(&source, progress)));
        }
        is_new
    }
}
