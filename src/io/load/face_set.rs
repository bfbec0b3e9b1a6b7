//! Finding a set of faces on disk.

use std::path::{Path, PathBuf};

use super::face_names::find_sets;
use crate::Named;
use crate::cube::Face;
use crate::io::decode::peek;
use crate::io::{FileKind, Problem};
use crate::named::list;
use crate::sky::{Arrangement, Labels};

/// Files that do not make one set of faces.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SetError {
    /// A folder holds no set.
    #[error(
        "found no set of faces here (px/nx, posx/negx, right/left, rt/lf, 0 to 5 and the like)"
    )]
    NoSet,
    /// A folder holds more than one set. Each is given with one of its files.
    #[error("this folder holds {} sets of faces: {}", .0.len(), list(.0))]
    Several(Vec<String>),
    /// The files differ in size. This says which.
    #[error("the faces must be square and of one size, but {0}")]
    Unequal(String),
    /// A file that stands for a face holds a cube.
    #[error("it is a whole sky, and cannot be one face of another")]
    WholeSky,
    /// Neither one path nor six were given.
    #[error(
        "a sky is one file or folder, or six faces in the order px nx py ny pz nz, but {0} paths were given"
    )]
    PathCount(usize),
}

/// The files of one sky's faces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FaceSet {
    pub files: [Option<PathBuf>; 6],
    /// Their names in lower case, with `*` for the face.
    pub pattern: String,
    pub labels: Labels,
    /// Whether the files stand where their names put them.
    pub is_named: bool,
    /// For files that do not, the arrangement that would put them there.
    pub named_order: Option<Arrangement>,
}

impl FaceSet {
    /// The one set in a folder.
    pub fn in_folder(folder: &Path) -> Result<Self, Problem> {
        let listing = Listing::of(folder).map_err(Problem::Io)?;
        let mut sets = sets_among(&listing.pictures);
        if !sets.first().is_some_and(Self::can_open) {
            // Pictures may have any extension. Only files that are named as faces are opened to see.
            let are_pictures =
                |set: &Self| set.can_open() && set.paths().all(|path| peek(path).is_some());
            sets.splice(0..0, sets_among(&listing.others).into_iter().filter(are_pictures));
        }
        sets.retain(Self::holds_faces);
        // A few stray files that look like part of a set do not compete with a whole one.
        if sets.first().is_some_and(Self::can_open) {
            sets.retain(Self::can_open);
        }
        match sets.len() {
            0 => Err(SetError::NoSet.into()),
            1 => Ok(sets.remove(0)),
            _ => Err(SetError::Several(sets.iter().map(Self::describe).collect()).into()),
        }
    }

    /// The set that `file` belongs to by name, if any.
    pub fn around(file: &Path) -> Option<Self> {
        let name = file.file_name()?;
        let is_member = |set: &Self| {
            set.paths()
                .any(|path| path.file_name().is_some_and(|other| other.eq_ignore_ascii_case(name)))
        };
        let Listing { mut pictures, others, .. } = Listing::of(file.parent()?).ok()?;
        pictures.extend(others.into_iter().filter(|other| other.extension() == file.extension()));
        let sets = sets_among(&pictures);
        sets.into_iter().find(is_member).filter(Self::is_one_sky)
    }

    /// Whether a file has the shape of a face, so that it is worth looking round it for the others.
    pub fn could_include(file: &Path) -> bool {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_named_as_side = ["rt", "lf", "ft", "bk"].iter().any(|word| stem.ends_with(word));
        peek(file).is_some_and(|header| {
            let is_half_side = is_named_as_side && header.width == 2 * header.height;
            !header.is_cube && (header.width == header.height || is_half_side)
        })
    }

    /// Six files in the order px nx py ny pz nz.
    pub fn in_order(paths: &[PathBuf]) -> Self {
        let files = Face::each(|face| Some(paths[face as usize].clone()));
        let named = sets_among(paths).into_iter().find(|set| set.missing().is_empty());
        if let Some(set) = named.as_ref().filter(|set| set.files == files) {
            return set.clone();
        }
        let named_order = named.and_then(|set| {
            let face_of = |file| Face::ALL.iter().find(|&&face| &set.files[face as usize] == file);
            list(files.iter().filter_map(face_of)).parse().ok()
        });
        Self { files, pattern: "*".into(), labels: Labels::Numbers, is_named: false, named_order }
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

    /// Whether the files stand or fall together. A few numbered squares are more likely a few skies.
    pub fn is_one_sky(&self) -> bool {
        (self.can_open() || self.labels != Labels::Numbers) && self.holds_faces()
    }

    /// Whole skies may look like a set by name alone, most of all when they are numbered.
    pub fn holds_faces(&self) -> bool {
        let headers: Vec<_> = self.paths().filter_map(|path| peek(path)).collect();
        let are_panoramas =
            !headers.is_empty() && headers.iter().all(|header| header.width == 2 * header.height);
        let squares = headers.iter().filter(|header| header.width == header.height).count();
        let is_mostly_square = 2 * squares >= headers.len();
        !headers.iter().any(|header| header.is_cube)
            && !are_panoramas
            && (is_mostly_square || self.labels != Labels::Numbers)
    }

    /// The folder of its first file.
    pub fn folder(&self) -> &Path {
        let parent = self.paths().next().and_then(|path| path.parent());
        parent.filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
    }

    /// What the names have in common, or else the folder's name.
    pub fn name(&self) -> String {
        let stem = self.pattern.split('.').next().unwrap_or_default().replace('*', "");
        match stem.trim_matches(['_', '-', ' ']) {
            "" => file_name(&self.folder().canonicalize().unwrap_or(self.folder().into())),
            stem => stem.to_owned(),
        }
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

/// What a folder holds, by name. No file is opened.
#[derive(Default)]
pub(super) struct Listing {
    /// The files with a picture's extension.
    pub pictures: Vec<PathBuf>,
    pub others: Vec<PathBuf>,
    /// Links to folders are left out, as they can lead round in a circle.
    pub folders: Vec<PathBuf>,
}

impl Listing {
    /// Hidden files, such as macOS's `._` twins, are left out.
    pub fn of(folder: &Path) -> std::io::Result<Self> {
        let mut listing = Self::default();
        for entry in std::fs::read_dir(Path::new(".").join(folder))?.flatten() {
            let (path, Ok(kind)) = (folder.join(entry.file_name()), entry.file_type()) else {
                continue;
            };
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if kind.is_dir() {
                listing.folders.push(path);
            } else if kind.is_file() || path.is_file() {
                let is_picture = FileKind::from_extension(&path).is_some();
                if is_picture { &mut listing.pictures } else { &mut listing.others }.push(path);
            }
        }
        // They share a folder, so comparing whole paths as text sorts by name.
        listing.pictures.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        listing.folders.sort_unstable();
        Ok(listing)
    }
}

pub(super) fn sets_among(paths: &[PathBuf]) -> Vec<FaceSet> {
    let names: Vec<String> = paths.iter().map(|path| file_name(path)).collect();
    let sets = find_sets(&names).into_iter().map(|set| FaceSet {
        files: set.files.map(|file| Some(paths[file?].clone())),
        pattern: set.pattern,
        labels: set.labels,
        is_named: true,
        named_order: None,
    });
    sets.collect()
}
