//! The cube: its faces, their edges, and the ways a face can be turned.
//!
//! Cube space is the GPU's and is left-handed: the world direction (x, y, z) is (x, y, -z) here.

use std::fmt;
use std::sync::LazyLock;

use glam::{DMat3, DVec2, DVec3};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::Named;

/// Takes a world direction to cube space, and back: it is its own inverse.
pub const CUBE_FROM_WORLD: DMat3 = DMat3::from_diagonal(DVec3::new(1.0, 1.0, -1.0));

/// Points that are each this far round from the last never line up.
pub(crate) const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// Unit directions spread evenly over the sphere, on a Fibonacci lattice.
pub(crate) fn even_directions(count: usize) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |index| {
        let height = 1.0 - (2 * index + 1) as f64 / count as f64;
        let level = DVec2::from_angle(index as f64 * GOLDEN_ANGLE) * (1.0 - height * height).sqrt();
        DVec3::new(level.x, height, level.y)
    })
}

/// One face of a cube map, in the GPU's order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Face {
    /// To the right
    Px,
    /// To the left
    Nx,
    /// Overhead
    Py,
    /// Underfoot
    Ny,
    /// Straight ahead
    Pz,
    /// Behind
    Nz,
}

impl Face {
    /// One value for each face, in order.
    pub fn each<T>(mut value: impl FnMut(Face) -> T) -> [T; 6] {
        std::array::from_fn(|index| value(Self::ALL[index]))
    }

    /// The cube-space point at `st`: s to the right and t down, both from -1 to 1.
    pub fn point(self, st: DVec2) -> DVec3 {
        let (s, t) = (st.x, st.y);
        match self {
            Self::Px => DVec3::new(1.0, -t, -s),
            Self::Nx => DVec3::new(-1.0, -t, s),
            Self::Py => DVec3::new(s, 1.0, t),
            Self::Ny => DVec3::new(s, -1.0, -t),
            Self::Pz => DVec3::new(s, -t, 1.0),
            Self::Nz => DVec3::new(-s, -t, -1.0),
        }
    }

    /// The face and the (s, t) that a non-zero cube-space direction looks up.
    pub fn locate(direction: DVec3) -> (Self, DVec2) {
        let DVec3 { x, y, z } = direction;
        let size = direction.abs();
        let (face, s, t) = if size.x >= size.y && size.x >= size.z {
            if x > 0.0 { (Self::Px, -z, -y) } else { (Self::Nx, z, -y) }
        } else if size.y >= size.z {
            if y > 0.0 { (Self::Py, x, z) } else { (Self::Ny, x, -z) }
        } else if z > 0.0 {
            (Self::Pz, x, -y)
        } else {
            (Self::Nz, -x, -y)
        };
        (face, DVec2::new(s, t) / size.max_element())
    }
}

/// One side of a face's picture: 0 is the top, and they go on clockwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Side(pub(crate) usize);

impl Side {
    /// Top, right, bottom and left.
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    /// The (s, t) at `along`, which runs clockwise from -1 to 1, and `out` from the centre.
    pub fn point(self, along: f64, out: f64) -> DVec2 {
        Turn::clockwise(self.0).apply(DVec2::new(along, -out))
    }
}

/// An edge of the cube. Its two sides run along it in opposite directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge(pub [(Face, Side); 2]);

impl Edge {
    /// All twelve edges.
    pub fn all() -> &'static [Self] {
        static EDGES: LazyLock<Vec<Edge>> = LazyLock::new(|| {
            let sides = Face::ALL.iter().flat_map(|&face| Side::ALL.map(|side| (face, side)));
            let middle = |(face, side): (Face, Side)| face.point(side.point(0.0, 1.0));
            let pairs = sides.clone().flat_map(|a| sides.clone().map(move |b| [a, b]));
            pairs
                .filter(|&[a, b]| (a.0 as u8) < (b.0 as u8) && middle(a) == middle(b))
                .map(Edge)
                .collect()
        });
        &EDGES
    }

    /// The cube-space point at `along`, from -1 to 1.
    pub fn point(self, along: f64) -> DVec3 {
        let (face, side) = self.0[0];
        face.point(side.point(along, 1.0))
    }

    /// Whether `face` is one of the two that meet here.
    pub fn touches(self, face: Face) -> bool {
        self.0.iter().any(|end| end.0 == face)
    }
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.0[0].0, self.0[1].0)
    }
}

/// One of the eight ways to lay a picture down: mirrored left to right or not, then turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    quarters: usize,
    mirrored: bool,
}

impl Turn {
    /// Leaves a picture as it is.
    pub const NONE: Self = Self::clockwise(0);

    /// So many quarter turns clockwise.
    pub const fn clockwise(quarters: usize) -> Self {
        Self { quarters: quarters % 4, mirrored: false }
    }

    /// A mirror, then so many quarter turns clockwise.
    pub const fn mirror_then(quarters: usize) -> Self {
        Self { quarters: quarters % 4, mirrored: true }
    }

    /// All eight, the plain turns first.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..4).map(Self::clockwise).chain((0..4).map(Self::mirror_then))
    }

    /// Quarter turns clockwise, 0 to 3.
    pub fn quarters(self) -> usize {
        self.quarters
    }

    /// Whether left and right swap before the turn.
    pub fn is_mirrored(self) -> bool {
        self.mirrored
    }

    /// Where a point goes, with the picture's centre at the origin and y down.
    pub fn apply(self, point: DVec2) -> DVec2 {
        let point = if self.mirrored { DVec2::new(-point.x, point.y) } else { point };
        (0..self.quarters).fold(point, |point, _| point.perp())
    }

    /// This turn, then `next`. A mirror reverses the turns before it.
    pub fn then(self, next: Self) -> Self {
        let quarters = if next.mirrored { 4 - self.quarters } else { self.quarters };
        Self { quarters: (quarters + next.quarters) % 4, mirrored: self.mirrored != next.mirrored }
    }

    /// The turn that undoes this one.
    pub fn inverse(self) -> Self {
        if self.mirrored { self } else { Self::clockwise(4 - self.quarters) }
    }

    /// The side of the original picture that ends up at `side`.
    pub fn source_of(self, side: Side) -> Side {
        let unturned = (side.0 + 4 - self.quarters) % 4;
        Side(if self.mirrored { (4 - unturned) % 4 } else { unturned })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locate_undoes_point() {
        let st = DVec2::new(0.25, -0.5);
        for &face in Face::ALL {
            assert_eq!(Face::locate(face.point(st) * 4.0), (face, st));
        }
    }

    #[test]
    fn twelve_edges_run_in_opposite_directions() {
        assert_eq!(Edge::all().len(), 12);
        for edge in Edge::all() {
            let (face, side) = edge.0[1];
            assert_eq!(edge.point(0.5), face.point(side.point(-0.5, 1.0)));
        }
    }

    #[test]
    fn turns_compose_as_their_points_move() {
        let point = DVec2::new(0.25, -0.5);
        assert_eq!(Turn::clockwise(1).apply(DVec2::NEG_Y), DVec2::X);
        for first in Turn::all() {
            assert_eq!(first.then(first.inverse()), Turn::NONE);
            for side in Side::ALL {
                assert_eq!(
                    first.apply(first.source_of(side).point(0.0, 1.0)),
                    side.point(0.0, 1.0)
                );
            }
            for second in Turn::all() {
                assert_eq!(first.then(second).apply(point), second.apply(first.apply(point)));
            }
        }
    }
}
