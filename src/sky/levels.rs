//! A sky made ready for a GPU.

use glam::{DMat3, DVec3};

use super::resample::{Wanted, resample};
use super::{Cubemap, Grid, Projection, Sky, Storage};
use crate::picture::Format;

/// A cube with its whole mip chain, in a format that every GPU filters. Clones share their texels.
///
/// Making one is the slow part of showing a sky, and needs no GPU, so it suits a loading thread.
#[derive(Clone, Debug, PartialEq)]
pub struct SkyLevels {
    levels: Vec<Cubemap>,
    is_hdr: bool,
}

impl SkyLevels {
    /// The largest face that is prepared: Metal's limit.
    pub const MAX_SIZE: usize = 16_384;

    /// Resamples to a cube if need be, and builds the levels that the sky did not bring.
    pub fn new(sky: &Sky) -> Self {
        Self::of_wanted(sky, &|_, _| true)
    }

    /// Like [`SkyLevels::new`], but a panorama may be left black outside a cube-space cone.
    pub fn within_cone(sky: &Sky, axis: DVec3, half_angle: f64) -> Self {
        Self::of_wanted(sky, &|centre, radius| centre.angle_between(axis) < half_angle + radius)
    }

    fn of_wanted(sky: &Sky, wanted: Wanted) -> Self {
        let format = match sky.format() {
            Format::Rgb8 | Format::Rgba8 => Format::Rgba8,
            Format::Rgb9e5 => Format::Rgb9e5,
            _ => Format::RgbaHalf,
        };
        let given = match sky.levels() {
            [] => {
                let grid = Grid::new(Projection::Cube, sky.face_size().min(Self::MAX_SIZE));
                let resampled_format = if format == Format::Rgba8 { format } else { sky.format() };
                vec![Cubemap::of_equal_faces(resample(
                    sky,
                    grid,
                    DMat3::IDENTITY,
                    resampled_format,
                    wanted,
                ))]
            }
            levels => levels.to_vec(),
        };
        let stored = Sky(Storage::Cube(Cubemap::complete_chain(&given))).stored_as(format);
        Self { levels: stored.levels().to_vec(), is_hdr: sky.is_hdr() }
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
            only @ [_] => Self(Storage::Cube(Cubemap::complete_chain(only))),
            _ => self.clone(),
        }
    }
}
