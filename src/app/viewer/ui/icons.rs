//! Small buttons with a picture of a few strokes, which the built-in font lacks.

use egui::{Pos2, Response, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};

use super::style::{FAINT, ROW_HEIGHT, TEXT};

pub const WIDTH: f32 = 18.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Icon {
    Reset,
    Undo,
    Redo,
    Previous,
    Next,
}

impl Icon {
    /// Lines through points that are measured from the middle.
    fn lines(self) -> Vec<Vec<Vec2>> {
        let arc = |centre: Vec2, radius: f32, from_deg: f32, to_deg: f32| {
            let angle = move |step| egui::lerp(from_deg..=to_deg, step as f32 / 12.0).to_radians();
            (0..=12).map(move |step| centre + Vec2::angled(angle(step)) * radius)
        };
        let mirrored = |icon: Self| {
            let flip = |line: Vec<Vec2>| line.iter().map(|at| vec2(-at.x, at.y)).collect();
            icon.lines().into_iter().map(flip).collect()
        };
        match self {
            Self::Reset => vec![
                arc(Vec2::ZERO, 4.5, -155.0, 150.0).collect(),
                vec![vec2(-4.6, -5.2), vec2(-4.3, -1.6), vec2(-0.8, -1.9)],
            ],
            Self::Undo => vec![
                [vec2(-5.0, -2.0)]
                    .into_iter()
                    .chain(arc(vec2(2.0, 1.5), 3.5, -90.0, 90.0))
                    .chain([vec2(-2.0, 5.0)])
                    .collect(),
                vec![vec2(-2.0, -5.0), vec2(-5.0, -2.0), vec2(-2.0, 1.0)],
            ],
            Self::Previous => vec![vec![vec2(2.0, -4.5), vec2(-2.5, 0.0), vec2(2.0, 4.5)]],
            Self::Redo => mirrored(Self::Undo),
            Self::Next => mirrored(Self::Previous),
        }
    }
}

/// `name` is what a screen reader, or a test, calls it.
pub fn button(ui: &mut Ui, icon: Icon, name: &str, is_enabled: bool) -> Response {
    let add = |ui: &mut Ui| {
        let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, ROW_HEIGHT), Sense::click());
        response
            .widget_info(|| WidgetInfo::labeled(egui::accesskit::Role::Button, is_enabled, name));
        if response.hovered() {
            ui.painter().rect_filled(rect, 4, ui.visuals().widgets.hovered.bg_fill);
        }
        let color = if is_enabled { TEXT } else { FAINT.gamma_multiply(0.5) };
        for line in icon.lines() {
            let points: Vec<Pos2> = line.into_iter().map(|at| rect.center() + at).collect();
            ui.painter().add(Shape::line(points, Stroke::new(1.3, color)));
        }
        response
    };
    ui.add_enabled(is_enabled, add)
}
