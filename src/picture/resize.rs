//! Scaling one flat picture in linear light, for mip levels and ill-fitting faces.

use glam::Vec4;

use super::{Picture, Texel, with_texel};

impl Picture {
    /// The picture at another size: an area average when shrinking, bilinear when enlarging.
    pub(crate) fn resized(&self, width: usize, height: usize) -> Self {
        if (width, height) == (self.width, self.height) {
            return self.clone();
        }
        let mut result = Self::zeroed(width, height, self.format);
        if (2 * width, 2 * height) == (self.width, self.height) {
            with_texel!(self.format, T => result.paint_rows(|y, row| self.halve_row::<T>(y, row)));
        } else {
            let (columns, rows) = (taps(self.width, width), taps(self.height, height));
            with_texel!(self.format, T => result.paint_rows(|y, row| self.filter_row::<T>(&columns, &rows[y], row)));
        }
        result
    }

    fn halve_row<T: Texel>(&self, y: usize, colors: &mut [Vec4]) {
        let pairs = |line: usize| bytemuck::cast_slice::<u8, T>(self.row(line)).as_chunks::<2>().0;
        for (color, ([a, b], [c, d])) in
            colors.iter_mut().zip(pairs(2 * y).iter().zip(pairs(2 * y + 1)))
        {
            let sum =
                (a.load_weighted() + b.load_weighted()) + (c.load_weighted() + d.load_weighted());
            *color = T::unweighted(sum * 0.25);
        }
    }

    fn filter_row<T: Texel>(&self, columns: &[Taps], rows: &Taps, colors: &mut [Vec4]) {
        let mut blended = vec![Vec4::ZERO; self.width];
        for &(y, weight) in rows {
            let texels = bytemuck::cast_slice::<u8, T>(self.row(y));
            blended
                .iter_mut()
                .zip(texels)
                .for_each(|(sum, texel)| *sum += texel.load_weighted() * weight);
        }
        for (color, taps) in colors.iter_mut().zip(columns) {
            *color = T::unweighted(taps.iter().map(|&(x, weight)| blended[x] * weight).sum());
        }
    }
}

/// Source indices with their weights.
type Taps = Vec<(usize, f32)>;

/// For each new texel, the share of its box that each old texel covers.
fn taps(from: usize, to: usize) -> Vec<Taps> {
    let ratio = from as f64 / to as f64;
    let width = ratio.max(1.0);
    let taps_at = |index: usize| {
        let start = (index as f64 + 0.5) * ratio - width / 2.0;
        let tap = |texel: i64| {
            let overlap = (start + width).min(texel as f64 + 1.0) - start.max(texel as f64);
            (texel.clamp(0, from as i64 - 1) as usize, (overlap / width) as f32)
        };
        (start.floor() as i64..(start + width).ceil() as i64).map(tap).collect()
    };
    (0..to).map(taps_at).collect()
}
