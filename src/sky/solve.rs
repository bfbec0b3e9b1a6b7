//! Finding, from the twelve edges, the arrangement under which six faces join.
//!
//! An edge costs the logarithm of its step, so a sum of costs compares arrangements by ratios:
//! a quiet edge of clear sky counts as much as a busy one. Edges cannot tell a turn or mirror of
//! the whole sky, so the search holds one picture still, and the fewest changes and the look of
//! the picture settle the rest.

use super::{Arrangement, Placement, Seam, Seams};
use crate::Named;
use crate::cube::{Edge, Face, Turn};

/// Arrangements this close to the best are as good as it, for all the edges can tell.
const TIE: f32 = 0.35;
/// A repair must beat the stored arrangement by this much: four edges each 1.65 times closer.
const DECISIVE: f32 = 2.0;
/// With more ties than this the edges say too little. Two blank faces make 256.
const MOST_TIES: usize = 300;
/// The most that a picture's look counts against a top, in turned faces. It cannot outweigh names
/// that need only a turn or two.
const ODD_TOP: f32 = 5.0;
/// Each face after the first borders as many earlier ones as it can, so bad starts end early.
const FILL_ORDER: [Face; 6] = [Face::Pz, Face::Px, Face::Py, Face::Nx, Face::Ny, Face::Nz];

/// How much the stored places say about which way is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Names or a cross mark the top face.
    Top,
    /// The faces are merely in a sequence, as in strips and numbered files.
    Nothing,
}

fn cost(seam: Seam) -> f32 {
    (1.0 + seam.step / (0.5 * seam.texture + 1.0)).ln()
}

impl Seams {
    /// The arrangement that repairs the faces, or `None` if they are sound or nothing joins
    /// decisively better than what is stored.
    pub fn solve(&self, trust: Trust) -> Option<Arrangement> {
        if !self.is_suspect {
            return None;
        }
        let stored = Arrangement::default();
        let stored_cost = self.cost_of(&stored);
        let mut search = Search { seams: self, best: stored_cost - DECISIVE, found: Vec::new() };
        search.extend(&mut stored.clone(), 1, 0.0);
        if search.found.len() > MOST_TIES {
            return None;
        }

        let best = search.found.iter().min_by(|a, b| a.0.total_cmp(&b.0))?.1;
        let (symmetries, doubts) =
            (Arrangement::symmetries(), self.thumbnails.doubts_as_top(&best));
        let odd_top =
            |arrangement: &Arrangement| ODD_TOP * doubts[arrangement[Face::Py].source as usize];
        let oriented = search
            .found
            .iter()
            .flat_map(|(cost, found)| symmetries.iter().map(|whole| (*cost, found.then(whole))));
        let scored = oriented.map(|(cost, arrangement)| {
            (0.5 * cost + upheaval(&arrangement, trust) + odd_top(&arrangement), arrangement)
        });
        let (_, repair) = scored.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (stored_cost - self.cost_of(&repair) >= DECISIVE && self.is_convincing(&repair))
            .then_some(repair)
    }

    fn cost_of(&self, arrangement: &Arrangement) -> f32 {
        Edge::all().iter().map(|&edge| cost(self.at(edge, arrangement))).sum()
    }

    /// Whether the faces join, apart from one that fits nowhere, such as a plain floor.
    fn is_convincing(&self, repair: &Arrangement) -> bool {
        let broken = self.broken(repair);
        let joined_but_for = |&face: &Face| broken.iter().all(|edge| edge.touches(face));
        broken.len() <= 1 || Face::ALL.iter().any(joined_but_for)
    }
}

/// How far an arrangement is from what was stored. People reorder faces more readily than they
/// turn them, rarely mirror them, and rarely mistake the top.
fn upheaval(arrangement: &Arrangement, trust: Trust) -> f32 {
    let of_turn = |turn: Turn| f32::from(turn != Turn::NONE) + 4.0 * f32::from(turn.is_mirrored());
    // One slip can turn or flip all six alike, as reading them back from OpenGL does.
    let with_common = |common: Turn| {
        let apart = arrangement
            .0
            .iter()
            .map(|placement| of_turn(common.inverse().then(placement.turn)))
            .sum::<f32>();
        apart + 2.5 * f32::from(common != Turn::NONE) + f32::from(common.is_mirrored())
    };
    let moves = Face::ALL.iter().filter(|&&face| arrangement[face].source != face).count() as f32;
    let top_weight = if trust == Trust::Top { 2.0 } else { 0.2 };
    Turn::all().map(with_common).fold(f32::MAX, f32::min)
        + 0.55 * moves
        + top_weight * f32::from(arrangement[Face::Py].source != Face::Py)
}

/// Branch and bound over the 5! × 8⁵ ways to place five pictures round the first.
struct Search<'a> {
    seams: &'a Seams,
    best: f32,
    found: Vec<(f32, Arrangement)>,
}

impl Search<'_> {
    fn extend(&mut self, arrangement: &mut Arrangement, filled: usize, so_far: f32) {
        let (placed, open) = FILL_ORDER.split_at(filled);
        let Some(&face) = open.first() else {
            self.best = self.best.min(so_far);
            self.found.push((so_far, *arrangement));
            return self.found.retain(|found| found.0 <= self.best + TIE);
        };
        let closes =
            |edge: &&Edge| edge.touches(face) && placed.iter().any(|&other| edge.touches(other));
        let edges: Vec<Edge> = Edge::all().iter().filter(closes).copied().collect();
        let mut options = Vec::new();
        for &source in Face::ALL {
            if placed.iter().all(|&other| arrangement[other].source != source) {
                options.extend(Turn::all().map(|turn| {
                    arrangement.0[face as usize] = Placement { source, turn };
                    let added: f32 =
                        edges.iter().map(|&edge| cost(self.seams.at(edge, arrangement))).sum();
                    (so_far + added, Placement { source, turn })
                }));
            }
        }
        options.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (total, placement) in options {
            // Once there are too many ties, only a clearly better arrangement matters.
            let slack = if self.found.len() > MOST_TIES { -TIE } else { TIE };
            if total > self.best + slack {
                break;
            }
            arrangement.0[face as usize] = placement;
            self.extend(arrangement, filled + 1, total);
        }
    }
}
