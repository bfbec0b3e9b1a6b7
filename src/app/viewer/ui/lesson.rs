//! What M teaches: the texture that is really being sampled, and how the shader finds its way in it.

use egui::{Align2, Color32, FontId, Rect, RichText, Sense, Ui, pos2, vec2};
use welkin::cube::Face;
use welkin::{Mode, Named};

use super::painter::CHART;
use super::room::{Card, Kind, Room};
use super::style::{CARD, FAINT, TEXT};
use super::widgets::note;
use super::{SkyFacts, TextureChart};

const CARD_WIDTH: f32 = 290.0;
/// The tallest that the strip is drawn, in its own card and in the panel.
const CARD_HEIGHT: f32 = 360.0;
pub const PANEL_HEIGHT: f32 = 240.0;
/// The share of the width that the texture may take. The words have the rest.
const MOST_OF_WIDTH: f32 = 0.5;

pub fn title(mode: Mode) -> String {
    format!("{mode} skybox")
}

fn sentence(mode: Mode) -> &'static str {
    match mode {
        Mode::Strip => {
            "Each corner of the box carries a place in one tall 2D texture, and the shader samples between them."
        }
        Mode::Cube => {
            "The shader gives the GPU a direction, and the GPU picks one of a cube texture's six layers."
        }
    }
}

fn key(mode: Mode) -> &'static str {
    match mode {
        Mode::Strip => {
            "The bright part is in view. Each face has a border, here orange, copied from its neighbours on the \
             cube, and the mip levels stand beside it."
        }
        Mode::Cube => "The bright part is in view.",
    }
}

/// Returns the size in points at which the texture is shown, if it is.
pub fn card(room: &mut Room, mode: Mode, facts: &SkyFacts) -> Option<egui::Vec2> {
    let (chart, space) = (facts.chart.as_ref()?, room.space());
    let mut size = None;
    let card =
        Card { name: "lesson", kind: Kind::Text, align: Align2::RIGHT_TOP, width: CARD_WIDTH };
    room.show(card, |ui| size = Some(show(ui, mode, chart, space.y.min(CARD_HEIGHT))));
    size
}

/// Takes at most `height`, and returns the size of the texture.
pub fn show(ui: &mut Ui, mode: Mode, chart: &TextureChart, height: f32) -> egui::Vec2 {
    let size =
        vec2(chart.aspect, 1.0) * height.min(MOST_OF_WIDTH * ui.available_width() / chart.aspect);
    ui.horizontal_top(|ui| {
        picture(ui, chart, size);
        ui.add_space(6.0);
        ui.vertical(|ui| {
            ui.heading(title(mode));
            ui.add(egui::Label::new(RichText::new(sentence(mode)).color(TEXT)).wrap());
            note(ui, key(mode), FAINT);
        });
    });
    size
}

fn picture(ui: &mut Ui, chart: &TextureChart, size: egui::Vec2) {
    let (rect, _) = ui.allocate_exact_size(size.floor(), Sense::hover());
    let painter = ui.painter();
    painter.image(CHART, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    for (face, [top_left, _]) in Face::ALL.iter().zip(chart.faces) {
        let corner = rect.lerp_inside(vec2(top_left.x, top_left.y)) + vec2(4.0, 3.0);
        let name = painter.layout_no_wrap(face.to_string(), FontId::proportional(10.5), TEXT);
        painter.rect_filled(
            Rect::from_min_size(corner, name.size()).expand2(vec2(2.0, 0.0)),
            3,
            CARD,
        );
        painter.galley(corner, name, TEXT);
    }
}
