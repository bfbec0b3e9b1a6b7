//! The sun's disc and the stars. They are smaller than a texel at some sizes, so each is added as
//! points of light, which keeps its strength and its place at any size.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3};

use super::air::Air;
use super::spectrum::{WAVELENGTHS_NM, color_of, color_of_black_body};
use crate::cube::GOLDEN_ANGLE;
use crate::sky::{Sky, Sun};

/// This many points fall in each texel of the disc, which leaves no grain that shows.
const POINTS_PER_TEXEL: f64 = 24.0;
/// About as many as the eye can see, over the whole sphere.
const STARS: usize = 6000;
/// Stars are from orange to blue-white.
const STAR_KELVINS: [f32; 5] = [3800.0, 5000.0, 6200.0, 8000.0, 12_000.0];

/// Adds a sun that gives `irradiance` above the air.
pub(super) fn add_sun(sky: &mut Sky, air: &Air, centre: DVec3, irradiance: f32) {
    let radius = f64::from(Sun::TRUE_RADIUS);
    let texels = std::f64::consts::PI * (radius * sky.face_size() as f64).powi(2);
    let count = (POINTS_PER_TEXEL * texels).max(64.0) as usize;
    // The air is thicker under the lower limb, which is what reddens it at sunset.
    let [low, high] = [centre.y - radius, centre.y + radius]
        .map(|rise| air.direct_light(rise.clamp(0.0, 1.0) as f32));
    // The limb darkens as a power of the cosine, more so in blue (Hestroffer and Magnan, 1998).
    let power = 292.0 / WAVELENGTHS_NM - 0.023;
    let (across, up) = centre.any_orthonormal_pair();
    for index in 0..count {
        let area = (index as f64 + 0.5) / count as f64;
        let offset = DVec2::from_angle(index as f64 * GOLDEN_ANGLE) * area.sqrt() * radius;
        let direction = centre + across * offset.x + up * offset.y;
        if direction.y > 0.0 {
            // Over the disc, the mean of the cosine to the power p is 2 / (p + 2).
            let limb =
                power.map(|power| (1.0 - area as f32).powf(power / 2.0)) * (power + 2.0) / 2.0;
            let through = low.lerp(high, (0.5 + (direction.y - centre.y) / (2.0 * radius)) as f32);
            add_point(sky, direction, color_of(through * limb) * irradiance / count as f32);
        }
    }
}

/// Adds the same stars each time. The brightest gives `irradiance` above the air.
pub(super) fn add_stars(sky: &mut Sky, air: &Air, irradiance: f32) {
    let (colors, overhead) = (
        STAR_KELVINS.map(color_of_black_body),
        color_of(air.direct_light(1.0)) / color_of(glam::Vec4::ONE),
    );
    // SplitMix64.
    let mut state = 0u64;
    let mut random = || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 11) as f64
            / (1u64 << 53) as f64
    };
    for rank in 1..=STARS / 2 {
        let rise = random();
        let level = DVec2::from_angle(TAU * random()) * (1.0 - rise * rise).sqrt();
        let color = colors[(random() * colors.len() as f64) as usize];
        // Each magnitude has about three times as many stars as the one before.
        let light = color
            * irradiance
            * (rank as f32).powf(-0.8)
            * overhead.powf(1.0 / (rise as f32 + 0.025));
        add_point(sky, DVec3::new(level.x, rise, level.y), light);
    }
}

/// Shares a point's light among the four texels round it.
fn add_point(sky: &mut Sky, cube_direction: DVec3, irradiance: Vec3) {
    let grid = sky.grid();
    let (picture, position) = grid.locate(cube_direction);
    let corner = (position - 0.5).floor();
    let pictures = sky.pictures_mut();
    for offset in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
        let share = (1.0 - (position - 0.5 - corner - offset).abs()).element_product();
        let at = grid.wrap(picture, (corner.x + offset.x) as i64, (corner.y + offset.y) as i64);
        let radiance = irradiance
            * (share / grid.solid_angle(DVec2::new(at.x as f64, at.y as f64) + 0.5)) as f32;
        let picture = &mut pictures[at.picture];
        picture.set(at.x, at.y, picture.get(at.x, at.y) + radiance.extend(0.0));
    }
}
