//! BC6H. A library encodes the picture, and the few blocks whose light it gets wrong are made here.

use block_compression::decode::decode_block_bc6h_float;
use block_compression::{BC6HSettings, CompressionVariant, encode};
use glam::{UVec3, Vec3};
use half::f16;

use super::keep_light::{Block, BlockCodec, SkyLight, keep_light};
use crate::color::{HALF_MAX, luminance};
use crate::io::formats::Written;
use crate::picture::Picture;

/// The mode with one pair of 10-bit endpoints, which alone can span from a sky to its sun.
const WIDE_MODE: u128 = 0b00011;
/// How far each index lies from the first endpoint to the second, in 64ths.
const WEIGHTS: [u32; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];

/// The picture is RGBA halves, in whole blocks.
pub fn compress(picture: &Picture, sky: SkyLight) -> Written<Vec<u8>> {
    let (width, height) = (picture.width() as u32, picture.height() as u32);
    let mut blocks = vec![Block::default(); picture.width() * picture.height() / 16];
    let variant = CompressionVariant::BC6H(BC6HSettings::very_fast());
    let halves = bytemuck::cast_slice(picture.bytes());
    encode::compress_rgba16(variant, halves, blocks.as_flattened_mut(), width, height, 4 * width);
    keep_light(picture, &mut blocks, sky, &mut Bc6h)?;
    Ok(blocks.into_flattened())
}

struct Bc6h;

impl BlockCodec for Bc6h {
    const HUE_WEIGHT: f32 = 0.7;

    fn edge(&self) -> usize {
        4
    }

    fn encode(&mut self, texels: &[Vec3]) -> Written<Block> {
        Ok(wide_block(texels))
    }

    /// A block of a reserved mode decodes to black, which is never the better one.
    fn decode(&self, block: &Block, texels: &mut [Vec3]) -> Option<()> {
        decode_block_bc6h_float(block, bytemuck::cast_slice_mut(texels), 4 * 3, false);
        Some(())
    }
}

/// A block whose endpoints are its darkest and brightest texels.
fn wide_block(texels: &[Vec3]) -> Block {
    let mut order: Vec<usize> = (0..texels.len()).collect();
    order.sort_by(|&a, &b| luminance(texels[b]).total_cmp(&luminance(texels[a])));
    let (brightest, darkest) = (texels[order[0]], texels[order[order.len() - 1]]);
    let mut ends = [darkest, brightest].map(endpoint);
    let palette = WEIGHTS.map(|weight| color_between(ends, weight));

    // From the brightest down, each texel makes up for some of what those before it missed.
    let (mut indices, mut owed) = ([0; 16], 0.0);
    for at in order {
        let own = luminance(texels[at]);
        let wanted = own + f32::clamp(owed, -own / 4.0, own / 4.0);
        let distance = |index: &usize| (luminance(palette[*index]) - wanted).abs();
        indices[at] = (0..16).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
        owed += own - luminance(palette[indices[at]]);
    }
    // The first index has no top bit, so the endpoints swap if it would need one.
    if indices[0] >= 8 {
        ends.reverse();
        indices = indices.map(|index| 15 - index);
    }

    let channels = ends.into_iter().flat_map(|end| end.to_array()).map(|value| (value.into(), 10));
    let indices = (0..16).map(|at| (indices[at] as u128, if at == 0 { 3 } else { 4 }));
    let fields = [(WIDE_MODE, 5)].into_iter().chain(channels).chain(indices);
    fields.rfold(0, |bits: u128, (value, length)| bits << length | value).to_le_bytes()
}

/// An endpoint of e decodes to the half float whose bits are 31 e + 15.
fn endpoint(color: Vec3) -> UVec3 {
    let nearest = |light: f32| u32::from(f16::from_f32(light.clamp(0.0, HALF_MAX)).to_bits()) / 31;
    color.to_array().map(nearest).into()
}

/// The decoder's own arithmetic, from Direct3D 11's specification.
fn color_between(ends: [UVec3; 2], weight: u32) -> Vec3 {
    let [first, second] = ends.map(|end| {
        end.map(|value| match value {
            0 => 0,
            1023 => 0xffff,
            _ => (value << 6) + 32,
        })
    });
    let bits = (first * (64 - weight) + second * weight + 32) / 64 * 31 / 64;
    bits.to_array().map(|bits| f16::from_bits(bits as u16).to_f32()).into()
}
