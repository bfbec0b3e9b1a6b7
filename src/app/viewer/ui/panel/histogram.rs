//! The sky's brightness as it is exposed on screen, in stops from middle grey.

use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::Panel;
use crate::viewer::session::Histogram;
use crate::viewer::ui::style::{ACCENT, CAUTION, FAINT, TEXT, WELL};
use welkin::view::MIDDLE_GREY;

const DARKEST_STOPS: f32 = -8.0;
/// A sun is often brighter still, and is then counted in the last bar.
const BRIGHTEST_STOPS: f32 = 10.0;
const HEIGHT: f32 = 46.0;
const AXIS_HEIGHT: f32 = 13.0;

impl Panel<'_> {
    pub(super) fn histogram(&self, ui: &mut Ui) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
        response.on_hover_text(
            "How much of the sky has each brightness, in stops from 18% grey. \
             Amber is brighter than white, and the line is the point under the pointer.",
        );
        let painter = ui.painter();
        painter.rect_filled(rect, 5, WELL);
        let plot = Rect::from_min_max(rect.min + vec2(5.0, 4.0), rect.max - vec2(5.0, AXIS_HEIGHT));
        let x_of =
            |stops| egui::remap_clamp(stops, DARKEST_STOPS..=BRIGHTEST_STOPS, plot.x_range());
        let white_stops = -MIDDLE_GREY.log2();
        let shift = self.state.view.sky.tone.exposure_ev + white_stops;

        let bar_stops = Histogram::bin_width_stops();
        let mut bars = vec![0.0f32; ((BRIGHTEST_STOPS - DARKEST_STOPS) / bar_stops) as usize];
        let last = bars.len() - 1;
        for (stops, area) in self.histogram.bins() {
            bars[(((stops + shift - DARKEST_STOPS) / bar_stops).round() as usize).min(last)] +=
                area;
        }
        let tallest = bars.iter().copied().fold(0.0, f32::max);
        for (index, area) in bars.into_iter().enumerate().filter(|(_, area)| *area > 0.0) {
            let stops = DARKEST_STOPS + index as f32 * bar_stops;
            // The root, and a least height, keep a sun in sight beside a whole sky.
            let height = (plot.height() * (area / tallest).sqrt()).max(1.5);
            let bar = Rect::from_x_y_ranges(
                x_of(stops)..=x_of(stops + bar_stops),
                plot.bottom() - height..=plot.bottom(),
            );
            painter.rect_filled(bar, 0, if stops >= white_stops { CAUTION } else { ACCENT });
        }
        for (stops, text) in [
            (-6.0, "-6"),
            (-3.0, "-3"),
            (0.0, "grey"),
            (white_stops, "white"),
            (6.0, "+6"),
            (9.0, "+9"),
        ] {
            let x = x_of(stops);
            painter.vline(x, plot.y_range(), Stroke::new(1.0, Color32::from_white_alpha(14)));
            let font = FontId::proportional(9.5);
            painter.text(pos2(x, rect.bottom() - 1.0), Align2::CENTER_BOTTOM, text, font, FAINT);
        }
        if let Some(probe) = self.probe {
            painter.vline(
                x_of(probe.luminance.log2() + shift),
                plot.y_range(),
                Stroke::new(1.5, TEXT),
            );
        }
    }
}
