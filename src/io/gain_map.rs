//! A picture that says how much brighter than an ordinary one each texel really is (ISO 21496-1).

use glam::{Vec3, Vec4};

use crate::color::HALF_MAX;
use crate::picture::{Format, Picture, SizeError};

/// What a map's levels mean, for each channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gains {
    /// The stops at level 0.
    pub least: Vec3,
    /// The stops at level 255.
    pub most: Vec3,
    pub gamma: Vec3,
    /// Added to the ordinary light before the gain, so that black can be brightened.
    pub base_offset: Vec3,
    /// Taken off after it.
    pub hdr_offset: Vec3,
}

impl Gains {
    pub fn is_sound(&self) -> bool {
        // Past this many stops, floats would overflow.
        let stops = self.least.abs().max(self.most.abs());
        stops.cmplt(Vec3::splat(100.0)).all()
            && self.gamma.cmpgt(Vec3::ZERO).all()
            && (self.base_offset.abs() + self.hdr_offset.abs()).cmple(Vec3::splat(2.0)).all()
    }

    /// The factor for levels of 0 to 255.
    pub fn factor(&self, levels: Vec3) -> Vec3 {
        let shares =
            Vec3::from([0, 1, 2].map(|it| (levels[it] / 255.0).powf(1.0 / self.gamma[it])));
        (self.least + (self.most - self.least) * shares).map(f32::exp2)
    }

    pub fn light(&self, base: Vec3, factor: Vec3) -> Vec3 {
        ((base + self.base_offset) * factor - self.hdr_offset).max(Vec3::ZERO)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct GainMap {
    /// Three bytes a texel. It may be smaller than the picture.
    pub levels: Picture,
    pub gains: Gains,
}

impl GainMap {
    /// The HDR picture, at the map's full strength.
    pub fn apply(&self, base: &Picture) -> Result<Picture, SizeError> {
        // A stretched map has values between its levels. Steps this fine are under 0.5% of light.
        const STEPS: f32 = 16.0;
        let factor_at = |step: usize| self.gains.factor(Vec3::splat(step as f32 / STEPS));
        let factors: Vec<Vec3> = (0..=255 * STEPS as usize).map(factor_at).collect();
        let brightest = self.gains.light(Vec3::ONE, factors[0].max(factors[factors.len() - 1]));
        // A map that darkens may do so past the least that halves hold.
        let needs_floats =
            brightest.max_element() > HALF_MAX || factors[0].min_element() < 1.0 / 16.0;
        let format = if needs_floats { Format::RgbFloat } else { Format::RgbHalf };

        let columns = neighbours(base.width(), self.levels.width());
        let rows = neighbours(base.height(), self.levels.height());
        let mut result = Picture::new(base.width(), base.height(), format)?;
        result.paint_rows(|y, colors| {
            base.load_row(y, colors);
            let ([above, below], down) = rows[y];
            let [above, below] = [above, below].map(|y| self.levels.row(y).as_chunks::<3>().0);
            let level = |texel: [u8; 3]| Vec3::from(texel.map(f32::from)).extend(0.0);
            let row: Vec<Vec4> =
                above.iter().zip(below).map(|(&a, &b)| level(a).lerp(level(b), down)).collect();
            for (color, &([left, right], across)) in colors.iter_mut().zip(&columns) {
                let steps = row[left].lerp(row[right], across) * STEPS + 0.5;
                let factor = Vec3::from([0, 1, 2].map(|it| factors[steps[it] as usize][it]));
                *color = self.gains.light(color.truncate(), factor).extend(1.0);
            }
        });
        Ok(result)
    }
}

/// For each of `length` texels, the two of the map that it lies between, and how far along.
fn neighbours(length: usize, map_length: usize) -> Vec<([usize; 2], f32)> {
    let place = |at: usize| {
        let position = ((at as f64 + 0.5) * map_length as f64 / length as f64 - 0.5).max(0.0);
        let first = position as usize;
        ([first, (first + 1).min(map_length - 1)], position.fract() as f32)
    };
    (0..length).map(place).collect()
}
