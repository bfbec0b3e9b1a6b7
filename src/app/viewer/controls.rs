//! From inputs to actions, by way of what is held down.

use glam::{Vec2, Vec3};
use winit::keyboard::KeyCode;

use super::bindings::{self, Command, Effect, Hold, Key};
use super::input::Input;

/// The logarithm of one wheel notch's zoom.
const ZOOM_PER_NOTCH: f32 = 0.12;
const POINTS_PER_NOTCH: f32 = 30.0;
/// A press that strays no further than this is a click.
const CLICK_SLACK_PX: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Run(Command),
    Grab(Vec2),
    DragTo(Vec2),
    Release,
    Click(Vec2),
    Look(Vec2),
    /// A factor below 1 zooms in.
    Zoom {
        factor: f32,
        toward: Option<Vec2>,
    },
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
    Dragging,
}

#[derive(Debug, Default)]
pub struct Controls {
    held: Vec<(KeyCode, Hold)>,
    shift: bool,
    shortcut: bool,
    pointer: Option<Vec2>,
    button: Button,
}

impl Controls {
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

    pub fn interpret(&mut self, input: Input) -> Option<Action> {
        match input {
            Input::KeyDown { place, letter, is_fresh: true } => {
                return self.press(place, letter).map(Action::Run);
            }
            Input::KeyDown { is_fresh: false, .. } => {}
            Input::KeyUp(place) => self.held.retain(|held| held.0 != place),
            Input::Modifiers { shift, shortcut } => {
                (self.shift, self.shortcut) = (shift, shortcut);
                // macOS reports no releases while Cmd is down.
                self.held.retain(|_| !shortcut);
            }
            // Nor does it once the focus has gone.
            Input::FocusLost => {
                *self = Self { pointer: self.pointer, ..Self::default() };
                return Some(Action::Release);
            }
            Input::PointerAt(at) => {
                self.pointer = Some(at);
                if matches!(self.button, Button::Pressed(start) if start.distance(at) > CLICK_SLACK_PX)
                {
                    self.button = Button::Dragging;
                }
                return matches!(self.button, Button::Dragging).then_some(Action::DragTo(at));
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
                    Button::Dragging => Some(Action::Release),
                };
            }
            Input::MouseMotion(delta) => return Some(Action::Look(delta)),
            Input::ScrollNotches(notches) => return self.zoom(notches * ZOOM_PER_NOTCH),
            Input::ScrollPoints(points) => {
                return self.zoom(points / POINTS_PER_NOTCH * ZOOM_PER_NOTCH);
            }
            Input::Pinch(growth) => return self.zoom(growth.ln_1p()),
        }
        None
    }

    /// A pinch can be NaN.
    fn zoom(&self, inward: f32) -> Option<Action> {
        inward.is_finite().then(|| Action::Zoom {
            factor: (-inward.clamp(-8.0, 8.0)).exp(),
            toward: self.pointer,
        })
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
            Effect::Press(command) | Effect::Shortcut(command) => Some(command),
            Effect::Held(hold) => {
                self.held.retain(|held| held.0 != place);
                self.held.push((place, hold));
                None
            }
        }
    }
}
