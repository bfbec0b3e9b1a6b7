//! Six square faces of one size and format.

use std::ops::Index;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{Grid, Projection, ShapeError, TexelAt};
use crate::Named;
use crate::cube::Face;
use crate::picture::{Format, Picture, SizeError, Texel, check_size, with_texel};

/// One level of a cube map. Clones share their texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Cubemap {
    faces: Vec<Picture>,
}

impl Index<Face> for Cubemap {
    type Output = Picture;

    fn index(&self, face: Face) -> &Picture {
        &self.faces[face as usize]
    }
}

impl Cubemap {
    /// A cube from px, nx, py, ny, pz and nz. Mixed formats become one that holds them all.
    pub fn new(faces: [Picture; 6]) -> Result<Self, ShapeError> {
        let expected = faces[0].width();
        for (&face, picture) in Face::ALL.iter().zip(&faces) {
            let (width, height) = (picture.width(), picture.height());
            if (width, height) != (expected, expected) {
                return Err(ShapeError::Face { face, width, height, expected });
            }
        }
        let format = faces.iter().map(Picture::format).fold(faces[0].format(), Format::union);
        Ok(Self { faces: faces.into() }.converted(format))
    }

    /// A cube whose texels have the linear colour that `color` gives their unit cube-space direction.
    pub fn from_fn(
        size: usize,
        format: Format,
        color: impl Fn(Vec3) -> Vec4 + Sync,
    ) -> Result<Self, SizeError> {
        check_size(size as u64, size as u64, 6, format)?;
        let grid = Grid::new(Projection::Cube, size);
        Ok(Self::build(|face| {
            let texel =
                |x, y| color(grid.centre_of(TexelAt { picture: face as usize, x, y }).as_vec3());
            Picture::zeroed(size, size, format).painted(texel)
        }))
    }

    /// For six faces that are equal in size and format by construction.
    pub(crate) fn of_equal_faces(faces: Vec<Picture>) -> Self {
        debug_assert!(
            faces.len() == 6 && faces.iter().all(|face| face.height() == faces[0].width())
        );
        Self { faces }
    }

    /// Makes equal faces in parallel.
    pub(crate) fn build(face: impl Fn(Face) -> Picture + Sync) -> Self {
        Self::of_equal_faces(Face::ALL.par_iter().map(|&name| face(name)).collect())
    }

    pub(crate) fn map(&self, change: impl Fn(&Picture) -> Picture + Sync) -> Self {
        Self::build(|face| change(&self[face]))
    }

    /// The faces, in order.
    pub fn faces(&self) -> &[Picture] {
        &self.faces
    }

    pub(super) fn faces_mut(&mut self) -> &mut [Picture] {
        &mut self.faces
    }

    /// The edge of a face.
    pub fn size(&self) -> usize {
        self.faces[0].width()
    }

    /// How texels are stored.
    pub fn format(&self) -> Format {
        self.faces[0].format()
    }

    pub(crate) fn grid(&self) -> Grid {
        Grid::new(Projection::Cube, self.size())
    }

    /// The same cube in another format. Values that it cannot hold are clipped.
    pub fn converted(&self, format: Format) -> Self {
        self.map(|face| face.converted(format))
    }

    /// The linear colour of one texel. Panics outside the cube.
    pub fn get(&self, at: TexelAt) -> Vec4 {
        self.faces[at.picture].get(at.x, at.y)
    }

    /// The linear colour at a column and row of `face`, which may be just past its border.
    pub(crate) fn get_across_edges(&self, face: Face, x: i64, y: i64) -> Vec4 {
        let get = |x, y| self.get(self.grid().wrap(face as usize, x, y));
        let [inner_x, inner_y] = [x, y].map(|value| value.clamp(0, self.size() as i64 - 1));
        if inner_x == x || inner_y == y {
            return get(x, y);
        }
        // Only three texels meet at a corner. GPUs stand their mean in for the fourth.
        (get(inner_x, inner_y) + get(x, inner_y) + get(inner_x, y)) / 3.0
    }

    /// The bilinear sample in a cube-space direction, filtered across edges as a GPU does.
    pub fn sample(&self, cube_direction: Vec3) -> Vec4 {
        let (picture, position) = self.grid().locate(cube_direction.as_dvec3());
        // Adding one keeps the position positive, where a cast rounds down.
        let after = (position + 0.5).as_i64vec2();
        let (blend, size) = ((position + 0.5 - after.as_dvec2()).as_vec2(), self.size());
        let [a, b, c, d] = if after.min_element() > 0 && after.max_element() < size as i64 {
            let last = after.y as usize * size + after.x as usize;
            let indices = [last - size - 1, last - size, last - 1, last];
            with_texel!(self.format(), T => {
                let texels = self.faces[picture].texels::<T>();
                indices.map(|index| texels[index].load())
            })
        } else {
            [(-1, -1), (0, -1), (-1, 0), (0, 0)].map(|(dx, dy)| {
                self.get_across_edges(Face::ALL[picture], after.x + dx, after.y + dy)
            })
        };
        a.lerp(b, blend.x).lerp(c.lerp(d, blend.x), blend.y)
    }

    /// Extends a chain of levels down to one texel, face by face and in linear light.
    /// Faces that are not filled stay black.
    pub(crate) fn complete_chain(levels: &[Self], is_filled: [bool; 6]) -> Vec<Self> {
        let halved = |level: &Self| {
            let size = level.size() / 2;
            let face = |face: Face| {
                if is_filled[face as usize] {
                    level[face].resized(size, size)
                } else {
                    Picture::zeroed(size, size, level.format())
                }
            };
            (size > 0).then(|| Self::build(face))
        };
        let smaller = std::iter::successors(levels.last().and_then(halved), halved);
        levels.iter().cloned().chain(smaller).collect()
    }
}
