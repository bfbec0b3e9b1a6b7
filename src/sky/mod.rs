//! A validated sky in one orientation and a known encoding, and what can be done to it with no GPU.

mod arrangement;

mod cubemap;
mod detect;
mod engine;
mod grid;
mod layout;
mod levels;
mod overflow;
mod panorama;
mod resample;
mod seams;
mod solve;
mod upright;
mod values;

pub use arrangement::{Arrangement, OrderError, Placement};
pub use cubemap::Cubemap;
pub use detect::LayoutError;
pub(crate) use detect::{Recognised, recognise};
pub use engine::Engine;
use glam::{DMat3, DVec3, Vec4};
pub(crate) use grid::Grid;
pub use grid::{Projection, TexelAt};
pub use layout::Layout;
pub(crate) use layout::Sheet;
pub use levels::SkyLevels;
pub use panorama::PanoramaSeams;
pub use seams::{Seam, Seams};
pub use solve::Trust;
pub(crate) use values::clean;
pub use values::{Brightness, Flaws, Invalid};

use crate::camera::Heading;
use crate::cube::{CUBE_FROM_WORLD, Face};
use crate::picture::{Format, Picture, SizeError, check_size};

/// Pictures that do not make a sky.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    /// A face is not square, or not the size of the others.
    #[error(
        "face {face} is {width} by {height}, but the faces must all be {expected} by {expected}"
    )]
    Face {
        /// The face.
        face: Face,
        /// Its width.
        width: usize,
        /// Its height.
        height: usize,
        /// The edge that it should have.
        expected: usize,
    },
    /// A mip level is not half the size of the one before.
    #[error("mip level {0} is not half the size of the level before it")]
    Level(usize),
}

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

/// Light from every direction. Clones share their texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Sky(Storage);

#[derive(Clone, Debug, PartialEq)]
enum Storage {
    /// The full-size cube, then any mip levels that came with it.
    Cube(Vec<Cubemap>),
    Flat(Projection, Picture),
}

impl From<Cubemap> for Sky {
    fn from(cube: Cubemap) -> Self {
        Self(Storage::Cube(vec![cube]))
    }
}

impl Sky {
    /// A cube with its own mip levels, largest first. The chain may stop short.
    pub fn with_levels(levels: Vec<Cubemap>) -> Result<Self, ShapeError> {
        let format = levels.first().ok_or(ShapeError::Level(0))?.format();
        match levels.windows(2).position(|pair| pair[1].size() != pair[0].size() / 2) {
            Some(index) => Err(ShapeError::Level(index + 1)),
            None => Ok(Self(Storage::Cube(
                levels.iter().map(|level| level.converted(format)).collect(),
            ))),
        }
    }

    /// For levels that halve by construction.
    pub(crate) fn of_halving_levels(levels: Vec<Cubemap>) -> Self {
        Self(Storage::Cube(levels))
    }

    /// A panorama of 360 by 180 degrees.
    pub fn equirect(picture: Picture) -> Self {
        Self(Storage::Flat(Projection::Equirect, picture))
    }

    /// An octahedral map.
    pub fn octahedral(picture: Picture) -> Self {
        Self(Storage::Flat(Projection::Octahedral, picture))
    }

    /// How directions map to texels.
    pub fn projection(&self) -> Projection {
        match self.0 {
            Storage::Cube(_) => Projection::Cube,
            Storage::Flat(projection, _) => projection,
        }
    }

    /// The six full-size faces, or the one picture.
    pub fn pictures(&self) -> &[Picture] {
        match &self.0 {
            Storage::Cube(levels) => levels[0].faces(),
            Storage::Flat(_, picture) => std::slice::from_ref(picture),
        }
    }

    /// The stored levels of a cube, largest first. Empty for other projections.
    pub fn levels(&self) -> &[Cubemap] {
        match &self.0 {
            Storage::Cube(levels) => levels,
            Storage::Flat(..) => &[],
        }
    }

    /// How texels are stored.
    pub fn format(&self) -> Format {
        self.pictures()[0].format()
    }

    /// Whether it holds linear light that may exceed 1.
    pub fn is_hdr(&self) -> bool {
        self.format().is_hdr()
    }

    pub(crate) fn grid(&self) -> Grid {
        let picture = &self.pictures()[0];
        Grid { projection: self.projection(), width: picture.width(), height: picture.height() }
    }

    /// The face edge that keeps its detail: four faces hold a panorama's horizon.
    pub fn face_size(&self) -> usize {
        let Grid { projection, width, height } = self.grid();
        match projection {
            Projection::Cube => width,
            Projection::Equirect => width.max(2 * height).div_ceil(4),
            Projection::Octahedral => width.max(height).div_ceil(2),
        }
    }

    /// The width in `projection` that keeps its detail.
    pub fn natural_width(&self, projection: Projection) -> usize {
        match projection {
            same if same == self.projection() => self.grid().width,
            Projection::Cube => self.face_size(),
            Projection::Equirect => 4 * self.face_size(),
            // An octahedron's coarsest texel matches a cube's at about 2.3 face edges.
            Projection::Octahedral => 3 * self.face_size(),
        }
    }

    /// The linear colour of one texel.
    pub fn get(&self, at: TexelAt) -> Vec4 {
        self.pictures()[at.picture].get(at.x, at.y)
    }

    /// The texel that a non-zero cube-space direction falls in.
    pub fn texel_toward(&self, direction: DVec3) -> TexelAt {
        self.grid().texel_toward(direction)
    }

    /// The sky with `change` applied to every picture of every level. It must keep their sizes.
    pub(crate) fn map_pictures(&self, change: impl Fn(&Picture) -> Picture + Sync) -> Self {
        Self(match &self.0 {
            Storage::Cube(levels) => {
                Storage::Cube(levels.iter().map(|level| level.map(&change)).collect())
            }
            Storage::Flat(projection, picture) => Storage::Flat(*projection, change(picture)),
        })
    }

    /// The sky with its faces moved and turned. Only a cube has faces.
    pub fn arranged(&self, arrangement: &Arrangement) -> Self {
        match &self.0 {
            Storage::Cube(levels) => {
                Self(Storage::Cube(levels.iter().map(|level| arrangement.apply(level)).collect()))
            }
            Storage::Flat(..) => self.clone(),
        }
    }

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
        let same_grid = (projection, width) == (self.projection(), self.grid().width);
        if same_grid && let Some(copy) = self.copied_exactly(old_from_new) {
            return Ok(copy);
        }
        let grid = Grid::new(projection, width);
        check_size(grid.width as u64, grid.height as u64, grid.pictures() as u64, format)?;
        let resampled =
            |sky: &Self, grid| resample::resample(sky, grid, old_from_new, format, &|_, _, _| true);
        Ok(match (&self.0, projection) {
            // Stored levels may be prefiltered, so each is turned rather than rebuilt.
            (Storage::Cube(levels), _) if same_grid => {
                let turn = |level: &Cubemap| resampled(&level.clone().into(), level.grid());
                Self(Storage::Cube(levels.iter().map(turn).map(Cubemap::of_equal_faces).collect()))
            }
            (_, Projection::Cube) => Cubemap::of_equal_faces(resampled(self, grid)).into(),
            _ => Self(Storage::Flat(projection, resampled(self, grid).remove(0))),
        })
    }

    /// The reoriented sky, if every texel lands on a texel.
    fn copied_exactly(&self, old_from_new: DMat3) -> Option<Self> {
        match &self.0 {
            Storage::Cube(_) => Some(self.arranged(&Arrangement::of_symmetry(old_from_new)?)),
            Storage::Flat(projection, picture) => {
                let moved = self.grid().rearranged(picture, old_from_new)?;
                Some(Self(Storage::Flat(*projection, moved)))
            }
        }
    }

    /// The sky as a cube with faces of `size`.
    pub fn to_cube(&self, size: usize, format: Format) -> Result<Cubemap, SizeError> {
        Ok(self.reprojected(Projection::Cube, size, DMat3::IDENTITY, format)?.levels()[0]
            .converted(format))
    }
}
