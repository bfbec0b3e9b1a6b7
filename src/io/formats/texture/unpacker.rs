//! From a texture's bytes to a picture. The codecs are libraries'.

use basisu::astc::decode::decode_block_hdr16;
use basisu::astc::unpack::unpack_block;
use block_compression::decode::decode_block_bc6h;
use dds::{
    Channels, ColorFormat, DecodeOptions, Format as Dxgi, ImageViewMut, PixelInfo, Precision, Size,
};
use half::f16;
use rayon::prelude::*;

use crate::io::Problem;
use crate::picture::{Format, Picture};
use crate::sky::BlockFormat;

/// ASTC's block sizes, in the order in which both Vulkan and OpenGL number them.
pub const ASTC_BLOCKS: [([u8; 2], Dxgi); 14] = [
    ([4, 4], Dxgi::ASTC_4X4_UNORM),
    ([5, 4], Dxgi::ASTC_5X4_UNORM),
    ([5, 5], Dxgi::ASTC_5X5_UNORM),
    ([6, 5], Dxgi::ASTC_6X5_UNORM),
    ([6, 6], Dxgi::ASTC_6X6_UNORM),
    ([8, 5], Dxgi::ASTC_8X5_UNORM),
    ([8, 6], Dxgi::ASTC_8X6_UNORM),
    ([8, 8], Dxgi::ASTC_8X8_UNORM),
    ([10, 5], Dxgi::ASTC_10X5_UNORM),
    ([10, 6], Dxgi::ASTC_10X6_UNORM),
    ([10, 8], Dxgi::ASTC_10X8_UNORM),
    ([10, 10], Dxgi::ASTC_10X10_UNORM),
    ([12, 10], Dxgi::ASTC_12X10_UNORM),
    ([12, 12], Dxgi::ASTC_12X12_UNORM),
];
const MOST_TEXELS_IN_A_BLOCK: usize = 12 * 12;

/// What decodes a texture's texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unpacker {
    /// They are in one of our formats already.
    Copy(Format),
    /// The `dds` crate, which knows all that Direct3D does.
    Dxgi(Dxgi),
    Bc6h {
        is_signed: bool,
    },
    Etc2Rgb8,
    Etc2Rgb8A1,
    Etc2Rgba8,
    /// With its blocks' width and height.
    AstcHdr([u8; 2]),
}

impl From<Dxgi> for Unpacker {
    /// The `dds` crate would widen the small HDR formats to floats.
    fn from(format: Dxgi) -> Self {
        match format {
            Dxgi::R16G16B16A16_FLOAT => Self::Copy(Format::RgbaHalf),
            Dxgi::R9G9B9E5_SHAREDEXP => Self::Copy(Format::Rgb9e5),
            Dxgi::R11G11B10_FLOAT => Self::Copy(Format::Rg11b10),
            Dxgi::BC6H_UF16 => Self::Bc6h { is_signed: false },
            Dxgi::BC6H_SF16 => Self::Bc6h { is_signed: true },
            other => Self::Dxgi(other),
        }
    }
}

impl Unpacker {
    /// KTX has one number for both kinds of ASTC, so only the blocks can tell which a file holds.
    pub fn for_blocks(self, faces: &[&[u8]]) -> Self {
        /// The endpoint modes that hold HDR.
        const HDR_MODES: [u8; 6] = [2, 3, 7, 11, 14, 15];
        let Some(BlockFormat::Astc([width, height])) = self.block_format() else { return self };
        let is_hdr = |block: &[u8; 16]| {
            unpack_block(block, width.into(), height.into()).is_some_and(|block| {
                let modes = block.color_endpoint_modes.iter().take(block.num_partitions as usize);
                block.solid_color_flag_hdr || modes.into_iter().any(|mode| HDR_MODES.contains(mode))
            })
        };
        let has_hdr = faces.iter().any(|face| face.as_chunks().0.par_iter().any(is_hdr));
        if has_hdr { Self::AstcHdr([width, height]) } else { self }
    }

    /// The format that it unpacks to.
    pub fn format(self) -> Format {
        match self {
            Self::Copy(format) => format,
            Self::Dxgi(packed) => match packed.precision() {
                Precision::U8 => Format::Rgb8,
                Precision::U16 => Format::Rgb16,
                Precision::F32 => Format::RgbFloat,
            }
            .with_alpha(matches!(packed.channels(), Channels::Rgba | Channels::Alpha)),
            Self::Bc6h { .. } => Format::RgbHalf,
            Self::Etc2Rgb8 | Self::Etc2Rgb8A1 | Self::Etc2Rgba8 => Format::Rgba8,
            Self::AstcHdr(_) => Format::RgbaHalf,
        }
    }

    /// The compression, if it is one that a GPU can show as it is.
    pub fn block_format(self) -> Option<BlockFormat> {
        Some(match self {
            Self::Dxgi(Dxgi::BC1_UNORM) => BlockFormat::Bc1,
            Self::Dxgi(Dxgi::BC2_UNORM) => BlockFormat::Bc2,
            Self::Dxgi(Dxgi::BC3_UNORM) => BlockFormat::Bc3,
            Self::Dxgi(Dxgi::BC7_UNORM) => BlockFormat::Bc7,
            Self::Dxgi(other) => BlockFormat::Astc(ASTC_BLOCKS.iter().find(|it| it.1 == other)?.0),
            Self::Bc6h { is_signed: false } => BlockFormat::Bc6h,
            Self::Etc2Rgb8 => BlockFormat::Etc2Rgb8,
            Self::Etc2Rgb8A1 => BlockFormat::Etc2Rgb8A1,
            Self::Etc2Rgba8 => BlockFormat::Etc2Rgba8,
            Self::AstcHdr(block) => BlockFormat::AstcHdr(block),
            Self::Copy(_) | Self::Bc6h { is_signed: true } => return None,
        })
    }

    /// A block's width, height and bytes. Plain texels are blocks of one.
    pub fn block(self) -> Result<[usize; 3], Problem> {
        Ok(match self {
            Self::Copy(format) => [1, 1, format.bytes()],
            Self::Dxgi(packed) => match PixelInfo::from(packed) {
                PixelInfo::Fixed { bytes_per_pixel } => [1, 1, bytes_per_pixel].map(usize::from),
                PixelInfo::Block(block) => {
                    [block.size().0, block.size().1, block.bytes_per_block()].map(usize::from)
                }
                PixelInfo::BiPlanar(_) => {
                    return Err(Problem::Unsupported(format!("the video format {packed:?}")));
                }
            },
            Self::Etc2Rgb8 | Self::Etc2Rgb8A1 => [4, 4, 8],
            Self::Bc6h { .. } | Self::Etc2Rgba8 => [4, 4, 16],
            Self::AstcHdr([width, height]) => [width.into(), height.into(), 16],
        })
    }

    /// The bytes in one row of blocks, and the number of such rows.
    pub fn rows(self, width: usize, height: usize) -> Result<(usize, usize), Problem> {
        let [block_width, block_height, bytes] = self.block()?;
        Ok((width.div_ceil(block_width) * bytes, height.div_ceil(block_height)))
    }

    /// Unpacks one picture, whose rows of blocks may be padded. The caller checks its length.
    pub fn unpack(self, data: &[u8], width: usize, height: usize) -> Result<Picture, Problem> {
        let mut picture = Picture::new(width, height, self.format())?;
        let pitch = data.len() / self.rows(width, height)?.1;
        let band_bytes = picture.row_bytes() * self.block()?[1];
        let bands = picture.bytes_mut().par_chunks_mut(band_bytes).zip(data.par_chunks(pitch));
        bands
            .with_min_len(16)
            .try_for_each(|(texels, packed)| self.unpack_band(packed, width, texels))?;
        Ok(picture)
    }

    /// Unpacks one row of blocks.
    fn unpack_band(
        self,
        mut packed: &[u8],
        width: usize,
        texels: &mut [u8],
    ) -> Result<(), Problem> {
        let band = Band { packed, block: self.block()?, width };
        match self {
            Self::Copy(_) => texels.copy_from_slice(&packed[..texels.len()]),
            Self::Dxgi(dxgi) => {
                let format = self.format();
                let channels = if format.has_alpha() { Channels::Rgba } else { Channels::Rgb };
                let size = Size::new(width as u32, (texels.len() / format.bytes() / width) as u32);
                let view =
                    ImageViewMut::new(texels, size, ColorFormat::new(channels, dxgi.precision()))
                        .ok_or_else(|| Problem::damaged("a row has the wrong length"))?;
                dds::decode(&mut packed, view, dxgi, &DecodeOptions::default())
                    .map_err(Problem::damaged)?;
            }
            Self::Bc6h { is_signed } => {
                band.each_block(texels, |block, halves: &mut [[f16; 3]]| {
                    decode_block_bc6h(block, halves.as_flattened_mut(), 4 * 3, is_signed);
                    Some(())
                })?
            }
            Self::Etc2Rgb8 => band.etc(texels, texture2ddecoder::decode_etc2_rgb_block)?,
            Self::Etc2Rgb8A1 => band.etc(texels, texture2ddecoder::decode_etc2_rgba1_block)?,
            Self::Etc2Rgba8 => band.etc(texels, texture2ddecoder::decode_etc2_rgba8_block)?,
            Self::AstcHdr(size) => band.each_block(texels, |block, halves| {
                let [width, height] = size.map(u32::from);
                decode_block_hdr16(
                    &unpack_block(block.first_chunk()?, width, height)?,
                    width,
                    height,
                    halves,
                )
            })?,
        }
        Ok(())
    }
}

/// One row of blocks.
struct Band<'a> {
    packed: &'a [u8],
    block: [usize; 3],
    width: usize,
}

impl Band<'_> {
    /// Has `decode` fill each block's texels, and puts them in their rows.
    fn each_block<T: bytemuck::Pod>(
        &self,
        texels: &mut [u8],
        decode: impl Fn(&[u8], &mut [T]) -> Option<()>,
    ) -> Result<(), Problem> {
        let [block_width, block_height, bytes] = self.block;
        let decoded = &mut [T::zeroed(); MOST_TEXELS_IN_A_BLOCK][..block_width * block_height];
        let texels: &mut [T] = bytemuck::cast_slice_mut(texels);
        for (left, block) in
            (0..self.width).step_by(block_width).zip(self.packed.chunks_exact(bytes))
        {
            decode(block, decoded).ok_or_else(|| Problem::damaged("a block is not valid"))?;
            for (row, decoded) in
                texels.chunks_exact_mut(self.width).zip(decoded.chunks(block_width))
            {
                row[left..].iter_mut().zip(decoded).for_each(|(texel, decoded)| *texel = *decoded);
            }
        }
        Ok(())
    }

    /// `decode` gives texels whose bytes are blue, green, red and alpha.
    fn etc(&self, texels: &mut [u8], decode: fn(&[u8], &mut [u32])) -> Result<(), Problem> {
        self.each_block(texels, |block, decoded: &mut [u32]| {
            decode(block, decoded);
            for texel in decoded {
                let [b, g, r, a] = texel.to_le_bytes();
                *texel = u32::from_ne_bytes([r, g, b, a]);
            }
            Some(())
        })
    }
}
