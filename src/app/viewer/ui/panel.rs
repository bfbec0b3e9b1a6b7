//! The panel. It sets plain values itself, and runs a key's command where more must follow.

use egui::{RichText, Ui};

use super::style::{self, CAUTION, MARGIN, WIDTH};
use super::widgets::{
    button, choice, choice_or_off, number, number_or_off, row, runs, section, slider, switch,
};
use crate::viewer::bindings::{Command, Errand};
use welkin::camera::Rig;
use welkin::sky::Arrangement;
use welkin::view::SceneKind;

use crate::viewer::loader::Opened;
use crate::viewer::session::Session;
use crate::viewer::state::State;
use crate::viewer::steering::FOV_RANGE_DEG;

pub fn show(
    context: &egui::Context,
    state: &mut State,
    session: &mut Session,
    shortfall: Option<&str>,
) {
    let Some(sky) = &session.sky else { return };
    let height = context.content_rect().height() - 2.0 * MARGIN - 18.0;
    let area = egui::Area::new(egui::Id::unique("panel"))
        .fixed_pos([MARGIN; 2])
        .constrain(false)
        .fade_in(false);
    area.show(context, |ui| {
        style::card().show(ui, |ui| {
            ui.set_width(WIDTH);
            ui.set_max_height(height.max(1.0));
            egui::ScrollArea::vertical().auto_shrink([false, true]).show(ui, |ui| {
                heading(ui, state, sky, shortfall);
                section(ui, "Sky", |ui| sky_section(ui, state));
                section(ui, "Camera", |ui| camera_section(ui, state));
                section(ui, "Inspect", |ui| inspect_section(ui, state));
                section(ui, "Save", |ui| super::export::show(ui, state, &mut session.form));
            });
        });
    });
    super::readout::show(context, state, sky);
}

fn heading(ui: &mut Ui, state: &mut State, sky: &Opened, shortfall: Option<&str>) {
    let (report, source) = (&sky.loaded.report, &sky.loaded.sky);
    ui.add(egui::Label::new(RichText::new(&report.name).heading()).truncate());
    let summary = format!(
        "{} layout  ·  {} px faces  ·  {}",
        report.layout,
        source.face_size(),
        if source.is_hdr() { "HDR" } else { "sRGB" }
    );
    let detail = format!(
        "{} in {}, {}.\nRead as {} because {}.",
        report.origin.pixel_format,
        report.origin.file_format,
        report.origin.encoding,
        report.layout,
        report.reason
    );
    ui.label(RichText::new(summary).small().weak()).on_hover_text(detail);
    for note in report.notes_apart_from_repair().iter().map(String::as_str).chain(shortfall) {
        ui.label(RichText::new(note).small().color(CAUTION));
    }
    if let Some(repair) = report.repair {
        ui.label(
            RichText::new(format!("The faces join with {}.", report.describe(&repair)))
                .small()
                .color(CAUTION),
        );
        let is_stored = report.applied == Arrangement::default();
        row(ui, "faces", |ui| {
            for (text, is_chosen) in [("stored", is_stored), ("solved", !is_stored)] {
                let response = ui.selectable_label(is_chosen, text);
                if !is_chosen {
                    runs(response, Command::Errand(Errand::FlipRepair), state);
                }
            }
        });
    }
    ui.horizontal(|ui| {
        button(ui, "Open…", Command::Errand(Errand::Browse), state);
        ui.add_enabled_ui(!report.files.is_empty(), |ui| {
            button(ui, "Previous", Command::Errand(Errand::Step(-1)), state);
            button(ui, "Next", Command::Errand(Errand::Step(1)), state);
        });
        button(ui, "Keys", Command::Help, state);
    });
    if choice(ui, "skybox", &mut { state.view.sky.mode }) {
        state.run(Command::Mode);
    }
}

fn sky_section(ui: &mut Ui, state: &mut State) {
    let style = &mut state.view.sky;
    number(ui, "exposure", slider(&mut style.tone.exposure_ev, -12.0..=12.0));
    choice(ui, "tone curve", &mut style.tone.curve);
    number(ui, "yaw", slider(&mut style.rotate.yaw_deg, -180.0..=180.0).suffix("°"));
    number(ui, "pitch", slider(&mut style.rotate.pitch_deg, -180.0..=180.0).suffix("°"));
    number(ui, "roll", slider(&mut style.rotate.roll_deg, -180.0..=180.0).suffix("°"));
    row(ui, "scene", |ui| {
        switch(ui, "objects", state.view.scene == SceneKind::Objects, Command::Objects, state);
        switch(ui, "finite box", state.view.sky.box_half_size.is_some(), Command::FiniteBox, state);
    });
    if let Some(half_size) = &mut state.view.sky.box_half_size {
        number(ui, "half-size", slider(half_size, 1.0..=200.0).logarithmic(true));
    }
}

fn camera_section(ui: &mut Ui, state: &mut State) {
    if choice::<Rig>(ui, "rig", &mut { state.rig }) {
        state.run(Command::Rig);
    }
    choice(ui, "lens", &mut state.view.lens);
    number(
        ui,
        "field",
        slider(&mut state.view.fov_deg, FOV_RANGE_DEG).logarithmic(true).suffix("°"),
    );
    choice(ui, "depth", &mut state.view.depth);
    row(ui, "", |ui| {
        switch(ui, "tour", state.tour.is_some(), Command::Tour, state);
        switch(ui, "freeze", state.frozen.is_some(), Command::Freeze, state);
        button(ui, "Reset", Command::Reset, state);
    });
    if let Some(tour) = &mut state.tour {
        row(ui, "circling", |ui| {
            [ui.checkbox(&mut tour.eye_moves, "eye"), ui.checkbox(&mut tour.target_moves, "target")]
        });
        number(ui, "speed", slider(&mut tour.speed_deg_per_s, -180.0..=180.0).suffix("°/s"));
    }
}

fn inspect_section(ui: &mut Ui, state: &mut State) {
    row(ui, "overlays", |ui| {
        switch(ui, "edges", state.shown.edges, Command::Edges, state);
        switch(ui, "seam error", state.shown.seams, Command::Seams, state);
        switch(ui, "unfiltered", state.view.sky.unfiltered, Command::Unfiltered, state);
    });
    let view = &mut state.view;
    choice(ui, "shading", &mut view.sky.shading);
    choice_or_off(ui, "unfold", &mut view.sky.unfold);
    choice_or_off(ui, "outside", &mut view.sky.outside);
    if number_or_off(ui, "mip level", &mut view.sky.level, state.last_level, 1.0) {
        view.roughness = None;
    }
    if number_or_off(ui, "roughness", &mut view.roughness, 1.0, 0.01) {
        view.sky.level = None;
    }
}
