//! Seeded skies of the kinds that people draw, for sweeps of the solver and of `check`.

use std::f32::consts::{PI, TAU};

use welkin::color::linear_from_srgb;
use welkin::glam::{Mat3, Vec3};
use welkin::{Cubemap, Format};

use crate::fixtures::{face_direction, faces, picture};
use crate::support::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Landscape,
    Cartoon,
    PixelArt,
    Skyline,
    Interior,
    Snow,
    Space,
}

pub const KINDS: [Kind; 7] = [
    Kind::Landscape,
    Kind::Cartoon,
    Kind::PixelArt,
    Kind::Skyline,
    Kind::Interior,
    Kind::Snow,
    Kind::Space,
];

/// A colour in sRGB, from 0 to 1, for a unit cube-space direction.
type Scene = Box<dyn Fn(Vec3) -> Vec3 + Sync>;

fn between(random: &mut Random, low: f32, high: f32) -> f32 {
    low + (high - low) * random.below(10_000) as f32 / 10_000.0
}

fn vector(random: &mut Random, low: f32, high: f32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| between(random, low, high)))
}

/// A sum of waves, from about -1 to 1.
fn noise(random: &mut Random, frequency: f32) -> impl Fn(Vec3) -> f32 + Sync + use<> {
    let mut wave = |index: usize| {
        let octave = 1.0 + index as f32 / 3.0;
        (vector(random, -1.0, 1.0) * frequency * octave, between(random, 0.0, TAU), 0.4 / octave)
    };
    let waves: Vec<_> = (0..10).map(&mut wave).collect();
    move |at| waves.iter().map(|(axis, phase, size)| size * (axis.dot(at) + phase).sin()).sum()
}

/// Hills under clouds. `softness` is 0 for the hard outlines and flat colours of a drawing.
fn outdoors(random: &mut Random, [zenith, horizon, ground]: [Vec3; 3], softness: f32) -> Scene {
    let (hills, clouds, soil) = (noise(random, 3.0), noise(random, 3.5), noise(random, 9.0));
    let cover = between(random, 0.1, 0.45);
    Box::new(move |at| {
        let level = Vec3::new(at.x, 0.0, at.z).normalize_or_zero();
        if at.y < 0.05 + 0.14 * hills(level) {
            return ground * (1.0 + softness * 0.4 * soil(at));
        }
        let cloud =
            ((clouds(at * Vec3::new(1.0, 1.6, 1.0)) - cover) / (softness + 1e-6)).clamp(0.0, 1.0);
        horizon.lerp(zenith, at.y.max(0.0)).lerp(horizon.lerp(Vec3::ONE, 0.8 - softness), cloud)
    })
}

fn daylight(random: &mut Random) -> [Vec3; 3] {
    let tints = [Vec3::new(0.2, 0.4, 0.85), Vec3::new(0.65, 0.8, 0.95), Vec3::new(0.3, 0.45, 0.2)];
    tints.map(|tint| tint + vector(random, -0.1, 0.05))
}

/// Flat towers, some of whose walls stand exactly on the cube's edges.
fn skyline(random: &mut Random) -> Scene {
    let count = [8, 12, 16, 24, 29, 40][random.below(6)];
    let heights: Vec<f32> = (0..count).map(|_| between(random, 0.02, 0.6)).collect();
    let ([zenith, horizon, _], wall) = (daylight(random), vector(random, 0.05, 0.2));
    Box::new(move |at| {
        let tower = ((at.x.atan2(at.z) + PI) / TAU * count as f32) as usize % count;
        if at.y < heights[tower] { wall } else { horizon.lerp(zenith, at.y) }
    })
}

/// A box with flat walls and a picture on each. One in four is seen from its centre, so that its
/// corners are the cube's own.
fn room(random: &mut Random) -> Scene {
    let is_centred = random.below(4) == 0;
    let [low, high] = [-1.0, 1.0]
        .map(|sign| sign * if is_centred { Vec3::ONE } else { vector(random, 0.6, 1.8) });
    let facing = Mat3::from_rotation_y(if random.below(2) == 0 || is_centred {
        0.0
    } else {
        between(random, 0.0, PI)
    });
    let walls: Vec<_> = (0..6)
        .map(|_| [vector(random, 0.2, 0.9), vector(random, 0.0, 1.0), vector(random, -0.5, 0.5)])
        .collect();
    Box::new(move |at| {
        let at = facing * at;
        let distances = Vec3::select(at.cmpgt(Vec3::ZERO), high, low) / at;
        let axis = distances.abs().min_position();
        let [paint, frame, centre] = walls[2 * axis + usize::from(at[axis] > 0.0)];
        let mut offset = (at * distances[axis] - centre).abs();
        offset[axis] = 0.0;
        if offset.max_element() < 0.3 { frame } else { paint }
    })
}

fn space(random: &mut Random) -> Scene {
    let (gas, dust, tint) = (noise(random, 2.5), noise(random, 4.0), vector(random, 0.1, 0.5));
    let stars: Vec<Vec3> = (0..200).map(|_| vector(random, -1.0, 1.0).normalize()).collect();
    Box::new(move |at| {
        let is_star = stars.iter().any(|star| star.dot(at) > 0.9999);
        let nebula = tint * (gas(at) + 0.3).max(0.0) + 0.1 * (dust(at) + 0.2).max(0.0);
        if is_star { Vec3::ONE } else { nebula }
    })
}

pub fn scene(kind: Kind, seed: u64) -> Cubemap {
    let random = &mut Random(seed * 7 + kind as u64);
    let colors = daylight(random);
    let scene = match kind {
        Kind::Landscape => outdoors(random, colors, 0.5),
        Kind::Cartoon | Kind::PixelArt => outdoors(random, colors, 0.0),
        Kind::Skyline => skyline(random),
        Kind::Interior => room(random),
        Kind::Snow => {
            outdoors(random, [colors[0] * 0.15, colors[1] * 0.3, Vec3::new(0.8, 0.82, 0.88)], 0.3)
        }
        Kind::Space => space(random),
    };
    let faces = if kind == Kind::PixelArt {
        let (blocks, scale) = ([16, 24, 32][random.below(3)], [1, 4][random.below(2)]);
        std::array::from_fn(|face| {
            picture(blocks * scale, blocks * scale, Format::Rgb8, |x, y| {
                let color = scene(face_direction(face, x / scale, y / scale, blocks));
                ((color * 7.0).round() / 7.0).map(linear_from_srgb)
            })
        })
    } else {
        faces([48, 64, 96][random.below(3)], Format::Rgb8, &|at| scene(at).map(linear_from_srgb))
    };
    Cubemap::new(faces).unwrap()
}
