//! Making a compressed HDR picture keep its light.
//!
//! BC6H and ASTC store the logarithm of light, and their encoders spread the error evenly in it.
//! That suits the eye, but in a block that holds a sun it can double the light of the whole sky.
//! So each bright block is decoded again, and one that is wrong is encoded anew.

use glam::{Vec3, Vec4};

use super::Unpacker;
use super::pack::BLOCK_BYTES;
use crate::color::luminance;
use crate::io::formats::Written;
use crate::picture::{Format, Picture};

/// A block is checked if a texel is this many times the sky's mean. The errors of dimmer ones are
/// small and many, and so cancel.
const BRIGHT: f32 = 4.0;
/// A block may gain or lose this share of its light in any channel, or as much as [`NEGLIGIBLE`].
const TOLERANCE: f32 = 0.005;
/// In texels of the sky's mean brightness.
const NEGLIGIBLE: f32 = 2.0;
/// Each retry aims at the light that the last one missed. Few blocks gain from more.
const MOST_TRIES: usize = 24;
/// An error of 1% in a block's light counts as much as one of a fifth of a stop in every texel.
const LIGHT_WEIGHT: f32 = 20.0;

pub type Block = [u8; BLOCK_BYTES];

/// One block's true texels, and how to decode an attempt at them.
struct Target {
    texels: Vec<Vec3>,
    light: Vec3,
    /// Differences below this do not show beside the rest of the sky.
    dark: f32,
    unpacker: Unpacker,
}

struct Attempt {
    block: Block,
    light: Vec3,
    cost: f32,
}

impl Target {
    fn judge(&self, block: Block) -> Written<Attempt> {
        let edge = self.texels.len().isqrt();
        let mut decoded = Picture::zeroed(edge, edge, self.unpacker.format());
        self.unpacker.unpack_band(&block, edge, decoded.bytes_mut())?;
        let decoded = texels_of(&decoded, 0, 0, edge);
        let light: Vec3 = decoded.iter().sum();
        let stops_off = |(found, wanted): (&Vec3, &Vec3)| {
            ((*found + self.dark) / (*wanted + self.dark)).map(f32::log2).length_squared() / 3.0
        };
        let squares: f32 = decoded.iter().zip(&self.texels).map(stops_off).sum();
        let texel_error = (squares / decoded.len() as f32).sqrt();
        Ok(Attempt { block, light, cost: LIGHT_WEIGHT * self.light_error(light) + texel_error })
    }

    fn light_error(&self, light: Vec3) -> f32 {
        (light - self.light).abs().max_element() / self.light.max_element()
    }
}

/// Mends the `blocks` of an RGBA half-float picture. `encode` makes a block of the texels that it
/// is given, and `mean` is the whole sky's mean luminance.
pub fn keep_light(
    picture: &Picture,
    blocks: &mut [Block],
    unpacker: Unpacker,
    mean: f32,
    mut encode: impl FnMut(&[Vec3]) -> Written<Block>,
) -> Written {
    let edge = unpacker.block()?[0];
    let across = picture.width() / edge;
    for index in bright_blocks(picture, edge, mean) {
        let texels = texels_of(picture, index % across * edge, index / across * edge, edge);
        let target = Target { light: texels.iter().sum(), texels, dark: mean / 16.0, unpacker };
        let tolerance = TOLERANCE.max(NEGLIGIBLE * mean / luminance(target.light));
        let mut best = target.judge(blocks[index])?;
        // Only the texels that hold the light are aimed off, so the sky round them stays as it is.
        let (average, mut aim) = (luminance(target.light) / target.texels.len() as f32, Vec3::ONE);
        for tries in 0..MOST_TRIES {
            if target.light_error(best.light) <= tolerance {
                break;
            }
            let aimed =
                |&texel: &Vec3| if luminance(texel) >= average { texel * aim } else { texel };
            let attempt =
                target.judge(encode(&target.texels.iter().map(aimed).collect::<Vec<_>>())?)?;
            // The steps shrink, so that it tries many roundings and does not swing between two.
            let missed = (target.light + target.dark) / (attempt.light + target.dark);
            aim *= missed.powf(1.0 / (1.0 + tries as f32 / 4.0));
            if attempt.cost < best.cost {
                best = attempt;
            }
        }
        blocks[index] = best.block;
    }
    Ok(())
}

fn bright_blocks(picture: &Picture, edge: usize, mean: f32) -> Vec<usize> {
    debug_assert_eq!(picture.format(), Format::RgbaHalf);
    // Halves that are not negative are in the order of their bits.
    let limit = half::f16::from_f32(BRIGHT * mean).to_bits();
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

fn texels_of(picture: &Picture, left: usize, top: usize, edge: usize) -> Vec<Vec3> {
    let (format, mut colors) = (picture.format(), vec![Vec4::ZERO; edge * edge]);
    for (y, row) in (top..).zip(colors.chunks_mut(edge)) {
        format.load(&picture.row(y)[left * format.bytes()..][..edge * format.bytes()], row);
    }
    colors.into_iter().map(Vec4::truncate).collect()
}
