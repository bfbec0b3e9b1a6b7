//! How well two borders meet.

use glam::{DVec2, Vec3A};

use super::upright::Thumbnails;
use super::{Arrangement, Cubemap};
use crate::Named;
use crate::color::{luminance, srgb_from_linear};
use crate::cube::{Edge, Face, Side};
use crate::picture::Picture;

/// A border is averaged into this many runs, which quiets noise and forgives a texel's slip.
const RUNS: usize = 64;
/// The most texels read for one run, so that the cost does not grow with the picture.
const TEXELS_PER_RUN: usize = 8;
/// Shorter edges than this join many things by chance.
const SMALLEST_FACE: usize = 8;

/// The outermost two lines of texels along one border, in 8-bit levels.
#[derive(Clone, Debug)]
pub(super) struct Border {
    outer: Vec<Vec3A>,
    inner: Vec<Vec3A>,
}

impl Border {
    /// Reads `length` texels. `texel` takes a place along the border and a depth of 0 or 1.
    pub fn read(length: usize, texel: impl Fn(usize, usize) -> Vec3A) -> Self {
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
                (0..count).map(|step| texel(place(run * count + step), depth)).sum::<Vec3A>()
                    / count as f32
            };
            (0..runs).map(mean).collect()
        };
        Self { outer: line(0), inner: line(1) }
    }

    /// One side of a rectangle of `picture`, read clockwise.
    pub fn of_side(
        picture: &Picture,
        origin: [usize; 2],
        size: [usize; 2],
        side: Side,
        levels: Levels,
    ) -> Self {
        let extent = DVec2::new(size[0] as f64, size[1] as f64);
        let (length, across) = (size[side.0 % 2], size[1 - side.0 % 2]);
        Self::read(length, |place, depth| {
            let along = (2 * place + 1) as f64 / length as f64 - 1.0;
            let out = 1.0 - (2 * depth.min(across - 1) + 1) as f64 / across as f64;
            let at = (side.point(along, out) + 1.0) / 2.0 * extent;
            levels.of(picture, origin[0] + at.x as usize, origin[1] + at.y as usize)
        })
    }

    /// The seam with another border of the same length. Borders that are both read clockwise run
    /// against each other, unless just one is mirrored.
    pub fn meet(&self, other: &Self, against: bool) -> Seam {
        let runs = self.outer.len() as f32;
        let (step, texture) = self
            .runs_with(other, against)
            .fold((0.0, 0.0), |sum, run| (sum.0 + run.step, sum.1 + run.texture));
        Seam { step: step / runs, texture: texture / runs }
    }

    fn runs_with(&self, other: &Self, against: bool) -> impl Iterator<Item = Seam> {
        let runs = self.outer.len();
        let gap = |a: Vec3A, b: Vec3A| (a - b).abs().element_sum() / 3.0;
        (0..runs).map(move |here| {
            let there = if against { runs - 1 - here } else { here };
            let texture = (gap(self.outer[here], self.inner[here])
                + gap(other.outer[there], other.inner[there]))
                / 2.0;
            Seam { step: gap(self.outer[here], other.outer[there]), texture }
        })
    }

    /// Whether a third of the border or more steps well beyond its texture. Scattered points cannot do that.
    fn is_torn_from(&self, other: &Self) -> bool {
        let texture = self.meet(other, true).texture;
        3 * self
            .runs_with(other, true)
            .filter(|run| run.step > 2.0 * run.texture.max(texture) + 1.5)
            .count()
            >= self.outer.len()
    }
}

/// Whether each face is mostly one colour of its own. Such faces say nothing of their neighbours,
/// even where an outline runs round them.
fn is_diagram(cube: &Cubemap) -> bool {
    let ground = |face: &Picture| {
        let at = |index: usize| (2 * index + 1) * cube.size() / 16;
        let samples: Vec<_> = (0..64).map(|index| face.get(at(index % 8), at(index / 8))).collect();
        samples.iter().copied().find(|color| {
            samples.iter().filter(|other| other.abs_diff_eq(*color, 1e-4)).count() > 32
        })
    };
    let grounds: Option<Vec<_>> = cube.faces().iter().map(ground).collect();
    grounds.is_some_and(|grounds| (1..6).all(|face| !grounds[..face].contains(&grounds[face])))
}

/// Turns texels into 8-bit levels, so that one set of thresholds serves every format.
#[derive(Clone, Copy)]
pub(super) struct Levels {
    /// For HDR, the light that maps to half way: the sky's typical value.
    middle: Option<f32>,
}

impl Levels {
    pub fn for_pictures(pictures: &[Picture]) -> Self {
        let middle = pictures[0].format().is_hdr().then(|| {
            let samples = pictures.iter().flat_map(|picture| {
                let at = |index: usize, size: usize| (2 * index + 1) * size / 16;
                (0..64).map(move |index| {
                    luminance(
                        picture
                            .get(at(index % 8, picture.width()), at(index / 8, picture.height()))
                            .truncate(),
                    )
                })
            });
            let mut lit: Vec<f32> = samples.filter(|&light| light > 0.0).collect();
            lit.sort_by(f32::total_cmp);
            lit.get(lit.len() * 3 / 4).copied().unwrap_or(1.0)
        });
        Self { middle }
    }

    pub fn of(self, picture: &Picture, x: usize, y: usize) -> Vec3A {
        let light = Vec3A::from_vec4(picture.get(x, y));
        self.middle.map_or(light, |middle| light / (light + middle)).map(srgb_from_linear) * 255.0
    }
}

/// The change across a border against the change beside it, both in 8-bit levels.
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
        self.step / (2.0 * self.texture + 4.0)
    }

    /// Whether the two sides continue each other.
    pub fn joins(self) -> bool {
        self.severity() <= 1.0
    }
}

/// How every side of a cube's faces would meet every other.
#[derive(Clone, Debug)]
pub struct Seams {
    /// By first side, second side, and whether just one of them is mirrored.
    table: Vec<[[Seam; 2]; 24]>,
    /// Whether the stored faces break in a way that calls for a repair. Stars and noise differ across
    /// any edge, and among millions of arrangements some pair them off better by chance.
    pub(super) is_suspect: bool,
    pub(super) thumbnails: Thumbnails,
}

impl Seams {
    /// Reads the borders. The cost is the same at any face size.
    pub fn new(cube: &Cubemap) -> Self {
        let levels = Levels::for_pictures(cube.faces());
        let border = |index: usize| {
            Border::of_side(
                &cube[Face::ALL[index / 4]],
                [0, 0],
                [cube.size(); 2],
                Side(index % 4),
                levels,
            )
        };
        let borders: [Border; 24] = std::array::from_fn(border);
        let row = |a: &Border| borders.each_ref().map(|b| [a.meet(b, true), a.meet(b, false)]);
        let is_torn = |edge: &&Edge| {
            let [a, b] = edge.0.map(|(face, side)| &borders[face as usize * 4 + side.0]);
            a.is_torn_from(b)
        };
        let is_suspect = Edge::all().iter().filter(is_torn).count() >= 2
            && cube.size() >= SMALLEST_FACE
            && !is_diagram(cube);
        Self {
            table: borders.iter().map(row).collect(),
            is_suspect,
            thumbnails: Thumbnails::new(cube, levels),
        }
    }

    /// The seam along `edge` once the faces are in `arrangement`.
    pub fn at(&self, edge: Edge, arrangement: &Arrangement) -> Seam {
        let [(a, a_mirrored), (b, b_mirrored)] = edge.0.map(|(face, side)| {
            let placement = arrangement[face];
            (
                placement.source as usize * 4 + placement.turn.source_of(side).0,
                placement.turn.is_mirrored(),
            )
        });
        self.table[a][b][usize::from(a_mirrored != b_mirrored)]
    }

    /// The edges that do not join in `arrangement`.
    pub fn broken(&self, arrangement: &Arrangement) -> Vec<Edge> {
        Edge::all().iter().copied().filter(|&edge| !self.at(edge, arrangement).joins()).collect()
    }
}
