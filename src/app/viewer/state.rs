//! All that the keys, the pointer and the panel can set. It needs no window.

use std::time::{Duration, Instant};

use glam::{DVec3, Vec2};

use super::bindings::{Command, SkyRequest, WindowRequest};
use super::controls::{Action, Controls};
use super::history::History;
use super::input::Input;
use super::steering::Steering;
use welkin::Named;
use welkin::camera::{Heading, Pose, Rig, Tour, TourMotion};
use welkin::cube::CUBE_FROM_WORLD;
use welkin::io::Coverage;
use welkin::scene::{Hit, Scene};
use welkin::view::{SceneKind, View};

/// A stall counts as no more than this, so the camera never leaps.
const LONGEST_STEP: Duration = Duration::from_millis(250);
/// A box that leaves room to orbit the objects.
const ROOMY_BOX: f32 = 20.0;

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
            Self::Long => 6,
        })
    }
}

/// What is done to one sky, on screen and in all that is saved of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Adjustments {
    pub exposure_ev: f32,
    pub rotate: Heading,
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
}

pub struct State {
    /// Its exposure and rotation follow from `adjustments`.
    pub view: View,
    pub adjustments: History<Adjustments>,
    /// Stops that are added on screen alone, to show a very bright or dark sky.
    pub viewing_ev: f32,
    /// Whether a control of the panel is being dragged or typed in.
    pub is_control_held: bool,
    pub scene: Scene,
    /// The rig that was chosen. With nothing to orbit, the camera turns on the spot regardless.
    pub rig: Rig,
    pub tour: Option<Tour>,
    /// The camera that is being looked at from outside.
    pub frozen: Option<View>,
    pub picked: Option<Picked>,
    pub mouse_look: bool,
    pub shown: Shown,
    pub size_px: Vec2,
    /// The smallest mip level of the sky.
    pub last_level: f32,
    /// The label, and when it goes.
    pub label: Option<(Label, Instant)>,
    pub sky_requests: Vec<SkyRequest>,
    pub window_requests: Vec<WindowRequest>,
    /// What a reset goes back to, unless the sky is a partial panorama.
    home: View,
    coverage: Option<Coverage>,
    /// What the tour set aside. It outlasts a tour that the user takes over.
    before_tour: Option<View>,
    controls: Controls,
    steering: Steering,
    now: Instant,
}

impl State {
    pub fn new(view: View, tour: Option<Tour>, now: Instant) -> Self {
        let adjustments =
            Adjustments { exposure_ev: view.sky.tone.exposure_ev, rotate: view.sky.rotate };
        Self {
            view,
            adjustments: History::new(adjustments),
            viewing_ev: 0.0,
            is_control_held: false,
            scene: crate::still_life::scene(),
            rig: Rig::default(),
            tour,
            frozen: None,
            picked: None,
            mouse_look: false,
            shown: Shown { panel: true, spaces: true, ..Shown::default() },
            size_px: Vec2::ZERO,
            last_level: 0.0,
            label: None,
            sky_requests: Vec::new(),
            window_requests: Vec::new(),
            home: view,
            coverage: None,
            before_tour: None,
            controls: Controls::default(),
            steering: Steering::default(),
            now,
        }
    }

    pub fn set_scale_factor(&mut self, pixels_per_point: f32) {
        self.controls.set_scale_factor(pixels_per_point);
    }

    /// Puts the adjustments into the view, and makes an undo step of a finished gesture.
    pub fn show_adjustments(&mut self) {
        if !self.is_control_held && !self.controls.is_dragging() {
            self.adjustments.settle();
        }
        let (adjustments, style) = (&self.adjustments.now, &mut self.view.sky);
        style.tone.exposure_ev = adjustments.exposure_ev + self.viewing_ev;
        style.rotate = adjustments.rotate;
    }

    pub fn viewing_note(&self) -> Option<String> {
        let how = if self.viewing_ev < 0.0 { "bright" } else { "dark" };
        let stops = self.viewing_ev;
        (stops != 0.0).then(|| {
            format!("This sky is very {how}, so it is shown at {stops:+} EV. That is never saved.")
        })
    }

    /// The keys that a newcomer should try first.
    pub fn hint(&self) -> String {
        let can_move = self.view.shows_objects() || self.view.sky.box_half_size.is_some();
        let moving = if can_move { "W A S D to move" } else { "O for objects" };
        ["drag to look", moving, "M strip or cube", "H all keys"].join("   ·   ")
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

    /// Where the user points: the centre under mouse look.
    pub fn pointer(&self) -> Option<Vec2> {
        if self.mouse_look { Some(self.size_px / 2.0) } else { self.controls.pointer() }
    }

    pub fn announce(&mut self, text: impl Into<String>, time: LabelTime) {
        self.label = Some((Label::Text(text.into()), self.now + time.duration()));
    }

    /// Moves the clock on. It runs before each input too, so a key counts for just as long as it was held.
    pub fn advance(&mut self, now: Instant) {
        let seconds = now.saturating_duration_since(self.now).min(LONGEST_STEP).as_secs_f32();
        self.now = now;
        self.label.take_if(|label| label.1 <= now);
        let has_subject = self.view.shows_objects() || self.frozen.is_some();
        self.steering.rig = if has_subject { self.rig } else { Rig::FirstPerson };

        let motion = self.controls.motion();
        if !motion.is_still() {
            self.take_over();
        }
        match &mut self.tour {
            Some(tour) => {
                tour.advance(seconds);
                self.view.pose = tour.pose();
            }
            None if self.view.sky.unfold.is_none() => {
                self.steering.advance(&mut self.view, motion, seconds)
            }
            None => self.steering.stop(),
        }
    }

    pub fn handle(&mut self, input: Input, now: Instant) {
        self.advance(now);
        self.mouse_look &= input != Input::FocusLost;
        let (size_px, has_camera) =
            (self.size_px, self.view.sky.unfold.is_none() && self.is_drawable());
        match self.controls.interpret(input, now) {
            Some(Action::Run(command)) => self.run(command),
            Some(Action::Click(_)) if self.shown.help => self.shown.help = false,
            Some(Action::Click(at)) => {
                self.pick(self.pointer().filter(|_| self.mouse_look).unwrap_or(at))
            }
            Some(Action::Release) => self.steering.release(&self.view, now),
            _ if !has_camera => {}
            Some(Action::Grab(at)) if !self.mouse_look => self.steering.grab(at),
            Some(Action::DragTo(at)) => {
                self.take_over();
                self.steering.drag_to(&mut self.view, at, size_px, now);
            }
            Some(Action::Look(mouse)) if self.mouse_look => {
                self.take_over();
                self.steering.look(&mut self.view, mouse);
            }
            Some(Action::Zoom { factor, toward }) => self.steering.zoom(
                &mut self.view,
                factor,
                toward.filter(|_| !self.mouse_look),
                size_px,
            ),
            _ => {}
        }
    }

    /// Ends the tour where it is, as the user steers.
    fn take_over(&mut self) {
        if self.tour.take().is_some() {
            self.view.pose.heading.roll_deg = 0.0;
            self.announce("tour stopped: R resets the view", LabelTime::Brief);
        }
    }

    fn object_at(&self, at: Vec2) -> Option<Hit> {
        self.scene.pick(
            self.view.camera(self.size_px).ok().filter(|_| self.view.shows_objects())?.ray(at),
        )
    }

    fn pick(&mut self, at: Vec2) {
        self.steering.stop();
        let hit = self.object_at(at);
        self.view.selected = hit.map(|hit| hit.object);
        self.picked =
            hit.map(Picked::Object).or_else(|| self.view.sky_at(at, self.size_px).map(Picked::Sky));
        self.label = self.picked.map(|_| (Label::Picked, self.now + LabelTime::Brief.duration()));
    }

    /// Carries a command out, and names its result on screen.
    pub fn run(&mut self, command: Command) {
        if let Some(result) = self.apply(command) {
            self.announce(result, LabelTime::Brief);
        }
        self.show_adjustments();
    }

    fn apply(&mut self, command: Command) -> Option<String> {
        let (view, shown) = (&mut self.view, &mut self.shown);
        Some(match command {
            Command::Mode => format!("{} skybox", cycle(&mut view.sky.mode)),
            Command::Lens => format!("{} lens", cycle(&mut view.lens)),
            Command::Shading => format!("shading: {}", cycle(&mut view.sky.shading)),
            Command::Outside => cycle_or_off(&mut view.sky.outside)
                .map_or("inside".into(), |how| format!("outside, hidden faces by {how}")),
            Command::Unfold => cycle_or_off(&mut view.sky.unfold)
                .map_or("folded".into(), |shape| format!("unfolded: {shape}")),
            Command::Unfiltered => {
                if flip(&mut view.sky.unfiltered) { "unfiltered" } else { "filtered" }.into()
            }
            Command::Edges => format!("face edges {}", on_or_off(flip(&mut shown.edges))),
            Command::Seams => format!("seam error {}", on_or_off(flip(&mut shown.seams))),
            Command::Exposure(stops) => {
                let exposure_ev = &mut self.adjustments.now.exposure_ev;
                *exposure_ev = (*exposure_ev + stops).clamp(-64.0, 64.0);
                format!("exposure {exposure_ev:+.1}")
            }
            Command::Undo => {
                if self.adjustments.undo() { "undone" } else { "nothing to undo" }.into()
            }
            Command::Redo => {
                if self.adjustments.redo() { "redone" } else { "nothing to redo" }.into()
            }
            Command::Level(step) => {
                (view.sky.level, view.roughness) =
                    (stepped(view.sky.level, step, self.last_level), None);
                view.sky.level.map_or("all mip levels".into(), |level| format!("mip level {level}"))
            }
            Command::Roughness(step) => {
                (view.sky.level, view.roughness) = (None, stepped(view.roughness, step, 1.0));
                view.roughness.map_or("the sky itself".into(), |roughness| {
                    format!("roughness {roughness:.2}")
                })
            }
            Command::Rig => {
                self.mouse_look = false;
                format!("{} camera", cycle(&mut self.rig))
            }
            Command::MouseLook => {
                self.rig = Rig::FirstPerson;
                if flip(&mut self.mouse_look) {
                    "mouse look: Esc releases the pointer"
                } else {
                    "pointer released"
                }
                .into()
            }
            Command::Objects => {
                cycle(&mut view.scene);
                (view.selected, self.picked) = (None, None);
                if self.frozen.is_none() {
                    view.pose.position = view.home_position();
                }
                format!("objects {}", on_or_off(view.scene == SceneKind::Objects))
            }
            Command::FiniteBox => self.switch_box(),
            Command::Tour => self.switch_tour(),
            Command::Freeze => self.switch_freeze(),
            Command::Reset => {
                self.reset_camera();
                "camera reset".into()
            }
            Command::Panel => {
                return (!flip(&mut shown.panel)).then(|| "Tab brings the panel back".into());
            }
            Command::Help => {
                flip(&mut shown.help);
                return None;
            }
            Command::Escape => {
                self.mouse_look = false;
                shown.help = false;
                view.selected = None;
                self.picked = None;
                self.sky_requests.push(SkyRequest::Dismiss);
                return None;
            }
            Command::Sky(request) => {
                self.sky_requests.push(request);
                return None;
            }
            Command::Window(request) => {
                self.window_requests.push(request);
                return None;
            }
        })
    }

    /// Looks at a new sky's content, if it covers only part of the sphere.
    pub fn aim_at(&mut self, coverage: Option<Coverage>) {
        self.coverage = coverage;
        let (view, Some(part)) = (&mut self.view, coverage) else { return };
        let middle = Heading::new(part.yaw_deg, part.pitch_deg, 0.0).forward().as_dvec3();
        view.pose.heading = Heading::toward(
            (view.sky.cube_from_world().transpose() * CUBE_FROM_WORLD * middle).as_vec3(),
        );
        view.pose.position = view.home_position();
        view.fov_deg = self.home.fov_deg.min(part.height_deg.max(10.0));
    }

    fn reset_camera(&mut self) {
        self.end_tour();
        self.frozen = None;
        let View { pose, distance, fov_deg, scene, .. } = self.home;
        self.view = View { pose, distance, fov_deg, ..self.view };
        if scene != self.view.scene {
            self.view.pose.position = self.view.home_position();
        }
        self.aim_at(self.coverage);
    }

    fn switch_box(&mut self) -> String {
        let view = &mut self.view;
        if view.sky.box_half_size.take().is_some() {
            return "infinite sky".into();
        }
        let half_size =
            if view.scene == SceneKind::Objects { ROOMY_BOX } else { Tour::BOX_HALF_SIZE };
        view.sky.box_half_size = Some(half_size);
        // Under an infinite sky the eye may have wandered far with nothing to show for it.
        if view.pose.position.length() >= half_size {
            view.pose.position = view.home_position();
        }
        "finite box".into()
    }

    fn end_tour(&mut self) {
        self.steering.stop();
        self.take_over();
        if let (view, Some(before)) = (&mut self.view, self.before_tour.take()) {
            (view.pose, view.fov_deg, view.scene, view.sky.box_half_size) =
                (before.pose, before.fov_deg, before.scene, before.sky.box_half_size);
        }
    }

    fn switch_tour(&mut self) -> String {
        let was_touring = self.tour.is_some();
        self.end_tour();
        if was_touring {
            return "tour ended".into();
        }
        let (view, tour) = (&mut self.view, Tour::new(TourMotion::Both, Tour::SPEED_DEG_PER_S));
        (self.tour, self.before_tour) = (Some(tour), Some(*view));
        (view.pose, view.fov_deg, view.scene, view.sky.box_half_size) =
            (tour.pose(), Tour::FOV_DEG, SceneKind::None, Some(Tour::BOX_HALF_SIZE));
        "tour".into()
    }

    fn switch_freeze(&mut self) -> String {
        self.steering.stop();
        self.take_over();
        let view = &mut self.view;
        if let Some(frozen) = self.frozen.take() {
            (view.pose, view.distance, view.fov_deg, view.lens) =
                (frozen.pose, frozen.distance, frozen.fov_deg, frozen.lens);
            return "back behind the camera".into();
        }
        (view.sky.outside, view.sky.unfold) = (None, None);
        self.frozen = Some(*view);
        // From above and to one side, orbiting the middle of the frozen view.
        let middle = view.pose.position + view.pose.heading.forward() * view.distance / 2.0;
        let heading = Heading::new(view.pose.heading.yaw_deg - 55.0, -28.0, 0.0);
        let distance = (2.4 * view.distance).clamp(12.0, Rig::MAX_DISTANCE);
        view.pose = Pose { position: middle - heading.forward() * distance, heading };
        (view.distance, view.fov_deg, view.lens) =
            (distance, View::default().fov_deg, View::default().lens);
        "camera frozen: F goes back".into()
    }
}

fn flip(flag: &mut bool) -> bool {
    *flag = !*flag;
    *flag
}

fn on_or_off(flag: bool) -> &'static str {
    if flag { "on" } else { "off" }
}

fn cycle<T: Named>(choice: &mut T) -> T {
    *choice = choice.next();
    *choice
}

fn cycle_or_off<T: Named>(choice: &mut Option<T>) -> Option<T> {
    *choice =
        choice.map_or(Some(T::ALL[0]), |now| Some(now.next()).filter(|&next| next != T::ALL[0]));
    *choice
}

/// Steps through off, 0, and on up to `most`.
fn stepped(value: Option<f32>, step: f32, most: f32) -> Option<f32> {
    Some(value.map_or(step.min(0.0), |value| value + step).min(most)).filter(|&value| value >= 0.0)
}
