//! Values that are not light at all, and their cleaning.

use half::f16;
use rayon::prelude::*;

use super::TexelAt;
use crate::color::HALF_MAX;
use crate::picture::{Format, Picture, Rg11b10};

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

    pub(super) fn add(&mut self, at: TexelAt) {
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
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invalid {
    /// Not a number. The channel becomes 0.
    pub nan: Flaws,
    /// Infinite: a light that overflowed. The channel becomes the largest half float.
    pub infinite: Flaws,
    /// Below zero. The channel becomes 0.
    pub negative: Flaws,
    /// The most negative finite value that was cleaned, or 0.
    pub lowest: f32,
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
        self.lowest = self.lowest.min(other.lowest);
    }
}

/// One channel of a float texel.
trait Channel: bytemuck::Pod + Send + Into<f32> {
    const OVERFLOW: Self;

    fn is_light(self) -> bool;
}

impl Channel for f32 {
    const OVERFLOW: Self = HALF_MAX;

    fn is_light(self) -> bool {
        (0.0..=f32::MAX).contains(&self)
    }
}

impl Channel for f16 {
    const OVERFLOW: Self = f16::MAX;

    fn is_light(self) -> bool {
        (self.to_bits() <= f16::MAX.to_bits()) | (self.to_bits() == f16::NEG_ZERO.to_bits())
    }
}

/// Replaces the values that are not light, and says where they were. `index` labels those places.
pub(crate) fn clean(picture: &mut Picture, index: usize) -> Invalid {
    let is_light = |texel: &Rg11b10| texel.to_halves().into_iter().all(f16::is_light);
    if picture.format() == Format::Rg11b10 && !picture.texels().par_iter().all(is_light) {
        *picture = picture.repacked(Format::RgbHalf, Rg11b10::to_halves);
    }
    match picture.format() {
        Format::RgbFloat | Format::RgbaFloat => clean_as::<f32>(picture, index),
        Format::RgbHalf | Format::RgbaHalf => clean_as::<f16>(picture, index),
        _ => Invalid::default(),
    }
}

fn clean_as<C: Channel>(picture: &mut Picture, index: usize) -> Invalid {
    let channels = picture.format().bytes() / size_of::<C>();
    let clean_row = |(y, row): (usize, &mut [u8])| {
        let values: &mut [C] = bytemuck::cast_slice_mut(row);
        // With no early exit, this test of the usual case vectorises.
        if values.iter().fold(true, |all, value| all & value.is_light()) {
            return None;
        }
        let mut found = Invalid::default();
        for (x, texel) in values.chunks_exact_mut(channels).enumerate() {
            let Some(&first) = texel.iter().find(|value| !value.is_light()) else { continue };
            let flaws = match first.into() {
                value if value.is_nan() => &mut found.nan,
                value if value.is_infinite() => &mut found.infinite,
                _ => &mut found.negative,
            };
            flaws.add(TexelAt { picture: index, x, y });
            for value in texel.iter_mut().filter(|value| !value.is_light()) {
                let stored: f32 = (*value).into();
                if stored.is_finite() {
                    found.lowest = found.lowest.min(stored);
                }
                *value = if stored > 0.0 { C::OVERFLOW } else { C::zeroed() };
            }
        }
        Some(found)
    };
    picture.par_rows_mut().filter_map(clean_row).reduce(Invalid::default, |mut all, found| {
        all.merge(found);
        all
    })
}
