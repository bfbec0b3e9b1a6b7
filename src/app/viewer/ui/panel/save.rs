//! The tab for saving, and the line of it that the first tab shows.

use egui::{RichText, Ui};
use welkin::Named;
use welkin::bake::Bake;
use welkin::io::{FileKind, WriteOptions, file_name};
use welkin::sky::{Engine, Layout};

use super::Panel;
use crate::advice::explain;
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
        export_options(ui, form);
        self.export_preview(ui, |ui, state| {
            let tip = "Flip between the sky and what this export would make of it";
            runs(toggle(ui, "Compare", state.shown.export), tip, Command::ShowExport, state);
        });

        heading(ui, "Its light");
        let (state, form) = (&mut *self.state, &mut *self.form);
        let tip = "The edge of the specular map's faces";
        let sizes = [choice(128, "128", tip), choice(256, "256", tip), choice(512, "512", tip)];
        row("Map size", tip).options(ui, &mut form.bake_size, Bake::DEFAULT_SIZE, &sizes);
        let name = file_name(&form.place(&self.sky.report.name).bake_folder()) + "/";
        output(
            ui,
            state,
            &name,
            Ok(format!("lighting maps, {} px faces", form.bake_size)),
            |ui, state| {
                let tip = "Write the maps for image-based lighting";
                runs(primary(ui, "Bake"), tip, Command::Sky(SkyRequest::Bake), state);
            },
        );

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
fn export_options(ui: &mut Ui, form: &mut ExportForm) {
    let ExportForm { kind, conversion, .. } = form;
    let tip = "Write it so that this engine loads it and faces forward";
    row("Engine", tip).menu(ui, &mut conversion.engine, &Choice::or_none("none", tip, Engine::ALL));
    let mut kinds: Vec<_> =
        FileKind::writable().map(|kind| choice(kind, kind.extension(), kind.meaning())).collect();
    kinds.sort_by_key(|option| option.value != ExportForm::USUAL_KIND);
    row("Format", "The kind of file").menu(ui, kind, &kinds);

    let layouts: Vec<Layout> = kind.layouts().collect();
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
        let mut quality = f32::from(conversion.write.quality);
        let qualities = Scale::new(1.0..=100.0, WriteOptions::default().quality.into(), "", 1.0);
        row("Quality", "Higher is closer to the sky, and larger").number(
            ui,
            &mut quality,
            qualities,
        );
        conversion.write.quality = quality.round() as u8;
    }
    if kind.has_zstd() {
        row("Compress", "Make the file smaller, with no loss").flag(
            ui,
            "zstd",
            &mut conversion.write.zstd,
        );
    }
}
