//! The one step that brings a file's colours to ours: sRGB primaries, with integers on the sRGB
//! curve and floats linear.

use std::fmt;

use glam::{Mat3, Vec2, Vec3, Vec4};
use moxcms::{ColorProfile, DataColorSpace, Layout, TransformExecutor, TransformOptions};
use rayon::prelude::*;

use super::Problem;
use crate::color::{Transfer, linear_from_srgb, srgb_from_linear};
use crate::picture::{Format, Picture};

/// The xy chromaticities of red, green, blue and white.
pub(super) type Primaries = [[f32; 2]; 4];

const D65: [f32; 2] = [0.3127, 0.3290];
const REC_709: Primaries = [[0.64, 0.33], [0.3, 0.6], [0.15, 0.06], D65];
pub(super) const DISPLAY_P3: Primaries = [[0.68, 0.32], [0.265, 0.69], [0.15, 0.06], D65];
pub(super) const REC_2020: Primaries = [[0.708, 0.292], [0.17, 0.797], [0.131, 0.046], D65];

/// What a file says that its values mean.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Encoding {
    /// A standard curve, with sRGB's primaries or others.
    Standard(Transfer, Option<Primaries>),
    /// Light is the value to this power.
    Power(f32),
    Icc(Vec<u8>),
}

impl From<Transfer> for Encoding {
    fn from(transfer: Transfer) -> Self {
        Self::Standard(transfer, None)
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard(Transfer::Srgb, None) => write!(f, "sRGB"),
            Self::Standard(Transfer::Linear, None) => write!(f, "linear"),
            Self::Standard(transfer, Some(_)) => {
                write!(f, "{transfer}, with its own primaries (converted to sRGB's)")
            }
            Self::Power(gamma) => write!(f, "gamma {gamma:.2}"),
            Self::Icc(_) => write!(f, "ICC profile (converted to sRGB)"),
        }
    }
}

impl Encoding {
    /// What a format means when the file says nothing.
    pub fn usual(format: Format) -> Self {
        if format.is_hdr() { Transfer::Linear } else { Transfer::Srgb }.into()
    }

    pub fn with_primaries(transfer: Transfer, primaries: Option<Primaries>) -> Self {
        let differs = |found: &Primaries| {
            found
                .as_flattened()
                .iter()
                .zip(REC_709.as_flattened())
                .any(|(a, b)| (a - b).abs() > 1e-3)
        };
        Self::Standard(transfer, primaries.filter(differs))
    }

    /// The picture in our encoding. One that is in it already keeps its texels exactly.
    pub fn normalise(&self, picture: &Picture) -> Result<Picture, Problem> {
        let format = picture.format();
        let (to_light, matrix): (&(dyn Fn(f32) -> f32 + Sync), _) = match self {
            usual if *usual == Self::usual(format) => return Ok(picture.clone()),
            Self::Icc(profile) => return apply_profile(picture, profile).map_err(unusable_profile),
            Self::Power(gamma) => (&|value| value.powf(*gamma), None),
            Self::Standard(Transfer::Srgb, primaries) => (&linear_from_srgb, *primaries),
            Self::Standard(Transfer::Linear, primaries) => (&|value| value, *primaries),
        };
        let matrix = matrix.map_or(Mat3::IDENTITY, srgb_from);
        if !matrix.is_finite() {
            return Err(Problem::damaged("its chromaticities enclose no colours"));
        }
        // Sixteen bits, so that moving to the sRGB curve merges no levels.
        let wide =
            if format.is_hdr() { format } else { Format::Rgb16.with_alpha(format.has_alpha()) };
        Ok(picture.mapped(wide, |color| {
            let stored = if format.is_hdr() {
                color.truncate()
            } else {
                color.truncate().map(srgb_from_linear)
            };
            (matrix * stored.map(to_light)).clamp(Vec3::ZERO, Vec3::MAX).extend(color.w)
        }))
    }
}

/// A colour whose channels hold `color`'s linear light when it is stored as integers.
pub(super) fn as_linear_integers(color: Vec4) -> Vec4 {
    color.truncate().map(linear_from_srgb).extend(color.w)
}

/// Linear RGB with `primaries` to linear sRGB, adapting white in Bradford's cone space.
fn srgb_from(primaries: Primaries) -> Mat3 {
    const CONES_FROM_XYZ: Mat3 = Mat3::from_cols_array(&[
        0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296,
    ]);
    // Cone responses relative to those of the space's own white.
    let relative_cones_from = |primaries: Primaries| {
        let [red, green, blue, white] =
            primaries.map(|xy| CONES_FROM_XYZ * Vec2::from(xy).extend(1.0 - xy[0] - xy[1]));
        let unscaled = Mat3::from_cols(red / white, green / white, blue / white);
        unscaled * Mat3::from_diagonal(unscaled.inverse() * Vec3::ONE)
    };
    relative_cones_from(REC_709).inverse() * relative_cones_from(primaries)
}

fn unusable_profile(cause: moxcms::CmsError) -> Problem {
    Problem::Damaged(format!(
        "its ICC profile is unusable: {cause}; --transfer srgb ignores the profile"
    ))
}

fn apply_profile(picture: &Picture, profile: &[u8]) -> Result<Picture, moxcms::CmsError> {
    let (profile, srgb, options) = (
        ColorProfile::new_from_slice(profile)?,
        ColorProfile::new_srgb(),
        TransformOptions::default(),
    );
    let alpha = picture.format().has_alpha();
    let to = if alpha { Layout::Rgba } else { Layout::Rgb };
    let from = match profile.color_space {
        DataColorSpace::Rgb => to,
        DataColorSpace::Gray if alpha => Layout::GrayAlpha,
        DataColorSpace::Gray => Layout::Gray,
        // The decoder has already turned such colours into RGB.
        _ => return Ok(picture.clone()),
    };
    let narrow = profile.create_transform_8bit(from, &srgb, to, options)?;
    // Most profiles are some vendor's sRGB. Their texels should stay exactly as they are.
    let probes = Picture::zeroed(216, 1, Format::Rgb8.with_alpha(alpha)).painted(|x, _| {
        let steps = if from == to { [x % 6, x / 6 % 6, x / 36] } else { [x % 6; 3] };
        Vec3::from(steps.map(|step| linear_from_srgb(step as f32 / 6.0 + 0.1))).extend(1.0)
    });
    let moved = transformed(&probes, from, &*narrow)?;
    if probes.bytes().iter().zip(moved.bytes()).all(|(a, b)| a.abs_diff(*b) <= 1) {
        Ok(picture.clone())
    } else if picture.format().is_8_bit() {
        transformed(picture, from, &*narrow)
    } else {
        transformed(picture, from, &*profile.create_transform_16bit(from, &srgb, to, options)?)
    }
}

fn transformed<V: bytemuck::Pod + Default>(
    picture: &Picture,
    from: Layout,
    transform: &(dyn TransformExecutor<V> + Send + Sync),
) -> Result<Picture, moxcms::CmsError> {
    let mut result = Picture::zeroed(picture.width(), picture.height(), picture.format());
    let channels = picture.format().bytes() / size_of::<V>();
    result.par_rows_mut().try_for_each(|(y, row)| {
        let values: &[V] = bytemuck::cast_slice(picture.row(y));
        if from.channels() == channels {
            return transform.transform(values, bytemuck::cast_slice_mut(row));
        }
        // Grey was widened to RGB on reading: blue and any alpha are what the file held.
        let grey: Vec<V> =
            values.chunks_exact(channels).flat_map(|texel| &texel[2..]).copied().collect();
        transform.transform(&grey, bytemuck::cast_slice_mut(row))
    })?;
    Ok(result)
}
