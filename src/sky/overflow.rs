//! Fitting a sun into half floats without losing its light.

use std::collections::HashSet;

use glam::{DVec2, DVec3};

use super::{Cubemap, Sky, Storage, TexelAt};
use crate::picture::{Format, Picture};

impl Sky {
    /// The sky in `format`. Light that a float format cannot hold spreads to neighbouring texels.
    pub fn stored_as(&self, format: Format) -> Self {
        let limit = format.max_value();
        if !format.is_hdr() || self.format().max_value() <= limit {
            return self.map_pictures(|picture| picture.converted(format));
        }
        let spread = |sky: &Self| {
            let mut pictures: Vec<Picture> =
                sky.pictures().iter().map(|picture| picture.converted(format)).collect();
            sky.spread_into(&mut pictures, limit);
            pictures
        };
        Self(match &self.0 {
            Storage::Flat(projection, _) => Storage::Flat(*projection, spread(self).remove(0)),
            Storage::Cube(levels) => {
                let spread_level =
                    |level: &Cubemap| Cubemap::of_equal_faces(spread(&level.clone().into()));
                Storage::Cube(levels.iter().map(spread_level).collect())
            }
        })
    }

    /// Pools the excess of each connected group of texels above `limit`, and pours it into the
    /// rings of texels round the group. Each ring takes an even share, so the light stays centred.
    fn spread_into(&self, clipped: &mut [Picture], limit: f32) {
        let grid = self.grid();
        let solid_angle =
            |at: TexelAt| grid.solid_angle(DVec2::new(at.x as f64, at.y as f64) + 0.5);
        let neighbours = |at: TexelAt| {
            (0..9).map(move |step| {
                grid.wrap(at.picture, at.x as i64 + step % 3 - 1, at.y as i64 + step / 3 - 1)
            })
        };
        let over = self.find_texels(limit, |_, _| true);
        let mut waiting: HashSet<TexelAt> = over.iter().copied().collect();
        for seed in over {
            if !waiting.remove(&seed) {
                continue;
            }
            let (mut ring, mut next) = (vec![seed], 0);
            while let Some(&at) = ring.get(next) {
                ring.extend(neighbours(at).filter(|neighbour| waiting.remove(neighbour)));
                next += 1;
            }

            // Scaling whole colours, where clipping would work channel by channel, keeps the hue.
            let mut excess = DVec3::ZERO;
            for &at in &ring {
                let color = self.get(at);
                let kept = color.truncate() * (limit / color.truncate().max_element());
                excess += (color.truncate() - kept).as_dvec3() * solid_angle(at);
                clipped[at.picture].set(at.x, at.y, kept.extend(color.w));
            }
            let mut reached: HashSet<TexelAt> = ring.iter().copied().collect();
            while excess.max_element() > 0.0 && !ring.is_empty() {
                ring = ring
                    .iter()
                    .flat_map(|&at| neighbours(at))
                    .filter(|&at| reached.insert(at))
                    .collect();
                let hue = excess / excess.max_element();
                let room = |clipped: &[Picture], at: TexelAt| {
                    let color = clipped[at.picture].get(at.x, at.y).truncate().as_dvec3();
                    ((f64::from(limit) - color) / hue.max(DVec3::splat(1e-9)))
                        .min_element()
                        .max(0.0)
                };
                let capacity: f64 =
                    ring.iter().map(|&at| room(clipped, at) * solid_angle(at)).sum();
                let filled = (excess.max_element() / capacity).min(1.0);
                for &at in &ring {
                    let poured = (hue * room(clipped, at) * filled).as_vec3().extend(0.0);
                    let color = clipped[at.picture].get(at.x, at.y) + poured;
                    clipped[at.picture].set(at.x, at.y, color);
                }
                excess = hue * (excess.max_element() - capacity).max(0.0);
            }
            // The whole sky is full, so no later group can be placed either.
            if ring.is_empty() {
                return;
            }
        }
    }
}
