//! Finding a set of faces on disk.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::face_names::find_sets;
use super::{FileKind, Problem};
use crate::Named;
use crate::cube::Face;

/// The files of one sky's faces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FaceSet {
    pub files: [Option<PathBuf>; 6],
    pub pattern: String,
    pub is_numbered: bool,
}

impl FaceSet {
    /// The one set in a folder.
    pub fn in_folder(folder: &Path) -> Result<Self, Problem> {
        let mut sets = sets_among(&pictures_in(folder)?);
        // A few stray files that look like part of a set do not compete with a whole one.
        if sets.first().is_some_and(Self::can_open) {
            sets.retain(Self::can_open);
        }
        match sets.len() {
            0 => Err(Problem::NoSet),
            1 => Ok(sets.remove(0)),
            _ => Err(Problem::SeveralSets(sets.iter().map(Self::describe).collect())),
        }
    }

    /// The set that `file` belongs to, if any.
    pub fn around(file: &Path) -> Option<Self> {
        let is_member = |set: &Self| {
            set.paths().any(|path| {
                path.file_name()
                    .zip(file.file_name())
                    .is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
            })
        };
        // A few numbered squares are more likely a few skies.
        sets_among(&pictures_in(file.parent()?).ok()?)
            .into_iter()
            .find(is_member)
            .filter(|set| set.can_open() || !set.is_numbered)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().flatten()
    }

    pub fn missing(&self) -> Vec<Face> {
        Face::ALL.iter().copied().filter(|&face| self.files[face as usize].is_none()).collect()
    }

    /// Many skies have no floor, so one face may be absent.
    pub fn can_open(&self) -> bool {
        self.missing().len() <= 1
    }

    fn describe(&self) -> String {
        let example = self.paths().next().map(|path| file_name(path)).unwrap_or_default();
        format!("{} (such as {example})", self.pattern)
    }
}

/// The last part of a path, as text.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The pictures in a folder, by name. Hidden files, such as macOS's `._` twins, are left out.
fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>, Problem> {
    let is_picture = |path: &PathBuf| {
        let by_content =
            || File::open(path).is_ok_and(|mut file| FileKind::of_file(&mut file).is_ok());
        !file_name(path).starts_with('.')
            && path.is_file()
            && (FileKind::from_extension(path).is_some() || by_content())
    };
    let entries = std::fs::read_dir(Path::new(".").join(folder)).map_err(Problem::Io)?;
    let mut paths: Vec<PathBuf> =
        entries.flatten().map(|entry| folder.join(entry.file_name())).filter(is_picture).collect();
    paths.sort();
    Ok(paths)
}

fn sets_among(paths: &[PathBuf]) -> Vec<FaceSet> {
    let names: Vec<String> = paths.iter().map(|path| file_name(path)).collect();
    let sets = find_sets(&names).into_iter().map(|set| FaceSet {
        files: set.files.map(|file| Some(paths[file?].clone())),
        pattern: set.pattern,
        is_numbered: set.is_numbered,
    });
    sets.collect()
}

/// One path for each sky in a folder, by name: single files, the first face of each set, and
/// subfolders that hold a set.
pub fn skies_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = pictures_in(folder).unwrap_or_default();
    // Numbered panoramas look like a set by name alone, but faces are square.
    let is_square = |path: &PathBuf| {
        let size = image::ImageReader::open(path).and_then(|reader| reader.with_guessed_format());
        size.ok()
            .and_then(|reader| reader.into_dimensions().ok())
            .is_some_and(|(width, height)| width == height)
    };
    for set in sets_among(&paths)
        .into_iter()
        .filter(|set| set.can_open() && (!set.is_numbered || set.paths().all(is_square)))
    {
        paths.retain(|path| !set.paths().skip(1).any(|member| member == path));
    }
    let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    paths.extend(
        entries
            .map(|entry| folder.join(entry.file_name()))
            .filter(|path| FaceSet::in_folder(path).is_ok()),
    );
    paths.sort();
    paths
}

/// The paths to load for files that were dropped or chosen together, and so come in no order.
///
/// Any face stands for its named set. Six files whose names say nothing are taken alphabetically.
pub fn as_one_sky(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort();
    let is_chosen = |set: &FaceSet| set.can_open() && set.paths().all(|path| paths.contains(path));
    match sets_among(&paths).into_iter().find(is_chosen) {
        // Its siblings may make another set, or lie in other folders.
        Some(set)
            if set.missing().is_empty() && FaceSet::around(&paths[0]).as_ref() != Some(&set) =>
        {
            set.paths().cloned().collect()
        }
        Some(set) => set.paths().take(1).cloned().collect(),
        None if paths.len() == 6 => paths,
        None => paths.into_iter().take(1).collect(),
    }
}
