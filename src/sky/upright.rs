//! Which way is up, judged from the picture. It settles what neither edges nor names can.

use glam::{DVec2, Vec3A};

use super::Arrangement;
use super::seams::Levels;
use crate::cube::Face;
use crate::picture::Picture;
use crate::{Cubemap, Named};

const SAMPLES_ACROSS: usize = 12;
const BANDS: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Sample {
    st: DVec2,
    /// In 8-bit levels.
    color: Vec3A,
}

/// A few samples of each stored face.
#[derive(Clone, Debug)]
pub(super) struct Thumbnails([Vec<Sample>; 6]);

impl Thumbnails {
    pub fn new(cube: &Cubemap, levels: Levels) -> Self {
        let sample = |picture: &Picture, index: usize| {
            let share =
                (DVec2::new((index % SAMPLES_ACROSS) as f64, (index / SAMPLES_ACROSS) as f64)
                    + 0.5)
                    / SAMPLES_ACROSS as f64;
            let at = share * cube.size() as f64;
            Sample {
                st: share * 2.0 - 1.0,
                color: levels.of(picture, at.x as usize, at.y as usize),
            }
        };
        Self(Face::each(|face| {
            (0..SAMPLES_ACROSS.pow(2)).map(|index| sample(&cube[face], index)).collect()
        }))
    }

    /// For each stored face, from 0 to 1, how unlikely it is to be the top once the faces are `joined`.
    ///
    /// A landscape changes with height far more than along any other axis, and its upper half is
    /// the brighter and bluer one. A picture with no such axis gives zeros.
    pub fn doubts_as_top(&self, joined: &Arrangement) -> [f32; 6] {
        let place = |&face: &Face| {
            let placement = joined[face];
            self.0[placement.source as usize].iter().map(move |sample| {
                (face.point(placement.turn.apply(sample.st)).normalize().as_vec3a(), *sample)
            })
        };
        let samples: Vec<(Vec3A, Sample)> = Face::ALL.iter().flat_map(place).collect();
        let banded = [0, 1, 2].map(|axis| banded_share(&samples, axis));
        let axis = (0..3).max_by(|&a, &b| banded[a].total_cmp(&banded[b])).unwrap_or(1);
        let lead = banded[axis] - banded[(axis + 1) % 3].max(banded[(axis + 2) % 3]);
        let (certainty, upward) = ((5.0 * lead).min(1.0), upwardness(&samples, axis));

        let mut doubts = [0.0; 6];
        for &face in Face::ALL {
            let sign = if (face as usize).is_multiple_of(2) { 1.0 } else { -1.0 };
            // Seas and clouds can look like sky, so the end of the axis is less sure than the axis.
            let doubt =
                if face as usize / 2 == axis { 0.5 * (-sign * upward).max(0.0) } else { 1.0 };
            doubts[joined[face].source as usize] = certainty * doubt;
        }
        doubts
    }
}

/// The share of the colours' variance that bands across `axis` explain.
fn banded_share(samples: &[(Vec3A, Sample)], axis: usize) -> f32 {
    let mean = samples.iter().map(|(_, sample)| sample.color).sum::<Vec3A>() / samples.len() as f32;
    let mut bands = [(Vec3A::ZERO, 1e-6); BANDS];
    for (direction, sample) in samples {
        let band =
            &mut bands[(((direction[axis] + 1.0) / 2.0 * BANDS as f32) as usize).min(BANDS - 1)];
        *band = (band.0 + sample.color - mean, band.1 + 1.0);
    }
    let total: f32 =
        samples.iter().map(|(_, sample)| sample.color.distance_squared(mean) + 1.0).sum();
    bands.iter().map(|(sum, count)| sum.length_squared() / count).sum::<f32>() / total
}

/// From -1 to 1, how much more the positive half of `axis` looks like open sky than the other.
fn upwardness(samples: &[(Vec3A, Sample)], axis: usize) -> f32 {
    let skylike = |Sample { color, .. }: &Sample| {
        let (brightness, blueness) = (color.element_sum() / 765.0, (color.z - color.x) / 255.0);
        brightness + 0.75 * blueness
    };
    let difference: f32 =
        samples.iter().map(|(direction, sample)| direction[axis].signum() * skylike(sample)).sum();
    (25.0 * difference / samples.len() as f32).tanh()
}
