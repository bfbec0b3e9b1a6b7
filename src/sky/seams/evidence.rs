//! Whether the edges really prefer one arrangement to another. Among millions of arrangements,
//! some pair off stars, plain walls or the towers of a skyline better than the true one does.

use super::search::{cost, excusing_odd_face};
use super::{Meeting, Pairing, Seams};
use crate::Named;
use crate::cube::Face;
use crate::sky::Arrangement;

/// Shorter edges than this join many things by chance.
const SHORTEST_EDGE: usize = 8;
/// The least misfit, summed over the edges, that is worth a repair.
const LEAST_MISFIT: f32 = 1.0;
/// The same for taking another known order, which chance is far less likely to favour.
const LEAST_MISFIT_OF_ORDER: f32 = 0.3;
/// The weight in a misfit of steps that are too narrow to count as a tear.
const NARROW_STEPS: f32 = 0.25;
/// A repair leaves at most this share of the misfit on the edges that it changes.
const MOST_LEFT: f32 = 0.3;
/// The same where whole edges were severed, which chance does not mend.
const MOST_LEFT_OF_SEVERED: f32 = 0.55;
/// A room's corners may sever this many edges of a sound sky.
const MOST_SEVERED: f32 = 3.0;
/// The share of its hard steps that a drawing may keep after a repair.
const MOST_HARD_STEPS_LEFT: f32 = 0.12;
/// An outline that is off by one run makes a larger step than this.
const EXACT_STEP: f32 = 0.75;
/// A horizon crosses four edges, and an outline may run along one of them.
pub(super) const FEWEST_CROSSED: usize = 3;

/// How badly two borders fit, in 8-bit levels.
fn misfit(meeting: &Meeting) -> f32 {
    meeting.tear() + NARROW_STEPS * meeting.excess()
}

fn sum(meetings: &[Meeting], value: impl Fn(&Meeting) -> f32) -> f32 {
    meetings.iter().map(value).sum()
}

/// The meetings of borders that going from one arrangement to another breaks, makes and keeps.
/// One face may fit nowhere, and its edges are left out.
struct Change {
    broken: Vec<Meeting>,
    made: Vec<Meeting>,
    kept: Vec<Meeting>,
    /// Whether it mirrors a face and changes another too. There are many such ways, so one often fits by chance.
    is_far_fetched: bool,
    has_walls: bool,
}

impl Change {
    /// Whether the broken edges had at least `least` of `value`, and those made have at most `share` of that.
    fn cuts(&self, value: fn(&Meeting) -> f32, least: f32, share: f32) -> bool {
        let before = sum(&self.broken, value);
        before >= least && sum(&self.made, value) <= share * before
    }

    fn crossed_edges(&self) -> usize {
        self.made.iter().chain(&self.kept).filter(|meeting| meeting.is_crossed()).count()
    }

    /// Whole edges that did not join now do.
    fn mends_severed_edges(&self) -> bool {
        let severed =
            |meetings: &[Meeting]| sum(meetings, |meeting| f32::from(meeting.is_severed()));
        severed(&self.broken) >= severed(&self.made) + 2.0
            && severed(&self.made) + severed(&self.kept) <= MOST_SEVERED
            && self.cuts(misfit, LEAST_MISFIT, MOST_LEFT_OF_SEVERED)
            && (self.crossed_edges() >= 2 || self.cuts(misfit, LEAST_MISFIT, MOST_LEFT))
    }

    /// In a drawing, outlines may lie along edges, so only an all but exact match of them is believed.
    fn matches_outlines(&self) -> bool {
        let [broken, made, kept] = [&self.broken, &self.made, &self.kept]
            .map(|meetings| sum(meetings, Meeting::hard_steps));
        let newly_crossed = self.made.iter().filter(|meeting| meeting.is_crossed()).count();
        // Towers of about one height are common, so they must match to the texel.
        if self.has_walls && broken > 0.0 {
            return self
                .made
                .iter()
                .chain(&self.kept)
                .all(|meeting| meeting.seam().step < EXACT_STEP);
        }
        if self.is_far_fetched {
            return broken + made + kept == 0.0;
        }
        made + kept <= MOST_HARD_STEPS_LEFT * broken
            || (made == 0.0 && newly_crossed >= FEWEST_CROSSED)
    }

    fn is_repair(&self) -> bool {
        let mends_details = self.cuts(misfit, LEAST_MISFIT, MOST_LEFT)
            && self.crossed_edges() >= FEWEST_CROSSED
            && !self.kept.iter().chain(&self.made).any(Meeting::is_severed)
            && self.matches_outlines();
        let mends_shading = self.cuts(Meeting::soft_excess, LEAST_MISFIT, MOST_LEFT)
            && self.cuts(Meeting::tear, LEAST_MISFIT / 2.0, MOST_LEFT)
            && self.crossed_edges() >= 2 * FEWEST_CROSSED;
        // A plain face can only seem to fit better, where a JPEG sheet's cells bleed into each other.
        let is_shown = self.made.iter().any(Meeting::is_crossed);
        self.mends_severed_edges() || (is_shown && (mends_details || mends_shading))
    }
}

impl Seams {
    pub(super) fn is_worth_repairing(&self, arrangement: &Arrangement) -> bool {
        let misfits = Pairing::all(arrangement).map(|pairing| misfit(&self.meeting(pairing)));
        misfits.iter().sum::<f32>() >= LEAST_MISFIT
    }

    /// Whether `after` joins so much better than `before` that chance cannot explain it.
    pub(super) fn is_repair(&self, before: &Arrangement, after: &Arrangement) -> bool {
        self.change(before, after).is_some_and(|change| change.is_repair())
    }

    /// Whether `after` joins much better than `before`, be it by chance or not.
    pub(super) fn fits_better(&self, before: &Arrangement, after: &Arrangement) -> bool {
        self.change(before, after)
            .is_some_and(|change| change.cuts(misfit, LEAST_MISFIT_OF_ORDER, MOST_LEFT))
    }

    /// Like [`Self::is_repair`] for two known orders.
    pub(super) fn is_better_order(&self, before: &Arrangement, after: &Arrangement) -> bool {
        self.change(before, after).is_some_and(|change| {
            let is_clean = change.cuts(misfit, LEAST_MISFIT_OF_ORDER, MOST_LEFT)
                && sum(&change.made, Meeting::hard_steps) < 1.0
                && change.crossed_edges() >= 2;
            is_clean || change.is_repair()
        })
    }

    fn change(&self, before: &Arrangement, after: &Arrangement) -> Option<Change> {
        let twins = self.thumbnails.twins();
        let (odd, _) = excusing_odd_face(after, &twins, |pairing| cost(&self.meeting(pairing)));
        // Otherwise, swapping a copied floor with its twin would seem to mend it.
        let copied_floor = Some(before[Face::Ny].source).filter(|&floor| twins[floor as usize]);
        let is_counted = |pairing: &&Pairing| {
            ![odd, copied_floor].into_iter().flatten().any(|face| pairing.touches(face))
        };
        let slip = before.inverse().then(after);
        let changed = Face::ALL.iter().filter(|&&face| slip[face] != Arrangement::default()[face]);
        let is_far_fetched =
            changed.count() > 1 && slip.0.iter().any(|placement| placement.turn.is_mirrored());
        let [before, after] = [before, after].map(Pairing::all);
        let meetings = |pairings: &[Pairing], others: &[Pairing], is_shared: bool| {
            let counted = pairings.iter().filter(is_counted);
            let wanted = counted.filter(|pairing| others.contains(pairing) == is_shared);
            wanted.map(|&pairing| self.meeting(pairing)).collect()
        };
        (self.length >= SHORTEST_EDGE && !self.thumbnails.are_tiles()).then(|| Change {
            broken: meetings(&before, &after, false),
            made: meetings(&after, &before, false),
            kept: meetings(&after, &before, true),
            is_far_fetched,
            has_walls: self.has_walls,
        })
    }
}
