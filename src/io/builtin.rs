//! The skies that are built into the binary.

use glam::{DVec2, Vec3};

use super::{FileFormat, Loaded, Origin, Report, formats};
use crate::color::linear_from_srgb;
use crate::cube::CUBE_FROM_WORLD;
use crate::named::named_enum;
use crate::picture::{Format, Picture, Rgb9e5, Texel};
use crate::sky::{Cubemap, Layout, Sky};

named_enum! {
    /// A sky that needs no file.
    #[derive(Default)]
    pub enum Builtin {
        /// An HDR landscape with a sun
        #[default]
        Day = "day",
        /// Each face with its name, a grid and a letter F
        Labelled = "labelled",
    }
}

macro_rules! faces_in {
    ($folder:literal) => {
        faces_in!($folder: "px" "nx" "py" "ny" "pz" "nz")
    };
    ($folder:literal: $($face:literal)+) => {
        [$(include_bytes!(concat!("../../assets/", $folder, "/", $face, ".jpg")).as_slice()),+]
    };
}

/// The sun's true angular radius.
const SUN_RADIUS: f32 = 0.004_65;

impl Builtin {
    /// Decodes the sky.
    pub fn sky(self) -> Sky {
        let decode = |jpeg: &[u8]| {
            formats::read_jpeg(jpeg).expect("the built-in JPEGs are covered by tests")
        };
        match self {
            Self::Labelled => {
                Cubemap::build(|face| decode(faces_in!("labelled")[face as usize])).into()
            }
            Self::Day => {
                with_sun(Cubemap::build(|face| expanded(&decode(faces_in!("sky")[face as usize]))))
                    .into()
            }
        }
    }

    /// What to call it.
    pub fn title(self) -> String {
        format!("built-in {self} sky")
    }

    /// The sky with a report, as [`load`](super::load) gives for a file.
    pub fn load(self) -> Loaded {
        let sky = self.sky();
        let encoding = if sky.is_hdr() { "linear" } else { "sRGB" }.into();
        let origin = Origin {
            file_format: FileFormat::Jpeg,
            size: [sky.face_size(); 2],
            pixel_format: sky.format().to_string(),
            encoding,
        };
        Loaded {
            report: Report::new(self.title(), Layout::Cube, "it is built in".into(), origin),
            sky,
        }
    }
}

/// Undoes the curve that `examples/make_sky.rs` squeezed radiance from 0 to 16 through.
fn expanded(face: &Picture) -> Picture {
    let radiance: [f32; 256] = std::array::from_fn(|level| {
        let squeezed = linear_from_srgb(level as f32 / 255.0);
        squeezed / (1.0 - squeezed * (15.0 / 16.0))
    });
    face.repacked(Format::Rgb9e5, |texel: [u8; 3]| {
        Rgb9e5::store(Vec3::from(texel.map(|level| radiance[usize::from(level)])).extend(0.0))
    })
}

/// Adds the sun's disc, which no 8-bit picture could hold.
fn with_sun(mut cube: Cubemap) -> Cubemap {
    let sun: serde_json::Value =
        serde_json::from_str(include_str!("../../assets/sky/sun.json")).unwrap_or_default();
    let vector = |name: &str| {
        Vec3::from([0, 1, 2].map(|axis| sun[name][axis].as_f64().unwrap_or(0.0) as f32))
    };
    let direction = (CUBE_FROM_WORLD * vector("direction").as_dvec3()).normalize();
    let radiance = vector("irradiance") / (std::f32::consts::PI * SUN_RADIUS * SUN_RADIUS);

    let grid = cube.grid();
    let centre = grid.texel_toward(direction);
    let texel_angle = grid.texel_angle(DVec2::new(centre.x as f64, centre.y as f64)) as f32;
    let reach = (2.0 * SUN_RADIUS / texel_angle).ceil() as i64;
    for (dx, dy) in (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dy| (dx, dy))) {
        let at = grid.wrap(centre.picture, centre.x as i64 + dx, centre.y as i64 + dy);
        let covered = ((SUN_RADIUS - grid.centre_of(at).distance(direction) as f32) / texel_angle
            + 0.5)
            .clamp(0.0, 1.0);
        let color = cube.get(at) + (radiance * covered).extend(0.0);
        cube.faces_mut()[at.picture].set(at.x, at.y, color);
    }
    cube
}
