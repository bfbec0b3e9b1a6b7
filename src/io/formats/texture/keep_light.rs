//! Making a compressed HDR picture keep its light.
//!
//! BC6H and ASTC store the logarithm of light, and their encoders spread the error evenly in it.
//! That suits the eye, but in a block that holds a sun it can double the light of the whole sky.
//! So each bright block is decoded again. One that is wrong is encoded anew with its sun aimed off,
//! and if that is not enough, a better one is searched for among its bits.

use glam::Vec3;
use half::f16;

use super::pack::BLOCK_BYTES;
use crate::color::luminance;
use crate::io::formats::Written;
use crate::picture::Picture;

/// A block is checked if a texel is this many times the sky's mean. The errors of dimmer ones are
/// small and many, and so cancel.
const BRIGHT: f32 = 4.0;
/// A block may gain or lose this share of its own light, or as much as [`NEGLIGIBLE`].
const TOLERANCE: f32 = 0.004;
/// A share of the whole sky's light. A weak sun has a thousand times as much.
const NEGLIGIBLE: f32 = 3e-5;
/// Each try aims at the light that the last one missed. Few blocks gain from more.
const MOST_TRIES: usize = 16;
/// The search gets this many steps for each tolerance that a block is out by, up to a limit.
const STEPS_PER_TOLERANCE: f32 = 2000.0;
const MOST_STEPS: usize = 20_000;
/// The typical rise in cost that the search accepts at its start.
const HEAT: f32 = 0.2;
/// An error of 1% in a block's light counts as much as one of half a stop in every texel.
const LIGHT_WEIGHT: f32 = 50.0;
/// The texels in the largest block that we write.
const MOST_TEXELS: usize = 64;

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
    /// How much an error in hue counts beside one in brightness.
    const HUE_WEIGHT: f32;

    fn edge(&self) -> usize;

    fn encode(&mut self, texels: &[Vec3]) -> Written<Block>;

    /// `None` unless the block is valid and opaque.
    fn decode(&self, block: &Block, texels: &mut [Vec3]) -> Option<()>;
}

/// One block's true texels.
struct Target {
    texels: Vec<Vec3>,
    light: Vec3,
    /// Differences below this do not show beside the rest of the sky.
    dark: f32,
    /// The light error that is good enough.
    tolerance: f32,
}

#[derive(Clone, Copy)]
struct Attempt {
    block: Block,
    light: Vec3,
    light_error: f32,
    cost: f32,
}

/// Mends the `blocks` of an RGBA half-float picture.
pub fn keep_light(
    picture: &Picture,
    blocks: &mut [Block],
    sky: SkyLight,
    codec: &mut impl BlockCodec,
) -> Written {
    let edge = codec.edge();
    let across = picture.width() / edge;
    for index in bright_blocks(picture, edge, sky.mean) {
        let (left, top) = (index % across * edge, index / across * edge);
        let texel = |at: usize| picture.get(left + at % edge, top + at / edge).truncate();
        let texels: Vec<Vec3> = (0..edge * edge).map(texel).collect();
        let light: Vec3 = texels.iter().sum();
        let tolerance = TOLERANCE.max(NEGLIGIBLE * sky.mean * sky.texels as f32 / luminance(light));
        let target = Target { texels, light, dark: sky.mean / 16.0, tolerance };
        if let Some(first) = target.judge(blocks[index], codec, f32::INFINITY) {
            blocks[index] = target.annealed(target.aimed(first, codec)?, codec).block;
        }
    }
    Ok(())
}

impl Target {
    /// `None` if the block is not valid, or costs no less than `to_beat`.
    fn judge<C: BlockCodec>(&self, block: Block, codec: &C, to_beat: f32) -> Option<Attempt> {
        let decoded = &mut [Vec3::ZERO; MOST_TEXELS][..self.texels.len()];
        codec.decode(&block, decoded)?;
        let light: Vec3 = decoded.iter().sum();
        let ratio = luminance(light) / luminance(self.light);
        // A channel with next to no light has next to no say in the hue.
        let weights = self.light.max(Vec3::splat(self.light.max_element() / 8.0));
        let hue_error = C::HUE_WEIGHT * ((light - self.light * ratio) / weights).length();
        let light_error = (ratio - 1.0).abs().max(hue_error);
        let mut cost = LIGHT_WEIGHT * ((ratio - 1.0).abs() + hue_error);
        if cost < to_beat {
            let stops_off = |(found, wanted): (&Vec3, &Vec3)| {
                ((*found + self.dark) / (*wanted + self.dark))
                    .map(f32::log2)
                    .length_squared()
                    .powi(2)
            };
            // Fourth powers, because one texel that is far out shows more than many that are a little.
            let powers: f32 = decoded.iter().zip(&self.texels).map(stops_off).sum();
            cost += (powers / (9 * decoded.len()) as f32).sqrt().sqrt();
        }
        (cost < to_beat).then_some(Attempt { block, light, light_error, cost })
    }

    /// Only the texels that hold the light are aimed off, so the sky round them stays as it is.
    fn aimed(&self, mut best: Attempt, codec: &mut impl BlockCodec) -> Written<Attempt> {
        let (average, mut aim) = (luminance(self.light) / self.texels.len() as f32, Vec3::ONE);
        for tries in 0..MOST_TRIES {
            if best.light_error <= self.tolerance {
                break;
            }
            let aimed =
                |&texel: &Vec3| if luminance(texel) >= average { texel * aim } else { texel };
            let block = codec.encode(&self.texels.iter().map(aimed).collect::<Vec<_>>())?;
            let Some(attempt) = self.judge(block, codec, f32::INFINITY) else { break };
            // The steps shrink, so that it tries several roundings and does not swing between two.
            let missed = (self.light + self.dark) / (attempt.light + self.dark);
            aim *= missed.powf(1.0 / (1.0 + tries as f32 / 4.0));
            if attempt.cost < best.cost {
                best = attempt;
            }
        }
        Ok(best)
    }

    /// Simulated annealing: it flips a few bits at a time, and at first also takes changes that cost
    /// a little more, since the better blocks are seldom one step away.
    fn annealed(&self, mut best: Attempt, codec: &impl BlockCodec) -> Attempt {
        if best.light_error <= self.tolerance {
            return best;
        }
        let steps =
            MOST_STEPS.min((STEPS_PER_TOLERANCE * best.light_error / self.tolerance) as usize);
        let (mut now, mut random) = (best, 1u64);
        for step in 0..steps {
            // Knuth's generator. Its high bits are the good ones.
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let [.., chance, flips, a, b, c] = random.to_le_bytes();
            let bits = [a, b, c].into_iter().take(1 + usize::from(flips) % 3);
            let block =
                bits.fold(u128::from_le_bytes(now.block), |block, bit| block ^ 1 << (bit / 2));
            let heat = HEAT * (1.0 - step as f32 / steps as f32).powi(2);
            let slack = -heat * ((f32::from(chance) + 1.0) / 256.0).ln();
            now = self.judge(block.to_le_bytes(), codec, now.cost + slack).unwrap_or(now);
            if now.cost < best.cost {
                best = now;
            }
        }
        best
    }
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
