//! What comes and goes over the sky: a label, progress, and an error.

use std::time::{Duration, Instant};

use egui::{Align2, RichText};

use super::style::{self, BAD, MARGIN};
use crate::viewer::inspect::name_picked;
use crate::viewer::session::{Failure, Session};
use crate::viewer::state::{Label, State};
use welkin::Named;
use welkin::sky::Layout;

/// Progress ticks slowly, because on a software driver each frame takes time from the work itself.
const TICK: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Notices {
    busy_since: Option<Instant>,
    /// Each label is logged once.
    logged: Option<Instant>,
}

/// A card in a corner that the pointer passes through.
pub fn floating(name: &str, corner: Align2) -> egui::Area {
    egui::Area::new(egui::Id::unique(name))
        .anchor(corner, -corner.to_sign() * MARGIN)
        .interactable(false)
        .fade_in(false)
}

impl Notices {
    pub fn show(&mut self, context: &egui::Context, state: &State, session: &mut Session) {
        let width = (context.content_rect().width() - 4.0 * MARGIN - 24.0).clamp(1.0, 640.0);
        let card = |area: egui::Area, content: &mut dyn FnMut(&mut egui::Ui)| {
            area.order(egui::Order::Foreground).show(context, |ui| {
                ui.set_max_width(width);
                style::card().show(ui, content)
            });
        };

        let label = state.label.as_ref().and_then(|(label, ends)| match label {
            Label::Text(text) => Some((text.clone(), *ends)),
            Label::Picked => Some((name_picked(state, session.sky.as_ref()?)?, *ends)),
        });
        if let Some((text, ends)) = &label
            && self.logged.replace(*ends) != Some(*ends)
        {
            log::info!("{text}");
        }
        if session.error.is_some() {
            card(floating("error", Align2::CENTER_CENTER).interactable(true), &mut |ui| {
                failure(ui, session)
            });
        }
        if let Some((text, _)) = label {
            card(floating("label", Align2::CENTER_BOTTOM), &mut |ui| drop(ui.heading(&text)));
        }

        let activity = session.activity();
        self.busy_since = activity.as_ref().map(|_| self.busy_since.unwrap_or_else(Instant::now));
        if let Some((activity, since)) = activity.zip(self.busy_since) {
            let text = format!("{activity}…  {:.1} s", since.elapsed().as_secs_f32());
            card(floating("activity", Align2::RIGHT_BOTTOM), &mut |ui| drop(ui.label(&text)));
            context.request_repaint_after(TICK);
        }
    }
}

fn failure(ui: &mut egui::Ui, session: &mut Session) {
    let Some(Failure { message, unrecognised }) = &session.error else { return };
    ui.label(RichText::new(message).color(BAD));
    let unrecognised = unrecognised.clone();
    ui.horizontal_wrapped(|ui| {
        session.error.take_if(|_| ui.button("Dismiss").clicked());
        let Some(source) = unrecognised else { return };
        ui.weak("or open it as");
        for &layout in
            Layout::ALL.iter().filter(|layout| !matches!(layout, Layout::Faces | Layout::Cube))
        {
            if ui.button(layout.name()).clicked() {
                session.open_as(source.clone(), layout);
            }
        }
    });
}
