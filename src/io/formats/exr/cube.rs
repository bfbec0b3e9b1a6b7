//! OpenEXR's cube maps have the centres of their outer texels on the cube's edges (`ImfEnvmap.h`).
//! Ours, like a GPU's, lie half a texel inside, so each face is stretched a little on the way.

use glam::Vec4;
use rayon::prelude::*;

use crate::Named;
use crate::cube::Face;
use crate::picture::{Format, Picture};
use crate::sky::Cubemap;

/// Between texels that differ more than this, a cubic would ring and change a sun's light.
const MOST_CONTRAST: f32 = 4.0;
const RGB_LANES: u32 = 0b111;

/// The cube of a file's faces. `may_be_centred` is for a file that welkin 0.1.0 may have written,
/// with texels where ours are. Unlike OpenEXR's, its faces do not share their borders.
pub fn centred(on_edges: &Cubemap, may_be_centred: bool) -> Cubemap {
    if on_edges.size() == 1 || may_be_centred && !shares_borders(on_edges) {
        return on_edges.clone();
    }
    let (size, last) = (on_edges.size() as f32, on_edges.size() as i64 - 1);
    stretched(
        on_edges,
        on_edges.format().for_filtering(),
        |at| (at + 0.5) * (size - 1.0) / size,
        |face, x, y| on_edges[face].get(x.clamp(0, last) as usize, y.clamp(0, last) as usize),
    )
}

/// The faces to put in a file, in `format`.
pub fn on_edges(cube: &Cubemap, format: Format) -> Cubemap {
    if cube.size() == 1 {
        return cube.clone();
    }
    let size = cube.size() as f32;
    stretched(
        cube,
        format,
        |at| at * size / (size - 1.0) - 0.5,
        |face, x, y| cube.get_across_edges(face, x, y),
    )
}

fn shares_borders(cube: &Cubemap) -> bool {
    let inner_rows = 1..cube.size() as i64 - 1;
    Face::ALL.iter().all(|&face| {
        inner_rows.clone().all(|y| {
            let [own, other] = [0, -1].map(|x| cube.get_across_edges(face, x, y));
            // Two roundings to half floats differ by no more than this.
            (own - other).abs().cmple(own.max(other) / 512.0).all()
        })
    })
}

/// Resamples each face by itself. `source_of` gives the old position of a new column or row.
fn stretched(
    cube: &Cubemap,
    format: Format,
    source_of: impl Fn(f32) -> f32,
    get: impl Fn(Face, i64, i64) -> Vec4 + Sync,
) -> Cubemap {
    // A cubic reaches two texels past the border.
    const MARGIN: i64 = 2;
    // The rows that one thread makes at a time.
    const BAND_ROWS: usize = 32;
    let size = cube.size();
    let sources = (0..size).map(|at| source_of(at as f32));
    let taps: Vec<(i64, f32)> =
        sources.map(|at| (at.floor() as i64 - 1, at - at.floor())).collect();
    Cubemap::build(|face| {
        let padded_row = |y: i64| {
            let mut row = vec![Vec4::ZERO; size + 2 * MARGIN as usize];
            let is_inside = (0..size as i64).contains(&y);
            if is_inside {
                cube[face].load_row(y as usize, &mut row[MARGIN as usize..][..size]);
            }
            for (x, color) in (-MARGIN..).zip(&mut row) {
                if !is_inside || !(0..size as i64).contains(&x) {
                    *color = get(face, x, y);
                }
            }
            row
        };
        let stretched_row = |y: i64| -> Vec<Vec4> {
            let row = padded_row(y);
            let across = |&(first, share): &(i64, f32)| {
                let four = &row[(first + MARGIN) as usize..][..4];
                between([four[0], four[1], four[2], four[3]], share)
            };
            taps.iter().map(across).collect()
        };
        let mut picture = Picture::zeroed(size, size, format);
        let row_bytes = picture.row_bytes();
        let bands = picture.bytes_mut().par_chunks_mut(BAND_ROWS * row_bytes);
        bands.zip(taps.par_chunks(BAND_ROWS)).for_each(|(band, taps)| {
            let top = taps[0].0;
            let rows: Vec<_> = (top..taps[taps.len() - 1].0 + 4).map(stretched_row).collect();
            let mut colors = vec![Vec4::ZERO; size];
            for (row, &(first, share)) in band.chunks_mut(row_bytes).zip(taps) {
                let four = [0, 1, 2, 3].map(|step| &rows[(first - top + step) as usize][..size]);
                for (x, color) in colors.iter_mut().enumerate() {
                    *color = between(four.map(|row| row[x]), share);
                }
                format.store(&colors, row);
            }
        });
        picture
    })
}

/// The colour `share` of the way from `b` to `c`: a Catmull-Rom cubic, which keeps the detail, or
/// beside a sun a straight line, which keeps its light.
#[inline(always)]
fn between([a, b, c, d]: [Vec4; 4], share: f32) -> Vec4 {
    let line = b.lerp(c, share);
    let (least, most) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
    if most.cmpgt(least.max(Vec4::ZERO) * MOST_CONTRAST).bitmask() & RGB_LANES != 0 {
        return line;
    }
    let curvature = (a - 2.0 * b + c).lerp(b - 2.0 * c + d, share);
    (line - curvature * (share * (1.0 - share) / 2.0)).clamp(least, most)
}
