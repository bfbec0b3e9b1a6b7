//! From a picture to the bytes that a GPU reads.

use block_compression::{BC7Settings, CompressionVariant, encode};

use super::bc6h;
use super::keep_light::SkyLight;
use crate::io::encoding::as_linear_integers;
use crate::io::formats::contents::band_rows;
use crate::io::formats::{Contents, TexelCoding, Written};
use crate::picture::{Format, Picture};

/// Every block compression that we write has blocks of this length.
pub const BLOCK_BYTES: usize = 16;

/// The length of a picture of this size, once packed.
pub fn packed_bytes(coding: TexelCoding, width: usize, height: usize) -> usize {
    let edge = coding.block_edge();
    let bytes = if edge > 1 { BLOCK_BYTES } else { coding.format(true, true).bytes() };
    width.div_ceil(edge) * height.div_ceil(edge) * bytes
}

/// Packs the pictures of one file.
pub struct Packer<'a> {
    contents: &'a Contents<'a>,
    is_opaque: bool,
    #[cfg(feature = "astc")]
    astc: super::astc::Encoders,
}

impl<'a> Packer<'a> {
    pub fn new(contents: &'a Contents<'a>) -> Self {
        let minds_alpha = contents.format.has_alpha() && contents.coding == TexelCoding::Bc7;
        let is_opaque = !(minds_alpha && contents.levels[0].iter().any(Picture::has_transparency));
        Self {
            contents,
            is_opaque,
            #[cfg(feature = "astc")]
            astc: Default::default(),
        }
    }

    /// Packs a picture in bands, has `finish` work on each, and gives them to `write` in order.
    pub fn pack(
        &self,
        picture: &Picture,
        finish: impl Fn(Vec<u8>) -> Vec<u8> + Sync,
        write: impl FnMut(Vec<u8>) -> Written + Send,
    ) -> Written {
        let texels = picture.width() * picture.height() * self.contents.levels[0].len();
        let sky = SkyLight { mean: self.contents.mean, texels };
        let rows = band_rows(picture, self.contents.coding.block_edge());
        self.contents.each_band(
            picture,
            rows,
            |band, _| Ok(finish(self.pack_band(&band, sky)?)),
            write,
        )
    }

    fn pack_band(&self, band: &Picture, sky: SkyLight) -> Written<Vec<u8>> {
        let coding = self.contents.coding;
        let as_is = |format| band.converted(format).bytes().into();
        let in_blocks = |format| unsigned(whole_blocks(band, format, coding.block_edge()));
        Ok(match coding {
            TexelCoding::Eight => as_is(Format::Rgba8),
            TexelCoding::Sixteen => band.mapped(Format::Rgba16, as_linear_integers).bytes().into(),
            TexelCoding::Half => as_is(Format::RgbaHalf),
            TexelCoding::Float => as_is(Format::RgbaFloat),
            TexelCoding::Rgb9e5 => as_is(Format::Rgb9e5),
            TexelCoding::Bc6h => bc6h::compress(&in_blocks(Format::RgbaHalf), sky),
            TexelCoding::Bc7 => self.compress_bc7(&in_blocks(Format::Rgba8)),
            #[cfg(feature = "astc")]
            TexelCoding::Astc | TexelCoding::Astc6 | TexelCoding::Astc8 => {
                let format = self.contents.format.with_alpha(true);
                self.astc.compress(&in_blocks(format), coding.block_edge(), sky)?
            }
            #[cfg(not(feature = "astc"))]
            TexelCoding::Astc | TexelCoding::Astc6 | TexelCoding::Astc8 => {
                return Err("this build has no ASTC encoder".into());
            }
            TexelCoding::GainMap => return Err("a texture has no gain map".into()),
        })
    }

    fn compress_bc7(&self, band: &Picture) -> Vec<u8> {
        let settings = if self.is_opaque {
            BC7Settings::opaque_ultra_fast()
        } else {
            BC7Settings::alpha_very_fast()
        };
        let mut blocks = vec![0; packed_bytes(TexelCoding::Bc7, band.width(), band.height())];
        let (width, height) = (band.width() as u32, band.height() as u32);
        let variant = CompressionVariant::BC7(settings);
        encode::compress_rgba8(variant, band.bytes(), &mut blocks, width, height, 4 * width);
        blocks
    }
}

/// The picture in `format`. Blocks that overhang it, as in the smallest levels, repeat its last texels.
fn whole_blocks(picture: &Picture, format: Format, edge: usize) -> Picture {
    let (width, height) = (picture.width(), picture.height());
    if width.is_multiple_of(edge) && height.is_multiple_of(edge) {
        return picture.converted(format);
    }
    Picture::zeroed(width.next_multiple_of(edge), height.next_multiple_of(edge), format)
        .painted(|x, y| picture.get(x.min(width - 1), y.min(height - 1)))
}

/// The encoders read halves by their bits, and would take a negative zero for the brightest light.
fn unsigned(mut picture: Picture) -> Picture {
    if picture.format() == Format::RgbaHalf {
        for half in bytemuck::cast_slice_mut::<u8, i16>(picture.bytes_mut()) {
            *half = (*half).max(0);
        }
    }
    picture
}
