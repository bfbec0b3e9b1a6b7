//! Telling a drawn skyline, whose walls may stand on the cube's edges, from hills.

use super::shades::{Area, Shades, gap};
use crate::picture::Picture;
use crate::sky::Cubemap;

const SAMPLES_ACROSS: usize = 32;
/// Shades this close are one flat colour.
const FLAT: f32 = 1.5;
/// Hills rise by less than this many samples from one column to the next.
const WALL: usize = 5;

/// Whether flat ground rises in a wall inside any face.
pub(super) fn has_walls(cube: &Cubemap, shades: Shades) -> bool {
    let has_wall = |face: &Picture| {
        let heights = ground_heights(face, shades);
        let has_ground = heights.iter().all(|&height| height >= SAMPLES_ACROSS / 3);
        has_ground && heights.windows(2).any(|pair| pair[0].abs_diff(pair[1]) >= WALL)
    };
    cube.faces().iter().any(has_wall)
}

/// For each column, how many samples from the bottom up have the colour of the bottom left corner.
fn ground_heights(face: &Picture, shades: Shades) -> Vec<usize> {
    let places: Vec<(usize, usize)> = Area::of(face).lattice(SAMPLES_ACROSS).collect();
    let ground = shades.of(face, 0, face.height() - 1);
    let height = |column: usize| {
        let upward = places[column..].iter().step_by(SAMPLES_ACROSS).rev();
        upward.take_while(|&&(x, y)| gap(shades.of(face, x, y), ground) <= FLAT).count()
    };
    (0..SAMPLES_ACROSS).map(height).collect()
}
