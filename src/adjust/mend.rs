//! Mending the seams that do not join. One that joins is never touched.
//!
//! The step across a seam is shared out between its two sides. It fades with distance from the seam
//! and is blurred along it as it goes, so a mismatch of detail is mended within a few texels and one
//! of brightness over many, and the picture's own texture stays.

use glam::{DVec2, Vec3};
use rayon::prelude::*;

use super::Covers;
use super::gains::face_gains;
use crate::color::{linear_from_srgb, srgb_from_linear};
use crate::cube::Edge;
use crate::sky::{Place, Projection, Sky, TexelAt};

/// A step is spread over this share of a face, or about 15 degrees: too slow a change to see.
const SPREAD: f32 = 1.0 / 6.0;
/// Mending one edge moves the ends of those that meet it, so the edges are gone over again.
const ROUNDS: usize = 3;
/// Light this many times the typical is a lamp or a sun, whose edge is no seam.
const LAMP: f32 = 50.0;

/// A line along which a sky meets itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Join {
    Edge(Edge),
    Wrap,
    TopPole,
    BottomPole,
}

impl Join {
    /// The texel on side 0 or 1, at a place along the line and a depth from it. A pole has one side.
    pub fn texel(self, sky: &Sky, side: usize, place: usize, depth: usize) -> TexelAt {
        let [width, height] = [sky.grid().width, sky.grid().height];
        let depth = depth.min(width.min(height) - 1);
        let (picture, x, y) = match self {
            Self::Edge(edge) => {
                let (face, border) = edge.0[side];
                // The two sides of an edge run in opposite directions.
                let along = ((2 * place + 1) as f64 / width as f64 - 1.0) * [1.0, -1.0][side];
                let st = border.point(along, 1.0 - (2 * depth + 1) as f64 / width as f64);
                let DVec2 { x, y } = (st + 1.0) / 2.0 * width as f64;
                (face as usize, x as usize, y as usize)
            }
            Self::Wrap => (0, [width - 1 - depth, depth][side], place),
            Self::TopPole => (0, place, depth),
            Self::BottomPole => (0, place, height - 1 - depth),
        };
        TexelAt { picture, x, y }
    }

    fn is_pole(self) -> bool {
        matches!(self, Self::TopPole | Self::BottomPole)
    }

    fn length(self, sky: &Sky) -> usize {
        if self.is_pole() { sky.grid().width } else { sky.grid().height }
    }

    /// Whether the source has a picture on both sides. What is missing is for filling, not mending.
    fn is_covered(self, sky: &Sky, covers: Option<Covers>) -> bool {
        let Some(covers) = covers else { return true };
        let is_covered = |place: &usize| {
            (0..2).all(|side| covers(sky.cube_direction_of(self.texel(sky, side, *place, 0))))
        };
        (0..self.length(sky)).any(|place| is_covered(&place))
    }
}

/// Mends the sky, and says whether it needed that.
pub(super) fn mend(sky: &mut Sky, covers: Option<Covers>) -> bool {
    if broken(sky, covers).is_empty() {
        return false;
    }
    if sky.projection() == Projection::Cube {
        let edges =
            Edge::all().iter().copied().filter(|&edge| Join::Edge(edge).is_covered(sky, covers));
        let gains = face_gains(sky, &edges.collect::<Vec<_>>());
        for (face, gain) in sky.pictures_mut().iter_mut().zip(gains) {
            if gain != Vec3::ONE {
                face.change_rows(|_, colors| {
                    colors.iter_mut().for_each(|color| *color *= gain.extend(1.0))
                });
            }
        }
    }
    for _ in 0..ROUNDS {
        broken(sky, covers).into_iter().for_each(|join| blend(sky, join));
    }
    true
}

fn broken(sky: &Sky, covers: Option<Covers>) -> Vec<Join> {
    let unsound = sky.joins().into_iter().filter(|join| !join.is_sound());
    let line = |place| match place {
        Place::Edge(edge) => Join::Edge(edge),
        Place::Wrap => Join::Wrap,
        Place::Top => Join::TopPole,
        Place::Bottom => Join::BottomPole,
    };
    let mut joins: Vec<Join> = unsound.map(|join| line(join.place)).collect();
    joins.retain(|join| join.is_covered(sky, covers));
    joins
}

/// The scale on which a step looks the same size in shadow and in light.
#[derive(Clone, Copy)]
enum Lightness {
    Srgb,
    /// A logarithm, which becomes a straight line below this light.
    Logarithmic(f32),
}

impl Lightness {
    fn for_sky(sky: &Sky) -> Self {
        // The eye still tells shades apart four stops under the typical light.
        let toe = || Self::Logarithmic(sky.typical_light().unwrap_or(1.0) / 16.0);
        if sky.is_hdr() { toe() } else { Self::Srgb }
    }

    fn of(self, light: Vec3) -> Vec3 {
        match self {
            Self::Srgb => light.map(srgb_from_linear),
            Self::Logarithmic(toe) => (light / toe).map(f32::ln_1p),
        }
    }

    fn to_light(self, lightness: Vec3) -> Vec3 {
        match self {
            Self::Srgb => lightness.clamp(Vec3::ZERO, Vec3::ONE).map(linear_from_srgb),
            Self::Logarithmic(toe) => lightness.max(Vec3::ZERO).map(f32::exp_m1) * toe,
        }
    }
}

fn blend(sky: &mut Sky, join: Join) {
    let (lightness, length) = (Lightness::for_sky(sky), join.length(sky));
    let lamp = if sky.is_hdr() { LAMP * sky.typical_light().unwrap_or(1.0) } else { 1.0 };
    let at = |side, place, depth| {
        lightness.of(sky.get(join.texel(sky, side, place, depth)).truncate().min(Vec3::splat(lamp)))
    };
    // What side 0 must gain at each place, and side 1 lose.
    let shifts: Vec<Vec3> = if join.is_pole() {
        let mean = (0..length).map(|place| at(0, place, 0)).sum::<Vec3>() / length as f32;
        (0..length).map(|place| mean - at(0, place, 0)).collect()
    } else {
        (0..length).map(|place| (at(1, place, 0) - at(0, place, 0)) / 2.0).collect()
    };
    let mut sums = vec![glam::DVec3::ZERO];
    for shift in &shifts {
        sums.push(sums[sums.len() - 1] + shift.as_dvec3());
    }
    let blurred = |place: usize, radius: usize| {
        // A pole's ring closes on itself, so there the sums run on round it.
        let sum_to = |end: isize| match join.is_pole() {
            true => {
                sums[end.rem_euclid(length as isize) as usize]
                    + sums[length] * end.div_euclid(length as isize) as f64
            }
            false => sums[end as usize],
        };
        let (mut start, mut end) =
            (place as isize - radius as isize, (place + radius + 1) as isize);
        if !join.is_pole() {
            (start, end) = (start.max(0), end.min(length as isize));
        }
        ((sum_to(end) - sum_to(start)) / (end - start) as f64).as_vec3()
    };

    let depths = (SPREAD * sky.face_size() as f32).ceil() as usize;
    let sides = if join.is_pole() { 1 } else { 2 };
    for (side, depth) in (0..sides).flat_map(|side| (0..depths).map(move |depth| (side, depth))) {
        let out = depth as f32 / depths as f32;
        let share = (1.0 - out * out * (3.0 - 2.0 * out)) * [1.0, -1.0][side];
        let mended = |place: usize| {
            let texel = join.texel(sky, side, place, depth);
            let color = sky.get(texel);
            // What is above a lamp's level was not measured, and is not moved.
            let below = color.truncate().min(Vec3::splat(lamp));
            let moved = lightness.to_light(lightness.of(below) + blurred(place, depth) * share);
            (texel, color + (moved - below).extend(0.0))
        };
        let line: Vec<_> = (0..length).into_par_iter().with_min_len(256).map(mended).collect();
        let pictures = sky.pictures_mut();
        for (texel, color) in line {
            pictures[texel.picture].set(texel.x, texel.y, color.max(glam::Vec4::ZERO));
        }
    }
}
