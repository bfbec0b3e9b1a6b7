//! The ways that a sky is laid out in files.

use glam::DVec2;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::{Cubemap, Projection, TexelAt};
use crate::Named;
use crate::cube::{Face, Turn};
use crate::picture::{Picture, SizeError};

/// How a sky is stored.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Layout {
    /// 1 by 6: px nx py ny pz nz from the top
    Strip,
    /// 6 by 1: the same order from the left
    Row,
    /// 3 by 2: the same order, row by row
    Grid,
    /// 4 by 3: nx pz px nz across, with py above and ny below pz
    Cross,
    /// 3 by 4: py pz ny nz down, with nx and px beside pz, and nz upside down
    #[strum(serialize = "vcross")]
    VerticalCross,
    /// Six files
    Faces,
    /// A 2 by 1 panorama, centred on pz
    Equirect,
    /// Two panoramas, one above the other; the top one is read
    Stereo,
    /// A square with py at its centre
    Octahedral,
    /// A KTX2, KTX, DDS or OpenEXR cube map
    Cube,
}

impl Layout {
    /// The projection that it holds.
    pub fn projection(self) -> Projection {
        match self {
            Self::Equirect | Self::Stereo => Projection::Equirect,
            Self::Octahedral => Projection::Octahedral,
            _ => Projection::Cube,
        }
    }

    /// Where the faces lie, for the layouts that put all six in one picture.
    pub(crate) fn sheet(self) -> Option<Sheet> {
        let unturned =
            |columns, rows, cells| Sheet { columns, rows, cells, turns: [Turn::NONE; 6] };
        Some(match self {
            Self::Strip => Sheet::in_reading_order(1),
            Self::Row => Sheet::in_reading_order(6),
            Self::Grid => Sheet::in_reading_order(3),
            Self::Cross => unturned(4, 3, [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]]),
            Self::VerticalCross => Sheet {
                turns: Face::each(|face| Turn::clockwise(if face == Face::Nz { 2 } else { 0 })),
                ..unturned(3, 4, [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [1, 3]])
            },
            _ => return None,
        })
    }
}

/// Six faces in the cells of one picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sheet {
    pub columns: usize,
    pub rows: usize,
    /// Each face's column and row.
    pub cells: [[usize; 2]; 6],
    /// How each face is turned in its cell.
    pub turns: [Turn; 6],
}

impl Sheet {
    /// OpenEXR's cube environment map. Its space is right-handed, so its +X is our nx, and it
    /// draws the top and bottom with +Z the other way.
    pub const OPENEXR: Self = {
        let (plain, half) = (Turn::NONE, Turn::clockwise(2));
        let cells = [[0, 1], [0, 0], [0, 2], [0, 3], [0, 4], [0, 5]];
        Self { columns: 1, rows: 6, cells, turns: [plain, plain, half, half, plain, plain] }
    };

    pub fn in_reading_order(columns: usize) -> Self {
        let cells = Face::each(|face| [face as usize % columns, face as usize / columns]);
        Self { columns, rows: 6 / columns, cells, turns: [Turn::NONE; 6] }
    }

    /// The edge of a cell, if the picture divides into square ones.
    pub fn cell_size(&self, picture: &Picture) -> Option<usize> {
        let size = picture.width() / self.columns;
        ((picture.width(), picture.height()) == (size * self.columns, size * self.rows))
            .then_some(size)
    }

    /// Cuts the faces out of a picture whose cells are `size` across.
    pub fn split(&self, picture: &Picture, size: usize) -> Cubemap {
        Cubemap::build(|face| {
            let [column, row] = self.cells[face as usize];
            picture
                .cropped(column * size, row * size, size, size)
                .turned(self.turns[face as usize].inverse())
        })
    }

    /// The face texel that a texel of the whole picture becomes, unless its cell is unused.
    pub fn texel_of(&self, at: TexelAt, size: usize) -> Option<TexelAt> {
        let face = self.cells.iter().position(|&cell| cell == [at.x / size, at.y / size])?;
        let centre = (size - 1) as f64 / 2.0;
        let in_cell = DVec2::new((at.x % size) as f64, (at.y % size) as f64);
        let in_face = self.turns[face].inverse().apply(in_cell - centre) + centre;
        Some(TexelAt { picture: face, x: in_face.x as usize, y: in_face.y as usize })
    }

    /// Lays the faces out. Unused cells are black, and transparent where there is alpha.
    pub fn join(&self, cube: &Cubemap) -> Result<Picture, SizeError> {
        let size = cube.size();
        let mut picture = Picture::new(self.columns * size, self.rows * size, cube.format())?;
        for &face in Face::ALL {
            let [column, row] = self.cells[face as usize];
            picture.paste(&cube[face].turned(self.turns[face as usize]), column * size, row * size);
        }
        Ok(picture)
    }
}
