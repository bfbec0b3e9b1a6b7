//! The look of the panel: dark, small and quiet, so that the sky stays the main thing.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, vec2};

pub const TEXT: Color32 = Color32::from_rgb(228, 231, 236);
pub const FAINT: Color32 = Color32::from_rgb(156, 163, 175);
pub const ACCENT: Color32 = Color32::from_rgb(125, 185, 255);
pub const GOOD: Color32 = Color32::from_rgb(110, 225, 150);
pub const CAUTION: Color32 = Color32::from_rgb(255, 200, 100);
pub const BAD: Color32 = Color32::from_rgb(255, 110, 100);
pub const GROUND: Color32 = Color32::from_rgba_premultiplied(19, 21, 26, 236);
/// The gap between the window's edge and what floats over it.
pub const MARGIN: f32 = 12.0;
/// The width of the panel's content, and the readout's.
pub const WIDTH: f32 = 256.0;

pub fn card() -> Frame {
    Frame::new().fill(GROUND).corner_radius(8).inner_margin(Margin::symmetric(12, 9))
}

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        for (kind, size) in [
            (TextStyle::Body, 13.0),
            (TextStyle::Button, 13.0),
            (TextStyle::Small, 12.0),
            (TextStyle::Heading, 15.0),
        ] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.0));
        style.spacing.item_spacing = vec2(5.0, 5.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.slider_width = 112.0;
        style.interaction.selectable_labels = false;
        // Nothing animates, so a click costs one or two frames.
        style.animation_time = 0.0;

        let visuals = &mut style.visuals;
        visuals.weak_text_color = Some(FAINT);
        visuals.selection.bg_fill = Color32::from_rgb(46, 88, 140);
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.text_cursor.blink = false;
        visuals.indent_has_left_vline = false;
        visuals.window_fill = GROUND.to_opaque();
        let widgets = &mut visuals.widgets;
        for (look, shade) in [
            (&mut widgets.noninteractive, 30),
            (&mut widgets.inactive, 56),
            (&mut widgets.hovered, 72),
            (&mut widgets.active, 84),
            (&mut widgets.open, 62),
        ] {
            let fill = Color32::from_rgb(shade - 4, shade, shade + 8);
            (look.bg_fill, look.weak_bg_fill, look.fg_stroke.color, look.corner_radius) =
                (fill, fill, TEXT, CornerRadius::same(4));
        }
    });
}
