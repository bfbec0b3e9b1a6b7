//! What egui draws over the sky.

mod export;
mod help;
mod notices;
mod overlay;
mod painter;
mod panel;
mod readout;
mod style;
mod widgets;

use std::time::Instant;

use painter::{Drawing, Painter};
use winit::event::WindowEvent;
use winit::window::Window;

use super::input::Input;
use super::session::Session;
use super::state::State;
use welkin::Gpu;

pub struct Ui {
    pub painter: Painter,
    /// When egui next wants to be drawn, for an animation or a tooltip.
    pub next_frame: Option<Instant>,
    context: egui::Context,
    platform: egui_winit::State,
    notices: notices::Notices,
}

impl Ui {
    pub fn new(window: &Window, gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let context = egui::Context::default();
        style::apply(&context);
        let largest_texture = gpu.device.limits().max_texture_dimension_2d.min(2048) as usize;
        let platform = egui_winit::State::new(
            context.clone(),
            egui::ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            Some(largest_texture),
        );
        Self {
            painter: Painter::new(gpu, format),
            next_frame: None,
            context,
            platform,
            notices: Default::default(),
        }
    }

    /// Shows egui an event. True if it is the panel's alone.
    pub fn offer(
        &mut self,
        window: &Window,
        event: &WindowEvent,
        input: Option<Input>,
        state: &State,
    ) -> bool {
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
        // egui would take Tab and the arrows for itself, so it has keys only for a text field or a menu.
        let has_menu = egui::Popup::is_any_open(&self.context);
        let is_typing = self.context.text_edit_focused() || has_menu;
        let is_ours = if is_key {
            !is_typing
        } else {
            state.mouse_look
                && matches!(event, WindowEvent::CursorMoved { .. } | WindowEvent::MouseInput { .. })
        };
        if is_ours {
            return false;
        }
        let _ = self.platform.on_window_event(window, event);
        let is_over_panel = has_menu || state.pointer().is_some_and(|at| covers(&self.context, at));
        input.is_some_and(|input| {
            matches!(input, Input::KeyDown { .. }) || (is_over_panel && input.starts_at_pointer())
        })
    }

    pub fn copy(&mut self, text: String) {
        log::info!("copied: {text}");
        self.platform.set_clipboard_text(text);
    }

    /// Lays one frame out, and lets the panel change the state. `shortfall` says what the adapter cannot show.
    pub fn run(
        &mut self,
        window: &Window,
        state: &mut State,
        session: &mut Session,
        shortfall: Option<String>,
    ) -> Drawing {
        let started = Instant::now();
        let output = self.context.run_ui(self.platform.take_egui_input(window), |ui| {
            let context = ui.ctx();
            if let Some(sky) = &session.sky {
                overlay::show(context, state, sky);
            }
            if state.shown.panel {
                panel::show(context, state, session, shortfall.as_deref());
            }
            if state.shown.help {
                help::show(context);
            }
            self.notices.show(context, state, session);
        });
        self.platform.handle_platform_output(window, output.platform_output);
        self.next_frame = output
            .viewport_output
            .get(&egui::ViewportId::ROOT)
            .and_then(|root| started.checked_add(root.repaint_delay));
        let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
        let drawing = self.painter.prepare(
            &primitives,
            output.textures_delta,
            output.pixels_per_point,
            state.size_px,
        );
        log::debug!("panel took {} µs", started.elapsed().as_micros());
        drawing
    }
}

/// Whether the panel or a menu lies at a position in physical pixels.
fn covers(context: &egui::Context, at: glam::Vec2) -> bool {
    context
        .layer_id_at(egui::pos2(at.x, at.y) / context.pixels_per_point())
        .is_some_and(|layer| layer.order != egui::Order::Background)
}
