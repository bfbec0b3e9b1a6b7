//! The look of the panel: dark, small and quiet, so that the sky stays the main thing.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, vec2};

pub const TEXT: Color32 = Color32::from_rgb(228, 231, 236);
pub const FAINT: Color32 = Color32::from_rgb(156, 163, 175);
pub const ACCENT: Color32 = Color32::from_rgb(125, 185, 255);
pub const GOOD: Color32 = Color32::from_rgb(110, 225, 150);
pub const CAUTION: Color32 = Color32::from_rgb(255, 200, 100);
pub const BAD: Color32 = Color32::from_rgb(255, 110, 100);
pub const CARD: Color32 = Color32::from_rgba_premultiplied(19, 21, 26, 244);
/// What lies sunk in a card: a histogram, a row of choices, a snippet.
pub const WELL: Color32 = Color32::from_rgb(10, 11, 14);
pub const CHOSEN: Color32 = Color32::from_rgb(46, 94, 156);
/// The gap between the window's edge and the cards, and between cards.
pub const MARGIN: f32 = 10.0;
/// The width of the panel's content.
pub const PANEL_WIDTH: f32 = 272.0;
pub const ROW_HEIGHT: f32 = 20.0;

pub fn card() -> Frame {
    Frame::new().fill(CARD).corner_radius(9).inner_margin(Margin::symmetric(12, 9))
}

pub fn well() -> Frame {
    Frame::new().fill(WELL).corner_radius(5).inner_margin(Margin::symmetric(8, 6))
}

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        for (kind, size) in [
            (TextStyle::Body, 13.0),
            (TextStyle::Button, 12.5),
            (TextStyle::Small, 12.0),
            (TextStyle::Heading, 15.0),
        ] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.0));
        style.spacing.item_spacing = vec2(5.0, 5.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size.y = ROW_HEIGHT;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 260.0;
        // The bar shows whenever there is more to see.
        style.spacing.scroll =
            egui::style::ScrollStyle { bar_width: 5.0, ..egui::style::ScrollStyle::thin() };
        style.interaction.selectable_labels = false;
        // Nothing animates, so a click costs one or two frames.
        style.animation_time = 0.0;

        let visuals = &mut style.visuals;
        visuals.weak_text_color = Some(FAINT);
        visuals.selection.bg_fill = CHOSEN;
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.text_cursor.blink = false;
        visuals.extreme_bg_color = WELL;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.55 };
        visuals.window_fill = CARD.to_opaque();
        let widgets = &mut visuals.widgets;
        for (look, shade) in [
            (&mut widgets.noninteractive, 30),
            (&mut widgets.inactive, 46),
            (&mut widgets.hovered, 64),
            (&mut widgets.active, 84),
            (&mut widgets.open, 62),
        ] {
            let fill = Color32::from_rgb(shade - 4, shade, shade + 8);
            look.bg_fill = fill;
            look.weak_bg_fill = fill;
            look.fg_stroke.color = TEXT;
            look.corner_radius = CornerRadius::same(4);
        }
    });
}
