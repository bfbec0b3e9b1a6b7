//! The panel's section for saving.

use egui::Ui;

use super::widgets::{button, menu, row};
use crate::viewer::bindings::{Command, Errand};
use crate::viewer::export::ExportForm;
use crate::viewer::state::State;
use welkin::Named;
use welkin::io::FileKind;
use welkin::sky::{Engine, Layout};

pub fn show(ui: &mut Ui, state: &mut State, form: &mut ExportForm) {
    row(ui, "folder", |ui| {
        ui.add(egui::TextEdit::singleline(&mut form.folder).desired_width(146.0));
        button(ui, "…", Command::Errand(Errand::ChooseFolder), state);
    });
    row(ui, "format", |ui| {
        for extension in ExportForm::EXTENSIONS {
            ui.selectable_value(&mut form.extension, extension, extension);
        }
    });

    // Only what the format can hold is on offer, and a choice that it cannot hold is dropped.
    let format = form.format();
    let is_writable = |layout: &Layout| {
        *layout != Layout::Stereo
            && (*layout != Layout::Cube || format.is_texture() || format == FileKind::Exr)
    };
    let layouts: Vec<Layout> = Layout::ALL.iter().copied().filter(is_writable).collect();
    let conversion = &mut form.conversion;
    conversion.to.take_if(|layout| !layouts.contains(layout));
    conversion.write.pixels.take_if(|pixels| !format.writable_pixels().contains(pixels));
    menu(ui, "layout", "automatic", &layouts, &mut conversion.to);
    menu(ui, "texels", "automatic", format.writable_pixels(), &mut conversion.write.pixels);
    menu(ui, "engine", "none", Engine::ALL, &mut conversion.engine);
    row(ui, "size", |ui| {
        let (mut is_kept, mut size) = (conversion.size.is_none(), conversion.size.unwrap_or(1024));
        ui.checkbox(&mut is_kept, "keep the detail");
        if !is_kept {
            ui.add(egui::DragValue::new(&mut size).range(1..=32_768));
        }
        conversion.size = (!is_kept).then_some(size);
    });
    if format == FileKind::Jpeg {
        row(ui, "quality", |ui| ui.add(egui::Slider::new(&mut conversion.write.quality, 1..=100)));
    }
    row(ui, "with", |ui| {
        ui.checkbox(&mut form.with_rotation, "rotation");
        ui.checkbox(&mut form.with_exposure, "exposure");
        ui.checkbox(&mut conversion.reorientation.mirror, "mirror");
        if format == FileKind::Ktx2 {
            ui.checkbox(&mut conversion.write.zstd, "zstd");
        }
    });
    row(ui, "", |ui| button(ui, "Export", Command::Errand(Errand::Export), state));
    row(ui, "lighting", |ui| {
        button(ui, "Bake", Command::Errand(Errand::Bake), state);
        for size in [128, 256, 512] {
            ui.selectable_value(&mut form.bake_size, size, size.to_string());
        }
    });
    row(ui, "this view", |ui| {
        button(ui, "Screenshot", Command::Errand(Errand::Screenshot), state);
        button(ui, "Copy command", Command::Errand(Errand::CopyCommand), state);
    });
}
