//! The corner opposite the panel: what the colours mean, the sky under the pointer, and the picked point.

use egui::{Align2, Color32, FontId, Rect, Sense, Ui, pos2, vec2};
use welkin::cube::Edge;
use welkin::view::{Shading, false_color};

use super::room::{Card, Kind, Room};
use super::style::FAINT;
use super::widgets::{facts, note};
use crate::viewer::inspect::{self, Probe};
use crate::viewer::session::OpenSky;
use crate::viewer::state::{State, Tab};

const WIDTH: f32 = 232.0;
/// False colour has a band for each stop, out to this many from middle grey.
const FALSE_COLOR_STOPS: i32 = 9;

pub fn show(room: &mut Room, state: &State, sky: &OpenSky, probe: Option<&Probe>) {
    let width = WIDTH.min(room.space().x);
    let mut card = |name, content: &dyn Fn(&mut Ui)| {
        room.show(Card { name, kind: Kind::Text, align: Align2::RIGHT_TOP, width }, |ui| {
            ui.set_width(width);
            content(ui);
        });
    };
    match state.view.sky.shading {
        Shading::FalseColor => card("legend", &false_color_legend),
        Shading::Clipped => card("legend", &|ui| {
            let text = "Red stripes are at or above white, and blue ones are black. \
                        Rings mark texels that were cleaned on loading.";
            note(ui, text, FAINT);
        }),
        Shading::Texture | Shading::VertexColors => {}
    }
    if state.shown.seams {
        card("seams", &|ui| _ = note(ui, worst_seam(sky), FAINT));
    }
    if let Some((name, spaces)) = inspect::name_picked(state, sky).zip(inspect::spaces(state))
        && state.shown.spaces
    {
        card("spaces", &|ui| {
            ui.label(&name);
            facts(ui, &spaces);
        });
    }
    if let Some(probe) = probe {
        // The Inspect tab is for those who want every figure.
        let count = if state.shown.tab == Tab::Inspect { usize::MAX } else { 3 };
        let rows = probe.rows.iter().take(count).cloned().collect();
        card("probe", &|ui| facts(ui, &rows));
    }
}

fn false_color_legend(ui: &mut Ui) {
    note(ui, "Stops from 18% grey", FAINT);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 28.0), Sense::hover());
    let band_width = rect.width() / (2 * FALSE_COLOR_STOPS + 1) as f32;
    for stops in -FALSE_COLOR_STOPS..=FALSE_COLOR_STOPS {
        let left = rect.left() + (stops + FALSE_COLOR_STOPS) as f32 * band_width;
        let band = Rect::from_min_size(pos2(left, rect.top()), vec2(band_width, 14.0));
        let [red, green, blue] = false_color(stops as f32).to_array();
        let color = Color32::from(egui::Rgba::from_rgb(red, green, blue));
        ui.painter().rect_filled(band, 0, color);
        if stops % 3 == 0 {
            let text = if stops == 0 { "0".into() } else { format!("{stops:+}") };
            let at = pos2(band.center().x, rect.bottom());
            ui.painter().text(at, Align2::CENTER_BOTTOM, text, FontId::proportional(10.5), FAINT);
        }
    }
}

fn worst_seam(sky: &OpenSky) -> String {
    let seams =
        Edge::all().iter().map(|&edge| (edge, sky.prepared.seams.at(edge, &Default::default())));
    let worst = seams.max_by(|a, b| a.1.severity().total_cmp(&b.1.severity()));
    let verdict = worst.map(|(edge, seam)| {
        let verdict = if seam.joins() { "joins" } else { "does not join" };
        format!(" The worst is {edge}, at {:.1}, which {verdict}.", seam.step)
    });
    format!("Each edge shows its step in 8-bit levels.{}", verdict.unwrap_or_default())
}
