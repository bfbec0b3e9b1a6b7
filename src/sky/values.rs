//! Facts about a sky's values: how bright they are, and which are not light at all.

use std::sync::Mutex;

use glam::{DVec2, DVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::{Sky, TexelAt};
use crate::color::{HALF_MAX, luminance};
use crate::picture::{Format, Picture, Texel, with_texel};

/// Texels of one faulty kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flaws {
    /// How many there are.
    pub count: u64,
    /// The first few, in reading order.
    pub places: Vec<TexelAt>,
}

impl Flaws {
    const MOST_PLACES: usize = 256;

    fn add(&mut self, at: TexelAt) {
        self.count += 1;
        if self.places.len() < Self::MOST_PLACES {
            self.places.push(at);
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.places.extend(other.places);
        self.places.sort_by_key(|at| (at.picture, at.y, at.x));
        self.places.truncate(Self::MOST_PLACES);
    }
}

/// The texels that were cleaned on loading.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invalid {
    /// Not a number. The channel becomes 0.
    pub nan: Flaws,
    /// Infinite: a light that overflowed. The channel becomes the largest half float.
    pub infinite: Flaws,
    /// Below zero. The channel becomes 0.
    pub negative: Flaws,
}

impl Invalid {
    /// Each kind with its name.
    pub fn kinds(&self) -> [(&'static str, &Flaws); 3] {
        [("NaN", &self.nan), ("infinite", &self.infinite), ("negative", &self.negative)]
    }

    /// Moves each place, or forgets it where `moved` gives `None`.
    pub(crate) fn relocate(&mut self, moved: impl Fn(TexelAt) -> Option<TexelAt>) {
        for flaws in [&mut self.nan, &mut self.infinite, &mut self.negative] {
            flaws.places = flaws.places.iter().copied().filter_map(&moved).collect();
        }
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.nan.merge(other.nan);
        self.infinite.merge(other.infinite);
        self.negative.merge(other.negative);
    }
}

/// Replaces the values that are not light, and says where they were. `index` labels those places.
pub(crate) fn clean(picture: &mut Picture, index: usize) -> Invalid {
    let format = picture.format();
    if !matches!(format, Format::RgbFloat | Format::RgbaFloat) {
        return Invalid::default();
    }
    let found = Mutex::new(Invalid::default());
    let is_light = |value: &f32| (0.0..=f32::MAX).contains(value);
    picture.par_rows_mut().for_each(|(y, row)| {
        let values: &mut [f32] = bytemuck::cast_slice_mut(row);
        if values.iter().fold(true, |all, value| all & is_light(value)) {
            return;
        }
        let mut in_row = Invalid::default();
        for (x, texel) in values.chunks_exact_mut(format.bytes() / 4).enumerate() {
            let flaws = match texel.iter().find(|value| !is_light(value)) {
                None => continue,
                Some(value) if value.is_nan() => &mut in_row.nan,
                Some(value) if value.is_infinite() => &mut in_row.infinite,
                Some(_) => &mut in_row.negative,
            };
            flaws.add(TexelAt { picture: index, x, y });
            for value in texel.iter_mut().filter(|value| !is_light(value)) {
                *value = if *value > 0.0 { HALF_MAX } else { 0.0 };
            }
        }
        found.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).merge(in_row);
    });
    found.into_inner().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// How much light a sky holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brightness {
    /// The largest linear value in any channel.
    pub peak: f32,
    /// The mean linear colour, weighted by solid angle.
    pub mean: Vec3,
}

/// Sums four texels at a time, so that each addition need not wait for the last.
fn peak_and_mean<T: Texel>(texels: &[T]) -> (Vec4, Vec4) {
    let (share, (fours, rest)) = (1.0 / texels.len() as f32, texels.as_chunks());
    let (mut peak, mut mean) = (Vec4::ZERO, Vec4::ZERO);
    for &[a, b, c, d] in fours {
        let [a, b, c, d] = [a.load(), b.load(), c.load(), d.load()];
        peak = peak.max(a.max(b).max(c.max(d)));
        mean += ((a + b) + (c + d)) * share;
    }
    rest.iter().fold((peak, mean), |(peak, mean), texel| {
        (peak.max(texel.load()), mean + texel.load() * share)
    })
}

impl Sky {
    /// The peak and the mean, over every texel.
    pub fn brightness(&self) -> Brightness {
        // Solid angle barely changes along a run this short, so a run shares its middle's.
        let grid = self.grid();
        let run = (grid.width / 64).max(1);
        let summarise = |(picture, y): (&Picture, usize)| {
            let (mut peak, mut light, mut solid_angle) = (Vec4::ZERO, DVec3::ZERO, 0.0);
            let texel_bytes = picture.format().bytes();
            for (index, bytes) in picture.row(y).chunks(run * texel_bytes).enumerate() {
                let count = (bytes.len() / texel_bytes) as f64;
                let (most, mean) = with_texel!(picture.format(), T => peak_and_mean::<T>(bytemuck::cast_slice(bytes)));
                let weight = grid
                    .solid_angle(DVec2::new((index * run) as f64 + count / 2.0, y as f64 + 0.5))
                    * count;
                peak = peak.max(most);
                light += mean.truncate().as_dvec3() * weight;
                solid_angle += weight;
            }
            (peak.truncate().max_element(), light, solid_angle)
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
    pub(super) fn find_texels(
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
