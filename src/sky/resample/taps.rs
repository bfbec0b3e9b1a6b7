//! One tap: a box filter over source texels, in linear light.

use glam::{DVec2, I64Vec2, Vec2, Vec4};

use super::patch::Patch;
use crate::picture::Texel;
use crate::sky::{Grid, Projection, Sky};

/// Up to this extent a box of one texel, which is bilinear filtering, leaves no gap between taps.
const BILINEAR_UP_TO: f64 = 1.3;
/// Positions step along a row in fixed point, with 32 bits of fraction.
const ONE: f64 = (1u64 << 32) as f64;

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
    soften: bool,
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
        Self { size: size.as_vec2(), soften, lead: support / 2.0, texels }
    }

    /// The weights of the four texels from `first` on, when the support starts `offset` into texel 0.
    #[inline(always)]
    fn weights(&self, size: f32, offset: f32, first: usize) -> Vec4 {
        let starts = Vec4::new(0.0, 1.0, 2.0, 3.0) + (first as f32 - offset);
        let covered = |shift: f32| (starts + shift).clamp(Vec4::ZERO, Vec4::splat(size));
        if self.soften {
            (covered(1.0) - covered(-1.0)) * (0.5 / size)
        } else {
            (covered(1.0) - covered(0.0)) * (1.0 / size)
        }
    }

    /// Filters with a support of `columns` by `rows` texels, which `texel` reads.
    #[inline(always)]
    fn filter(
        &self,
        offset: Vec2,
        [columns, rows]: [usize; 2],
        texel: impl Fn(usize, usize) -> Vec4,
    ) -> Vec4 {
        if [columns, rows] == [2, 2] {
            let blend = |a: Vec4, b: Vec4, share: f32| a + (b - a) * share;
            return blend(
                blend(texel(0, 0), texel(1, 0), offset.x),
                blend(texel(0, 1), texel(1, 1), offset.x),
                offset.y,
            );
        }
        let mut sum = Vec4::ZERO;
        for top in (0..rows).step_by(4) {
            let down = self.weights(self.size.y, offset.y, top).to_array();
            for left in (0..columns).step_by(4) {
                let across = self.weights(self.size.x, offset.x, left).to_array();
                for (y, &row_weight) in (top..rows).zip(&down) {
                    let row = (left..columns).zip(&across).map(|(x, &weight)| texel(x, y) * weight);
                    sum += row.reduce(|a, b| a + b).unwrap_or_default() * row_weight;
                }
            }
        }
        sum
    }
}

pub(super) struct Source<'a, T> {
    grid: Grid,
    pictures: Vec<&'a [T]>,
}

impl<'a, T: Texel> Source<'a, T> {
    pub fn new(sky: &'a Sky) -> Self {
        Self {
            grid: sky.grid(),
            pictures: sky.pictures().iter().map(|picture| picture.texels()).collect(),
        }
    }

    pub fn sample(&self, picture: usize, position: DVec2, kernel: &Kernel) -> Vec4 {
        self.sample_across_borders(picture, fixed(position - kernel.lead), kernel)
    }

    /// Samples one row of a patch.
    pub fn sample_along(&self, patch: &Patch, row: usize, kernel: &Kernel, colors: &mut [Vec4]) {
        // The common supports get loops of a known length.
        match kernel.texels {
            [2, 2] => self.walk(patch, row, kernel, [2, 2], colors),
            [3, 2] => self.walk(patch, row, kernel, [3, 2], colors),
            [4, 2] => self.walk(patch, row, kernel, [4, 2], colors),
            [3, 3] => self.walk(patch, row, kernel, [3, 3], colors),
            [4, 4] => self.walk(patch, row, kernel, [4, 4], colors),
            texels => self.walk(patch, row, kernel, texels, colors),
        }
    }

    #[inline(always)]
    fn walk(
        &self,
        patch: &Patch,
        row: usize,
        kernel: &Kernel,
        support: [usize; 2],
        colors: &mut [Vec4],
    ) {
        let [start, step, growth] = patch.differences(row);
        let (mut corner, mut step, growth) =
            (fixed(start - kernel.lead), fixed(step), fixed(growth));
        let (texels, width) = (self.pictures[patch.picture], self.grid.width);
        let ends = [
            (width + 1).saturating_sub(support[0]),
            (self.grid.height + 1).saturating_sub(support[1]),
        ];
        for color in colors {
            // A negative position becomes a huge one, so one comparison checks both borders.
            let [x, y] = (corner >> 32i32).to_array().map(|value| value as usize);
            *color = if x < ends[0] && y < ends[1] {
                let first = y * width + x;
                let texel =
                    |column, row: usize| texels[first + row * width..][..support[0]][column];
                kernel.filter(fraction(corner), support, |column, row| {
                    T::load_weighted(texel(column, row))
                })
            } else {
                self.sample_across_borders(patch.picture, corner, kernel)
            };
            corner += step;
            step += growth;
        }
    }

    #[inline(never)]
    fn sample_across_borders(&self, picture: usize, corner: I64Vec2, kernel: &Kernel) -> Vec4 {
        let first = corner >> 32i32;
        kernel.filter(fraction(corner), kernel.texels, |column, row| {
            let at = self.grid.wrap(picture, first.x + column as i64, first.y + row as i64);
            self.pictures[at.picture][at.y * self.grid.width + at.x].load_weighted()
        })
    }
}

#[inline(always)]
fn fixed(position: DVec2) -> I64Vec2 {
    (position * ONE).as_i64vec2()
}

#[inline(always)]
fn fraction(position: I64Vec2) -> Vec2 {
    Vec2::new(position.x as u32 as f32, position.y as u32 as f32) * (1.0 / ONE) as f32
}
