//! The ways that texels are written.

use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::picture::Format;

/// How texels are written.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum TexelCoding {
    /// 8-bit sRGB
    #[strum(serialize = "8")]
    Eight,
    /// 16-bit integers
    #[strum(serialize = "16")]
    Sixteen,
    /// 16-bit floats
    Half,
    /// 32-bit floats
    Float,
    /// HDR in 4 bytes, with a shared exponent
    Rgb9e5,
    /// Block-compressed HDR, for desktop GPUs
    Bc6h,
    /// Block-compressed 8-bit sRGB, for desktop GPUs
    Bc7,
    /// ASTC in blocks of 4 by 4, for Apple silicon and phones; HDR if the sky is
    Astc,
    /// ASTC in blocks of 6 by 6, which is under half the size
    Astc6,
    /// ASTC in blocks of 8 by 8, which is a quarter of the size
    Astc8,
    /// An ordinary JPEG, with a gain map that restores its HDR
    GainMap,
}

impl TexelCoding {
    /// The edge of its blocks, of which a picture must hold a whole number. It is 1 for plain texels.
    pub fn block_edge(self) -> usize {
        match self {
            Self::Eight | Self::Sixteen | Self::Half | Self::Float => 1,
            Self::Rgb9e5 | Self::GainMap => 1,
            Self::Bc6h | Self::Bc7 | Self::Astc => 4,
            Self::Astc6 => 6,
            Self::Astc8 => 8,
        }
    }

    /// Whether this build can write it. ASTC needs the `astc` feature.
    pub fn is_built(self) -> bool {
        cfg!(feature = "astc") || !matches!(self, Self::Astc | Self::Astc6 | Self::Astc8)
    }

    /// The JPEG quality that suits it. With a gain map, it keeps a 2K panorama under 600 KB.
    pub fn usual_quality(self) -> u8 {
        if self == Self::GainMap { 80 } else { WriteOptions::default().quality }
    }

    /// The format that has this coding's range, for a source that is HDR or not.
    pub(crate) fn format(self, is_hdr: bool, has_alpha: bool) -> Format {
        match self {
            Self::Eight | Self::Bc7 => Format::Rgb8.with_alpha(has_alpha),
            Self::Sixteen => Format::Rgb16.with_alpha(has_alpha),
            Self::Half => Format::RgbHalf.with_alpha(has_alpha),
            Self::Float => Format::RgbFloat.with_alpha(has_alpha),
            Self::Rgb9e5 => Format::Rgb9e5,
            Self::Bc6h => Format::RgbHalf,
            Self::Astc | Self::Astc6 | Self::Astc8 if is_hdr => Format::RgbHalf,
            Self::Astc | Self::Astc6 | Self::Astc8 => Format::Rgb8.with_alpha(has_alpha),
            Self::GainMap => Format::RgbFloat,
        }
    }
}

/// How to encode a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteOptions {
    /// The texels. `None` takes the file kind's best fit for the source.
    pub pixels: Option<TexelCoding>,
    /// JPEG quality, from 1 to 100.
    pub quality: u8,
    /// Supercompresses a KTX2 file.
    pub zstd: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { pixels: None, quality: 90, zstd: false }
    }
}
