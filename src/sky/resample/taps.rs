//! One tap: a box filter over source texels, in linear light.

use glam::{DVec2, I64Vec2, Vec2, Vec4};

use super::patch::Patch;
use super::{SPAN, Source};
use crate::picture::{Picture, Texel, with_texel};
use crate::sky::{Grid, Projection};

/// Up to this extent a box of one texel, which is bilinear filtering, leaves no gap between taps.
const BILINEAR_UP_TO: f64 = 1.3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Filter {
    /// A box of at least one texel.
    Plain,
    /// For shrinking to half or less: the box averaged with itself one texel on, which cancels a
    /// one-texel pattern exactly.
    Soft,
    /// A box no taller than the tap. Rows grow so fast from a pole that blending the first into
    /// the second would add 8% to its light. The box is wide, as columns crowd unevenly there.
    Polar,
}

/// The shape of a tap.
pub(super) struct Kernel {
    /// The box, in source texels.
    size: Vec2,
    /// 1 for a soft filter, and otherwise 0.
    softness: f32,
    /// What makes the weights sum to 1.
    scale: Vec2,
    /// From the tap's position back to where its support starts.
    lead: DVec2,
    /// How many texels it can touch, across and down.
    texels: [usize; 2],
}

impl Kernel {
    pub fn new(tap_size: DVec2, filter: Filter, grid: &Grid) -> Self {
        // Only a panorama's columns crowd together without bound.
        let widest =
            if grid.projection == Projection::Equirect { grid.width as f64 / 2.0 } else { 4.0 };
        let size = match filter {
            Filter::Polar => (tap_size * DVec2::new(4.0, 1.0)).max(DVec2::new(1.0, 1e-3)),
            _ => tap_size.map(|side| if side > BILINEAR_UP_TO { side } else { 1.0 }),
        };
        let (size, soften) = (size.min(DVec2::new(widest.max(1.0), 4.0)), filter == Filter::Soft);
        let support = size + f64::from(soften);
        // Two by two texels are taken to be bilinear.
        let texels =
            support.to_array().map(|side| side.ceil() as usize + 1 + usize::from(side < 1.0));
        let (size, softness) = (size.as_vec2(), f32::from(soften));
        Self {
            size,
            softness,
            scale: (size * (1.0 + softness)).recip(),
            lead: support / 2.0,
            texels,
        }
    }

    /// The weights of the four texels from `first` on, when the support starts `offset` into texel 0.
    #[inline(always)]
    fn weights(&self, axis: usize, offset: f32, first: usize) -> Vec4 {
        let starts = Vec4::new(0.0, 1.0, 2.0, 3.0) + (first as f32 - offset);
        let covered = |shift: f32| (starts + shift).clamp(Vec4::ZERO, Vec4::splat(self.size[axis]));
        (covered(1.0) - covered(-self.softness)) * self.scale[axis]
    }
}

/// A rectangle of the source, decoded once for all the taps that fall in it.
#[derive(Default)]
pub(super) struct Block {
    origin: I64Vec2,
    width: usize,
    /// Linear light, weighted by alpha. There may be more than the rectangle needs.
    colors: Vec<Vec4>,
}

impl Block {
    /// Decodes all that `kernel` touches at positions from `least` to `most`, across any border.
    pub fn load(
        &mut self,
        source: &Source,
        picture: usize,
        [least, most]: [DVec2; 2],
        kernel: &Kernel,
    ) {
        // The slack allows for rounding in single precision.
        self.origin = (least - kernel.lead - 0.01).floor().as_i64vec2();
        let last_start = (most - kernel.lead + 0.01).floor().as_i64vec2() - self.origin;
        let [width, height] = [0, 1].map(|axis| last_start[axis] as usize + kernel.texels[axis]);
        self.width = width;
        let scale = 1 + usize::from(source.is_halved);
        let corner = (self.origin - I64Vec2::Y * source.top as i64) * scale as i64;
        prefetch(&source.pictures[picture], corner, [width * scale, height * scale]);
        self.colors.resize(self.colors.len().max(width * height), Vec4::ZERO);
        let rows = self.colors.chunks_exact_mut(width).take(height).zip(self.origin.y..);
        with_texel!(source.pictures[0].format(), T => {
            rows.for_each(|(colors, y)| load_row::<T>(source, picture, self.origin.x, y, colors))
        });
    }

    pub fn sample(&self, position: DVec2, kernel: &Kernel) -> Vec4 {
        let start = position - kernel.lead - self.origin.as_dvec2();
        let first = start.floor();
        self.filter(
            first.y as usize * self.width + first.x as usize,
            (start - first).as_vec2(),
            kernel,
            kernel.texels,
        )
    }

    /// Samples one row of a patch.
    pub fn sample_along(&self, patch: &Patch, row: usize, kernel: &Kernel, colors: &mut [Vec4]) {
        let [start, linear, quadratic] = patch.row_terms(row);
        let terms = [start - kernel.lead - self.origin.as_dvec2(), linear, quadratic]
            .map(|term| term.as_vec2());
        let (columns, across) = &steps(terms.map(|term| term.x));
        let (rows, down) = &steps(terms.map(|term| term.y));
        let places = (0..SPAN).map(|tap| {
            (
                rows[tap] as usize * self.width + columns[tap] as usize,
                Vec2::new(across[tap], down[tap]),
            )
        });
        let taps = colors.iter_mut().zip(places);
        // The common supports get loops of a known length.
        match kernel.texels {
            [2, 2] => self.fill(taps, kernel, [2, 2]),
            [3, 2] => self.fill(taps, kernel, [3, 2]),
            [4, 2] => self.fill(taps, kernel, [4, 2]),
            [3, 3] => self.fill(taps, kernel, [3, 3]),
            [4, 3] => self.fill(taps, kernel, [4, 3]),
            [4, 4] => self.fill(taps, kernel, [4, 4]),
            texels => self.fill(taps, kernel, texels),
        }
    }

    #[inline(always)]
    fn fill<'a>(
        &self,
        taps: impl Iterator<Item = (&'a mut Vec4, (usize, Vec2))>,
        kernel: &Kernel,
        support: [usize; 2],
    ) {
        for (color, (first, offset)) in taps {
            *color = self.filter(first, offset, kernel, support);
        }
    }

    /// Filters `columns` by `rows` texels from `first`, with the support starting `offset` into it.
    #[inline(always)]
    fn filter(
        &self,
        first: usize,
        offset: Vec2,
        kernel: &Kernel,
        [columns, rows]: [usize; 2],
    ) -> Vec4 {
        let row = |y: usize| &self.colors[first + y * self.width..][..columns];
        if [columns, rows] == [2, 2] {
            let blend = |a: Vec4, b: Vec4, share: f32| a + (b - a) * share;
            return blend(
                blend(row(0)[0], row(0)[1], offset.x),
                blend(row(1)[0], row(1)[1], offset.x),
                offset.y,
            );
        }
        let mut sum = Vec4::ZERO;
        let mut left = 0;
        while left < columns {
            let (across, count) =
                (kernel.weights(0, offset.x, left).to_array(), (columns - left).min(4));
            let down = [
                kernel.weights(1, offset.y, 0),
                if rows > 4 { kernel.weights(1, offset.y, 4) } else { Vec4::ZERO },
            ];
            for y in 0..rows {
                let texels = &row(y)[left..][..count];
                let mut line = texels[0] * across[0];
                for x in 1..count {
                    line += texels[x] * across[x];
                }
                sum += line * down[y / 4][y % 4];
            }
            left += 4;
        }
        sum
    }
}

/// The whole and fractional parts of a parabola at each tap, in a form that vectorises.
#[inline(always)]
fn steps([constant, linear, quadratic]: [f32; 3]) -> ([u32; SPAN], [f32; SPAN]) {
    // Adding this leaves the nearest integer in the low bits of the mantissa.
    const ROUNDER: f32 = 12_582_912.0;
    let (mut whole, mut fraction) = ([0; SPAN], [0.0; SPAN]);
    for tap in 0..SPAN {
        let position = constant + (linear + quadratic * tap as f32) * tap as f32;
        let rounded = (position - 0.5) + ROUNDER;
        (whole[tap], fraction[tap]) =
            (rounded.to_bits() & 0x3f_ffff, position - (rounded - ROUNDER));
    }
    (whole, fraction)
}

/// Reads a byte of each cache line of a rectangle. Its short rows lie far apart, so decoding them
/// in turn would wait for memory at each one, where these reads all wait together.
fn prefetch(picture: &Picture, origin: I64Vec2, [width, height]: [usize; 2]) {
    let ([left, top], texel) = (
        origin.max(I64Vec2::ZERO).to_array().map(|start| start as usize),
        picture.format().bytes(),
    );
    let (bytes, row_bytes) = (picture.bytes(), picture.row_bytes());
    let mut sum = 0;
    for y in top..top + height {
        let start = (y * row_bytes + left * texel) & !63;
        for line in 0..(width * texel).div_ceil(64) + 1 {
            sum ^= bytes.get(start + 64 * line).unwrap_or(&0);
        }
    }
    std::hint::black_box(sum);
}

fn load_row<T: Texel>(source: &Source, picture: usize, left: i64, y: i64, colors: &mut [Vec4]) {
    let Source { grid, pictures, top, is_halved } = *source;
    let is_inside = left >= 0
        && left as usize + colors.len() <= grid.width
        && (0..grid.height as i64).contains(&y);
    if is_halved {
        let texels = pictures[0].texels::<T>().as_chunks::<2>().0;
        let mean = |[a, b]: [T; 2], [c, d]: [T; 2]| {
            // Each is quartered first, as the sum of four floats could overflow.
            let quarter = |texel: T| texel.load_weighted() * 0.25;
            (quarter(a) + quarter(b)) + (quarter(c) + quarter(d))
        };
        let pairs_from = |x: usize, row: usize| &texels[row * grid.width + x..];
        if is_inside {
            let [upper, lower] = [0, 1].map(|row| pairs_from(left as usize, 2 * y as usize + row));
            for (color, (&upper, &lower)) in colors.iter_mut().zip(upper.iter().zip(lower)) {
                *color = mean(upper, lower);
            }
        } else {
            for (color, x) in colors.iter_mut().zip(left..) {
                let at = grid.wrap(picture, x, y);
                *color = mean(pairs_from(at.x, 2 * at.y)[0], pairs_from(at.x, 2 * at.y + 1)[0]);
            }
        }
        return;
    }
    if is_inside {
        let texels =
            &pictures[picture].texels::<T>()[(y as usize - top) * grid.width + left as usize..];
        return colors
            .iter_mut()
            .zip(texels)
            .for_each(|(color, texel)| *color = texel.load_weighted());
    }
    for (color, x) in colors.iter_mut().zip(left..) {
        let at = grid.wrap(picture, x, y);
        *color =
            pictures[at.picture].texels::<T>()[(at.y - top) * grid.width + at.x].load_weighted();
    }
}
