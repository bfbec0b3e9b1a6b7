//! Resampling between any two grids: visit the destination, and sample the source by direction.
//!
//! Each destination texel is the solid-angle-weighted mean of a lattice of *taps*, enough of them
//! to cover its footprint. Each tap is a small box filter in the source (`taps`). Finding a tap's
//! position takes trigonometry, so it is found exactly at a few points of a *cell* of taps and
//! interpolated between them (`patch`). A cell for which that fails, because it holds a pole, the
//! wrap or a cube edge, is split.

mod patch;
mod stream;
mod taps;

use std::f64::consts::PI;

use glam::{DMat3, DVec2, DVec3, Mat3, Vec3, Vec4};
use patch::Patch;
use rayon::prelude::*;
use taps::{Block, Filter, Kernel};

use super::brightness::texels_above;
use super::layout::Warp;
use super::{Brightness, Grid, Projection, Sky, TexelAt};
use crate::color::luminance;
use crate::picture::{Format, Picture, Texel, recolor};
use crate::progress::{Cancelled, Counter, Progress, Stage};

/// The most texels along a tile, and the most taps along a cell.
const SPAN: usize = 32;
/// The widest spacing of taps, in source texels.
const TAP_SPACING: f64 = 2.0;
/// A texel with more than this share of the sky's light is *hot*: where taps happen to fall would
/// change the total, so they are laid closer round it.
const HOT_SHARE: f32 = 5e-4;
/// The spacing of taps round a hot texel. A tent sampled at spacing h sums to 1 within h² / 4.
const HOT_TAP_SPACING: f64 = 0.125;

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
        let Target { grid: to, old_from_new, .. } = self.target;
        let hot = if sky.is_hdr() { source.hot_texels(sky) } else { Vec::new() };
        let source = if warp.is_none() { source.halved_for(to, &hot) } else { source };
        let from = source.grid;
        // When each new texel is an even block of old ones, a plain box cancels every pattern already.
        let is_even_block = from.projection == to.projection
            && from.width.is_multiple_of(2 * to.width)
            && old_from_new.abs_diff_eq(DMat3::IDENTITY, 1e-9);
        let is_shrunk = 2 * to.width <= from.natural_width(to.projection);
        let job = Job {
            pass: self,
            source,
            from,
            warp,
            to,
            old_from_new,
            rows_done,
            hot: hot
                .into_iter()
                .filter_map(|at| HotTexel::new(&from, warp, source.holder_of(at)))
                .collect(),
            filter: if is_shrunk && !is_even_block && warp.is_none() && !source.is_halved {
                Filter::Soft
            } else {
                Filter::Plain
            },
        };
        pictures
            .par_iter_mut()
            .enumerate()
            .try_for_each(|(index, picture)| job.fill_picture(index, picture))
    }
}

impl Source<'_> {
    /// A panorama that shrinks to a quarter or less is read two by two, which takes a quarter of the
    /// taps. That cancels a one-texel pattern too, as [`Filter::Soft`] would.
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

struct HotTexel {
    direction: DVec3,
    /// How far its light spreads under the filter, in radians.
    reach: f64,
    is_at_pole: bool,
}

impl HotTexel {
    fn new(grid: &Grid, warp: Option<&Warp>, at: TexelAt) -> Option<Self> {
        let centre = DVec2::new(at.x as f64, at.y as f64) + 0.5;
        if let Some(warp) = warp {
            // A warp's coarsest texels are about three times its typical ones.
            let reach = 10.0 * warp.texel_angle();
            return Some(Self { direction: warp.direction(centre)?, reach, is_at_pole: false });
        }
        let reach = 3.5 * grid.texel_angle(centre);
        let is_at_pole =
            grid.projection == Projection::Equirect && (at.y == 0 || at.y + 1 == grid.height);
        Some(Self { direction: grid.centre_of(at), reach, is_at_pole })
    }
}

struct Job<'a> {
    pass: Pass<'a>,
    source: Source<'a>,
    from: Grid,
    warp: Option<&'a Warp>,
    to: Grid,
    old_from_new: DMat3,
    rows_done: &'a Counter<'a>,
    hot: Vec<HotTexel>,
    filter: Filter,
}

/// A rectangle of taps within a tile.
#[derive(Clone, Copy)]
struct Cell {
    /// Taps per destination texel, across and down.
    density: [usize; 2],
    start: [usize; 2],
    count: [usize; 2],
    filter: Filter,
}

impl Cell {
    fn halves(self) -> [Self; 2] {
        let axis = usize::from(self.count[1] > self.count[0]);
        let (mut first, mut second) = (self, self);
        first.count[axis] /= 2;
        second.start[axis] += first.count[axis];
        second.count[axis] -= first.count[axis];
        [first, second]
    }

    fn refined(self, factor: usize, filter: Filter) -> Self {
        let scale = |pair: [usize; 2]| pair.map(|value| value * factor);
        Self {
            density: scale(self.density),
            start: scale(self.start),
            count: scale(self.count),
            filter,
        }
    }
}

/// A square of destination texels being summed.
struct Tile {
    picture: usize,
    origin: DVec2,
    sums: [[Vec4; SPAN]; SPAN],
    /// Zero where a texel has one tap, and its sum needs no division.
    weights: [[f32; SPAN]; SPAN],
    is_weighted: bool,
    block: Block,
}

impl Tile {
    /// The destination position of a cell's tap.
    fn position(&self, cell: &Cell, tap: DVec2) -> DVec2 {
        self.origin + (pair(cell.start) + tap + 0.5) / pair(cell.density)
    }
}

fn pair([x, y]: [usize; 2]) -> DVec2 {
    DVec2::new(x as f64, y as f64)
}

impl Job<'_> {
    fn fill_picture(&self, picture: usize, result: &mut Picture) -> Result<(), Cancelled> {
        let (Grid { width, height, .. }, format) = (self.to, result.format());
        // Small tiles on small pictures, so that one density of taps suits a whole tile.
        let (span, row_bytes) = ((height / 8).clamp(1, SPAN), result.row_bytes());
        let fill_band = |(band, bytes): (usize, &mut [u8])| {
            let (sums, weights) = ([[Vec4::ZERO; SPAN]; SPAN], [[0.0; SPAN]; SPAN]);
            let mut tile = Tile {
                picture,
                origin: DVec2::ZERO,
                sums,
                weights,
                is_weighted: false,
                block: Block::default(),
            };
            for left in (0..width).step_by(span) {
                let size = [span.min(width - left), bytes.len() / row_bytes];
                tile.origin = pair([left, band * span]);
                if !self.fill_tile(&mut tile, size, self.pass.wanted) {
                    continue;
                }
                for (line, (colors, row)) in
                    tile.sums.iter_mut().zip(bytes.chunks_exact_mut(row_bytes)).enumerate()
                {
                    let colors = &mut colors[..size[0]];
                    self.pass
                        .finish_row(TexelAt { picture, x: left, y: band * span + line }, colors);
                    format.store(
                        colors,
                        &mut row[left * format.bytes()..][..size[0] * format.bytes()],
                    );
                }
            }
            self.rows_done.advance(bytes.len() / row_bytes)
        };
        result.bytes_mut().par_chunks_mut(span * row_bytes).enumerate().try_for_each(fill_band)
    }

    /// The unit source direction that a destination position shows.
    fn direction(&self, picture: usize, position: DVec2) -> DVec3 {
        (self.old_from_new * self.to.direction(picture, position)).normalize()
    }

    /// The axis and half-angle of a cone that holds a destination rectangle.
    fn cone(&self, picture: usize, centre: DVec2, size: DVec2) -> (DVec3, f64) {
        let axis = self.direction(picture, centre);
        let corners = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]];
        let cosines = corners
            .map(|corner| axis.dot(self.direction(picture, centre + DVec2::from(corner) * size)));
        (axis, cosines.into_iter().fold(1.0, f64::min).max(-1.0).acos())
    }

    /// How many source texels one destination texel spans, across and down.
    fn footprint(&self, picture: usize, position: DVec2) -> DVec2 {
        const STEP: f64 = 1e-3;
        let here = self.direction(picture, position);
        let angle =
            |step: DVec2| here.distance(self.direction(picture, position + step * STEP)) / STEP;
        let texel_angle = match self.warp {
            Some(warp) => warp.texel_angle(),
            None => self.from.texel_angle(self.from.locate(here).1),
        };
        DVec2::new(angle(DVec2::X), angle(DVec2::Y)) / texel_angle
    }

    /// Leaves the tile's colours in its sums, or returns false if it is not wanted.
    fn fill_tile(&self, tile: &mut Tile, size: [usize; 2], wanted: Wanted) -> bool {
        let centre = tile.origin + pair(size) / 2.0;
        let (axis, half_angle) = self.cone(tile.picture, centre, pair(size));
        if !wanted(tile.picture, axis, half_angle) {
            return false;
        }
        let density = (self.footprint(tile.picture, centre) / TAP_SPACING)
            .ceil()
            .to_array()
            .map(|taps| (taps as usize).max(1));
        let count = [size[0] * density[0], size[1] * density[1]];
        let hot: Vec<&HotTexel> =
            self.hot.iter().filter(|hot| reaches(hot, axis, half_angle)).collect();
        self.fill_cell(tile, Cell { density, start: [0, 0], count, filter: self.filter }, &hot);

        if std::mem::take(&mut tile.is_weighted) {
            for (sum, weight) in
                tile.sums.as_flattened_mut().iter_mut().zip(tile.weights.as_flattened_mut())
            {
                if *weight > 0.0 {
                    *sum /= std::mem::take(weight);
                }
            }
        }
        let colors = tile.sums[..size[1]].as_flattened_mut();
        if self.source.pictures[0].format().is_weighted() {
            colors.iter_mut().for_each(|color| *color = <[u8; 4]>::unweighted(*color));
        }
        true
    }

    fn fill_cell(&self, tile: &mut Tile, cell: Cell, hot: &[&HotTexel]) {
        let split = |tile: &mut Tile, hot| {
            cell.halves().into_iter().for_each(|half| self.fill_cell(tile, half, hot))
        };
        let longest = cell.count[0].max(cell.count[1]);
        if longest > SPAN {
            return split(tile, hot);
        }
        let middle = (pair(cell.count) - 1.0) / 2.0;
        let centre = tile.position(&cell, middle);
        if !hot.is_empty() {
            let (axis, half_angle) =
                self.cone(tile.picture, centre, pair(cell.count) / pair(cell.density));
            if hot.iter().any(|hot| reaches(hot, axis, half_angle)) {
                if longest > 4 {
                    return split(tile, hot);
                }
                let spacing =
                    (self.footprint(tile.picture, centre) / pair(cell.density)).max_element();
                let is_at_pole =
                    hot.iter().any(|hot| hot.is_at_pole && reaches(hot, axis, half_angle));
                let (filter, closest) = if is_at_pole {
                    (Filter::Polar, HOT_TAP_SPACING / 4.0)
                } else {
                    (Filter::Plain, HOT_TAP_SPACING)
                };
                return self.fill_cell(
                    tile,
                    cell.refined(((spacing / closest).ceil() as usize).max(1), filter),
                    &[],
                );
            }
        }

        let (picture, first, step) =
            (tile.picture, tile.position(&cell, DVec2::ZERO), pair(cell.density).recip());
        let locate = |tap: DVec2| {
            let direction = self.old_from_new * self.to.direction(picture, first + tap * step);
            match self.warp {
                Some(warp) => (0, warp.locate(direction)),
                None => self.from.locate(direction),
            }
        };

        if cell.count[0].min(cell.count[1]) > 2
            && let Some(patch) = Patch::fit(cell.count, locate)
        {
            let kernel = Kernel::new(patch.tap_size(), cell.filter, &self.from);
            tile.block.load(&self.source, patch.picture, patch.bounds(), &kernel);
            self.add_rows(tile, &cell, |block, row, colors| {
                block.sample_along(&patch, row, &kernel, colors)
            });
        } else if longest > 4 {
            split(tile, &[]);
        } else {
            let kernel = Kernel::new(patch::tap_size_at(middle, locate), cell.filter, &self.from);
            self.add_rows(tile, &cell, |block, row, colors| {
                for (column, color) in colors.iter_mut().enumerate() {
                    let (picture, position) = locate(pair([column, row]));
                    block.load(&self.source, picture, [position; 2], &kernel);
                    *color = block.sample(position, &kernel);
                }
            });
        }
    }

    /// Has `sample` fill each row of a cell's taps, and adds them to their texels.
    fn add_rows(
        &self,
        tile: &mut Tile,
        cell: &Cell,
        mut sample: impl FnMut(&mut Block, usize, &mut [Vec4]),
    ) {
        let Cell { density, start, count, .. } = *cell;
        if density == [1, 1] {
            return (0..count[1]).for_each(|row| {
                sample(&mut tile.block, row, &mut tile.sums[start[1] + row][start[0]..][..count[0]])
            });
        }
        tile.is_weighted = true;
        // Over a cell the solid angle is close to a product of a term in x and a term in y.
        let middle = (pair(count) - 1.0) / 2.0;
        let solid_angle =
            |tile: &Tile, x, y| self.to.solid_angle(tile.position(cell, DVec2::new(x, y)));
        let scale = 1.0 / (solid_angle(tile, middle.x, middle.y) * pair(density).element_product());
        let mut columns = [(0, 0.0); SPAN];
        for (tap, column) in columns[..count[0]].iter_mut().enumerate() {
            *column = (
                (start[0] + tap) / density[0],
                (solid_angle(tile, tap as f64, middle.y) * scale) as f32,
            );
        }
        let mut colors = [Vec4::ZERO; SPAN];
        for row in 0..count[1] {
            sample(&mut tile.block, row, &mut colors[..count[0]]);
            let (y, row_weight) =
                ((start[1] + row) / density[1], solid_angle(tile, middle.x, row as f64) as f32);
            let mut colors = colors.iter();
            for taps in columns[..count[0]].chunk_by(|a, b| a.0 == b.0) {
                let add = |(sum, total), (&(_, weight), &color): (&(usize, f32), &Vec4)| {
                    (sum + color * weight, total + weight)
                };
                let (sum, total) = taps.iter().zip(colors.by_ref()).fold((Vec4::ZERO, 0.0), add);
                let x = taps[0].0;
                // A texel's first taps replace what the previous tile left there.
                let before = if tile.weights[y][x] > 0.0 { tile.sums[y][x] } else { Vec4::ZERO };
                tile.sums[y][x] = before + sum * row_weight;
                tile.weights[y][x] += total * row_weight;
            }
        }
    }
}

fn reaches(hot: &HotTexel, axis: DVec3, half_angle: f64) -> bool {
    // The chord is never longer than the arc, so this errs toward yes.
    hot.direction.distance_squared(axis) < (half_angle + hot.reach).powi(2)
}
