//! ASTC, from Arm's encoder.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use ctt_astcenc::bindings::{
    astcenc_image, astcenc_type_ASTCENC_TYPE_F16, astcenc_type_ASTCENC_TYPE_U8,
};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};

use super::astc_wide::WideBlocks;
use super::keep_light::{Block, SkyLight, keep_light};
use crate::io::formats::Written;
use crate::picture::Picture;

/// The encoders of one file.
#[derive(Default)]
pub struct Encoders {
    /// Making one takes longer than encoding a band.
    idle: Mutex<Vec<Context>>,
    wide: OnceLock<WideBlocks>,
}

impl Encoders {
    fn idle(&self) -> MutexGuard<'_, Vec<Context>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The picture is RGBA bytes or halves, in whole blocks.
    pub fn compress(&self, picture: &Picture, edge: usize, sky: SkyLight) -> Written<Vec<u8>> {
        let is_hdr = picture.format().is_hdr();
        let idle = self.idle().pop();
        let mut context = idle.map_or_else(|| new_context(edge as u32, is_hdr), Ok)?;
        let mut blocks = encode(&mut context, picture.clone(), edge)?;
        self.idle().push(context);
        if is_hdr {
            let wide = self.wide.get_or_init(|| WideBlocks::new(edge as u32));
            keep_light(picture, &mut blocks, sky, wide);
        }
        Ok(blocks.into_flattened())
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
