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

use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use super::lights::{Light, LightTree, Verdict};
use crate::picture::{Format, Picture};
use crate::progress::{Cancelled, Counter};
use crate::sky::{Cubemap, Grid, Projection, TexelAt};

/// The weight changes over an angle of about √(4α² + θ²) at θ from the texel. A light may be this
/// share of that angle wide; the error goes with its square.
const FINENESS: f32 = 1.0 / 5.5;
/// No light is wider than this, for the sake of the kink at the horizon.
const WIDEST_LIGHT: f32 = 0.13;
/// Texels are filtered in square blocks that share one list of lights.
const BLOCK: usize = 8;

/// The widest leaves that serve the lobe of `alpha`, and that still place a sun within a degree.
pub(super) fn finest_leaf_angle(alpha: f32) -> f32 {
    (2.0 * alpha * FINENESS).min(1.0 / 64.0)
}

/// The filtered cube with `sunlight`, and the same without it.
pub(super) fn convolve(
    tree: &LightTree,
    sunlight: &[Light],
    alpha: f32,
    size: usize,
    texels_done: &Counter,
) -> Result<(Cubemap, Cubemap), Cancelled> {
    let grid = Grid::new(Projection::Cube, size);
    let blocks_across = size.div_ceil(BLOCK);
    let filter_block = |index: usize| {
        let (picture, left, top) = (
            index / blocks_across.pow(2),
            index % blocks_across * BLOCK,
            index / blocks_across % blocks_across * BLOCK,
        );
        let texel = |index: usize| TexelAt {
            picture,
            x: (left + index % BLOCK).min(size - 1),
            y: (top + index / BLOCK).min(size - 1),
        };
        texels_done.advance(BLOCK * BLOCK)?;
        Ok(filter_directions(
            tree,
            sunlight,
            alpha,
            std::array::from_fn(|index| grid.centre_of(texel(index)).as_vec3a()),
        ))
    };
    let blocks: Vec<_> = (0..6 * blocks_across.pow(2))
        .into_par_iter()
        .map(filter_block)
        .collect::<Result<_, Cancelled>>()?;
    let cube = |which: usize| {
        Cubemap::build(|face| {
            Picture::zeroed(size, size, Format::RgbFloat).painted(|x, y| {
                let block = &blocks
                    [(face as usize * blocks_across + y / BLOCK) * blocks_across + x / BLOCK];
                block[y % BLOCK * BLOCK + x % BLOCK][which].extend(1.0)
            })
        })
    };
    Ok((cube(0), cube(1)))
}

fn filter_directions(
    tree: &LightTree,
    sunlight: &[Light],
    alpha: f32,
    directions: [Vec3A; BLOCK * BLOCK],
) -> [[Vec3A; 2]; BLOCK * BLOCK] {
    let axis = directions.iter().sum::<Vec3A>().normalize();
    let radius = directions.iter().map(|direction| direction.distance(axis)).fold(0.0, f32::max);
    let judge = |light: &Light, width: f32| {
        if light.solid_angle == 0.0 || light.direction.dot(axis) < -(radius + 1.5 * width) {
            return Verdict::Skip;
        }
        let gap = (light.direction.distance(axis) - radius - 0.5 * width).max(0.0);
        let is_fine = width <= WIDEST_LIGHT
            && width * width <= FINENESS * FINENESS * (4.0 * alpha * alpha + gap * gap);
        if is_fine { Verdict::Use } else { Verdict::Split }
    };
    let mut lights = Vec::with_capacity(4096);
    tree.cut(&judge, &mut |light| lights.push(*light));

    let mut result = [[Vec3A::ZERO; 2]; BLOCK * BLOCK];
    for (directions, result) in
        directions.as_chunks().0.iter().zip(result.as_chunks_mut::<LANES>().0)
    {
        let (sky, sun) =
            (sum_lobes(&lights, alpha, directions), sum_lobes(sunlight, alpha, directions));
        for (lane, result) in result.iter_mut().enumerate() {
            *result =
                [sky[lane] + sun[lane], sky[lane]].map(|sum| Vec3A::from_vec4(sum) / sky[lane].w);
        }
    }
    result
}

const LANES: usize = 8;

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
    std::array::from_fn(|lane| Vec4::from(sums.map(|channel| channel[lane])))
}
