//! The tables against brute force: paths of light traced one by one in double precision, with any
//! number of bounces. It shares the air's make-up with them, and no code.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec4};
use rayon::prelude::*;

use super::ClearSky;
use super::air::{
    AIR_SCALE_HEIGHT, Air, GROUND_RADIUS, HAZE_ALBEDO, HAZE_ASYMMETRY, HAZE_SCALE_HEIGHT,
    OZONE_ABSORPTION, OZONE_LAYER, TOP_HEIGHT,
};
use super::sky_view::{Atmosphere, SkyView};
use super::spectrum::color_of;
use crate::color::luminance;

const GROUND: f64 = GROUND_RADIUS as f64;
const G: f64 = HAZE_ASYMMETRY as f64;
const SLICES: usize = 40;

/// One wavelength of the air.
struct Tracer {
    air: f64,
    haze: f64,
    ozone: f64,
    ground: f64,
    sun: DVec3,
    random: u64,
}

impl Tracer {
    fn random(&mut self) -> f64 {
        self.random = self
            .random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.random >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Scattering by air, scattering by haze, and all extinction.
    fn medium(&self, point: DVec3) -> [f64; 3] {
        let height = (point.length() - GROUND).max(0.0);
        let air = self.air * (-height / f64::from(AIR_SCALE_HEIGHT)).exp();
        let haze = self.haze * (-height / f64::from(HAZE_SCALE_HEIGHT)).exp();
        let ozone = self.ozone
            * (1.0 - (height - f64::from(OZONE_LAYER[0])).abs() / f64::from(OZONE_LAYER[1]))
                .max(0.0);
        [air, haze * f64::from(HAZE_ALBEDO), air + haze + ozone]
    }

    /// The start, length and optical depth of each slice of a ray, and whether it ends on the ground.
    fn slices(&self, from: DVec3, way: DVec3) -> ([[f64; 3]; SLICES], bool) {
        let (along, miss) = (-from.dot(way), from.cross(way).length_squared());
        let is_blocked = along > 0.0 && miss < GROUND * GROUND;
        let length = match is_blocked {
            true => (along - (GROUND * GROUND - miss).sqrt()).max(0.0),
            false => along + ((GROUND + f64::from(TOP_HEIGHT)).powi(2) - miss).max(0.0).sqrt(),
        };
        let lowest = along.clamp(0.0, length);
        let at = |slice: usize| {
            let root = (lowest.sqrt() + (length - lowest).sqrt()) * slice as f64 / SLICES as f64
                - lowest.sqrt();
            lowest + root * root.abs()
        };
        let slice = |index: usize| {
            let (start, span) = (at(index), at(index + 1) - at(index));
            [start, span, span * self.medium(from + way * (start + span / 2.0))[2]]
        };
        (std::array::from_fn(slice), is_blocked)
    }

    fn sunlight(&self, point: DVec3) -> f64 {
        let (slices, is_blocked) = self.slices(point, self.sun);
        if is_blocked { 0.0 } else { (-slices.iter().map(|slice| slice[2]).sum::<f64>()).exp() }
    }

    fn around(&mut self, axis: DVec3, cosine: f64) -> DVec3 {
        let ((a, b), (sin, cos)) = (axis.any_orthonormal_pair(), (TAU * self.random()).sin_cos());
        (axis * cosine + (a * cos + b * sin) * (1.0 - cosine * cosine).max(0.0).sqrt()).normalize()
    }

    /// One path from the eye. It is never let out to space: its weight falls by the chance of that.
    fn path(&mut self, mut way: DVec3) -> f64 {
        let (mut point, mut weight, mut light) = (DVec3::Y * (GROUND + 1e-6), 1.0, 0.0);
        for bounce in 0.. {
            if bounce >= 6 {
                weight /= 0.6;
                if self.random() > 0.6 {
                    break;
                }
            }
            let (slices, is_blocked) = self.slices(point, way);
            let stopped = if is_blocked {
                1.0
            } else {
                1.0 - (-slices.iter().map(|slice| slice[2]).sum::<f64>()).exp()
            };
            weight *= stopped;
            let mut depth = -(1.0 - stopped * self.random()).ln();
            let hit = slices.iter().find(|slice| {
                depth -= slice[2];
                depth <= 0.0
            });
            let Some(&[start, span, thickness]) = hit else {
                let up =
                    (point + way * (slices[SLICES - 1][0] + slices[SLICES - 1][1])).normalize();
                point = up * (GROUND + 1e-6);
                weight *= self.ground;
                light += weight / PI * up.dot(self.sun).max(0.0) * self.sunlight(point);
                let cosine = self.random().sqrt();
                way = self.around(up, cosine);
                continue;
            };
            point += way * (start + span * (1.0 + depth / thickness));
            let [air, haze, extinction] = self.medium(point);
            let cosine = way.dot(self.sun);
            let phases = air * 0.75 * (1.0 + cosine * cosine)
                + haze * (1.0 - G * G) / (1.0 + G * G - 2.0 * G * cosine).powf(1.5);
            light += weight * phases / (4.0 * PI * extinction) * self.sunlight(point);
            weight *= (air + haze) / extinction;
            let even = 2.0 * self.random() - 1.0;
            let cosine = if self.random() * (air + haze) < air {
                weight *= 0.75 * (1.0 + even * even);
                even
            } else {
                (1.0 + G * G - ((1.0 - G * G) / (1.0 + G * even)).powi(2)) / (2.0 * G)
            };
            way = self.around(way, cosine);
        }
        light
    }
}

fn toward(yaw_deg: f64, pitch_deg: f64) -> DVec3 {
    let (yaw, pitch) = (yaw_deg.to_radians(), pitch_deg.to_radians());
    DVec3::new(yaw.sin() * pitch.cos(), pitch.sin(), yaw.cos() * pitch.cos())
}

/// The largest error of luminance, over directions all round the upper sky.
fn worst_error(haze: f32, sun_pitch_deg: f64, paths: usize) -> f32 {
    let (air, sun) = (Air::new(haze, ClearSky::default().ground_color), toward(0.0, sun_pitch_deg));
    let view = SkyView::new(&Atmosphere::new(air), sun.as_vec3());
    let places = [
        [0.0, 1.0],
        [0.0, 6.0],
        [0.0, 25.0],
        [10.0, 58.0],
        [0.0, 90.0],
        [25.0, 3.0],
        [60.0, 12.0],
        [100.0, 2.0],
        [110.0, 35.0],
        [180.0, 4.0],
        [180.0, 20.0],
    ];
    let error = |[yaw, pitch]: [f64; 2]| {
        let traced = Vec4::from(std::array::from_fn(|lane| {
            let [air, haze, ozone, ground] =
                [air.air_scattering, air.haze_extinction, OZONE_ABSORPTION, air.ground_reflectance]
                    .map(|values| f64::from(values[lane]));
            let mut tracer = Tracer { air, haze, ozone, ground, sun, random: 7 + lane as u64 };
            ((0..paths).map(|_| tracer.path(toward(yaw, pitch))).sum::<f64>() / paths as f64) as f32
        }));
        luminance(view.radiance(toward(yaw, pitch).as_vec3()).into()) / luminance(color_of(traced))
            - 1.0
    };
    let errors: Vec<f32> = places.into_par_iter().map(error).collect();
    println!(
        "haze {haze}, sun at {sun_pitch_deg}: {:+.1?} percent",
        errors.iter().map(|error| 100.0 * error).collect::<Vec<_>>()
    );
    errors.into_iter().map(f32::abs).fold(0.0, f32::max)
}

#[test]
fn a_day_sky_is_within_five_percent_of_brute_force() {
    assert!(worst_error(ClearSky::default().haze, 30.0, 1500) < 0.05);
}

#[test]
#[ignore = "long"]
fn noon_to_twilight_are_within_five_percent_of_brute_force() {
    let usual = ClearSky::default().haze;
    let cases = [
        (usual, 60.0, 3000),
        (usual, 10.0, 3000),
        (usual, 1.0, 6000),
        (usual, -4.0, 20_000),
        (0.0, 5.0, 3000),
        (1.0, 40.0, 3000),
        (1.0, 10.0, 8000),
    ];
    let errors = cases.map(|(haze, sun_pitch_deg, paths)| worst_error(haze, sun_pitch_deg, paths));
    assert!(errors.iter().all(|&error| error < 0.05), "{errors:?}");
}
