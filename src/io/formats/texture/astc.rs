//! ASTC, from Arm's encoder.

use ctt_astcenc::bindings::{
    astcenc_image, astcenc_type_ASTCENC_TYPE_F16, astcenc_type_ASTCENC_TYPE_U8,
};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle, config_init};

use super::Unpacker;
use super::keep_light::{Block, keep_light};
use crate::io::formats::Written;
use crate::picture::{Format, Picture};

/// The picture is RGBA bytes or halves, in whole blocks.
pub fn compress(picture: &Picture, edge: usize, mean: f32) -> Written<Vec<u8>> {
    let is_hdr = picture.format().is_hdr();
    let profile = if is_hdr { Profile::HdrRgbLdrA } else { Profile::LdrSrgb };
    let config = config_init(profile, edge as u32, edge as u32, 1, Preset::Fast, Flags::empty())?;
    let mut context = Context::new(&config)?;
    let mut blocks = encode(&mut context, picture.clone(), edge)?;
    if is_hdr {
        keep_light(picture, &mut blocks, Unpacker::AstcHdr([edge as u8; 2]), mean, |texels| {
            let block = Picture::zeroed(edge, edge, Format::RgbaHalf);
            let block = block.painted(|x, y| texels[y * edge + x].extend(1.0));
            Ok(encode(&mut context, block, edge)?[0])
        })?;
    }
    Ok(blocks.into_flattened())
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
