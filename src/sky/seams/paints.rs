//! The flat colours of drawn art, whose outlines may run along an edge without being a seam.

use glam::Vec3A;

use super::border::Run;
use super::shades::{Area, Shades};
use crate::picture::Picture;

const SAMPLES_ACROSS: usize = 32;
/// Shades this close are one colour, even after compression.
const SAME: f32 = 1.5;
/// A gradient has as many samples up to this far from a shade as it has at the shade itself.
const NEAR: f32 = 6.0;
/// A paint is at least this share of the samples that are near it.
const ALONE: f32 = 0.8;

struct Paint {
    shade: Vec3A,
    /// Whether it is found only in pictures that hold nothing else, such as a plain floor.
    is_whole_picture: bool,
}

/// The colours that fill flat areas and belong to no gradient.
pub(super) struct Paints(Vec<Paint>);

impl Paints {
    pub fn of(pictures: &[Picture], shades: Shades, grain: usize) -> Self {
        let across = SAMPLES_ACROSS.min(pictures[0].height() / grain);
        let lattices: Vec<Vec<Vec3A>> = pictures
            .iter()
            .map(|picture| shades.of_lattice(picture, Area::of(picture), across))
            .collect();
        let mut flat: Vec<Vec3A> = Vec::new();
        for lattice in &lattices {
            for (index, &shade) in lattice.iter().enumerate() {
                let repeats =
                    |step: usize| lattice.get(index + step).is_some_and(|&next| same(next, shade));
                if repeats(1) && repeats(across) && !flat.iter().any(|&known| same(known, shade)) {
                    flat.push(shade);
                }
            }
        }
        let within = |shade: Vec3A, reach: f32| {
            lattices.iter().flatten().filter(|other| other.abs_diff_eq(shade, reach)).count() as f32
        };
        flat.retain(|&shade| within(shade, SAME) >= ALONE * within(shade, NEAR));
        let paint = |shade: Vec3A| {
            let fills = |lattice: &Vec<Vec3A>| lattice.iter().all(|&other| same(other, shade));
            let holds = |lattice: &&Vec<Vec3A>| lattice.iter().any(|&other| same(other, shade));
            Paint { shade, is_whole_picture: lattices.iter().filter(holds).all(fills) }
        };
        Self(flat.into_iter().map(paint).collect())
    }

    /// Whether a step at this run would be the outline of a painted shape. A plain face beside a
    /// photograph is not one.
    pub fn is_outline(&self, run: &Run) -> bool {
        match run.outer.map(|shade| self.0.iter().find(|paint| same(paint.shade, shade))) {
            [Some(_), Some(_)] => true,
            [Some(paint), None] | [None, Some(paint)] => !paint.is_whole_picture,
            [None, None] => false,
        }
    }
}

fn same(a: Vec3A, b: Vec3A) -> bool {
    a.abs_diff_eq(b, SAME)
}
