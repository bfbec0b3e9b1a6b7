//! Each engine's names, order, turns and heading. Writing, reading and the solver share this table.

use glam::{DMat3, DVec3};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::{Arrangement, Placement, Projection, Reorientation};
use crate::camera::Heading;
use crate::cube::{Face, Turn};

/// A program with its own way to store a sky.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Engine {
    /// A KTX2 cube or a strip
    Bevy,
    /// A panorama, or faces px to nz
    ThreeJs,
    /// Babylon.js: a panorama, a DDS cube, or faces px to nz
    Babylon,
    /// A panorama or a DDS cube
    Godot,
    /// A panorama, or the faces of the six-sided material, where left is +X
    Unity,
    /// A panorama, or a DDS cube with Z up
    Unreal,
    /// A panorama
    Blender,
    /// Faces ft, bk, up, dn, rt and lf
    Quake,
    /// Faces with Quake's names
    Roblox,
    /// The menu's faces, panorama_0 to panorama_5
    Minecraft,
    /// A custom sky's sheet of 3 by 2 faces
    OptiFine,
}

/// A kind of name for faces. Each kind has a usual meaning, which an engine may not share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Labels {
    /// px to nz.
    Axes,
    /// Right, left, up, down, front and back.
    Words,
    /// Those words in two letters.
    ShortWords,
    /// Places in a sequence, from 0.
    Numbers,
}

impl Labels {
    /// The names that usually mean px, nx, py, ny, pz and nz.
    fn usual(self) -> [&'static str; 6] {
        match self {
            Self::Axes => ["px", "nx", "py", "ny", "pz", "nz"],
            Self::Words => ["right", "left", "up", "down", "front", "back"],
            Self::ShortWords => ["rt", "lf", "up", "dn", "ft", "bk"],
            Self::Numbers => ["0", "1", "2", "3", "4", "5"],
        }
    }

    fn are_words(self) -> bool {
        matches!(self, Self::Words | Self::ShortWords)
    }
}

struct Convention {
    labels: Labels,
    /// Its names for px, nx, py, ny, pz and nz.
    names: [&'static str; 6],
    /// What makes a cube face forward in it.
    cube: DMat3,
    /// The turn to the right that makes a panorama face forward in it.
    panorama_yaw_deg: f32,
}

fn turned(yaw_deg: f32, mirror: bool) -> DMat3 {
    Reorientation { rotate: Heading::new(yaw_deg, 0.0, 0.0), mirror }.old_from_new()
}

impl Engine {
    fn convention(self) -> Convention {
        let ours = Convention {
            labels: Labels::Axes,
            names: Labels::Axes.usual(),
            cube: DMat3::IDENTITY,
            panorama_yaw_deg: 0.0,
        };
        match self {
            // It looks up (-x, y, z) where we look up (x, y, -z). Its panoramas are centred on +X.
            Self::ThreeJs => {
                Convention { cube: turned(180.0, false), panorama_yaw_deg: 90.0, ..ours }
            }
            Self::Bevy | Self::Babylon => ours,
            // It looks up a cube with the right-handed world direction itself.
            Self::Godot => {
                Convention { cube: turned(180.0, true), panorama_yaw_deg: 180.0, ..ours }
            }
            Self::Unity => Convention {
                labels: Labels::Words,
                names: ["left", "right", "up", "down", "front", "back"],
                panorama_yaw_deg: 90.0,
                ..ours
            },
            // Its X is forward, its Y to the right and its Z up. Its panoramas are centred on -Y.
            Self::Unreal => Convention {
                cube: DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y),
                panorama_yaw_deg: -90.0,
                ..ours
            },
            // Forward is +Y, and its panoramas are centred on +X.
            Self::Blender => Convention { panorama_yaw_deg: 90.0, ..ours },
            Self::Quake | Self::Roblox => Convention {
                labels: Labels::ShortWords,
                names: ["ft", "bk", "up", "dn", "rt", "lf"],
                ..ours
            },
            Self::Minecraft => Convention {
                labels: Labels::Numbers,
                names: ["1", "3", "4", "5", "0", "2"],
                ..ours
            },
            Self::OptiFine => Convention {
                labels: Labels::Numbers,
                names: ["5", "3", "1", "0", "4", "2"],
                ..ours
            },
        }
    }

    /// What it calls a face. Where it numbers them, this is the number.
    pub fn face_name(self, face: Face) -> &'static str {
        self.convention().names[face as usize]
    }

    /// The turn that makes a sky face forward in it, as in [`Reorientation::old_from_new`].
    pub fn old_from_new(self, projection: Projection) -> DMat3 {
        match projection {
            Projection::Cube => self.convention().cube,
            Projection::Equirect => turned(self.convention().panorama_yaw_deg, false),
            Projection::Octahedral => DMat3::IDENTITY,
        }
    }

    /// Whether its names are of this kind, so that they say where its faces go.
    pub(crate) fn uses(self, labels: Labels) -> bool {
        let own = self.convention().labels;
        own == labels || (own.are_words() && labels.are_words())
    }

    /// What makes our cube of its faces, once they have been taken at their labels' usual meaning.
    pub(crate) fn arrangement(self, labels: Labels) -> Arrangement {
        let convention = self.convention();
        let usual = Face::each(|face| (face, convention.labels.usual()[face as usize]));
        let order = Arrangement(Face::each(|face| {
            let named = usual.iter().find(|entry| entry.1 == self.face_name(face));
            let source = named.filter(|_| self.uses(labels)).map_or(face, |entry| entry.0);
            Placement { source, turn: Turn::NONE }
        }));
        order.then(&Arrangement::of_symmetry(convention.cube.transpose()).unwrap_or_default())
    }
}
