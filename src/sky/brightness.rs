//! How bright a sky is, and where.

use glam::{DVec2, DVec3, Mat3A, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{Flaws, Projection, Sky, TexelAt};
use crate::color::Primaries;
use crate::cube::even_directions;
use crate::picture::{Picture, Texel, with_texel};

/// How much light a sky holds, in sRGB's primaries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brightness {
    /// The largest linear value in any channel.
    pub peak: f32,
    /// The mean linear colour, weighted by solid angle.
    pub mean: Vec3,
}

/// A face is surveyed in this many patches each way, which makes them a little wider than a sun.
const PATCHES_ACROSS: usize = 64;

/// An HDR sky whose typical light is within this range shows well as it is: from a deep dusk, where
/// little shows, to a haze that is nearly all white.
const SHOWS_WELL: std::ops::RangeInclusive<f32> = 1.0 / 512.0..=16.0;
/// The typical light that a viewing exposure gives any other sky.
const WELL_EXPOSED: f32 = 0.5;

/// What one pass over every texel finds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    brightness: Brightness,
    brightest: DVec3,
}

/// The survey of some rows.
struct Band {
    peak: f32,
    light: DVec3,
    solid_angle: f64,
    /// The light of the patch at `brightest`.
    most_light: f64,
    brightest: DVec3,
}

/// Sums four texels at a time, so that each addition need not wait for the last.
#[inline(always)]
fn peak_and_mean<T: Copy>(texels: &[T], load: impl Fn(T) -> Vec3A) -> (Vec3A, Vec3A) {
    let (share, (fours, rest)) = (1.0 / texels.len() as f32, texels.as_chunks());
    let (mut peak, mut mean) = (Vec3A::ZERO, Vec3A::ZERO);
    for &[a, b, c, d] in fours {
        let [a, b, c, d] = [load(a), load(b), load(c), load(d)];
        peak = peak.max(a.max(b).max(c.max(d)));
        mean += (a * share + b * share) + (c * share + d * share);
    }
    for &texel in rest {
        peak = peak.max(load(texel));
        mean += load(texel) * share;
    }
    (peak, mean)
}

#[inline(always)]
fn summarise_run<T: Texel>(texels: &[T], to_srgb: Option<&Mat3A>) -> (Vec3A, Vec3A) {
    match to_srgb {
        None => peak_and_mean(texels, |texel| Vec3A::from_vec4(texel.load())),
        Some(matrix) => peak_and_mean(texels, |texel| *matrix * Vec3A::from_vec4(texel.load())),
    }
}

impl Sky {
    /// The peak and the mean, over every texel. They are measured once, and remembered.
    pub fn brightness(&self) -> Brightness {
        self.survey().brightness
    }

    /// The cube-space direction of the patch, about a degree across, that gives the most light.
    pub(crate) fn brightest_cube_direction(&self) -> DVec3 {
        self.survey().brightest
    }

    fn survey(&self) -> Survey {
        // Waiting for another thread's result could stall the very pool that is working it out.
        if let Some(&known) = self.survey.get() {
            return known;
        }
        let patch = (self.face_size() / PATCHES_ACROSS).max(1);
        let tops = |picture| (0..self.grid().height).step_by(patch).map(move |top| (picture, top));
        let bands: Vec<_> = (0..self.pictures().len()).flat_map(tops).collect();
        let bands: Vec<Band> = bands
            .into_par_iter()
            .map(|(picture, top)| self.survey_band(picture, top, patch))
            .collect();

        let light: DVec3 = bands.iter().map(|band| band.light).sum();
        let solid_angle: f64 = bands.iter().map(|band| band.solid_angle).sum();
        let least_peak = self.original.as_ref().map_or(0.0, |original| original.peak);
        let brightest = bands.iter().max_by(|a, b| a.most_light.total_cmp(&b.most_light));
        *self.survey.get_or_init(|| Survey {
            brightness: Brightness {
                peak: bands.iter().map(|band| band.peak).fold(least_peak, f32::max),
                mean: (light / solid_angle).as_vec3(),
            },
            brightest: brightest.map_or(DVec3::Z, |band| band.brightest),
        })
    }

    /// Measures one row of square patches.
    fn survey_band(&self, picture: usize, top: usize, patch: usize) -> Band {
        let (grid, format, primaries) = (self.grid(), self.format(), self.description.primaries);
        let to_srgb =
            (primaries != Primaries::SRGB).then(|| primaries.matrix_to(Primaries::SRGB).into());
        let rows = top..grid.height.min(top + patch);
        let middle_x =
            |column: usize| (column * patch + grid.width.min((column + 1) * patch)) as f64 / 2.0;
        let mut patches = vec![DVec3::ZERO; grid.width.div_ceil(patch)];
        let (mut peak, mut solid_angle) = (Vec3A::ZERO, 0.0);
        for y in rows.clone() {
            let runs = self.pictures()[picture].row(y).chunks(patch * format.bytes());
            let texel_size =
                |column| grid.solid_angle(DVec2::new(middle_x(column), y as f64 + 0.5));
            let same_along_row = (grid.projection == Projection::Equirect).then(|| texel_size(0));
            with_texel!(format, T => for (column, (light, run)) in patches.iter_mut().zip(runs).enumerate() {
                let texels: &[T] = bytemuck::cast_slice(run);
                let (most, mean) = summarise_run(texels, to_srgb.as_ref());
                // Solid angle barely changes along a run this short, so a run shares its middle's.
                let weight = same_along_row.unwrap_or_else(|| texel_size(column)) * texels.len() as f64;
                peak = peak.max(most);
                *light += mean.as_dvec3() * weight;
                solid_angle += weight;
            });
        }
        let power = |column: &usize| patches[*column].element_sum();
        let column = (0..patches.len()).max_by(|a, b| power(a).total_cmp(&power(b))).unwrap_or(0);
        let middle = DVec2::new(middle_x(column), (rows.start + rows.end) as f64 / 2.0);
        Band {
            peak: peak.max_element(),
            light: patches.iter().sum(),
            solid_angle,
            most_light: power(&column),
            brightest: grid.direction(picture, middle).normalize(),
        }
    }

    /// The light that a quarter of the lit directions exceed. Unlike the mean it takes no notice of
    /// a sun, and unlike the median none of a dark ground. `None` if nearly all is black.
    pub(crate) fn typical_light(&self) -> Option<f32> {
        const SAMPLES: usize = 1024;
        let light = |direction| self.get(self.texel_toward(direction)).truncate().max_element();
        let mut lit: Vec<f32> =
            even_directions(SAMPLES).map(light).filter(|&light| light > 0.0).collect();
        lit.sort_by(f32::total_cmp);
        lit.get(lit.len() * 3 / 4).copied().filter(|_| lit.len() > SAMPLES / 64)
    }

    /// The exposure that shows a sky that is far too bright or dark for a display. It is 0 for most.
    pub fn viewing_exposure_ev(&self) -> f32 {
        let typical =
            self.typical_light().filter(|light| self.is_hdr() && !SHOWS_WELL.contains(light));
        typical.map_or(0.0, |light| (WELL_EXPOSED / light).log2().round().clamp(-64.0, 64.0))
    }

    /// Whether moving to `primaries` would clip any colour by more than rounding.
    pub fn exceeds_gamut(&self, primaries: Primaries) -> bool {
        // A share of the brightest channel: what 8-bit rounding can put on a colour at the gamut's edge.
        const ROUNDING: f32 = 0.01;
        let own = self.description.primaries;
        let matrix = Mat3A::from(own.matrix_to(primaries));
        let is_outside = |color: &Vec4| {
            let moved = matrix * Vec3A::from_vec4(*color);
            moved.min_element() < -ROUNDING * moved.max_element()
        };
        let exceeds = |picture: &Picture| picture.map_rows(|_, row| row.iter().any(is_outside));
        own != primaries && self.pictures().iter().any(|picture| exceeds(picture).contains(&true))
    }

    /// The texels with a channel above `limit`.
    pub fn texels_above(&self, limit: f32) -> Flaws {
        let mut all = Flaws::default();
        if self.format().max_value() > limit {
            texels_above(self.pictures(), limit).into_iter().for_each(|(at, _)| all.add(at));
        }
        all
    }
}

/// The texels with a channel above `limit`, in reading order.
pub(super) fn texels_above(pictures: &[Picture], limit: f32) -> Vec<(TexelAt, Vec3)> {
    let in_picture = |(picture, texels): (usize, &Picture)| {
        texels
            .map_rows(|y, row| above(TexelAt { picture, x: 0, y }, row, limit).collect::<Vec<_>>())
    };
    pictures
        .iter()
        .enumerate()
        .flat_map(in_picture)
        .flatten()
        .map(|(at, color)| (at, color.truncate()))
        .collect()
}

/// Those of a run of colours from `start` that have a channel above `limit`.
pub(super) fn above(
    start: TexelAt,
    colors: &[Vec4],
    limit: f32,
) -> impl Iterator<Item = (TexelAt, Vec4)> {
    let limit = Vec4::splat(limit).with_w(f32::INFINITY);
    let places = (start.x..).map(move |x| TexelAt { x, ..start });
    places.zip(colors.iter().copied()).filter(move |(_, color)| color.cmpgt(limit).any())
}
