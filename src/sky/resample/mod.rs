//! Resampling between any two grids: visit the destination, and sample the source by direction.
//!
//! Each destination texel is the solid-angle-weighted mean of a lattice of *taps*, enough of them
//! to cover its footprint. Each tap is a small box filter in the source (`taps`). Finding a tap's
//! position takes trigonometry, so it is found exactly at a few points of a *cell* of taps and
//! interpolated between them (`patch`). A cell for which that fails, because it holds a pole, the
//! wrap or a cube edge, is split.

mod job;
mod patch;
mod stream;
mod taps;

use std::f64::consts::PI;

use glam::{DMat3, DVec2, DVec3, Mat3, Vec3, Vec4};
use job::Job;
use rayon::prelude::*;

use super::brightness::texels_above;
use super::layout::Warp;
use super::{Brightness, Grid, Projection, Sky, TexelAt};
use crate::color::luminance;
use crate::picture::{Format, Picture, recolor};
use crate::progress::{Cancelled, Counter, Progress, Stage};

/// The most texels along a tile, and the most taps along a cell.
const SPAN: usize = 32;
/// A texel with more than this share of the sky's light is *hot*: where taps happen to fall would
/// change the total, so they are laid closer round it.
const HOT_SHARE: f32 = 5e-4;
/// Beyond this many rows from a pole, a row's area is within 0.2% of its mean with the next.
const ROWS_NEAR_POLE: usize = 256;

/// Says whether any of a cone in a picture (its index, unit axis and half-angle) is needed. The rest stays black.
pub(super) type Wanted<'a> = &'a (dyn Fn(usize, DVec3, f64) -> bool + Sync);

/// What to make.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub grid: Grid,
    pub old_from_new: DMat3,
    /// Multiplies each colour before it is stored.
    pub color: Mat3,
    pub format: Format,
}

/// Sees each run of finished colours, with the place of its first, just before it is stored.
pub(super) type Finish<'a> = &'a (dyn Fn(TexelAt, &mut [Vec4]) + Sync);

/// One resampling, apart from its source.
#[derive(Clone, Copy)]
pub(super) struct Pass<'a> {
    pub target: Target,
    pub wanted: Wanted<'a>,
    pub finish: Finish<'a>,
    pub progress: &'a Progress,
}

/// The texels that are read: a whole sky, or some rows of a panorama.
#[derive(Clone, Copy)]
struct Source<'a> {
    grid: Grid,
    pictures: &'a [Picture],
    /// The row of the grid that the pictures start at.
    top: usize,
    /// Whether each texel of the grid is the mean of two by two in the picture.
    is_halved: bool,
}

/// With a `warp`, that says where the sky's one picture puts each direction.
pub(super) fn resample_warped(
    sky: &Sky,
    warp: Option<&Warp>,
    target: Target,
    wanted: Wanted,
    progress: &Progress,
) -> Result<Vec<Picture>, Cancelled> {
    Pass { target, wanted, finish: &|_, _| (), progress }.resample(sky, warp)
}

impl Pass<'_> {
    pub fn resample(self, sky: &Sky, warp: Option<&Warp>) -> Result<Vec<Picture>, Cancelled> {
        let Grid { height, .. } = self.target.grid;
        let rows_done =
            self.progress.counter(Stage::Resampling, self.target.grid.pictures() * height);
        let mut pictures = self.blank_pictures();
        self.fill(
            &mut pictures,
            Source { grid: sky.grid(), pictures: sky.pictures(), top: 0, is_halved: false },
            sky,
            warp,
            &rows_done,
        )?;
        Ok(pictures)
    }

    /// For a picture whose texels are in their places already.
    pub fn copy(&self, index: usize, picture: &Picture) -> Picture {
        let mut copy = Picture::zeroed(picture.width(), picture.height(), self.target.format);
        copy.paint_rows(|y, colors| {
            picture.load_row(y, colors);
            self.finish_row(TexelAt { picture: index, x: 0, y }, colors);
        });
        copy
    }

    fn finish_row(&self, start: TexelAt, colors: &mut [Vec4]) {
        if self.target.color != Mat3::IDENTITY {
            let matrix = self.target.color.into();
            colors.iter_mut().for_each(|color| *color = recolor(&matrix, *color));
        }
        (self.finish)(start, colors);
    }

    fn blank_pictures(&self) -> Vec<Picture> {
        let Target { grid, format, .. } = self.target;
        (0..grid.pictures()).map(|_| Picture::zeroed(grid.width, grid.height, format)).collect()
    }

    /// Fills the tiles that are wanted. `sky` tells how much light there is in all.
    fn fill(
        self,
        pictures: &mut [Picture],
        source: Source,
        sky: &Sky,
        warp: Option<&Warp>,
        rows_done: &Counter,
    ) -> Result<(), Cancelled> {
        let hot = if sky.is_hdr() { source.hot_texels(sky) } else { Vec::new() };
        let source =
            if warp.is_none() { source.halved_for(self.target.grid, &hot) } else { source };
        let job = Job::new(self, source, warp, hot, rows_done);
        pictures
            .par_iter_mut()
            .enumerate()
            .try_for_each(|(index, picture)| job.fill_picture(index, picture))
    }
}

impl Source<'_> {
    /// A panorama that shrinks to a quarter or less is read two by two, which takes a quarter of the
    /// taps. That cancels a one-texel pattern too, as [`taps::Filter::Soft`] would.
    fn halved_for(self, to: Grid, hot: &[TexelAt]) -> Self {
        let Grid { projection, width, height } = self.grid;
        let is_whole_panorama =
            projection == Projection::Equirect && self.pictures[0].height() == height;
        // Near a pole two rows differ too much in area to share a hot texel's light evenly.
        let is_near_pole = |at: &TexelAt| at.y.min(height - 1 - at.y) < ROWS_NEAR_POLE;
        let can_halve = is_whole_panorama
            && width.is_multiple_of(2)
            && height.is_multiple_of(2)
            && !hot.iter().any(is_near_pole);
        if can_halve && 4 * to.width <= self.grid.natural_width(to.projection) {
            Self {
                grid: Grid { projection, width: width / 2, height: height / 2 },
                is_halved: true,
                ..self
            }
        } else {
            self
        }
    }

    /// The texel of the grid that holds one of the picture's.
    fn holder_of(&self, at: TexelAt) -> TexelAt {
        if self.is_halved { TexelAt { x: at.x / 2, y: at.y / 2, ..at } } else { at }
    }

    /// The texels that each hold more than [`HOT_SHARE`] of the sky's light.
    fn hot_texels(&self, sky: &Sky) -> Vec<TexelAt> {
        let (grid, Brightness { peak, mean }) = (self.grid, sky.brightness());
        let least_light = f64::from(luminance(mean) * HOT_SHARE) * 4.0 * PI;
        // No texel is more than twice the mean size in any projection.
        let largest_texel = 8.0 * PI / (grid.size().element_product() * grid.pictures() as f64);
        let least_value = (least_light / largest_texel) as f32;
        if peak <= least_value {
            return Vec::new();
        }
        let is_hot = |(at, color): (TexelAt, Vec3)| {
            let at = TexelAt { y: at.y + self.top, ..at };
            let solid_angle = grid.solid_angle(DVec2::new(at.x as f64, at.y as f64) + 0.5);
            (f64::from(luminance(color)) * solid_angle > least_light).then_some(at)
        };
        texels_above(self.pictures, least_value).into_iter().filter_map(is_hot).collect()
    }
}

fn pair([x, y]: [usize; 2]) -> DVec2 {
    DVec2::new(x as f64, y as f64)
}
