//! Diffuse light in nine spherical harmonics (Ramamoorthi and Hanrahan, 2001).

use std::sync::LazyLock;

use glam::{DVec3, Vec3};

use super::lights::Light;
use crate::color::luminance;
use crate::cube::{CUBE_FROM_WORLD, even_directions};
use crate::sky::{Cubemap, Sun, TexelAt};

/// The band of each coefficient.
const BANDS: [usize; 9] = [0, 1, 1, 1, 2, 2, 2, 2, 2];
/// What the cosine lobe, over pi, does to each band.
const COSINE_LOBE: [f64; 3] = [1.0, 2.0 / 3.0, 0.25];

/// Irradiance over pi, as a function of the world-space normal. It is nowhere negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Harmonics {
    /// One colour for each function in [`Harmonics::BASIS`], with the window applied.
    pub coefficients: [Vec3; 9],
    /// The factor that the window put on each band.
    pub window: [f32; 3],
}

/// How far harmonics are from a diffuse map, in luminance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HarmonicsError {
    /// The summed difference over all normals, as a share of the summed light.
    pub mean: f32,
    /// The largest difference at any normal, as a share of the light there.
    pub worst: f32,
}

/// Functions as smooth as these are tested at this many normals, 4.5 degrees apart.
const NORMALS: usize = 2048;
/// A normal with less than this share of the mean light is as good as black, and its error is
/// taken as a share of that much.
const DARKEST_SHARE: f32 = 0.05;

impl Harmonics {
    /// The real, orthonormal basis, with no Condon-Shortley sign, at a unit direction (x, y, z).
    pub const BASIS: [&str; 9] = [
        "0.282095",
        "0.488603 y",
        "0.488603 z",
        "0.488603 x",
        "1.092548 x y",
        "1.092548 y z",
        "0.315392 (3 z z - 1)",
        "1.092548 x z",
        "0.546274 (x x - y y)",
    ];

    fn basis(direction: DVec3) -> [f64; 9] {
        let DVec3 { x, y, z } = direction;
        [
            0.282_095,
            0.488_603 * y,
            0.488_603 * z,
            0.488_603 * x,
            1.092_548 * x * y,
            1.092_548 * y * z,
            0.315_392 * (3.0 * z * z - 1.0),
            1.092_548 * x * z,
            0.546_274 * (x * x - y * y),
        ]
    }

    /// Irradiance over pi on a surface with this unit world normal.
    pub fn evaluate(&self, world_normal: Vec3) -> Vec3 {
        self.coefficients
            .iter()
            .zip(Self::basis(world_normal.as_dvec3()))
            .map(|(color, basis)| *color * basis as f32)
            .sum()
    }

    /// The error against a diffuse map, with any `sun` added as a light.
    pub(super) fn error(&self, sun: Option<Sun>, diffuse: &Cubemap) -> HarmonicsError {
        let compare = |(normal, exact): (Vec3, Vec3)| {
            let facing = |sun: Sun| {
                sun.strength() * normal.dot(sun.direction).max(0.0) / std::f32::consts::PI
            };
            let found = luminance(self.evaluate(normal)) + sun.map_or(0.0, facing);
            ((found - luminance(exact)).abs(), luminance(exact))
        };
        let (gaps, lights): (Vec<f32>, Vec<f32>) = by_normal(diffuse).map(compare).unzip();
        let all_light = lights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let mean_light = all_light / lights.len() as f32;
        let shares = gaps
            .iter()
            .zip(&lights)
            .map(|(gap, light)| gap / light.max(DARKEST_SHARE * mean_light));
        HarmonicsError {
            mean: gaps.iter().sum::<f32>() / all_light,
            worst: shares.fold(0.0, f32::max),
        }
    }

    pub(super) fn project<'a>(lights: impl Iterator<Item = &'a Light>) -> Self {
        let mut sums = [DVec3::ZERO; 9];
        for light in lights {
            let basis = Self::basis(CUBE_FROM_WORLD * light.direction.as_dvec3());
            (0..9).for_each(|index| sums[index] += light.flux.as_dvec3() * basis[index]);
        }
        // Penalising the squared Laplacian scales band l by 1 / (1 + λ l² (l + 1)²) (Sloan,
        // "Stupid Spherical Harmonics Tricks", 2008). Bisection finds the least λ that is enough.
        let windowed = |lambda: f64| {
            let window = [0.0, 4.0, 36.0].map(|penalty| 1.0 / (1.0 + lambda * penalty));
            let scaled = |index: usize| {
                (sums[index] * COSINE_LOBE[BANDS[index]] * window[BANDS[index]]).as_vec3()
            };
            Self {
                coefficients: std::array::from_fn(scaled),
                window: window.map(|factor| factor as f32),
            }
        };
        let (mut too_little, mut enough) =
            (0.0, if windowed(0.0).is_positive() { 0.0 } else { 1.0 });
        while enough - too_little > 1e-4 {
            let middle = (too_little + enough) / 2.0;
            *(if windowed(middle).is_positive() { &mut enough } else { &mut too_little }) = middle;
        }
        windowed(enough)
    }

    /// Tests a Fibonacci lattice, with a margin for what the function can do between its points.
    fn is_positive(&self) -> bool {
        static LATTICE: LazyLock<Vec<Vec3>> =
            LazyLock::new(|| even_directions(NORMALS).map(|normal| normal.as_vec3()).collect());
        let margin = self.coefficients[0] * (0.282_095 * 0.01);
        LATTICE.iter().all(|&normal| self.evaluate(normal).cmpge(margin).all())
    }
}

/// Each texel's world normal and light.
fn by_normal(diffuse: &Cubemap) -> impl Iterator<Item = (Vec3, Vec3)> {
    let size = diffuse.size();
    (0..6 * size * size).map(move |index| {
        let at =
            TexelAt { picture: index / (size * size), x: index % size, y: index / size % size };
        ((CUBE_FROM_WORLD * diffuse.grid().centre_of(at)).as_vec3(), diffuse.get(at).truncate())
    })
}
