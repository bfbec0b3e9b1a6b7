//! Fitting a sky into half floats without losing its light.
//!
//! There are two ways. A power of two can scale the whole sky, if whoever reads it scales it back.
//! Where nobody would, a sun's excess spreads to the texels round it, but only a little way.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use glam::{DVec2, DVec3, Mat3, Vec4};

use super::brightness::above;
use super::{Grid, Range, Reprojection, Sky, TexelAt};
use crate::color::{HALF_MAX, largest_gain};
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
        if self.is_hdr() { self.half_stops(1.0).exp2() } else { 1.0 }
    }

    /// The logarithm of [`Sky::half_scale`], for the sky times `gain`.
    fn half_stops(&self, gain: f32) -> f32 {
        let peak = self.brightness().peak;
        let (least_stops, typical) =
            (stops_to_fit(peak * gain, HALF_MAX), self.typical_light().unwrap_or(peak) * gain);
        if least_stops > 0.0 {
            least_stops.min((typical / DIMMEST_TYPICAL).log2().floor().max(0.0))
        } else if typical > 0.0 && typical < HALF_MIN_NORMAL {
            least_stops.max(typical.log2().ceil())
        } else {
            0.0
        }
    }

    /// The sky in `format`. Light that a float format cannot hold spreads to the texels within
    /// 2 degrees, and what they cannot take is lost.
    pub fn stored_as(&self, format: Format) -> Self {
        self.spread_into(format).0
    }

    /// Like [`Sky::stored_as`], but it fails where a float format would lose light, or round a
    /// very dark sky away.
    pub fn try_stored_as(&self, format: Format) -> Result<Self, OutOfRange> {
        let (stored, spread) = self.spread_into(format);
        self.verdict(spread, Mat3::IDENTITY, format).map(|_| stored)
    }

    fn spread_into(&self, format: Format) -> (Self, Spread) {
        let to = Reprojection { format, ..self.unchanged() };
        let (stored, spread) =
            self.reprojected_as_held(&to, Range::Spread).expect("it is the sky's own size");
        (stored.recolored(format, Mat3::IDENTITY), spread)
    }

    /// Whether light had to spread when this sky, times `color`, was put into `format`; or else why it does not fit.
    pub(crate) fn verdict(
        &self,
        spread: Spread,
        color: Mat3,
        format: Format,
    ) -> Result<bool, OutOfRange> {
        let gain = largest_gain(color);
        if spread == Spread::Lost {
            return Err(OutOfRange {
                exposure_ev: -stops_to_fit(self.brightness().peak * gain, format.max_value())
                    .max(1.0),
            });
        }
        // One that stays as it is in such a format has nothing more to lose.
        let is_rounded = self.format().max_value() > HALF_MAX || gain < 1.0;
        if is_rounded
            && format.is_hdr()
            && format.max_value() <= HALF_MAX
            && -self.half_stops(gain) >= STOPS_WORTH_GAINING
        {
            return Err(OutOfRange { exposure_ev: -self.half_stops(gain) });
        }
        Ok(spread == Spread::Kept)
    }
}

/// What became of the light above a format's limit, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Spread {
    NoneNeeded,
    Kept,
    Lost,
}

/// The true colours of the texels that a picture had to clip.
pub(super) struct Overflow {
    grid: Grid,
    limit: f32,
    texels: Mutex<Vec<(TexelAt, Vec4)>>,
}

impl Overflow {
    pub fn new(grid: Grid, format: Format) -> Self {
        Self { grid, limit: format.max_value(), texels: Mutex::default() }
    }

    /// The most texels that are noted or visited. Real suns fill a few thousand even of a large sky.
    /// Crowded ones would cross each other's full rings again and again, so this keeps the time in
    /// proportion to the sky's size.
    fn most_texels(&self) -> usize {
        self.grid.pictures() * self.grid.width * self.grid.height / 64 + 4096
    }

    /// Takes note of a run of colours that is about to be stored.
    pub fn note(&self, start: TexelAt, colors: &[Vec4]) {
        let mut over = above(start, colors, self.limit).peekable();
        if over.peek().is_some() {
            let mut texels = self.texels.lock().unwrap_or_else(PoisonError::into_inner);
            if texels.len() <= self.most_texels() {
                texels.extend(over);
            }
        }
    }

    /// Spreads what was clipped over the pictures. A mip level is a blur already, so it may always
    /// use the next texel.
    pub fn spread(self, clipped: &mut [Picture], is_mip_level: bool) -> Spread {
        let (grid, limit, visits_left) = (self.grid, self.limit, self.most_texels());
        let mut over = self.texels.into_inner().unwrap_or_else(PoisonError::into_inner);
        if over.is_empty() {
            return Spread::NoneNeeded;
        }
        if over.len() > visits_left {
            return Spread::Lost;
        }
        // Threads note them in any order, and every run must give the same bits.
        over.sort_by_key(|(at, _)| (at.picture, at.y, at.x));
        let reach = REACH_DEG.to_radians().max(if is_mip_level {
            1.2 * grid.widest_texel_angle()
        } else {
            0.0
        });
        let mut spill = Spill { grid, clipped, limit, reach, visits_left };
        let mut waiting: HashMap<TexelAt, Vec4> = over.iter().copied().collect();
        let mut spread = Spread::Kept;
        for (seed, _) in over {
            let (mut group, mut next) = (Vec::from_iter(waiting.remove_entry(&seed)), 0);
            while let Some(&(at, _)) = group.get(next) {
                group.extend(
                    spill.neighbours(at).filter_map(|neighbour| waiting.remove_entry(&neighbour)),
                );
                next += 1;
            }
            if !spill.spread(&group) {
                spread = Spread::Lost;
            }
        }
        spread
    }
}

/// Pools the excess of a connected group of texels above the limit, and pours it into the rings
/// of texels round the group. Each ring takes an even share, so the light stays centred.
struct Spill<'a> {
    grid: Grid,
    clipped: &'a mut [Picture],
    limit: f32,
    /// In radians.
    reach: f64,
    visits_left: usize,
}

impl Spill<'_> {
    /// Whether there was room for all of it.
    fn spread(&mut self, group: &[(TexelAt, Vec4)]) -> bool {
        let (mut excess, mut centre) = (DVec3::ZERO, DVec3::ZERO);
        for &(at, color) in group {
            // Scaling whole colours, where clipping would work channel by channel, keeps the hue.
            let kept = color.truncate() * (self.limit / color.truncate().max_element());
            let light = (color.truncate() - kept).as_dvec3() * self.solid_angle(at);
            excess += light;
            centre += self.grid.centre_of(at) * light.max_element();
            self.clipped[at.picture].set(at.x, at.y, kept.extend(color.w));
        }
        let (centre, grid, reach) = (centre.normalize_or_zero(), self.grid, self.reach);
        let is_near = |at: &TexelAt| grid.centre_of(*at).distance(centre) <= reach;

        let mut ring: Vec<TexelAt> = group.iter().map(|&(at, _)| at).collect();
        let mut reached: HashSet<TexelAt> = ring.iter().copied().collect();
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
        self.grid.solid_angle(DVec2::new(at.x as f64, at.y as f64) + 0.5)
    }

    fn neighbours(&self, at: TexelAt) -> impl Iterator<Item = TexelAt> + use<> {
        let (grid, x, y) = (self.grid, at.x as i64, at.y as i64);
        (0..9).map(move |step| grid.wrap(at.picture, x + step % 3 - 1, y + step / 3 - 1))
    }
}
