//! Finding a sun: a small patch, far brighter than the sky round it, with a real share of the light.
//!
//! The sky behind the sun is drawn in from a ring just outside it, and the sun is all the light
//! above that. So a sky less its sun, and the sun as a light, add up to the sky again.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec2, DVec3, Mat3, Vec3};
use rayon::prelude::*;

use super::{Sky, TexelAt};
use crate::camera::Heading;
use crate::color::{Primaries, luminance};
use crate::cube::CUBE_FROM_WORLD;

/// A sun is at least this many times brighter than its surroundings.
const CONTRAST: f32 = 12.0;
/// With less of the sky's light than this, its shadows would not show.
const LEAST_SHARE: f32 = 0.02;
/// The glow just outside the bright core goes with the sun: half as far again, and at most this.
const WIDEST_GLOW: f64 = 0.02;
/// The ring that the sky behind is drawn from has this many stretches.
const STRETCHES: usize = 32;
/// A sky changes with height far more than sideways, so height counts this many times as much when
/// the ring is blended. That carries a horizon straight on behind a setting sun.
const HEIGHT_WEIGHT: f64 = 3.0;

/// A sky's dominant light, in sRGB's primaries.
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
    /// How far from its centre a sun may reach, in radians.
    pub const CONE: f32 = 0.1;
    /// The angular radius of our own sun, in radians. No smaller one is reported.
    pub const TRUE_RADIUS: f32 = 0.004_65;

    /// The sun of a sky, if it has one.
    pub fn find(sky: &Sky) -> Option<Self> {
        SunPatch::find(sky).map(|patch| patch.sun)
    }

    /// The view that looks straight at it.
    pub fn heading(&self) -> Heading {
        Heading::toward(self.direction)
    }

    /// The luminance of its irradiance.
    pub fn strength(&self) -> f32 {
        luminance(self.irradiance)
    }

    /// The sun of the sky once that has been turned, and its colours multiplied.
    pub(crate) fn moved(self, old_from_new: DMat3, color: Mat3) -> Self {
        let new_from_old = CUBE_FROM_WORLD * old_from_new.transpose() * CUBE_FROM_WORLD;
        Self {
            direction: (new_from_old * self.direction.as_dvec3()).as_vec3(),
            irradiance: (color * self.irradiance).max(Vec3::ZERO),
            threshold: self.threshold * luminance(color * Vec3::ONE),
            ..self
        }
    }
}

/// A sun with the texels that hold it.
pub(crate) struct SunPatch {
    pub sun: Sun,
    /// In reading order.
    pub texels: Vec<SunTexel>,
}

/// One texel's colour in two parts, both in the sky's own primaries.
pub(crate) struct SunTexel {
    pub at: TexelAt,
    pub cube_direction: DVec3,
    pub solid_angle: f64,
    pub sunlight: Vec3,
    pub behind: Vec3,
}

impl SunTexel {
    fn power(&self) -> f64 {
        f64::from(luminance(self.sunlight)) * self.solid_angle
    }
}

impl SunPatch {
    pub fn find(sky: &Sky) -> Option<Self> {
        // The brightest patch may lie at the rim of a broad sun, so the search is made again from its middle.
        let core = Core::near(sky, Core::near(sky, sky.brightest_cube_direction())?.centre)?;
        let texel_angle = sky.grid().texel_angle(sky.grid().locate(core.centre).1);
        let radius = core.radius + (core.radius / 2.0).min(WIDEST_GLOW) + 1.5 * texel_angle;
        let ring = Ring::new(sky, core.centre, radius);

        let mut texels = texels_within(sky, core.centre, radius);
        texels.par_iter_mut().for_each(|texel| {
            // Toward the ring less and less is taken, so that no rim shows.
            let inward =
                (radius - texel.cube_direction.distance(core.centre)) / (radius - core.radius);
            let behind = texel.sunlight.min(ring.blended_at(texel.cube_direction));
            let above = texel.sunlight - behind;
            let share = (2.0 * inward).clamp(0.0, 1.0) as f32;
            texel.behind = behind + above * (1.0 - share);
            texel.sunlight = above * share;
        });

        let power: f64 = texels.iter().map(SunTexel::power).sum();
        let centre = centre_of_light(&texels)?;
        let light: DVec3 =
            texels.iter().map(|texel| texel.sunlight.as_dvec3() * texel.solid_angle).sum();
        let to_srgb = sky.description().primaries.matrix_to(Primaries::SRGB);
        let irradiance = (to_srgb * light.as_vec3()).max(Vec3::ZERO);
        let share = luminance(irradiance) / luminance(sky.brightness().mean) / (4.0 * PI) as f32;
        // An even disc of radius r has a mean squared distance of r² / 2 from its centre.
        let spread: f64 = texels
            .iter()
            .map(|texel| texel.cube_direction.distance_squared(centre) * texel.power())
            .sum();
        let sun = Sun {
            direction: (CUBE_FROM_WORLD * centre).as_vec3(),
            irradiance,
            angular_radius: ((2.0 * spread / power).sqrt() as f32).max(Sun::TRUE_RADIUS),
            share: share.min(1.0),
            threshold: core.threshold,
        };
        (share >= LEAST_SHARE).then_some(Self { sun, texels })
    }
}

/// The texels that are far brighter than the sky round them.
struct Core {
    centre: DVec3,
    radius: f64,
    threshold: f32,
}

impl Core {
    fn near(sky: &Sky, guess: DVec3) -> Option<Self> {
        const SAMPLES: usize = 256;
        let cone = f64::from(Sun::CONE);
        let around = (0..SAMPLES).map(|index| {
            let share = index as f64 / SAMPLES as f64;
            // Seven turns of a spiral cover the band from one cone out to two.
            luminance(color_toward(sky, on_circle(guess, cone * (1.0 + share), 7.0 * TAU * share)))
        });
        let mut around: Vec<f32> = around.collect();
        around.sort_by(f32::total_cmp);
        // Half of what is round a low sun is dark ground, so the upper quartile stands for the sky.
        let threshold = CONTRAST * around[SAMPLES * 3 / 4];

        let mut texels = texels_within(sky, guess, cone);
        texels.retain(|texel| luminance(texel.sunlight) > threshold);
        let centre = centre_of_light(&texels)?;
        let radius =
            texels.iter().map(|texel| texel.cube_direction.distance(centre)).fold(0.0, f64::max);
        Some(Self { centre, radius: radius.min(cone), threshold })
    }
}

/// The sky just outside a sun: the direction and colour of each stretch.
struct Ring(Vec<(DVec3, Vec3)>);

impl Ring {
    fn new(sky: &Sky, centre: DVec3, radius: f64) -> Self {
        let stretch = |index: usize| {
            let angle = |offset: f64| (index as f64 + offset) / STRETCHES as f64 * TAU;
            // The median of a few samples overlooks a twig, or a ray of the lens's star.
            let mut colors = [-0.8, -0.4, 0.0, 0.4, 0.8]
                .map(|offset| color_toward(sky, on_circle(centre, radius, angle(offset))));
            colors.sort_by(|a, b| luminance(*a).total_cmp(&luminance(*b)));
            (on_circle(centre, radius, angle(0.0)), colors[2])
        };
        Self((0..STRETCHES).map(stretch).collect())
    }

    /// Inverse squared distance is, for a circle, the weight that gives the smoothest filling.
    fn blended_at(&self, cube_direction: DVec3) -> Vec3 {
        let (mut sum, mut weights) = (DVec3::ZERO, 0.0);
        for &(place, color) in &self.0 {
            let gap = (place - cube_direction) * DVec3::new(1.0, HEIGHT_WEIGHT, 1.0);
            let weight = 1.0 / (gap.length_squared() + 1e-12);
            sum += color.as_dvec3() * weight;
            weights += weight;
        }
        (sum / weights).as_vec3()
    }
}

fn color_toward(sky: &Sky, cube_direction: DVec3) -> Vec3 {
    sky.get(sky.texel_toward(cube_direction)).truncate()
}

/// The direction `radius` from `centre`, at `angle` round it.
fn on_circle(centre: DVec3, radius: f64, angle: f64) -> DVec3 {
    let (across, up) = centre.any_orthonormal_pair();
    centre * radius.cos() + (across * angle.cos() + up * angle.sin()) * radius.sin()
}

fn centre_of_light(texels: &[SunTexel]) -> Option<DVec3> {
    texels.iter().map(|texel| texel.cube_direction * texel.power()).sum::<DVec3>().try_normalize()
}

/// The texels of a cone in reading order, with all their light counted as the sun's.
fn texels_within(sky: &Sky, centre: DVec3, radius: f64) -> Vec<SunTexel> {
    const TILES_ACROSS: usize = 16;
    let grid = sky.grid();
    let tile = (sky.face_size() / TILES_ACROSS).max(1);
    // A tile reaches less than its width from its middle.
    let reach = radius + tile as f64 * grid.widest_texel_angle();
    let in_band = |(picture, top): (usize, usize)| {
        let is_near = |&left: &usize| {
            let middle = DVec2::new(left as f64, top as f64) + tile as f64 / 2.0;
            grid.direction(picture, middle.min(grid.size())).normalize().distance(centre) <= reach
        };
        let lefts: Vec<usize> = (0..grid.width).step_by(tile).filter(is_near).collect();
        let mut texels = Vec::new();
        for y in top..grid.height.min(top + tile) {
            for x in lefts.iter().flat_map(|&left| left..grid.width.min(left + tile)) {
                let at = TexelAt { picture, x, y };
                let cube_direction = grid.centre_of(at);
                if cube_direction.distance(centre) <= radius {
                    let solid_angle = grid.solid_angle(DVec2::new(x as f64, y as f64) + 0.5);
                    let sunlight = sky.get(at).truncate();
                    texels.push(SunTexel {
                        at,
                        cube_direction,
                        solid_angle,
                        sunlight,
                        behind: Vec3::ZERO,
                    });
                }
            }
        }
        texels
    };
    let tops = |picture| (0..grid.height).step_by(tile).map(move |top| (picture, top));
    let bands: Vec<_> = (0..grid.pictures()).flat_map(tops).collect();
    bands.into_par_iter().flat_map_iter(in_band).collect()
}
