//! A sky made ready for a GPU.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::{DVec3, Mat3, Vec3, Vec4};

use super::{
    Alpha, BlockCube, Cubemap, Projection, Range, ReprojectError, Reprojection, Sky, Storage,
};
use crate::Named;
use crate::color::Primaries;
use crate::cube::Face;
use crate::picture::{Format, Picture};
use crate::progress::{Cancelled, Progress};

/// An HDR cube with larger faces than this is stored with shared exponents.
const LARGEST_IN_HALVES: usize = 2048;

/// A cube with its whole mip chain, in sRGB's primaries and a format that every GPU filters.
/// Clones share their texels.
///
/// Making one is the slow part of showing a sky, and needs no GPU, so it suits a loading thread.
#[derive(Clone, Debug, PartialEq)]
pub struct SkyLevels {
    levels: Vec<Cubemap>,
    blocks: Option<Arc<BlockCube>>,
    scale: f32,
    peak: f32,
    viewing_exposure_ev: f32,
    is_hdr: bool,
    is_transparent: bool,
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
        Self::prepare(sky, Self::MAX_SIZE, &is_needed, &Progress::default())
            .expect("nobody else holds this progress")
    }

    /// Like [`SkyLevels::new`], with a panorama's faces no larger than `largest_size`.
    pub fn with_progress(
        sky: &Sky,
        largest_size: usize,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        Self::prepare(sky, largest_size.clamp(1, Self::MAX_SIZE), &|_, _| true, progress)
    }

    fn prepare(
        sky: &Sky,
        largest_size: usize,
        is_needed: &(dyn Fn(DVec3, f64) -> bool + Sync),
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        // A GPU reads compressed blocks as they are, so they cannot be scaled.
        let scale = if sky.blocks().is_some() { 1.0 } else { sky.half_scale() };
        let color = sky.description.primaries.matrix_to(Primaries::SRGB) * scale.recip();
        let peak = if sky.is_hdr() { sky.brightness().peak } else { 1.0 };
        let is_cube = !sky.levels().is_empty();
        let width = if is_cube {
            sky.face_size()
        } else {
            sky.natural_width(Projection::Cube).min(largest_size)
        };
        let format = match sky.format() {
            Format::Rgb8 | Format::Rgba8 => Format::Rgba8,
            Format::Rgb9e5 => Format::Rgb9e5,
            // Half the memory, for an error of 0.2% that no display shows.
            hdr if hdr.is_hdr() && !hdr.has_alpha() && width > LARGEST_IN_HALVES => Format::Rgb9e5,
            _ => Format::RgbaHalf,
        };
        let is_filled = Face::each(|_| AtomicBool::new(is_cube));
        let wanted = |face: usize, axis, half_angle: f64| {
            // Filtering reaches a texel or two further.
            let is_wanted = is_needed(axis, half_angle + 4.0 / width as f64);
            is_filled[face].fetch_or(is_wanted, Ordering::Relaxed);
            is_wanted
        };
        let to =
            Reprojection { projection: Projection::Cube, width, color, format, ..sky.unchanged() };
        let given = match sky.reprojected_in_part(&to, Range::Spread, &wanted, progress) {
            Ok((cube, _)) => cube.recolored(format, Mat3::IDENTITY),
            Err(ReprojectError::Cancelled(cancelled)) => return Err(cancelled),
            // The file has gone, or the cube would be past the limits. A smaller one is still the right sky.
            Err(_) => {
                return Self::prepare(
                    &sky.clone().as_held(),
                    (width / 2).min(sky.face_size()).max(1),
                    is_needed,
                    progress,
                );
            }
        };
        let is_filled = is_filled.map(AtomicBool::into_inner);
        Ok(Self {
            levels: Cubemap::complete_chain(given.levels(), is_filled),
            blocks: sky.blocks().filter(|_| color == Mat3::IDENTITY).cloned(),
            scale,
            peak,
            viewing_exposure_ev: sky.viewing_exposure_ev(),
            is_hdr: sky.is_hdr(),
            is_transparent: sky.is_transparent(),
            is_filled,
        })
    }

    /// The power of two that the texels are to be multiplied by, to give the sky's light.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// The sky's brightest light, for [`ToneCurve::apply`](crate::color::ToneCurve::apply).
    pub fn peak(&self) -> f32 {
        self.peak
    }

    /// As [`Sky::viewing_exposure_ev`].
    pub fn viewing_exposure_ev(&self) -> f32 {
        self.viewing_exposure_ev
    }

    /// As [`Sky::is_transparent`].
    pub fn is_transparent(&self) -> bool {
        self.is_transparent
    }

    /// The first levels again, compressed as their file had them.
    pub fn blocks(&self) -> Option<&Arc<BlockCube>> {
        self.blocks.as_ref()
    }

    /// The faces that are not left black, and so are worth uploading.
    pub fn filled_faces(&self) -> Vec<Face> {
        Face::ALL.iter().copied().filter(|&face| self.is_filled[face as usize]).collect()
    }

    /// The same levels, tone-mapped only if `other` is: a bake is float even for an sRGB sky.
    pub fn shown_like(self, other: &Self) -> Self {
        Self { is_hdr: other.is_hdr, peak: other.peak, ..self }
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
    pub fn with_mips(&self) -> Self {
        match self.levels() {
            [top] => {
                // Their few bits would be rounded again at each level.
                let is_coarse = matches!(top.format(), Format::Rgbe | Format::Rg11b10);
                let top = if is_coarse { top.converted(Format::RgbFloat) } else { top.clone() };
                self.with_storage(Storage::Cube(Cubemap::complete_chain(&[top], [true; 6])))
            }
            _ => self.clone(),
        }
    }

    /// Whether what is behind it shows through somewhere. An alpha of zero everywhere is one that
    /// its writer left unused.
    pub fn is_transparent(&self) -> bool {
        let has_cover = |picture: &Picture| {
            picture.map_rows(|_, row| row.iter().any(|color| color.w > 0.0)).contains(&true)
        };
        self.description.alpha == Alpha::Straight
            && self.pictures().iter().any(Picture::has_transparency)
            && self.pictures().iter().any(has_cover)
    }

    /// What a transparent sky is seen against, unless another colour is chosen. It is a night blue.
    pub const BACKDROP: Vec3 = Vec3::new(0.05, 0.09, 0.16);

    /// The sky laid over [`Sky::BACKDROP`], if it is transparent.
    pub(crate) fn over_backdrop(&self) -> Option<Self> {
        let laid = |color: Vec4| Self::BACKDROP.lerp(color.truncate(), color.w).extend(1.0);
        let format = self.format().with_alpha(false);
        self.is_transparent().then(|| self.map_pictures(|picture| picture.mapped(format, laid)))
    }
}
