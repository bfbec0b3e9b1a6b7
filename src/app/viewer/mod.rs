//! The window. Data flows one way:
//!
//! ```text
//! window event → Input → Action → State → frame
//!                                   └→ Errand → worker thread → Message → Session
//! ```
//!
//! Everything up to `State` needs no window, so tests replay event sequences through it.

mod app;
mod bindings;
mod controls;
mod dialogs;
mod export;
mod graphics;
mod input;
mod inspect;
mod loader;
mod screen;
mod session;
mod state;
mod steering;
#[cfg(test)]
mod tests;
mod ui;
mod watch;

use anyhow::{Result, anyhow};
use winit::event_loop::EventLoop;

use crate::args::{SkyArgs, ViewArgs};

/// Opens the window and returns when it closes. `note` is told what loading the first sky found.
pub fn run(sky: SkyArgs, view: &ViewArgs, note: fn(&str)) -> Result<()> {
    let event_loop = EventLoop::with_user_event().build().map_err(|cause| {
        log::info!("{cause}");
        anyhow!("cannot open a window: no display answered (check DISPLAY or WAYLAND_DISPLAY); `welkin render -o view.png` needs none")
    })?;
    let proxy = event_loop.create_proxy();
    // Sending fails only once the window has closed, when nobody waits for the message.
    let post = session::Post::new(move |message| drop(proxy.send_event(message)));
    let mut app = app::App::new(sky, view, post, note);
    event_loop.run_app(&mut app)?;
    app.finish()
}
