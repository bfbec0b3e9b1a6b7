//! What egui draws over the sky. It needs no window.

mod help;
mod icons;
mod lesson;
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
pub use painter::{Painter, flat_texture};
use room::{Kind, Placed, Room};
use welkin::render::TextureChart;

use super::input::Input;
use super::inspect;
use super::state::{Label, State, Tab};
use super::workspace::Workspace;

/// In a narrower window, a large card takes the panel's place while it is shown.
const ROOMY_WIDTH: f32 = 680.0;

/// What only the device knows of the sky.
#[derive(Default)]
pub struct SkyFacts {
    /// What the adapter cannot show.
    pub shortfall: Option<String>,
    /// How the texture that the skybox samples is laid out.
    pub chart: Option<TextureChart>,
}

/// One frame of the interface.
pub struct Output {
    pub platform: egui::PlatformOutput,
    /// How soon egui wants another, for a tooltip or for progress.
    pub repaint_delay: Duration,
    /// The size at which the picture of that texture is shown, if it is.
    pub chart_size_px: Option<[u32; 2]>,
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
        let mut chart_size = None;
        let output = context.run_ui(input, |ui| chart_size = self.show(ui, workspace, facts));
        let pixels = |points: f32| (points.floor() * output.pixels_per_point).max(1.0) as u32;
        workspace.state.is_control_held = context.egui_is_using_pointer() || self.wants_keys();
        workspace.state.show_adjustments();
        let root = output.viewport_output.get(&egui::ViewportId::ROOT);
        Output {
            chart_size_px: chart_size.map(|size| [pixels(size.x), pixels(size.y)]),
            platform: output.platform_output,
            repaint_delay: root.map_or(Duration::MAX, |root| root.repaint_delay),
            primitives: context.tessellate(output.shapes, output.pixels_per_point),
            textures: output.textures_delta,
            pixels_per_point: output.pixels_per_point,
        }
    }

    /// Returns the size of the picture of the skybox's texture, if that is shown.
    fn show(
        &mut self,
        ui: &mut egui::Ui,
        workspace: &mut Workspace,
        facts: &SkyFacts,
    ) -> Option<egui::Vec2> {
        let activity = workspace.activity();
        let Workspace { state, session, form, preview, .. } = workspace;
        let exported = preview.exported.as_ref().filter(|_| state.export_viewing_ev.is_some());
        let shown = exported.map(|exported| &exported.sky).or(session.sky.as_ref());
        let pointer = state.pointer().filter(|&at| !self.has_controls_at(at));
        if let Some(sky) = shown {
            overlay::show(ui.ctx(), state, sky, pointer);
        }
        let probe = pointer.zip(shown).filter(|_| state.shown.panel);
        let probe = probe.and_then(|(at, sky)| inspect::probe(sky, state, at));
        let label = notices::label_text(state, shown, exported.map(|exported| &exported.caption));
        self.notices.log_label(state, label.as_deref());

        let is_cramped = ui.ctx().content_rect().width() < ROOMY_WIDTH;
        let mut room = Room::new(ui);
        if state.shown.help {
            help::show(&mut room);
            self.placed = room.placed;
            return None;
        }
        let is_learning = state.shown.panel && state.shown.tab == Tab::Learn;
        let has_lesson = matches!(state.label, Some((Label::Lesson, _))) && !is_learning;
        let mut chart_size = None;
        if let Some((sky, shown)) = session.sky.as_ref().zip(shown)
            && state.shown.panel
            && !(is_cramped && (session.failure.is_some() || has_lesson))
        {
            let (histogram, probe) = (&shown.prepared.histogram, probe.as_ref());
            let mut panel = panel::Panel {
                model: session.model.path(),
                state,
                sky,
                form,
                facts,
                histogram,
                probe,
                chart_size: &mut chart_size,
            };
            room.column("panel", style::PANEL_WIDTH, |ui| panel.show(ui));
        }
        let mut click = notices::failure(&mut room, session.failure.as_ref(), &mut self.thumbnails);
        if has_lesson {
            chart_size =
                chart_size.or(lesson::card(&mut room, state.view.sky.sampled_mode(), facts));
        }
        if state.shown.panel {
            click = click
                .or(self.thumbnails.folder_row(&mut room, &session.folder).map(Click::Neighbour));
        }
        if let Some(text) = label.filter(|_| !has_lesson) {
            notices::label(&mut room, &text);
        }
        self.notices.activity(&mut room, activity, shown.is_some());
        if let Some(sky) = shown.filter(|_| state.shown.panel) {
            readout::show(&mut room, state, sky, probe.as_ref());
        }
        self.placed = room.placed;
        match click {
            Some(Click::Dismiss) => session.failure = None,
            Some(Click::Reading(source)) => session.open_as(*source),
            Some(Click::Neighbour(path)) => session.open_neighbour(path),
            None => {}
        }
        chart_size
    }
}

/// What was clicked on a card that shows part of the session.
enum Click {
    Dismiss,
    Reading(Box<crate::args::SkyArgs>),
    Neighbour(std::path::PathBuf),
}
