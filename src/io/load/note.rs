//! What a user should be told of a load.

use std::fmt;

use crate::cube::Face;
use crate::io::ReadNote;
use crate::named::list;
use crate::sky::{Arrangement, Coverage, Engine, Invalid, LayoutNote};

/// One thing to know about how a sky was read. As text it is one plain line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// The faces follow an engine's convention, and were moved as `changes` says.
    Convention {
        /// The engine.
        engine: Engine,
        /// What happened to each stored face, in words.
        changes: String,
    },
    /// The file says that it was written for this engine, so that engine's order and heading were undone.
    WrittenFor(Engine),
    /// The faces did not join, and were changed as this says.
    Repaired(String),
    /// The faces do not join, but were left as their container has them.
    RepairOffered {
        /// The arrangement under which they join.
        repair: Arrangement,
        /// What it would do, in words.
        changes: String,
    },
    /// Neither the edges nor the names settle which way is up. This is the other likely arrangement.
    UpIsAGuess(Arrangement),
    /// The edges cannot tell the usual order of the faces from that of these engines.
    Undecided(Vec<Engine>),
    /// This face is absent, and black.
    MissingFace(Face),
    /// The floor was enlarged to the size of the other faces.
    SmallFloor {
        /// Its edge as stored.
        from: usize,
        /// The others' edge.
        to: usize,
    },
    /// The sides stop at the horizon, as the Source engine's may.
    HalfHeightSides,
    /// Faces were stretched to the largest. This says which differed.
    StretchedFaces(String),
    /// These texels were not light, and were cleaned.
    Cleaned(Invalid),
    /// The picture shows only this much, and the rest is black.
    Partial(Coverage),
    /// The picture was taken leaning by these angles, and was levelled.
    Levelled {
        /// How far its middle looked up.
        pitch_deg: f32,
        /// How far it leaned clockwise.
        roll_deg: f32,
    },
    /// Something about the layout of one picture.
    Layout(LayoutNote),
    /// Something about how a file stores its texels.
    File(ReadNote),
}

impl Note {
    /// Whether it tells of a change to the stored faces, made or on offer.
    pub fn is_about_repair(&self) -> bool {
        matches!(self, Self::Convention { .. } | Self::Repaired(_) | Self::RepairOffered { .. })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Convention { engine, changes } => {
                write!(f, "the faces are named or ordered as {engine} has them, so: {changes}")
            }
            Self::WrittenFor(engine) => {
                write!(f, "it was written for {engine}, so it is read by that engine's order and heading")
            }
            Self::Repaired(changes) => write!(f, "the faces did not join as stored, so: {changes}"),
            Self::RepairOffered { changes, .. } => {
                write!(f, "the faces do not join as stored, and would with: {changes}")
            }
            Self::UpIsAGuess(_) => {
                f.write_str("which way is up is a guess, as the faces join just as well with another on top")
            }
            Self::Undecided(engines) => write!(
                f,
                "the edges say little, so the faces were taken in their usual order, with right or the \
                 first as px; they may instead be for {}",
                list(engines)
            ),
            Self::MissingFace(face) => {
                let side = ["right", "left", "top", "bottom", "front", "back"][*face as usize];
                write!(f, "the {face} face ({side}) is missing, and is left black")
            }
            Self::SmallFloor { from, to } => {
                write!(f, "the floor is only {from} by {from}, and was enlarged to {to} by {to}")
            }
            Self::HalfHeightSides => f.write_str(
                "the sides are of half height and stop at the horizon, so their last row is repeated below it",
            ),
            Self::StretchedFaces(sizes) => write!(f, "the faces were stretched to one size, as {sizes}"),
            Self::Cleaned(invalid) => {
                let kinds = invalid.kinds().into_iter().filter(|kind| kind.1.count > 0);
                let counts = list(kinds.map(|(kind, flaws)| format!("{} {kind}", flaws.count)));
                write!(f, "cleaned invalid texels: {counts}")
            }
            Self::Partial(Coverage { width_deg, height_deg, .. }) => {
                write!(f, "a partial panorama of {width_deg:.0}° by {height_deg:.0}°; the rest is black")
            }
            Self::Levelled { pitch_deg, roll_deg } => write!(
                f,
                "its metadata gives a pitch of {pitch_deg}° and a roll of {roll_deg}°, so it was levelled"
            ),
            Self::Layout(note) => note.fmt(f),
            Self::File(note) => note.fmt(f),
        }
    }
}
