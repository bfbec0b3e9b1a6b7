//! Two rows of balls, shaded from the baked maps alone, as an engine that loads them would.

use glam::{Vec2, Vec3};

use super::{Bake, brdf_table};
use crate::color::ToneCurve;
use crate::cube::CUBE_FROM_WORLD;
use crate::picture::{Format, Picture};
use crate::sky::Cubemap;

const COLUMNS: usize = 5;
const CELL: usize = 192;
const BALL_RADIUS: f32 = 84.0;

/// A pixel of a ball reflects about as much sky as a texel of faces this size.
const MIRROR_SIZE: usize = 64;

/// The bake's maps, as the preview samples them.
struct Shading<'a> {
    specular: Vec<Cubemap>,
    diffuse: &'a Cubemap,
    table: Picture,
}

impl Bake {
    /// Rough to smooth from the left, with metal above and red plastic below, looking down -Z.
    /// A very bright or dark sky is given an exposure that shows it.
    pub fn preview(&self, curve: ToneCurve) -> Picture {
        let (width, height) = (COLUMNS * CELL, 2 * CELL);
        let gain = self.maps.specular.viewing_exposure_ev().exp2();
        let peak = gain * self.maps.specular.brightness().peak;
        let shown = |light: Vec3| curve.apply(light * gain, peak);
        let mut specular = self.maps.specular.levels().to_vec();
        specular[0] = specular[0].map(|face| face.resized(MIRROR_SIZE, MIRROR_SIZE));
        let shading = Shading {
            specular,
            diffuse: &self.maps.diffuse,
            table: brdf_table().converted(Format::RgbFloat),
        };
        Picture::zeroed(width, height, Format::Rgb8).painted(|x, y| {
            let from_centre = |x: usize, y: usize, width: usize, height: usize| {
                Vec2::new(x as f32 + 0.5 - width as f32 / 2.0, height as f32 / 2.0 - y as f32 - 0.5)
            };
            let offset = from_centre(x % CELL, y % CELL, CELL, CELL);
            let covered = (BALL_RADIUS + 0.5 - offset.length()).clamp(0.0, 1.0);
            let mut color = Vec3::ZERO;
            if covered < 1.0 {
                let behind = from_centre(x, y, width, height).extend(-0.6 * width as f32);
                color += shown(shading.reflected(behind, 0.25)) * (1.0 - covered);
            }
            if covered > 0.0 {
                let level = (offset / BALL_RADIUS).clamp_length_max(0.9999);
                let normal = level.extend((1.0 - level.length_squared()).sqrt());
                let roughness = 1.0 - (x / CELL) as f32 / (COLUMNS - 1) as f32;
                color += shown(shading.shade(normal, roughness, y < CELL)) * covered;
            }
            color.extend(1.0)
        })
    }
}

impl Shading<'_> {
    fn reflected(&self, direction: Vec3, roughness: f32) -> Vec3 {
        let levels = &self.specular;
        let level = roughness * (levels.len() - 1) as f32;
        let sample = |level: f32| {
            levels[level as usize].sample(CUBE_FROM_WORLD.as_mat3() * direction).truncate()
        };
        if level.fract() == 0.0 {
            sample(level)
        } else {
            sample(level.floor()).lerp(sample(level.ceil()), level.fract())
        }
    }

    /// The split sum with multiple scattering. `respond` in `wgsl/surface.wgsl` derives it.
    fn shade(&self, normal: Vec3, roughness: f32, metal: bool) -> Vec3 {
        let table = &self.table;
        let (f0, albedo) = if metal {
            (Vec3::splat(0.95), Vec3::ZERO)
        } else {
            (Vec3::splat(0.04), Vec3::new(0.6, 0.04, 0.03))
        };
        let last = (table.width() - 1) as f32;
        let at = (Vec2::new(normal.z, roughness) * (last + 1.0) - 0.5)
            .clamp(Vec2::ZERO, Vec2::splat(last));
        let entry = |x: f32| table.get(x as usize, at.y.round() as usize);
        let split = entry(at.x.floor()).lerp(entry(at.x.ceil()), at.x.fract());

        let (lost, mean_fresnel) = (1.0 - split.x - split.y, f0 + (1.0 - f0) / 21.0);
        let glossy = (f0 * split.x + split.y) / (1.0 - mean_fresnel * lost);
        // A rough lobe leans from the mirror direction toward the normal.
        let direction = Vec3::NEG_Z.reflect(normal).lerp(normal, roughness * roughness);
        let diffuse = self.diffuse.sample(CUBE_FROM_WORLD.as_mat3() * normal).truncate();
        glossy * self.reflected(direction, roughness) + albedo * (1.0 - glossy) * diffuse
    }
}
