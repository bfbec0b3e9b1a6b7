//! How far an arrangement is from a known order, counted in changed faces.

use crate::Named;
use crate::cube::{Face, Turn};
use crate::sky::{Arrangement, Placement};

/// People reorder faces more readily than they turn them, so a move counts for less than a turn.
const MOVE: f32 = 0.55;
/// A mirrored face is rare. This weight also keeps a shuffled sky from coming out mirrored.
const MIRROR: f32 = 4.0;
/// One slip can turn or flip all six faces alike, as reading them back from OpenGL does.
const COMMON_TURN: f32 = 2.5;
/// A face that is named as the top seldom is not.
const OTHER_TOP: f32 = 2.0;
/// Of two repairs that differ only in heading, the one that keeps the front wins by this much.
pub(super) const OTHER_FRONT: f32 = 0.05;

/// How much the stored places say about which way is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Names or a cross mark the top face.
    Top,
    /// The faces are merely in a sequence, as in strips and numbered files.
    Nothing,
}

/// Every arrangement that differs from `order` in at most two faces, with the size of the slip.
pub(super) fn small_slips(order: &Arrangement) -> Vec<(f32, Arrangement)> {
    // A face counts once. The fractions only break ties, toward the plainer slip.
    let size = |turn: Turn, is_moved: bool| match (turn != Turn::NONE, is_moved) {
        (false, false) => 0.0,
        (true, true) => 1.5,
        _ => 1.0 + 0.25 * f32::from(turn.is_mirrored()),
    };
    let mut slips = Vec::new();
    for (a, b) in (0..6).flat_map(|a| (0..a).map(move |b| (a, b))) {
        for (turn_a, turn_b) in Turn::all().flat_map(|a| Turn::all().map(move |b| (a, b))) {
            for is_swapped in [false, true] {
                let mut slip = Arrangement::default();
                slip.0[a].turn = turn_a;
                slip.0[b].turn = turn_b;
                if is_swapped {
                    slip.0.swap(a, b);
                }
                slips
                    .push((size(turn_a, is_swapped) + size(turn_b, is_swapped), order.then(&slip)));
            }
        }
    }
    slips
}

/// How many faces must be turned, by weight, to get from `order` to `arrangement`.
pub(super) fn weighted_changes(
    order: &Arrangement,
    arrangement: &Arrangement,
    trust: Trust,
) -> f32 {
    let slip = order.inverse().then(arrangement);
    let of_turn =
        |turn: Turn| f32::from(turn != Turn::NONE) + MIRROR * f32::from(turn.is_mirrored());
    let with_common = |common: Turn| {
        let apart = |placement: &Placement| of_turn(common.inverse().then(placement.turn));
        let shared =
            COMMON_TURN * f32::from(common != Turn::NONE) + f32::from(common.is_mirrored());
        slip.0.iter().map(apart).sum::<f32>() + shared
    };
    let moves = Face::ALL.iter().filter(|&&face| slip[face].source != face).count() as f32;
    let has_other_top = trust == Trust::Top && slip[Face::Py].source != Face::Py;
    Turn::all().map(with_common).fold(f32::MAX, f32::min)
        + MOVE * moves
        + OTHER_TOP * f32::from(has_other_top)
        + OTHER_FRONT * f32::from(slip[Face::Pz].source != Face::Pz)
}
