//! ASTC, from Arm's encoder.

use std::sync::{Mutex, MutexGuard, PoisonError};

use basisu::astc::decode::decode_block_hdr16;
use basisu::astc::unpack::unpack_block;
use ctt_astcenc::bindings::{
    astcenc_image, astcenc_type_ASTCENC_TYPE_F16, astcenc_type_ASTCENC_TYPE_U8,
};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};
use glam::Vec3;
use half::f16;

use super::keep_light::{Block, BlockCodec, SkyLight, keep_light};
use crate::io::formats::Written;
use crate::picture::{Format, Picture};

/// The idle encoders of one file. Making one takes longer than encoding a band.
#[derive(Default)]
pub struct Encoders(Mutex<Vec<Context>>);

impl Encoders {
    fn idle(&self) -> MutexGuard<'_, Vec<Context>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The picture is RGBA bytes or halves, in whole blocks.
    pub fn compress(&self, picture: &Picture, edge: usize, sky: SkyLight) -> Written<Vec<u8>> {
        let is_hdr = picture.format().is_hdr();
        let idle = self.idle().pop();
        let mut context = idle.map_or_else(|| new_context(edge as u32, is_hdr), Ok)?;
        let mut blocks = encode(&mut context, picture.clone(), edge)?;
        if is_hdr {
            keep_light(picture, &mut blocks, sky, &mut HdrBlocks { context: &mut context, edge })?;
        }
        self.idle().push(context);
        Ok(blocks.into_flattened())
    }
}

struct HdrBlocks<'a> {
    context: &'a mut Context,
    edge: usize,
}

impl BlockCodec for HdrBlocks<'_> {
    /// A block that spans a sky and its sun has their colours only in steps of 9% or more, so
    /// asking for the hue as well would lose the light.
    const HUE_WEIGHT: f32 = 0.2;

    fn edge(&self) -> usize {
        self.edge
    }

    fn encode(&mut self, texels: &[Vec3]) -> Written<Block> {
        let block = Picture::new(self.edge, self.edge, Format::RgbaHalf)?;
        let block = block.painted(|x, y| texels[y * self.edge + x].extend(1.0));
        Ok(encode(self.context, block, self.edge)?[0])
    }

    fn decode(&self, block: &Block, texels: &mut [Vec3]) -> Option<()> {
        let (edge, mut halves) = (self.edge as u32, [[0; 4]; 64]);
        decode_block_hdr16(&unpack_block(block, edge, edge)?, edge, edge, &mut halves)?;
        for (texel, halves) in texels.iter_mut().zip(halves) {
            let [red, green, blue, alpha] = halves.map(|bits| f16::from_bits(bits).to_f32());
            *texel = Some(Vec3::new(red, green, blue))
                .filter(|it| alpha == 1.0 && it.min_element() >= 0.0)?;
        }
        Some(())
    }
}

fn new_context(edge: u32, is_hdr: bool) -> Written<Context> {
    let profile = if is_hdr { Profile::HdrRgbLdrA } else { Profile::LdrSrgb };
    // The flag leaves out the tables that only other encoders' blocks need.
    let config = config_init(profile, edge, edge, 1, Preset::Fast, Flags::SELF_DECOMPRESS_ONLY)?;
    Ok(Context::new(&config)?)
}

fn encode(context: &mut Context, mut picture: Picture, edge: usize) -> Written<Vec<Block>> {
    let (width, height, is_hdr) = (picture.width(), picture.height(), picture.format().is_hdr());
    let mut slices = [picture.bytes_mut().as_mut_ptr().cast()];
    let mut image = astcenc_image {
        dim_x: width as u32,
        dim_y: height as u32,
        dim_z: 1,
        data_type: if is_hdr {
            astcenc_type_ASTCENC_TYPE_F16
        } else {
            astcenc_type_ASTCENC_TYPE_U8
        },
        data: slices.as_mut_ptr(),
    };
    let mut blocks = vec![Block::default(); width / edge * (height / edge)];
    context.compress(&mut image, Swizzle::IDENTITY, blocks.as_flattened_mut())?;
    context.compress_reset()?;
    Ok(blocks)
}
