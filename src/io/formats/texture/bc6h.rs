//! BC6H. A library encodes the picture, and the few blocks whose light it gets wrong are made here.

use std::sync::LazyLock;

use block_compression::decode::decode_block_bc6h_float;
use block_compression::{BC6HSettings, CompressionVariant, encode};
use glam::{Vec3, Vec3A};
use half::f16;

use super::keep_light::{Block, BlockCodec, SkyLight, keep_light};
use super::wide_block::{Form, Lights, WideBlock};
use crate::picture::Picture;

/// The mode with one pair of 10-bit endpoints, which alone can span from a sky to its sun.
const WIDE_MODE: u128 = 0b00011;
/// How far each index lies from the first endpoint to the second, in 64ths.
const WEIGHTS: [u8; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];

/// The picture is RGBA halves, in whole blocks.
pub fn compress(picture: &Picture, sky: SkyLight) -> Vec<u8> {
    let (width, height) = (picture.width() as u32, picture.height() as u32);
    let mut blocks = vec![Block::default(); picture.width() * picture.height() / 16];
    let variant = CompressionVariant::BC6H(BC6HSettings::very_fast());
    let halves = bytemuck::cast_slice(picture.bytes());
    encode::compress_rgba16(variant, halves, blocks.as_flattened_mut(), width, height, 4 * width);
    keep_light(picture, &mut blocks, sky, &*CODEC);
    blocks.into_flattened()
}

struct Bc6h {
    lights: Lights,
    form: Form,
}

/// The decoder's own arithmetic, from Direct3D 11's specification.
static CODEC: LazyLock<Bc6h> = LazyLock::new(|| {
    let code = |endpoint: u16| match endpoint {
        0 => 0,
        1023 => u16::MAX,
        _ => (endpoint << 6) + 32,
    };
    Bc6h {
        lights: Lights::new(|code| f16::from_bits((u32::from(code) * 31 / 64) as u16).to_f32()),
        form: Form {
            grid: 16,
            taps: (0..16).map(|at| [(at, 16), (0, 0), (0, 0), (0, 0)]).collect(),
            weights: WEIGHTS.into(),
            codes: std::array::from_fn(|_| (0..1024).map(code).collect()),
        },
    }
});

impl BlockCodec for Bc6h {
    fn edge(&self) -> usize {
        4
    }

    fn lights(&self) -> &Lights {
        &self.lights
    }

    fn forms(&self) -> &[Form] {
        std::slice::from_ref(&self.form)
    }

    fn pack(&self, _: usize, block: &WideBlock) -> Option<Block> {
        // The first index has no top bit, so the endpoints swap if it would need one.
        let is_swapped = block.weights[0] >= 8;
        let ends = if is_swapped { [block.bright, block.dark] } else { [block.dark, block.bright] };
        let index = |at: usize| if is_swapped { 15 - block.weights[at] } else { block.weights[at] };

        let channels = ends.into_iter().flat_map(|end| end.to_array()).map(|it| (it as u128, 10));
        let indices = (0..16).map(|at| (index(at).into(), if at == 0 { 3 } else { 4 }));
        let fields = [(WIDE_MODE, 5)].into_iter().chain(channels).chain(indices);
        Some(fields.rfold(0, |bits: u128, (value, length)| bits << length | value).to_le_bytes())
    }

    fn decode(&self, block: &Block, texels: &mut [Vec3A]) -> Option<()> {
        let mut decoded = [Vec3::ZERO; 16];
        decode_block_bc6h_float(block, bytemuck::cast_slice_mut(&mut decoded), 4 * 3, false);
        texels.copy_from_slice(&decoded.map(Vec3A::from));
        Some(())
    }
}
