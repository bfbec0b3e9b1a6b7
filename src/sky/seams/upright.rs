//! Which way is up, judged from the picture. It settles what neither edges nor names can.

use glam::{DVec2, Vec3A};

use super::shades::{Area, Shades};
use crate::Named;
use crate::cube::Face;
use crate::sky::{Arrangement, Cubemap};

const SAMPLES_ACROSS: usize = 12;
const BANDS: usize = 8;
/// An axis is surely the upright one if its bands explain this much more variance than the others'.
const SURE_LEAD: f32 = 0.2;
/// Seas and clouds can look like sky, so the wrong end of the axis is only half as doubtful as
/// the wrong axis.
const WRONG_END: f32 = 0.5;
/// How much blueness counts toward looking like sky, beside brightness.
const BLUENESS: f32 = 0.75;
/// A half of the sky that leads by this share of white is fairly surely the upper one.
const SURE_DIFFERENCE: f32 = 0.04;

/// A few shades of each stored face.
#[derive(Clone, Debug)]
pub(super) struct Thumbnails([Vec<Vec3A>; 6]);

struct Sample {
    cube_direction: Vec3A,
    shade: Vec3A,
}

impl Thumbnails {
    pub fn new(cube: &Cubemap, shades: Shades) -> Self {
        Self(Face::each(|face| {
            shades.of_lattice(&cube[face], Area::of(&cube[face]), SAMPLES_ACROSS)
        }))
    }

    /// Whether five faces or more are copies of one picture, which meets its own mirror image anywhere.
    pub fn are_tiles(&self) -> bool {
        self.0.iter().any(|face| self.0.iter().filter(|other| *other == face).count() >= 5)
    }

    /// For each stored face, whether just one other is the same picture.
    pub fn twins(&self) -> [bool; 6] {
        self.0.each_ref().map(|face| self.0.iter().filter(|other| *other == face).count() == 2)
    }

    /// For each stored face, from 0 to 1, how unlikely it is to be the top once the faces are `joined`.
    ///
    /// A landscape changes with height far more than along any other axis, and its upper half is
    /// the brighter and bluer one. A picture with no such axis gives zeros.
    pub fn doubts_as_top(&self, joined: &Arrangement) -> [f32; 6] {
        let place = |&face: &Face| {
            let placement = joined[face];
            self.0[placement.source as usize].iter().enumerate().map(move |(index, &shade)| {
                let at =
                    DVec2::new((index % SAMPLES_ACROSS) as f64, (index / SAMPLES_ACROSS) as f64);
                let st = (at + 0.5) / SAMPLES_ACROSS as f64 * 2.0 - 1.0;
                let cube_direction = face.point(placement.turn.apply(st)).normalize().as_vec3a();
                Sample { cube_direction, shade }
            })
        };
        let samples: Vec<Sample> = Face::ALL.iter().flat_map(place).collect();
        let banded = [0, 1, 2].map(|axis| banded_share(&samples, axis));
        let axis = (0..3).max_by(|&a, &b| banded[a].total_cmp(&banded[b])).unwrap_or(1);
        let lead = banded[axis] - banded[(axis + 1) % 3].max(banded[(axis + 2) % 3]);
        let (certainty, upward) = ((lead / SURE_LEAD).min(1.0), upwardness(&samples, axis));

        let mut doubts = [0.0; 6];
        for &face in Face::ALL {
            let sign = if (face as usize).is_multiple_of(2) { 1.0 } else { -1.0 };
            let is_on_axis = face as usize / 2 == axis;
            let doubt = if is_on_axis { WRONG_END * (-sign * upward).max(0.0) } else { 1.0 };
            doubts[joined[face].source as usize] = certainty * doubt;
        }
        doubts
    }
}

/// The share of the shades' variance that bands across `axis` explain.
fn banded_share(samples: &[Sample], axis: usize) -> f32 {
    let mean = samples.iter().map(|sample| sample.shade).sum::<Vec3A>() / samples.len() as f32;
    let mut bands = [(Vec3A::ZERO, 1e-6); BANDS];
    for Sample { cube_direction, shade } in samples {
        let index = ((cube_direction[axis] + 1.0) / 2.0 * BANDS as f32) as usize;
        let (sum, count) = &mut bands[index.min(BANDS - 1)];
        *sum += shade - mean;
        *count += 1.0;
    }
    let total: f32 = samples.iter().map(|sample| sample.shade.distance_squared(mean) + 1.0).sum();
    bands.iter().map(|(sum, count)| sum.length_squared() / count).sum::<f32>() / total
}

/// From -1 to 1, how much more the positive half of `axis` looks like open sky than the other.
fn upwardness(samples: &[Sample], axis: usize) -> f32 {
    let signed = |Sample { cube_direction, shade }: &Sample| {
        let skylike = shade.element_sum() / 3.0 + BLUENESS * (shade.z - shade.x);
        cube_direction[axis].signum() * skylike / 255.0
    };
    (samples.iter().map(signed).sum::<f32>() / samples.len() as f32 / SURE_DIFFERENCE).tanh()
}
