//! Whether a panorama meets itself.

use super::seams::{Border, Levels};
use super::{Projection, Seam, Sky};
use crate::cube::Side;

/// The three places where a panorama must meet itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PanoramaSeams {
    /// The right border against the left.
    pub wrap: Seam,
    /// The top row against itself half a turn on.
    pub top: Seam,
    /// The bottom row against itself half a turn on.
    pub bottom: Seam,
}

impl Sky {
    /// The seams of an equirect, or `None` for another projection.
    pub fn panorama_seams(&self) -> Option<PanoramaSeams> {
        if self.projection() != Projection::Equirect {
            return None;
        }
        let (picture, levels) = (&self.pictures()[0], Levels::for_pictures(self.pictures()));
        let (width, height) = (picture.width(), picture.height());
        let [_, right, _, left] =
            Side::ALL.map(|side| Border::of_side(picture, [0, 0], [width, height], side, levels));
        // A pole is one point, so no averaging along it quiets a rough ground or a stitcher's slip.
        // Its texture is taken over a quarter of a degree, however finely that is sampled.
        let ring = height.div_ceil(720);
        let pole = |row: &dyn Fn(usize) -> usize| {
            let from = |shift: usize| {
                Border::read(width, |x, depth| {
                    levels.of(picture, (x + shift) % width, row((depth * ring).min(height - 1)))
                })
            };
            from(0).meet(&from(width / 2), false)
        };
        Some(PanoramaSeams {
            wrap: right.meet(&left, true),
            top: pole(&|depth| depth),
            bottom: pole(&|depth| height - 1 - depth),
        })
    }
}
