//! What the air is made of, and how much sunlight passes through it. Lengths are kilometres.

use std::f32::consts::PI;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::spectrum::{WAVELENGTHS_NM, reflectance_of};

pub(super) const GROUND_RADIUS: f32 = 6371.0;
pub(super) const TOP_HEIGHT: f32 = 90.0;
/// The heights over which air and haze thin by a factor of e.
pub(super) const AIR_SCALE_HEIGHT: f32 = 8.0;
pub(super) const HAZE_SCALE_HEIGHT: f32 = 1.5;
/// Rayleigh scattering at sea level and 550 nm, for an optical depth of 0.097.
const AIR_SCATTERING: f32 = 0.012_15;
/// Ozone lies in a tent round this height, with this half-width.
pub(super) const OZONE_LAYER: [f32; 2] = [25.0, 15.0];
/// Its absorption at the tent's peak, for 300 Dobson units in the Chappuis band.
pub(super) const OZONE_ABSORPTION: Vec4 = Vec4::new(0.09e-3, 0.65e-3, 2.1e-3, 2.0e-3);
/// The haze's optical depth at 550 nm: that of a mountain top, and that of a summer in a city.
const HAZE_DEPTHS: [f32; 2] = [0.015, 0.3];
/// The share of the light that haze takes which it scatters, where the rest is absorbed.
pub(super) const HAZE_ALBEDO: f32 = 0.92;
/// The mean cosine of its scattering, which is that of continental haze.
pub(super) const HAZE_ASYMMETRY: f32 = 0.65;

const SUNLIGHT_HEIGHTS: usize = 48;
const SUNLIGHT_ANGLES: usize = 96;

/// The make-up of the air at sea level, and the ground under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Air {
    pub air_scattering: Vec4,
    pub haze_extinction: Vec4,
    pub ground_reflectance: Vec4,
}

/// One step of a ray. Its scattering is summed over the step, and dimmed by the air before it.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub distance: f32,
    pub height: f32,
    /// The ray's cosine with straight up here, which grows as the earth curves away.
    pub rise: f32,
    pub by_air: Vec4,
    pub by_haze: Vec4,
}

/// A ray from some height to the ground or to space.
pub(super) struct Ray {
    pub steps: Vec<Step>,
    pub length: f32,
    pub transmittance: Vec4,
    pub meets_ground: bool,
}

impl Air {
    pub fn new(haze: f32, ground_color: Vec3) -> Self {
        let relative = 550.0 / WAVELENGTHS_NM;
        let [clearest, haziest] = HAZE_DEPTHS;
        Self {
            air_scattering: AIR_SCATTERING * relative.powf(4.05),
            // Haze goes as one over the wavelength: an Ångström exponent of 1.
            haze_extinction: relative * (clearest + (haziest - clearest) * haze * haze)
                / HAZE_SCALE_HEIGHT,
            ground_reflectance: reflectance_of(ground_color),
        }
    }

    /// Follows a ray whose cosine with straight up is `rise`.
    pub fn trace(&self, height: f32, rise: f32, steps: usize) -> Ray {
        // In double precision, as these are small differences of squares of the earth's radius.
        let (radius, rise_64) = (f64::from(GROUND_RADIUS) + f64::from(height), f64::from(rise));
        let gap = |to: f32| {
            (f64::from(GROUND_RADIUS) + f64::from(to)).powi(2)
                - radius * radius * (1.0 - rise_64 * rise_64)
        };
        let meets_ground = rise < 0.0 && gap(0.0) >= 0.0;
        let half_chord =
            if meets_ground { -gap(0.0).sqrt() } else { gap(TOP_HEIGHT).max(0.0).sqrt() };
        let length = (half_chord - radius * rise_64).max(0.0) as f32;

        // Steps are shortest at the ray's lowest point, where the air is thickest.
        let lowest = (-(radius * rise_64) as f32).clamp(0.0, length);
        let [before, after] = [lowest.sqrt(), (length - lowest).sqrt()];
        let distance_at = |step: usize| {
            let place = (before + after) * step as f32 / steps as f32 - before;
            lowest + place * place.abs()
        };
        let mut transmittance = Vec4::ONE;
        let step = |index: usize| {
            let (start, end) = (distance_at(index), distance_at(index + 1));
            let height_at = |distance: f32| {
                let distance = f64::from(distance);
                ((radius * radius + distance * (distance + 2.0 * radius * rise_64)).sqrt()
                    - f64::from(GROUND_RADIUS))
                .max(0.0) as f32
            };
            // Two Gauss points, as haze can thin by half within a step.
            let heights = [0.2113, 0.7887].map(|share| height_at(start + (end - start) * share));
            let mean =
                |density: &dyn Fn(f32) -> f32| density(heights[0]).midpoint(density(heights[1]));
            let air = self.air_scattering * mean(&|height| (-height / AIR_SCALE_HEIGHT).exp());
            let haze = self.haze_extinction * mean(&|height| (-height / HAZE_SCALE_HEIGHT).exp());
            let ozone = OZONE_ABSORPTION
                * mean(&|height| (1.0 - (height - OZONE_LAYER[0]).abs() / OZONE_LAYER[1]).max(0.0));
            let extinction = air + haze + ozone;
            let taken = -(-extinction * (end - start)).map(f32::exp_m1);
            let reach = transmittance * taken / extinction;
            transmittance *= 1.0 - taken;
            let distance = start.midpoint(end);
            let height = height_at(distance);
            Step {
                distance,
                height,
                rise: ((radius as f32 * rise + distance) / (GROUND_RADIUS + height))
                    .clamp(-1.0, 1.0),
                by_air: air * reach,
                by_haze: haze * HAZE_ALBEDO * reach,
            }
        };
        let steps = (0..steps).map(step).collect();
        Ray { steps, length, transmittance, meets_ground }
    }

    /// The share of a sun's or a star's light that reaches the ground without being scattered at all.
    pub fn direct_light(&self, rise: f32) -> Vec4 {
        if rise < 0.0 { Vec4::ZERO } else { self.trace(0.0, rise, 24).transmittance }
    }
}

/// The cosine with straight up of the horizon, from a height.
pub(super) fn horizon_rise(height: f32) -> f32 {
    -(height * (height + 2.0 * GROUND_RADIUS)).sqrt() / (GROUND_RADIUS + height)
}

/// Rayleigh's phase function.
#[inline]
pub(super) fn air_phase(cosine: f32) -> f32 {
    3.0 / (16.0 * PI) * (1.0 + cosine * cosine)
}

/// The haze's phase function (Henyey and Greenstein, 1941).
#[inline]
pub(super) fn haze_phase(cosine: f32) -> f32 {
    const G: f32 = HAZE_ASYMMETRY;
    let base = 1.0 + G * G - 2.0 * G * cosine;
    (1.0 - G * G) / (4.0 * PI * base * base.sqrt())
}

/// The sunlight at each height, for each height of the sun. It changes fastest near the ground and
/// the horizon, so both axes are square roots.
pub(super) struct Sunlight(Vec<[Vec4; SUNLIGHT_ANGLES]>);

/// [`Sunlight`] at one height.
#[derive(Clone, Copy)]
pub(super) struct SunlightAt<'a> {
    rows: [&'a [Vec4; SUNLIGHT_ANGLES]; 2],
    blend: f32,
    horizon: f32,
}

impl Sunlight {
    pub fn new(air: &Air) -> Self {
        let row = |index: usize| {
            let height = TOP_HEIGHT * (index as f32 / (SUNLIGHT_HEIGHTS - 1) as f32).powi(2);
            let horizon = horizon_rise(height) + 1e-6;
            std::array::from_fn(|angle| {
                let rise = horizon
                    + (1.0 - horizon) * (angle as f32 / (SUNLIGHT_ANGLES - 1) as f32).powi(2);
                air.trace(height, rise, 16).transmittance
            })
        };
        Self((0..SUNLIGHT_HEIGHTS).into_par_iter().map(row).collect())
    }

    pub fn at(&self, height: f32) -> SunlightAt<'_> {
        let (row, blend) = between((height / TOP_HEIGHT).sqrt(), SUNLIGHT_HEIGHTS);
        SunlightAt { rows: [&self.0[row], &self.0[row + 1]], blend, horizon: horizon_rise(height) }
    }
}

impl SunlightAt<'_> {
    #[inline]
    pub fn get(&self, sun_rise: f32) -> Vec4 {
        let above = sun_rise - self.horizon;
        // The disc sets over its own diameter.
        let risen = (0.5 + above / (2.0 * crate::sky::Sun::TRUE_RADIUS)).min(1.0);
        if risen <= 0.0 {
            return Vec4::ZERO;
        }
        let (angle, share) =
            between((above.max(0.0) / (1.0 - self.horizon)).sqrt(), SUNLIGHT_ANGLES);
        let [below, over] = self.rows.map(|row| row[angle].lerp(row[angle + 1], share));
        below.lerp(over, self.blend) * risen
    }
}

/// The node before a place from 0 to 1 among `count` even nodes, and how far it is on to the next.
#[inline]
pub(super) fn between(place: f32, count: usize) -> (usize, f32) {
    let scaled = place.clamp(0.0, 0.999_99) * (count - 1) as f32;
    (scaled as usize, scaled - (scaled as usize) as f32)
}
