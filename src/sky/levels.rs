//! A sky made ready for a GPU.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DMat3, DVec3};

use super::resample::resample;
use super::{Cubemap, Grid, Projection, Sky, Storage};
use crate::Named;
use crate::cube::Face;
use crate::picture::Format;

/// A cube with its whole mip chain, in a format that every GPU filters. Clones share their texels.
///
/// Making one is the slow part of showing a sky, and needs no GPU, so it suits a loading thread.
#[derive(Clone, Debug, PartialEq)]
pub struct SkyLevels {
    levels: Vec<Cubemap>,
    is_hdr: bool,
    is_filled: [bool; 6],
}

impl SkyLevels {
    /// The largest face that is prepared: Metal's limit.
    pub const MAX_SIZE: usize = 16_384;

    /// Resamples to a cube if need be, and builds the levels that the sky did not bring.
    pub fn new(sky: &Sky) -> Self {
        Self::of_part(sky, |_, _| true)
    }

    /// Like [`SkyLevels::new`], but only for the cube-space cones (a unit axis and a half-angle) that
    /// `is_needed` accepts. The rest of a panorama may be left black.
    pub fn of_part(sky: &Sky, is_needed: impl Fn(DVec3, f64) -> bool + Sync) -> Self {
        let format = match sky.format() {
            Format::Rgb8 | Format::Rgba8 => Format::Rgba8,
            Format::Rgb9e5 => Format::Rgb9e5,
            _ => Format::RgbaHalf,
        };
        let is_filled = Face::each(|_| AtomicBool::new(!sky.levels().is_empty()));
        let given = match sky.levels() {
            [] => {
                let grid = Grid::new(Projection::Cube, sky.face_size().min(Self::MAX_SIZE));
                let resampled_format = if format == Format::Rgba8 { format } else { sky.format() };
                let wanted = |face: usize, axis, half_angle: f64| {
                    // Filtering reaches a texel or two further.
                    let is_wanted = is_needed(axis, half_angle + 4.0 / grid.width as f64);
                    is_filled[face].fetch_or(is_wanted, Ordering::Relaxed);
                    is_wanted
                };
                vec![Cubemap::of_equal_faces(resample(
                    sky,
                    grid,
                    DMat3::IDENTITY,
                    resampled_format,
                    &wanted,
                ))]
            }
            levels => levels.to_vec(),
        };
        let is_filled = is_filled.map(AtomicBool::into_inner);
        let stored =
            Sky(Storage::Cube(Cubemap::complete_chain(&given, is_filled))).stored_as(format);
        Self { levels: stored.levels().to_vec(), is_hdr: sky.is_hdr(), is_filled }
    }

    /// The faces that are not left black, and so are worth uploading.
    pub(crate) fn filled_faces(&self) -> Vec<Face> {
        Face::ALL.iter().copied().filter(|&face| self.is_filled[face as usize]).collect()
    }

    /// The same levels, tone-mapped only if `other` is: a bake is float even for an sRGB sky.
    pub(crate) fn shown_like(self, other: &Self) -> Self {
        Self { is_hdr: other.is_hdr, ..self }
    }

    /// Every level, largest first.
    pub fn levels(&self) -> &[Cubemap] {
        &self.levels
    }

    /// The levels whose faces are at most `size` across.
    pub fn at_most(&self, size: usize) -> &[Cubemap] {
        &self.levels[self.levels.partition_point(|level| level.size() > size.max(1))..]
    }

    /// Whether the sky needs tone mapping.
    pub fn is_hdr(&self) -> bool {
        self.is_hdr
    }
}

impl From<&Sky> for SkyLevels {
    fn from(sky: &Sky) -> Self {
        Self::new(sky)
    }
}

impl Sky {
    /// A cube with a whole mip chain, unless it came with levels of its own, which may be
    /// prefiltered and are kept as they are.
    pub(crate) fn with_mips(&self) -> Self {
        match self.levels() {
            only @ [_] => Self(Storage::Cube(Cubemap::complete_chain(only, [true; 6]))),
            _ => self.clone(),
        }
    }
}
