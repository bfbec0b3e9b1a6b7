//! The few kinds of row that the panel is made of.

use std::ops::RangeInclusive;

use egui::{Response, RichText, Slider, SliderClamping, Ui};

use crate::viewer::bindings::{Command, key_for};
use crate::viewer::inspect::Rows;
use crate::viewer::state::State;
use welkin::Named;

const LABEL_WIDTH: f32 = 66.0;

/// A label, with `content` beside it.
pub fn row<R>(ui: &mut Ui, label: &str, content: impl FnOnce(&mut Ui) -> R) -> R {
    let laid_out = ui.horizontal_top(|ui| {
        let (_, place) = ui.allocate_space(egui::vec2(LABEL_WIDTH, ui.spacing().interact_size.y));
        let font = egui::TextStyle::Small.resolve(ui.style());
        ui.painter().text(
            place.left_center(),
            egui::Align2::LEFT_CENTER,
            label,
            font,
            super::style::FAINT,
        );
        ui.horizontal_wrapped(content).inner
    });
    laid_out.inner
}

pub fn section(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(title).show_unindented(ui, content);
}

pub fn facts(ui: &mut Ui, rows: Rows) {
    ui.scope(|ui| {
        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (1.0, 15.0);
        for (label, value) in rows {
            row(ui, label, |ui| ui.monospace(value));
        }
    });
}

/// A button for each choice. True if it changed.
pub fn choice<T: Named>(ui: &mut Ui, label: &str, value: &mut T) -> bool {
    let before = *value;
    row(ui, label, |ui| {
        T::ALL.iter().for_each(|&option| drop(ui.selectable_value(value, option, option.name())))
    });
    *value != before
}

pub fn choice_or_off<T: Named>(ui: &mut Ui, label: &str, value: &mut Option<T>) {
    row(ui, label, |ui| options(ui, "off", T::ALL, value));
}

/// A drop-down list, for choices too many for a row.
pub fn menu<T: Named>(ui: &mut Ui, label: &str, none: &str, all: &[T], value: &mut Option<T>) {
    let list = egui::ComboBox::from_id_salt(label)
        .height(320.0)
        .selected_text(value.map_or(none, |value| value.name()));
    row(ui, label, |ui| list.show_ui(ui, |ui| options(ui, none, all, value)));
}

fn options<T: Named>(ui: &mut Ui, none: &str, all: &[T], value: &mut Option<T>) {
    ui.selectable_value(value, None, none);
    all.iter().for_each(|&option| drop(ui.selectable_value(value, Some(option), option.name())));
}

/// Only the user's edits are clamped and rounded: a value from the command line stays as it is.
pub fn slider(value: &mut f32, range: RangeInclusive<f32>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Edits).max_decimals(2)
}

pub fn number(ui: &mut Ui, label: &str, slider: Slider) -> bool {
    row(ui, label, |ui| ui.add(slider).changed())
}

/// A slider that can be switched off. True if the user has just set it.
pub fn number_or_off(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<f32>,
    most: f32,
    step: f64,
) -> bool {
    let (mut is_on, mut number) = (value.is_some(), value.unwrap_or(0.0));
    row(ui, label, |ui| {
        ui.spacing_mut().slider_width -= 24.0;
        let switched = ui.add(egui::Checkbox::without_text(&mut is_on)).changed();
        let moved = ui.add(slider(&mut number, 0.0..=most).step_by(step)).changed();
        *value = (is_on || moved).then_some(number);
        (switched || moved) && value.is_some()
    })
}

/// Runs `command` if the widget was clicked, and names its key on hover.
pub fn runs(response: Response, command: Command, state: &mut State) {
    if response.clicked() {
        state.run(command);
    }
    if response.hovered()
        && let Some(key) = key_for(command)
    {
        response.on_hover_text(RichText::new(key).monospace());
    }
}

pub fn button(ui: &mut Ui, text: &str, command: Command, state: &mut State) {
    runs(ui.button(text), command, state);
}

pub fn switch(ui: &mut Ui, text: &str, mut is_on: bool, command: Command, state: &mut State) {
    runs(ui.checkbox(&mut is_on, text), command, state);
}
