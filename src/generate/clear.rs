//! A cloudless sky, from noon to night.

use std::f32::consts::PI;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec3, Vec3A};

use super::air::Air;
use super::diffuse::LOWEST_SUN;
use super::paint_sky;
use super::points::{add_stars, add_sun};
use super::sky_view::{Atmosphere, SkyView};
use crate::camera::Heading;
use crate::color::luminance;
use crate::cube::CUBE_FROM_WORLD;
use crate::picture::{Format, SizeError};
use crate::sky::{Projection, Sky};

/// The sun above the air. With it, a white floor has a radiance near 1 at noon.
const SUN_IRRADIANCE: f32 = 3.5;
/// After sunset the true light falls by a further 20 stops, past what a file or a display holds.
/// Like an eye, the sky makes up for this share of those stops.
const ADAPTATION: f32 = 0.6;
/// The night comes in between these heights of the sun.
const NIGHTFALL_DEG: [f32; 2] = [-5.0, -11.0];
/// The night sky overhead, and the brightest star, chosen to show on a display with no exposure.
const NIGHT_GLOW: Vec3A = Vec3A::new(1.6e-4, 2.6e-4, 5.6e-4);
const BRIGHTEST_STAR: f32 = 1.2e-5;
/// The far ground fades into the horizon. It is half gone at this depth below it, in radians.
const GROUND_FADE: f32 = 0.012;

/// A physically based atmosphere, with multiple scattering, haze, ozone and a limb-darkened sun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClearSky {
    /// The sun's place to the right of straight ahead.
    pub sun_yaw_deg: f32,
    /// The sun's height. Twilight lasts until about -11.
    pub sun_pitch_deg: f32,
    /// From 0, for a mountain top, to 1, for a summer in a city.
    pub haze: f32,
    /// The share of each linear colour that the ground reflects.
    pub ground_color: Vec3,
}

impl Default for ClearSky {
    fn default() -> Self {
        Self {
            sun_yaw_deg: -35.0,
            sun_pitch_deg: 22.0,
            haze: 0.2,
            ground_color: Vec3::new(0.2, 0.19, 0.155),
        }
    }
}

impl ClearSky {
    /// The sky in floats. `width` is the face edge or the picture's width.
    ///
    /// The first sky with a given haze and ground takes about a tenth of a second more than the next.
    pub fn paint(&self, projection: Projection, width: usize) -> Result<Sky, SizeError> {
        let (atmosphere, sun) = (self.atmosphere(), self.sun_cube_direction());
        let view = SkyView::new(&atmosphere, sun);
        let [dusk, dark] = NIGHTFALL_DEG.map(|degrees| degrees.to_radians().sin());
        let night = smoothstep((sun.y - dusk) / (dark - dusk));
        // The last of the twilight is faded out, so that the end of the tables does not show.
        let twilight = 1.0 - smoothstep((sun.y - dark) / (0.75 * LOWEST_SUN - dark));
        let gain = SUN_IRRADIANCE * twilight * self.adaptation(&atmosphere);
        let on_ground = Vec3A::from(atmosphere.irradiance(sun.y)) * gain / PI + NIGHT_GLOW * night;
        let ground = Vec3A::from(self.ground_reflectance()) * on_ground;

        let mut sky = paint_sky(projection, width, Format::RgbFloat, |_, directions, bytes| {
            for (texel, &direction) in
                bytemuck::cast_slice_mut::<u8, Vec3>(bytes).iter_mut().zip(directions)
            {
                // A slanting ray passes through more of the glowing air.
                let glow = NIGHT_GLOW * night * (0.8 + 1.6 * (1.0 - direction.y.max(0.0)).powi(4));
                let hazed = 1.0 / (1.0 + (direction.y.min(0.0) / GROUND_FADE).powi(2));
                *texel = ground.lerp(view.radiance(direction) * gain + glow, hazed).into();
            }
        })?;
        add_sun(&mut sky, &atmosphere.air, sun.as_dvec3(), gain);
        if night > 0.0 {
            add_stars(&mut sky, &atmosphere.air, BRIGHTEST_STAR * night);
        }
        Ok(sky)
    }

    /// The stops by which twilight is brighter than it truly is. It is 0 while the sun is up.
    pub fn adaptation_ev(&self) -> f32 {
        self.adaptation(&self.atmosphere()).log2()
    }

    /// An exposure that shows this sky well. It rises smoothly as the sun sinks.
    pub fn viewing_exposure_ev(&self) -> f32 {
        // A sunset has seven stops less light than noon. With half of that made up it still looks like one.
        const AT_SUNSET: f32 = 3.5;
        // A blue sky has a tenth of a white floor's light, which looks dull on a display.
        const AT_NOON: f32 = 0.8;
        const FROM_DEG: f32 = 30.0;
        AT_NOON
            + (AT_SUNSET - AT_NOON) * (1.0 - self.sun_pitch_deg / FROM_DEG).clamp(0.0, 1.0).powi(2)
    }

    fn adaptation(&self, atmosphere: &Atmosphere) -> f32 {
        let [at_sunset, now] =
            [0.0, self.sun_cube_direction().y].map(|rise| luminance(atmosphere.irradiance(rise)));
        (at_sunset / now.max(1e-20)).max(1.0).powf(ADAPTATION)
    }

    fn sun_cube_direction(&self) -> Vec3 {
        let toward = Heading::new(self.sun_yaw_deg, self.sun_pitch_deg, 0.0).forward();
        (CUBE_FROM_WORLD.as_mat3() * toward).normalize_or(Vec3::Y)
    }

    fn ground_reflectance(&self) -> Vec3 {
        self.ground_color.map(within_0_and_1)
    }

    /// The last atmosphere is kept, since a sun is moved far more often than the air is changed.
    fn atmosphere(&self) -> Arc<Atmosphere> {
        static LAST: Mutex<Option<Arc<Atmosphere>>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        let air = Air::new(within_0_and_1(self.haze), self.ground_reflectance());
        // The lock is not held while the tables are made, as their threads may be asked to paint another sky.
        let kept = last().clone().filter(|atmosphere| atmosphere.air == air);
        kept.unwrap_or_else(|| {
            let atmosphere = Arc::new(Atmosphere::new(air));
            *last() = Some(Arc::clone(&atmosphere));
            atmosphere
        })
    }
}

fn within_0_and_1(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

fn smoothstep(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
