//! Making a compressed HDR picture keep its light.
//!
//! BC6H and ASTC store the logarithm of light, and their encoders spread the error evenly in it.
//! That suits the eye, but in a block that holds a sun it can double the light of the whole sky.
//! So each bright block is decoded again, and one that is wrong is fitted anew.

use glam::Vec3A;
use half::f16;

use super::block_search::{Target, light_error};
use super::pack::BLOCK_BYTES;
use super::wide_block::{Form, Lights, MOST_TEXELS, WideBlock};
use crate::color::luminance;
use crate::picture::Picture;

/// A block is checked if a texel is this many times the sky's mean. The errors of dimmer ones are
/// small and many, and so cancel.
const BRIGHT: f32 = 4.0;
/// A block may gain or lose this share of its own light, or as much as [`NEGLIGIBLE`].
const TOLERANCE: f32 = 0.004;
/// A share of the whole sky's light. A weak sun has a thousand times as much.
const NEGLIGIBLE: f32 = 3e-5;
/// A round of the search has this many steps for a block with [`FULL_EFFORT_FROM`] of the sky's light.
const MOST_STEPS: f32 = 2500.0;
const FULL_EFFORT_FROM: f32 = 0.5;

pub type Block = [u8; BLOCK_BYTES];

/// How much light the sky has that a picture is part of.
#[derive(Clone, Copy)]
pub struct SkyLight {
    /// Its mean luminance.
    pub mean: f32,
    /// Its texels, at the picture's level.
    pub texels: usize,
}

/// One block at a time, in and out of a compression.
pub trait BlockCodec {
    fn edge(&self) -> usize;

    fn lights(&self) -> &Lights;

    fn forms(&self) -> &[Form];

    /// `form` is a place in [`BlockCodec::forms`].
    fn pack(&self, form: usize, block: &WideBlock) -> Option<Block>;

    fn decode(&self, block: &Block, texels: &mut [Vec3A]) -> Option<()>;
}

/// Mends the `blocks` of an RGBA half-float picture.
pub fn keep_light(picture: &Picture, blocks: &mut [Block], sky: SkyLight, codec: &impl BlockCodec) {
    let edge = codec.edge();
    let across = picture.width() / edge;
    for index in bright_blocks(picture, edge, sky.mean) {
        let (left, top) = (index % across * edge, index / across * edge);
        let texel = |at: usize| Vec3A::from_vec4(picture.get(left + at % edge, top + at / edge));
        let texels: Vec<Vec3A> = (0..edge * edge).map(texel).collect();
        if let Some(better) = mended(&blocks[index], &texels, sky, codec) {
            blocks[index] = better;
        }
    }
}

/// `None` if the block is good enough, or no better one is found.
fn mended(
    block: &Block,
    texels: &[Vec3A],
    sky: SkyLight,
    codec: &impl BlockCodec,
) -> Option<Block> {
    let decoded = &mut [Vec3A::ZERO; MOST_TEXELS][..texels.len()];
    codec.decode(block, decoded)?;
    let light: Vec3A = texels.iter().sum();
    let share = luminance(light.into()) / (sky.mean * sky.texels as f32);
    let tolerance = TOLERANCE.max(NEGLIGIBLE / share);
    if light_error(decoded.iter().sum(), light) <= tolerance {
        return None;
    }
    let target = Target::new(texels, codec.lights(), sky.mean, tolerance);
    let steps = MOST_STEPS * (share / FULL_EFFORT_FROM).min(1.0).sqrt();
    let found = target.search(codec.forms(), steps as usize);
    let is_better = found.errors.cost() < target.errors_of(decoded).cost();
    codec.pack(found.form, &found.block).filter(|_| is_better)
}

fn bright_blocks(picture: &Picture, edge: usize, mean: f32) -> Vec<usize> {
    // Halves that are not negative are in the order of their bits.
    let limit = f16::from_f32(BRIGHT * mean).to_bits();
    let (width, mut found) = (picture.width(), Vec::new());
    for (y, row) in bytemuck::cast_slice::<u8, [u16; 4]>(picture.bytes()).chunks(width).enumerate()
    {
        let is_bright = |texel: &[u16; 4]| texel[0].max(texel[1]).max(texel[2]) > limit;
        let bright = row.chunks(edge).enumerate().filter(|(_, run)| run.iter().any(is_bright));
        found.extend(bright.map(|(column, _)| y / edge * (width / edge) + column));
    }
    found.sort_unstable();
    found.dedup();
    found
}
