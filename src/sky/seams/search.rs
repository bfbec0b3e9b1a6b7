//! The free search: the arrangements whose edges cost least, among all of them.
//!
//! An edge costs the logarithm of its step, so a sum of costs compares arrangements by ratios:
//! a quiet edge of clear sky counts as much as a busy one.

use super::{Meeting, Pairing, Seams};
use crate::Named;
use crate::cube::{Edge, Face, Turn};
use crate::sky::{Arrangement, Placement};

/// Arrangements this close to the best are as good as it, for all the edges can tell.
const TIE: f32 = 0.35;
/// With more ties than this the edges say too little. Two blank faces make 256.
const MOST_TIES: usize = 300;
/// Each face after the first borders as many earlier ones as it can, so bad starts end early.
const FILL_ORDER: [Face; 6] = [Face::Pz, Face::Px, Face::Py, Face::Nx, Face::Ny, Face::Nz];
/// The most that the four edges of a floor cost, as many skies have a plain or copied one that
/// fits no way round. It is about twice what four sound edges of a photograph cost.
const ODD_FLOOR: f32 = 8.0;
/// The same for any other face, which is seldom odd.
const ODD_FACE: f32 = 14.0;

pub(super) fn cost(meeting: &Meeting) -> f32 {
    let seam = meeting.seam();
    (1.0 + seam.step / (0.5 * seam.texture + 1.0)).ln() + (1.0 + meeting.tear()).ln()
}

/// The stored face that fits nowhere in an arrangement, and the arrangement's cost with that face excused.
pub(super) fn excusing_odd_face(
    arrangement: &Arrangement,
    twins: &[bool; 6],
    cost: impl Fn(Pairing) -> f32,
) -> (Option<Face>, f32) {
    let (mut total, mut by_face) = (0.0, [0.0; 6]);
    for &edge in Edge::all() {
        let cost = cost(Pairing::at(edge, arrangement));
        total += cost;
        edge.0.iter().for_each(|&(face, _)| by_face[face as usize] += cost);
    }
    // A floor that is a copy of another face may fit it by chance, which means nothing.
    let floor = arrangement[Face::Ny].source;
    if twins[floor as usize] {
        return (Some(floor), total - by_face[Face::Ny as usize] + ODD_FLOOR / 2.0);
    }
    let over =
        |face: Face| by_face[face as usize] - if face == Face::Ny { ODD_FLOOR } else { ODD_FACE };
    let odd = Face::ALL.iter().copied().max_by(|&a, &b| over(a).total_cmp(&over(b)));
    match odd.filter(|&face| over(face) > 0.0) {
        Some(face) => (Some(arrangement[face].source), total - over(face)),
        None => (None, total),
    }
}

/// The cost of every pairing of borders.
pub(super) struct Costs {
    table: Vec<[[f32; 2]; 24]>,
    twins: [bool; 6],
}

impl Costs {
    pub fn new(seams: &Seams) -> Self {
        let mut table = vec![[[0.0; 2]; 24]; 24];
        for (a, row) in table.iter_mut().enumerate() {
            // A face cannot meet itself.
            for (b, costs) in row.iter_mut().enumerate().skip((a / 4 + 1) * 4) {
                *costs = [false, true].map(|is_against| {
                    cost(&seams.meeting(Pairing { borders: [a, b], is_against }))
                });
            }
        }
        Self { table, twins: seams.thumbnails.twins() }
    }

    fn at(&self, Pairing { borders: [a, b], is_against }: Pairing) -> f32 {
        self.table[a][b][usize::from(is_against)]
    }

    pub fn of(&self, arrangement: &Arrangement) -> f32 {
        excusing_odd_face(arrangement, &self.twins, |pairing| self.at(pairing)).1
    }

    /// The cheapest arrangements, best first, if they beat `rival` and are few enough to mean
    /// something. Edges cannot tell a turn or mirror of the whole sky, so pz is held still.
    pub fn cheapest(&self, rival: &Arrangement) -> Vec<Arrangement> {
        let bound: f32 = Pairing::all(rival).iter().map(|&pairing| self.at(pairing)).sum();
        let mut search = Search { costs: self, best: bound - 2.0 * TIE, found: Vec::new() };
        search.extend(&mut Arrangement::default(), 1, 0.0);
        if search.found.len() > MOST_TIES {
            return Vec::new();
        }
        search.found.sort_by(|a, b| a.0.total_cmp(&b.0));
        search.found.into_iter().map(|found| found.1).collect()
    }
}

/// Branch and bound over the 5! × 8⁵ ways to place five pictures round the first.
struct Search<'a> {
    costs: &'a Costs,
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
                    let costs =
                        edges.iter().map(|&edge| self.costs.at(Pairing::at(edge, arrangement)));
                    (so_far + costs.sum::<f32>(), Placement { source, turn })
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
