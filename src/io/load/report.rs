//! What was found while loading a sky, and why.

use std::path::PathBuf;

use super::{Note, file_name};
use crate::Named;
use crate::camera::Heading;
use crate::cube::Face;
use crate::io::FileKind;
use crate::sky::{Arrangement, Coverage, Engine, Invalid, Layout, Region};

/// Where to look first: at what a file's metadata asks for, or at the middle of a partial panorama.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InitialView {
    /// The camera's heading.
    pub heading: Heading,
    /// The field of view across the picture, if the file gives one.
    pub horizontal_fov_deg: Option<f32>,
}

/// How a file, or a set's first face, stores its texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The file's format.
    pub file_format: FileKind,
    /// The width and height, once upright.
    pub size: [usize; 2],
    /// The file's name for its texels.
    pub pixel_format: String,
    /// What its values were taken to mean.
    pub encoding: String,
    /// Whether its compression loses detail.
    pub is_lossy: bool,
    /// The width and height of its blocks, if it is a block-compressed texture.
    pub block: Option<[usize; 2]>,
}

/// The facts of one load.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// A short name for the sky.
    pub name: String,
    /// Every file that was read. For a set they are in stored order, less any missing face.
    pub files: Vec<PathBuf>,
    /// How it is laid out.
    pub layout: Layout,
    /// Why it was taken for that layout.
    pub reason: String,
    /// How it is stored.
    pub origin: Origin,
    /// The texels that were cleaned. Their places are as stored.
    pub invalid: Invalid,
    /// The face that a set lacks. It is black.
    pub missing: Option<Face>,
    /// Set for a partial panorama.
    pub coverage: Option<Coverage>,
    /// The directions that the source really shows.
    pub region: Region,
    /// Where to look first, if not straight ahead.
    pub initial_view: Option<InitialView>,
    /// The engine whose convention it was read by.
    pub engine: Option<Engine>,
    /// The arrangement under which the faces join, if they do not as stored or as was asked.
    pub repair: Option<Arrangement>,
    /// What was done to the stored faces: the repair, the order asked for, or nothing.
    pub applied: Arrangement,
    /// The arrangement that the faces are meant to have: an engine's, the one asked for, or none.
    pub(super) intended: Arrangement,
    /// Which faces of a set differ in size, in words.
    pub(super) odd_sizes: Option<String>,
    /// The notes that the other fields do not imply.
    pub(super) remarks: Vec<Note>,
}

impl Report {
    /// The report of a sky with nothing to remark on.
    pub fn new(name: String, layout: Layout, reason: String, origin: Origin) -> Self {
        Self {
            name,
            files: Vec::new(),
            layout,
            reason,
            origin,
            invalid: Invalid::default(),
            missing: None,
            coverage: None,
            region: Region::WHOLE,
            initial_view: None,
            engine: None,
            repair: None,
            applied: Arrangement::default(),
            intended: Arrangement::default(),
            odd_sizes: None,
            remarks: Vec::new(),
        }
    }

    /// What to call the picture stored as `face`: its file in a set, otherwise its place.
    pub fn stored_name(&self, face: Face) -> String {
        let present = Face::ALL.iter().filter(|&&face| Some(face) != self.missing);
        let file = present
            .zip(&self.files)
            .find(|&(&stored, _)| self.layout == Layout::Faces && stored == face);
        file.map_or(face.to_string(), |(_, path)| file_name(path))
    }

    /// An arrangement of this sky's stored pictures, in words.
    pub fn describe(&self, arrangement: &Arrangement) -> String {
        arrangement.describe(|face| self.stored_name(face))
    }

    /// What a user should be told.
    pub fn notes(&self) -> Vec<Note> {
        let repair = self.repair.and_then(|repair| {
            let changes = self.describe(&repair);
            match self.engine {
                Some(engine) if repair == self.intended => {
                    Some(Note::Convention { engine, changes })
                }
                _ if repair == self.applied => Some(Note::Repaired(changes)),
                _ => {
                    (self.layout == Layout::Cube).then_some(Note::RepairOffered { repair, changes })
                }
            }
        });
        let missing =
            self.missing.map(|stored| Note::MissingFace(self.applied.destination_of(stored)));
        let was_cleaned = self.invalid.kinds().iter().any(|kind| kind.1.count > 0);
        let cleaned = was_cleaned.then(|| Note::Cleaned(self.invalid.clone()));
        let implied = [repair, missing, cleaned, self.coverage.map(Note::Partial)];
        implied.into_iter().flatten().chain(self.remarks.iter().cloned()).collect()
    }
}
