//! What was found while loading a sky, and why.

use std::path::PathBuf;

use super::FileKind;
use super::face_set::file_name;
use crate::Named;
use crate::cube::{Face, Turn};
use crate::named::list;
use crate::sky::{Arrangement, Engine, Invalid, Layout, Placement};

/// The part of the sphere that a partial panorama covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    /// The longitude that it spans.
    pub width_deg: f32,
    /// The latitude that it spans.
    pub height_deg: f32,
    /// The yaw that looks at its middle.
    pub yaw_deg: f32,
    /// The pitch that looks at its middle.
    pub pitch_deg: f32,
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
    /// The arrangement under which the faces join, if they do not as stored.
    pub repair: Option<Arrangement>,
    /// What was done to the stored faces: the repair, the order asked for, or nothing.
    pub applied: Arrangement,
}

impl Report {
    /// The report of a sky with nothing to remark on.
    pub fn new(name: String, layout: Layout, reason: String, origin: Origin) -> Self {
        let (files, invalid, applied) = Default::default();
        Self {
            name,
            files,
            layout,
            reason,
            origin,
            invalid,
            missing: None,
            coverage: None,
            repair: None,
            applied,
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

    /// The engine whose names for the faces are all that the repair amounts to.
    pub fn naming(&self) -> Option<Engine> {
        let repair = self.repair.filter(|_| self.layout == Layout::Faces)?;
        let explains = |engine: &Engine| {
            Face::ALL.iter().all(|&face| {
                let Placement { source, turn } = repair[face];
                turn == Turn::NONE
                    && (source == face
                        || self.stored_name(source).to_lowercase().contains(engine.face_name(face)))
            })
        };
        [Engine::Unity, Engine::Quake].into_iter().find(explains)
    }

    /// An arrangement of this sky's stored pictures, in words.
    pub fn describe(&self, arrangement: &Arrangement) -> String {
        arrangement.describe(|face| self.stored_name(face))
    }

    /// What a user should be told, a line each.
    pub fn notes(&self) -> Vec<String> {
        let repair = self.repair.and_then(|repair| {
            let changes = self.describe(&repair);
            if let Some(engine) = self.naming().filter(|_| repair == self.applied) {
return Some(format!("the faces are named as {engine} names them, so: {changes} (--as-is reads them otherwise)"));
}
if repair == self.applied {
                return Some(format!(
                    "the faces did not join as stored, so: {changes} (--as-is keeps them as stored)"
                ));
            }
            let is_on_offer = self.layout == Layout::Cube && self.applied == Arrangement::default();
            is_on_offer.then(|| {
                format!("the faces do not join as stored; --order {repair} mends that: {changes}")
            })
        });
        repair.into_iter().chain(self.notes_apart_from_repair()).collect()
    }

    /// The notes that are not about the arrangement of the faces.
    pub fn notes_apart_from_repair(&self) -> Vec<String> {
        let missing = self.missing.map(|stored| {
            let face = self.applied.destination_of(stored);
            let side = ["right", "left", "top", "bottom", "front", "back"][face as usize];
            format!("the {face} face ({side}) is missing, and is left black")
        });
        let counts = self.invalid.kinds().into_iter().filter(|kind| kind.1.count > 0);
        let counts = list(counts.map(|(kind, flaws)| format!("{} {kind}", flaws.count)));
        let cleaned = (!counts.is_empty()).then(|| format!("cleaned invalid texels: {counts}"));
        let partial = self.coverage.map(|part| {
            format!(
                "a partial panorama of {:.0}° by {:.0}°; the rest is black",
                part.width_deg, part.height_deg
            )
        });
        [missing, cleaned, partial].into_iter().flatten().collect()
    }
}
