//! The skies that are built into the binary.

use rayon::prelude::*;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};
use welkin::color::linear_from_srgb;
use welkin::cube::{CUBE_FROM_WORLD, Face};
use welkin::generate::{ClearSky, Gradient};
use welkin::glam::{DVec2, Vec3, Vec4};
use welkin::io::{FileKind, Loaded, Origin, Report};
use welkin::picture::SizeError;
use welkin::sky::Projection;
use welkin::{Cubemap, Format, Named, Picture, Sky};
use zune_core::bytestream::ZCursor;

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
    /// An atmosphere from noon to night, with --sun-at YAW,PITCH, --haze and --ground-color
    Clear,
    /// Three colours, which --colors sets
    Gradient,
}

/// How the skies that are painted on request should look, and at what size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recipe {
    pub clear: ClearSky,
    pub gradient: Gradient,
    pub canvas: Canvas,
}

/// What a sky is painted on. Painting it in the output's own grid saves resampling it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    pub projection: Projection,
    /// The face edge, or the picture's width.
    pub width: usize,
    /// A gradient is dithered for 8 bits, and smooth otherwise.
    pub is_8_bit: bool,
}

impl Canvas {
    /// The detail that a painted sky has unless a size is asked for.
    pub const USUAL_FACE_SIZE: usize = 1024;

    pub fn cube(face_size: usize) -> Self {
        Self { projection: Projection::Cube, width: face_size, is_8_bit: true }
    }
}

impl Default for Canvas {
    fn default() -> Self {
        Self::cube(Self::USUAL_FACE_SIZE)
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
    /// The sky as it is by default.
    #[allow(dead_code, reason = "the tests and benchmarks use it")]
    pub fn sky(self) -> Sky {
        self.load(&Recipe::default()).expect("the usual size is within the limits").sky
    }

    /// What to call it.
    pub fn title(self) -> String {
        format!("built-in {self} sky")
    }

    /// Whether it is painted on request, at any size.
    pub fn is_painted(self) -> bool {
        matches!(self, Self::Clear | Self::Gradient)
    }

    /// The sky with a report, as loading gives for a file.
    pub fn load(self, recipe: &Recipe) -> Result<Loaded, SizeError> {
        let Canvas { projection, width, is_8_bit } = recipe.canvas;
        let sky = match self {
            Self::Day => day(faces_in!("sky")),
            Self::Labelled => cube_of(|face| decode(faces_in!("labelled")[face as usize])),
            Self::Clear => recipe.clear.paint(projection, width)?,
            Self::Gradient if is_8_bit => recipe.gradient.paint_8_bit(projection, width)?,
            Self::Gradient => recipe.gradient.paint(projection, width)?,
        };
        Ok(self.with_report(sky))
    }

    /// The day sky with a sixteenth of its texels, to show while the rest are decoded.
    #[cfg(feature = "viewer")]
    pub fn glimpse_of_day() -> Loaded {
        Self::Day.with_report(day(faces_in!("glimpse")))
    }

    fn with_report(self, sky: Sky) -> Loaded {
        let encoding = if sky.is_hdr() { "linear" } else { "sRGB" }.into();
        let origin = Origin {
            file_format: FileKind::Jpeg,
            size: [sky.pictures()[0].width(), sky.pictures()[0].height()],
            pixel_format: sky.format().to_string(),
            encoding,
            is_lossy: !self.is_painted(),
            block: None,
        };
        let layout = sky.projection().into();
        Loaded { report: Report::new(self.title(), layout, "it is built in".into(), origin), sky }
    }
}

fn day(jpegs: [&[u8]; 6]) -> Sky {
    cube_of(|face| with_radiance(&decode(jpegs[face as usize]), face))
}

fn cube_of(picture: impl Fn(Face) -> Picture + Sync) -> Sky {
    let faces: Vec<Picture> = Face::ALL.par_iter().map(|&face| picture(face)).collect();
    let cube = Cubemap::new(Face::each(|face| faces[face as usize].clone()));
    cube.expect("the built-in faces are of one size").into()
}

fn decode(jpeg: &[u8]) -> Picture {
    let decoded = || {
        let mut decoder = zune_jpeg::JpegDecoder::new(ZCursor::new(jpeg));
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
