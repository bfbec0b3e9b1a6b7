//! The part of the sphere that a source shows.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3};

use crate::cube::Face;

/// The longitudes and latitudes that a partial panorama spans.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    /// The longitude that it spans.
    pub width_deg: f32,
    /// The latitude that it spans.
    pub height_deg: f32,
    /// The yaw that looks at its middle.
    pub yaw_deg: f32,
    /// The pitch that looks at its middle.
    pub pitch_deg: f32,
}

impl Coverage {
    /// The latitudes of its top and bottom, in radians.
    pub(super) fn latitudes(self) -> [f64; 2] {
        [0.5, -0.5].map(|side| f64::from(self.pitch_deg + side * self.height_deg).to_radians())
    }

    /// Whether its two ends meet.
    pub fn is_full_turn(self) -> bool {
        self.width_deg >= 360.0
    }
}

/// The directions that a sky's source shows. The sky holds no real picture in the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    outline: Outline,
    source_from_cube: DMat3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outline {
    Whole,
    Band(Coverage),
    /// Round pz.
    Cone {
        half_angle: f64,
    },
    Faces {
        missing: Option<Face>,
        has_half_sides: bool,
    },
}

impl Default for Region {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl Region {
    /// Every direction.
    pub const WHOLE: Self = Self::of(Outline::Whole);

    const fn of(outline: Outline) -> Self {
        Self { outline, source_from_cube: DMat3::IDENTITY }
    }

    /// What a partial panorama shows.
    pub fn band(coverage: Coverage) -> Self {
        let is_whole = coverage.is_full_turn() && coverage.height_deg >= 180.0;
        if is_whole { Self::WHOLE } else { Self::of(Outline::Band(coverage)) }
    }

    /// What a lens of this whole angle shows when it looks at pz.
    pub fn lens(angle_deg: f32) -> Self {
        let half_angle = f64::from(angle_deg / 2.0).to_radians();
        if angle_deg >= 360.0 { Self::WHOLE } else { Self::of(Outline::Cone { half_angle }) }
    }

    /// What a cube shows if a face is missing, or its sides stop at the horizon.
    pub fn faces(missing: Option<Face>, has_half_sides: bool) -> Self {
        let is_whole = missing.is_none() && !has_half_sides;
        if is_whole { Self::WHOLE } else { Self::of(Outline::Faces { missing, has_half_sides }) }
    }

    /// The same region of a sky that has been turned by `old_from_new`.
    pub fn turned(self, old_from_new: DMat3) -> Self {
        Self { source_from_cube: self.source_from_cube * old_from_new, ..self }
    }

    /// Whether it holds every direction.
    pub fn is_whole(&self) -> bool {
        self.outline == Outline::Whole
    }

    /// Whether it holds a non-zero cube-space direction.
    pub fn covers(&self, cube_direction: DVec3) -> bool {
        let direction = self.source_from_cube * cube_direction;
        match self.outline {
            Outline::Whole => true,
            Outline::Faces { missing, has_half_sides } => {
                let face = Face::locate(direction).0;
                let is_cut_off = has_half_sides && direction.y < 0.0 && face != Face::Ny;
                Some(face) != missing && !is_cut_off
            }
            Outline::Band(_) | Outline::Cone { .. } => {
                let latitude = direction.y.atan2(direction.x.hypot(direction.z));
                self.arc_at(latitude).holds(direction.x.atan2(direction.z))
            }
        }
    }

    /// Whether it may come within `angle` of a unit direction of the source. It errs toward yes.
    pub(super) fn comes_within(&self, direction: DVec3, angle: f64) -> bool {
        match self.outline {
            Outline::Band(coverage) => {
                let [top, bottom] = coverage.latitudes();
                (bottom - angle..=top + angle).contains(&direction.y.clamp(-1.0, 1.0).asin())
            }
            Outline::Cone { half_angle } => direction.angle_between(DVec3::Z) <= half_angle + angle,
            Outline::Whole | Outline::Faces { .. } => true,
        }
    }

    /// The longitudes of a band or a cone at one latitude of the source.
    pub(super) fn arc_at(&self, latitude: f64) -> Arc {
        match self.outline {
            Outline::Band(coverage) => {
                let [top, bottom] = coverage.latitudes();
                let is_inside = (bottom..=top).contains(&latitude);
                let half_width = f64::from(coverage.width_deg / 2.0).to_radians();
                Arc {
                    middle: f64::from(coverage.yaw_deg).to_radians(),
                    half_width: if is_inside { half_width } else { 0.0 },
                }
            }
            // The angle from pz has the cosine cos(latitude) × cos(longitude).
            Outline::Cone { half_angle } => {
                let cosine = (half_angle.cos() / latitude.cos()).clamp(-1.0, 1.0);
                Arc { middle: 0.0, half_width: cosine.acos() }
            }
            Outline::Whole | Outline::Faces { .. } => Arc { middle: 0.0, half_width: PI },
        }
    }
}

/// A range of longitudes, in radians.
#[derive(Clone, Copy)]
pub(super) struct Arc {
    middle: f64,
    half_width: f64,
}

impl Arc {
    pub fn holds(self, longitude: f64) -> bool {
        self.half_width >= PI || wrapped(longitude - self.middle).abs() < self.half_width
    }
}

/// The same angle, from -π to π.
pub(super) fn wrapped(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}
