//! The whole sky laid flat, and the part of it that is on the screen.

use glam::{DVec2, DVec3, Vec2};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::View;
use crate::camera::{ndc_from_screen, screen_from_ndc};
use crate::cube::Face;
use crate::sky::{Grid, Layout, Projection};

/// A flat view of the whole sky.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Unfold {
    /// A cross of six faces
    Cross,
    /// A panorama
    Equirect,
}

impl Unfold {
    /// The share of a screen's width and height that the flat picture fills.
    pub fn extent(self, aspect: f32) -> Vec2 {
        let shape = match self {
            Self::Cross => 4.0 / 3.0,
            Self::Equirect => 2.0,
        };
        Vec2::new(shape / aspect, aspect / shape).min(Vec2::ONE)
    }

    /// Where a point of a face lies in the cross, from (0, 0) at the top left to (1, 1).
    pub(crate) fn in_cross(face: Face, st: DVec2) -> DVec2 {
        let cell = Layout::Cross.sheet().map_or([0, 0], |sheet| sheet.cells[face as usize]);
        (DVec2::from(cell.map(|index| index as f64)) + (st + 1.0) / 2.0) / DVec2::new(4.0, 3.0)
    }

    /// A panorama whose positions run from 0 to 1.
    pub(crate) const UNIT_PANORAMA: Grid =
        Grid { projection: Projection::Equirect, width: 1, height: 1 };

    pub(super) fn place_of(self, direction: DVec3) -> DVec2 {
        match self {
            Self::Equirect => Self::UNIT_PANORAMA.locate(direction).1,
            Self::Cross => {
                let (face, st) = Face::locate(direction);
                Self::in_cross(face, st)
            }
        }
    }

    pub(super) fn direction_at(self, place: DVec2) -> Option<DVec3> {
        let is_inside = |point: &DVec2| point.abs().max_element() <= 1.0;
        match self {
            Self::Equirect => {
                is_inside(&(place * 2.0 - 1.0)).then(|| Self::UNIT_PANORAMA.direction(0, place))
            }
            Self::Cross => <Face as crate::Named>::ALL.iter().find_map(|&face| {
                let st = (place - Self::in_cross(face, DVec2::ZERO)) * DVec2::new(8.0, 6.0);
                is_inside(&st).then(|| face.point(st))
            }),
        }
    }
}

/// The zoom and pan of an unfolded sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Magnifier {
    /// At 1 the whole sky fits the screen.
    pub zoom: f32,
    /// The place in the middle of the screen, from (0, 0) at the sky's top left to (1, 1).
    pub centre: Vec2,
}

impl Default for Magnifier {
    fn default() -> Self {
        Self { zoom: 1.0, centre: Vec2::splat(0.5) }
    }
}

impl Magnifier {
    /// Enough to tell the texels of the largest sky apart.
    pub const MAX_ZOOM: f32 = 512.0;

    /// The scale and offset from the flat picture's own [-1, 1] square to the screen's.
    pub(crate) fn ndc_from_flat(self, unfold: Unfold, aspect: f32) -> (Vec2, Vec2) {
        let scale = unfold.extent(aspect) * self.zoom;
        (scale, -ndc_from_screen(self.centre, Vec2::ONE) * scale)
    }

    pub(super) fn place_at(self, unfold: Unfold, screen_px: Vec2, size_px: Vec2) -> Vec2 {
        let (scale, offset) = self.ndc_from_flat(unfold, size_px.x / size_px.y);
        screen_from_ndc((ndc_from_screen(screen_px, size_px) - offset) / scale, Vec2::ONE)
    }

    pub(super) fn screen_of(self, unfold: Unfold, place: Vec2, size_px: Vec2) -> Vec2 {
        let (scale, offset) = self.ndc_from_flat(unfold, size_px.x / size_px.y);
        screen_from_ndc(ndc_from_screen(place, Vec2::ONE) * scale + offset, size_px)
    }

    /// Puts `place` at a screen position, as nearly as keeps the sky on the screen.
    fn hold(&mut self, unfold: Unfold, place: Vec2, screen_px: Vec2, size_px: Vec2) {
        let wanted = self.centre + place - self.place_at(unfold, screen_px, size_px);
        let half_seen = 0.5 / (unfold.extent(size_px.x / size_px.y) * self.zoom);
        let slack = (0.5 - half_seen).max(Vec2::ZERO);
        if wanted.is_finite() {
            self.centre = wanted.clamp(0.5 - slack, 0.5 + slack);
        }
    }
}

impl View {
    /// Magnifies an unfolded sky by `factor`, keeping the place under the pointer still.
    pub fn zoom_unfolded(&mut self, pointer_px: Vec2, size_px: Vec2, factor: f32) {
        let Some(unfold) = self.sky.unfold.filter(|_| factor > 0.0) else { return };
        let magnifier = &mut self.sky.magnifier;
        let place = magnifier.place_at(unfold, pointer_px, size_px);
        magnifier.zoom = (magnifier.zoom * factor).clamp(1.0, Magnifier::MAX_ZOOM);
        magnifier.hold(unfold, place, pointer_px, size_px);
    }

    /// Drags an unfolded sky across the screen.
    pub fn pan_unfolded(&mut self, delta_px: Vec2, size_px: Vec2) {
        let Some(unfold) = self.sky.unfold else { return };
        let magnifier = &mut self.sky.magnifier;
        magnifier.hold(unfold, magnifier.centre, size_px / 2.0 + delta_px, size_px);
    }
}
