//! The light that is scattered more than once, at every height and for every height of the sun.
//!
//! This is the method of successive orders. Sunlight that was scattered once is gathered along a fan
//! of rays from each point. That gives what the point scatters a second time in each direction, which
//! is gathered in its turn, and so on.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec4;
use rayon::prelude::*;

use super::air::{
    Air, GROUND_RADIUS, Ray, Step, Sunlight, TOP_HEIGHT, air_phase, between, haze_phase,
    horizon_rise,
};

/// Heights go by the cube, as the haze lies low.
const HEIGHTS: usize = 13;
const SUNS: usize = 30;
/// The suns lie closest together at the horizon. This is how fast they spread from there.
const SUN_CROWDING: f32 = 0.3;
/// With the sun lower than this sine, or 24 degrees down, there is no light to speak of.
pub(super) const LOWEST_SUN: f32 = -0.4;
/// At dusk the light falls severalfold from one sun to the next, too fast to blend in a straight
/// line. So its level is kept apart, with this many steps along an exponential between two suns.
const FINE_STEPS: usize = 4;
const FINE_SUNS: usize = (SUNS - 1) * FINE_STEPS + 1;
/// Scattered light is tabled every ten degrees of elevation.
const ELEVATIONS: usize = 19;
/// The sky is the same on both sides of the sun, so these cover half a turn.
pub(super) const BEARINGS: usize = 8;
const STEPS: usize = 14;
/// Later scatterings are each a steady share of the one before, and are summed as a series.
const SCATTERINGS: usize = 6;
/// No sky keeps more of its light than this from one scattering to the next.
const MOST_KEPT: f32 = 0.8;
/// Gauss and Legendre's nodes and weights from 0 to 1, for the rays above and below the horizon.
const RAYS_ABOVE: &[[f32; 2]] = &[
    [0.019_855, 0.050_614],
    [0.101_667, 0.111_191],
    [0.237_234, 0.156_853],
    [0.408_283, 0.181_342],
    [0.591_717, 0.181_342],
    [0.762_766, 0.156_853],
    [0.898_333, 0.111_191],
    [0.980_145, 0.050_614],
];
const RAYS_BELOW: &[[f32; 2]] = &[
    [0.069_432, 0.173_927],
    [0.330_009, 0.326_073],
    [0.669_991, 0.326_073],
    [0.930_568, 0.173_927],
];
/// Light is never taken to be less than this, so that it can be divided by.
const DARKEST: Vec4 = Vec4::splat(1e-20);

pub(super) fn bearing(index: usize) -> f32 {
    PI * (index as f32 + 0.5) / BEARINGS as f32
}

/// A direction to look in, and the sun, both as seen from where a ray starts.
#[derive(Clone, Copy)]
pub(super) struct Look {
    radius: f32,
    sun_rise: f32,
    /// The cosine between the two.
    pub cosine: f32,
}

impl Look {
    pub fn new(height: f32, rise: f32, sun_rise: f32, bearing_cosine: f32) -> Self {
        Self {
            radius: GROUND_RADIUS + height,
            sun_rise,
            cosine: cosine_between(rise, sun_rise, bearing_cosine),
        }
    }

    /// The sun's rise further along, where straight up has tilted.
    #[inline]
    pub fn sun_rise_at(&self, distance: f32, height: f32) -> f32 {
        (self.sun_rise * self.radius + self.cosine * distance) / (GROUND_RADIUS + height)
    }
}

fn cosine_between(rise: f32, other_rise: f32, bearing_cosine: f32) -> f32 {
    rise * other_rise
        + ((1.0 - rise * rise) * (1.0 - other_rise * other_rise)).max(0.0).sqrt() * bearing_cosine
}

fn squeezed(sun_rise: f32) -> f32 {
    sun_rise / (sun_rise.abs() + SUN_CROWDING)
}

#[inline]
fn sun_place(sun_rise: f32) -> f32 {
    (squeezed(sun_rise) - squeezed(LOWEST_SUN)) / (squeezed(1.0) - squeezed(LOWEST_SUN))
}

fn sun_rise_at(index: usize) -> f32 {
    let squeezed = squeezed(LOWEST_SUN)
        + (squeezed(1.0) - squeezed(LOWEST_SUN)) * index as f32 / (SUNS - 1) as f32;
    (SUN_CROWDING * squeezed / (1.0 - squeezed.abs())).min(1.0)
}

/// A ray, with the place in the tables of each of its steps.
pub(super) struct Path {
    pub ray: Ray,
    /// The node before, and the way on to the next: of height, and then of elevation.
    places: Vec<[(usize, f32); 2]>,
}

impl Path {
    pub fn new(ray: Ray) -> Self {
        let place = |step: &Step| {
            [
                between((step.height / TOP_HEIGHT).cbrt(), HEIGHTS),
                between(step.rise.asin() / PI + 0.5, ELEVATIONS),
            ]
        };
        Self { places: ray.steps.iter().map(place).collect(), ray }
    }
}

/// What air and haze scatter toward each elevation and bearing, for a scattering coefficient of 1.
type Scattered = [[[Vec4; 2]; BEARINGS]; ELEVATIONS];

/// The light at one height under one sun.
#[derive(Clone)]
struct Cell {
    /// Its integral over all directions.
    level: Vec4,
    /// These are shares of the level.
    scattered: Scattered,
    irradiance: Vec4,
}

/// The rays round one height.
struct Fan {
    height: f32,
    /// Each with its rise, and the solid angle that one bearing of it stands for.
    paths: Vec<(Path, f32, f32)>,
    /// For each elevation and bearing, the weight of each ray and bearing under air and haze.
    weights: Vec<Vec<[f32; 2]>>,
}

impl Fan {
    fn new(air: &Air, index: usize) -> Self {
        let height = TOP_HEIGHT * (index as f32 / (HEIGHTS - 1) as f32).powi(3);
        let horizon = horizon_rise(height).asin();
        // The light changes fastest at the horizon, so the rays crowd toward it from both sides.
        let path = |end: f32, [node, weight]: [f32; 2]| {
            let (rise, level) = (horizon + (end - horizon) * node * node).sin_cos();
            let solid_angle =
                2.0 * node * weight * (end - horizon).abs() * level * 2.0 * PI / BEARINGS as f32;
            (Path::new(air.trace(height, rise, STEPS)), rise, solid_angle)
        };
        let above = RAYS_ABOVE.iter().map(|&node| path(FRAC_PI_2, node));
        let paths: Vec<_> =
            above.chain(RAYS_BELOW.iter().map(|&node| path(-FRAC_PI_2, node))).collect();

        let turn_cosines: [f32; 2 * BEARINGS] =
            std::array::from_fn(|turn| (PI * turn as f32 / BEARINGS as f32).cos());
        let weights_toward = |index: usize| {
            let out_rise = (PI * ((index / BEARINGS) as f32 / (ELEVATIONS - 1) as f32 - 0.5)).sin();
            let weight = |rise: f32, solid_angle: f32, from: usize| {
                // A bearing stands for itself and for its twin on the other side of the sun.
                let turns = [from.abs_diff(index % BEARINGS), from + index % BEARINGS + 1];
                let [near, far] =
                    turns.map(|turn| cosine_between(rise, out_rise, turn_cosines[turn]));
                glam::Vec2::new(
                    air_phase(near) + air_phase(far),
                    haze_phase(near) + haze_phase(far),
                ) * solid_angle
            };
            let weights: Vec<glam::Vec2> = paths
                .iter()
                .flat_map(|&(_, rise, solid_angle)| {
                    (0..BEARINGS).map(move |from| weight(rise, solid_angle, from))
                })
                .collect();
            // They are made to sum to 1, so that few rays neither make light nor lose it.
            let sum: glam::Vec2 = weights.iter().sum();
            weights.into_iter().map(|weight| (weight / sum).into()).collect()
        };
        Self { height, weights: (0..ELEVATIONS * BEARINGS).map(weights_toward).collect(), paths }
    }

    /// The cell that is lit by what `radiance` gives each ray.
    fn gather(&self, sun_rise: f32, radiance: &impl Fn(&Path, Look, usize) -> Vec4) -> Cell {
        let bearing_cosines: [f32; BEARINGS] = std::array::from_fn(|index| bearing(index).cos());
        let (mut lights, mut level, mut irradiance) = (Vec::new(), DARKEST, Vec4::ZERO);
        for (path, rise, solid_angle) in &self.paths {
            for (index, &cosine) in bearing_cosines.iter().enumerate() {
                let light = radiance(path, Look::new(self.height, *rise, sun_rise, cosine), index);
                level += light * *solid_angle;
                irradiance += light * *solid_angle * rise.max(0.0);
                lights.push(light);
            }
        }
        let toward = |weights: &[[f32; 2]]| {
            let mut sums = [[Vec4::ZERO; 2]; 2];
            // Two sums for each, so that an addition need not wait for the last.
            for (lights, weights) in
                lights.as_chunks::<2>().0.iter().zip(weights.as_chunks::<2>().0)
            {
                for (sum, (light, [air, haze])) in sums.iter_mut().zip(lights.iter().zip(weights)) {
                    *sum = [sum[0] + *light * *air, sum[1] + *light * *haze];
                }
            }
            [0, 1].map(|kind| (sums[0][kind] + sums[1][kind]) / level)
        };
        let scattered = std::array::from_fn(|elevation| {
            std::array::from_fn(|bearing| toward(&self.weights[elevation * BEARINGS + bearing]))
        });
        Cell { level, scattered, irradiance: irradiance / level }
    }
}

impl Cell {
    fn add(&mut self, other: &Self, times: Vec4) {
        let level = self.level + other.level * times;
        let blend = |own: &mut Vec4, other_share: Vec4| {
            *own += (other_share - *own) * (other.level * times / level)
        };
        let pairs = self
            .scattered
            .as_flattened_mut()
            .as_flattened_mut()
            .iter_mut()
            .zip(other.scattered.as_flattened().as_flattened());
        pairs.for_each(|(own, &other)| blend(own, other));
        blend(&mut self.irradiance, other.irradiance);
        self.level = level;
    }
}

/// The light of one or more scatterings.
pub(super) struct Diffuse {
    /// By height, and then by the sun's height.
    cells: Vec<Vec<Cell>>,
    levels: Vec<[Vec4; FINE_SUNS]>,
}

impl Diffuse {
    /// All scatterings of sunlight, and all bounces off the ground.
    pub fn new(air: &Air, sunlight: &Sunlight) -> Self {
        let fans: Vec<Fan> =
            (0..HEIGHTS).into_par_iter().map(|index| Fan::new(air, index)).collect();
        let off_ground =
            |ray: &Ray, look: Look, irradiance: &dyn Fn(f32) -> Vec4| match ray.meets_ground {
                true => {
                    ray.transmittance * air.ground_reflectance / PI
                        * irradiance(look.sun_rise_at(ray.length, 0.0))
                }
                false => Vec4::ZERO,
            };
        let mut last = Self::gather(&fans, |Path { ray, .. }, look, _| {
            let phases = [air_phase(look.cosine), haze_phase(look.cosine)];
            let sunlit = |step: &Step| {
                let light =
                    sunlight.at(step.height).get(look.sun_rise_at(step.distance, step.height));
                (step.by_air * phases[0] + step.by_haze * phases[1]) * light
            };
            let on_ground = |sun_rise: f32| sunlight.at(0.0).get(sun_rise) * sun_rise.max(0.0);
            ray.steps.iter().map(sunlit).sum::<Vec4>() + off_ground(ray, look, &on_ground)
        });
        let mut all = last.cells.clone();
        for scattering in 2..=SCATTERINGS {
            let next = Self::gather(&fans, |path, look, bearing| {
                last.along(path, look, bearing)
                    + off_ground(&path.ray, look, &|sun_rise| last.irradiance(sun_rise))
            });
            for (all, (next, last)) in all
                .iter_mut()
                .flatten()
                .zip(next.cells.iter().flatten().zip(last.cells.iter().flatten()))
            {
                let kept = if scattering == SCATTERINGS {
                    (next.level / last.level).min(Vec4::splat(MOST_KEPT))
                } else {
                    Vec4::ZERO
                };
                all.add(next, (1.0 - kept).recip());
            }
            last = next;
        }
        Self::of_cells(all)
    }

    fn gather(fans: &[Fan], radiance: impl Fn(&Path, Look, usize) -> Vec4 + Sync) -> Self {
        let at_height = |fan: &Fan| {
            (0..SUNS).into_par_iter().map(|sun| fan.gather(sun_rise_at(sun), &radiance)).collect()
        };
        Self::of_cells(fans.par_iter().map(at_height).collect())
    }

    fn of_cells(cells: Vec<Vec<Cell>>) -> Self {
        let level = |suns: &[Cell], fine: usize| {
            let (sun, share) = between(fine as f32 / (FINE_SUNS - 1) as f32, SUNS);
            suns[sun].level * (suns[sun + 1].level / suns[sun].level).powf(share)
        };
        Self {
            levels: cells
                .iter()
                .map(|suns| std::array::from_fn(|fine| level(suns, fine)))
                .collect(),
            cells,
        }
    }

    #[inline]
    fn level(&self, height: usize, sun_place: f32) -> Vec4 {
        let (fine, share) = between(sun_place, FINE_SUNS);
        self.levels[height][fine].lerp(self.levels[height][fine + 1], share)
    }

    /// What falls on the ground under a sun of this height.
    pub fn irradiance(&self, sun_rise: f32) -> Vec4 {
        let (sun, share) = between(sun_place(sun_rise), SUNS);
        self.cells[0][sun].irradiance.lerp(self.cells[0][sun + 1].irradiance, share)
            * self.level(0, sun_place(sun_rise))
    }

    /// What a ray at one of the tabled bearings scatters of this light toward its start. A ray keeps
    /// its bearing from the sun closely enough over the few degrees of the earth that it crosses.
    pub fn along(&self, path: &Path, look: Look, bearing: usize) -> Vec4 {
        let of_step =
            |(step, &[(height, up), (elevation, raised)]): (&Step, &[(usize, f32); 2])| {
                let place = sun_place(look.sun_rise_at(step.distance, step.height));
                let (sun, on) = between(place, SUNS);
                let of_cell = |cell: &Cell| {
                    let [low, high] = [
                        cell.scattered[elevation][bearing],
                        cell.scattered[elevation + 1][bearing],
                    ];
                    step.by_air * low[0].lerp(high[0], raised)
                        + step.by_haze * low[1].lerp(high[1], raised)
                };
                let at_height = |height: usize| {
                    of_cell(&self.cells[height][sun])
                        .lerp(of_cell(&self.cells[height][sun + 1]), on)
                        * self.level(height, place)
                };
                at_height(height).lerp(at_height(height + 1), up)
            };
        path.ray.steps.iter().zip(&path.places).map(of_step).sum()
    }
}
