//! Each adjustment, made as a user would make it.

use egui::{Pos2, pos2, vec2};
use glam::{Vec2, Vec3};
use welkin::adjust::{Adjustments, SunChange};
use welkin::camera::Heading;
use welkin::cube::CUBE_FROM_WORLD;
use welkin::sky::Sun;
use welkin::{Sky, SkyLevels};

use super::harness::{Harness, Scratch, sunny};
use crate::viewer::bindings::{Command, SkyRequest};
use crate::viewer::state::Tool;

fn open(name: &str, width: u32, options: &str, light: impl Fn(Vec3) -> Vec3) -> (Scratch, Harness) {
    let scratch = Scratch::new();
    let mut ui = Harness::open(&format!("{} {options}", scratch.panorama(name, width, light)));
    ui.workspace.form.folder = scratch.path("out").to_string_lossy().into();
    (scratch, ui)
}

/// Where a world direction of the file is on screen now.
fn on_screen(ui: &Harness, in_file: Vec3) -> Pos2 {
    let state = &ui.workspace.state;
    let at = state.view.screen_of(CUBE_FROM_WORLD * in_file.as_dvec3(), state.size_px).unwrap();
    pos2(at.x, at.y)
}

/// Where it is in the world now.
fn in_world(ui: &Harness, in_file: Vec3) -> Vec3 {
    let world_from_cube = ui.workspace.state.view.sky.cube_from_world().transpose();
    (world_from_cube * CUBE_FROM_WORLD * in_file.as_dvec3()).as_vec3()
}

fn levels(ui: &Harness) -> &SkyLevels {
    &ui.workspace.session.sky.as_ref().unwrap().prepared.levels
}

#[test]
fn dragging_turns_the_sky_with_the_hand_and_is_one_step_to_undo_even_mirrored() {
    for options in ["", "--mirror"] {
        let (_scratch, mut ui) = open("sky.hdr", 64, options, sunny);
        let (camera, before) =
            (ui.workspace.state.view.pose, ui.workspace.state.edits.now.adjustments);
        ui.click("Turn and level").click("Drag").drag(pos2(500.0, 450.0), vec2(60.0, 25.0));
        assert!(on_screen(&ui, Vec3::NEG_Z).distance(pos2(560.0, 450.0)) < 1.0);
        assert_eq!(ui.workspace.state.view.pose, camera);
        assert_eq!(ui.run(Command::Undo).workspace.state.edits.now.adjustments, before);
    }
}

#[test]
fn two_clicks_level_the_horizon_and_a_new_heading_keeps_it_level() {
    let tilt = Heading::new(0.0, 7.0, -11.0).rotation();
    let on_horizon = |yaw_deg| tilt * Heading::new(yaw_deg, 0.0, 0.0).forward();
    for options in ["", "--mirror --rotate 5,0,0"] {
        let (_scratch, mut ui) = open("sky.hdr", 64, options, sunny);
        ui.workspace.state.view.pose.heading.yaw_deg = -12.0;
        ui.click("Turn and level").click("Two clicks");
        let [first, second] = [-10.0, 16.0].map(|yaw_deg| on_screen(&ui, on_horizon(yaw_deg)));
        assert!(ui.click_at(first).click_at(first).label().contains("in line"));
        assert_eq!(ui.click_at(second).workspace.state.tool, Tool::Look);
        for heading in ["3", "120", "-75"] {
            ui.enter("Heading", heading);
            assert_eq!(
                ui.workspace.state.edits.now.adjustments.rotate.yaw_deg.to_string(),
                heading
            );
            assert!(
                in_world(&ui, tilt * Vec3::Y).abs_diff_eq(Vec3::Y, 1e-3),
                "{options} {heading}"
            );
        }
    }
}

#[test]
fn a_click_on_something_grey_makes_it_grey_on_screen_and_in_the_export() {
    let warm = Vec3::new(0.5, 0.375, 0.25);
    let (scratch, mut ui) = open("sky.hdr", 64, "", |_| warm);
    ui.click("White balance").click("Click a grey").click_at(pos2(600.0, 300.0));
    ui.run(Command::Sky(SkyRequest::Export));
    let exported = Sky::open(scratch.path("out/sky.ktx2")).unwrap().brightness().mean;
    for color in [ui.workspace.state.view.sky.white_balance * warm, exported] {
        assert!(color.max_element() / color.min_element() < 1.01, "{color}");
    }
}

#[test]
fn the_sun_is_marked_and_can_be_dragged_placed_dimmed_and_removed() {
    let (scratch, mut ui) = open("sky.hdr", 256, "--pitch 25 --sun-at 10", sunny);
    let sun = Heading::new(20.0, 30.0, 0.0).forward();
    let yaw = |ui: &Harness| Heading::toward(in_world(ui, sun)).yaw_deg;
    assert!((yaw(&ui) - 10.0).abs() < 0.3);
    let (marker, start) = (ui.workspace.state.sun_marker().unwrap(), on_screen(&ui, sun));
    assert!(marker.distance(Vec2::new(start.x, start.y)) < 4.0);
    ui.drag(start + vec2(8.0, 8.0), vec2(100.0, 0.0));
    assert!((on_screen(&ui, sun).x - start.x - 100.0).abs() < 5.0);
    assert!((yaw(ui.enter("Sun at", "-90")) + 90.0).abs() < 0.3);

    assert!((levels(ui.enter("Sunlight", "-2")).peak() / 200.0 - 1.0).abs() < 0.1);
    ui.run(Command::Sky(SkyRequest::Export));
    let exported = Sun::find(&Sky::open(scratch.path("out/sky.ktx2")).unwrap()).unwrap();
    assert!((exported.heading().yaw_deg + 90.0).abs() < 0.5);
    assert!((exported.strength() / ui.workspace.state.sun.unwrap().strength() - 0.25).abs() < 0.02);
    assert!(levels(ui.click("Sunlight on")).peak() < 2.0);
    assert_eq!(ui.workspace.state.edits.now.adjustments.sun, SunChange::Remove);
    assert!(levels(ui.click("Reset sunlight")).peak() > 700.0);
}

#[test]
fn a_moving_control_is_followed_coarsely_and_the_full_sky_and_light_come_at_rest() {
    let (_scratch, mut ui) = open("sky.hdr", 1600, "--scene objects", sunny);
    let (slider, by) = (ui.place_of("Sunlight"), vec2(-20.0, 0.0));
    ui.hold_and_move(slider, by).settle();
    let gain = match ui.workspace.state.edits.now.adjustments.sun {
        SunChange::Stops(stops) => stops.exp2(),
        other => panic!("{other:?}"),
    };
    assert!(
        levels(&ui).levels()[0].size() < 400
            && (levels(&ui).peak() / (800.0 * gain) - 1.0).abs() < 0.2
    );
    ui.button(slider + by, false).settle();
    let prepared = &ui.workspace.session.sky.as_ref().unwrap().prepared;
    assert_eq!(
        [prepared.levels.levels()[0].size(), prepared.bake.maps.specular.face_size()],
        [400, 256]
    );
}

#[test]
fn filling_covers_a_tripod_and_mending_says_when_it_finds_nothing() {
    let (_scratch, mut ui) = open("sky.png", 128, "", |direction| {
        Vec3::splat(if direction.y < -0.98 { 0.0 } else { 0.5 })
    });
    let nadir = |ui: &Harness| levels(ui).levels()[0].sample(Vec3::NEG_Y).x;
    assert_eq!(nadir(&ui), 0.0);
    assert!((nadir(ui.click("Repair").enter("Fill", "20")) - 0.216).abs() < 0.02);
    assert!(ui.click("Mend").says("joins already"));
    assert_eq!(nadir(ui.run(Command::Undo).run(Command::Undo)), 0.0);
    assert_eq!(ui.workspace.state.edits.now.adjustments, Adjustments::default());
}

#[test]
fn one_control_flips_to_what_the_export_would_make_and_writes_nothing() {
    let (scratch, mut ui) = open("sky.hdr", 256, "--rotate 30,0,0 --exposure -1", sunny);
    let own = ui.workspace.state.view.sky;
    ui.workspace.form.kind = welkin::io::FileKind::Jpeg;
    ui.click("Save").click("Compare");
    let style = ui.workspace.state.view.sky;
    assert!(
        style.rotate == Heading::default() && style.tone.exposure_ev == 0.0 && ui.says("sky.jpg")
    );
    let export = &ui.workspace.shown_sky().unwrap().prepared.levels;
    let toward_sun = CUBE_FROM_WORLD.as_mat3() * Heading::new(-10.0, 30.0, 0.0).forward();
    assert!(!export.is_hdr() && export.levels()[0].sample(toward_sun).x > 0.9);

    assert_eq!(ui.click("Compare").workspace.state.view.sky, own);
    assert!(
        ui.workspace.shown_sky().unwrap().prepared.levels.is_hdr() && !scratch.path("out").exists()
    );
}

#[test]
fn the_clear_skys_sun_is_dragged_and_its_light_export_and_command_follow() {
    let (scratch, mut ui) = open("sky.hdr", 64, "--scene objects", sunny);
    let start = ui.click("Make a sky").workspace.state.sun_marker().unwrap();
    let (first, start, by) =
        (ui.workspace.state.edits.now, pos2(start.x, start.y), vec2(-150.0, -90.0));
    let lit_from = |ui: &Harness| {
        ui.workspace.session.sky.as_ref().unwrap().prepared.bake.sun.unwrap().direction
    };
    let wanted = ui
        .workspace
        .state
        .view
        .camera(ui.workspace.state.size_px)
        .unwrap()
        .ray(Vec2::new(start.x + by.x, start.y + by.y));
    assert!(lit_from(ui.hold_and_move(start, by).settle()).angle_between(wanted.direction) < 0.02);
    assert_eq!(levels(&ui).levels()[0].size(), 128);

    ui.workspace.form.conversion.size = Some(64);
    ui.button(start + by, false).run(Command::Sky(SkyRequest::Export));
    let exported = Sky::open(scratch.path("out/built-in clear sky.ktx2")).unwrap();
    assert!(Sun::find(&exported).unwrap().direction.angle_between(wanted.direction) < 0.03);
    let command = crate::viewer::export::render_command(
        &ui.workspace.session.sky.as_ref().unwrap().source,
        None,
        &ui.workspace.state,
    );
    let clear = ui.workspace.state.edits.now.clear.unwrap();
    assert!(
        command.contains(&format!("{},{}", clear.sun_yaw_deg, clear.sun_pitch_deg)),
        "{command}"
    );
    assert_eq!(ui.run(Command::Undo).workspace.state.edits.now, first);
    assert!((Heading::toward(lit_from(&ui)).pitch_deg - 16.0).abs() < 0.5);
}
