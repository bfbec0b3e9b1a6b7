//! The first tab: what an artist reaches for.

use egui::Ui;
use welkin::view::SceneKind;

use super::Panel;
use crate::viewer::bindings::Command;
use crate::viewer::ui::widgets::{Scale, heading, row, switch};

const ANGLE: Scale = Scale::new(-180.0..=180.0, 0.0, "°", 0.1);

impl Panel<'_> {
    pub(super) fn sky_tab(&mut self, ui: &mut Ui) {
        self.histogram(ui);
        let state = &mut *self.state;
        let adjustments = &mut state.adjustments.now;
        row(
            "Exposure",
            "Brighten or darken the whole sky. Each stop doubles its light.  (- and =)",
        )
        .number(
            ui,
            &mut adjustments.exposure_ev,
            Scale::new(-16.0..=16.0, 0.0, " EV", 0.01),
        );
        row("Heading", "Turn the sky, so that what lay this far to the right is straight ahead.")
            .number(ui, &mut adjustments.rotate.yaw_deg, ANGLE);
        let has_objects = state.view.scene == SceneKind::Objects;
        let objects =
            switch("Objects", has_objects, Command::Objects, "Stand a still life under the sky");
        row("Scene", "What the sky lights").switches(ui, state, &[objects]);

        heading(ui, "Level");
        let rotate = &mut state.adjustments.now.rotate;
        row("Pitch", "Tip the sky, so that what lay this far up is straight ahead.").number(
            ui,
            &mut rotate.pitch_deg,
            ANGLE,
        );
        row("Roll", "Tilt the sky about the forward axis.").number(ui, &mut rotate.roll_deg, ANGLE);
    }
}
