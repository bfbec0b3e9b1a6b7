//! The list of keys.

use egui::{Align2, RichText};

use super::style::{self, ACCENT};
use crate::viewer::bindings::{Binding, GROUPS};

/// The width that three groups need to stand side by side.
const WIDE: f32 = 900.0;

pub fn show(context: &egui::Context) {
    let room = context.content_rect().size();
    let area = egui::Area::new(egui::Id::unique("help"))
        .anchor(Align2::CENTER_CENTER, [0.0; 2])
        .order(egui::Order::Foreground)
        .fade_in(false);
    area.show(context, |ui| {
        style::card().fill(style::GROUND.to_opaque()).inner_margin(18).show(ui, |ui| {
            ui.set_max_height((room.y - 60.0).max(1.0));
            let groups = |ui: &mut egui::Ui| {
                GROUPS.into_iter().for_each(|(title, bindings)| group(ui, title, bindings))
            };
            egui::ScrollArea::vertical().show(ui, |ui| {
                if room.x >= WIDE { ui.horizontal_top(groups) } else { ui.vertical(groups) }
            });
        });
    });
}

fn group(ui: &mut egui::Ui, title: &str, bindings: &[Binding]) {
    ui.vertical(|ui| {
        ui.heading(title);
        egui::Grid::new(title).spacing([12.0, 3.0]).show(ui, |ui| {
            for binding in bindings {
                ui.label(RichText::new(binding.label()).color(ACCENT));
                ui.label(binding.help);
                ui.end_row();
            }
        });
    });
    ui.add_space(14.0);
}
