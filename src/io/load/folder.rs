//! Sorting many files into skies.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::face_set::{FaceSet, Listing, sets_among};
use super::file_name;
use crate::io::decode::peek;

/// A file or a set of faces that may be a sky. It has not been decoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundSky {
    /// A file's name without its extension, or a set's name.
    pub name: String,
    /// What to give [`load`](super::load).
    pub paths: Vec<PathBuf>,
    /// The value for [`LoadOptions::alone`](super::LoadOptions::alone), which saves listing the folder again.
    pub is_alone: bool,
}

impl FoundSky {
    /// About how many texels it has, from one header. It is 0 if that cannot be read.
    pub fn texels(&self) -> u64 {
        peek(&self.paths[0]).map_or(0, |header| {
            let pictures = if header.is_cube || !self.is_alone { 6 } else { 1 };
            (header.width as u64).saturating_mul(header.height as u64).saturating_mul(pictures)
        })
    }

    /// One file, taken by itself.
    pub fn of_file(path: &Path) -> Self {
        let name =
            path.file_stem().map_or_else(|| file_name(path), |stem| stem.to_string_lossy().into());
        Self { name, paths: vec![path.into()], is_alone: true }
    }

    fn of_set(set: &FaceSet) -> Self {
        // Any one face stands for a set that lacks some.
        let count = if set.missing().is_empty() { 6 } else { 1 };
        Self {
            name: set.name(),
            paths: set.paths().take(count).cloned().collect(),
            is_alone: false,
        }
    }
}

/// The skies among one folder's pictures, by name. Only files whose names make a set are opened.
fn group(pictures: &[PathBuf]) -> Vec<FoundSky> {
    let sets: Vec<FaceSet> =
        sets_among(pictures).into_par_iter().filter(FaceSet::is_one_sky).collect();
    let faces: HashSet<&PathBuf> = sets.iter().flat_map(FaceSet::paths).collect();
    let files =
        pictures.iter().filter(|path| !faces.contains(path)).map(|path| FoundSky::of_file(path));
    let mut skies: Vec<FoundSky> = files.chain(sets.iter().map(FoundSky::of_set)).collect();
    skies.sort_by(|a, b| a.paths[0].as_os_str().cmp(b.paths[0].as_os_str()));
    skies
}

/// One path for each sky in a folder, by name: single files, and the first face of each set.
/// It goes by extension, and does not look in other folders.
pub fn skies_in(folder: &Path) -> Vec<PathBuf> {
    let pictures = Listing::of(folder).unwrap_or_default().pictures;
    group(&pictures).into_iter().map(|mut sky| sky.paths.swap_remove(0)).collect()
}

/// Every sky in a folder and in those under it. A folder that cannot be listed stands for itself,
/// so that loading it gives the reason.
pub fn skies_under(folder: &Path) -> Vec<FoundSky> {
    let Ok(Listing { pictures, folders, .. }) = Listing::of(folder) else {
        return vec![FoundSky::of_file(folder)];
    };
    let mut skies = group(&pictures);
    skies.par_extend(folders.par_iter().flat_map(|folder| skies_under(folder)));
    skies
}

/// The skies that a path stands for: all those under a folder, or a face's set, or the file itself.
pub fn skies_named(path: &Path) -> Vec<FoundSky> {
    let found = if path.is_dir() {
        skies_under(path)
    } else {
        let set = FaceSet::could_include(path).then(|| FaceSet::around(path)).flatten();
        set.iter().map(FoundSky::of_set).collect()
    };
    // A folder with nothing that looks like a picture may still hold faces, and loading it says why not.
    if found.is_empty() { vec![FoundSky::of_file(path)] } else { found }
}

/// Whether paths are the six faces of one sky, and not skies of their own. It reads only headers.
pub fn are_faces(paths: &[PathBuf]) -> bool {
    let is_named_set =
        || sets_among(paths).iter().any(|set| set.missing().is_empty() && set.holds_faces());
    paths.len() == 6
        && paths.iter().all(|path| !path.is_dir())
        && (is_named_set() || FaceSet::in_order(paths).holds_faces())
}

/// The paths to load for files that were dropped or chosen together, and so come in no order.
///
/// Any face stands for its named set. Six faces whose names say nothing are taken alphabetically.
pub fn as_one_sky(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort();
    match sets_among(&paths).into_iter().find(|set| set.can_open() && set.holds_faces()) {
        // Its siblings may make another set, or lie in other folders.
        Some(set)
            if set.missing().is_empty() && FaceSet::around(&paths[0]).as_ref() != Some(&set) =>
        {
            set.paths().cloned().collect()
        }
        Some(set) => set.paths().take(1).cloned().collect(),
        None if are_faces(&paths) => paths,
        None => paths.into_iter().take(1).collect(),
    }
}
