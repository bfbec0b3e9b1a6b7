//! Where each projection puts a direction.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec2, DVec3};

use crate::Named;
use crate::cube::{Face, Turn};
use crate::picture::Picture;

/// A way to lay the sphere of directions out flat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    /// Six square faces.
    Cube,
    /// Longitude across and latitude down.
    Equirect,
    /// An octahedron unfolded into a square.
    Octahedral,
}

/// The address of one texel of a sky.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TexelAt {
    /// The face's index in a cube; otherwise 0.
    pub picture: usize,
    /// The column.
    pub x: usize,
    /// The row.
    pub y: usize,
}

/// A projection at a size. Positions are in texels, with centres at halves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub projection: Projection,
    pub width: usize,
    pub height: usize,
}

impl Grid {
    pub fn new(projection: Projection, width: usize) -> Self {
        let height = if projection == Projection::Equirect { width.div_ceil(2) } else { width };
        Self { projection, width, height }
    }

    pub fn pictures(&self) -> usize {
        if self.projection == Projection::Cube { 6 } else { 1 }
    }

    pub fn size(&self) -> DVec2 {
        DVec2::new(self.width as f64, self.height as f64)
    }

    /// The face edge that keeps its detail.
    pub(crate) fn face_size(&self) -> usize {
        match self.projection {
            Projection::Cube => self.width,
            Projection::Equirect => self.width.max(2 * self.height).div_ceil(4),
            Projection::Octahedral => self.width.max(self.height).div_ceil(2),
        }
    }

    /// The width in `projection` that keeps its detail.
    pub(crate) fn natural_width(&self, projection: Projection) -> usize {
        match projection {
            same if same == self.projection => self.width,
            Projection::Cube => self.face_size(),
            Projection::Equirect => 4 * self.face_size(),
            // An octahedron's coarsest texel matches a cube's at about 2.3 face edges.
            Projection::Octahedral => 3 * self.face_size(),
        }
    }

    /// No side of any texel spans more than this. The widest are an octahedron's, at √6 over the face edge.
    pub(crate) fn widest_texel_angle(&self) -> f64 {
        2.5 / self.face_size() as f64
    }

    /// The cube-space direction at a position. It is not normalised.
    pub fn direction(&self, picture: usize, position: DVec2) -> DVec3 {
        let st = position / self.size() * 2.0 - 1.0;
        match self.projection {
            Projection::Cube => Face::ALL[picture].point(st),
            Projection::Equirect => {
                let (longitude, latitude) = ((st.x * PI).sin_cos(), (-st.y * PI / 2.0).sin_cos());
                DVec3::new(longitude.0 * latitude.1, latitude.0, longitude.1 * latitude.1)
            }
            Projection::Octahedral => {
                let height = 1.0 - st.abs().element_sum();
                let level = if height < 0.0 { fold(st) } else { st };
                DVec3::new(level.x, height, level.y)
            }
        }
    }

    /// The unit direction of a texel's centre.
    pub fn centre_of(&self, at: TexelAt) -> DVec3 {
        self.direction(at.picture, DVec2::new(at.x as f64, at.y as f64) + 0.5).normalize()
    }

    /// The picture and position of a direction.
    pub fn locate(&self, direction: DVec3) -> (usize, DVec2) {
        let DVec3 { x, y, z } = direction;
        let (picture, st) = match self.projection {
            Projection::Cube => {
                let (face, st) = Face::locate(direction);
                (face as usize, st)
            }
            Projection::Equirect => {
                (0, DVec2::new(x.atan2(z) / PI, -y.atan2((x * x + z * z).sqrt()) * 2.0 / PI))
            }
            Projection::Octahedral => {
                let level = DVec2::new(x, z) / direction.abs().element_sum();
                (0, if y < 0.0 { fold(level) } else { level })
            }
        };
        (picture, (st + 1.0) / 2.0 * self.size())
    }

    pub fn texel_toward(&self, direction: DVec3) -> TexelAt {
        let (picture, position) = self.locate(direction);
        let inside = position.min(self.size() - 1.0);
        TexelAt { picture, x: inside.x as usize, y: inside.y as usize }
    }

    /// The solid angle of a texel at a position. A patch of area A on a plane, at a point p with
    /// p·n = 1, subtends A / |p|³; that serves both the cube and the octahedron.
    pub fn solid_angle(&self, position: DVec2) -> f64 {
        let texels = self.size().element_product();
        match self.projection {
            Projection::Equirect => {
                let step = PI / self.height as f64;
                TAU / self.width as f64 * step * (position.y * step).sin().abs()
            }
            _ => 4.0 / texels / self.direction(0, position).length().powi(3),
        }
    }

    /// The angle across a texel. A panorama's is its height, as its width dwindles at the poles.
    pub fn texel_angle(&self, position: DVec2) -> f64 {
        match self.projection {
            Projection::Equirect => PI / self.height as f64,
            _ => self.solid_angle(position).sqrt(),
        }
    }

    /// The texel at a column and row that may lie past the picture's border.
    pub fn wrap(&self, picture: usize, x: i64, y: i64) -> TexelAt {
        let (width, height) = (self.width as i64, self.height as i64);
        let inside = |value: i64, size: i64| (0..size).contains(&value);
        let reflect = |value: i64, size: i64| {
            (-1 - value).max(value.min(2 * size - 1 - value)).clamp(0, size - 1)
        };
        let (x, y) = match self.projection {
            _ if inside(x, width) && inside(y, height) => (x, y),
            Projection::Cube => {
                return self
                    .texel_toward(self.direction(picture, DVec2::new(x as f64, y as f64) + 0.5));
            }
            // Over a pole lies the opposite longitude.
            Projection::Equirect => {
                let shift = if inside(y, height) { 0 } else { width / 2 };
                ((x + shift).rem_euclid(width), reflect(y, height))
            }
            // Each border of an octahedral map meets itself, end to end.
            Projection::Octahedral => {
                let (near_x, near_y) = (reflect(x, width), reflect(y, height));
                (
                    if inside(y, height) { near_x } else { width - 1 - near_x },
                    if inside(x, width) { near_y } else { height - 1 - near_y },
                )
            }
        };
        TexelAt { picture, x: x as usize, y: y as usize }
    }

    /// A one-picture sky reoriented by turning the picture and rolling its columns, if that is
    /// all that `old_from_new` does to it.
    pub fn rearranged(&self, picture: &Picture, old_from_new: DMat3) -> Option<Picture> {
        let (size, is_panorama) = (self.size(), self.projection == Projection::Equirect);
        let probes =
            [[0.31, 0.43], [0.77, 0.36], [0.58, 0.91]].map(|probe| DVec2::from(probe) * size);
        let keeps_shape = |turn: &Turn| turn.apply(size).abs() == size;
        Turn::all().filter(keeps_shape).find_map(|turn| {
            let shifts = probes.map(|new| {
                let old = self.locate(old_from_new * self.direction(0, new)).1;
                new - (turn.apply(old - size / 2.0) + size / 2.0)
            });
            let roll = if is_panorama { shifts[0].x.round() } else { 0.0 };
            let fits = |shift: &DVec2| {
                let across = (shift.x - roll + size.x / 2.0).rem_euclid(size.x) - size.x / 2.0;
                across.abs().max(shift.y.abs()) < 1e-3
            };
            shifts
                .iter()
                .all(fits)
                .then(|| picture.turned(turn).rolled(roll.rem_euclid(size.x) as usize))
        })
    }
}

/// Swaps the octahedron's lower half between the centre of the square and its corners.
fn fold(point: DVec2) -> DVec2 {
    (1.0 - DVec2::new(point.y, point.x).abs()).copysign(point)
}
