//! Float texels, which are linear light.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::texel::{Texel, rounded};

/// Each channel is its 9-bit mantissa times 2^(exponent - 24) (EXT_texture_shared_exponent).
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Rgb9e5(u32);

impl Rgb9e5 {
    pub const MAX: f32 = 65408.0;
}

impl Texel for Rgb9e5 {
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

/// Each channel is its 8-bit mantissa times 2^(exponent - 136). An exponent of 0 is black.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Rgbe([u8; 4]);

impl Rgbe {
    pub const MAX: f32 = 1.6e38;
    /// Exponents up to this stand for light under 1e-35, which is taken as none.
    const BLACK_UP_TO: u32 = 9;
}

/// Each mantissa in its own lane, and then each exponent's factor. Looking them up takes half the
/// time of converting them.
static DECODE_RGBE: [[Vec4; 256]; 4] = {
    let mut tables = [[Vec4::ZERO; 256]; 4];
    let mut byte = 0;
    while byte < 256 {
        let scale = f32::from_bits((byte as u32).saturating_sub(Rgbe::BLACK_UP_TO) << 23);
        tables[0][byte] = Vec4::new(byte as f32, 0.0, 0.0, 1.0);
        tables[1][byte] = Vec4::new(0.0, byte as f32, 0.0, 0.0);
        tables[2][byte] = Vec4::new(0.0, 0.0, byte as f32, 0.0);
        tables[3][byte] = Vec4::new(scale, scale, scale, 1.0);
        byte += 1;
    }
    tables
};

impl Texel for Rgbe {
    #[inline(always)]
    fn load(self) -> Vec4 {
        let field = |index: usize| DECODE_RGBE[index][usize::from(self.0[index])];
        (field(0) + field(1) + field(2)) * field(3)
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        let color = color.clamp(Vec4::ZERO, Vec4::new(Self::MAX, Self::MAX, Self::MAX, 0.0));
        // Half a unit in the eighth bit is added first, so a peak that rounds up carries over.
        let exponent = ((color.max_element().to_bits() + 0x8000) >> 23) + 2;
        if exponent <= Self::BLACK_UP_TO {
            return Self([0; 4]);
        }
        let [r, g, b, _] = rounded(color * f32::from_bits((127 + 136 - exponent) << 23));
        Self([r, g, b, exponent].map(|field| field as u8))
    }
}

/// Half floats without their sign and their last 4, 4 and 5 bits, with red lowest.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Rg11b10(u32);

impl Rg11b10 {
    pub const MAX: f32 = 64512.0;

    #[inline(always)]
    pub fn to_halves(self) -> [f16; 3] {
        let fields = [self.0 << 4 & 0x7ff0, self.0 >> 7 & 0x7ff0, self.0 >> 17 & 0x7fe0];
        fields.map(|bits| f16::from_bits(bits as u16))
    }
}

impl Texel for Rg11b10 {
    #[inline(always)]
    fn load(self) -> Vec4 {
        self.to_halves().load()
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        let halves = <[f16; 3]>::store(color.clamp(Vec4::ZERO, Vec4::splat(Self::MAX)));
        let [r, g, b] = halves.map(|half| u32::from(half.to_bits() & 0x7fff));
        Self((r + 8) >> 4 | (g + 8) >> 4 << 11 | (b + 16) >> 5 << 22)
    }
}

/// Four finite halves at once. Filters read single texels, and `half` would ask which processor
/// this is for each one.
///
/// Moving the bits into a float and adding to the exponent gives n, which is right for a normal
/// half. A subnormal one is 2n - 2^-14, and that is the smaller of the two just when it is meant.
#[inline(always)]
fn from_half_bits(halves: [u16; 4]) -> Vec4 {
    let lanes =
        |lane: fn(u32) -> u32| Vec4::from(halves.map(|bits| f32::from_bits(lane(bits.into()))));
    let normal = lanes(|bits| ((bits & 0x7fff) << 13) + (112 << 23));
    normal.min(normal + normal - 1.0 / 16_384.0).copysign(lanes(|bits| bits << 16))
}

impl Texel for [f16; 3] {
    #[inline(always)]
    fn load(self) -> Vec4 {
        [self[0], self[1], self[2], f16::ONE].load()
    }

    #[inline(always)]
    fn store(color: Vec4) -> Self {
        let [r, g, b, _] = <[f16; 4]>::store(color);
        [r, g, b]
    }

    fn store_run(colors: &[Vec4], texels: &mut [Self]) {
        let mut wide = [[f16::ZERO; 4]; 64];
        for (colors, texels) in colors.chunks(wide.len()).zip(texels.chunks_mut(wide.len())) {
            <[f16; 4]>::store_run(colors, &mut wide[..colors.len()]);
            texels.iter_mut().zip(&wide).for_each(|(texel, &[r, g, b, _])| *texel = [r, g, b]);
        }
    }
}

impl Texel for [f16; 4] {
    #[inline(always)]
    fn load(self) -> Vec4 {
        from_half_bits(self.map(f16::to_bits))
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
    use crate::color::HALF_MAX;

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

    #[test]
    fn every_finite_half_loads_as_the_half_crate_has_it() {
        for half in (0..=u16::MAX).map(f16::from_bits).filter(|half| half.is_finite()) {
            assert_eq!([half; 4].load(), Vec4::splat(half.to_f32()));
        }
    }

    #[test]
    fn radiance_and_packed_floats_match_their_specifications() {
        let color = Vec4::new(1.0, 0.5, 0.25, 1.0);
        assert_eq!(Rgbe::store(color).0, [128, 64, 32, 129]);
        assert_eq!(Rgbe([128, 64, 32, 129]).load(), color);
        assert_eq!(Rgbe::store(Vec4::splat(1.999)).load(), Vec4::new(2.0, 2.0, 2.0, 1.0));
        assert_eq!([Vec4::ZERO, Vec4::MAX].map(|color| Rgbe::store(color).0[3]), [0, 255]);
        assert_eq!(Rg11b10::store(color).0, 15 << 6 | 14 << 17 | 13 << 27);
        assert_eq!(Rg11b10::store(color).load(), color);
    }
}
