//! The list of keys.

use egui::{Align2, RichText};

use super::room::{Card, Kind, Room};
use super::style::ACCENT;
use crate::viewer::bindings::{Binding, GROUPS};

/// The width that three groups need to stand side by side.
const WIDE: f32 = 940.0;

pub fn show(room: &mut Room) {
    let is_wide = room.space().x >= WIDE;
    let width = f32::INFINITY;
    room.show(
        Card { name: "keys", kind: Kind::Controls, align: Align2::CENTER_CENTER, width },
        |ui| {
            let groups = |ui: &mut egui::Ui| {
                GROUPS.into_iter().for_each(|(title, bindings)| group(ui, title, bindings));
            };
            if is_wide {
                ui.horizontal_top(groups);
            } else {
                groups(ui);
            }
        },
    );
}

fn group(ui: &mut egui::Ui, title: &str, bindings: &[Binding]) {
    egui::Frame::new().inner_margin(8).show(ui, |ui| {
        ui.vertical(|ui| {
            ui.heading(title);
            // No line wraps, so two columns of lines stay level with each other.
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            ui.horizontal_top(|ui| {
                ui.vertical(|ui| {
                    for binding in bindings {
                        ui.label(RichText::new(binding.label()).color(ACCENT));
                    }
                });
                ui.add_space(6.0);
                ui.vertical(|ui| {
                    for binding in bindings {
                        ui.label(binding.help);
                    }
                });
            });
        });
    });
}
