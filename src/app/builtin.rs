//! The skies that are built into the binary.

use rayon::prelude::*;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};
use welkin::color::linear_from_srgb;
use welkin::cube::{CUBE_FROM_WORLD, Face};
use welkin::glam::{DVec2, Vec3, Vec4};
use welkin::io::{FileKind, Loaded, Origin, Report};
use welkin::sky::Layout;
use welkin::{Cubemap, Format, Named, Picture, Sky};

/// A sky that needs no file.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumMessage,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Builtin {
    /// An HDR landscape with a sun
    #[default]
    Day,
    /// Each face with its name, a grid and a letter F
    Labelled,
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
        let face = |&face: &Face| match self {
            Self::Labelled => decode(faces_in!("labelled")[face as usize]),
            Self::Day => with_radiance(&decode(faces_in!("sky")[face as usize]), face),
        };
        let faces: Vec<Picture> = Face::ALL.par_iter().map(face).collect();
        let cube = Cubemap::new(Face::each(|face| faces[face as usize].clone()));
        cube.expect("the built-in faces are of one size").into()
    }

    /// What to call it.
    pub fn title(self) -> String {
        format!("built-in {self} sky")
    }

    /// The sky with a report, as loading gives for a file.
    pub fn load(self) -> Loaded {
        let sky = self.sky();
        let encoding = if sky.is_hdr() { "linear" } else { "sRGB" }.into();
        let origin = Origin {
            file_format: FileKind::Jpeg,
            size: [sky.face_size(); 2],
            pixel_format: sky.format().to_string(),
            encoding,
            is_lossy: true,
            block: None,
        };
        Loaded {
            report: Report::new(self.title(), Layout::Cube, "it is built in".into(), origin),
            sky,
        }
    }
}

fn decode(jpeg: &[u8]) -> Picture {
    let decoded = || {
        let mut decoder = zune_jpeg::JpegDecoder::new(zune_core::bytestream::ZCursor::new(jpeg));
        decoder.decode_headers().ok()?;
        let (width, height) = decoder.dimensions()?;
        let mut picture = Picture::new(width, height, Format::Rgb8).ok()?;
        decoder.decode_into(picture.bytes_mut()).ok().map(|()| picture)
    };
    decoded().expect("the built-in JPEGs are covered by tests")
}

/// Undoes the curve that `examples/make_sky.rs` squeezed radiance from 0 to 16 through, and adds
/// the sun, which no 8-bit picture could hold.
fn with_radiance(squeezed: &Picture, face: Face) -> Picture {
    let radiance: [f32; 256] = std::array::from_fn(|level| {
        let squeezed = linear_from_srgb(level as f32 / 255.0);
        squeezed / (1.0 - squeezed * (15.0 / 16.0))
    });
    let (size, sun) = (squeezed.width(), Sun::load());
    let mut picture = Picture::new(size, size, Format::Rgb9e5).expect("it is the JPEG's size");
    picture.paint_rows(|y, colors| {
        let texels = squeezed.bytes()[3 * y * size..].as_chunks::<3>().0;
        for (color, texel) in colors.iter_mut().zip(texels) {
            *color = Vec3::from(texel.map(|level| radiance[usize::from(level)])).extend(1.0);
        }
        sun.add_to_row(face, y, colors);
    });
    picture
}

struct Sun {
    cube_direction: Vec3,
    radiance: Vec3,
}

impl Sun {
    fn load() -> Self {
        #[derive(serde::Deserialize)]
        struct Stored {
            direction: [f32; 3],
            irradiance: [f32; 3],
        }
        let stored: Stored = serde_json::from_str(include_str!("../../assets/sky/sun.json"))
            .expect("the built-in sun is covered by tests");
        let disc = std::f32::consts::PI * SUN_RADIUS * SUN_RADIUS;
        Self {
            cube_direction: (CUBE_FROM_WORLD.as_mat3() * Vec3::from(stored.direction)).normalize(),
            radiance: Vec3::from(stored.irradiance) / disc,
        }
    }

    /// The disc lies well inside one face.
    fn add_to_row(&self, face: Face, y: usize, colors: &mut [Vec4]) {
        let size = colors.len() as f64;
        let st = |x: usize| (DVec2::new(x as f64, y as f64) + 0.5) / size * 2.0 - 1.0;
        let (sun_face, centre) = Face::locate(self.cube_direction.as_dvec3());
        if face != sun_face || (st(0).y - centre.y).abs() > f64::from(4.0 * SUN_RADIUS) {
            return;
        }
        let texel_angle = (2.0 / size / face.point(centre).length().powf(1.5)) as f32;
        for (x, color) in colors.iter_mut().enumerate() {
            let angle = face.point(st(x)).normalize().as_vec3().distance(self.cube_direction);
            let covered = ((SUN_RADIUS - angle) / texel_angle + 0.5).clamp(0.0, 1.0);
            *color += (self.radiance * covered).extend(0.0);
        }
    }
}
