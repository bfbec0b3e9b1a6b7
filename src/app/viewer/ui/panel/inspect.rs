//! The tab for finding faults, and for the camera.

use egui::Ui;
use welkin::View;
use welkin::view::Shading;

use super::Panel;
use crate::viewer::bindings::Command;
use crate::viewer::steering::FOV_RANGE_DEG;
use crate::viewer::ui::widgets::{Scale, button, choice, heading, row, switch};

impl Panel<'_> {
    pub(super) fn inspect_tab(&mut self, ui: &mut Ui) {
        self.histogram(ui);
        let state = &mut *self.state;
        let shadings = [
            choice(Shading::Texture, "sky", "The sky's own colours  (V)"),
            choice(
                Shading::FalseColor,
                "false colour",
                "A colour for each stop of brightness  (V)",
            ),
            choice(Shading::Clipped, "clipped", "Stripes where it is white or black  (V)"),
        ];
        let style = &mut state.view.sky;
        row("Show", "What the sky is painted with").options(
            ui,
            &mut style.shading,
            Shading::Texture,
            &shadings,
        );
        row("Unfold", "Lay the whole sky flat  (U)").choice_or_off(ui, &mut style.unfold);
        row("Tone curve", "How light brighter than white is brought into range")
            .choice(ui, &mut style.tone.curve);
        let overlays = [
            switch(
                "Faces",
                state.shown.edges,
                Command::Edges,
                "Name the faces, and draw their edges",
            ),
            switch("Seams", state.shown.seams, Command::Seams, "Measure the step across each edge"),
            switch("Texels", style.unfiltered, Command::Unfiltered, "Show texels as squares"),
        ];
        row("Overlays", "Lines and figures on the sky").switches(ui, state, &overlays);

        let view = &mut state.view;
        let levels = Scale::new(0.0..=state.last_level, 0.0, "", 0.1);
        if row("Mip level", "Show one mip level at any distance  ([ and ])").switched_number(
            ui,
            &mut view.sky.level,
            None,
            levels,
        ) {
            view.roughness = None;
        }
        let tip = "Show the sky as a surface of this roughness reflects it  (, and .)";
        if row("Roughness", tip).switched_number(
            ui,
            &mut view.roughness,
            None,
            Scale::new(0.0..=1.0, 0.0, "", 0.01),
        ) {
            view.sky.level = None;
        }

        heading(ui, "Camera");
        let mut rig = state.rig;
        if row("Steering", "Circle round the objects, or turn on the spot  (C)")
            .choice(ui, &mut rig)
        {
            state.run(Command::Rig);
        }
        row("Lens", "The projection  (P)").choice(ui, &mut state.view.lens);
        let field = Scale::new(FOV_RANGE_DEG, View::default().fov_deg, "°", 0.1).logarithmic();
        row("Field of view", "The angle from the bottom of the window to the top").number(
            ui,
            &mut state.view.fov_deg,
            field,
        );
        row("", "").show(ui, false, |ui| {
            button(ui, "Reset camera", "Go back to the first view", Command::Reset, state);
        });
    }
}
