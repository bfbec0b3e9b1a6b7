//! `lighting.json`: the sun, the harmonics, and how to read the maps beside it.

use serde::Serialize;

use crate::bake::{Bake, Harmonics, HarmonicsError, Sun};

/// The content of `lighting.json`. It can be written with any serde format.
#[derive(Clone, Debug, Serialize)]
pub struct LightingJson {
    version: u32,
    space: &'static str,
    scale: f32,
    scale_note: &'static str,
    maps_include_sun: bool,
    note: &'static str,
    sun: Option<SunJson>,
    spherical_harmonics_without_sun: HarmonicsJson,
    spherical_harmonics: HarmonicsJson,
    specular: Specular,
    brdf: Brdf,
}

/// A sun, as `lighting.json` gives it.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SunJson {
    direction: [f32; 3],
    yaw_degrees: f32,
    pitch_degrees: f32,
    color: [f32; 3],
    strength: f32,
    angular_radius_degrees: f32,
    share_of_light: f32,
    convention: &'static str,
}

#[derive(Clone, Debug, Serialize)]
struct HarmonicsJson {
    convention: &'static str,
    basis: [&'static str; 9],
    window: [f32; 3],
    coefficients: [[f32; 3]; 9],
    error: ErrorJson,
}

#[derive(Clone, Debug, Serialize)]
struct ErrorJson {
    mean: f32,
    worst: f32,
    convention: &'static str,
}

#[derive(Clone, Debug, Serialize)]
struct Specular {
    size: usize,
    roughness: Vec<f64>,
    convention: &'static str,
}

#[derive(Clone, Debug, Serialize)]
struct Brdf {
    convention: &'static str,
}

impl From<Sun> for SunJson {
    fn from(sun: Sun) -> Self {
        Self {
            direction: sun.direction.into(),
            yaw_degrees: sun.heading().yaw_deg,
            pitch_degrees: sun.heading().pitch_deg,
            color: (sun.irradiance / sun.strength()).into(),
            strength: sun.strength(),
            angular_radius_degrees: sun.angular_radius.to_degrees(),
            share_of_light: sun.share,
            convention: "direction points toward the sun; color times strength is its irradiance on a surface that faces it",
        }
    }
}

impl HarmonicsJson {
    fn new(harmonics: &Harmonics, error: HarmonicsError, error_convention: &'static str) -> Self {
        Self {
            convention: "the sum of coefficient times basis, at a unit world normal, is irradiance over pi; the cosine lobe and the window are already applied",
            basis: Harmonics::BASIS,
            window: harmonics.window,
            coefficients: harmonics.coefficients.map(Into::into),
            error: ErrorJson { mean: error.mean, worst: error.worst, convention: error_convention },
        }
    }
}

impl LightingJson {
    /// Describes a bake whose maps were divided by `scale` to store them.
    pub fn new(bake: &Bake, scale: f32) -> Self {
        let levels = bake.maps.specular.levels().len();
        let [error, error_without_sun] = bake.harmonics_errors();
        Self {
            version: 1,
            space: "world: right-handed, +Y up, -Z ahead; the cube maps are looked up with (x, y, -z); colours are linear with sRGB primaries",
            scale,
            scale_note: "the skybox, specular and diffuse maps times scale are the sky's light; the sun and the harmonics need no scale",
            maps_include_sun: bake.maps_include_sun,
            note: if bake.maps_include_sun {
                "the baked maps and spherical_harmonics include the sun: adding it again as a light counts it twice; spherical_harmonics_without_sun need it added"
            } else {
                "the sun was removed from the baked maps and the harmonics: add it as a light"
            },
            sun: bake.sun.map(Into::into),
            spherical_harmonics_without_sun: HarmonicsJson::new(
                &bake.harmonics_without_sun,
                error_without_sun,
                "against diffuse.ktx2, with the sun added as a light if that includes it; mean is a share of all the light, and worst a share of the light at the worst normal",
            ),
            spherical_harmonics: HarmonicsJson::new(
                &bake.harmonics,
                error,
                "against diffuse.ktx2; mean is a share of all the light, and worst a share of the light at the worst normal",
            ),
            specular: Specular {
                size: bake.maps.specular.face_size(),
                roughness: (0..levels)
                    .map(|level| level as f64 / (levels - 1).max(1) as f64)
                    .collect(),
                convention: "GGX with alpha = roughness squared, and N = V = R",
            },
            brdf: Brdf {
                convention: "u is N.V and v is roughness, from the first texel; reflectance is F0 * red + green",
            },
        }
    }
}
