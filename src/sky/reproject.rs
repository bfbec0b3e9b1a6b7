//! A sky in another projection, size, orientation or colour, in one pass.

use glam::{DMat3, DVec3, Mat3, Vec4};

use super::overflow::{Overflow, Spread};
use super::resample::{Pass, Target, Wanted};
use super::{Arrangement, Cubemap, Description, Grid, Projection, Sky, Storage, TexelAt};
use crate::camera::Heading;
use crate::color::{Primaries, ToneCurve, largest_gain};
use crate::cube::CUBE_FROM_WORLD;
use crate::picture::{Format, SizeError, check_size, recolor};
use crate::progress::{Cancelled, Progress};

/// A turn of the whole sky, and then a mirror.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reorientation {
    /// The view that becomes the new straight ahead.
    pub rotate: Heading,
    /// Swaps left and right.
    pub mirror: bool,
}

impl Reorientation {
    /// Takes a cube-space direction of the new sky to the one that it shows of the old.
    pub fn old_from_new(self) -> DMat3 {
        let mirror =
            DMat3::from_diagonal(DVec3::new(if self.mirror { -1.0 } else { 1.0 }, 1.0, 1.0));
        CUBE_FROM_WORLD * self.rotate.precise_rotation() * CUBE_FROM_WORLD * mirror
    }
}

/// What [`Sky::reprojected_with`] makes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reprojection {
    /// The new projection.
    pub projection: Projection,
    /// The face edge, or the picture's width.
    pub width: usize,
    /// Takes a cube-space direction of the new sky to the one that it shows of the old.
    pub old_from_new: DMat3,
    /// Multiplies each linear colour.
    pub color: Mat3,
    /// How texels are stored, unless they are copied exactly.
    pub format: Format,
}

/// What is done with light above the new format's limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Range {
    Clip,
    /// It is tone-mapped, for a sky with this peak.
    Curve(ToneCurve, f32),
    /// It goes to the texels round it, if the format is a float one.
    Spread,
}

/// Why a sky was not reprojected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReprojectError {
    /// The result would be past the limits.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// A reduced sky needed its file again.
    #[error("the sky's file could not be read again for its full detail: {0}")]
    Reread(std::io::ErrorKind),
}

impl Sky {
    /// The sky in another projection, size or orientation.
    ///
    /// `width` is the face edge or the picture's width. Texels are copied exactly wherever the two
    /// grids line up. Otherwise they are resampled in linear light and stored in `format`.
    pub fn reprojected(
        &self,
        projection: Projection,
        width: usize,
        old_from_new: DMat3,
        format: Format,
    ) -> Result<Self, SizeError> {
        let to = Reprojection { projection, width, old_from_new, color: Mat3::IDENTITY, format };
        Ok(self.reprojected_as_held(&to, Range::Clip)?.0)
    }

    /// With no file to read again and nobody to cancel it, only the size can be wrong.
    pub(super) fn reprojected_as_held(
        &self,
        to: &Reprojection,
        range: Range,
    ) -> Result<(Self, Spread), SizeError> {
        self.clone().as_held().reprojected_within(to, range, &Progress::default()).map_err(
            |error| match error {
                ReprojectError::Size(error) => error,
                other => unreachable!("{other}"),
            },
        )
    }

    /// Like [`Sky::reprojected`], with a change of colour in the same pass. A [reduced](Sky::is_reduced)
    /// sky is read from its file again if the width needs that.
    pub fn reprojected_with(
        &self,
        to: &Reprojection,
        progress: &Progress,
    ) -> Result<Self, ReprojectError> {
        Ok(self.reprojected_within(to, Range::Clip, progress)?.0)
    }

    /// Like [`Sky::reprojected_with`], but a mere change of colour is made in place.
    pub fn into_reprojected(
        mut self,
        to: &Reprojection,
        progress: &Progress,
    ) -> Result<Self, ReprojectError> {
        let is_in_place =
            *to == Reprojection { color: to.color, ..self.unchanged() } && self.levels().len() <= 1;
        if !is_in_place || to.color == Mat3::IDENTITY {
            return self.reprojected_with(to, progress);
        }
        let matrix = to.color.into();
        for picture in self.pictures_mut() {
            picture.change_rows(|_, colors| {
                colors.iter_mut().for_each(|color| *color = recolor(&matrix, *color))
            });
        }
        Ok(self)
    }

    /// The reprojection that changes nothing.
    pub(super) fn unchanged(&self) -> Reprojection {
        let (projection, width, format) = (self.projection(), self.grid().width, self.format());
        Reprojection {
            projection,
            width,
            old_from_new: DMat3::IDENTITY,
            color: Mat3::IDENTITY,
            format,
        }
    }

    pub(crate) fn reprojected_within(
        &self,
        to: &Reprojection,
        range: Range,
        progress: &Progress,
    ) -> Result<(Self, Spread), ReprojectError> {
        self.reprojected_in_part(to, range, &|_, _, _| true, progress)
    }

    /// What is not `wanted` may be left black.
    pub(super) fn reprojected_in_part(
        &self,
        to: &Reprojection,
        range: Range,
        wanted: Wanted,
        progress: &Progress,
    ) -> Result<(Self, Spread), ReprojectError> {
        let Reprojection { projection, width, old_from_new, color, format } = *to;
        let same_grid = (projection, width) == (self.projection(), self.grid().width);
        let copy = same_grid.then(|| self.copied_exactly(old_from_new)).flatten();
        let range = match range {
            Range::Spread if !self.could_overflow(color, format) => Range::Clip,
            range => range,
        };
        if let Some(copy) = copy.clone().filter(|_| color == Mat3::IDENTITY && range == Range::Clip)
        {
            return Ok((copy.with_compass_turned(old_from_new), Spread::NoneNeeded));
        }

        // Stored levels may be prefiltered, so each is turned rather than rebuilt.
        let source = copy.as_ref().unwrap_or(self);
        let smaller = source
            .levels()
            .iter()
            .skip(1)
            .filter(|_| same_grid)
            .map(|level| Self::from(level.clone()));
        let (mut levels, mut spread) = (Vec::new(), Spread::NoneNeeded);
        for (index, level) in std::iter::once(source.clone()).chain(smaller).enumerate() {
            let grid = if copy.is_some() {
                level.grid()
            } else {
                Grid::new(projection, (width >> index).max(1))
            };
            check_size(grid.width as u64, grid.height as u64, grid.pictures() as u64, format)?;
            let overflow = Overflow::new(grid, format);
            let finish = |start: TexelAt, colors: &mut [Vec4]| match range {
                Range::Clip => {}
                Range::Spread => overflow.note(start, colors),
                Range::Curve(curve, peak) => colors
                    .iter_mut()
                    .for_each(|color| *color = curve.apply(color.truncate(), peak).extend(color.w)),
            };
            let pass = Pass {
                target: Target { grid, old_from_new, color, format },
                wanted,
                finish: &finish,
                progress,
            };
            let mut pictures = match level.original_for(projection, width) {
                Some(original) => pass.resample_original(&level, original)?,
                None if copy.is_some() => level
                    .pictures()
                    .iter()
                    .enumerate()
                    .map(|(index, picture)| pass.copy(index, picture))
                    .collect(),
                None => pass.resample(&level, None)?,
            };
            spread = spread.max(overflow.spread(&mut pictures, index > 0));
            levels.push(pictures);
        }
        let storage = match projection {
            Projection::Cube => {
                Storage::Cube(levels.into_iter().map(Cubemap::of_equal_faces).collect())
            }
            _ => Storage::Flat(projection, levels.remove(0).remove(0)),
        };
        Ok((self.with_storage(storage).with_compass_turned(old_from_new), spread))
    }

    fn could_overflow(&self, color: Mat3, format: Format) -> bool {
        let (gain, limit) = (largest_gain(color), format.max_value());
        // Its own format often settles this without a look at the texels.
        format.is_hdr()
            && self.format().max_value() * gain > limit
            && self.brightness().peak * gain > limit
    }

    /// The reoriented sky, if every texel lands on a texel.
    fn copied_exactly(&self, old_from_new: DMat3) -> Option<Self> {
        match &self.storage {
            _ if old_from_new == DMat3::IDENTITY => Some(self.clone()),
            Storage::Cube(_) => Some(self.arranged(&Arrangement::of_symmetry(old_from_new)?)),
            Storage::Flat(projection, picture) => {
                let moved = self.grid().rearranged(picture, old_from_new)?;
                Some(self.with_storage(Storage::Flat(*projection, moved)))
            }
        }
    }

    /// Keeps the compass heading that of straight ahead.
    fn with_compass_turned(self, old_from_new: DMat3) -> Self {
        let Some(heading_deg) = self.description.compass_heading_deg else { return self };
        let turn_deg = Heading::toward((CUBE_FROM_WORLD * old_from_new.z_axis).as_vec3()).yaw_deg;
        let compass_heading_deg = Some((heading_deg + turn_deg).rem_euclid(360.0));
        let description = Description { compass_heading_deg, ..self.description().clone() };
        self.with_description(description)
    }

    /// The sky as a cube with faces of `size`, in sRGB's primaries.
    pub fn to_cube(&self, size: usize, format: Format) -> Result<Cubemap, SizeError> {
        let color = self.description.primaries.matrix_to(Primaries::SRGB);
        let to = Reprojection {
            projection: Projection::Cube,
            width: size,
            color,
            format,
            ..self.unchanged()
        };
        let (cube, _) = self.top_level().reprojected_as_held(&to, Range::Clip)?;
        Ok(cube.levels()[0].converted(format))
    }
}
