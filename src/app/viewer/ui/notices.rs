//! What comes and goes over the sky: a label, progress, and an error.

use std::time::{Duration, Instant};

use egui::{Align2, RichText};

use super::Click;
use super::room::{Card, Kind, Room};
use super::style::{self, BAD, FAINT};
use super::thumbnails::Thumbnails;
use super::widgets::note;
use crate::viewer::inspect::name_picked;
use crate::viewer::session::{Activity, Failure, OpenSky};
use crate::viewer::state::{Label, State};

/// Progress ticks slowly, because on a software driver each frame takes time from the work itself.
/// Work that ends before the first tick is never shown.
const TICK: Duration = Duration::from_millis(400);
const WIDTH: f32 = 600.0;
/// Three offers stand side by side.
const OFFER_WIDTH: f32 = 196.0;
const BAR_WIDTH: f32 = 180.0;

#[derive(Default)]
pub struct Notices {
    busy_since: Option<Instant>,
    /// When the label that was last logged ends.
    logged: Option<Instant>,
}

impl Notices {
    pub fn log_label(&mut self, state: &State, text: Option<&str>) {
        let ends = state.label.as_ref().map(|(_, ends)| *ends);
        if std::mem::replace(&mut self.logged, ends) != ends
            && let Some(text) = text.filter(|_| ends.is_some())
        {
            log::info!("{text}");
        }
    }

    pub fn activity(&mut self, room: &mut Room, activity: Option<Activity>, has_sky: bool) {
        let Some(Activity { text, report }) = activity else {
            self.busy_since = None;
            return;
        };
        room.context().request_repaint_after(TICK);
        let elapsed = self.busy_since.get_or_insert_with(Instant::now).elapsed();
        if elapsed < TICK / 2 && has_sky {
            return;
        }
        let align = if has_sky { Align2::RIGHT_BOTTOM } else { Align2::CENTER_CENTER };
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

/// The label or, when there is none, a line that stays while a tool or an export is in use.
pub fn label_text(state: &State, sky: Option<&OpenSky>, export: Option<&String>) -> Option<String> {
    match state.label.as_ref().map(|(label, _)| label) {
        Some(Label::Text(text)) => Some(text.clone()),
        Some(Label::Picked) => name_picked(state, sky?),
        Some(Label::Lesson) => Some(super::lesson::title(state.view.sky.mode)),
        None if sky.is_none() => Some("Drop a sky on this window to open it.".into()),
        None => {
            let export = export.map(|caption| format!("Showing the export: {caption}"));
            state.tool.instruction().map(String::from).or(export)
        }
    }
}

pub fn label(room: &mut Room, text: &str) {
    let card = Card { name: "label", kind: Kind::Text, align: Align2::CENTER_BOTTOM, width: WIDTH };
    room.show(card, |ui| _ = ui.label(RichText::new(text).size(14.0)));
}

pub fn failure(
    room: &mut Room,
    failure: Option<&Failure>,
    thumbnails: &mut Thumbnails,
) -> Option<Click> {
    let (failure, mut click) = (failure?, None);
    let card =
        Card { name: "error", kind: Kind::Controls, align: Align2::CENTER_TOP, width: WIDTH };
    room.show(card, |ui| {
        let color = if failure.offers.is_empty() { BAD } else { style::CAUTION };
        ui.label(RichText::new(&failure.message).color(color));
        if !failure.offers.is_empty() {
            note(ui, "Here is each way to read it as a panorama, likeliest first. Click the one that looks right.", FAINT);
            ui.horizontal_wrapped(|ui| {
                for offer in &failure.offers {
                    let tile = thumbnails.tile(ui, OFFER_WIDTH, offer.preview.as_ref(), &offer.name, false);
                    if tile.on_hover_text(format!("Open it as {}", offer.name)).clicked() {
                        click = Some(Click::Reading(offer.source.clone().into()));
                    }
                }
            });
        }
        if ui.button("Dismiss").on_hover_text("Put this away  (Esc)").clicked() {
            click = Some(Click::Dismiss);
        }
    });
    click
}
