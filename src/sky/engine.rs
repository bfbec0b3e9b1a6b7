//! What each engine expects of a sky, so that the same view faces forward in it.

use glam::DMat3;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::{Layout, Reorientation};
use crate::camera::Heading;
use crate::cube::Face;

/// A program to write a sky for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Engine {
    /// A strip or a KTX2 cube, as we store them
    Bevy,
    /// px to nz, half a turn from ours
    #[strum(serialize = "threejs")]
    ThreeJs,
    /// The slots of the six-sided material, where left is +X
    Unity,
    /// ft, bk, up, dn, rt and lf
    Quake,
}

struct Convention {
    layout: Layout,
    /// The names of px, nx, py, ny, pz and nz.
    names: [&'static str; 6],
    yaw_deg: f32,
}

impl Engine {
    fn convention(self) -> Convention {
        const AXES: [&str; 6] = ["px", "nx", "py", "ny", "pz", "nz"];
        let (layout, names, yaw_deg) = match self {
            Self::Bevy => (Layout::Strip, AXES, 0.0),
            // three.js looks up (-x, y, z) where we look up (x, y, -z).
            Self::ThreeJs => (Layout::Faces, AXES, 180.0),
            Self::Unity => (Layout::Faces, ["left", "right", "up", "down", "front", "back"], 0.0),
            Self::Quake => (Layout::Faces, ["ft", "bk", "up", "dn", "rt", "lf"], 0.0),
        };
        Convention { layout, names, yaw_deg }
    }

    /// The layout that it loads from ordinary pictures.
    pub fn layout(self) -> Layout {
        self.convention().layout
    }

    /// What it calls a face.
    pub fn face_name(self, face: Face) -> &'static str {
        self.convention().names[face as usize]
    }

    /// The turn that a cube needs, as in [`Reorientation::old_from_new`].
    pub fn old_from_new(self) -> DMat3 {
        Reorientation { rotate: Heading::new(self.convention().yaw_deg, 0.0, 0.0), mirror: false }
            .old_from_new()
    }
}
