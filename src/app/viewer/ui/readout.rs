//! The corner opposite the panel: the picked point, the sky under the pointer, and what overlays mean.

use egui::{Align2, RichText};

use super::style::{self, WIDTH};
use super::widgets::facts;
use crate::viewer::inspect;
use crate::viewer::loader::Opened;
use crate::viewer::state::State;
use welkin::cube::Edge;
use welkin::view::Shading;

pub fn show(context: &egui::Context, state: &State, sky: &Opened) {
    let pointer = state.pointer().filter(|&at| !super::covers(context, at));
    let probe = pointer.and_then(|at| inspect::probe(sky, &state.view, at, state.size_px));
    let picked = inspect::name_picked(state, sky).zip(inspect::spaces(state));
    let legends = legends(state, sky);
    if probe.is_none() && picked.is_none() && legends.is_empty() {
        return;
    }
    let has_room = context.content_rect().width() > 2.5 * WIDTH;
    super::notices::floating(
        "readout",
        if has_room { Align2::RIGHT_TOP } else { Align2::RIGHT_BOTTOM },
    )
    .show(context, |ui| {
        style::card().show(ui, |ui| {
            ui.set_width(WIDTH);
            for legend in legends {
                ui.label(RichText::new(legend).small());
            }
            if let Some((name, spaces)) = picked {
                ui.label(name);
                facts(ui, spaces);
            }
            if let Some(probe) = probe {
                ui.label(if state.view.roughness.is_some() {
                    "Sharp sky under the pointer"
                } else {
                    "Sky under the pointer"
                });
                facts(ui, probe);
            }
        });
    });
}

fn legends(state: &State, sky: &Opened) -> Vec<String> {
    let shading = match state.view.sky.shading {
        Shading::FalseColor => Some(
            "A band is one stop, and grey is 18%. Blue is 6 stops under it, cyan 3 under, yellow 3 over and red 6 over.",
        ),
        Shading::Clipped => Some(
            "Red stripes are at or above white, and blue ones black. Rings mark texels that were cleaned.",
        ),
        Shading::Texture | Shading::VertexColors => None,
    };
    let seams = Edge::all().iter().map(|&edge| (edge, sky.seams.at(edge, &Default::default())));
    let worst = seams.max_by(|a, b| a.1.severity().total_cmp(&b.1.severity())).filter(|_| state.shown.seams).map(|(edge, seam)| {
        let verdict = if seam.joins() { "joins" } else { "does not join" };
        format!("Edges show their step in 8-bit levels. The worst is {edge}, at {:.1}, which {verdict}.", seam.step)
    });
    shading.map(String::from).into_iter().chain(worst).collect()
}
