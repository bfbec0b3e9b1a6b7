//! Resampling a panorama that is too large to hold, through a window of rows that slides down it.
//!
//! Each tile of the result is made at the one step at which the window starts just above it.

use std::f64::consts::PI;

use glam::{DMat3, DVec3, Vec4};
use rayon::prelude::*;

use super::{Pass, SPAN, Source, Target};
use crate::picture::Picture;
use crate::progress::Stage;
use crate::sky::{Grid, Original, ReprojectError, Sky, TexelAt};

/// The window moves this many rows at a time: 150 MB of a 24K float panorama.
const STEP_ROWS: usize = 512;
/// A tap's filter reaches no further than this many rows from its tile.
const MARGIN_ROWS: usize = 8;

impl Pass<'_> {
    /// Resamples the `original` that `sky` is a smaller copy of.
    pub fn resample_original(
        self,
        sky: &Sky,
        original: &Original,
    ) -> Result<Vec<Picture>, ReprojectError> {
        let (from, Target { grid: to, old_from_new, .. }) = (original.grid(), self.target);
        if from == to && old_from_new.abs_diff_eq(DMat3::IDENTITY, 1e-12) {
            return self.copy_original(original);
        }
        let row_at = |angle: f64| (angle / PI * from.height as f64) as usize;
        let tile_diagonal = 1.5 * SPAN as f64 * to.widest_texel_angle();
        let window_rows = STEP_ROWS + row_at(tile_diagonal) + 2 * MARGIN_ROWS + 1;
        let mut window =
            [Picture::zeroed(from.width, window_rows.min(from.height), original.format())];

        let steps = from.height.div_ceil(STEP_ROWS);
        let rows_done = self.progress.counter(Stage::Resampling, steps * to.pictures() * to.height);
        let (mut pictures, mut rows_read) = (self.blank_pictures(), 0);
        for (step, top) in (0..from.height).step_by(STEP_ROWS).enumerate() {
            let row_bytes = window[0].row_bytes();
            let (bytes, end) = (window[0].bytes_mut(), from.height.min(top + window_rows));
            // The rows that the last window shared with this one move up, and the rest are read.
            let kept = (rows_read - top) * row_bytes;
            if step > 0 {
                bytes.copy_within(STEP_ROWS * row_bytes..STEP_ROWS * row_bytes + kept, 0);
            }
            original.read(rows_read, &mut bytes[kept..(end - top) * row_bytes])?;
            bytes[(end - top) * row_bytes..].fill(0);
            rows_read = end;

            let wanted = |picture: usize, axis: DVec3, half_angle: f64| {
                let first_row =
                    row_at(axis.y.clamp(-1.0, 1.0).acos() - half_angle).saturating_sub(MARGIN_ROWS);
                first_row / STEP_ROWS == step && (self.wanted)(picture, axis, half_angle)
            };
            let source = Source { grid: from, pictures: &window, top, is_halved: false };
            Pass { wanted: &wanted, ..self }.fill(&mut pictures, source, sky, None, &rows_done)?;
        }
        Ok(pictures)
    }

    /// Where the grids line up, rows need only be recoloured.
    fn copy_original(self, original: &Original) -> Result<Vec<Picture>, ReprojectError> {
        let Grid { width, height, .. } = self.target.grid;
        let mut window = Picture::zeroed(width, STEP_ROWS, original.format());
        let (mut pictures, rows_done) =
            (self.blank_pictures(), self.progress.counter(Stage::Resampling, height));
        for top in (0..height).step_by(STEP_ROWS) {
            let (rows, row_bytes) = (STEP_ROWS.min(height - top), window.row_bytes());
            original.read(top, &mut window.bytes_mut()[..rows * row_bytes])?;
            let blank = || vec![Vec4::ZERO; width];
            pictures[0].par_rows_mut().skip(top).take(rows).for_each_init(
                blank,
                |colors, (y, row)| {
                    window.load_row(y - top, colors);
                    self.finish_row(TexelAt { picture: 0, x: 0, y }, colors);
                    self.target.format.store(colors, row);
                },
            );
            rows_done.advance(rows)?;
        }
        Ok(pictures)
    }
}
