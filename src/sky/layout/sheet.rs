//! Six faces in the cells of one picture.

use glam::{DVec2, DVec3};

use crate::Named;
use crate::cube::{Face, Turn};
use crate::picture::{Picture, SizeError};
use crate::sky::{Area, Cubemap, Engine, Labels, TexelAt};

const PLAIN: Turn = Turn::NONE;
const HALF: Turn = Turn::clockwise(2);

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
    pub const CROSS: Self = Self {
        columns: 4,
        rows: 3,
        cells: [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]],
        turns: [PLAIN; 6],
    };

    pub const VERTICAL_CROSS: Self = Self {
        columns: 3,
        rows: 4,
        cells: [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [1, 3]],
        turns: [PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, HALF],
    };

    /// Two unbroken bands: nx pz px above, and ny nz py on their sides below.
    pub const EAC: Self = {
        let (left, right) = (Turn::clockwise(3), Turn::clockwise(1));
        let cells = [[2, 0], [0, 0], [2, 1], [0, 1], [1, 0], [1, 1]];
        Self { columns: 3, rows: 2, cells, turns: [PLAIN, PLAIN, left, left, PLAIN, right] }
    };

    /// OpenEXR's cube environment map. Its space is right-handed, so its +X is our nx, and it
    /// draws the top and bottom with +Z the other way.
    pub const OPENEXR: Self = {
        let cells = [[0, 1], [0, 0], [0, 2], [0, 3], [0, 4], [0, 5]];
        Self { columns: 1, rows: 6, cells, turns: [PLAIN, PLAIN, HALF, HALF, PLAIN, PLAIN] }
    };

    pub fn in_reading_order(columns: usize) -> Self {
        let cells = Face::each(|face| [face as usize % columns, face as usize / columns]);
        Self { columns, rows: 6 / columns, cells, turns: [PLAIN; 6] }
    }

    /// The sheet with its cells in an engine's order, if that engine numbers its faces.
    pub fn in_order_of(self, engine: Engine) -> Self {
        if self != Self::in_reading_order(self.columns) || !engine.uses(Labels::Numbers) {
            return self;
        }
        let order = engine.arrangement(Labels::Numbers);
        Self { cells: Face::each(|face| self.cells[order[face].source as usize]), ..self }
    }

    /// The edge of a cell, if the picture divides into square ones.
    pub fn cell_size(&self, picture: &Picture) -> Option<usize> {
        let size = picture.width() / self.columns;
        ((picture.width(), picture.height()) == (size * self.columns, size * self.rows))
            .then_some(size)
    }

    /// The width and height of a cell, which need not be whole texels.
    pub fn cell_extent(&self, picture: &Picture) -> DVec2 {
        DVec2::new(picture.width() as f64, picture.height() as f64)
            / DVec2::new(self.columns as f64, self.rows as f64)
    }

    /// The texels nearest to a cell.
    pub fn area(&self, picture: &Picture, cell: [usize; 2]) -> Area {
        Area::of(picture).cell(cell, [self.columns, self.rows])
    }

    /// The face in a cell, unless it is unused.
    pub fn face_in(&self, cell: [usize; 2]) -> Option<Face> {
        Face::ALL.iter().copied().find(|&face| self.cells[face as usize] == cell)
    }

    /// The cube-space point at `st` in the cell of `face`.
    pub fn point(&self, face: Face, st: DVec2) -> DVec3 {
        face.point(self.turns[face as usize].inverse().apply(st))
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

    /// A small cube of texels picked from cells of any shape.
    pub fn thumbnail(&self, picture: &Picture) -> Cubemap {
        /// Two texels for each run of a border.
        const LARGEST: usize = 128;
        let size = (self.cell_extent(picture).min_element() as usize).min(LARGEST);
        Cubemap::build(|face| {
            let area = self.area(picture, self.cells[face as usize]);
            let at = |axis: usize, index: usize| {
                area.origin[axis] + (2 * index + 1) * area.size[axis] / (2 * size)
            };
            Picture::zeroed(size, size, picture.format())
                .painted(|x, y| picture.get(at(0, x), at(1, y)))
                .turned(self.turns[face as usize].inverse())
        })
    }

    /// The face texel that a texel of the whole picture becomes, unless its cell is unused.
    pub fn texel_of(&self, at: TexelAt, size: usize) -> Option<TexelAt> {
        let face = self.face_in([at.x / size, at.y / size])? as usize;
        let centre = (size - 1) as f64 / 2.0;
        let in_cell = DVec2::new((at.x % size) as f64, (at.y % size) as f64);
        let in_face = self.turns[face].inverse().apply(in_cell - centre) + centre;
        Some(TexelAt { picture: face, x: in_face.x as usize, y: in_face.y as usize })
    }

    /// Lays the faces out. Unused cells are black, and transparent where there is alpha.
    /// Each face is let go once it is in place, so that the sky is never held twice.
    pub fn join(&self, cube: Cubemap) -> Result<Picture, SizeError> {
        let size = cube.size();
        let mut picture = Picture::new(self.columns * size, self.rows * size, cube.format())?;
        let faces = cube.faces().to_vec();
        drop(cube);
        for (index, face) in faces.into_iter().enumerate() {
            let [column, row] = self.cells[index];
            picture.paste(&face.turned(self.turns[index]), column * size, row * size);
        }
        Ok(picture)
    }
}
