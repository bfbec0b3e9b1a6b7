//! The kind of block that can span from a sky to its sun.
//!
//! BC6H and ASTC each have one: two colours, and a grid of weights that blend them. What is
//! blended is their *codes*, which are close to the logarithm of light.

use glam::{IVec3, Vec3A};

/// Codes have 16 bits, for the 32 stops of a half float.
pub const CODES_PER_STOP: f32 = 2048.0;
/// A weight of this much is all of the bright colour.
pub const FULL_WEIGHT: f32 = 64.0;
/// The texels in the largest block that we write.
pub const MOST_TEXELS: usize = 64;

/// The light of each code, in rising order.
pub struct Lights(Box<[f32]>);

impl Lights {
    pub fn new(light_of: impl Fn(u16) -> f32) -> Self {
        Self((0..=u16::MAX).map(light_of).collect())
    }

    pub fn of(&self, codes: Vec3A) -> Vec3A {
        codes.map(|code| self.0[usize::from(code as u16)])
    }

    pub fn codes_of(&self, light: Vec3A) -> Vec3A {
        light.map(|light| self.0.partition_point(|&lower| lower < light) as f32)
    }
}

/// One way to spend a block's bits.
pub struct Form {
    /// How many weights there are.
    pub grid: usize,
    /// For each texel, the places of four weights, each with its share in sixteenths.
    pub taps: Vec<[(u8, u8); 4]>,
    /// The values that a weight can have, in rising order.
    pub weights: Vec<u8>,
    /// The codes that each channel of a colour can have, in rising order.
    pub codes: [Vec<u16>; 3],
}

/// A block of some form. Its numbers are places in that form's lists.
#[derive(Clone, Copy)]
pub struct WideBlock {
    pub dark: IVec3,
    pub bright: IVec3,
    pub weights: [u8; MOST_TEXELS],
}

impl Form {
    /// The codes of a colour.
    pub fn color(&self, places: IVec3) -> Vec3A {
        [0, 1, 2].map(|channel| f32::from(self.codes[channel][places[channel] as usize])).into()
    }

    pub fn nearest_color(&self, codes: Vec3A) -> IVec3 {
        [0, 1, 2].map(|channel| nearest(&self.codes[channel], codes[channel]) as i32).into()
    }

    pub fn nearest_weight(&self, weight: f32) -> u8 {
        nearest(&self.weights, weight) as u8
    }

    /// How far each texel lies from the dark colour to the bright one, from 0 to 1.
    pub fn blends(&self, block: &WideBlock) -> [f32; MOST_TEXELS] {
        let part = |&(at, share): &(u8, u8)| {
            let weight = self.weights[usize::from(block.weights[usize::from(at)])];
            u16::from(weight) * u16::from(share)
        };
        let mut blends = [0.0; MOST_TEXELS];
        for (blend, taps) in blends.iter_mut().zip(&self.taps) {
            *blend = f32::from((taps.iter().map(part).sum::<u16>() + 8) / 16) / FULL_WEIGHT;
        }
        blends
    }

    /// The codes of each texel. Their fractions are to be dropped.
    pub fn texels(&self, block: &WideBlock, blends: &[f32]) -> impl Iterator<Item = Vec3A> {
        let (dark, bright) = (self.color(block.dark), self.color(block.bright));
        blends[..self.taps.len()].iter().map(move |&blend| (bright - dark) * blend + (dark + 0.5))
    }
}

fn nearest<T: Copy + Into<f32>>(rising: &[T], value: f32) -> usize {
    let above = rising.partition_point(|&it| it.into() < value).clamp(1, rising.len() - 1);
    above - usize::from(value - rising[above - 1].into() < rising[above].into() - value)
}
