//! Whether a sky's edges join, and the arrangement of its faces under which they do.

mod border;
mod changes;
mod evidence;
mod findings;
mod joins;
mod paints;
mod search;
mod shades;
mod skyline;
mod solve;
mod upright;

pub use border::Seam;
pub(crate) use border::{Border, Meeting};
pub use changes::Trust;
pub use findings::{Examination, Finding, FindingKind, Severity};
pub use joins::{Join, Place};
pub(crate) use shades::{Area, Shades, gap, mean_gap, spread};
use upright::Thumbnails;

use super::{Arrangement, Cubemap};
use crate::Named;
use crate::cube::{Edge, Face, Side};

/// The borders of a cube's faces, to measure how they would meet in any arrangement.
#[derive(Clone, Debug)]
pub struct Seams {
    /// Four for each stored face, in the order of [`Side::ALL`].
    borders: [Border; 24],
    /// The texels, or blocks of pixel art, along an edge.
    length: usize,
    thumbnails: Thumbnails,
    has_walls: bool,
}

/// Two stored borders that an arrangement puts together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pairing {
    /// The lower index comes first.
    borders: [usize; 2],
    is_against: bool,
}

impl Pairing {
    fn at(edge: Edge, arrangement: &Arrangement) -> Self {
        let [(a, a_mirrored), (b, b_mirrored)] = edge.0.map(|(face, side)| {
            let placement = arrangement[face];
            let border = placement.source as usize * 4 + placement.turn.source_of(side).0;
            (border, placement.turn.is_mirrored())
        });
        Self { borders: [a.min(b), a.max(b)], is_against: a_mirrored == b_mirrored }
    }

    fn all(arrangement: &Arrangement) -> [Self; 12] {
        std::array::from_fn(|index| Self::at(Edge::all()[index], arrangement))
    }

    fn touches(self, stored: Face) -> bool {
        self.borders.iter().any(|border| border / 4 == stored as usize)
    }
}

impl Seams {
    /// Reads the borders. The cost hardly grows with the size of the faces.
    pub fn new(cube: &Cubemap) -> Self {
        let (shades, grain) = (Shades::for_pictures(cube.faces()), border::grain(cube.faces()));
        let border = |index: usize| {
            let face = &cube[Face::ALL[index / 4]];
            Border::of_side(face, Area::of(face), Side(index % 4), grain, shades)
        };
        Self {
            borders: std::array::from_fn(border),
            length: cube.size() / grain,
            thumbnails: Thumbnails::new(cube, shades),
            has_walls: skyline::has_walls(cube, shades),
        }
    }

    /// The seam along `edge` once the faces are in `arrangement`.
    pub fn at(&self, edge: Edge, arrangement: &Arrangement) -> Seam {
        self.meeting(Pairing::at(edge, arrangement)).seam()
    }

    /// The edges that do not join in `arrangement`.
    pub fn broken(&self, arrangement: &Arrangement) -> Vec<Edge> {
        Edge::all().iter().copied().filter(|&edge| !self.at(edge, arrangement).joins()).collect()
    }

    /// How many edges are torn as stored. Stars and noise tear none.
    pub(crate) fn torn_count(&self) -> usize {
        /// JPEG blocks in a clear sky stay under this tear.
        const TORN: f32 = 2.0;
        let stored = Pairing::all(&Arrangement::default());
        stored.iter().filter(|&&pairing| self.meeting(pairing).tear() > TORN).count()
    }

    /// Whether the faces join as stored, with enough crossing their edges to show that they do.
    pub(crate) fn is_settled(&self) -> bool {
        let stored = Pairing::all(&Arrangement::default());
        let crossed = stored.iter().filter(|&&pairing| self.meeting(pairing).is_crossed());
        self.torn_count() == 0 && crossed.count() >= evidence::FEWEST_CROSSED
    }

    fn meeting(&self, Pairing { borders: [a, b], is_against }: Pairing) -> Meeting {
        self.borders[a].meet(&self.borders[b], is_against)
    }
}
