//! The GGX lobe, summed over a tree of lights.
//!
//! With N = V = R (Karis, "Real Shading in Unreal Engine 4", 2013), light at a cosine c from the
//! texel has the weight D(h) c. The half vector bisects the two, so (n·h)² = (1 + c) / 2, and
//! D ∝ 1 / ((n·h)² (α² - 1) + 1)². Up to a constant the weight is therefore
//!
//! ```text
//! max(c, 0) / (k - c)²    with k = (1 + α²) / (1 - α²)
//! ```
//!
//! Each texel divides by its own summed weight, so the constant drops out and a flat sky stays flat.
//!
//! The sky's part of the sum is as smooth as the lobe, so it is found at a few *nodes* of each block of
//! texels, and a polynomial through those gives the rest. The sun's part is summed at every texel.

use std::array::from_fn;
use std::f32::consts::PI;

use glam::{DVec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::lights::{Light, LightTree, Verdict};
use crate::picture::{Format, Picture};
use crate::progress::{Cancelled, Counter};
use crate::sky::{Cubemap, Grid, Projection};

/// The weight changes over an angle of about √(4α² + θ²) at θ from the texel. A light may be this
/// share of that angle wide; the error goes with its square.
const FINENESS: f32 = 1.0 / 5.5;
/// No light is wider than this, for the sake of the kink at the horizon.
const WIDEST_LIGHT: f32 = 0.13;
/// A block has this many nodes each way, which share one list of lights.
const NODES: usize = 8;
/// A block is at most this many times α wide, where the polynomial misses a lone lamp's peak by 0.25%.
const BLOCK_IN_ALPHAS: f32 = 4.0;
/// And it is at most this many radians wide, again for the kink.
const WIDEST_BLOCK: f32 = 0.5;

/// The widest leaves that serve the lobe of `alpha`.
pub(super) fn finest_leaf_angle(alpha: f32) -> f32 {
    (2.0 * alpha * FINENESS).min(WIDEST_LIGHT / 2.0)
}

/// How each side of a face is cut into blocks.
struct Blocks {
    /// Texels along a block.
    edge: usize,
    /// The nodes' places along it, in texels.
    nodes: [f32; NODES],
    /// For each texel along it, the weight of each node.
    weights: Vec<[f32; NODES]>,
}

impl Blocks {
    fn new(alpha: f32, size: usize) -> Self {
        let widest = (BLOCK_IN_ALPHAS * alpha).min(WIDEST_BLOCK) * size as f32 / 2.0;
        let edge = size.div_ceil(size.div_ceil((widest as usize).max(NODES))).max(NODES);
        // Chebyshev's nodes keep a polynomial closest, unless there are enough for one on each texel.
        let chebyshev = |node: usize| 0.5 - 0.5 * (PI * (node as f32 + 0.5) / NODES as f32).cos();
        let nodes: [f32; NODES] = from_fn(|node| {
            0.5 + if edge == NODES { node as f32 } else { chebyshev(node) * (edge - 1) as f32 }
        });
        let lagrange = |texel: usize, node: usize| {
            let factor =
                |other: usize| (texel as f32 + 0.5 - nodes[other]) / (nodes[node] - nodes[other]);
            (0..NODES).filter(|&other| other != node).map(factor).product()
        };
        Self {
            edge,
            nodes,
            weights: (0..edge).map(|texel| from_fn(|node| lagrange(texel, node))).collect(),
        }
    }
}

/// One lobe over one sky.
struct Lobe<'a> {
    tree: &'a LightTree,
    sunlight: &'a [Light],
    alpha: f32,
    grid: Grid,
    blocks: Blocks,
}

/// The filtered cube with `sunlight`, and the same without it.
pub(super) fn convolve(
    tree: &LightTree,
    sunlight: &[Light],
    alpha: f32,
    size: usize,
    texels_done: &Counter,
) -> Result<(Cubemap, Cubemap), Cancelled> {
    let lobe = Lobe {
        tree,
        sunlight,
        alpha,
        grid: Grid::new(Projection::Cube, size),
        blocks: Blocks::new(alpha, size),
    };
    let band_texels = lobe.blocks.edge * size;
    let face = |face: usize| {
        let [mut with_sun, mut without] =
            [(); 2].map(|()| Picture::zeroed(size, size, Format::RgbFloat));
        let bands = [&mut with_sun, &mut without]
            .map(|picture| bytemuck::cast_slice_mut::<u8, Vec3>(picture.bytes_mut()));
        let [first, second] = bands.map(|texels| texels.par_chunks_mut(band_texels));
        first.zip(second).enumerate().try_for_each(|(band, (with_sun, without))| {
            lobe.fill_band(face, band * lobe.blocks.edge, with_sun, without);
            texels_done.advance(with_sun.len())
        })?;
        Ok((with_sun, without))
    };
    let faces: Vec<(Picture, Picture)> =
        (0..6).into_par_iter().map(face).collect::<Result<_, Cancelled>>()?;
    let (with_sun, without) = faces.into_iter().unzip();
    Ok((Cubemap::of_equal_faces(with_sun), Cubemap::of_equal_faces(without)))
}

impl Lobe<'_> {
    fn direction(&self, face: usize, x: f32, y: f32) -> Vec3A {
        self.grid.direction(face, DVec2::new(x.into(), y.into())).as_vec3a().normalize()
    }

    /// Fills the rows of one row of blocks.
    fn fill_band(&self, face: usize, top: usize, with_sun: &mut [Vec3], without: &mut [Vec3]) {
        let (size, Blocks { edge, nodes, weights }) = (self.grid.width, &self.blocks);
        let through = |values: &[Vec4; NODES], weights: &[f32; NODES]| -> Vec4 {
            values.iter().zip(weights).map(|(value, weight)| *value * *weight).sum()
        };
        let mut lights = Vec::new();
        for left in (0..size).step_by(*edge) {
            let directions =
                nodes.map(|x| nodes.map(|y| self.direction(face, left as f32 + x, top as f32 + y)));
            self.choose_lights(directions.as_flattened(), &mut lights);
            let columns = directions.map(|column| sum_lobes(&lights, self.alpha, &column));

            let rows = with_sun.chunks_exact_mut(size).zip(without.chunks_exact_mut(size));
            for (y, (with_sun, without)) in rows.enumerate() {
                let along_row = columns.each_ref().map(|column| through(column, &weights[y]));
                for start in (left..size.min(left + edge)).step_by(LANES) {
                    let directions = from_fn(|lane| {
                        self.direction(face, (start + lane) as f32 + 0.5, (top + y) as f32 + 0.5)
                    });
                    let suns = sum_lobes(self.sunlight, self.alpha, &directions);
                    for (x, sun) in (start..size.min(left + edge)).zip(suns) {
                        let sky = through(&along_row, &weights[x - left]).max(Vec4::ZERO);
                        without[x] = sky.truncate() / sky.w;
                        with_sun[x] = (sky + sun).truncate() / sky.w;
                    }
                }
            }
        }
    }

    /// Cuts the tree finely near the directions, and coarsely far from them.
    fn choose_lights(&self, directions: &[Vec3A], lights: &mut Vec<Light>) {
        let axis = directions.iter().sum::<Vec3A>().normalize();
        let radius =
            directions.iter().map(|direction| direction.distance(axis)).fold(0.0, f32::max);
        let judge = |light: &Light, width: f32| {
            if light.solid_angle == 0.0 || light.direction.dot(axis) < -(radius + 1.5 * width) {
                return Verdict::Skip;
            }
            let gap = (light.direction.distance(axis) - radius - 0.5 * width).max(0.0);
            let is_fine = width <= WIDEST_LIGHT
                && width * width
                    <= FINENESS * FINENESS * (4.0 * self.alpha * self.alpha + gap * gap);
            if is_fine { Verdict::Use } else { Verdict::Split }
        };
        lights.clear();
        self.tree.cut(&judge, &mut |light| lights.push(*light));
    }
}

const LANES: usize = NODES;

/// For each direction, the weighted flux in xyz and the weighted solid angle in w.
/// The lanes are independent, so the compiler turns the inner loop into vector instructions.
fn sum_lobes(lights: &[Light], alpha: f32, directions: &[Vec3A; LANES]) -> [Vec4; LANES] {
    // k - c, times 1 - α² so that it stays finite at α = 1.
    let (constant, slope) = (1.0 + alpha * alpha, 1.0 - alpha * alpha);
    let [x, y, z] = [0, 1, 2].map(|axis| directions.map(|direction| direction[axis]));
    let mut sums = [[0.0f32; LANES]; 4];
    for light in lights {
        let [toward_x, toward_y, toward_z] = light.direction.to_array();
        let values = light.flux.extend(light.solid_angle).to_array();
        for lane in 0..LANES {
            let cosine = x[lane] * toward_x + y[lane] * toward_y + z[lane] * toward_z;
            let denominator = constant - slope * cosine;
            let weight = if cosine > 0.0 { cosine } else { 0.0 } / (denominator * denominator);
            for channel in 0..4 {
                sums[channel][lane] += weight * values[channel];
            }
        }
    }
    from_fn(|lane| Vec4::from(sums.map(|channel| channel[lane])))
}
