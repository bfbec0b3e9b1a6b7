//! A window's surface, device and interface. They are made together, and again if the device is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use welkin::GpuError;
use winit::event::WindowEvent;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::screen::{Acquired, Screen};
use crate::viewer::compositor::Compositor;
use crate::viewer::input::Input;
use crate::viewer::state::State;
use crate::viewer::ui::Interface;
use crate::viewer::workspace::Workspace;

/// How long to leave a surface that was not ready.
const RETRY: Duration = Duration::from_millis(16);

pub struct Graphics {
    pub compositor: Compositor,
    pub screen: Screen,
    /// When the next frame is due, if nothing happens before.
    pub next_frame: Option<Instant>,
    interface: Interface,
    platform: egui_winit::State,
}

impl Graphics {
    pub fn new(window: &Arc<Window>, display: &OwnedDisplayHandle) -> Result<Self, GpuError> {
        let (screen, gpu) = Screen::open(window, display)?;
        let interface = Interface::new();
        let platform = egui_winit::State::new(
            interface.context.clone(),
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            None,
        );
        Ok(Self { compositor: Compositor::new(gpu), screen, next_frame: None, interface, platform })
    }

    /// Shows the interface an event. True if it is the interface's alone.
    pub fn offer(
        &mut self,
        window: &Window,
        event: &WindowEvent,
        input: Option<Input>,
        state: &State,
    ) -> bool {
        let is_for_the_view = match event {
            // egui would take Tab and the arrows, so it has keys only for a text field or a menu.
            WindowEvent::KeyboardInput { event, .. } => {
                event.state.is_pressed() && !self.interface.wants_keys()
            }
            WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. } => state.mouse_look,
            _ => false,
        };
        if is_for_the_view {
            return false;
        }
        _ = self.platform.on_window_event(window, event);
        input.is_some_and(|input| self.interface.takes(input, state))
    }

    /// Whether a pointer that only hovers could change the picture.
    pub fn follows_pointer(&self) -> bool {
        self.interface.has_controls()
    }

    pub fn copy(&mut self, text: String) {
        log::info!("copied: {text}");
        self.platform.set_clipboard_text(text);
    }

    /// `reveal` is called when the frame is ready to be presented.
    pub fn draw(
        &mut self,
        window: &Window,
        workspace: &mut Workspace,
        reveal: impl FnOnce(),
    ) -> Result<(), GpuError> {
        let now = Instant::now();
        self.next_frame = None;
        workspace.state.advance(now);
        let frame = match self.screen.acquire(workspace.state.size_px.as_uvec2().into())? {
            Acquired::Frame(frame) => frame,
            not_now => {
                self.next_frame = matches!(not_now, Acquired::Later).then_some(now + RETRY);
                // A window that stayed hidden would never be told that it can draw.
                reveal();
                return Ok(());
            }
        };
        self.compositor.follow(workspace);
        let facts = self.compositor.facts(&workspace.state.view);
        let laying_out = Instant::now();
        let mut output =
            self.interface.run(self.platform.take_egui_input(window), workspace, &facts);
        log::debug!("panel took {} µs", laying_out.elapsed().as_micros());
        self.platform.handle_platform_output(window, std::mem::take(&mut output.platform));
        let repaint = now.checked_add(output.repaint_delay);

        let state = &workspace.state;
        self.compositor.draw(&frame.texture, self.screen.range.headroom, workspace, output)?;
        reveal();
        window.pre_present_notify();
        self.compositor.gpu.queue.present(frame);
        if workspace.session.sky.is_some() {
            log::debug!("frame drawn");
        }
        self.next_frame = [state.next_frame(), repaint, self.compositor.next_refinement(workspace)]
            .into_iter()
            .flatten()
            .min();
        self.compositor.gpu.check()
    }
}
