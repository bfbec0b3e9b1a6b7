//! All that the keys, the pointer and the panel can set. It needs no window.

mod camera;
mod commands;
mod pointer;
mod turning;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::viewer::daylight::Daylight;
use glam::{DVec3, Vec2};
use pointer::Grip;
pub use pointer::{SUN_REACH_POINTS, Tool};
use welkin::adjust::Adjustments;
use welkin::camera::{Rig, Tour};
use welkin::color::Primaries;
use welkin::io::InitialView;
use welkin::scene::{Hit, Scene};
use welkin::sky::Sun;
use welkin::view::View;

use super::bindings::{SkyRequest, WindowRequest};
use super::controls::Controls;
use super::history::History;
use super::steering::Steering;

/// A stall counts as no more than this, so the camera never leaps.
const LONGEST_STEP: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Picked {
    Object(Hit),
    /// A cube-space direction.
    Sky(DVec3),
}

/// A brief label on screen.
#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    Text(String),
    /// Whatever was just picked.
    Picked,
    /// The skybox's texture, and how the shader finds its way in it.
    Lesson,
}

/// How long a label stays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LabelTime {
    /// For a few words.
    Brief,
    /// For a sentence.
    Long,
}

impl LabelTime {
    fn duration(self) -> Duration {
        Duration::from_secs(match self {
            Self::Brief => 2,
            Self::Long => 7,
        })
    }
}

/// A page of the panel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Sky,
    Save,
    Inspect,
    Learn,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Shown {
    pub panel: bool,
    pub tab: Tab,
    /// The picked point in the five spaces.
    pub spaces: bool,
    pub help: bool,
    pub edges: bool,
    pub seams: bool,
    /// The true horizon, to level the sky against.
    pub guide: bool,
    /// What the export would make of the sky, in place of the sky.
    pub export: bool,
}

/// What is done to one sky, on screen and in all that is saved of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Edits {
    pub adjustments: Adjustments,
    /// The sun and the air of the built-in clear sky, if that is the sky.
    pub clear: Option<Daylight>,
}

pub struct State {
    /// Its exposure, white balance, rotation and mirror follow from `edits`.
    pub view: View,
    /// Those of the open sky.
    pub edits: History<Edits>,
    /// Stops that are added on screen alone, to show a very bright or dark sky.
    pub viewing_ev: f32,
    /// Set while the sky on show is an export, which has the adjustments in it: its `viewing_ev`.
    pub export_viewing_ev: Option<f32>,
    /// The open sky's sun, before any adjustment.
    pub sun: Option<Sun>,
    /// Whether a control of the panel is being dragged or typed in.
    pub is_control_held: bool,
    pub scene: Arc<Scene>,
    /// The rig that was chosen. With nothing to orbit, the camera turns on the spot regardless.
    pub rig: Rig,
    pub tour: Option<Tour>,
    /// The camera that is being looked at from outside.
    pub frozen: Option<View>,
    pub picked: Option<Picked>,
    pub tool: Tool,
    pub mouse_look: bool,
    pub shown: Shown,
    pub size_px: Vec2,
    /// The smallest mip level of the sky.
    pub last_level: f32,
    /// The label, and when it goes.
    pub label: Option<(Label, Instant)>,
    pub sky_requests: Vec<SkyRequest>,
    pub window_requests: Vec<WindowRequest>,
    /// What a reset goes back to, unless the sky has a first view of its own.
    home: View,
    initial_view: Option<InitialView>,
    /// What the tour set aside. It outlasts a tour that the user takes over.
    before_tour: Option<View>,
    grip: Grip,
    controls: Controls,
    steering: Steering,
    now: Instant,
}

impl State {
    pub fn new(view: View, adjustments: Adjustments, tour: Option<Tour>, now: Instant) -> Self {
        Self {
            view,
            edits: History::new(Edits { adjustments, clear: None }),
            viewing_ev: 0.0,
            export_viewing_ev: None,
            sun: None,
            is_control_held: false,
            scene: Arc::new(crate::still_life::scene()),
            rig: Rig::default(),
            tour,
            frozen: None,
            picked: None,
            tool: Tool::Look,
            mouse_look: false,
            shown: Shown { panel: true, spaces: true, ..Shown::default() },
            size_px: Vec2::ZERO,
            last_level: 0.0,
            label: None,
            sky_requests: Vec::new(),
            window_requests: Vec::new(),
            home: view,
            initial_view: None,
            before_tour: None,
            grip: Grip::Camera,
            controls: Controls::default(),
            steering: Steering::default(),
            now,
        }
    }

    pub fn set_scale_factor(&mut self, pixels_per_point: f32) {
        self.controls.pixels_per_point = pixels_per_point;
    }

    /// Whether an adjustment may be in the middle of changing.
    pub fn is_adjusting(&self) -> bool {
        self.is_control_held || (self.controls.is_dragging() && self.grip != Grip::Camera)
    }

    /// Puts the adjustments into the view, and makes an undo step of a finished gesture.
    pub fn show_adjustments(&mut self) {
        if !self.is_adjusting() {
            self.edits.settle();
        }
        let (adjustments, viewing_ev) = match self.export_viewing_ev {
            Some(viewing_ev) => (Adjustments::default(), viewing_ev),
            None => (self.edits.now.adjustments, self.viewing_ev),
        };
        let style = &mut self.view.sky;
        style.tone.exposure_ev = adjustments.exposure_ev + viewing_ev;
        style.white_balance = adjustments.white_balance.matrix(Primaries::SRGB);
        style.rotate = adjustments.rotate;
        style.mirror = adjustments.mirror;
    }

    pub fn viewing_note(&self) -> Option<String> {
        let how = if self.viewing_ev < 0.0 { "bright" } else { "dark" };
        let stops = self.viewing_ev;
        (stops != 0.0 && self.edits.now.clear.is_none()).then(|| {
            format!("This sky is very {how}, so it is shown at {stops:+} EV. That is never saved.")
        })
    }

    /// The keys that a newcomer should try first.
    pub fn hint(&self) -> String {
        let moving = if self.is_sky_bare() { "W to walk on a floor" } else { "W A S D to move" };
        let sun = if self.edits.now.clear.is_some() { "drag the sun" } else { "I make a sky" };
        ["drag to look", moving, "M strip or cube", sun, "H all keys"].join("   ·   ")
    }

    /// When the picture will next change with no further input.
    pub fn next_frame(&self) -> Option<Instant> {
        if self.is_moving() { Some(self.now) } else { self.label.as_ref().map(|label| label.1) }
    }

    /// False while the window is minimised.
    pub fn is_drawable(&self) -> bool {
        self.size_px.min_element() >= 1.0
    }

    /// Whether the next frame would differ with no further input.
    pub fn is_moving(&self) -> bool {
        !self.controls.motion().is_still()
            || self.steering.is_gliding()
            || self.tour.is_some_and(|tour| tour.is_moving())
    }

    /// Whether a slow frame would hold nobody up.
    pub fn is_at_rest(&self) -> bool {
        !self.is_moving() && !self.is_control_held && !self.controls.is_dragging()
    }

    pub fn announce(&mut self, text: impl Into<String>, time: LabelTime) {
        self.show_label(Label::Text(text.into()), time);
    }

    fn show_label(&mut self, label: Label, time: LabelTime) {
        self.label = Some((label, self.now + time.duration()));
    }

    /// Moves the clock on. It runs before each input too, so a key counts for just as long as it was held.
    pub fn advance(&mut self, now: Instant) {
        let seconds = now.saturating_duration_since(self.now).min(LONGEST_STEP).as_secs_f32();
        self.now = now;
        self.label.take_if(|label| label.1 <= now);
        self.move_camera(seconds);
    }
}
