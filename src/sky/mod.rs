//! A validated sky in one orientation and a known encoding, and what can be done to it with no GPU.

mod arrangement;
mod blocks;
mod brightness;
mod cubemap;
mod description;
mod engine;
mod grid;
mod layout;
mod levels;
mod original;
mod overflow;
mod region;
mod reproject;
mod resample;
mod seams;
mod sun;
mod values;

use std::sync::{Arc, OnceLock};

pub use arrangement::{Arrangement, OrderError, Placement};
pub use blocks::{BlockCube, BlockFormat};
pub use brightness::Brightness;
pub use cubemap::Cubemap;
pub use description::{Alpha, Credits, Description};
pub use engine::Engine;
pub(crate) use engine::Labels;
use glam::{DVec3, Mat3, Vec4};
pub(crate) use grid::Grid;
pub use grid::{Projection, TexelAt};
pub use layout::{Appearance, Layout, LayoutError, LayoutNote, Reading, Setting, Span, SpanError};
pub(crate) use layout::{Request, Sheet, UnpackError, unpack};
pub use levels::SkyLevels;
use original::Original;
pub(crate) use original::Rows;
pub use overflow::OutOfRange;
pub use region::{Coverage, Region};
pub(crate) use reproject::Range;
pub use reproject::{Reorientation, ReprojectError, Reprojection};
use seams::{Area, Border, Shades, gap, mean_gap, spread};
pub use seams::{Examination, Finding, FindingKind, Join, Place, Seam, Seams, Severity, Trust};
pub use sun::Sun;
pub(crate) use sun::{SunPatch, SunTexel};
pub(crate) use values::clean;
pub use values::{Flaws, Invalid};

use crate::color::Primaries;
use crate::cube::Face;
use crate::picture::{Format, Picture};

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

/// Light from every direction, as its file had it. Clones share their texels.
///
/// Texels keep their true values, in the sky's own [primaries](Description::primaries).
#[derive(Clone, Debug)]
pub struct Sky {
    storage: Storage,
    description: Arc<Description>,
    blocks: Option<Arc<BlockCube>>,
    original: Option<Original>,
    /// Measured on first use.
    survey: Arc<OnceLock<brightness::Survey>>,
}

impl PartialEq for Sky {
    fn eq(&self, other: &Self) -> bool {
        self.storage == other.storage && self.description == other.description
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Storage {
    /// The full-size cube, then any mip levels that came with it.
    Cube(Vec<Cubemap>),
    Flat(Projection, Picture),
}

impl From<Cubemap> for Sky {
    fn from(cube: Cubemap) -> Self {
        Self::new(Storage::Cube(vec![cube]))
    }
}

impl Sky {
    /// A cube with its own mip levels, largest first. The chain may stop short.
    pub fn with_levels(levels: Vec<Cubemap>) -> Result<Self, ShapeError> {
        let format = levels.first().ok_or(ShapeError::Level(0))?.format();
        match levels.windows(2).position(|pair| pair[1].size() != pair[0].size() / 2) {
            Some(index) => Err(ShapeError::Level(index + 1)),
            None => Ok(Self::new(Storage::Cube(
                levels.iter().map(|level| level.converted(format)).collect(),
            ))),
        }
    }

    /// For levels that halve by construction.
    pub(crate) fn of_halving_levels(levels: Vec<Cubemap>) -> Self {
        Self::new(Storage::Cube(levels))
    }

    /// A panorama of 360 by 180 degrees.
    pub fn equirect(picture: Picture) -> Self {
        Self::new(Storage::Flat(Projection::Equirect, picture))
    }

    /// An octahedral map.
    pub fn octahedral(picture: Picture) -> Self {
        Self::new(Storage::Flat(Projection::Octahedral, picture))
    }

    /// How directions map to texels.
    pub fn projection(&self) -> Projection {
        match self.storage {
            Storage::Cube(_) => Projection::Cube,
            Storage::Flat(projection, _) => projection,
        }
    }

    /// The six full-size faces, or the one picture.
    pub fn pictures(&self) -> &[Picture] {
        match &self.storage {
            Storage::Cube(levels) => levels[0].faces(),
            Storage::Flat(_, picture) => std::slice::from_ref(picture),
        }
    }

    /// The stored levels of a cube, largest first. Empty for other projections.
    pub fn levels(&self) -> &[Cubemap] {
        match &self.storage {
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

    /// The face edge that keeps the detail which it holds: four faces span a panorama's horizon.
    pub fn face_size(&self) -> usize {
        self.grid().face_size()
    }

    /// The width in `projection` that keeps all its detail.
    pub fn natural_width(&self, projection: Projection) -> usize {
        self.original.as_ref().map_or(self.grid(), Original::grid).natural_width(projection)
    }

    /// The linear colour of one texel.
    pub fn get(&self, at: TexelAt) -> Vec4 {
        self.pictures()[at.picture].get(at.x, at.y)
    }

    /// The texel that a non-zero cube-space direction falls in.
    pub fn texel_toward(&self, cube_direction: DVec3) -> TexelAt {
        self.grid().texel_toward(cube_direction)
    }

    /// The unit cube-space direction of a texel's centre.
    pub fn cube_direction_of(&self, at: TexelAt) -> DVec3 {
        self.grid().centre_of(at)
    }

    /// Its primaries, credits and compass heading.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The same texels, described otherwise.
    pub fn with_description(self, description: Description) -> Self {
        Self { description: Arc::new(description), survey: Arc::default(), ..self }
    }

    /// The compressed form of its levels, until something changes them.
    pub fn blocks(&self) -> Option<&Arc<BlockCube>> {
        self.blocks.as_ref()
    }

    /// The sky with the blocks that its levels were decoded from, so that a GPU can hold those.
    pub fn with_blocks(self, blocks: impl Into<Arc<BlockCube>>) -> Self {
        Self { blocks: Some(blocks.into()), ..self }
    }

    fn new(storage: Storage) -> Self {
        Self {
            storage,
            description: Arc::default(),
            blocks: None,
            original: None,
            survey: Arc::default(),
        }
    }

    /// Other texels under the same description.
    fn with_storage(&self, storage: Storage) -> Self {
        Self { description: Arc::clone(&self.description), ..Self::new(storage) }
    }

    /// From six equal faces, or one picture.
    pub(crate) fn of_pictures(projection: Projection, mut pictures: Vec<Picture>) -> Self {
        Self::new(match projection {
            Projection::Cube => Storage::Cube(vec![Cubemap::of_equal_faces(pictures)]),
            _ => Storage::Flat(projection, pictures.remove(0)),
        })
    }

    /// The sky without the mip levels that came with it.
    pub fn top_level(&self) -> Self {
        match self.levels() {
            [top, _, ..] => self.with_storage(Storage::Cube(vec![top.clone()])),
            _ => self.clone(),
        }
    }

    /// The full-size pictures, to be changed in place. What was derived from them is dropped.
    pub(crate) fn pictures_mut(&mut self) -> &mut [Picture] {
        self.blocks = None;
        self.original = None;
        self.survey = Arc::default();
        match &mut self.storage {
            Storage::Cube(levels) => {
                levels.truncate(1);
                levels[0].faces_mut()
            }
            Storage::Flat(_, picture) => std::slice::from_mut(picture),
        }
    }

    /// The sky with `change` applied to every picture of every level. It must keep their sizes.
    pub(crate) fn map_pictures(&self, change: impl Fn(&Picture) -> Picture + Sync) -> Self {
        self.with_storage(match &self.storage {
            Storage::Cube(levels) => {
                Storage::Cube(levels.iter().map(|level| level.map(&change)).collect())
            }
            Storage::Flat(projection, picture) => Storage::Flat(*projection, change(picture)),
        })
    }

    /// The sky in `format`, with each linear colour multiplied by `matrix`. Values that the format
    /// cannot hold are clipped.
    pub fn recolored(&self, format: Format, matrix: Mat3) -> Self {
        if (format, matrix) == (self.format(), Mat3::IDENTITY) {
            return self.clone();
        }
        self.map_pictures(|picture| picture.recolored(format, matrix))
    }

    /// The same colours in other primaries. Those outside their gamut are clipped.
    pub fn in_primaries(&self, primaries: Primaries) -> Self {
        if primaries == self.description.primaries {
            return self.clone();
        }
        self.recolored(
            self.format().for_filtering(),
            self.description.primaries.matrix_to(primaries),
        )
        .with_description(Description { primaries, ..self.description().clone() })
    }

    /// The sky with its faces moved and turned. Only a cube has faces.
    pub fn arranged(&self, arrangement: &Arrangement) -> Self {
        match &self.storage {
            Storage::Cube(levels) if *arrangement != Arrangement::default() => {
                let arranged = levels.iter().map(|level| arrangement.apply(level));
                self.with_storage(Storage::Cube(arranged.collect()))
            }
            _ => self.clone(),
        }
    }
}
