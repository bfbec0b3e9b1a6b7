//! How well two borders meet.

use glam::{DVec2, Vec3A};

use super::shades::{Area, Shades, gap, spread};
use crate::cube::Side;
use crate::picture::Picture;

/// A border is averaged into this many runs, which quiets noise.
const RUNS: usize = 64;
/// The most texels read for one run, so that the cost does not grow with the picture.
const TEXELS_PER_RUN: usize = 8;
/// What rounding to 8 bits can add to a step.
const ROUNDING: f32 = 0.5;
/// What JPEG compression of ordinary quality can add to a step.
const COMPRESSION: f32 = 4.0;
/// A step of this many levels between two quiet sides is an outline.
const HARD: f32 = 20.0;
/// A tower that stands on an edge fills at most the upper half of it.
const SEVERED: f32 = 0.55;

/// The change across a border against the change beside it, in 8-bit levels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seam {
    /// The mean difference between the texels that face each other.
    pub step: f32,
    /// The mean difference between those texels and their own inner neighbours.
    pub texture: f32,
}

impl Seam {
    /// The step as a share of what texture and lossy compression can explain.
    pub fn severity(self) -> f32 {
        self.step / (2.0 * self.texture + COMPRESSION)
    }

    /// Whether the two sides continue each other.
    pub fn joins(self) -> bool {
        self.severity() <= 1.0
    }
}

/// The outermost two lines of shades along one border.
#[derive(Clone, Debug)]
pub(crate) struct Border {
    outer: Vec<Vec3A>,
    inner: Vec<Vec3A>,
}

impl Border {
    /// Reads `length` texels. `shade` takes a place along the border and a depth of 0 or 1.
    pub fn read(length: usize, shade: impl Fn(usize, usize) -> Vec3A) -> Self {
        let runs = length.min(RUNS);
        let count = length.div_ceil(runs).min(TEXELS_PER_RUN);
        // Places are symmetric about the middle, so a border read backward gives the same runs.
        let place = |index: usize| {
            let total = runs * count;
            let from_end = |index: usize| (2 * index + 1) * length / (2 * total);
            if 2 * index < total {
                from_end(index)
            } else {
                length - 1 - from_end(total - 1 - index)
            }
        };
        let line = |depth| {
            let mean = |run: usize| {
                (0..count).map(|step| shade(place(run * count + step), depth)).sum::<Vec3A>()
                    / count as f32
            };
            (0..runs).map(mean).collect()
        };
        Self { outer: line(0), inner: line(1) }
    }

    /// One side of an area, read clockwise. Each block of `grain` by `grain` texels counts as one.
    pub fn of_side(
        picture: &Picture,
        area: Area,
        side: Side,
        grain: usize,
        shades: Shades,
    ) -> Self {
        let extent = DVec2::new(area.size[0] as f64, area.size[1] as f64);
        let (length, across) = (area.size[side.0 % 2] / grain, area.size[1 - side.0 % 2] / grain);
        Self::read(length, |place, depth| {
            let along = (2 * place + 1) as f64 / length as f64 - 1.0;
            let out = 1.0 - (2 * depth.min(across - 1) + 1) as f64 / across as f64;
            let at = (side.point(along, out) + 1.0) / 2.0 * extent;
            shades.of(picture, area.origin[0] + at.x as usize, area.origin[1] + at.y as usize)
        })
    }

    /// Lays another border of the same length beside it. Borders that are both read clockwise run
    /// against each other, unless just one is mirrored.
    pub fn meet(&self, other: &Self, against: bool) -> Meeting {
        let runs = self.outer.len().min(other.outer.len());
        let run = |here: usize| {
            let there = if against { runs - 1 - here } else { here };
            Run {
                outer: [self.outer[here], other.outer[there]],
                inner: [self.inner[here], other.inner[there]],
            }
        };
        Meeting((0..runs).map(run).collect())
    }

    /// How much it varies along its length.
    pub fn variety(&self) -> f32 {
        variety(self.outer.clone())
    }
}

/// The spread of some shades, unless that is only stars.
fn variety(mut shades: Vec<Vec3A>) -> f32 {
    /// Stars fill less of a border than this.
    const STARS: f32 = 0.15;
    shades.sort_by(|a, b| a.element_sum().total_cmp(&b.element_sum()));
    let left_out = (STARS * shades.len() as f32) as usize;
    spread(&shades).min(gap(shades[left_out], shades[shades.len() - 1 - left_out]))
}

/// The shades on both sides of one place along an edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub outer: [Vec3A; 2],
    pub inner: [Vec3A; 2],
}

impl Run {
    pub fn seam(&self) -> Seam {
        let texture = (gap(self.outer[0], self.inner[0]) + gap(self.outer[1], self.inner[1])) / 2.0;
        Seam { step: gap(self.outer[0], self.outer[1]), texture }
    }

    /// What is left of `step` once the changes on both sides have explained all that they can.
    fn unexplained(&self, step: f32) -> f32 {
        (step - 2.0 * self.seam().texture - ROUNDING).max(0.0)
    }
}

/// Two borders side by side.
#[derive(Clone, Debug)]
pub(crate) struct Meeting(pub Vec<Run>);

impl Meeting {
    pub fn seam(&self) -> Seam {
        let (step, texture) = (|run: &Run| run.seam().step, |run: &Run| run.seam().texture);
        Seam { step: self.mean(step), texture: self.mean(texture) }
    }

    pub fn mean(&self, value: impl Fn(&Run) -> f32) -> f32 {
        self.0.iter().map(value).sum::<f32>() / self.0.len() as f32
    }

    /// Whether features run across it. Two plain borders may join, but they show nothing by it.
    pub fn is_crossed(&self) -> bool {
        /// A border that varies by fewer levels than this is plain.
        const LEAST_VARIETY: f32 = 1.0;
        /// Unrelated borders step by more than they vary, so these must vary this many times as much.
        const VARIETY_PER_STEP: f32 = 1.5;
        let [a, b] = [0, 1].map(|side| variety(self.0.iter().map(|run| run.outer[side]).collect()));
        a.min(b) > LEAST_VARIETY.max(VARIETY_PER_STEP * self.seam().step)
    }

    /// The mean step that texture does not explain.
    pub fn excess(&self) -> f32 {
        self.mean(|run| run.unexplained(run.seam().step))
    }

    /// How many runs step as hard as an outline does, with no change beside them to explain it.
    pub fn hard_steps(&self) -> f32 {
        /// A sloping outline often slips by one run as it crosses, so one run alone counts for this much.
        const SLIP: f32 = 0.15;
        let is_hard: Vec<bool> =
            self.0.iter().map(|run| run.unexplained(run.seam().step) > HARD).collect();
        let stretches = is_hard.split(|is_hard| !is_hard).map(<[bool]>::len);
        stretches.map(|runs| if runs == 1 { SLIP } else { runs as f32 }).sum()
    }

    /// The excess of the runs that step more softly than an outline.
    pub fn soft_excess(&self) -> f32 {
        self.mean(|run| {
            Some(run.unexplained(run.seam().step)).filter(|&excess| excess <= HARD).unwrap_or(0.0)
        })
    }

    /// Whether most of its length steps, which no wall or cloud along an edge accounts for.
    pub fn is_severed(&self) -> bool {
        let stepping = self.0.iter().filter(|run| run.unexplained(run.seam().step) > COMPRESSION);
        stepping.count() as f32 > SEVERED * self.0.len() as f32
    }

    /// The part of the excess that a sound sky cannot have. It leaves out an outline that slips
    /// by one run as it crosses, and anything as narrow as a star.
    pub fn tear(&self) -> f32 {
        let runs = &self.0;
        let slipped = |index: usize| {
            let near = &runs[index.saturating_sub(1)..runs.len().min(index + 2)];
            let closest = |side: usize| {
                let gaps = near.iter().map(|run| gap(runs[index].outer[side], run.outer[1 - side]));
                gaps.fold(f32::MAX, f32::min)
            };
            runs[index].unexplained(closest(0).max(closest(1)))
        };
        let excesses: Vec<f32> = (0..runs.len()).map(slipped).collect();
        let narrowest = if runs.len() < RUNS { 2 } else { 3 };
        let least = |stretch: &[f32]| stretch.iter().copied().fold(f32::MAX, f32::min);
        excesses.windows(narrowest).map(least).sum::<f32>() / runs.len() as f32
    }
}

/// The edge of the blocks that pixel art was enlarged to, or 1 for any other pictures.
pub(super) fn grain(pictures: &[Picture]) -> usize {
    /// Fewer blocks than this along a side are shapes, and not texels.
    const FEWEST_BLOCKS: usize = 8;
    let common = |mut a: usize, mut b: usize| {
        while b > 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    let (width, height) = (pictures[0].width(), pictures[0].height());
    let mut grain = common(width, height);
    // Every change along the borders and the middle lines must lie between blocks.
    for picture in pictures {
        let differs = |a: [usize; 2], b: [usize; 2]| {
            picture.texel_bytes(a[0], a[1]) != picture.texel_bytes(b[0], b[1])
        };
        let across = |x: &usize| {
            [0, height / 2, height - 1].into_iter().any(|y| differs([x - 1, y], [*x, y]))
        };
        let down =
            |y: &usize| [0, width / 2, width - 1].into_iter().any(|x| differs([x, y - 1], [x, *y]));
        for change in (1..width).filter(across).chain((1..height).filter(down)) {
            grain = common(grain, change);
            if grain == 1 {
                return 1;
            }
        }
    }
    if height / grain >= FEWEST_BLOCKS { grain } else { 1 }
}
