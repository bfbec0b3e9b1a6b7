//! The projections that are read but not kept. The resampler unwraps each to a panorama or a cube.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use glam::{DMat3, DVec2, DVec3, Mat3, Vec4};
use rayon::prelude::*;

use super::disc::{Disc, Lens};
use super::{Sheet, UnpackError};
use crate::cube::{Face, Side};
use crate::picture::{Picture, check_size};
use crate::progress::Progress;
use crate::sky::region::wrapped;
use crate::sky::resample::{Target, resample_warped};
use crate::sky::{Coverage, Cubemap, Grid, Projection, Region, Sky};

/// Where one picture puts each direction. Positions are in texels, with centres at halves.
#[derive(Clone, Debug)]
pub(crate) enum Warp {
    Band(Band),
    /// The first disc looks at pz, and a second one at nz.
    Discs(Lens, Vec<Disc>),
    Cells(Box<Cells>),
}

/// Part of a panorama, with longitude across.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Band {
    pub size: DVec2,
    pub coverage: Coverage,
    /// Whether rows are spaced by the tangent of their latitude, and not by the latitude itself.
    pub is_cylinder: bool,
}

impl Band {
    fn height_at(&self, latitude: f64) -> f64 {
        if self.is_cylinder { latitude.tan() } else { latitude }
    }

    /// The heights of the top and bottom.
    fn heights(&self) -> [f64; 2] {
        self.coverage.latitudes().map(|latitude| self.height_at(latitude))
    }

    /// The longitudes of its middle and across it.
    fn longitudes(&self) -> [f64; 2] {
        [self.coverage.yaw_deg, self.coverage.width_deg].map(|angle| f64::from(angle).to_radians())
    }

    fn locate(&self, DVec3 { x, y, z }: DVec3) -> DVec2 {
        let ([middle, across], [top, bottom]) = (self.longitudes(), self.heights());
        let height = if self.is_cylinder { y / x.hypot(z).max(1e-9) } else { y.atan2(x.hypot(z)) };
        let share = DVec2::new(
            wrapped(x.atan2(z) - middle) / across + 0.5,
            (top - height) / (top - bottom),
        );
        // The filter must not run off the picture, except across a wrap. A cylinder's is taller.
        let margin = DVec2::new(
            if self.coverage.is_full_turn() { 0.0 } else { 0.5 },
            if self.is_cylinder { 0.75 } else { 0.5 },
        );
        (share * self.size).min(self.size - margin).max(margin.min(self.size / 2.0))
    }

    fn direction(&self, position: DVec2) -> DVec3 {
        let ([middle, across], [top, bottom]) = (self.longitudes(), self.heights());
        let share = position / self.size;
        let height = top - share.y * (top - bottom);
        let (sine, cosine) = (middle + (share.x - 0.5) * across).sin_cos();
        DVec3::new(sine, if self.is_cylinder { height } else { height.tan() }, cosine)
    }

    fn texel_angle(&self) -> f64 {
        let [top, bottom] = self.heights();
        (self.longitudes()[1] / self.size.x).min((top - bottom) / self.size.y)
    }
}

/// A sheet whose cells have any shape.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    sheet: Sheet,
    extent: DVec2,
    /// Whether texels are spaced by angle, and not evenly over the face.
    is_equiangular: bool,
    /// For each face, the least and greatest position that holds nothing of another cell.
    bounds: [[DVec2; 2]; 6],
}

impl Cells {
    pub fn new(sheet: Sheet, picture: &Picture, is_equiangular: bool) -> Self {
        /// How far resizing a picture smears one cell into the next, in texels.
        const SMEAR: f64 = 1.5;
        let extent = sheet.cell_extent(picture);
        let size = DVec2::new(picture.width() as f64, picture.height() as f64);
        let bounds = Face::each(|face| {
            let [column, row] = sheet.cells[face as usize];
            let centre = (DVec2::new(column as f64, row as f64) + 0.5) * extent;
            let [top, right, bottom, left] = Side::ALL.map(|side| {
                let (out, axis) = (side.point(0.0, 1.0), 1 - side.0 % 2);
                let beside = [
                    column.wrapping_add_signed(out.x as isize),
                    row.wrapping_add_signed(out.y as isize),
                ];
                let meets = |other: Face| {
                    let here = side.point(0.5, 1.0);
                    sheet.point(face, here) == sheet.point(other, here - 2.0 * out)
                };
                let is_inside = beside[0] < sheet.columns && beside[1] < sheet.rows;
                let is_smeared = is_inside && (!is_equiangular || extent[axis].fract() > 0.0);
                let inset = match sheet.face_in(beside) {
                    Some(other) if meets(other) => 0.0,
                    _ if is_smeared => 0.5 + SMEAR,
                    _ => 0.5,
                };
                centre[axis] + out[axis] * (extent[axis] / 2.0 - inset).max(0.0)
            });
            [DVec2::new(left, top), DVec2::new(right, bottom).min(size)]
        });
        Self { sheet, extent, is_equiangular, bounds }
    }

    fn locate(&self, direction: DVec3) -> DVec2 {
        let (face, st) = Face::locate(direction);
        let st = if self.is_equiangular { st.map(|side| side.atan() / FRAC_PI_4) } else { st };
        let ([column, row], [least, most]) =
            (self.sheet.cells[face as usize], self.bounds[face as usize]);
        let in_cell = (self.sheet.turns[face as usize].apply(st) + 1.0) / 2.0;
        ((DVec2::new(column as f64, row as f64) + in_cell) * self.extent).max(least).min(most)
    }

    fn direction(&self, position: DVec2) -> Option<DVec3> {
        let cell = position / self.extent;
        let st = cell.fract() * 2.0 - 1.0;
        let st = if self.is_equiangular { st.map(|side| (side * FRAC_PI_4).tan()) } else { st };
        Some(self.sheet.point(self.sheet.face_in([cell.x as usize, cell.y as usize])?, st))
    }

    /// The face edge that keeps the detail at a face's centre.
    fn face_size(&self) -> f64 {
        self.extent.max_element() / if self.is_equiangular { FRAC_PI_4 } else { 1.0 }
    }
}

impl Warp {
    /// The position of a cube-space direction. One that the picture lacks gets the nearest that it has.
    pub fn locate(&self, cube_direction: DVec3) -> DVec2 {
        match self {
            Self::Band(band) => band.locate(cube_direction),
            Self::Cells(cells) => cells.locate(cube_direction),
            Self::Discs(lens, discs) => {
                let (disc, seen) = match discs[..] {
                    [_, back] if cube_direction.z < 0.0 => {
                        (back, cube_direction * DVec3::new(-1.0, 1.0, -1.0))
                    }
                    _ => (discs[0], cube_direction),
                };
                let spoke = DVec2::new(seen.x, -seen.y);
                let radius = lens.radius_at(spoke.length().atan2(seen.z));
                disc.at(spoke.normalize_or(DVec2::X) * radius.min(1.0))
            }
        }
    }

    /// The unit cube-space direction at a position, unless that part of the picture is unused.
    pub fn direction(&self, position: DVec2) -> Option<DVec3> {
        let direction = match self {
            Self::Band(band) => band.direction(position),
            Self::Cells(cells) => cells.direction(position)?,
            Self::Discs(lens, discs) => {
                let index =
                    discs.iter().position(|disc| disc.centre.distance(position) <= disc.radius)?;
                let point = (position - discs[index].centre) / discs[index].radius;
                let (out, ahead) = lens.angle_at(point.length()).sin_cos();
                let (spoke, facing) =
                    (point.normalize_or_zero() * out, if index == 0 { 1.0 } else { -1.0 });
                DVec3::new(spoke.x * facing, -spoke.y, ahead * facing)
            }
        };
        Some(direction.normalize())
    }

    /// The angle across a typical texel.
    pub fn texel_angle(&self) -> f64 {
        match self {
            Self::Band(band) => band.texel_angle(),
            Self::Cells(cells) => FRAC_PI_2 / cells.extent.max_element(),
            Self::Discs(lens, discs) => lens.angle_at(0.5) / (0.5 * discs[0].radius),
        }
    }

    /// The grid that keeps the picture's detail.
    fn unwrapped_grid(&self) -> Grid {
        let panorama = |width: f64| {
            Grid::new(Projection::Equirect, 2 * ((width / 2.0).round() as u32).max(1) as usize)
        };
        match self {
            Self::Band(_) => panorama(TAU / self.texel_angle()),
            Self::Cells(cells) => Grid::new(Projection::Cube, cells.face_size().round() as usize),
            // A disc's texels are finer round its rings than along its spokes.
            Self::Discs(_, discs) => {
                panorama((TAU / self.texel_angle()).max(4.0 * discs[0].radius))
            }
        }
    }

    /// The sky that a picture shows. It is black outside `region`.
    pub fn unwrap(
        &self,
        picture: Picture,
        region: &Region,
        progress: &Progress,
    ) -> Result<Sky, UnpackError> {
        let (grid, format) = (self.unwrapped_grid(), picture.format().for_filtering());
        check_size(grid.width as u64, grid.height as u64, grid.pictures() as u64, format)?;
        // Only a panorama's borders lead round to the other side.
        let source = if matches!(self, Self::Band(_)) {
            Sky::equirect(picture)
        } else {
            Sky::octahedral(picture)
        };
        let target = Target { grid, old_from_new: DMat3::IDENTITY, color: Mat3::IDENTITY, format };
        let wanted = |_, axis, half_angle| region.comes_within(axis, half_angle);
        let mut pictures = resample_warped(&source, Some(self), target, &wanted, progress)?;
        if grid.projection == Projection::Cube {
            return Ok(Cubemap::of_equal_faces(pictures).into());
        }
        Ok(Sky::equirect(blacked_out(pictures.remove(0), region)))
    }
}

/// The panorama, opaque and black outside `region`.
pub(super) fn blacked_out(mut panorama: Picture, region: &Region) -> Picture {
    if region.is_whole() {
        return panorama;
    }
    let (format, step) = (panorama.format(), TAU / panorama.width() as f64);
    let row_step = PI / panorama.height() as f64;
    let mut black = vec![0; format.bytes()];
    format.store(&[Vec4::W], &mut black);
    panorama.par_rows_mut().for_each(|(y, row)| {
        let arc = region.arc_at(FRAC_PI_2 - (y as f64 + 0.5) * row_step);
        for (x, texel) in row.chunks_exact_mut(black.len()).enumerate() {
            if !arc.holds((x as f64 + 0.5) * step - PI) {
                texel.copy_from_slice(&black);
            }
        }
    });
    panorama
}

/// Makes up for the blur that unwrapping adds. A large picture is softer than its texels already.
pub(super) fn sharpened(picture: Picture) -> Picture {
    /// Bilinear filtering adds a variance of 1/6 of a texel squared, and this takes off a fifth of one.
    const AMOUNT: f32 = 0.1;
    const LARGEST: usize = 1024;
    /// Beside a light this many times brighter, nothing is moved, so that a sun keeps its strength.
    const LAMP: f32 = 30.0;
    let (width, height) = (picture.width(), picture.height());
    if width.min(height) > LARGEST {
        return picture;
    }
    Picture::zeroed(width, height, picture.format().for_filtering()).painted(|x, y| {
        let here = picture.get(x, y);
        let beside = [[x.max(1) - 1, y], [x + 1, y], [x, y.max(1) - 1], [x, y + 1]]
            .map(|[x, y]| picture.get(x.min(width - 1), y.min(height - 1)));
        let (least, most) =
            (beside.into_iter().fold(here, Vec4::min), beside.into_iter().fold(here, Vec4::max));
        if most.truncate().max_element() > 1.0_f32.max(LAMP * least.truncate().max_element()) {
            return here;
        }
        (here + AMOUNT * (4.0 * here - beside.iter().sum::<Vec4>())).clamp(least, most)
    })
}
