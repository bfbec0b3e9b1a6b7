//! Integer texels, which lie on the sRGB curve.

use std::sync::LazyLock;

use glam::Vec4;

use super::texel::{Texel, rounded};
use crate::color::{linear_from_srgb, srgb_from_linear};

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
    const IS_WEIGHTED: bool = true;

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
    const IS_WEIGHTED: bool = true;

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
}
