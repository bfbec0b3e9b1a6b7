//! The tab for saving.

use egui::Ui;
use welkin::Named;
use welkin::bake::Bake;
use welkin::io::FileKind;
use welkin::sky::{Engine, Layout};

use super::Panel;
use crate::viewer::bindings::{Command, SkyRequest, WindowRequest};
use crate::viewer::export::ExportForm;
use crate::viewer::ui::widgets::{Choice, Scale, button, choice, heading, row, toggle};

impl Panel<'_> {
    pub(super) fn save_tab(&mut self, ui: &mut Ui) {
        let (state, form) = (&mut *self.state, &mut *self.form);
        let tip = "Where files go. Each takes the first free name, so nothing is replaced.";
        let usual_folder = ExportForm::new().folder;
        if row("Folder", tip).show(ui, form.folder != usual_folder, |ui| {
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
            form.folder = usual_folder;
        }

        heading(ui, "The sky");
        let extensions =
            ExportForm::EXTENSIONS.map(|extension| choice(extension, extension, "A file format"));
        row("Format", "The kind of file").menu(ui, &mut form.extension, &extensions);
        // Only what the format can hold is on offer, and a choice that it cannot hold is dropped.
        let format = form.format();
        let is_writable = |layout: &Layout| {
            *layout != Layout::Stereo
                && (*layout != Layout::Cube || format.is_texture() || format == FileKind::Exr)
        };
        let layouts: Vec<Layout> = Layout::ALL.iter().copied().filter(is_writable).collect();
        let conversion = &mut form.conversion;
        conversion.to.take_if(|layout| !layouts.contains(layout));
        conversion.write.pixels.take_if(|pixels| !format.codings().contains(pixels));
        let tip = "How the file arranges the sky";
        row("File layout", tip).menu(
            ui,
            &mut conversion.to,
            &Choice::or_none("automatic", tip, &layouts),
        );
        let tip = "How the file stores each texel";
        let codings = Choice::or_none("automatic", tip, format.codings());
        row("Texels", tip).menu(ui, &mut conversion.write.pixels, &codings);
        let tip = "Write it so that this engine loads it and faces forward";
        row("Engine", tip).menu(
            ui,
            &mut conversion.engine,
            &Choice::or_none("none", tip, Engine::ALL),
        );
        let mut size = conversion.size.map(|size| size as f32);
        let sizes = Scale::new(1.0..=32_768.0, 1024.0, " px", 1.0).logarithmic();
        row(
            "Size",
            "The edge of a face, or the width of a panorama. When it is off, no detail is lost.",
        )
        .optional_number(ui, &mut size, sizes);
        conversion.size = size.map(|size| size.round() as usize);
        if format == FileKind::Jpeg {
            let mut quality = f32::from(conversion.write.quality);
            let usual = f32::from(welkin::io::WriteOptions::default().quality);
            row("Quality", "Higher is closer to the sky, and larger").number(
                ui,
                &mut quality,
                Scale::new(1.0..=100.0, usual, "", 1.0),
            );
            conversion.write.quality = quality.round() as u8;
        }
        row("", "").show(ui, false, |ui| {
            button(ui, "Export", "Write the sky", Command::Sky(SkyRequest::Export), state);
            let mirror = &mut conversion.reorientation.mirror;
            *mirror ^= toggle(ui, "Mirror", *mirror).on_hover_text("Swap left and right").clicked();
            if format == FileKind::Ktx2 {
                let zstd = &mut conversion.write.zstd;
                *zstd ^= toggle(ui, "zstd", *zstd)
                    .on_hover_text("Compress the file, with no loss")
                    .clicked();
            }
        });

        heading(ui, "Its light");
        let tip = "The edge of the specular map's faces";
        let sizes = [choice(128, "128", tip), choice(256, "256", tip), choice(512, "512", tip)];
        row("Map size", tip).options(ui, &mut form.bake_size, Bake::DEFAULT_SIZE, &sizes);
        row("", "").show(ui, false, |ui| {
            button(
                ui,
                "Bake",
                "Write the maps for image-based lighting",
                Command::Sky(SkyRequest::Bake),
                state,
            );
        });

        heading(ui, "This view");
        ui.horizontal(|ui| {
            let tip = "Save this view as a PNG, without the panel";
            button(ui, "Screenshot", tip, Command::Window(WindowRequest::Screenshot), state);
            let tip = "Copy the `welkin render` command that draws this view";
            button(ui, "Copy command", tip, Command::Window(WindowRequest::CopyCommand), state);
        });
    }
}
