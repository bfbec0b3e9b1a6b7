//! Filling a destination picture tile by tile, with as many taps as each tile needs.

use glam::{DMat3, DVec2, DVec3, Vec4};
use rayon::prelude::*;

use super::patch::{self, Patch};
use super::taps::{Block, Filter, Kernel};
use super::{Pass, SPAN, Source, Target, Wanted, pair};
use crate::picture::{Picture, Texel};
use crate::progress::{Cancelled, Counter};
use crate::sky::layout::Warp;
use crate::sky::{Grid, Projection, TexelAt};

/// The widest spacing of taps, in source texels.
const TAP_SPACING: f64 = 2.0;
/// The spacing of taps round a hot texel. A tent sampled at spacing h sums to 1 within h² / 4.
const HOT_TAP_SPACING: f64 = 0.125;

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

pub(super) struct Job<'a> {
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

impl<'a> Job<'a> {
    pub fn new(
        pass: Pass<'a>,
        source: Source<'a>,
        warp: Option<&'a Warp>,
        hot: Vec<TexelAt>,
        rows_done: &'a Counter<'a>,
    ) -> Self {
        let Target { grid: to, old_from_new, .. } = pass.target;
        let from = source.grid;
        // When each new texel is an even block of old ones, a plain box cancels every pattern already.
        let is_even_block = from.projection == to.projection
            && from.width.is_multiple_of(2 * to.width)
            && old_from_new.abs_diff_eq(DMat3::IDENTITY, 1e-9);
        let is_shrunk = 2 * to.width <= from.natural_width(to.projection);
        Self {
            pass,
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
        }
    }

    pub fn fill_picture(&self, picture: usize, result: &mut Picture) -> Result<(), Cancelled> {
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
