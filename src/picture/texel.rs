//! Pixel formats, and how each converts to and from linear light.

use bytemuck::Pod;
use glam::Vec4;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::{Rg11b10, Rgb9e5, Rgbe};
use crate::color::HALF_MAX;

/// How texels lie in memory. Integers are sRGB, and floats are linear.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// Three bytes
    #[strum(serialize = "rgb8")]
    Rgb8,
    /// Four bytes
    #[strum(serialize = "rgba8")]
    Rgba8,
    /// Three 16-bit integers
    #[strum(serialize = "rgb16")]
    Rgb16,
    /// Four 16-bit integers
    #[strum(serialize = "rgba16")]
    Rgba16,
    /// Three 9-bit mantissas with one exponent
    #[strum(serialize = "rgb9e5")]
    Rgb9e5,
    /// Three 8-bit mantissas and an exponent, as in Radiance files
    Rgbe,
    /// Unsigned floats of 11, 11 and 10 bits
    #[strum(serialize = "rg11b10")]
    Rg11b10,
    /// Three half floats
    #[strum(serialize = "rgb16f")]
    RgbHalf,
    /// Four half floats
    #[strum(serialize = "rgba16f")]
    RgbaHalf,
    /// Three floats
    #[strum(serialize = "rgb32f")]
    RgbFloat,
    /// Four floats
    #[strum(serialize = "rgba32f")]
    RgbaFloat,
}

/// Evaluates `$body` with `$texel` naming the Rust type of `$format`.
macro_rules! with_texel {
    ($format:expr, $texel:ident => $body:expr) => {{
        use $crate::picture::Format;
        match $format {
            Format::Rgb8 => with_texel!(@as [u8; 3], $texel, $body),
            Format::Rgba8 => with_texel!(@as [u8; 4], $texel, $body),
            Format::Rgb16 => with_texel!(@as [u16; 3], $texel, $body),
            Format::Rgba16 => with_texel!(@as [u16; 4], $texel, $body),
            Format::Rgb9e5 => with_texel!(@as $crate::picture::Rgb9e5, $texel, $body),
            Format::Rgbe => with_texel!(@as $crate::picture::Rgbe, $texel, $body),
            Format::Rg11b10 => with_texel!(@as $crate::picture::Rg11b10, $texel, $body),
            Format::RgbHalf => with_texel!(@as [half::f16; 3], $texel, $body),
            Format::RgbaHalf => with_texel!(@as [half::f16; 4], $texel, $body),
            Format::RgbFloat => with_texel!(@as [f32; 3], $texel, $body),
            Format::RgbaFloat => with_texel!(@as [f32; 4], $texel, $body),
        }
    }};
    (@as $type:ty, $texel:ident, $body:expr) => {{
        type $texel = $type;
        $body
    }};
}
pub(crate) use with_texel;

impl Format {
    /// The size of one texel.
    pub fn bytes(self) -> usize {
        with_texel!(self, T => size_of::<T>())
    }

    /// Whether it holds linear light that may exceed 1.
    pub fn is_hdr(self) -> bool {
        !matches!(self, Self::Rgb8 | Self::Rgba8 | Self::Rgb16 | Self::Rgba16)
    }

    /// Whether it has an alpha channel.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Rgba8 | Self::Rgba16 | Self::RgbaHalf | Self::RgbaFloat)
    }

    /// Whether it holds 8-bit sRGB.
    pub fn is_8_bit(self) -> bool {
        matches!(self, Self::Rgb8 | Self::Rgba8)
    }

    /// The nearest format that has, or lacks, an alpha channel and loses no precision.
    pub fn with_alpha(self, alpha: bool) -> Self {
        let [without, with] = match self {
            Self::Rgb8 | Self::Rgba8 => [Self::Rgb8, Self::Rgba8],
            Self::Rgb16 | Self::Rgba16 => [Self::Rgb16, Self::Rgba16],
            Self::Rg11b10 | Self::RgbHalf | Self::RgbaHalf => [Self::RgbHalf, Self::RgbaHalf],
            Self::Rgb9e5 | Self::Rgbe | Self::RgbFloat | Self::RgbaFloat => {
                [Self::RgbFloat, Self::RgbaFloat]
            }
        };
        if alpha { with } else { without }
    }

    /// The smallest format that holds both without loss.
    pub fn union(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let finer = match (self.is_hdr() || other.is_hdr(), self.is_8_bit() && other.is_8_bit()) {
            (true, _) => Self::RgbFloat,
            (false, false) => Self::Rgb16,
            (false, true) => Self::Rgb8,
        };
        finer.with_alpha(self.has_alpha() || other.has_alpha())
    }

    /// The brightest value that it holds.
    pub fn max_value(self) -> f32 {
        match self {
            Self::Rgb9e5 => Rgb9e5::MAX,
            Self::Rgbe => Rgbe::MAX,
            Self::Rg11b10 => Rg11b10::MAX,
            Self::RgbHalf | Self::RgbaHalf => HALF_MAX,
            Self::RgbFloat | Self::RgbaFloat => f32::MAX,
            Self::Rgb8 | Self::Rgba8 | Self::Rgb16 | Self::Rgba16 => 1.0,
        }
    }

    /// The format in which filtered or adjusted texels of this one lose nothing that shows.
    pub fn for_filtering(self) -> Self {
        if self.is_hdr() { Self::RgbFloat.with_alpha(self.has_alpha()) } else { self }
    }

    /// See [`Texel::IS_WEIGHTED`].
    pub(crate) fn is_weighted(self) -> bool {
        with_texel!(self, T => T::IS_WEIGHTED)
    }

    /// Decodes a run of texels to linear light.
    pub(crate) fn load(self, bytes: &[u8], colors: &mut [Vec4]) {
        with_texel!(self, T => T::load_run(bytemuck::cast_slice(bytes), colors))
    }

    /// Encodes a run of colours.
    pub(crate) fn store(self, colors: &[Vec4], bytes: &mut [u8]) {
        with_texel!(self, T => T::store_run(colors, bytemuck::cast_slice_mut(bytes)))
    }
}

/// A stored texel.
pub(crate) trait Texel: Pod + Send + Sync {
    /// Whether filters weigh colours by alpha. A float's colour is its light, whatever its alpha.
    const IS_WEIGHTED: bool = false;

    /// Linear light and alpha.
    fn load(self) -> Vec4;

    fn store(color: Vec4) -> Self;

    /// The colour to filter: weighted by alpha, so that hidden colours don't bleed.
    #[inline(always)]
    fn load_weighted(self) -> Vec4 {
        let color = self.load();
        if Self::IS_WEIGHTED {
            color * Vec4::splat(color.w + ALPHA_FLOOR).with_w(1.0)
        } else {
            color
        }
    }

    /// Undoes [`Texel::load_weighted`] on a filtered colour.
    #[inline(always)]
    fn unweighted(color: Vec4) -> Vec4 {
        if Self::IS_WEIGHTED {
            color / Vec4::splat(color.w + ALPHA_FLOOR).with_w(1.0)
        } else {
            color
        }
    }

    fn load_run(texels: &[Self], colors: &mut [Vec4]) {
        colors.iter_mut().zip(texels).for_each(|(color, texel)| *color = texel.load());
    }

    fn store_run(colors: &[Vec4], texels: &mut [Self]) {
        texels.iter_mut().zip(colors).for_each(|(texel, &color)| *texel = Self::store(color));
    }
}

/// Keeps the colour of wholly transparent areas, since many skies carry an unused alpha of zero.
const ALPHA_FLOOR: f32 = 1.0 / 1_048_576.0;

/// Rounds each lane of 0 to 2^16 to an integer: adding 2^23 leaves it in the low mantissa bits.
#[inline(always)]
pub(super) fn rounded(values: Vec4) -> [u32; 4] {
    (values + 8_388_608.0).to_array().map(|value| value.to_bits() & 0xffff)
}
