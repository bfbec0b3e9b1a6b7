//! The window. Data flows one way:
//!
//! ```text
//! window event → Input → Action → State ─────────────────────→ frame
//!                                   └→ Session → worker threads ─┘
//! ```
//!
//! Only `window` needs a display. Tests replay events through the rest, and draw it to textures.

mod bindings;
mod compositor;
mod controls;
mod daylight;
mod export;
mod history;
mod input;
mod inspect;
mod session;
mod state;
mod steering;
mod still;
#[cfg(test)]
mod tests;
mod ui;
mod window;
mod workspace;

use anyhow::{Result, anyhow};
use winit::event_loop::EventLoop;

use crate::args::{SkyArgs, ViewArgs};
use session::Waker;
use workspace::Workspace;

/// Opens the window and returns when it closes. `note` is told what loading the first sky found.
pub fn run(sky: SkyArgs, view: &ViewArgs, note: fn(&str)) -> Result<()> {
    let event_loop = EventLoop::new().map_err(|cause| {
        log::info!("{cause}");
        anyhow!(
            "cannot open a window: no display answered (check DISPLAY or WAYLAND_DISPLAY); \
             `welkin render -o view.png` needs none"
        )
    })?;
    let proxy = event_loop.create_proxy();
    // Sending fails only once the window has closed, when nobody waits for the news.
    let waker = Waker::new(move || _ = proxy.send_event(()));
    let mut app = window::App::new(Workspace::new(sky, view, &waker, note), &waker);
    event_loop.run_app(&mut app)?;
    app.finish()
}
