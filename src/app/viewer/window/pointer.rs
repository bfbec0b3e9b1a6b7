//! Capturing the pointer for mouse look.

use winit::dpi::PhysicalPosition;
use winit::window::{CursorGrabMode, Window};

/// What a window can do with its pointer. A test stands in for each platform.
trait Pointer {
    fn centre(&mut self);
    /// False if the platform refuses.
    fn grab(&mut self, mode: CursorGrabMode) -> bool;
}

impl Pointer for &Window {
    fn centre(&mut self) {
        let size = self.inner_size();
        _ = self.set_cursor_position(PhysicalPosition::new(size.width / 2, size.height / 2));
    }

    fn grab(&mut self, mode: CursorGrabMode) -> bool {
        self.set_cursor_grab(mode).is_ok()
    }
}

pub fn set_captured(mut window: &Window, is_captured: bool) {
    if is_captured {
        capture(&mut window);
    } else {
        window.grab(CursorGrabMode::None);
    }
    window.set_cursor_visible(!is_captured);
}

/// macOS freezes the pointer where it is, which may be over another program, and moving it undoes
/// the lock. So it is centred first. X11 can only confine it, and mouse look works even with neither.
fn capture(pointer: &mut impl Pointer) {
    pointer.centre();
    if !pointer.grab(CursorGrabMode::Locked) && !pointer.grab(CursorGrabMode::Confined) {
        log::info!("the pointer could not be held");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Platform {
        offers: CursorGrabMode,
        held: CursorGrabMode,
        is_centred: bool,
    }

    impl Pointer for Platform {
        fn centre(&mut self) {
            self.is_centred = true;
            self.held = CursorGrabMode::None;
        }

        fn grab(&mut self, mode: CursorGrabMode) -> bool {
            if mode == self.offers {
                self.held = mode;
            }
            mode == self.offers
        }
    }

    #[test]
    fn the_pointer_is_centred_and_then_held_in_whichever_way_is_offered() {
        for offers in [CursorGrabMode::Locked, CursorGrabMode::Confined, CursorGrabMode::None] {
            let mut platform = Platform { offers, held: CursorGrabMode::None, is_centred: false };
            capture(&mut platform);
            assert!(platform.is_centred && platform.held == offers);
        }
    }
}
