//! A sky as a quadtree of point lights, one tree for each cube face.

use std::collections::BTreeMap;

use glam::{DMat3, DVec2, DVec3, Mat3A, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::color::luminance;
use crate::sky::{Grid, Projection, Sky, SunTexel};

/// Radiance is capped here so that sums and products of it stay finite.
const BRIGHTEST: f32 = 1e24;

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

/// A sky as the bake sees it.
pub(super) struct Source<'a> {
    pub sky: &'a Sky,
    /// The texels whose sunlight is kept apart.
    pub sun: &'a [SunTexel],
    pub new_from_old: DMat3,
    pub color: Mat3A,
}

impl Source<'_> {
    fn light(&self, cube_direction: DVec3, flux: Vec3A, solid_angle: f32) -> Light {
        let direction = (self.new_from_old * cube_direction).as_vec3a().normalize();
        Light {
            flux: (self.color * flux).clamp(Vec3A::ZERO, Vec3A::splat(BRIGHTEST)),
            direction,
            solid_angle,
        }
    }

    /// The sun, as lights with no area of their own: one for each leaf that it falls in.
    pub fn sunlight(&self, leaf_size: usize) -> Vec<Light> {
        let leaf_grid = Grid::new(Projection::Cube, leaf_size);
        let mut sums = BTreeMap::<usize, Sum>::new();
        for texel in self.sun.iter().filter(|texel| texel.sunlight != Vec3::ZERO) {
            let flux = Vec3A::from(texel.sunlight) * texel.solid_angle as f32;
            let light = self.light(texel.cube_direction, flux, 0.0);
            sums.entry(leaf_index(&leaf_grid, &light)).or_default().add(&light);
        }
        sums.values().map(Sum::light).collect()
    }

    /// Gathers every texel, less the sun, into leaves no wider than `angle`.
    pub fn gather(&self, angle: f32) -> Leaves {
        let size = ((2.0 / angle).ceil() as usize).next_power_of_two();
        let (grid, leaf_grid) = (self.sky.grid(), Grid::new(Projection::Cube, size));
        // The source is cut into pieces of about a leaf: blocks of fine texels, or parts of coarse ones.
        let texels_per_piece = self.sky.face_size() as f64 / size as f64;
        let (block, parts) =
            ((texels_per_piece as usize).max(1), (1.0 / texels_per_piece).ceil() as usize);

        let mut sums = vec![Sum::default(); 6 * size * size];
        for picture in 0..grid.pictures() {
            let tops: Vec<usize> = (0..grid.height).step_by(block).collect();
            // Pieces are found in parallel but added in order, so every run gives the same bits.
            for batch in tops.chunks(64) {
                let pieces = batch.par_iter().map(|&top| {
                    let pieces = self.pieces_in_band(picture, top, block, parts).into_iter();
                    pieces.map(|piece| (leaf_index(&leaf_grid, &piece), piece)).collect::<Vec<_>>()
                });
                for (leaf, piece) in pieces.collect::<Vec<_>>().iter().flatten() {
                    sums[*leaf].add(piece);
                }
            }
        }
        Leaves { size, lights: sums.par_iter().map(Sum::light).collect() }
    }

    fn load_row(&self, picture: usize, y: usize, colors: &mut [Vec4]) {
        self.sky.pictures()[picture].load_row(y, colors);
        let row_of = |texel: &SunTexel| (texel.at.picture, texel.at.y);
        let from_here = &self.sun[self.sun.partition_point(|texel| row_of(texel) < (picture, y))..];
        for texel in from_here.iter().take_while(|texel| row_of(texel) == (picture, y)) {
            colors[texel.at.x] = texel.behind.extend(1.0);
        }
    }

    /// The pieces in the `block` rows from `top`.
    fn pieces_in_band(&self, picture: usize, top: usize, block: usize, parts: usize) -> Vec<Light> {
        let grid = self.sky.grid();
        // For each block: its colour, and its luminance times (x, y, 1), both summed over its texels.
        let mut blocks = vec![(Vec3A::ZERO, Vec3A::ZERO); grid.width.div_ceil(block)];
        let mut colors = vec![Vec4::ZERO; grid.width];
        let rows = block.min(grid.height - top);
        for y in 0..rows {
            self.load_row(picture, top + y, &mut colors);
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
                pieces.push(self.light(
                    grid.direction(picture, position),
                    sum * solid_angle,
                    solid_angle * texels,
                ));
            }
        }
        pieces
    }
}

fn leaf_index(leaves: &Grid, light: &Light) -> usize {
    let at = leaves.texel_toward(light.direction.as_dvec3());
    (at.picture * leaves.width + at.y) * leaves.width + at.x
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
