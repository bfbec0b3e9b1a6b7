//! Fitting a sky into half floats without losing its light.
//!
//! There are two ways. A power of two can scale the whole sky, if whoever reads it scales it back.
//! Where nobody would, a sun's excess spreads to the texels round it, but only a little way.

use std::collections::HashSet;

use glam::{DVec2, DVec3, Mat3};

use super::{Cubemap, Sky, Storage, TexelAt};
use crate::color::HALF_MAX;
use crate::picture::{Format, Picture};

/// The furthest that light spreads from a sun's centre. Beyond it, shadows and highlights soften visibly.
const REACH_DEG: f64 = 2.0;
/// Typical light is kept above this, which leaves four stops of shadow before halves lose bits.
const DIMMEST_TYPICAL: f32 = 1.0 / 1024.0;
/// The smallest half float that has all its bits.
const HALF_MIN_NORMAL: f32 = 1.0 / 16_384.0;
/// A sky is too dark for half floats only if brightening could give it this many more stops.
const STOPS_WORTH_GAINING: f32 = 4.0;

/// A sky that a float format cannot hold.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the sky is too {} for half floats", if *exposure_ev < 0.0 { "bright" } else { "dark" })]
pub struct OutOfRange {
    /// The whole stops of exposure with which it fits.
    pub exposure_ev: f32,
}

/// The fewest whole stops that bring `peak` down to `limit`. They are negative if it has room to rise.
fn stops_to_fit(peak: f32, limit: f32) -> f32 {
    (f64::from(peak) / f64::from(limit)).log2().ceil().max(-120.0) as f32
}

impl Sky {
    /// The power of two to divide the sky by, so that half floats hold it. It is 1 for most skies.
    ///
    /// Where a sun is too far above the rest for any scale, the rest is what is kept.
    pub fn half_scale(&self) -> f32 {
        if !self.is_hdr() {
            return 1.0;
        }
        let peak = self.brightness().peak;
        let (least_stops, typical) =
            (stops_to_fit(peak, HALF_MAX), self.typical_light().unwrap_or(peak));
        let stops = if least_stops > 0.0 {
            least_stops.min((typical / DIMMEST_TYPICAL).log2().floor().max(0.0))
        } else if typical > 0.0 && typical < HALF_MIN_NORMAL {
            least_stops.max(typical.log2().ceil())
        } else {
            0.0
        };
        stops.exp2()
    }

    /// The sky in `format`. Light that a float format cannot hold spreads to the texels within
    /// 2 degrees, and what they cannot take is lost.
    pub fn stored_as(&self, format: Format) -> Self {
        self.spread_into(format).0
    }

    /// Like [`Sky::stored_as`], but it fails where a float format would lose light, or round a
    /// very dark sky away.
    pub fn try_stored_as(&self, format: Format) -> Result<Self, OutOfRange> {
        if self.is_hdr() && format.is_hdr() && format.max_value() <= HALF_MAX {
            let stops = -self.half_scale().log2();
            // One that is in such a format already has nothing more to lose.
            if stops >= STOPS_WORTH_GAINING && self.format().max_value() > HALF_MAX {
                return Err(OutOfRange { exposure_ev: stops });
            }
        }
        match self.spread_into(format) {
            (stored, true) => Ok(stored),
            (_, false) => Err(OutOfRange {
                exposure_ev: -stops_to_fit(self.brightness().peak, format.max_value()).max(1.0),
            }),
        }
    }

    /// The stored sky, and whether all of its light was kept.
    fn spread_into(&self, format: Format) -> (Self, bool) {
        let (clipped, limit) = (self.recolored(format, Mat3::IDENTITY), format.max_value());
        if !format.is_hdr() || self.format().max_value() <= limit {
            return (clipped, true);
        }
        // With this much light, finding each bright texel would only confirm that there is no room.
        if self.brightness().mean.max_element() > limit / 2.0 {
            return (clipped, false);
        }
        let mut is_kept = true;
        let storage = match clipped.storage {
            Storage::Flat(projection, picture) => {
                let mut pictures = vec![picture];
                is_kept = Spill::new(self, &mut pictures, limit, 0.0).spread_all();
                Storage::Flat(projection, pictures.remove(0))
            }
            Storage::Cube(levels) => {
                let spread = |(index, (level, source)): (usize, (Cubemap, &Cubemap))| {
                    // A mip level is a blur already, so it may always use the next texel.
                    let least_reach = if index == 0 { 0.0 } else { 3.0 / level.size() as f64 };
                    let mut faces = level.into_faces();
                    is_kept &= Spill::new(&source.clone().into(), &mut faces, limit, least_reach)
                        .spread_all();
                    Cubemap::of_equal_faces(faces)
                };
                Storage::Cube(
                    levels.into_iter().zip(self.levels()).enumerate().map(spread).collect(),
                )
            }
        };
        (self.with_storage(storage), is_kept)
    }
}

/// Pools the excess of each connected group of texels above the limit, and pours it into the rings
/// of texels round the group. Each ring takes an even share, so the light stays centred.
struct Spill<'a> {
    source: &'a Sky,
    clipped: &'a mut [Picture],
    limit: f32,
    /// In radians.
    reach: f64,
    /// How many more texels may be visited. Crowded suns would cross each other's full rings again
    /// and again, so this keeps the time in proportion to the sky's size.
    visits_left: usize,
}

impl<'a> Spill<'a> {
    fn new(source: &'a Sky, clipped: &'a mut [Picture], limit: f32, least_reach: f64) -> Self {
        // Real suns fill a few thousand texels even of a large sky.
        let texels = clipped.len() * clipped[0].width() * clipped[0].height();
        let reach = REACH_DEG.to_radians().max(least_reach);
        Self { source, clipped, limit, reach, visits_left: texels / 8 + 4096 }
    }

    /// Whether there was room for everything.
    fn spread_all(mut self) -> bool {
        let over = self.source.find_texels(self.limit, |_, _| true);
        if over.len() > self.visits_left {
            return false;
        }
        let mut waiting: HashSet<TexelAt> = over.iter().copied().collect();
        let mut is_kept = true;
        for seed in over {
            if !waiting.remove(&seed) {
                continue;
            }
            let (mut group, mut next) = (vec![seed], 0);
            while let Some(&at) = group.get(next) {
                group.extend(self.neighbours(at).filter(|neighbour| waiting.remove(neighbour)));
                next += 1;
            }
            is_kept &= self.spread(group);
        }
        is_kept
    }

    fn spread(&mut self, group: Vec<TexelAt>) -> bool {
        let (mut excess, mut centre) = (DVec3::ZERO, DVec3::ZERO);
        for &at in &group {
            // Scaling whole colours, where clipping would work channel by channel, keeps the hue.
            let color = self.source.get(at);
            let kept = color.truncate() * (self.limit / color.truncate().max_element());
            let light = (color.truncate() - kept).as_dvec3() * self.solid_angle(at);
            excess += light;
            centre += self.source.cube_direction_of(at) * light.max_element();
            self.clipped[at.picture].set(at.x, at.y, kept.extend(color.w));
        }
        let (centre, source, reach) = (centre.normalize_or_zero(), self.source, self.reach);
        let is_near = |at: &TexelAt| source.cube_direction_of(*at).distance(centre) <= reach;

        let mut reached: HashSet<TexelAt> = group.iter().copied().collect();
        let mut ring = group;
        while excess.max_element() > 0.0 {
            let beside = ring.iter().flat_map(|&at| self.neighbours(at));
            ring = beside.filter(|&at| reached.insert(at)).filter(is_near).collect();
            self.visits_left = self.visits_left.saturating_sub(ring.len());
            if ring.is_empty() || self.visits_left == 0 {
                return false;
            }
            excess = self.pour(excess, &ring);
        }
        true
    }

    /// Gives a ring as much of `excess` as it has room for, and returns the rest.
    fn pour(&mut self, excess: DVec3, ring: &[TexelAt]) -> DVec3 {
        let hue = excess / excess.max_element();
        let room = |at: &TexelAt| {
            let color = self.clipped[at.picture].get(at.x, at.y).truncate().as_dvec3();
            ((f64::from(self.limit) - color) / hue.max(DVec3::splat(1e-9))).min_element().max(0.0)
        };
        let rooms: Vec<f64> = ring.iter().map(room).collect();
        let capacity: f64 =
            ring.iter().zip(&rooms).map(|(&at, room)| room * self.solid_angle(at)).sum();
        let filled = (excess.max_element() / capacity).min(1.0);
        for (&at, room) in ring.iter().zip(rooms) {
            let picture = &mut self.clipped[at.picture];
            let poured = (hue * room * filled).as_vec3().extend(0.0);
            picture.set(at.x, at.y, picture.get(at.x, at.y) + poured);
        }
        hue * (excess.max_element() - capacity).max(0.0)
    }

    fn solid_angle(&self, at: TexelAt) -> f64 {
        self.source.grid().solid_angle(DVec2::new(at.x as f64, at.y as f64) + 0.5)
    }

    fn neighbours(&self, at: TexelAt) -> impl Iterator<Item = TexelAt> + use<> {
        let (grid, x, y) = (self.source.grid(), at.x as i64, at.y as i64);
        (0..9).map(move |step| grid.wrap(at.picture, x + step % 3 - 1, y + step / 3 - 1))
    }
}
