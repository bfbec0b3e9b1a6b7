//! How GPU textures pack their texels, and how to unpack them. The codecs are libraries'.

use dds::{
    Channels, ColorFormat, DecodeOptions, Format as Dxgi, ImageViewMut, PixelInfo, Precision, Size,
};
use half::f16;
use rayon::prelude::*;

use crate::io::Problem;
use crate::picture::{Format, Picture};

/// Decodes one 4 by 4 block to texels whose bytes are blue, green, red and alpha.
type EtcDecoder = fn(&[u8], &mut [u32]);

#[derive(Clone, Copy, Debug)]
pub(super) enum Packing {
    /// One that Direct3D has too, which is nearly all of them.
    Dxgi(Dxgi),
    Rgb16,
    RgbHalf,
    /// With the bytes in a block.
    Etc(EtcDecoder, usize),
}

impl Packing {
    pub const ETC2_RGB: Self = Self::Etc(texture2ddecoder::decode_etc2_rgb_block, 8);
    pub const ETC2_RGBA1: Self = Self::Etc(texture2ddecoder::decode_etc2_rgba1_block, 8);
    pub const ETC2_RGBA8: Self = Self::Etc(texture2ddecoder::decode_etc2_rgba8_block, 16);

    /// Vulkan and OpenGL number ASTC's block sizes in the same order.
    pub fn astc(index: u32) -> Option<Self> {
        use Dxgi::*;
        let sizes = [
            ASTC_4X4_UNORM,
            ASTC_5X4_UNORM,
            ASTC_5X5_UNORM,
            ASTC_6X5_UNORM,
            ASTC_6X6_UNORM,
            ASTC_8X5_UNORM,
            ASTC_8X6_UNORM,
            ASTC_8X8_UNORM,
            ASTC_10X5_UNORM,
            ASTC_10X6_UNORM,
            ASTC_10X8_UNORM,
            ASTC_10X10_UNORM,
            ASTC_12X10_UNORM,
            ASTC_12X12_UNORM,
        ];
        sizes.get(index as usize).copied().map(Self::Dxgi)
    }

    /// The format that it unpacks to.
    pub fn format(self) -> Format {
        match self {
            Self::Dxgi(packed) => match packed.precision() {
                Precision::U8 => Format::Rgb8,
                Precision::U16 => Format::Rgb16,
                Precision::F32 => Format::RgbFloat,
            }
            .with_alpha(matches!(packed.channels(), Channels::Rgba | Channels::Alpha)),
            Self::Rgb16 => Format::Rgb16,
            Self::RgbHalf => Format::RgbFloat,
            Self::Etc(..) => Format::Rgba8,
        }
    }

    /// A block's width, height and bytes. Plain texels are blocks of one.
    fn block(self) -> Result<[usize; 3], Problem> {
        Ok(match self {
            Self::Dxgi(packed) => match PixelInfo::from(packed) {
                PixelInfo::Fixed { bytes_per_pixel } => [1, 1, bytes_per_pixel].map(usize::from),
                PixelInfo::Block(block) => {
                    [block.size().0, block.size().1, block.bytes_per_block()].map(usize::from)
                }
                PixelInfo::BiPlanar(_) => {
                    return Err(Problem::Unsupported(format!("the video format {packed:?}")));
                }
            },
            Self::Rgb16 | Self::RgbHalf => [1, 1, 6],
            Self::Etc(_, bytes) => [4, 4, bytes],
        })
    }

    /// The bytes in one row of blocks, and the number of such rows.
    pub fn rows(self, width: usize, height: usize) -> Result<(usize, usize), Problem> {
        let [block_width, block_height, bytes] = self.block()?;
        Ok((width.div_ceil(block_width) * bytes, height.div_ceil(block_height)))
    }

    /// Unpacks one picture whose rows of blocks are `pitch` bytes apart. The caller checks its length.
    pub fn unpack(
        self,
        data: &[u8],
        pitch: usize,
        width: usize,
        height: usize,
    ) -> Result<Picture, Problem> {
        let mut picture = Picture::new(width, height, self.format())?;
        let band_bytes = picture.row_bytes() * self.block()?[1];
        let bands = picture.bytes_mut().par_chunks_mut(band_bytes).zip(data.par_chunks(pitch));
        bands
            .with_min_len(16)
            .try_for_each(|(texels, packed)| self.unpack_band(packed, width, texels))?;
        Ok(picture)
    }

    fn unpack_band(
        self,
        mut packed: &[u8],
        width: usize,
        texels: &mut [u8],
    ) -> Result<(), Problem> {
        let format = self.format();
        match self {
            Self::Dxgi(packing) => {
                let color = ColorFormat::new(
                    if format.has_alpha() { Channels::Rgba } else { Channels::Rgb },
                    packing.precision(),
                );
                let size = Size::new(width as u32, (texels.len() / format.bytes() / width) as u32);
                let view = ImageViewMut::new(texels, size, color)
                    .ok_or_else(|| Problem::damaged("a row has the wrong length"))?;
                dds::decode(&mut packed, view, packing, &DecodeOptions::default())
                    .map_err(Problem::damaged)?;
            }
            Self::Rgb16 => texels.copy_from_slice(&packed[..texels.len()]),
            Self::RgbHalf => {
                let pairs = bytemuck::cast_slice_mut::<u8, f32>(texels)
                    .iter_mut()
                    .zip(packed.as_chunks().0);
                pairs.for_each(|(value, &bytes)| *value = f16::from_le_bytes(bytes).into());
            }
            Self::Etc(decode, bytes) => {
                let mut block = [0; 16];
                for (left, packed) in (0..width).step_by(4).zip(packed.chunks_exact(bytes)) {
                    decode(packed, &mut block);
                    for (row, decoded) in
                        texels.as_chunks_mut().0.chunks_exact_mut(width).zip(block.chunks(4))
                    {
                        for (texel, bgra) in row[left..].iter_mut().zip(decoded) {
                            let [b, g, r, a] = bgra.to_le_bytes();
                            *texel = [r, g, b, a];
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
