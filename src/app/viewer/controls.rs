//! From inputs to actions, by way of what is held down.

use std::time::{Duration, Instant};

use glam::{Vec2, Vec3};
use winit::keyboard::KeyCode;

use super::bindings::{self, Command, Effect, Hold, Key};
use super::input::Input;

/// The logarithm of one wheel notch's zoom.
const ZOOM_PER_NOTCH: f32 = 0.12;
const POINTS_PER_NOTCH: f32 = 120.0;
/// A flick's momentum can scroll thousands of points. However far it goes, the logarithm of its zoom
/// stays below this, which is a factor of 2.2: a part of the shortest range that there is to zoom in.
const MOST_ZOOM_PER_FLICK: f32 = 0.8;
/// Momentum sends an event every frame, so a pause this long ends a flick.
const FLICK_GAP: Duration = Duration::from_millis(150);
/// A press that strays no further than this is a click.
const CLICK_SLACK_POINTS: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Run(Command),
    Grab(Vec2),
    Drag {
        from: Vec2,
        to: Vec2,
    },
    Release,
    Click(Vec2),
    Look(Vec2),
    /// A factor below 1 zooms in.
    Zoom(f32),
}

/// What the held keys ask for, each with a length of 0 or 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub travel: Vec3,
    pub turn: Vec2,
    pub is_fast: bool,
}

impl Motion {
    pub fn is_still(self) -> bool {
        self.travel == Vec3::ZERO && self.turn == Vec2::ZERO
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum Button {
    #[default]
    Up,
    Pressed(Vec2),
    /// It holds where the drag has come to.
    Dragging(Vec2),
}

/// One stroke on a trackpad, with its momentum.
#[derive(Clone, Copy, Debug)]
struct Flick {
    points: f32,
    last_event: Instant,
}

#[derive(Debug, Default)]
pub struct Controls {
    pub pixels_per_point: f32,
    flick: Option<Flick>,
    held: Vec<(KeyCode, Hold)>,
    shift: bool,
    alt: bool,
    shortcut: bool,
    pointer: Option<Vec2>,
    button: Button,
}

impl Controls {
    pub fn is_alt_down(&self) -> bool {
        self.alt
    }

    pub fn is_dragging(&self) -> bool {
        matches!(self.button, Button::Dragging(_))
    }

    pub fn pointer(&self) -> Option<Vec2> {
        self.pointer
    }

    pub fn motion(&self) -> Motion {
        let (mut travel, mut turn) = (Vec3::ZERO, Vec2::ZERO);
        for (_, hold) in &self.held {
            match *hold {
                Hold::Travel(way) => travel += Vec3::from(way),
                Hold::Turn(way) => turn += Vec2::from(way),
            }
        }
        Motion {
            travel: travel.normalize_or_zero(),
            turn: turn.normalize_or_zero(),
            is_fast: self.shift,
        }
    }

    pub fn interpret(&mut self, input: Input, now: Instant) -> Option<Action> {
        match input {
            Input::KeyDown { place, letter, is_fresh: true } => {
                return self.press(place, letter).map(Action::Run);
            }
            Input::KeyDown { is_fresh: false, .. } => {}
            Input::KeyUp(place) => self.held.retain(|held| held.0 != place),
            Input::Modifiers { shift, alt, shortcut } => {
                self.shift = shift;
                self.alt = alt;
                self.shortcut = shortcut;
                // macOS reports no releases while Cmd is down.
                self.held.retain(|_| !shortcut);
            }
            // Nor does it once the focus has gone.
            Input::FocusLost => {
                let Self { pointer, pixels_per_point, .. } = *self;
                *self = Self { pointer, pixels_per_point, ..Self::default() };
                return Some(Action::Release);
            }
            Input::PointerAt(at) => {
                self.pointer = Some(at);
                let slack_px = CLICK_SLACK_POINTS * self.pixels_per_point;
                let from = match self.button {
                    Button::Pressed(start) if start.distance(at) > slack_px => start,
                    Button::Dragging(last) => last,
                    Button::Pressed(_) | Button::Up => return None,
                };
                self.button = Button::Dragging(at);
                return Some(Action::Drag { from, to: at });
            }
            Input::PointerLeft => self.pointer = None,
            Input::Button { is_down: true } => {
                self.button = Button::Pressed(self.pointer?);
                return self.pointer.map(Action::Grab);
            }
            Input::Button { is_down: false } => {
                return match std::mem::take(&mut self.button) {
                    Button::Up => None,
                    Button::Pressed(at) => Some(Action::Click(at)),
                    Button::Dragging(_) => Some(Action::Release),
                };
            }
            Input::MouseMotion(delta) => return Some(Action::Look(delta)),
            Input::ScrollNotches(notches) => return zoom(notches * ZOOM_PER_NOTCH),
            Input::ScrollPoints(points) => {
                let inward = self.continue_flick(points, now);
                return zoom(inward);
            }
            Input::Pinch(growth) => return zoom(growth.ln_1p()),
        }
        None
    }

    /// The logarithm of the zoom that these points add. It depends only on the flick's total.
    fn continue_flick(&mut self, points: f32, now: Instant) -> f32 {
        let goes_on =
            |flick: &Flick| now - flick.last_event < FLICK_GAP && flick.points * points >= 0.0;
        let before = self.flick.filter(goes_on).map_or(0.0, |flick| flick.points);
        self.flick = Some(Flick { points: before + points, last_event: now });
        let zoom_after = |points: f32| {
            let unlimited = points / POINTS_PER_NOTCH * ZOOM_PER_NOTCH;
            MOST_ZOOM_PER_FLICK * (unlimited / MOST_ZOOM_PER_FLICK).tanh()
        };
        zoom_after(before + points) - zoom_after(before)
    }

    /// A key's place comes before its letter, so that moving works in every layout.
    fn press(&mut self, place: KeyCode, letter: Option<char>) -> Option<Command> {
        let applies = |effect: &Effect| matches!(effect, Effect::Shortcut(_)) == self.shortcut;
        let find = |wanted: Key| {
            bindings::all()
                .filter(|(key, _)| *key == wanted)
                .map(|(_, effect)| effect)
                .find(applies)
        };
        match find(Key::At(place)).or_else(|| find(Key::Letter(letter?)))? {
            Effect::Shortcut(Command::Undo) if self.shift => Some(Command::Redo),
            Effect::Press(command) | Effect::Shortcut(command) => Some(command),
            Effect::Held(hold) => {
                self.held.retain(|held| held.0 != place);
                self.held.push((place, hold));
                None
            }
        }
    }
}

/// A pinch can be NaN.
fn zoom(inward: f32) -> Option<Action> {
    inward.is_finite().then(|| Action::Zoom((-inward.clamp(-8.0, 8.0)).exp()))
}
