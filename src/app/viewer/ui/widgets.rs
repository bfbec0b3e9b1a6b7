//! The few kinds of row that the panel is made of. Each has a tooltip and a way back to its default.

use std::ops::RangeInclusive;

use egui::{
    Align, Button, DragValue, Layout, Response, RichText, Slider, SliderClamping, Ui, vec2,
};
use welkin::Named;

use super::icons::{self, Icon};
use super::style::{self, FAINT, ROW_HEIGHT};
use crate::viewer::bindings::{Command, key_for};
use crate::viewer::inspect::Rows;
use crate::viewer::state::State;

const LABEL_WIDTH: f32 = 72.0;
const VALUE_WIDTH: f32 = 60.0;
/// A slider that is switched off still works, and switches itself on.
const OFF_OPACITY: f32 = 0.35;

/// How a number is set.
pub struct Scale {
    pub range: RangeInclusive<f32>,
    /// The part of it that the slider covers, if not all.
    pub slider_range: Option<RangeInclusive<f32>>,
    pub default: f32,
    pub unit: &'static str,
    /// The change for each point that its value is dragged. With Shift it is a tenth of that.
    pub fine_step: f64,
    pub is_logarithmic: bool,
    /// Whether the slider stops only at powers of two.
    pub is_doubling: bool,
}

impl Scale {
    pub const fn new(
        range: RangeInclusive<f32>,
        default: f32,
        unit: &'static str,
        fine_step: f64,
    ) -> Self {
        Self {
            range,
            default,
            unit,
            fine_step,
            slider_range: None,
            is_logarithmic: false,
            is_doubling: false,
        }
    }

    pub const fn sliding(self, range: RangeInclusive<f32>) -> Self {
        Self { slider_range: Some(range), ..self }
    }

    pub const fn in_powers_of_two(self) -> Self {
        Self { is_doubling: true, ..self }
    }

    pub const fn logarithmic(self) -> Self {
        Self { is_logarithmic: true, ..self }
    }
}

/// A label, a control, and a button that resets it.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    label: &'a str,
    tip: &'a str,
}

pub const fn row<'a>(label: &'a str, tip: &'a str) -> Row<'a> {
    Row { label, tip }
}

impl Row<'_> {
    /// True if the user asks for a reset, which is on offer while `is_changed`.
    pub fn show(self, ui: &mut Ui, is_changed: bool, content: impl FnOnce(&mut Ui)) -> bool {
        let laid_out = ui.horizontal_top(|ui| {
            label(ui, self.label).on_hover_text(self.tip);
            let width = ui.available_width() - icons::WIDTH - ui.spacing().item_spacing.x;
            let layout = Layout::left_to_right(Align::Center).with_main_wrap(true);
            ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), layout, |ui| {
                ui.set_width(width);
                ui.push_id(self.label, content);
            });
            let name = format!("Reset {}", self.label.to_lowercase());
            is_changed && icons::button(ui, Icon::Reset, &name, true).on_hover_text(&name).clicked()
        });
        laid_out.inner
    }

    /// A slider, with a value that is dragged for fine steps or clicked to type. True if it changed.
    pub fn number(self, ui: &mut Ui, value: &mut f32, scale: Scale) -> bool {
        let before = *value;
        if self.show(ui, before != scale.default, |ui| _ = self.slider(ui, value, &scale)) {
            *value = scale.default;
        }
        *value != before
    }

    /// A number that can be switched off. True if it changed.
    pub fn switched_number(
        self,
        ui: &mut Ui,
        value: &mut Option<f32>,
        default: Option<f32>,
        scale: Scale,
    ) -> bool {
        let before = *value;
        let (mut is_on, mut number) = (value.is_some(), value.unwrap_or(scale.default));
        let is_reset = self.show(ui, before != default, |ui| {
            ui.spacing_mut().interact_size.x = 0.0;
            let switch = ui.add(egui::Checkbox::without_text(&mut is_on));
            switch.accessible_name(format!("{} on", self.label)).on_hover_text(self.tip);
            ui.multiply_opacity(if is_on { 1.0 } else { OFF_OPACITY });
            is_on |= self.slider(ui, &mut number, &scale);
        });
        *value = if is_reset { default } else { is_on.then_some(number) };
        *value != before
    }

    /// Only the user's edits are clamped and rounded: a value from the command line stays as it is.
    fn slider(self, ui: &mut Ui, value: &mut f32, scale: &Scale) -> bool {
        let gap = ui.spacing().item_spacing.x;
        ui.spacing_mut().slider_width = ui.available_size_before_wrap().x - VALUE_WIDTH - gap - 1.0;
        let decimals = (-scale.fine_step.log10()).ceil().max(0.0) as usize;
        let slider = Slider::new(value, scale.slider_range.clone().unwrap_or(scale.range.clone()))
            .logarithmic(scale.is_logarithmic)
            .clamping(SliderClamping::Edits)
            .max_decimals(decimals)
            .show_value(false);
        let slid = ui.add(slider).accessible_name(self.label).on_hover_text(self.tip);
        if slid.changed() && scale.is_doubling {
            *value = value.log2().round().exp2();
        }
        let fine = DragValue::new(value)
            .range(scale.range.clone())
            .clamp_existing_to_range(false)
            .speed(scale.fine_step)
            .min_decimals(decimals.min(1))
            .max_decimals(decimals + 1)
            .update_while_editing(false)
            .suffix(scale.unit)
            .min_size(vec2(VALUE_WIDTH, ROW_HEIGHT));
        let typed = ui.add(fine).accessible_name(format!("{} value", self.label));
        let tip = "Drag for fine steps, with Shift for finer ones, or click to type.";
        slid.changed() || typed.on_hover_text(tip).changed()
    }

    /// A button for each option. True if it changed.
    pub fn options<T: Copy + PartialEq>(
        self,
        ui: &mut Ui,
        value: &mut T,
        default: T,
        options: &[Choice<T>],
    ) -> bool {
        let before = *value;
        if self.show(ui, before != default, |ui| segments(ui, value, options)) {
            *value = default;
        }
        *value != before
    }

    /// A button for each of an enum's variants. True if it changed.
    pub fn choice<T: Named + Default>(self, ui: &mut Ui, value: &mut T) -> bool {
        let options: Vec<_> = T::ALL.iter().map(|&option| Choice::named(option)).collect();
        self.options(ui, value, T::default(), &options)
    }

    pub fn choice_or_off<T: Named>(self, ui: &mut Ui, value: &mut Option<T>) {
        self.options(ui, value, None, &Choice::or_none("off", self.tip, T::ALL));
    }

    /// A drop-down list, for options too many for a row. The first is the default.
    pub fn menu<T: Copy + PartialEq>(self, ui: &mut Ui, value: &mut T, options: &[Choice<T>]) {
        let default = options[0].value;
        let chosen =
            options.iter().find(|option| option.value == *value).map_or("", |option| option.name);
        let is_reset = self.show(ui, *value != default, |ui| {
            let width = ui.available_size_before_wrap().x;
            let list = egui::ComboBox::from_id_salt("menu").width(width).height(300.0);
            let shown = list.selected_text(chosen).show_ui(ui, |ui| {
                for option in options {
                    ui.selectable_value(value, option.value, option.name).on_hover_text(option.tip);
                }
            });
            shown.response.accessible_name(self.label).on_hover_text(self.tip);
        });
        if is_reset {
            *value = default;
        }
    }

    /// One button that is off by default.
    pub fn flag(self, ui: &mut Ui, name: &str, is_on: &mut bool) {
        let was_on = *is_on;
        let flip =
            |ui: &mut Ui| *is_on ^= toggle(ui, name, *is_on).on_hover_text(self.tip).clicked();
        if self.show(ui, was_on, flip) {
            *is_on = false;
        }
    }

    /// Switches that keys work too. They are all off by default.
    pub fn switches(self, ui: &mut Ui, state: &mut State, switches: &[Switch]) {
        let is_reset = self.show(ui, switches.iter().any(|switch| switch.is_on), |ui| {
            for switch in switches {
                runs(toggle(ui, switch.name, switch.is_on), switch.tip, switch.command, state);
            }
        });
        for switch in switches.iter().filter(|switch| is_reset && switch.is_on) {
            state.run(switch.command);
        }
    }
}

pub struct Choice<'a, T> {
    pub value: T,
    pub name: &'a str,
    pub tip: &'a str,
}

pub const fn choice<'a, T>(value: T, name: &'a str, tip: &'a str) -> Choice<'a, T> {
    Choice { value, name, tip }
}

impl<'a, T: Named> Choice<'a, T> {
    pub fn named(value: T) -> Self {
        choice(value, value.name(), value.meaning())
    }

    /// `all`, after an option that stands for none of them.
    pub fn or_none(name: &'a str, tip: &'a str, all: &[T]) -> Vec<Choice<'a, Option<T>>> {
        let some = all.iter().map(|&value| choice(Some(value), value.name(), value.meaning()));
        std::iter::once(choice(None, name, tip)).chain(some).collect()
    }
}

pub struct Switch {
    name: &'static str,
    tip: &'static str,
    is_on: bool,
    command: Command,
}

pub const fn switch(
    name: &'static str,
    is_on: bool,
    command: Command,
    tip: &'static str,
) -> Switch {
    Switch { name, tip, is_on, command }
}

/// Buttons that fill the width between them, of which one is chosen.
pub fn segments<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, options: &[Choice<T>]) {
    let width = ui.available_size_before_wrap().x.floor();
    let font = egui::TextStyle::Button.resolve(ui.style());
    let text_width = |option: &Choice<T>| {
        ui.painter().layout_no_wrap(option.name.into(), font.clone(), FAINT).size().x
    };
    let widths: Vec<f32> = options.iter().map(text_width).collect();
    let padding = (width - widths.iter().sum::<f32>()) / options.len() as f32;
    let (well, _) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), egui::Sense::hover());
    ui.painter().rect_filled(well, 4, style::WELL);
    let mut corner = well.min;
    for (option, text_width) in options.iter().zip(widths) {
        let place = egui::Rect::from_min_size(corner, vec2(text_width + padding, ROW_HEIGHT));
        corner.x = place.max.x;
        let layout = Layout::centered_and_justified(egui::Direction::TopDown);
        let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(place).layout(layout));
        ui.spacing_mut().button_padding.x = 0.0;
        let button = Button::selectable(*value == option.value, option.name);
        if ui.add(button.wrap_mode(egui::TextWrapMode::Extend)).on_hover_text(option.tip).clicked()
        {
            *value = option.value;
        }
    }
}

/// A button that is lit while something is on.
pub fn toggle(ui: &mut Ui, name: &str, is_on: bool) -> Response {
    ui.add(Button::new(name).selected(is_on).wrap_mode(egui::TextWrapMode::Extend))
}

/// Runs `command` if the widget was clicked. The tooltip names its key.
pub fn runs(response: Response, tip: &str, command: Command, state: &mut State) {
    if response.clicked() {
        state.run(command);
    }
    let tip = key_for(command).map_or(tip.into(), |key| format!("{tip}  ({key})"));
    response.on_hover_text(&tip).on_disabled_hover_text(tip);
}

pub fn button(ui: &mut Ui, name: &str, tip: &str, command: Command, state: &mut State) {
    runs(ui.add(Button::new(name).wrap_mode(egui::TextWrapMode::Extend)), tip, command, state);
}

/// The button that a group of rows leads up to.
pub fn primary(ui: &mut Ui, name: &str) -> Response {
    ui.add(Button::new(name).fill(style::CHOSEN).min_size(vec2(72.0, ROW_HEIGHT)))
}

/// Rows that stay folded away until they are wanted.
pub fn fold(ui: &mut Ui, title: &str, tip: &str, content: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(title).show_unindented(ui, content).header_response;
    header.on_hover_text(tip);
}

/// A faint word with a rule after it, above a group of rows.
pub fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(3.0);
    let words = ui.label(RichText::new(title.to_uppercase()).size(10.0).color(FAINT)).rect;
    let rule = egui::Stroke::new(1.0, ui.visuals().widgets.inactive.bg_fill);
    ui.painter().hline(words.right() + 6.0..=ui.max_rect().right(), words.center().y, rule);
}

pub fn note(ui: &mut Ui, text: impl Into<String>, color: egui::Color32) -> Response {
    ui.add(egui::Label::new(RichText::new(text).small().color(color)).wrap())
}

fn label(ui: &mut Ui, text: &str) -> Response {
    let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
    let (place, response) = ui.allocate_exact_size(size, egui::Sense::hover());
    let font = egui::TextStyle::Small.resolve(ui.style());
    ui.painter().text(place.left_center(), egui::Align2::LEFT_CENTER, text, font, FAINT);
    response
}

/// A table of names and values.
pub fn facts(ui: &mut Ui, rows: &Rows) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = 14.0;
        for (name, value) in rows {
            ui.horizontal_top(|ui| {
                label(ui, name);
                ui.add(egui::Label::new(RichText::new(value).monospace()).wrap());
            });
        }
    });
}
