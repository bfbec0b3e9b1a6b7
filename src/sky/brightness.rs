//! How bright a sky is, and where.

use glam::{DVec2, DVec3, Mat3A, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::{Flaws, Sky, TexelAt};
use crate::color::{Primaries, luminance};
use crate::picture::{Picture, Texel, with_texel};

/// How much light a sky holds, in sRGB's primaries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brightness {
    /// The largest linear value in any channel.
    pub peak: f32,
    /// The mean linear colour, weighted by solid angle.
    pub mean: Vec3,
}

/// Sums four texels at a time, so that each addition need not wait for the last.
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

fn summarise_run<T: Texel>(texels: &[T], to_srgb: Option<&Mat3A>) -> (Vec3A, Vec3A) {
    match to_srgb {
        None => peak_and_mean(texels, |texel| Vec3A::from_vec4(texel.load())),
        Some(matrix) => peak_and_mean(texels, |texel| *matrix * Vec3A::from_vec4(texel.load())),
    }
}

impl Sky {
    /// The peak and the mean, over every texel. They are measured once, and remembered.
    pub fn brightness(&self) -> Brightness {
        // Waiting for another thread's result could stall the very pool that is working it out.
        if let Some(&known) = self.brightness.get() {
            return known;
        }
        let measured = self.measure_brightness();
        *self.brightness.get_or_init(|| measured)
    }

    fn measure_brightness(&self) -> Brightness {
        let (grid, primaries) = (self.grid(), self.description.primaries);
        let to_srgb =
            (primaries != Primaries::SRGB).then(|| primaries.matrix_to(Primaries::SRGB).into());
        // Solid angle barely changes along a run this short, so a run shares its middle's.
        let run = (grid.width / 64).max(1);
        let summarise = |(picture, y): (&Picture, usize)| {
            let (mut peak, mut light, mut solid_angle) = (Vec3A::ZERO, DVec3::ZERO, 0.0);
            let format = picture.format();
            for (index, bytes) in picture.row(y).chunks(run * format.bytes()).enumerate() {
                let count = (bytes.len() / format.bytes()) as f64;
                let (most, mean) = with_texel!(format, T => {
                    summarise_run::<T>(bytemuck::cast_slice(bytes), to_srgb.as_ref())
                });
                let middle = DVec2::new((index * run) as f64 + count / 2.0, y as f64 + 0.5);
                let weight = grid.solid_angle(middle) * count;
                peak = peak.max(most);
                light += mean.as_dvec3() * weight;
                solid_angle += weight;
            }
            (peak.max_element(), light, solid_angle)
        };
        let rows = self
            .pictures()
            .par_iter()
            .flat_map(|picture| (0..grid.height).into_par_iter().map(move |y| (picture, y)));
        let rows: Vec<_> = rows.map(summarise).collect();
        let light: DVec3 = rows.iter().map(|row| row.1).sum();
        let solid_angle: f64 = rows.iter().map(|row| row.2).sum();
        Brightness {
            peak: rows.iter().map(|row| row.0).fold(0.0, f32::max),
            mean: (light / solid_angle).as_vec3(),
        }
    }

    /// The light that a quarter of the lit directions exceed. Unlike the mean it takes no notice of
    /// a sun, and unlike the median none of a dark ground. `None` if nearly all is black.
    pub(crate) fn typical_light(&self) -> Option<f32> {
        const SAMPLES: usize = 1024;
        let light = |direction| self.get(self.texel_toward(direction)).truncate().max_element();
        let mut lit: Vec<f32> =
            crate::cube::even_directions(SAMPLES).map(light).filter(|&light| light > 0.0).collect();
        lit.sort_by(f32::total_cmp);
        lit.get(lit.len() * 3 / 4).copied().filter(|_| lit.len() > SAMPLES / 64)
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
            self.find_texels(limit, |_, _| true).into_iter().for_each(|at| all.add(at));
        }
        all
    }

    /// The texels that each hold more than `share` of the sky's light.
    pub(super) fn texels_with_more_light_than(&self, share: f32) -> Vec<TexelAt> {
        let (grid, Brightness { peak, mean }) = (self.grid(), self.brightness());
        let least_light = f64::from(luminance(mean) * share) * 4.0 * std::f64::consts::PI;
        // No texel is more than twice the mean size in any projection.
        let largest_texel =
            8.0 * std::f64::consts::PI / (grid.size().element_product() * grid.pictures() as f64);
        let least_value = (least_light / largest_texel) as f32;
        if peak <= least_value {
            return Vec::new();
        }
        self.find_texels(least_value, |at, color| {
            let solid_angle = grid.solid_angle(DVec2::new(at.x as f64, at.y as f64) + 0.5);
            f64::from(luminance(color)) * solid_angle > least_light
        })
    }

    /// The texels with a channel above `limit` that `keep` accepts, in reading order.
    pub(crate) fn find_texels(
        &self,
        limit: f32,
        keep: impl Fn(TexelAt, Vec3) -> bool + Sync,
    ) -> Vec<TexelAt> {
        let limit = Vec4::splat(limit).with_w(f32::INFINITY);
        let in_picture = |(picture, texels): (usize, &Picture)| {
            texels.map_rows(|y, row| {
                let above = row.iter().enumerate().filter(|(_, color)| color.cmpgt(limit).any());
                let places = above.map(|(x, color)| (TexelAt { picture, x, y }, color.truncate()));
                places.filter(|&(at, color)| keep(at, color)).map(|(at, _)| at).collect::<Vec<_>>()
            })
        };
        self.pictures().iter().enumerate().flat_map(in_picture).flatten().collect()
    }
}
