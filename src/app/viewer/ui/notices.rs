//! What comes and goes over the sky: a label, progress, and an error.

use std::time::{Duration, Instant};

use egui::{Align2, RichText};
use welkin::Named;
use welkin::sky::Layout;

use super::room::{Card, Kind, Room};
use super::style::{self, BAD, FAINT};
use super::widgets::note;
use crate::viewer::inspect::name_picked;
use crate::viewer::session::{Activity, Session};
use crate::viewer::state::{Label, State};

/// Progress ticks slowly, because on a software driver each frame takes time from the work itself.
/// Work that ends before the first tick is never shown.
const TICK: Duration = Duration::from_millis(400);
const WIDTH: f32 = 600.0;
const BAR_WIDTH: f32 = 180.0;

#[derive(Default)]
pub struct Notices {
    busy_since: Option<Instant>,
    /// When the label that was last logged ends.
    logged: Option<Instant>,
}

impl Notices {
    pub fn log_label(&mut self, state: &State, session: &Session) {
        let ends = state.label.as_ref().map(|(_, ends)| *ends);
        if std::mem::replace(&mut self.logged, ends) != ends
            && let Some(text) = label_text(state, session)
        {
            log::info!("{text}");
        }
    }

    pub fn activity(&mut self, room: &mut Room, session: &Session) {
        let Some(Activity { text, report }) = session.activity() else {
            self.busy_since = None;
            return;
        };
        room.context().request_repaint_after(TICK);
        let elapsed = self.busy_since.get_or_insert_with(Instant::now).elapsed();
        if elapsed < TICK / 2 && session.sky.is_some() {
            return;
        }
        let align =
            if session.sky.is_some() { Align2::RIGHT_BOTTOM } else { Align2::CENTER_CENTER };
        room.show(Card { name: "progress", kind: Kind::Text, align, width: BAR_WIDTH }, |ui| {
            ui.add(egui::Label::new(&text).truncate());
            let seconds = format!("{:.0} s", elapsed.as_secs_f32());
            let Some((stage, share)) = report else {
                note(ui, seconds, FAINT);
                return;
            };
            ui.add(egui::ProgressBar::new(share).desired_height(4.0).fill(style::ACCENT));
            note(ui, format!("{stage}, {:.0}%  ·  {seconds}", 100.0 * share), FAINT);
        });
    }
}

fn label_text(state: &State, session: &Session) -> Option<String> {
    match &state.label.as_ref()?.0 {
        Label::Text(text) => Some(text.clone()),
        Label::Picked => name_picked(state, session.sky.as_ref()?),
    }
}

pub fn label(room: &mut Room, state: &State, session: &Session) {
    if let Some(text) = label_text(state, session) {
        let card =
            Card { name: "label", kind: Kind::Text, align: Align2::CENTER_BOTTOM, width: WIDTH };
        room.show(card, |ui| _ = ui.label(RichText::new(&text).size(14.0)));
    }
}

pub fn failure(room: &mut Room, session: &mut Session) {
    let Some(failure) = &session.failure else { return };
    let (mut is_dismissed, mut chosen) = (false, None);
    let card =
        Card { name: "error", kind: Kind::Controls, align: Align2::CENTER_TOP, width: WIDTH };
    room.show(card, |ui| {
        ui.label(RichText::new(&failure.message).color(BAD));
        ui.horizontal_wrapped(|ui| {
            is_dismissed = ui.button("Dismiss").on_hover_text("Put this away  (Esc)").clicked();
            let Some(source) = &failure.unrecognised else { return };
            ui.weak("or open it as");
            let is_picture = |layout: &&Layout| !matches!(layout, Layout::Faces | Layout::Cube);
            for &layout in Layout::ALL.iter().filter(is_picture) {
                if ui.button(layout.name()).on_hover_text(layout.meaning()).clicked() {
                    chosen.insert(source.clone()).options.from =
                        Some(welkin::sky::Reading::Layout(layout));
                }
            }
        });
    });
    if is_dismissed {
        session.failure = None;
    }
    if let Some(source) = chosen {
        session.open_as(source);
    }
}
