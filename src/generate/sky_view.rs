//! The sky from the ground under one sun, as a small table that every texel is looked up in.

use glam::{Vec3, Vec3A, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::air::{Air, Sunlight, air_phase, between, haze_phase};
use super::diffuse::{self, Diffuse, Look, Path};
use super::spectrum::color_of;

const RISES: usize = 64;
const BEARINGS: usize = 32;
const STEPS: usize = 40;

/// All that does not depend on where the sun is.
pub(super) struct Atmosphere {
    pub air: Air,
    sunlight: Sunlight,
    diffuse: Diffuse,
}

impl Atmosphere {
    pub fn new(air: Air) -> Self {
        let sunlight = Sunlight::new(&air);
        Self { air, diffuse: Diffuse::new(&air, &sunlight), sunlight }
    }

    /// What sun and sky together put on level ground, from a sun of 1.
    pub fn irradiance(&self, sun_rise: f32) -> Vec3 {
        color_of(
            self.sunlight.at(0.0).get(sun_rise) * sun_rise.max(0.0)
                + self.diffuse.irradiance(sun_rise),
        )
    }
}

/// The glow of haze round the sun is too sharp for the table, so it is kept without its phase function.
#[derive(Clone, Copy)]
struct Entry {
    smooth: Vec3A,
    glow: Vec3A,
}

/// Rows go by the square root of the rise, and columns by the sine of half the bearing from the sun.
/// Both crowd where the sky changes fastest, and neither takes trigonometry to find.
pub(super) struct SkyView {
    rows: Vec<[Entry; BEARINGS]>,
    sun: Vec3,
    /// The unit level direction of the sun.
    sunward: glam::Vec2,
}

impl SkyView {
    /// The sky under a sun of irradiance 1 in a unit direction.
    pub fn new(atmosphere: &Atmosphere, sun: Vec3) -> Self {
        let row = |index: usize| {
            let rise = (index as f32 / (RISES - 1) as f32).powi(2);
            let path = Path::new(atmosphere.air.trace(0.0, rise, STEPS));
            let sunlight: Vec<_> =
                path.ray.steps.iter().map(|step| atmosphere.sunlight.at(step.height)).collect();
            let again = Bearings::new(|index| {
                atmosphere.diffuse.along(
                    &path,
                    Look::new(0.0, rise, sun.y, diffuse::bearing(index).cos()),
                    index,
                )
            });
            std::array::from_fn(|column| {
                let bearing_cosine = 1.0 - 2.0 * (column as f32 / (BEARINGS - 1) as f32).powi(2);
                let look = Look::new(0.0, rise, sun.y, bearing_cosine);
                let (mut by_air, mut by_haze) = (Vec4::ZERO, Vec4::ZERO);
                for (step, sunlight) in path.ray.steps.iter().zip(&sunlight) {
                    let light = sunlight.get(look.sun_rise_at(step.distance, step.height));
                    by_air += step.by_air * light;
                    by_haze += step.by_haze * light;
                }
                let smooth = by_air * air_phase(look.cosine) + again.at(bearing_cosine);
                Entry { smooth: color_of(smooth).into(), glow: color_of(by_haze).into() }
            })
        };
        let rows = (0..RISES).into_par_iter().map(row).collect();
        Self { rows, sun, sunward: sun.xz().normalize_or(glam::Vec2::X) }
    }

    /// The radiance in a unit direction. Below the horizon it is that of the horizon.
    #[inline]
    pub fn radiance(&self, direction: Vec3) -> Vec3A {
        let bearing_cosine = direction.xz().dot(self.sunward) / direction.xz().length().max(1e-9);
        let (row, up) = between(direction.y.max(0.0).sqrt(), RISES);
        let (column, on) = between((0.5 - 0.5 * bearing_cosine).max(0.0).sqrt(), BEARINGS);
        let glow = haze_phase(direction.dot(self.sun));
        let along = |row: &[Entry; BEARINGS]| {
            let [a, b] =
                [row[column], row[column + 1]].map(|entry| entry.smooth + entry.glow * glow);
            a.lerp(b, on)
        };
        along(&self.rows[row]).lerp(along(&self.rows[row + 1]), up)
    }
}

/// Light that is known at the tabled bearings, as a cosine series of its logarithm through them.
struct Bearings([Vec4; diffuse::BEARINGS]);

impl Bearings {
    fn new(light: impl Fn(usize) -> Vec4) -> Self {
        const COUNT: usize = diffuse::BEARINGS;
        let logs: [Vec4; COUNT] =
            std::array::from_fn(|index| light(index).max(Vec4::splat(1e-20)).ln());
        Self(std::array::from_fn(|order| {
            let term = |index: usize| logs[index] * (order as f32 * diffuse::bearing(index)).cos();
            (0..COUNT).map(term).sum::<Vec4>() * if order == 0 { 1.0 } else { 2.0 } / COUNT as f32
        }))
    }

    fn at(&self, bearing_cosine: f32) -> Vec4 {
        // Chebyshev's recurrence gives the cosine of each multiple.
        let (mut sum, mut cosine, mut before) = (Vec4::ZERO, 1.0, bearing_cosine);
        for term in self.0 {
            sum += term * cosine;
            (cosine, before) = (2.0 * bearing_cosine * cosine - before, cosine);
        }
        sum.exp()
    }
}
