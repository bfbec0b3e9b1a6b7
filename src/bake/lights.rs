//! A sky as a quadtree of point lights, one tree for each cube face.

use glam::{DVec2, Vec3A};
use rayon::prelude::*;

use crate::color::luminance;
use crate::picture::Picture;
use crate::sky::{Grid, Projection, Sky};

/// Radiance is capped here so that sums and products of it stay finite.
const BRIGHTEST: f32 = 1e18;

/// Black patches count as this bright where a direction is averaged, so that they have one.
const FAINTEST: f32 = 1e-24;

/// A patch of sky, seen as a point.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Light {
    /// Radiance times solid angle.
    pub flux: Vec3A,
    /// The unit cube-space direction of its centre of light. Any smooth filter is exact there to
    /// first order, and exact outright for one bright texel on black.
    pub direction: Vec3A,
    pub solid_angle: f32,
}

impl Light {
    pub fn power(&self) -> f32 {
        luminance(self.flux.into())
    }

    /// The lights seen as one.
    pub fn merged<'a>(lights: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Sum::default();
        lights.into_iter().for_each(|light| sum.add(light));
        sum.light()
    }
}

#[derive(Clone, Copy, Default)]
struct Sum {
    flux: Vec3A,
    moment: Vec3A,
    solid_angle: f32,
}

impl Sum {
    fn add(&mut self, light: &Light) {
        self.flux += light.flux;
        self.moment += light.direction * (light.power() + FAINTEST * light.solid_angle);
        self.solid_angle += light.solid_angle;
    }

    fn light(&self) -> Light {
        let direction = self.moment.as_dvec3().normalize_or_zero().as_vec3a();
        Light { flux: self.flux, direction, solid_angle: self.solid_angle }
    }
}

/// One light for each texel of a cube, face by face and row by row.
pub(super) struct Leaves {
    pub size: usize,
    pub lights: Vec<Light>,
}

/// Gathers every texel of the sky into leaves no wider than `angle`.
pub(super) fn gather(sky: &Sky, angle: f32) -> Leaves {
    let size = ((2.0 / angle).ceil() as usize).next_power_of_two();
    let (grid, leaf_grid) = (sky.grid(), Grid::new(Projection::Cube, size));
    // The source is cut into pieces of about half a leaf: blocks of fine texels, or parts of coarse ones.
    let texels_per_piece = sky.face_size() as f64 / size as f64 / 2.0;
    let (block, parts) =
        ((texels_per_piece as usize).max(1), (0.5 / texels_per_piece).ceil() as usize);

    let mut sums = vec![Sum::default(); 6 * size * size];
    for (index, picture) in sky.pictures().iter().enumerate() {
        let tops: Vec<usize> = (0..grid.height).step_by(block).collect();
        // Pieces are found in parallel but added in order, so every run gives the same bits.
        for batch in tops.chunks(64) {
            let pieces = batch.par_iter().map(|&top| {
                let pieces = pieces_in_band(picture, &grid, index, top, block, parts).into_iter();
                pieces
                    .map(|piece| (leaf_grid.texel_toward(piece.direction.as_dvec3()), piece))
                    .collect::<Vec<_>>()
            });
            for (at, piece) in pieces.collect::<Vec<_>>().iter().flatten() {
                sums[(at.picture * size + at.y) * size + at.x].add(piece);
            }
        }
    }
    Leaves { size, lights: sums.par_iter().map(Sum::light).collect() }
}

/// The pieces in the `block` rows from `top`.
fn pieces_in_band(
    picture: &Picture,
    grid: &Grid,
    index: usize,
    top: usize,
    block: usize,
    parts: usize,
) -> Vec<Light> {
    // For each block: its colour, and its luminance times (x, y, 1), both summed over its texels.
    let mut blocks = vec![(Vec3A::ZERO, Vec3A::ZERO); grid.width.div_ceil(block)];
    let mut colors = vec![glam::Vec4::ZERO; grid.width];
    let rows = block.min(grid.height - top);
    for y in 0..rows {
        picture.load_row(top + y, &mut colors);
        for ((sum, moment), colors) in blocks.iter_mut().zip(colors.chunks(block)) {
            let mut place = Vec3A::new(0.5, y as f32 + 0.5, 1.0);
            for &color in colors {
                let color = Vec3A::from_vec4(color).min(Vec3A::splat(BRIGHTEST));
                *sum += color;
                *moment += place * (luminance(color.into()) + FAINTEST);
                place += Vec3A::X;
            }
        }
    }

    let mut pieces = Vec::with_capacity(blocks.len() * parts * parts);
    for (column, (sum, moment)) in blocks.into_iter().enumerate() {
        let corner = DVec2::new((column * block) as f64, top as f64);
        let texels = (block.min(grid.width - column * block) * rows) as f32;
        let centre = (moment.truncate() / moment.z).as_dvec2();
        for part in 0..parts * parts {
            let position = corner
                + (DVec2::new((part % parts) as f64, (part / parts) as f64) + centre)
                    / parts as f64;
            let solid_angle = grid.solid_angle(position) as f32 / (parts * parts) as f32;
            let direction = grid.direction(index, position).normalize().as_vec3a();
            pieces.push(Light {
                flux: sum * solid_angle,
                direction,
                solid_angle: solid_angle * texels,
            });
        }
    }
    pieces
}

/// The leaves, and every coarser level up to one light for each face.
pub(super) struct LightTree {
    /// Level i has 2^i lights along a face.
    levels: Vec<Vec<Light>>,
}

impl LightTree {
    pub fn new(leaves: Leaves) -> Self {
        let mut levels = vec![leaves.lights];
        for depth in (0..leaves.size.ilog2() as usize).rev() {
            let finer = &levels[0];
            let merge = |index| Light::merged(children(depth, index).map(|child| &finer[child]));
            levels.insert(0, (0..6 << (2 * depth)).into_par_iter().map(merge).collect());
        }
        Self { levels }
    }

    pub fn leaves(&self) -> &[Light] {
        &self.levels[self.levels.len() - 1]
    }

    /// Visits the coarsest lights that `judge` accepts. It is given each with its width in radians.
    pub fn cut(&self, judge: &impl Fn(&Light, f32) -> Verdict, visit: &mut impl FnMut(&Light)) {
        (0..6).for_each(|face| self.cut_below(0, face, judge, visit));
    }

    fn cut_below(
        &self,
        depth: usize,
        index: usize,
        judge: &impl Fn(&Light, f32) -> Verdict,
        visit: &mut impl FnMut(&Light),
    ) {
        let light = &self.levels[depth][index];
        match judge(light, 2.0 / (1 << depth) as f32) {
            Verdict::Skip => {}
            Verdict::Split if depth + 1 < self.levels.len() => {
                children(depth, index)
                    .into_iter()
                    .for_each(|child| self.cut_below(depth + 1, child, judge, visit));
            }
            _ => visit(light),
        }
    }
}

/// What a filter makes of one light of the tree.
pub(super) enum Verdict {
    Use,
    Split,
    Skip,
}

/// The faces are stacked, so a level is one picture of 2^depth columns.
fn children(depth: usize, index: usize) -> [usize; 4] {
    let (row, column, width) = (index >> depth, index & ((1 << depth) - 1), 2 << depth);
    let first = 2 * row * width + 2 * column;
    [first, first + 1, first + width, first + width + 1]
}
