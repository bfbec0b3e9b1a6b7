//! Three colours, for a prototype.

use glam::Vec3;

use super::paint_sky;
use crate::picture::{Format, SizeError};
use crate::sky::{Projection, Sky};

/// The horizon's colour gives way to the top's as this power of the depth below the zenith, which
/// keeps it to the lower sky, as haze is.
const TOP_FALLOFF: i32 = 3;
/// The ground sets in faster, within about ten degrees.
const GROUND_FALLOFF: i32 = 16;

/// A sky of three sRGB colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gradient {
    /// Straight up.
    pub top: [u8; 3],
    /// All round.
    pub horizon: [u8; 3],
    /// Straight down.
    pub ground: [u8; 3],
}

impl Default for Gradient {
    fn default() -> Self {
        Self { top: [0x2f, 0x6b, 0xc4], horizon: [0xcf, 0xe0, 0xee], ground: [0x5a, 0x54, 0x4c] }
    }
}

impl Gradient {
    /// The sky in 16 bits, which are too fine for bands to show. `width` is the face edge or the picture's width.
    pub fn paint(&self, projection: Projection, width: usize) -> Result<Sky, SizeError> {
        paint_sky(projection, width, Format::Rgb16, |_, directions, bytes| {
            for (texel, direction) in
                bytemuck::cast_slice_mut::<u8, [u16; 3]>(bytes).iter_mut().zip(directions)
            {
                *texel = (self.levels_at(direction.y) * 257.0 + 0.5)
                    .to_array()
                    .map(|level| level as u16);
            }
        })
    }

    /// The sky in 8 bits, dithered so that no bands show.
    pub fn paint_8_bit(&self, projection: Projection, width: usize) -> Result<Sky, SizeError> {
        paint_sky(projection, width, Format::Rgb8, |y, directions, bytes| {
            for (x, (texel, direction)) in
                bytes.as_chunks_mut().0.iter_mut().zip(directions).enumerate()
            {
                *texel = (self.levels_at(direction.y) + dither(x, y))
                    .to_array()
                    .map(|level| level as u8);
            }
        })
    }

    /// Colours are mixed as sRGB levels, in which equal steps look about equal.
    fn levels_at(&self, height: f32) -> Vec3 {
        let levels = |color: [u8; 3]| Vec3::from(color.map(f32::from));
        let (far, falloff) =
            if height > 0.0 { (self.top, TOP_FALLOFF) } else { (self.ground, GROUND_FALLOFF) };
        // (1 - h)^n (1 + n h) falls from 1 to 0 and is level at both ends, so the horizon has no crease.
        let height = height.abs().min(1.0);
        let near = (1.0 - height).powi(falloff) * (1.0 + falloff as f32 * height);
        levels(far).lerp(levels(self.horizon), near)
    }
}

/// A threshold between 0 and 1 that is spread evenly over any small patch: the R2 sequence of Roberts (2018).
fn dither(x: usize, y: usize) -> f32 {
    (x as f64 * 0.754_877_666_2 + y as f64 * 0.569_840_291).fract() as f32 * 0.998 + 0.001
}
