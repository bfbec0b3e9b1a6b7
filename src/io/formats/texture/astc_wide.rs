//! The ASTC blocks that can span from a sky to its sun, by the Khronos Data Format Specification.

use std::sync::LazyLock;

use basisu::astc::decode::decode_block_hdr16;
use basisu::astc::dequant::{dequant_bise_endpoint, dequant_bise_weight};
use basisu::astc::half::qlog16_to_half;
use basisu::astc::pack::pack_astc_block;
use basisu::astc::unpack::{LogAstcBlock, ise_levels, unpack_block};
use glam::Vec3A;
use half::f16;

use super::keep_light::{Block, BlockCodec};
use super::wide_block::{Form, Lights, MOST_TEXELS, WideBlock};

/// The endpoint mode of HDR colours. With the top bits of both blues set, it holds them directly.
const HDR_RGB: u8 = 11;
const IS_DIRECT: u32 = 0x80;

/// A grid's width and height, and the specification's numbers for its ranges of weights and of
/// endpoints. Each has as many weights as leave the endpoints all 256 values, or 192 (range 19).
type Grid = ([u32; 2], u32, u32);
const GRIDS: [Grid; 17] = [
    ([4, 4], 7, 20),
    ([4, 4], 8, 19),
    ([5, 4], 5, 20),
    ([4, 5], 5, 20),
    ([5, 5], 3, 20),
    ([6, 4], 4, 20),
    ([4, 6], 4, 20),
    ([6, 5], 2, 20),
    ([5, 6], 2, 20),
    ([6, 6], 1, 20),
    ([7, 5], 1, 20),
    ([5, 7], 1, 20),
    ([8, 5], 1, 19),
    ([5, 8], 1, 19),
    ([8, 7], 0, 20),
    ([7, 8], 0, 20),
    ([8, 8], 0, 19),
];

static LIGHTS: LazyLock<Lights> = LazyLock::new(|| {
    Lights::new(|code| f16::from_bits(qlog16_to_half(code.into()).min(f16::MAX.to_bits())).to_f32())
});

pub struct WideBlocks {
    edge: u32,
    forms: Vec<Form>,
    grids: Vec<Grid>,
}

impl WideBlocks {
    pub fn new(edge: u32) -> Self {
        let fits = |(size, ..): &Grid| size.iter().all(|&side| side <= edge);
        let grids: Vec<Grid> = GRIDS.into_iter().filter(fits).collect();
        Self { edge, forms: grids.iter().map(|&grid| form(edge, grid)).collect(), grids }
    }
}

fn form(edge: u32, ([width, height], weight_range, endpoint_range): Grid) -> Form {
    // The specification's "weight infill": a texel's place in the grid, in sixteenths.
    let place = |at: u32, side: u32| ((1024 + edge / 2) / (edge - 1) * at * (side - 1) + 32) >> 6;
    let taps = |texel: u32| {
        let (x, y) = (place(texel % edge, width), place(texel / edge, height));
        let (first, across, down) = (y / 16 * width + x / 16, x % 16, y % 16);
        let both = (across * down + 8) >> 4;
        [
            (0, 16 + both - across - down),
            (1, across - both),
            (width, down - both),
            (width + 1, both),
        ]
        .map(|(step, share)| (if share > 0 { first + step } else { 0 } as u8, share as u8))
    };
    let codes = |channel| endpoints(endpoint_range, channel).iter().map(|it| it.0).collect();
    Form {
        grid: (width * height) as usize,
        taps: (0..edge * edge).map(taps).collect(),
        weights: weights(weight_range).iter().map(|it| it.0).collect(),
        codes: [0, 1, 2].map(codes),
    }
}

/// Each value that a weight can have, in rising order, with the symbol that stands for it.
fn weights(range: u32) -> Vec<(u8, u8)> {
    let with_value = |symbol| (dequant_bise_weight(symbol, range) as u8, symbol as u8);
    let mut all: Vec<_> = (0..ise_levels(range)).map(with_value).collect();
    all.sort();
    all
}

/// The same for the codes of one channel. Blue has a bit less than the others.
fn endpoints(range: u32, channel: usize) -> Vec<(u16, u8)> {
    let with_code = |symbol| {
        let value = dequant_bise_endpoint(symbol, range);
        let code = if channel == 2 { value.checked_sub(IS_DIRECT)? << 9 } else { value << 8 };
        Some((code as u16, symbol as u8))
    };
    let mut all: Vec<_> = (0..ise_levels(range)).filter_map(with_code).collect();
    all.sort();
    all
}

impl BlockCodec for WideBlocks {
    fn edge(&self) -> usize {
        self.edge as usize
    }

    fn lights(&self) -> &Lights {
        &LIGHTS
    }

    fn forms(&self) -> &[Form] {
        &self.forms
    }

    fn pack(&self, form: usize, block: &WideBlock) -> Option<Block> {
        let ([grid_width, grid_height], weight_ise_range, endpoint_ise_range) = self.grids[form];
        let (weights, mut symbols) = (weights(weight_ise_range), [0; 18]);
        for (channel, pair) in symbols.chunks_mut(2).take(3).enumerate() {
            let endpoints = endpoints(endpoint_ise_range, channel);
            pair.copy_from_slice(
                &[block.dark, block.bright].map(|it| endpoints[it[channel] as usize].1),
            );
        }
        pack_astc_block(&LogAstcBlock {
            solid_color_flag_ldr: false,
            solid_color_flag_hdr: false,
            solid_color: [0; 4],
            grid_width,
            grid_height,
            dual_plane: false,
            weight_ise_range,
            endpoint_ise_range,
            color_component_selector: 0,
            num_partitions: 1,
            partition_id: 0,
            color_endpoint_modes: [HDR_RGB, 0, 0, 0],
            weights: block.weights.map(|place| weights[usize::from(place)].1),
            endpoints: symbols,
        })
    }

    fn decode(&self, block: &Block, texels: &mut [Vec3A]) -> Option<()> {
        let (edge, mut halves) = (self.edge, [[0; 4]; MOST_TEXELS]);
        decode_block_hdr16(&unpack_block(block, edge, edge)?, edge, edge, &mut halves)?;
        for (texel, [red, green, blue, _]) in texels.iter_mut().zip(halves) {
            *texel = [red, green, blue].map(|bits| f16::from_bits(bits).to_f32()).into();
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use glam::IVec3;

    use super::*;

    #[test]
    fn every_form_decodes_to_what_the_search_expects_of_it() {
        for codec in [4, 6, 8].map(WideBlocks::new) {
            for (index, form) in codec.forms.iter().enumerate() {
                let weights = std::array::from_fn(|at| (at * at / 3 % form.weights.len()) as u8);
                let block = WideBlock {
                    dark: IVec3::new(70, 81, 44),
                    bright: IVec3::new(180, 175, 83),
                    weights,
                };
                let mut decoded = vec![Vec3A::ZERO; form.taps.len()];
                codec.decode(&codec.pack(index, &block).unwrap(), &mut decoded).unwrap();
                let blends = form.blends(&block);
                let expected = form.texels(&block, &blends).map(|codes| LIGHTS.of(codes));
                assert!(expected.eq(decoded), "{:?}", codec.grids[index]);
            }
        }
    }
}
