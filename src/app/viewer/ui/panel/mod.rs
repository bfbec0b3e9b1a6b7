//! The panel: the sky's name, then a tab for each kind of work.
//!
//! It sets plain values itself, and runs a key's command where more must follow.

mod histogram;
mod inspect;
mod learn;
mod save;
mod sky;

use egui::{Align, Layout, RichText, ScrollArea, Ui};
use welkin::sky::Arrangement;

use super::SkyFacts;
use super::icons::{self, Icon};
use super::style::{CAUTION, FAINT};
use super::widgets::{button, choice, note, row, runs, segments};
use crate::viewer::bindings::{Command, SkyRequest, WindowRequest};
use crate::viewer::export::ExportForm;
use crate::viewer::inspect::Probe;
use crate::viewer::session::{Histogram, OpenSky};
use crate::viewer::state::{State, Tab};

pub struct Panel<'a> {
    pub state: &'a mut State,
    pub sky: &'a OpenSky,
    /// The model that stands in place of the still life.
    pub model: Option<&'a std::path::Path>,
    pub form: &'a mut ExportForm,
    pub facts: &'a SkyFacts,
    /// Those of the sky on show, which may be the export.
    pub histogram: &'a Histogram,
    pub probe: Option<&'a Probe>,
    /// Set if the skybox's texture is shown.
    pub chart_size: &'a mut Option<egui::Vec2>,
}

impl Panel<'_> {
    pub fn show(&mut self, ui: &mut Ui) {
        self.title(ui);
        self.toolbar(ui);
        let tabs = [
            choice(Tab::Sky, "Sky", "Adjust the sky, and what stands under it"),
            choice(Tab::Save, "Save", "Export the sky, bake its light, or keep this view"),
            choice(Tab::Inspect, "Inspect", "Look for faults, and set the camera"),
            choice(Tab::Learn, "Learn", "See how a skybox is drawn"),
        ];
        segments(ui, &mut self.state.shown.tab, &tabs);
        ui.add_space(2.0);
        let tab = self.state.shown.tab;
        let scroll = ScrollArea::vertical().id_salt(tab as u8).min_scrolled_height(0.0);
        scroll.auto_shrink([false, true]).show(ui, |ui| match tab {
            Tab::Sky => {
                self.notes(ui);
                self.sky_tab(ui);
            }
            Tab::Save => self.save_tab(ui),
            Tab::Inspect => self.inspect_tab(ui),
            Tab::Learn => self.learn_tab(ui),
        });
    }

    fn title(&self, ui: &mut Ui) {
        let (report, origin) = (&self.sky.report, &self.sky.report.origin);
        ui.add(egui::Label::new(RichText::new(&report.name).heading()).truncate());
        ui.add_space(-4.0);
        let range = if self.sky.prepared.levels.is_hdr() { "HDR" } else { "SDR" };
        let [width, height] = origin.size;
        let stored = match report.files.len() {
            0 => format!("Six faces of {width} × {height}"),
            1 => format!("{width} × {height} file, laid out as {}", report.layout),
            count => format!("{count} files of {width} × {height}"),
        };
        note(ui, format!("{stored}  ·  {range}"), FAINT).on_hover_text(format!(
            "{} in {}, {}.\nIts layout is {} because {}.",
            origin.pixel_format, origin.file_format, origin.encoding, report.layout, report.reason
        ));
    }

    fn toolbar(&mut self, ui: &mut Ui) {
        let (state, has_files) = (&mut *self.state, !self.sky.report.files.is_empty());
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let tip = "Open a sky or a folder of skies. You can also drop one on the window.";
            button(ui, "Open…", tip, Command::Window(WindowRequest::ChooseSky), state);
            for (icon, name, steps) in
                [(Icon::Previous, "Previous sky", -1), (Icon::Next, "Next sky", 1)]
            {
                let response = icons::button(ui, icon, name, has_files);
                let tip = format!("{name} in the folder");
                runs(response, &tip, Command::Sky(SkyRequest::Step(steps)), state);
            }
            let tip = "Open a clear sky whose sun you can drag from noon to night";
            button(ui, "Make a sky", tip, Command::Sky(SkyRequest::MakeSky), state);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                button(ui, "Keys", "List every key", Command::Help, state);
                let redo = icons::button(ui, Icon::Redo, "Redo", state.edits.can_redo());
                runs(redo, "Redo an adjustment", Command::Redo, state);
                let undo = icons::button(ui, Icon::Undo, "Undo", state.edits.can_undo());
                runs(undo, "Undo an adjustment", Command::Undo, state);
            });
        });
    }

    /// What loading found, and what the window does about it.
    fn notes(&mut self, ui: &mut Ui) {
        let report = &self.sky.report;
        let notes = report
            .notes()
            .into_iter()
            .filter(|note| !note.is_about_repair())
            .map(|note| note.to_string());
        for text in notes.chain(self.facts.shortfall.clone()).chain(self.state.viewing_note()) {
            note(ui, text, CAUTION);
        }
        let Some(repair) = report.repair else { return };
        note(ui, format!("The faces join with {}.", report.describe(&repair)), CAUTION);
        let mut is_stored = report.applied == Arrangement::default();
        let options = [
            choice(true, "as stored", "Show the faces as the file has them  (K)"),
            choice(false, "as solved", "Show the faces arranged so that they join  (K)"),
        ];
        if row("Faces", "How the six faces are arranged").options(
            ui,
            &mut is_stored,
            false,
            &options,
        ) {
            self.state.run(Command::Sky(SkyRequest::FlipRepair));
        }
    }
}
