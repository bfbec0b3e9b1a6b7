//! Pixel formats, and how each converts to and from linear light.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::color::{HALF_MAX, linear_from_srgb, srgb_from_linear};
use crate::named::named_enum;

named_enum! {
    /// How texels lie in memory. Integers are sRGB, floats are linear, and alpha is straight.
    pub enum Format {
        /// Three bytes
        Rgb8 = "rgb8",
        /// Four bytes
        Rgba8 = "rgba8",
        /// Three 16-bit integers
        Rgb16 = "rgb16",
        /// Four 16-bit integers
        Rgba16 = "rgba16",
        /// Three 9-bit mantissas with one exponent
        Rgb9e5 = "rgb9e5",
        /// Four half floats
        RgbaHalf = "rgba16f",
        /// Three floats
        RgbFloat = "rgb32f",
        /// Four floats
        RgbaFloat = "rgba32f",
    }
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
        matches!(self, Self::Rgb9e5 | Self::RgbaHalf | Self::RgbFloat | Self::RgbaFloat)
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
            _ => [Self::RgbFloat, Self::RgbaFloat],
        };
        if alpha { with } else { without }
    }

    /// The smallest format that holds both without loss.
    pub fn union(self, other: Self) -> Self {
        if self == other {
            return self;
        }
        let finer = if self as u8 > other as u8 { self } else { other };
        finer.with_alpha(self.has_alpha() || other.has_alpha())
    }

    /// The brightest value that it holds.
    pub fn max_value(self) -> f32 {
        match self {
            Self::Rgb9e5 => Rgb9e5::MAX,
            Self::RgbaHalf => HALF_MAX,
            Self::RgbFloat | Self::RgbaFloat => f32::MAX,
            _ => 1.0,
        }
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
    const HAS_ALPHA: bool;

    /// Linear light and straight alpha.
    fn load(self) -> Vec4;

    fn store(color: Vec4) -> Self;

    /// The colour to filter: weighted by alpha, so that hidden colours don't bleed.
    #[inline(always)]
    fn load_weighted(self) -> Vec4 {
        let color = self.load();
        if Self::HAS_ALPHA { color * Vec4::splat(color.w + ALPHA_FLOOR).with_w(1.0) } else { color }
    }

    /// Undoes [`Texel::load_weighted`] on a filtered colour.
    #[inline(always)]
    fn unweighted(color: Vec4) -> Vec4 {
        if Self::HAS_ALPHA { color / Vec4::splat(color.w + ALPHA_FLOOR).with_w(1.0) } else { color }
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
fn rounded(values: Vec4) -> [u32; 4] {
    (values + 8_388_608.0).to_array().map(|value| value.to_bits() & 0xffff)
}

/// [`linear_from_srgb`] for the tables below, which are built at compile time, where `powf` is not
/// available: x^2.4 is x² times the fifth root of x², found by Newton's method.
const fn decode_level(level: f64) -> f64 {
    let encoded = level / 255.0;
    if encoded <= 0.04045 {
        return encoded / 12.92;
    }
    let square = ((encoded + 0.055) / 1.055) * ((encoded + 0.055) / 1.055);
    let (mut root, mut step) = (1.0, 0);
    while step < 16 {
        root = 0.8 * root + 0.2 * square / (root * root * root * root);
        step += 1;
    }
    square * root
}

/// One table for each channel, with the value already in its lane: a texel is three additions.
static DECODE_8: [[Vec4; 256]; 4] = {
    let mut tables = [[Vec4::ZERO; 256]; 4];
    let mut level = 0;
    while level < 256 {
        let light = decode_level(level as f64) as f32;
        tables[0][level] = Vec4::new(light, 0.0, 0.0, 1.0);
        tables[1][level] = Vec4::new(0.0, light, 0.0, 0.0);
        tables[2][level] = Vec4::new(0.0, 0.0, light, 0.0);
        tables[3][level] = Vec4::new(0.0, 0.0, 0.0, level as f32 / 255.0 - 1.0);
        level += 1;
    }
    tables
};

/// Light below this is level 0.
const DARKEST: f32 = 1.0 / 8192.0;
/// The mantissa bits that the encoding table ignores.
const DROPPED_BITS: u32 = 13;
const ENCODE_STEPS: usize = ((1f32.to_bits() - DARKEST.to_bits()) >> DROPPED_BITS) as usize;

/// Indexed by a float's exponent and ten bits of its mantissa: the error stays under 0.06 levels.
/// Its length is a power of two, so that a mask stands in for the bounds check.
static ENCODE_8: [u8; 1 << 14] = {
    let mut table = [0; 1 << 14];
    let (mut step, mut level, mut next_level_from) = (0, 0u8, decode_level(0.5));
    while step <= ENCODE_STEPS {
        let middle = DARKEST.to_bits() + ((2 * step as u32 + 1) << (DROPPED_BITS - 1));
        if f32::from_bits(middle) as f64 >= next_level_from {
            level += 1;
            next_level_from = decode_level(level as f64 + 0.5);
        }
        table[encode_index(middle)] = level;
        step += 1;
    }
    table
};

#[inline(always)]
const fn encode_index(bits: u32) -> usize {
    (bits >> DROPPED_BITS) as usize % (1 << 14)
}

impl Texel for [u8; 3] {
    const HAS_ALPHA: bool = false;

    #[inline(always)]
    fn load(self) -> Vec4 {
        let [r, g, b] = self.map(usize::from);
        DECODE_8[0][r] + DECODE_8[1][g] + DECODE_8[2][b]
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        let [r, g, b, _] = color.clamp(Vec4::splat(DARKEST), Vec4::ONE).to_array();
        [r, g, b].map(|light| ENCODE_8[encode_index(light.to_bits())])
    }
}

impl Texel for [u8; 4] {
    const HAS_ALPHA: bool = true;

    #[inline(always)]
    fn load(self) -> Vec4 {
        let [r, g, b, a] = self;
        [r, g, b].load() + DECODE_8[3][usize::from(a)]
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        let [r, g, b] = Texel::store(color);
        [r, g, b, rounded(color.clamp(Vec4::ZERO, Vec4::ONE) * 255.0)[3] as u8]
    }
}

static DECODE_16: LazyLock<Vec<f32>> = LazyLock::new(|| {
    (0..=u16::MAX).map(|level| linear_from_srgb(f32::from(level) / 65535.0)).collect()
});

impl Texel for [u16; 3] {
    const HAS_ALPHA: bool = false;

    #[inline(always)]
    fn load(self) -> Vec4 {
        let table = &*DECODE_16;
        let [r, g, b] = self.map(|level| table[usize::from(level)]);
        Vec4::new(r, g, b, 1.0)
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        [color.x, color.y, color.z].map(|light| (srgb_from_linear(light) * 65535.0 + 0.5) as u16)
    }
}

impl Texel for [u16; 4] {
    const HAS_ALPHA: bool = true;

    #[inline(always)]
    fn load(self) -> Vec4 {
        let [r, g, b, a] = self;
        [r, g, b].load().with_w(f32::from(a) / 65535.0)
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        let [r, g, b] = Texel::store(color);
        [r, g, b, (color.w * 65535.0 + 0.5) as u16]
    }
}

/// Each channel is its 9-bit mantissa times 2^(exponent - 24) (EXT_texture_shared_exponent).
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Rgb9e5(u32);

impl Rgb9e5 {
    const MAX: f32 = 65408.0;
}

impl Texel for Rgb9e5 {
    const HAS_ALPHA: bool = false;

    #[inline(always)]
    fn load(self) -> Vec4 {
        // The mantissas are masked in place; the constant factors stand in for the shifts.
        let fields = [0x1ff, 0x1ff << 9, 0x1ff << 18, 0].map(|mask| (self.0 & mask) as i32 as f32);
        let scale = f32::from_bits(((self.0 >> 27) + 127 - 24) << 23);
        Vec4::from(fields) * Vec4::new(1.0, 1.0 / 512.0, 1.0 / 262_144.0, 0.0) * scale + Vec4::W
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        let color = color.clamp(Vec4::ZERO, Vec4::new(Self::MAX, Self::MAX, Self::MAX, 0.0));
        // Half a unit in the ninth bit is added first, so a peak that rounds up carries over.
        let exponent = ((color.max_element().to_bits() + 0x4000) >> 23).max(111) - 111;
        let [r, g, b, _] = rounded(color * f32::from_bits((127 + 24 - exponent) << 23));
        Self(r | g << 9 | b << 18 | exponent << 27)
    }
}

impl Texel for [f16; 4] {
    const HAS_ALPHA: bool = true;

    #[inline(always)]
    fn load(self) -> Vec4 {
        let mut color = [Vec4::ZERO];
        Self::load_run(&[self], &mut color);
        color[0]
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        let mut texel = [Self::zeroed()];
        Self::store_run(&[color], &mut texel);
        texel[0]
    }

    #[inline]
    fn load_run(texels: &[Self], colors: &mut [Vec4]) {
        texels.as_flattened().convert_to_f32_slice(bytemuck::cast_slice_mut(colors));
    }

    #[inline]
    fn store_run(colors: &[Vec4], texels: &mut [Self]) {
        let halves = texels.as_flattened_mut();
        halves.convert_from_f32_slice(bytemuck::cast_slice(colors));
        // Infinity is the bit pattern after the largest finite value.
        for bits in halves.reinterpret_cast_mut() {
            *bits -= u16::from(*bits == f16::INFINITY.to_bits());
        }
    }
}

impl Texel for [f32; 3] {
    const HAS_ALPHA: bool = false;

    #[inline(always)]
    fn load(self) -> Vec4 {
        Vec4::new(self[0], self[1], self[2], 1.0)
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        color.truncate().into()
    }
}

impl Texel for [f32; 4] {
    const HAS_ALPHA: bool = true;

    #[inline(always)]
    fn load(self) -> Vec4 {
        self.into()
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        color.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integer_levels_follow_the_srgb_curve_and_come_back() {
        for level in 0..=u8::MAX {
            let color = [level; 4].load();
            assert!((color.x - linear_from_srgb(f32::from(level) / 255.0)).abs() < 1e-6);
            assert_eq!(<[u8; 4]>::store(color), [level; 4]);
            assert_eq!(<[u16; 4]>::store(color), [u16::from(level) * 257; 4]);
        }
        assert!((0..=u16::MAX).all(|level| <[u16; 4]>::store([level; 4].load()) == [level; 4]));
    }

    #[test]
    fn shared_exponents_match_the_specification() {
        assert_eq!(
            Rgb9e5::store(Vec4::new(1.0, 0.5, 0.25, 1.0)).0,
            256 | 128 << 9 | 64 << 18 | 16 << 27
        );
        assert_eq!(Rgb9e5::store(Vec4::splat(1.9999)).load(), Vec4::new(2.0, 2.0, 2.0, 1.0));
        assert_eq!(Rgb9e5::store(Vec4::splat(1e9)).0, u32::MAX);
        assert_eq!(Rgb9e5::store(Vec4::ZERO).0, 0);
    }

    #[test]
    fn half_floats_never_become_infinite() {
        assert_eq!(<[f16; 4]>::store(Vec4::splat(1e6)).load(), Vec4::splat(HALF_MAX));
    }
}
