//! A sky in another projection, size, orientation or colour, in one pass.

use glam::{DMat3, DVec3, Mat3};

use super::resample::{Target, resample};
use super::{Arrangement, Cubemap, Description, Grid, Projection, Sky, Storage};
use crate::camera::Heading;
use crate::color::Primaries;
use crate::cube::CUBE_FROM_WORLD;
use crate::picture::{Format, SizeError, check_size};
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

/// Why a sky was not reprojected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReprojectError {
    /// The result would be past the limits.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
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
        self.reprojected_in_full(&Reprojection {
            projection,
            width,
            old_from_new,
            color: Mat3::IDENTITY,
            format,
        })
    }

    fn reprojected_in_full(&self, to: &Reprojection) -> Result<Self, SizeError> {
        self.reprojected_with(to, &Progress::default()).map_err(|error| match error {
            ReprojectError::Size(error) => error,
            ReprojectError::Cancelled(_) => unreachable!("nobody else holds this progress"),
        })
    }

    /// Like [`Sky::reprojected`], with a change of colour in the same pass.
    pub fn reprojected_with(
        &self,
        to: &Reprojection,
        progress: &Progress,
    ) -> Result<Self, ReprojectError> {
        let Reprojection { projection, width, old_from_new, color, format } = *to;
        let same_grid = (projection, width) == (self.projection(), self.grid().width);
        if same_grid && let Some(copy) = self.copied_exactly(old_from_new) {
            let recolored =
                if color == Mat3::IDENTITY { copy } else { copy.recolored(format, color) };
            return Ok(recolored.with_compass_turned(old_from_new));
        }
        let grid = Grid::new(projection, width);
        check_size(grid.width as u64, grid.height as u64, grid.pictures() as u64, format)?;
        let resampled = |sky: &Self, grid| {
            resample(sky, Target { grid, old_from_new, color, format }, &|_, _, _| true, progress)
        };
        let storage = match (&self.storage, projection) {
            // Stored levels may be prefiltered, so each is turned rather than rebuilt.
            (Storage::Cube(levels), _) if same_grid => {
                let turn = |level: &Cubemap| {
                    resampled(&level.clone().into(), level.grid()).map(Cubemap::of_equal_faces)
                };
                Storage::Cube(levels.iter().map(turn).collect::<Result<_, _>>()?)
            }
            (_, Projection::Cube) => {
                Storage::Cube(vec![Cubemap::of_equal_faces(resampled(self, grid)?)])
            }
            _ => Storage::Flat(projection, resampled(self, grid)?.remove(0)),
        };
        Ok(self.with_storage(storage).with_compass_turned(old_from_new))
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
        let cube = self.top_level().reprojected_in_full(&Reprojection {
            projection: Projection::Cube,
            width: size,
            old_from_new: DMat3::IDENTITY,
            color: self.description.primaries.matrix_to(Primaries::SRGB),
            format,
        })?;
        Ok(cube.levels()[0].converted(format))
    }
}
