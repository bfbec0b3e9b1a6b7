//! The tab that shows how a skybox is drawn.

use egui::Ui;
use welkin::camera::Tour;
use welkin::view::Shading;

use super::Panel;
use crate::viewer::bindings::Command;
use crate::viewer::ui::lesson;
use crate::viewer::ui::widgets::{Scale, choice, heading, row, switch, toggle};

impl Panel<'_> {
    pub(super) fn learn_tab(&mut self, ui: &mut Ui) {
        let state = &mut *self.state;
        row(
            "Skybox mode",
            "How the shader finds the sky. It has nothing to do with the file's layout.  (M)",
        )
        .choice(ui, &mut state.view.sky.mode);

        if let Some(chart) = &self.facts.chart {
            *self.chart_size =
                Some(lesson::show(ui, state.view.sky.sampled_mode(), chart, lesson::PANEL_HEIGHT));
        }

        heading(ui, "The box");
        let style = &mut state.view.sky;
        let shadings = [
            choice(Shading::Texture, "texture", "The sky's own colours"),
            choice(
                Shading::VertexColors,
                "vertex colours",
                "The colours of the box's eight corners, blended",
            ),
        ];
        row("Paint", "What the box is painted with  (V)").options(
            ui,
            &mut style.shading,
            Shading::Texture,
            &shadings,
        );
        row(
            "From outside",
            "See the box from outside, with its far faces removed by culling or by depth  (X)",
        )
        .choice_or_off(ui, &mut style.outside);
        let mut half_size = style.box_half_size;
        let sizes = Scale::new(1.0..=200.0, Tour::BOX_HALF_SIZE, "", 0.1).logarithmic();
        let tip = "Put the sky on a box of this half-size, which gives it parallax  (B)";
        if row("Finite box", tip).switched_number(ui, &mut half_size, None, sizes) {
            if half_size.is_some() == style.box_half_size.is_some() {
                style.box_half_size = half_size;
            } else {
                state.run(Command::FiniteBox);
            }
        }

        heading(ui, "The camera");
        let spaces = [
            choice(
                true,
                "on a click",
                "A click shows its point in local, world, view, clip and screen space",
            ),
            choice(false, "off", "A click only names what it hits"),
        ];
        row("Five spaces", "Follow a point from its object to the screen").options(
            ui,
            &mut state.shown.spaces,
            true,
            &spaces,
        );
        row("Depth", "Which end of the depth range, from 0 to 1, is far away")
            .choice(ui, &mut state.view.depth);
        let ways = [
            switch(
                "Frustum",
                state.frozen.is_some(),
                Command::Freeze,
                "Freeze the camera, and step out to see what it culls",
            ),
            switch(
                "Tour",
                state.tour.is_some(),
                Command::Tour,
                "Circle inside a finite box, to see its parallax",
            ),
        ];
        row("Watch", "See the camera at work").switches(ui, state, &ways);
        let Some(tour) = &mut state.tour else { return };
        let is_changed = !(tour.eye_moves && tour.target_moves);
        if row("Circling", "What goes round").show(ui, is_changed, |ui| {
            tour.eye_moves ^=
                toggle(ui, "Eye", tour.eye_moves).on_hover_text("The eye circles").clicked();
            let target = toggle(ui, "Target", tour.target_moves);
            tour.target_moves ^=
                target.on_hover_text("The point that it looks at circles").clicked();
        }) {
            tour.eye_moves = true;
            tour.target_moves = true;
        }
        let speeds = Scale::new(-180.0..=180.0, Tour::SPEED_DEG_PER_S, "°/s", 0.1);
        row("Speed", "How fast the tour goes round").number(ui, &mut tour.speed_deg_per_s, speeds);
    }
}
