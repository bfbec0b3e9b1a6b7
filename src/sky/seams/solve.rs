//! Choosing the arrangement of six faces: conventions first, pixels second.
//!
//! The solver starts from the order that the names suggest. It then tries the other known orders,
//! then any of them with one or two faces changed, and last a free search. Each proposal must join
//! decisively better than the one before. Only the free search asks what the picture looks like.

use super::Seams;
use super::changes::{OTHER_FRONT, Trust, small_slips, weighted_changes};
use super::search::Costs;
use crate::Named;
use crate::cube::Face;
use crate::sky::{Arrangement, Engine, Labels};

/// How much less likely each known order is than the one before it, in changed faces.
const LATER_ORDER: f32 = 0.3;
/// The most that a picture's look counts against a top, in turned faces.
const ODD_TOP: f32 = 5.0;
/// Up is a guess unless every other top needs this many more turned faces.
const SURE_TOP: f32 = 2.5;

/// What the edges made of six faces.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Solution {
    pub arrangement: Arrangement,
    /// The index of the known order that it is nearest to.
    pub order: usize,
    /// Where up is a guess, the likeliest arrangement with another top.
    pub other_way_up: Option<Arrangement>,
    /// The indices of the other known orders that the edges cannot rule out.
    pub rivals: Vec<usize>,
}

impl Seams {
    /// The arrangement that repairs the faces, or `None` if they are sound or nothing joins
    /// decisively better than what is stored.
    pub fn solve(&self, trust: Trust) -> Option<Arrangement> {
        let stored = Arrangement::default();
        let orders = match trust {
            Trust::Top => vec![stored],
            Trust::Nothing => vec![stored, Engine::Minecraft.arrangement(Labels::Numbers)],
        };
        Some(self.solve_from(&orders, trust).arrangement).filter(|&found| found != stored)
    }

    /// `orders` are the arrangements that the faces' names may stand for, likeliest first.
    pub(crate) fn solve_from(&self, orders: &[Arrangement], trust: Trust) -> Solution {
        let mut best = orders[0];
        for order in &orders[1..] {
            if self.is_better_order(&best, order) {
                best = *order;
            }
        }
        let changes = |arrangement: &Arrangement| {
            let from = |(index, order): (usize, &Arrangement)| {
                (LATER_ORDER * index as f32 + weighted_changes(order, arrangement, trust), index)
            };
            orders
                .iter()
                .enumerate()
                .map(from)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap_or((0.0, 0))
        };

        if self.is_worth_repairing(&best) {
            let (known, costs) = (best, Costs::new(self));
            // Smaller slips are tried first, so that no face changes for a chance gain.
            let mut slips: Vec<(f32, f32, Arrangement)> = Vec::new();
            for (index, order) in orders.iter().enumerate() {
                for (size, slip) in small_slips(order) {
                    let moves_front = slip[Face::Pz].source != order[Face::Pz].source;
                    let prior = LATER_ORDER * index as f32 + OTHER_FRONT * f32::from(moves_front);
                    slips.push((size, costs.of(&slip) + prior, slip));
                }
            }
            slips.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            for equals in slips.chunk_by(|a, b| a.0 == b.0) {
                let slip = equals[0].2;
                // Once a face is known to be wrong, less proof is needed of which way round it goes.
                let is_refinement = Face::ALL
                    .iter()
                    .all(|&face| slip[face] == best[face] || best[face] != known[face]);
                if self.is_repair(&best, &slip) || (is_refinement && self.fits_better(&best, &slip))
                {
                    best = slip;
                }
            }
            let searched = self.search(&costs, &best, |arrangement| changes(arrangement).0);
            best = searched.filter(|found| self.is_repair(&best, found)).unwrap_or(best);
        }

        let is_known = orders.contains(&best);
        let other_way_up = (!is_known).then(|| other_way_up(&best, |other| changes(other).0));
        let is_rival = |&index: &usize| {
            is_known && orders[index] != best && !self.is_better_order(&orders[index], &best)
        };
        Solution {
            arrangement: best,
            order: orders.iter().position(|&order| order == best).unwrap_or(changes(&best).1),
            other_way_up: other_way_up.flatten(),
            rivals: (0..orders.len()).filter(is_rival).collect(),
        }
    }

    /// The best of all arrangements, stood up by the fewest changes and the look of the picture.
    fn search(
        &self,
        costs: &Costs,
        rival: &Arrangement,
        changes: impl Fn(&Arrangement) -> f32,
    ) -> Option<Arrangement> {
        let cheapest = costs.cheapest(rival);
        let doubts = self.thumbnails.doubts_as_top(cheapest.first()?);
        let symmetries = Arrangement::symmetries();
        let oriented =
            cheapest.iter().flat_map(|found| symmetries.iter().map(|whole| found.then(whole)));
        least(oriented.map(|arrangement| {
            let odd_top = ODD_TOP * doubts[arrangement[Face::Py].source as usize];
            // The edges of these arrangements all but tie, so they count for half.
            (0.5 * costs.of(&arrangement) + changes(&arrangement) + odd_top, arrangement)
        }))
    }
}

/// The same joins with another face on top, if that takes about as few changes.
fn other_way_up(
    chosen: &Arrangement,
    changes: impl Fn(&Arrangement) -> f32,
) -> Option<Arrangement> {
    let turned = Arrangement::symmetries().into_iter().map(|whole| chosen.then(&whole));
    let others = turned.filter(|other| other[Face::Py].source != chosen[Face::Py].source);
    let other = least(others.map(|other| (changes(&other), other)))?;
    (changes(&other) < changes(chosen) + SURE_TOP).then_some(other)
}

fn least(scored: impl Iterator<Item = (f32, Arrangement)>) -> Option<Arrangement> {
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
