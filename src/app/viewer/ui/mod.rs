//! What egui draws over the sky. It needs no window.

mod help;
mod icons;
mod notices;
mod overlay;
mod painter;
mod panel;
mod readout;
mod room;
mod style;
mod thumbnails;
mod widgets;

use std::time::Duration;

use glam::Vec2;
pub use painter::Painter;
use room::{Kind, Placed, Room};

use super::input::Input;
use super::inspect;
use super::state::State;
use super::workspace::Workspace;

/// In a narrower window, a large card takes the panel's place while it is shown.
const ROOMY_WIDTH: f32 = 680.0;

/// What only the device knows of the sky.
#[derive(Default)]
pub struct SkyFacts {
    /// What the adapter cannot show.
    pub shortfall: Option<String>,
}

/// One frame of the interface.
pub struct Output {
    pub platform: egui::PlatformOutput,
    /// How soon egui wants another, for a tooltip or for progress.
    pub repaint_delay: Duration,
    primitives: Vec<egui::ClippedPrimitive>,
    textures: egui::TexturesDelta,
    pixels_per_point: f32,
}

/// A frame that is never painted has no use for its changes to textures.
impl Drop for Output {
    fn drop(&mut self) {
        self.textures.clear();
    }
}

pub struct Interface {
    pub context: egui::Context,
    /// The cards of the last frame.
    pub placed: Vec<Placed>,
    notices: notices::Notices,
    thumbnails: thumbnails::Thumbnails,
}

impl Interface {
    pub fn new() -> Self {
        let context = egui::Context::default();
        style::apply(&context);
        let (placed, notices, thumbnails) = Default::default();
        Self { context, placed, notices, thumbnails }
    }

    pub fn wants_keys(&self) -> bool {
        self.context.text_edit_focused() || egui::Popup::is_any_open(&self.context)
    }

    pub fn has_controls(&self) -> bool {
        self.placed.iter().any(|placed| placed.card.kind == Kind::Controls)
    }

    /// Whether an input that egui has seen is egui's alone.
    pub fn takes(&self, input: Input, state: &State) -> bool {
        let is_over_controls = state.pointer().is_some_and(|at| self.has_controls_at(at));
        matches!(input, Input::KeyDown { .. }) || (is_over_controls && input.starts_at_pointer())
    }

    /// An open menu takes a click anywhere, to close.
    fn has_controls_at(&self, at_px: Vec2) -> bool {
        let at = egui::pos2(at_px.x, at_px.y) / self.context.pixels_per_point();
        let is_hit =
            |placed: &Placed| placed.card.kind == Kind::Controls && placed.rect.contains(at);
        egui::Popup::is_any_open(&self.context) || self.placed.iter().any(is_hit)
    }

    /// Lays one frame out, and lets its controls change the workspace.
    pub fn run(
        &mut self,
        input: egui::RawInput,
        workspace: &mut Workspace,
        facts: &SkyFacts,
    ) -> Output {
        let context = self.context.clone();
        let output = context.run_ui(input, |ui| self.show(ui, workspace, facts));
        workspace.state.is_control_held = context.egui_is_using_pointer() || self.wants_keys();
        workspace.state.show_adjustments();
        let root = output.viewport_output.get(&egui::ViewportId::ROOT);
        Output {
            platform: output.platform_output,
            repaint_delay: root.map_or(Duration::MAX, |root| root.repaint_delay),
            primitives: context.tessellate(output.shapes, output.pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
        }
    }

    fn show(&mut self, ui: &mut egui::Ui, workspace: &mut Workspace, facts: &SkyFacts) {
        let Workspace { state, session, form, .. } = workspace;
        if let Some(sky) = &session.sky {
            overlay::show(ui.ctx(), state, sky);
        }
        let pointer = state.pointer().filter(|&at| state.shown.panel && !self.has_controls_at(at));
        let probe =
            pointer.zip(session.sky.as_ref()).and_then(|(at, sky)| inspect::probe(sky, state, at));
        let is_cramped = ui.ctx().content_rect().width() < ROOMY_WIDTH;
        let mut room = Room::new(ui);
        self.notices.log_label(state, session);

        if state.shown.help {
            help::show(&mut room);
            self.placed = room.placed;
            return;
        }
        if let Some(sky) = &session.sky
            && state.shown.panel
            && !(is_cramped && session.failure.is_some())
        {
            let mut panel = panel::Panel { state, sky, form, facts, probe: probe.as_ref() };
            room.column("panel", style::PANEL_WIDTH, |ui| panel.show(ui));
        }
        notices::failure(&mut room, session);
        if state.shown.panel {
            self.thumbnails.folder_row(&mut room, session);
        }
        notices::label(&mut room, state, session);
        self.notices.activity(&mut room, session);
        if let Some(sky) = session.sky.as_ref().filter(|_| state.shown.panel) {
            readout::show(&mut room, state, sky, probe.as_ref());
        }
        self.placed = room.placed;
    }
}
