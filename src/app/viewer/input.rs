//! Window events, cut down to plain data that a test can make too.

use glam::Vec2;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// Positions are physical pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    KeyDown {
        place: KeyCode,
        letter: Option<char>,
        /// Neither a repeat, nor made up for a key that was down when the window gained focus.
        is_fresh: bool,
    },
    KeyUp(KeyCode),
    Modifiers {
        shift: bool,
        alt: bool,
        shortcut: bool,
    },
    FocusLost,
    PointerAt(Vec2),
    PointerLeft,
    Button {
        is_down: bool,
    },
    /// The mouse's own motion, which goes on when the pointer is held still.
    MouseMotion(Vec2),
    ScrollNotches(f32),
    /// In points, so that a trackpad feels the same at any scale factor.
    ScrollPoints(f32),
    Pinch(f32),
}

impl Input {
    pub fn from_event(event: &WindowEvent, scale_factor: f64) -> Option<Self> {
        Some(match event {
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                Self::from_key(event, *is_synthetic)?
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                Self::Modifiers {
                    shift: held.shift_key(),
                    alt: held.alt_key(),
                    shortcut: held.super_key()
                        || (held.control_key() && !cfg!(target_os = "macos")),
                }
            }
            WindowEvent::Focused(false) => Self::FocusLost,
            WindowEvent::CursorMoved { position, .. } => {
                Self::PointerAt(Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::CursorLeft { .. } => Self::PointerLeft,
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => {
                Self::Button { is_down: state.is_pressed() }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                Self::ScrollNotches(*notches)
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                Self::ScrollPoints((pixels.y / scale_factor) as f32)
            }
            WindowEvent::PinchGesture { delta, .. } => Self::Pinch(*delta as f32),
            _ => return None,
        })
    }

    fn from_key(event: &KeyEvent, is_synthetic: bool) -> Option<Self> {
        let PhysicalKey::Code(place) = event.physical_key else { return None };
        if !event.state.is_pressed() {
            return Some(Self::KeyUp(place));
        }
        // A layout with no Latin letters falls back on the letter that the place is named for.
        let typed =
            event.logical_key.to_text().and_then(|text| text.chars().next()).filter(char::is_ascii);
        let letter = typed.or_else(|| format!("{place:?}").strip_prefix("Key")?.chars().next());
        Some(Self::KeyDown {
            place,
            letter: letter.map(|letter| letter.to_ascii_lowercase()),
            is_fresh: !event.repeat && !is_synthetic,
        })
    }

    /// Whether it starts something at the pointer, and so is the panel's when the pointer is there.
    pub fn starts_at_pointer(self) -> bool {
        matches!(
            self,
            Self::Button { is_down: true }
                | Self::ScrollNotches(_)
                | Self::ScrollPoints(_)
                | Self::Pinch(_)
        )
    }
}
