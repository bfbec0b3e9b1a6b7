//! ICC profiles. Most are three primaries and a curve, and are kept as that; the rest are applied.

use glam::{DVec3, Vec3};
use moxcms::{
    CmsError, ColorProfile, DataColorSpace, Layout, LocalizableString, ProfileText, ToneReprCurve,
    TransformExecutor, TransformOptions, Xyzd,
};
use rayon::prelude::*;

use crate::color::{Primaries, srgb_from_linear};
use crate::picture::{Format, Picture};

/// The white of every profile's colorants.
const D50: [f32; 2] = [0.3457, 0.3585];
const STANDARD: [Primaries; 6] = [
    Primaries::SRGB,
    Primaries::DISPLAY_P3,
    Primaries::ADOBE_RGB,
    Primaries::REC_2020,
    Primaries::ACES_AP0,
    Primaries::ACES_AP1,
];
/// Vendors' versions of one space differ by this much in their matrices.
const SAME_SPACE: f32 = 4e-3;

/// A picture on the sRGB curve, or linear if it is float, and the primaries that it is then in.
pub(super) fn apply(picture: &Picture, profile: &[u8]) -> Result<(Picture, Primaries), CmsError> {
    let profile = ColorProfile::new_from_slice(profile)?;
    let has_tables =
        profile.lut_a_to_b_perceptual.is_some() || profile.lut_a_to_b_colorimetric.is_some();
    let (curves, primaries) =
        match (profile.color_space, &profile.red_trc, &profile.green_trc, &profile.blue_trc) {
            (DataColorSpace::Rgb, Some(red), Some(green), Some(blue)) => {
                ([red, green, blue], primaries_of(&profile))
            }
            (DataColorSpace::Rgb, ..) if has_tables && !picture.format().is_hdr() => {
                return Ok((through_tables(picture, &profile)?, Primaries::DISPLAY_P3));
            }
            (DataColorSpace::Gray, ..) if let Some(grey) = &profile.gray_trc => {
                ([grey; 3], Primaries::SRGB)
            }
            // The decoder has already turned such colours into RGB.
            _ => return Ok((picture.clone(), Primaries::SRGB)),
        };
    // Editors keep floats linear, whatever curve the profile that they attach has.
    let picture =
        if picture.format().is_hdr() { picture.clone() } else { on_srgb_curve(picture, curves)? };
    Ok((picture, primaries))
}

/// The coding-independent code points of a profile's primaries and curve, if it has them.
pub(super) fn code_points(profile: &[u8]) -> Option<(u8, u8)> {
    let codes = ColorProfile::new_from_slice(profile).ok()?.cicp?;
    Some((codes.color_primaries as u8, codes.transfer_characteristics as u8))
}

fn primaries_of(profile: &ColorProfile) -> Primaries {
    let [red, green, blue] = [profile.red_colorant, profile.green_colorant, profile.blue_colorant]
        .map(|it| DVec3::new(it.x, it.y, it.z));
    let xy = |xyz: DVec3| (xyz.truncate() / xyz.element_sum()).as_vec2().to_array();
    let adapted = Primaries::new([red, green, blue, red + green + blue].map(xy));
    let is_same =
        |known: &Primaries| adapted.matrix_to(*known).abs_diff_eq(glam::Mat3::IDENTITY, SAME_SPACE);
    STANDARD.into_iter().find(is_same).unwrap_or(adapted)
}

fn on_srgb_curve(picture: &Picture, curves: [&ToneReprCurve; 3]) -> Result<Picture, CmsError> {
    let most = if picture.format().is_8_bit() { u8::MAX.into() } else { u16::MAX };
    let mut tables = Vec::new();
    for curve in curves {
        let curve = curve.make_linear_evaluator()?;
        let moved = |level: u16| {
            let light = curve.evaluate_value(f32::from(level) / f32::from(most));
            (srgb_from_linear(light.clamp(0.0, 1.0)) * f32::from(most) + 0.5) as u16
        };
        tables.push((0..=most).map(moved).collect::<Vec<u16>>());
    }
    // Most curves are some vendor's sRGB, within an 8-bit level. Their texels should stay as they are.
    let is_srgb =
        |table: &Vec<u16>| table.iter().zip(0..=most).all(|(a, b)| a.abs_diff(b) <= most / 255);
    if tables.iter().all(is_srgb) {
        return Ok(picture.clone());
    }
    let (mut moved, format) = (picture.clone(), picture.format());
    moved.par_rows_mut().for_each(|(_, row)| {
        for texel in row.chunks_exact_mut(format.bytes()) {
            if format.is_8_bit() {
                texel
                    .iter_mut()
                    .zip(&tables)
                    .for_each(|(it, table)| *it = table[usize::from(*it)] as u8);
            } else {
                let levels: &mut [u16] = bytemuck::cast_slice_mut(texel);
                levels
                    .iter_mut()
                    .zip(&tables)
                    .for_each(|(it, table)| *it = table[usize::from(*it)]);
            }
        }
    });
    Ok(moved)
}

/// A scanner's or printer's profile has no primaries, so its colours go to Display P3.
fn through_tables(picture: &Picture, profile: &ColorProfile) -> Result<Picture, CmsError> {
    let layout = if picture.format().has_alpha() { Layout::Rgba } else { Layout::Rgb };
    let (to, options) =
        (own_profile(Primaries::DISPLAY_P3, Format::Rgb8), TransformOptions::default());
    if picture.format().is_8_bit() {
        transformed(picture, &*profile.create_transform_8bit(layout, &to, layout, options)?)
    } else {
        transformed(picture, &*profile.create_transform_16bit(layout, &to, layout, options)?)
    }
}

fn transformed<V: bytemuck::Pod + Default>(
    picture: &Picture,
    transform: &(dyn TransformExecutor<V> + Send + Sync),
) -> Result<Picture, CmsError> {
    let mut result = Picture::zeroed(picture.width(), picture.height(), picture.format());
    result.par_rows_mut().try_for_each(|(y, row)| {
        transform.transform(bytemuck::cast_slice(picture.row(y)), bytemuck::cast_slice_mut(row))
    })?;
    Ok(result)
}

fn own_profile(primaries: Primaries, format: Format) -> ColorProfile {
    let mut profile = ColorProfile::new_srgb();
    // Primaries at the corners of the xy diagram are X, Y and Z, each as a share of white's.
    let to_xyz = primaries.matrix_to(Primaries::new([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0], D50]));
    let white = Vec3::new(D50[0], D50[1], 1.0 - D50[0] - D50[1]) / D50[1];
    [profile.red_colorant, profile.green_colorant, profile.blue_colorant] =
        [0, 1, 2].map(|column| {
            let DVec3 { x, y, z } = (to_xyz.col(column) * white).as_dvec3();
            Xyzd { x, y, z }
        });
    if format.is_hdr() {
        let linear = || Some(ToneReprCurve::Lut(Vec::new()));
        [profile.red_trc, profile.green_trc, profile.blue_trc] = [linear(), linear(), linear()];
    }
    let name = primaries.name().unwrap_or("Custom RGB").to_owned()
        + if format.is_hdr() { " linear" } else { "" };
    let name = LocalizableString::new("en".into(), "US".into(), name);
    profile.description = Some(ProfileText::Localizable(vec![name]));
    profile.cicp = None;
    profile
}

/// The profile for a file of such texels. sRGB needs none.
pub(super) fn profile(primaries: Primaries, format: Format) -> Result<Option<Vec<u8>>, CmsError> {
    /// Where the header has the time of writing, which would make each run's file differ.
    const DATE: std::ops::Range<usize> = 24..36;
    if primaries == Primaries::SRGB {
        return Ok(None);
    }
    let mut profile = own_profile(primaries, format).encode()?;
    profile[DATE].copy_from_slice([2000u16, 1, 1, 0, 0, 0].map(u16::to_be_bytes).as_flattened());
    Ok(Some(profile))
}
