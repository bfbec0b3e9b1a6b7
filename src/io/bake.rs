//! A bake as the files that engines load.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::bake::{Bake, Harmonics, brdf_table};
use crate::camera::Heading;
use crate::color::{ToneCurve, luminance};
use crate::io::{FileKind, Outputs, SaveError, WriteOptions, encode_picture, encode_texture};
use crate::picture::Format;
use crate::sky::Sky;

impl Bake {
    /// The files that [`Bake::save`] writes into `folder`.
    pub fn paths(folder: &Path) -> [PathBuf; 6] {
        [
            "skybox.ktx2",
            "specular.ktx2",
            "diffuse.ktx2",
            "brdf.ktx2",
            "lighting.json",
            "preview.png",
        ]
        .map(|name| folder.join(name))
    }

    /// Writes the bake and the `sky` that it was made from.
    pub fn save(&self, sky: Sky, folder: &Path, outputs: Outputs) -> Result<(), SaveError> {
        let curve = if sky.is_hdr() { ToneCurve::default() } else { ToneCurve::Clip };
        let skybox = || {
            let cube = sky.to_cube(sky.face_size(), Format::RgbFloat).map_err(SaveError::Size)?;
            drop(sky);
            encode_texture(&Sky::from(cube).with_mips())
        };
        let (skybox, preview) = rayon::join(skybox, || {
            encode_picture(&self.preview(curve), FileKind::Png, WriteOptions::default())
        });
        let contents = [
            skybox?,
            encode_texture(&self.maps.specular)?,
            encode_texture(&self.maps.diffuse.clone().into())?,
            encode_picture(brdf_table(), FileKind::Ktx2, WriteOptions::default())?,
            format!("{:#}\n", self.describe()).into(),
            preview?,
        ];
        outputs.write(&Self::paths(folder).into_iter().zip(contents).collect::<Vec<_>>())
    }

    /// The content of `lighting.json`.
    pub fn describe(&self) -> Value {
        let levels = self.maps.specular.levels().len();
        let sun = self.sun.map(|sun| {
            let heading = Heading::toward(sun.direction);
            json!({
                "direction": sun.direction.to_array(),
                "yaw_degrees": heading.yaw_deg,
                "pitch_degrees": heading.pitch_deg,
                "color": (sun.irradiance / luminance(sun.irradiance)).to_array(),
                "strength": luminance(sun.irradiance),
                "angular_radius_degrees": sun.angular_radius.to_degrees(),
                "share_of_light": sun.share,
                "convention": "direction points toward the sun; color times strength is its irradiance on a surface that faces it",
            })
        });
        json!({
            "version": 1,
            "space": "world: right-handed, +Y up, -Z ahead; the cube maps are looked up with (x, y, -z); colours are linear with sRGB primaries",
            "maps_include_sun": true,
            "note": "the baked maps and the harmonics include the sun: adding it again as a light counts it twice",
            "sun": sun,
            "spherical_harmonics": {
                "convention": "the sum of coefficient times basis, at a unit world normal, is irradiance over pi; the cosine lobe and the window are already applied",
                "basis": Harmonics::BASIS,
                "window": self.harmonics.window,
                "coefficients": self.harmonics.coefficients.map(|color| color.to_array()),
            },
            "specular": {
                "size": self.maps.specular.face_size(),
                "roughness": (0..levels).map(|level| level as f64 / (levels - 1).max(1) as f64).collect::<Vec<_>>(),
                "convention": "GGX with alpha = roughness squared, and N = V = R",
            },
            "brdf": {
                "convention": "u is N.V and v is roughness, from the first texel; reflectance is F0 * red + green",
            },
        })
    }
}
