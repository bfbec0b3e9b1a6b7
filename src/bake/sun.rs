//! Finding a sun: a small patch, far brighter than the sky round it, with a real share of the light.

use glam::{Vec3, Vec3A};

use super::lights::{Leaves, Light};
use crate::color::luminance;
use crate::cube::CUBE_FROM_WORLD;

/// A sun is at least this many times brighter than its surroundings.
const CONTRAST: f32 = 12.0;
/// With less of the sky's light than this, its shadows would not show.
const LEAST_SHARE: f32 = 0.02;

/// A sky's dominant light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The unit world direction toward it.
    pub direction: Vec3,
    /// The light that it alone gives a surface that faces it.
    pub irradiance: Vec3,
    /// The radius, in radians, of an even disc with the same spread.
    pub angular_radius: f32,
    /// Its share of all the sky's light.
    pub share: f32,
    /// Within [`Sun::CONE`] of it, light above this luminance is the sun's.
    pub threshold: f32,
}

impl Sun {
    /// How far from its brightest point a sun may reach, in radians.
    pub const CONE: f32 = 0.1;
}

/// Takes the sun's light out of the leaves, and returns it as lights with no area of their own.
pub(super) fn take_from(leaves: &mut Leaves) -> Option<(Sun, Vec<Light>)> {
    let peak = leaves.lights.iter().max_by(|a, b| a.power().total_cmp(&b.power()))?.direction;
    let is_around =
        |light: &&Light| (Sun::CONE..2.0 * Sun::CONE).contains(&light.direction.distance(peak));
    let around = Light::merged(leaves.lights.iter().filter(is_around));
    let threshold = CONTRAST * around.power() / around.solid_angle;

    let excess = |light: &Light| {
        let above = light.power() - threshold * light.solid_angle;
        let is_sun = above > 0.0 && light.direction.distance(peak) < Sun::CONE;
        is_sun.then(|| Light {
            flux: light.flux * (above / light.power()),
            solid_angle: 0.0,
            ..*light
        })
    };
    let sunlight: Vec<Light> = leaves.lights.iter().filter_map(excess).collect();
    let whole = Light::merged(&sunlight);
    let share = whole.power()
        / leaves.lights.iter().map(|light| f64::from(light.power())).sum::<f64>() as f32;
    if share.is_nan() || share < LEAST_SHARE {
        return None;
    }
    for light in &mut leaves.lights {
        light.flux =
            (light.flux - excess(light).map_or(Vec3A::ZERO, |sun| sun.flux)).max(Vec3A::ZERO);
    }

    // An even disc of radius r has a mean squared distance of r² / 2 from its centre.
    let spread = sunlight
        .iter()
        .map(|light| light.direction.distance_squared(whole.direction) * light.power())
        .sum::<f32>();
    let sun = Sun {
        direction: CUBE_FROM_WORLD.as_mat3() * Vec3::from(whole.direction),
        irradiance: whole.flux.into(),
        angular_radius: (2.0 * spread / luminance(whole.flux.into())).sqrt().max(0.004_65),
        share,
        threshold,
    };
    Some((sun, sunlight))
}
