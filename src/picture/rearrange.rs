//! Moving texels without changing them.

use glam::DVec2;
use rayon::prelude::*;

use super::{Picture, Texel, with_texel};
use crate::cube::Turn;

impl Picture {
    /// A copy of the rectangle at (x, y).
    pub(crate) fn cropped(&self, x: usize, y: usize, width: usize, height: usize) -> Self {
        let mut part = Self::zeroed(width, height, self.format);
        let start = x * self.format.bytes();
        part.par_rows_mut()
            .for_each(|(line, row)| row.copy_from_slice(&self.row(y + line)[start..][..row.len()]));
        part
    }

    /// Copies `part`, which has the same format, to (x, y).
    pub(crate) fn paste(&mut self, part: &Self, x: usize, y: usize) {
        let start = x * self.format.bytes();
        self.par_rows_mut().skip(y).take(part.height).for_each(|(line, row)| {
            row[start..][..part.row_bytes()].copy_from_slice(part.row(line - y))
        });
    }

    /// Moves each row `columns` to the right, and what falls off comes in at the left.
    pub(crate) fn rolled(mut self, columns: usize) -> Self {
        let bytes = columns * self.format.bytes();
        if bytes > 0 {
            self.par_rows_mut().for_each(|(_, row)| row.rotate_right(bytes));
        }
        self
    }

    /// The picture mirrored and turned.
    pub fn turned(&self, turn: Turn) -> Self {
        if turn == Turn::NONE {
            self.clone()
        } else {
            with_texel!(self.format, T => self.turned_as::<T>(turn))
        }
    }

    fn turned_as<T: Texel>(&self, turn: Turn) -> Self {
        // Working in tiles keeps the columns of a quarter turn in the cache.
        const TILE: usize = 32;
        let size = DVec2::new(self.width as f64, self.height as f64);
        let turned_size = turn.apply(size).abs();
        let source_index = |x: f64, y: f64| {
            let source = turn.inverse().apply(DVec2::new(x, y) - (turned_size - 1.0) / 2.0)
                + (size - 1.0) / 2.0;
            (source.y * size.x + source.x) as isize
        };
        let origin = source_index(0.0, 0.0);
        let (right, down) = (source_index(1.0, 0.0) - origin, source_index(0.0, 1.0) - origin);

        let width = turned_size.x as usize;
        let source = self.texels::<T>();
        let mut result = Self::zeroed(width, turned_size.y as usize, self.format);
        let bands =
            bytemuck::cast_slice_mut::<u8, T>(result.bytes_mut()).par_chunks_mut(width * TILE);
        bands.enumerate().for_each(|(band, texels)| {
            for left in (0..width).step_by(TILE) {
                for (line, row) in texels.chunks_exact_mut(width).enumerate() {
                    let row_start = origin + (band * TILE + line) as isize * down;
                    for x in left..width.min(left + TILE) {
                        row[x] = source[(row_start + x as isize * right) as usize];
                    }
                }
            }
        });
        result
    }
}
