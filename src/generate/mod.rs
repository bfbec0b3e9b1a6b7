//! Skies from nothing: a clear atmosphere, and a gradient. Each is painted at any size.
//!
//! ```
//! use welkin::generate::ClearSky;
//! use welkin::sky::{Projection, Sun};
//!
//! let evening = ClearSky { sun_yaw_deg: 40.0, sun_pitch_deg: 12.0, ..ClearSky::default() };
//! let sky = evening.paint(Projection::Equirect, 512)?;
//! assert!((Sun::find(&sky).unwrap().heading().yaw_deg - 40.0).abs() < 0.1);
//! # Ok::<(), welkin::picture::SizeError>(())
//! ```

mod air;
mod clear;
mod diffuse;
mod gradient;
mod points;
#[cfg(test)]
mod reference;
mod sky_view;
mod spectrum;

pub use clear::ClearSky;
use glam::{DVec2, Vec3};
pub use gradient::Gradient;
use rayon::prelude::*;

use crate::picture::{Format, Picture, SizeError, check_size};
use crate::sky::{Grid, Projection, Sky};

/// Makes a sky row by row. `paint` is given the row's index, its texels' unit cube-space directions,
/// and its bytes.
fn paint_sky(
    projection: Projection,
    width: usize,
    format: Format,
    paint: impl Fn(usize, &[Vec3], &mut [u8]) + Sync,
) -> Result<Sky, SizeError> {
    let grid = Grid::new(projection, width);
    check_size(grid.width as u64, grid.height as u64, grid.pictures() as u64, format)?;
    // A panorama's rows are one circle at different heights, so its sines are found once.
    let on_equator = |x: usize| {
        grid.direction(0, DVec2::new(x as f64 + 0.5, grid.height as f64 / 2.0)).as_vec3()
    };
    let circle: Vec<Vec3> = (0..width).map(on_equator).collect();
    let picture = |index: usize| {
        let mut picture = Picture::zeroed(grid.width, grid.height, format);
        picture.par_rows_mut().for_each_init(Vec::new, |directions, (y, bytes)| {
            let at = |x: f64| grid.direction(index, DVec2::new(x, y as f64 + 0.5)).as_vec3();
            directions.clear();
            if projection == Projection::Equirect {
                let middle = at(width as f64 / 2.0);
                directions.extend(circle.iter().map(|level| (*level * middle.z).with_y(middle.y)));
            } else {
                directions.extend((0..width).map(|x| at(x as f64 + 0.5).normalize()));
            }
            paint(y, directions, bytes);
        });
        picture
    };
    Ok(Sky::of_pictures(projection, (0..grid.pictures()).into_par_iter().map(picture).collect()))
}
