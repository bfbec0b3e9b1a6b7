//! The first tab: what an artist reaches for, and then the finer adjustments.

use crate::viewer::daylight::Daylight;
use std::path::Path;

use egui::Ui;
use welkin::adjust::SunChange;
use welkin::camera::Heading;
use welkin::color::WhiteBalance;
use welkin::io::file_name;
use welkin::view::SceneKind;

use super::Panel;
use crate::still_life::GROUND_HEIGHT;
use crate::viewer::bindings::{Command, SkyRequest, WindowRequest};
use crate::viewer::state::{State, Tool};
use crate::viewer::ui::style::{CAUTION, FAINT};
use crate::viewer::ui::widgets::{Scale, button, fold, note, row, runs, switch, toggle};

const ANGLE: Scale = Scale::new(-180.0..=180.0, 0.0, "°", 0.1);
const STOPS: Scale = Scale::new(-16.0..=16.0, 0.0, " EV", 0.01).sliding(-8.0..=8.0);
/// A horizon is seldom out by more than the slider's range.
const TILT: Scale = Scale::new(-180.0..=180.0, 0.0, "°", 0.01).sliding(-20.0..=20.0);

impl Panel<'_> {
    pub(super) fn sky_tab(&mut self, ui: &mut Ui) {
        self.histogram(ui);
        let state = &mut *self.state;
        let tip = "Brighten or darken the whole sky. Each stop doubles its light.  (- and =)";
        row("Exposure", tip).number(ui, &mut state.edits.now.adjustments.exposure_ev, STOPS);
        let mut yaw_deg = state.edits.now.adjustments.rotate.yaw_deg;
        let tip = "Turn the sky, so that what lay this far to the right is ahead. Alt and a drag does it too.";
        if row("Heading", tip).number(ui, &mut yaw_deg, ANGLE) {
            state.set_heading(yaw_deg);
        }
        if state.edits.now.clear.is_some() {
            clear_sky(ui, state);
        } else {
            sun_place(ui, state);
        }
        sunlight(ui, state);
        ground(ui, state);
        scene(ui, state, self.model);
        self.save_summary(ui);

        let state = &mut *self.state;
        fold(ui, "Turn and level", "Drag the sky round, level its horizon, or mirror it", |ui| {
            level(ui, state)
        });
        fold(ui, "White balance", "Take a colour cast out", |ui| white_balance(ui, state));
        fold(ui, "Repair", "Mend seams, and fill what is missing", |ui| repair(ui, state));
        for text in &self.sky.prepared.notes {
            note(ui, text, CAUTION);
        }
    }
}

fn sun_place(ui: &mut Ui, state: &mut State) {
    let (Some(original), Some(shown)) = (state.sun, state.sun_heading()) else {
        let tip = "A sun is a small light far brighter than the sky round it, as an HDR file records one.";
        row("Sun", tip).show(ui, false, |ui| _ = note(ui, "none in this sky", FAINT));
        return;
    };
    let tenths = |degrees: f32| (degrees * 10.0).round() / 10.0;
    let mut yaw_deg = tenths(shown.yaw_deg);
    let default = tenths(original.heading().yaw_deg);
    let tip =
        "Turn the sky until its sun is this far to the right. You can also drag the sun's ring.";
    if row("Sun at", tip).number(ui, &mut yaw_deg, Scale { default, ..ANGLE }) {
        let exact_deg = if yaw_deg == default { original.heading().yaw_deg } else { yaw_deg };
        state.move_sun(Heading::new(exact_deg, 0.0, 0.0));
    }
}

fn clear_sky(ui: &mut Ui, state: &mut State) {
    let (Some(clear), usual) = (&mut state.edits.now.clear, Daylight::default()) else { return };
    let tip = "How far to the right the sun is. You can also drag it.";
    row("Sun at", tip).number(
        ui,
        &mut clear.sun_yaw_deg,
        Scale { default: usual.sun_yaw_deg, ..ANGLE },
    );
    let heights = Scale::new(-90.0..=90.0, usual.sun_pitch_deg, "°", 0.05).sliding(-18.0..=90.0);
    let tip = "From noon, through sunset at 0, to night. The window brightens the view as the sun sinks, \
               and that is never saved.";
    row("Sun height", tip).number(ui, &mut clear.sun_pitch_deg, heights);
    let tip = "From the air of a mountain top to that of a city in summer";
    row("Haze", tip).number(ui, &mut clear.haze, Scale::new(0.0..=1.0, usual.haze, "", 0.005));
}

fn sunlight(ui: &mut Ui, state: &mut State) {
    if state.sun_heading().is_none() {
        return;
    }
    let change = &mut state.edits.now.adjustments.sun;
    let mut stops = match *change {
        SunChange::Keep => Some(0.0),
        SunChange::Stops(stops) => Some(stops),
        SunChange::Remove => None,
    };
    let tip =
        "Brighten or dim the sun alone. Switch it off to remove it, and leave the sky round it.";
    if row("Sunlight", tip).switched_number(ui, &mut stops, Some(0.0), STOPS) {
        *change = match stops {
            Some(0.0) => SunChange::Keep,
            Some(stops) => SunChange::Stops(stops),
            None => SunChange::Remove,
        };
    }
}

fn ground(ui: &mut Ui, state: &mut State) {
    let has_objects = state.view.scene == SceneKind::Objects;
    let mut height = state.view.sky.ground.map(|ground| ground.height);
    let heights = Scale::new(0.1..=100.0, GROUND_HEIGHT, "", 0.01).logarithmic();
    let tip =
        "Lay the lower half of the sky on a floor, this far below where the sky was taken.  (Y)";
    if row("Ground", tip).switched_number(
        ui,
        &mut height,
        has_objects.then_some(GROUND_HEIGHT),
        heights,
    ) {
        state.set_ground(height);
    }
}

fn scene(ui: &mut Ui, state: &mut State, model: Option<&Path>) {
    let tip = "What the sky lights. A reset brings the still life back.";
    if row("Scene", tip).show(ui, model.is_some(), |ui| {
        let objects = toggle(ui, "Objects", state.view.scene == SceneKind::Objects);
        runs(objects, "Stand objects under the sky", Command::Objects, state);
        let now = model.map(|path| format!("It is now {}. ", file_name(path))).unwrap_or_default();
        let tip =
            format!("Light a glTF model of your own. {now}You can also drop one on the window.");
        button(ui, "Model…", &tip, Command::Window(WindowRequest::ChooseModel), state);
    }) {
        state.run(Command::Sky(SkyRequest::CloseModel));
    }
}

fn level(ui: &mut Ui, state: &mut State) {
    let tool =
        |name, tool: Tool, tip| switch(name, state.tool.is_like(tool), Command::Tool(tool), tip);
    let tools = [
        tool("Drag", Tool::Turn, "Turn the sky by dragging it"),
        tool(
            "Two clicks",
            Tool::Level(None),
            "Level the sky by clicking two points on its horizon",
        ),
        switch(
            "Guide",
            state.shown.guide,
            Command::Guide,
            "Draw the true horizon, to level the sky against",
        ),
    ];
    row("By hand", "Turn or level the sky with the pointer").switches(ui, state, &tools);
    let adjustments = &mut state.edits.now.adjustments;
    let tip = "Tip the sky, so that what lay this far up is straight ahead.";
    let is_tipped = row("Pitch", tip).number(ui, &mut adjustments.rotate.pitch_deg, TILT);
    let is_rolled = row("Roll", "Tilt the sky about the forward axis.").number(
        ui,
        &mut adjustments.rotate.roll_deg,
        TILT,
    );
    state.shown.guide |= (is_tipped || is_rolled) && state.is_control_held;
    row("Mirror", "Mirror the sky, so that left and right change places").flag(
        ui,
        "Left for right",
        &mut adjustments.mirror,
    );
}

fn white_balance(ui: &mut Ui, state: &mut State) {
    let tip = "Click something in the sky that should be grey or white";
    let pick = switch("Click a grey", state.tool == Tool::Grey, Command::Tool(Tool::Grey), tip);
    row("From the sky", tip).switches(ui, state, &[pick]);
    let (balance, neutral) =
        (&mut state.edits.now.adjustments.white_balance, WhiteBalance::default());
    let kelvins = Scale::new(WhiteBalance::KELVINS, neutral.kelvin, " K", 5.0).logarithmic();
    let tip = "The light to make neutral. A lower number makes the sky bluer.";
    row("Temperature", tip).number(ui, &mut balance.kelvin, kelvins);
    let tints = Scale::new(WhiteBalance::TINTS, neutral.tint, "", 0.1);
    row("Tint", "A higher number takes green out.").number(ui, &mut balance.tint, tints);
}

fn repair(ui: &mut Ui, state: &mut State) {
    let adjustments = &mut state.edits.now.adjustments;
    let tip = "Even out faces of unequal exposure, and blend the steps that remain";
    row("Seams", tip).flag(ui, "Mend", &mut adjustments.mend_seams);
    let tip = "Continue the picture into what is missing, and over a tripod within this angle of straight down.";
    row("Fill", tip).switched_number(
        ui,
        &mut adjustments.fill,
        None,
        Scale::new(0.0..=90.0, 0.0, "°", 0.1),
    );
}
