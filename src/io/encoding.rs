//! The one step that brings a file's values to ours: integers on the sRGB curve and floats linear,
//! with straight alpha. Colours stay in the file's own primaries.

use std::fmt;

use glam::{Mat3, Vec3, Vec4};

use super::gain_map::GainMap;
use super::{Problem, icc};
use crate::color::{Primaries, Transfer, linear_from_srgb, srgb_from_linear};
use crate::picture::{Format, Picture, check_size};
use crate::sky::Alpha;

/// How stored values relate to light.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Curve {
    Srgb,
    Linear,
    /// Light is the value to this power.
    Power(f32),
    /// The perceptual quantiser of HDR television (SMPTE ST 2084).
    Pq,
    /// One that is not read, by its name.
    Unknown(String),
}

/// What a file's fourth channel is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AlphaUse {
    Straight,
    /// It holds anything, and the picture is opaque.
    Unused,
    /// The light was multiplied by it.
    TimesLight,
    /// The stored values were multiplied by it.
    TimesValues,
    /// It is kept, but the colour is the light whatever it says.
    BesideLight,
}

/// What a file says that its values mean.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Encoding {
    pub curve: Curve,
    pub primaries: Primaries,
    /// An ICC profile, which outranks the curve and the primaries.
    pub profile: Option<Vec<u8>>,
    pub alpha: AlphaUse,
    /// What red, green, blue and alpha each take: one of `rgba01`.
    pub swizzle: Option<[u8; 4]>,
    pub gain_map: Option<GainMap>,
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.curve {
            _ if self.profile.is_some() => return write!(f, "ICC profile"),
            Curve::Srgb => write!(f, "sRGB")?,
            Curve::Linear => write!(f, "linear")?,
            Curve::Power(gamma) => write!(f, "gamma {gamma:.2}")?,
            Curve::Pq => write!(f, "PQ")?,
            Curve::Unknown(name) => write!(f, "{name}")?,
        }
        match self.primaries.name() {
            _ if self.primaries == Primaries::SRGB => Ok(()),
            _ if self.primaries == Self::XYZ => write!(f, ", in CIE XYZ"),
            Some(name) => write!(f, ", with {name} primaries"),
            None => write!(f, ", with its own primaries"),
        }
    }
}

impl Encoding {
    /// How OpenEXR says that its channels are CIE XYZ.
    pub const XYZ: Primaries = Primaries::new([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0 / 3.0; 2]]);

    pub fn new(curve: Curve, primaries: Primaries) -> Self {
        let alpha = AlphaUse::Straight;
        Self { curve, primaries, profile: None, alpha, swizzle: None, gain_map: None }
    }

    /// What a format means when the file says nothing.
    pub fn usual(format: Format) -> Self {
        Self::new(if format.is_hdr() { Curve::Linear } else { Curve::Srgb }, Primaries::SRGB)
    }

    /// From the numbers of ITU-T H.273, if they are ones that are known.
    pub fn of_code_points(primaries: u8, curve: u8) -> Option<Self> {
        let primaries = match primaries {
            1 => Primaries::SRGB,
            9 => Primaries::REC_2020,
            10 => Self::XYZ,
            12 => Primaries::DISPLAY_P3,
            _ => return None,
        };
        let curve = match curve {
            // Pictures with television's camera curves are shown on the same displays as sRGB ones.
            1 | 6 | 13 | 14 | 15 => Curve::Srgb,
            4 => Curve::Power(2.2),
            8 => Curve::Linear,
            16 => Curve::Pq,
            18 => Curve::Unknown("HLG".into()),
            _ => return None,
        };
        Some(Self::new(curve, primaries))
    }

    /// `None` for the zeros that Photoshop writes when it has nothing to say.
    pub fn stated_primaries(points: [[f32; 2]; 4]) -> Option<Primaries> {
        let is_xyz =
            points[..3] == Self::XYZ.to_array()[..3] && (points[3][0] - points[3][1]).abs() < 1e-3;
        (points != [[0.0; 2]; 4])
            .then(|| if is_xyz { Self::XYZ } else { Primaries::new(points).snapped() })
    }

    /// An HDR profile's curves only imitate its look on an ordinary display, so its codes are used.
    pub fn with_profile(self, profile: Option<Vec<u8>>) -> Self {
        let codes = profile.as_deref().and_then(icc::code_points);
        match codes.and_then(|(primaries, curve)| Self::of_code_points(primaries, curve)) {
            Some(Self { curve: curve @ (Curve::Pq | Curve::Unknown(_)), primaries, .. }) => {
                Self { curve, primaries, ..self }
            }
            _ => Self { profile, ..self },
        }
    }

    /// The caller's word in place of the file's curve or profile.
    pub fn overruled(self, transfer: Transfer) -> Self {
        let curve = match transfer {
            Transfer::Srgb => Curve::Srgb,
            Transfer::Linear => Curve::Linear,
        };
        Self { curve, profile: None, ..self }
    }

    /// Whether [`Encoding::normalise`] has nothing to do to an OpenEXR or Radiance picture.
    pub fn leaves_floats_alone(&self) -> bool {
        self.curve == Curve::Linear && self.primaries != Self::XYZ
    }

    pub fn alpha_meaning(&self) -> Alpha {
        if self.alpha == AlphaUse::BesideLight { Alpha::Premultiplied } else { Alpha::Straight }
    }

    /// The picture in our encoding, and its primaries. One that is in it already is not copied.
    pub fn normalise(&self, mut picture: Picture) -> Result<(Picture, Primaries), Problem> {
        if self.alpha == AlphaUse::Unused && picture.has_transparency() {
            picture = picture.converted(picture.format().with_alpha(false));
        }
        if self.alpha == AlphaUse::TimesValues && picture.has_transparency() {
            let format = picture.format();
            picture = picture.mapped(format, |color| {
                let values = divided_by_alpha(values_of(color, format));
                if format.is_hdr() { values } else { as_linear_integers(values) }
            });
        }
        let mut primaries = self.primaries;
        match &self.profile {
            Some(profile) => {
                let applied = icc::apply(&picture, profile);
                (picture, primaries) =
                    applied.map_err(|cause| Problem::Profile(cause.to_string().into()))?;
            }
            None => picture = self.on_our_curve(picture)?,
        }
        if let Some(letters) = self.swizzle {
            let has_alpha = letters[3] != b'1';
            picture = picture
                .mapped(picture.format().with_alpha(has_alpha), |color| swizzled(color, letters));
        }
        if self.alpha == AlphaUse::TimesLight && picture.has_transparency() {
            picture = picture.mapped(picture.format(), divided_by_alpha);
        }
        if let Some(map) = &self.gain_map {
            picture = map.apply(&picture)?;
        }
        if primaries == Self::XYZ {
            return Ok((
                picture.recolored(wide(picture.format().for_filtering()), rec_2020_from_xyz()),
                Primaries::REC_2020,
            ));
        }
        if !primaries.matrix_to(Primaries::SRGB).determinant().is_normal() {
            return Err(Problem::damaged("its chromaticities enclose no colours"));
        }
        Ok((picture, primaries))
    }

    fn on_our_curve(&self, picture: Picture) -> Result<Picture, Problem> {
        let format = picture.format();
        let (format, to_light): (_, &(dyn Fn(f32) -> f32 + Sync)) = match &self.curve {
            curve if *curve == Self::usual(format).curve => return Ok(picture),
            Curve::Srgb => (wide(format), &linear_from_srgb),
            Curve::Linear => (wide(format), &|value| value),
            Curve::Power(gamma) => (wide(format), &|value| value.powf(*gamma)),
            Curve::Pq => (Format::RgbHalf.with_alpha(format.has_alpha()), &light_from_pq),
            Curve::Unknown(name) => {
                return Err(Problem::Unsupported(format!(
                    "the {name} curve, unlike sRGB, linear, PQ and plain gammas,"
                )));
            }
        };
        check_size(picture.width() as u64, picture.height() as u64, 1, format)?;
        let light = |color: Vec4| values_of(color, picture.format()).truncate().map(to_light);
        Ok(picture.mapped(format, |color| light(color).min(Vec3::MAX).extend(color.w)))
    }
}

/// Sixteen bits at least, so that moving to the sRGB curve merges no levels.
fn wide(format: Format) -> Format {
    if format.is_hdr() {
        format.for_filtering()
    } else {
        Format::Rgb16.with_alpha(format.has_alpha())
    }
}

/// The numbers that a file holds for a colour that was loaded from `format`.
fn values_of(color: Vec4, format: Format) -> Vec4 {
    if format.is_hdr() { color } else { color.truncate().map(srgb_from_linear).extend(color.w) }
}

/// A colour whose channels hold `color`'s numbers when it is stored as integers.
pub(super) fn as_linear_integers(color: Vec4) -> Vec4 {
    color.truncate().map(linear_from_srgb).extend(color.w)
}

fn divided_by_alpha(color: Vec4) -> Vec4 {
    if color.w > 0.0 { (color.truncate() / color.w).min(Vec3::MAX).extend(color.w) } else { color }
}

fn swizzled(color: Vec4, letters: [u8; 4]) -> Vec4 {
    Vec4::from(letters.map(|letter| match letter {
        b'r' => color.x,
        b'g' => color.y,
        b'b' => color.z,
        b'a' => color.w,
        b'0' => 0.0,
        _ => 1.0,
    }))
}

/// White paper is 203 nits (ITU-R BT.2408), of the 10,000 that the curve reaches.
fn light_from_pq(value: f32) -> f32 {
    let root = value.min(1.0).powf(4096.0 / (2523.0 * 128.0));
    let ratio = (root - 3424.0 / 4096.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root);
    ratio.powf(16384.0 / 2610.0) * 10_000.0 / 203.0
}

/// XYZ is absolute, so no white is adapted. Rec. 2020 holds nearly every colour of a real sky.
fn rec_2020_from_xyz() -> Mat3 {
    let [x, y] = Primaries::REC_2020.white;
    let as_shares_of_white = Mat3::from_diagonal(y / Vec3::new(x, y, 1.0 - x - y));
    Primaries { white: [x, y], ..Encoding::XYZ }.matrix_to(Primaries::REC_2020) * as_shares_of_white
}
