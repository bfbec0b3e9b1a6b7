//! Judging each place where a sky must meet itself.

use std::fmt;

use glam::{DVec2, DVec3};

use super::border::{Run, grain};
use super::paints::Paints;
use super::{Area, Border, Meeting, Seam, Shades};
use crate::Named;
use crate::cube::{Edge, Face, Side};
use crate::picture::Picture;
use crate::sky::{Projection, Region, Sky};

/// The smallest step of brightness that shows in a clear sky, as a share of its shade. It is 2.5% of light.
const FAINTEST_SHARE: f32 = 0.011;
/// Rounding and JPEG blocks make faint steps of up to this many levels.
const FAINTEST_LEVELS: f32 = 1.25;
/// A faint step counts if it runs along this share of an edge. Sky fills half of an upright edge.
const FAINT_LENGTH: f32 = 0.3;

/// A place where a sky meets itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// An edge of a cube.
    Edge(Edge),
    /// A panorama's right border against its left.
    Wrap,
    /// A panorama's top row against itself half a turn on.
    Top,
    /// A panorama's bottom row against itself half a turn on.
    Bottom,
}

impl Place {
    /// Whether the source has a picture on both sides of it, for at least part of its length.
    pub(super) fn lies_in(self, region: &Region) -> bool {
        /// How far to each side to look, in radians.
        const BESIDE: f64 = 0.01;
        let straddles = |point: DVec3, across: DVec3| {
            region.covers(point + BESIDE * across) && region.covers(point - BESIDE * across)
        };
        match self {
            Self::Edge(edge) => {
                let [a, b] = edge.0.map(|(face, _)| face.point(DVec2::ZERO));
                [-0.5, 0.5].into_iter().any(|along| straddles(edge.point(along), a - b))
            }
            Self::Wrap => (-8..=8).any(|step| {
                let (height, out) = (f64::from(step) * 10.0).to_radians().sin_cos();
                straddles(DVec3::new(0.0, height, -out), DVec3::X)
            }),
            Self::Top => straddles(DVec3::Y, DVec3::Z),
            Self::Bottom => straddles(DVec3::NEG_Y, DVec3::Z),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edge(edge) => f.pad(&edge.to_string()),
            Self::Wrap => f.pad("wrap"),
            Self::Top => f.pad("top"),
            Self::Bottom => f.pad("bottom"),
        }
    }
}

/// How a sky meets itself at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Join {
    /// Where.
    pub place: Place,
    /// The step across it, less the outlines of flat colours that happen to run along it.
    pub seam: Seam,
    /// Whether one side is steadily brighter, by too little for `seam` to tell.
    pub has_faint_step: bool,
}

impl Join {
    /// Whether nothing shows there.
    pub fn is_sound(&self) -> bool {
        self.seam.joins() && !self.has_faint_step
    }
}

impl Sky {
    /// A cube's twelve edges, or a panorama's wrap and poles. An octahedral map has none.
    pub fn joins(&self) -> Vec<Join> {
        let pictures = self.pictures();
        let (shades, grain) = (Shades::for_pictures(pictures), grain(pictures));
        let border = |picture: &Picture, side| {
            Border::of_side(picture, Area::of(picture), side, grain, shades)
        };
        let meetings: Vec<(Place, Meeting)> = match self.projection() {
            Projection::Cube => {
                let meeting = |&edge: &Edge| {
                    let [a, b] = edge.0.map(|(face, side)| border(&pictures[face as usize], side));
                    (Place::Edge(edge), a.meet(&b, true))
                };
                Edge::all().iter().map(meeting).collect()
            }
            Projection::Equirect => {
                let picture = &pictures[0];
                let pole = |is_top| pole(picture, is_top, grain, shades);
                let wrap = border(picture, Side(1)).meet(&border(picture, Side(3)), true);
                vec![(Place::Wrap, wrap), (Place::Top, pole(true)), (Place::Bottom, pole(false))]
            }
            Projection::Octahedral => return Vec::new(),
        };

        let paints = Paints::of(pictures, shades, grain);
        let faint = faint_steps(&meetings, &paints);
        let join = |(place, meeting): &(Place, Meeting)| {
            let step = step_without_outlines(meeting, &paints);
            Join {
                place: *place,
                seam: Seam { step, ..meeting.seam() },
                has_faint_step: faint.contains(place),
            }
        };
        meetings.iter().map(join).collect()
    }
}

/// The mean step, with outlines and stars counted only as far as the texture beside them explains them.
fn step_without_outlines(meeting: &Meeting, paints: &Paints) -> f32 {
    /// Stars and specks make up at most this share of an edge.
    const SPECKS: f32 = 0.15;
    let explained = |run: &Run| run.seam().step.min(2.0 * run.seam().texture);
    let beyond =
        |run: &Run| if paints.is_outline(run) { 0.0 } else { run.seam().step - explained(run) };
    let mut excesses: Vec<f32> = meeting.0.iter().map(beyond).collect();
    excesses.sort_by(|a, b| b.total_cmp(a));
    let ceiling = excesses[(SPECKS * excesses.len() as f32) as usize];
    meeting.mean(|run| explained(run) + beyond(run).min(ceiling))
}

/// A pole is one point, so no averaging along it quiets a rough ground or a stitcher's slip. Its
/// texture is taken over a quarter of a degree, however finely that is sampled.
fn pole(picture: &Picture, is_top: bool, grain: usize, shades: Shades) -> Meeting {
    let (width, last) = (picture.width(), picture.height() - 1);
    let ring = picture.height().div_ceil(720).max(grain);
    let from = |shift: usize| {
        Border::read(width, |x, depth| {
            let row = (depth * ring).min(last);
            shades.of(picture, (x + shift) % width, if is_top { row } else { last - row })
        })
    };
    from(0).meet(&from(width / 2), false)
}

/// The places where one side is steadily a little brighter than the other.
fn faint_steps(meetings: &[(Place, Meeting)], paints: &Paints) -> Vec<Place> {
    let along = |share: f32| {
        move |meeting: &Meeting| brighter_side(meeting, share, |run| !paints.is_outline(run))
    };
    let mut places = Vec::new();
    if let [(Place::Wrap, wrap), ..] = meetings {
        places.extend(along(FAINT_LENGTH)(wrap).map(|_| Place::Wrap));
        return places;
    }
    // Chance can lay a horizon along one edge. A face of another exposure steps alike at several.
    for &face in Face::ALL {
        let end_of = |place: &Place| match place {
            Place::Edge(edge) => edge.0.iter().position(|end| end.0 == face),
            _ => None,
        };
        let others_join = meetings
            .iter()
            .all(|(place, meeting)| end_of(place).is_some() || meeting.seam().step < 1.0);
        for is_brighter in [false, true] {
            let stepping = |side_of: &dyn Fn(&Meeting) -> Option<usize>| -> Vec<Place> {
                let steps = |(place, meeting): &&(Place, Meeting)| {
                    end_of(place).is_some_and(|end| {
                        side_of(meeting).is_some_and(|side| (side == end) == is_brighter)
                    })
                };
                meetings.iter().filter(steps).map(|entry| entry.0).collect()
            };
            // Among flat colours it must step all the way round, and be the only face that does.
            let all_round = stepping(&|meeting| brighter_side(meeting, 1.0, |_| true));
            let [long, usual, short] =
                [2.0, 1.0, 0.5].map(|length| stepping(&along(length * FAINT_LENGTH)));
            if all_round.len() == 4 && others_join {
                places.extend(all_round);
            } else if usual.len() >= 2 || (!long.is_empty() && short.len() >= 2) {
                places.extend(short);
            }
        }
    }
    places
}

/// Which side, 0 or 1, is steadily brighter along `share` of a meeting, in the runs that `count`.
fn brighter_side(meeting: &Meeting, share: f32, counts: impl Fn(&Run) -> bool) -> Option<usize> {
    /// A larger step than this many of the faintest is an outline or a tear.
    const LARGEST: f32 = 25.0;
    /// Short edges have too few runs to tell a step from noise.
    const FEWEST_RUNS: usize = 8;
    // The step beyond what the slopes on both sides predict, in faintest steps. Texture hides one.
    let offset = |run: &Run| {
        let [a, b] = run.outer.map(|shade| shade.element_sum() / 3.0);
        let [inner_a, inner_b] = run.inner.map(|shade| shade.element_sum() / 3.0);
        let slope = ((inner_a - a) + (b - inner_b)) / 2.0;
        let offset = (a - b - slope)
            / FAINTEST_LEVELS.max(FAINTEST_SHARE * a.max(b)).max(1.5 * run.seam().texture);
        // The step itself must bear it out, or a line just inside the border would count as one.
        let is_borne_out = offset * (a - b) > 0.0 && offset.abs() < LARGEST;
        if counts(run) && is_borne_out { offset } else { 0.0 }
    };
    let offsets: Vec<f32> = meeting.0.iter().map(offset).collect();
    let length = ((share * offsets.len() as f32) as usize).max(FEWEST_RUNS);
    let is_steady = |stretch: &[f32], sign: f32| {
        let over = |least: f32| stretch.iter().filter(|&&offset| sign * offset >= least).count();
        2 * over(1.0) >= length && 10 * over(0.4) >= 9 * length
    };
    [1.0, -1.0]
        .into_iter()
        .position(|sign| offsets.windows(length).any(|stretch| is_steady(stretch, sign)))
}
