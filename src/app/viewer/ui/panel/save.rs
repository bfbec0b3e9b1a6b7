//! The tab for saving, and the line of it that the first tab shows.

use egui::{RichText, Ui};
use welkin::Named;
use welkin::bake::Bake;
use welkin::io::{FileKind, file_name};
use welkin::sky::{Engine, Layout};

use super::Panel;
use crate::advice::{engines, explain};
use crate::viewer::bindings::{Command, SkyRequest, WindowRequest};
use crate::viewer::export::{ExportForm, describe_adjustments, name_files};
use crate::viewer::state::{State, Tab};
use crate::viewer::ui::style::{self, BAD, CAUTION, FAINT};
use crate::viewer::ui::widgets::{
    Choice, Scale, button, choice, heading, note, primary, row, runs, toggle,
};

impl Panel<'_> {
    pub(super) fn save_tab(&mut self, ui: &mut Ui) {
        let (state, form) = (&mut *self.state, &mut *self.form);
        let tip = "Where files go. Each takes the first free name, so nothing is replaced.";
        if row("Folder", tip).show(ui, form.folder != ExportForm::usual_folder(), |ui| {
            let field = egui::TextEdit::singleline(&mut form.folder).desired_width(136.0);
            ui.add(field).accessible_name("Folder").on_hover_text(tip);
            button(
                ui,
                "…",
                "Choose the folder",
                Command::Window(WindowRequest::ChooseFolder),
                state,
            );
        }) {
            form.folder = ExportForm::usual_folder();
        }

        heading(ui, "The sky");
        export_options(ui, form, self.sky.prepared.levels.is_hdr());
        self.export_preview(ui, |ui, state| {
            let tip = "Flip between the sky and what this export would make of it";
            runs(toggle(ui, "Compare", state.shown.export), tip, Command::ShowExport, state);
        });

        let plan = self.form.export(self.state).plan(&self.form.place(&self.sky.report.name));
        let planned = plan.ok().zip(self.sky.original.as_ref());
        snippet(
            ui,
            "export",
            planned.and_then(|(plan, original)| engines::for_plan(&plan, &original.sky)),
        );

        heading(ui, "Its light");
        let (state, form) = (&mut *self.state, &mut *self.form);
        let tip = "The edge of the specular map's faces";
        let sizes = [choice(128, "128", tip), choice(256, "256", tip), choice(512, "512", tip)];
        row("Map size", tip).options(ui, &mut form.bake_size, Bake::DEFAULT_SIZE, &sizes);
        let details = match form.conversion.engine {
            Some(engine) => format!("lighting for {engine}, map size {}", form.bake_size),
            None => format!("lighting maps, {} px faces", form.bake_size),
        };
        let name = file_name(&form.place(&self.sky.report.name).bake_folder()) + "/";
        output(ui, state, &name, Ok(details), |ui, state| {
            let tip = "Write the maps for image-based lighting";
            runs(primary(ui, "Bake"), tip, Command::Sky(SkyRequest::Bake), state);
        });

        snippet(ui, "bake", form.bake_snippet.clone());

        heading(ui, "This view");
        ui.horizontal(|ui| {
            let tip = "Save this view as a PNG, without the panel";
            button(ui, "Screenshot", tip, Command::Window(WindowRequest::Screenshot), state);
            let tip = "Copy the `welkin render` command that draws this view";
            button(ui, "Copy command", tip, Command::Window(WindowRequest::CopyCommand), state);
        });
    }

    pub(super) fn save_summary(&mut self, ui: &mut Ui) {
        self.export_preview(ui, |ui, state| {
            if ui.button("Options…").on_hover_text("Choose the format, or bake the light").clicked()
            {
                state.shown.tab = Tab::Save;
            }
        });
    }

    /// The file that Export would write now, with the button and whatever `beside` adds.
    fn export_preview(&mut self, ui: &mut Ui, beside: impl FnOnce(&mut Ui, &mut State)) {
        let (report, original) = (&self.sky.report, self.sky.original.as_ref());
        let plan = self.form.export(self.state).plan(&self.form.place(&report.name));
        let name = plan
            .as_ref()
            .map_or("Cannot be exported".into(), |plan| name_files(plan.paths(), file_name));
        let details = plan.and_then(|plan| {
            let Some(original) = original else { return Ok(String::new()) };
            let choices = plan.choices(&original.sky, report.layout)?;
            let unit = if choices.layout.projection() == welkin::sky::Projection::Cube {
                "faces"
            } else {
                "wide"
            };
            Ok(format!("{}, {} px {unit}, {}", choices.layout, choices.size, choices.coding))
        });
        output(ui, self.state, &name, details.map_err(|error| explain(&error)), |ui, state| {
            runs(primary(ui, "Export"), "Write the sky", Command::Sky(SkyRequest::Export), state);
            beside(ui, state);
        });
    }
}

/// The lines, or the import settings, that use a file in its engine.
fn snippet(ui: &mut Ui, name: &str, text: Option<String>) {
    let Some(text) = text else { return };
    style::well().show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(egui::Label::new(RichText::new(&text).monospace().size(10.0)).wrap());
        let copy = ui.button("Copy").accessible_name(format!("Copy the {name}'s snippet"));
        if copy.on_hover_text("Copy these lines").clicked() {
            ui.ctx().copy_text(text);
        }
    });
}

/// What will be written, shown above the buttons that write it.
fn output(
    ui: &mut Ui,
    state: &mut State,
    name: &str,
    details: Result<String, String>,
    buttons: impl FnOnce(&mut Ui, &mut State),
) {
    style::well().show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 2.0;
        ui.add(egui::Label::new(RichText::new(name)).truncate());
        match details {
            Ok(details) => note(ui, details, FAINT),
            Err(refusal) => note(ui, refusal, BAD),
        };
        match describe_adjustments(&state.edits.now.adjustments) {
            Some(words) => note(ui, format!("with {words}"), CAUTION),
            None => note(ui, "with no adjustments", FAINT),
        };
        ui.add_space(3.0);
        ui.horizontal(|ui| buttons(ui, state));
    });
}

/// Only what the kind of file can hold is on offer, and a choice that it cannot hold is dropped.
fn export_options(ui: &mut Ui, form: &mut ExportForm, is_hdr: bool) {
    let (tip, mut engine) = (
        "Write the sky and its light so that this engine loads them and faces forward",
        form.conversion.engine,
    );
    row("Engine", tip).menu(ui, &mut engine, &Choice::or_none("none", tip, Engine::ALL));
    if engine != form.conversion.engine {
        form.choose_engine(engine, is_hdr);
    }
    let usual_quality = form.usual_quality();
    let ExportForm { kind, conversion, quality, .. } = form;
    let presets = engine.map(Engine::presets).unwrap_or_default();
    let is_loaded = |kind: FileKind, layout: Layout| {
        engine.is_none()
            || presets.iter().any(|preset| preset.layout == layout && preset.kinds.contains(&kind))
    };
    let kinds =
        FileKind::writable().filter(|&kind| kind.layouts().any(|layout| is_loaded(kind, layout)));
    let mut kinds: Vec<_> =
        kinds.map(|kind| choice(kind, kind.extension(), kind.meaning())).collect();
    kinds.sort_by_key(|option| option.value != ExportForm::USUAL_KIND);
    row("Format", "The kind of file").menu(ui, kind, &kinds);

    let layouts: Vec<Layout> = kind.layouts().filter(|&layout| is_loaded(*kind, layout)).collect();
    conversion.to.take_if(|layout| !layouts.contains(layout));
    let tip = "How the file arranges the sky";
    row("File layout", tip).menu(
        ui,
        &mut conversion.to,
        &Choice::or_none("automatic", tip, &layouts),
    );
    let codings: Vec<_> =
        kind.codings().iter().copied().filter(|coding| coding.is_built()).collect();
    conversion.write.pixels.take_if(|coding| !codings.contains(coding));
    let tip = "How the file stores each texel";
    row("Texels", tip).menu(
        ui,
        &mut conversion.write.pixels,
        &Choice::or_none("automatic", tip, &codings),
    );

    let mut size = conversion.size.map(|size| size as f32);
    let sizes =
        Scale::new(1.0..=32_768.0, 1024.0, " px", 1.0).sliding(64.0..=16_384.0).logarithmic();
    let tip = "The edge of a face, or the width of a panorama. When it is off, no detail is lost.";
    row("Size", tip).switched_number(ui, &mut size, None, sizes.in_powers_of_two());
    conversion.size = size.map(|size| size.round() as usize);
    if kind.has_quality() {
        let mut number = f32::from(quality.unwrap_or(usual_quality));
        let qualities = Scale::new(1.0..=100.0, usual_quality.into(), "", 1.0);
        row("Quality", "Higher is closer to the sky, and larger").number(
            ui,
            &mut number,
            qualities,
        );
        *quality = Some(number.round() as u8).filter(|&quality| quality != usual_quality);
    }
    if kind.has_zstd() {
        row("Compress", "Make the file smaller, with no loss").flag(
            ui,
            "zstd",
            &mut conversion.write.zstd,
        );
    }
}
