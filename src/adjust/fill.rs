//! Continuing a picture smoothly into what is missing.
//!
//! The filling is the one in which each point is the mean of its neighbours. It is found on a small
//! cube, which has no poles or wrap, from coarse to fine, and then painted into the sky.

use glam::{DVec2, DVec3, Vec4};
use rayon::prelude::*;

use super::{AdjustError, Covers};
use crate::picture::{Format, Picture};
use crate::sky::{Cubemap, Grid, Projection, Sky, TexelAt};

/// The edge of the small cube. Its texels are under a degree across, which sets how soft the filling starts.
const SIZE: usize = 128;
/// Each level starts from the one before, so a few passes of averaging settle it.
const PASSES: usize = 12;
/// Light above this many times the typical is a lamp, which must not flood the filling.
const LAMP: f32 = 8.0;

/// Fills what `covers` refuses and the cap within `nadir_deg` of the nadir. False if that is nothing.
pub(super) fn fill(
    sky: &mut Sky,
    covers: Option<Covers>,
    nadir_deg: f32,
) -> Result<bool, AdjustError> {
    if covers.is_none() && nadir_deg <= 0.0 {
        return Ok(false);
    }
    let lowest =
        if nadir_deg > 0.0 { -f64::from(nadir_deg.min(180.0)).to_radians().cos() } else { -2.0 };
    let is_kept = |direction: DVec3| {
        direction.y > lowest * direction.length() && covers.is_none_or(|covers| covers(direction))
    };
    let known = Level::of_sky(sky, &is_kept);
    if known.texels.iter().all(Option::is_none) {
        return Err(AdjustError::NothingToFillFrom);
    }
    let (filling, grid) = (known.filled(), sky.grid());
    // The filling has no detail finer than this, so it is sampled this far apart and blended between.
    let step = (sky.face_size() / (2 * SIZE)).max(1);
    let pictures = sky.pictures_mut().iter_mut().enumerate();
    let painted =
        pictures.map(|(index, picture)| paint(picture, &grid, index, step, &filling, &is_kept));
    Ok(painted.filter(|&was_painted| was_painted).count() > 0)
}

/// A cube of which only some texels are known.
struct Level {
    grid: Grid,
    /// Face by face, and row by row.
    texels: Vec<Option<Vec4>>,
}

impl Level {
    fn build(size: usize, texel: impl Fn(&Grid, TexelAt) -> Option<Vec4> + Sync) -> Self {
        let grid = Grid::new(Projection::Cube, size);
        let texels =
            (0..6 * size * size).into_par_iter().map(|index| texel(&grid, place_of(index, size)));
        Self { grid, texels: texels.collect() }
    }

    fn of_sky(sky: &Sky, is_kept: Covers) -> Self {
        let lamp =
            Vec4::splat(if sky.is_hdr() { LAMP * sky.typical_light().unwrap_or(1.0) } else { 1.0 })
                .with_w(1.0);
        Self::build(sky.face_size().next_power_of_two().min(SIZE), |grid, at| {
            let sample = |offset: [f64; 2]| {
                let direction = grid.direction(
                    at.picture,
                    DVec2::new(at.x as f64, at.y as f64) + DVec2::from(offset),
                );
                let texel = sky.texel_toward(direction);
                is_whole(&sky.grid(), texel, is_kept).then(|| sky.get(texel).min(lamp) / 4.0)
            };
            [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]].into_iter().map(sample).sum()
        })
    }

    fn index_of(&self, at: TexelAt) -> usize {
        (at.picture * self.grid.width + at.y) * self.grid.width + at.x
    }

    fn halved(&self) -> Self {
        Self::build(self.grid.width / 2, |_, at| {
            let child =
                |index: usize| TexelAt { x: 2 * at.x + index % 2, y: 2 * at.y + index / 2, ..at };
            mean((0..4).filter_map(|index| self.texels[self.index_of(child(index))]))
        })
    }

    fn filled(&self) -> Cubemap {
        let size = self.grid.width;
        let coarser = (size > 1).then(|| self.halved().filled());
        let guess = |index: usize| match &coarser {
            Some(coarser) => coarser.sample(self.grid.centre_of(place_of(index, size)).as_vec3()),
            None => mean(self.texels.iter().flatten().copied()).unwrap_or(Vec4::W),
        };
        let mut colors: Vec<Vec4> = self
            .texels
            .par_iter()
            .enumerate()
            .map(|(index, known)| known.unwrap_or_else(|| guess(index)))
            .collect();

        let with_neighbours = |index: usize| {
            let TexelAt { picture, x, y } = place_of(index, size);
            let beside =
                |(dx, dy)| self.index_of(self.grid.wrap(picture, x as i64 + dx, y as i64 + dy));
            (index, [(-1, 0), (1, 0), (0, -1), (0, 1)].map(beside))
        };
        let unknown: Vec<_> = (0..colors.len())
            .filter(|&index| self.texels[index].is_none())
            .map(with_neighbours)
            .collect();
        for _ in 0..PASSES {
            for &(index, neighbours) in &unknown {
                colors[index] = neighbours.map(|other| colors[other]).iter().sum::<Vec4>() / 4.0;
            }
        }
        Cubemap::build(|face| {
            Picture::zeroed(size, size, Format::RgbaFloat)
                .painted(|x, y| colors[self.index_of(TexelAt { picture: face as usize, x, y })])
        })
    }
}

fn place_of(index: usize, size: usize) -> TexelAt {
    TexelAt { picture: index / (size * size), x: index % size, y: index / size % size }
}

fn mean(colors: impl Iterator<Item = Vec4>) -> Option<Vec4> {
    let (sum, count) =
        colors.fold((Vec4::ZERO, 0.0), |(sum, count), color| (sum + color, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// A texel that the picture's border runs through is partly black, so it counts as missing.
fn is_whole(grid: &Grid, at: TexelAt, is_kept: Covers) -> bool {
    let corners = [[0.05, 0.05], [0.95, 0.05], [0.05, 0.95], [0.95, 0.95]];
    let origin = DVec2::new(at.x as f64, at.y as f64);
    corners
        .into_iter()
        .all(|corner| is_kept(grid.direction(at.picture, origin + DVec2::from(corner))))
}

/// Paints one picture in square cells of `step`, and says whether any of it was missing.
fn paint(
    picture: &mut Picture,
    grid: &Grid,
    index: usize,
    step: usize,
    filling: &Cubemap,
    is_kept: Covers,
) -> bool {
    let (format, row_bytes) = (picture.format(), picture.row_bytes());
    let paint_band = |(band, bytes): (usize, &mut [u8])| {
        let (top, rows) = (band * step, bytes.len() / row_bytes);
        // The corners of the cells, just inside the picture so that they belong to it.
        let corner = |left: usize, y: usize| {
            let position =
                DVec2::new(left as f64, y as f64).clamp(DVec2::splat(0.01), grid.size() - 0.01);
            grid.direction(index, position)
        };
        let post = |left: usize| {
            let ends = [corner(left, top), corner(left, top + rows)];
            (ends, ends.into_iter().filter(|&end| is_kept(end)).count())
        };
        let posts: Vec<_> = (0..=grid.width.div_ceil(step)).map(|cell| post(cell * step)).collect();
        let (mut colors, mut was_painted) = (vec![Vec4::ZERO; step], false);
        for (cell, sides) in posts.windows(2).enumerate() {
            let kept_corners = sides[0].1 + sides[1].1;
            if kept_corners == 4 {
                continue;
            }
            let left = cell * step;
            let colors = &mut colors[..step.min(grid.width - left)];
            let [west, east] =
                [sides[0].0, sides[1].0].map(|ends| ends.map(|end| filling.sample(end.as_vec3())));
            let across = 1.0 / colors.len() as f32;
            for (line, row) in bytes.chunks_exact_mut(row_bytes).enumerate() {
                let down = (line as f32 + 0.5) / rows as f32;
                let (from, to) = (west[0].lerp(west[1], down), east[0].lerp(east[1], down));
                for (x, color) in colors.iter_mut().enumerate() {
                    *color = from.lerp(to, (x as f32 + 0.5) * across);
                }
                let run = &mut row[left * format.bytes()..][..colors.len() * format.bytes()];
                if kept_corners == 0 {
                    format.store(colors, run);
                    was_painted = true;
                    continue;
                }
                for (x, texel) in run.chunks_exact_mut(format.bytes()).enumerate() {
                    if !is_whole(
                        grid,
                        TexelAt { picture: index, x: left + x, y: top + line },
                        is_kept,
                    ) {
                        format.store(&colors[x..=x], texel);
                        was_painted = true;
                    }
                }
            }
        }
        was_painted
    };
    picture
        .bytes_mut()
        .par_chunks_mut(step * row_bytes)
        .enumerate()
        .map(paint_band)
        .reduce(|| false, |a, b| a | b)
}
