//! What clicks, drags and scrolls do.

use std::time::Instant;

use glam::{DVec3, Vec2, Vec3};
use welkin::camera::Heading;
use welkin::scene::Hit;

use super::{Label, LabelTime, Picked, State, Tab};
use crate::viewer::bindings::SkyRequest;
use crate::viewer::controls::Action;
use crate::viewer::input::Input;
use crate::viewer::steering::deg_per_height;

/// A press this near the sun takes hold of it.
pub const SUN_REACH_POINTS: f32 = 20.0;

/// What the pointer is for, until the tool is done or put down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Look,
    /// A drag turns the sky.
    Turn,
    /// Two clicks give the horizon. It holds the cube-space direction of the first.
    Level(Option<DVec3>),
    /// A click gives something grey.
    Grey,
}

impl Tool {
    pub fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    pub fn instruction(self) -> Option<&'static str> {
        match self {
            Self::Look => None,
            Self::Turn => Some("Drag to turn the sky. Esc ends this."),
            Self::Level(None) => Some("Click a point on the horizon. You can drag to look round."),
            Self::Level(Some(_)) => Some("Now click another, best a quarter turn away."),
            Self::Grey => Some("Click something that should be grey or white."),
        }
    }
}

/// What a drag has hold of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Grip {
    Camera,
    Sky,
    /// It holds the way from the pointer to the sun's centre.
    Sun(Vec2),
}

impl State {
    /// Where the user points: the centre under mouse look.
    pub fn pointer(&self) -> Option<Vec2> {
        if self.mouse_look { Some(self.size_px / 2.0) } else { self.controls.pointer() }
    }

    pub fn handle(&mut self, input: Input, now: Instant) {
        self.advance(now);
        self.mouse_look &= input != Input::FocusLost;
        let size_px = self.size_px;
        match self.controls.interpret(input, now) {
            Some(Action::Run(command)) => self.run(command),
            Some(Action::Release) => self.steering.release(&self.view, now),
            _ if !self.is_drawable() => {}
            Some(Action::Click(_)) if self.shown.help => self.shown.help = false,
            Some(Action::Click(at)) => self.click(if self.mouse_look { size_px / 2.0 } else { at }),
            Some(Action::Grab(at)) => self.grab(at),
            Some(Action::Drag { from, to }) if !self.mouse_look => self.drag(from, to, now),
            Some(Action::Look(mouse)) if self.mouse_look && self.view.sky.unfold.is_none() => {
                self.take_over();
                self.steering.look(&mut self.view, mouse);
            }
            Some(Action::Zoom(factor)) if self.view.sky.unfold.is_some() => {
                let toward = self.pointer().unwrap_or(size_px / 2.0);
                self.view.zoom_unfolded(toward, size_px, factor.recip());
            }
            Some(Action::Zoom(factor)) => {
                let toward = self.pointer();
                self.steering.zoom(&mut self.view, factor, toward, size_px);
            }
            Some(Action::Drag { .. } | Action::Look(_)) | None => {}
        }
        self.show_adjustments();
    }

    /// Whether moving the pointer could change more than the view.
    pub fn follows_pointer(&self) -> bool {
        self.tool != Tool::Look || self.sun_marker().is_some()
    }

    /// Where the sun's marker is, if it is shown.
    pub fn sun_marker(&self) -> Option<Vec2> {
        let is_offered = self.shown.panel && self.shown.tab == Tab::Sky;
        let is_shown =
            (is_offered || self.edits.now.clear.is_some()) && self.view.sky.outside.is_none();
        let world_direction = self.sun_heading().filter(|_| is_shown)?.forward();
        // A sun that has set is still infinitely far, and not on the floor.
        let mut view = self.view;
        view.sky.ground = None;
        view.screen_of(view.sky.cube_from_world() * world_direction.as_dvec3(), self.size_px)
    }

    /// Whether a drag from here would move the sun, or is moving it.
    pub fn is_on_sun(&self, at: Vec2) -> bool {
        if self.controls.is_dragging() {
            return matches!(self.grip, Grip::Sun(_));
        }
        let reach_px = SUN_REACH_POINTS * self.controls.pixels_per_point;
        self.view.sky.unfold.is_none()
            && self.sun_marker().is_some_and(|sun| sun.distance(at) < reach_px)
    }

    fn grab(&mut self, at: Vec2) {
        self.steering.stop();
        self.grip = match self.sun_marker().filter(|_| self.is_on_sun(at)) {
            Some(sun) => Grip::Sun(sun - at),
            None if self.tool == Tool::Turn || self.controls.is_alt_down() => Grip::Sky,
            None => Grip::Camera,
        };
    }

    fn drag(&mut self, from: Vec2, to: Vec2, now: Instant) {
        let size_px = self.size_px;
        match self.grip {
            _ if self.view.sky.unfold.is_some() => self.view.pan_unfolded(to - from, size_px),
            Grip::Camera => {
                self.take_over();
                self.steering.drag(&mut self.view, (to - from) / size_px.y, now);
            }
            Grip::Sky => self.turn_sky((from.x - to.x) / size_px.y * deg_per_height(&self.view)),
            Grip::Sun(offset) => {
                if let Ok(camera) = self.view.sky_camera(size_px) {
                    self.move_sun(Heading::toward(camera.ray(to + offset).direction));
                }
            }
        }
    }

    fn click(&mut self, at: Vec2) {
        self.steering.stop();
        // An export is turned already, so a place in it is looked up as the sky itself is shown.
        let mut style = self.view.sky;
        style.rotate = self.edits.now.adjustments.rotate;
        style.mirror = self.edits.now.adjustments.mirror;
        let in_sky = welkin::View { sky: style, ..self.view }.sky_at(at, self.size_px);
        match (self.tool, in_sky) {
            (Tool::Look | Tool::Turn, _) => self.pick(at),
            (_, None) => {}
            (Tool::Level(None), first) => self.tool = Tool::Level(first),
            (Tool::Level(Some(first)), Some(second)) => {
                let world = |direction: DVec3| -> Vec3 {
                    (style.cube_from_world().transpose() * direction).normalize().as_vec3()
                };
                if self.level_through(world(first), world(second)) {
                    self.tool = Tool::Look;
                    self.announce("levelled", LabelTime::Brief);
                } else {
                    self.announce("those points are too nearly in line", LabelTime::Brief);
                }
            }
            (Tool::Grey, Some(direction)) => {
                self.sky_requests.push(SkyRequest::MakeGrey(direction))
            }
        }
    }

    fn object_at(&self, at: Vec2) -> Option<Hit> {
        let camera = self.view.camera(self.size_px).ok().filter(|_| self.view.shows_objects())?;
        self.scene.pick(camera.ray(at))
    }

    fn pick(&mut self, at: Vec2) {
        let hit = self.object_at(at);
        self.view.selected = hit.map(|hit| hit.object);
        self.picked =
            hit.map(Picked::Object).or_else(|| self.view.sky_at(at, self.size_px).map(Picked::Sky));
        if self.picked.is_some() {
            self.show_label(Label::Picked, LabelTime::Brief);
        }
    }
}
