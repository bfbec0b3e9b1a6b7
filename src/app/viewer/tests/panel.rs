//! The panel's controls, worked with a pointer.

use egui::accesskit::Role;
use egui::{pos2, vec2};
use welkin::Mode;
use welkin::view::Shading;

use super::harness::{Harness, Scratch, sunny};
use crate::viewer::bindings::Command;
use crate::viewer::state::{LabelTime, Tab};

const TABS: [&str; 4] = ["Sky", "Save", "Inspect", "Learn"];

fn sunny_sky() -> (Scratch, Harness) {
    let scratch = Scratch::new();
    let harness = Harness::open(&scratch.panorama("sunny.hdr", 256, sunny));
    (scratch, harness)
}

#[test]
fn a_number_is_slid_nudged_typed_reset_and_undone_a_gesture_at_a_time() {
    let (_scratch, mut ui) = sunny_sky();
    let shown = |ui: &Harness| ui.workspace.state.view.sky.tone.exposure_ev;
    let camera = ui.workspace.state.view.pose;
    let slid = shown(ui.drag(ui.place_of("Exposure"), vec2(20.0, 0.0)));
    let nudged = shown(ui.drag(ui.place_of("Exposure value"), vec2(20.0, 0.0)));
    assert!(slid > 2.0 && (0.05..0.5).contains(&(nudged - slid)), "{slid} {nudged}");
    assert_eq!(shown(ui.enter("Exposure", "-1.25")), -1.25);
    assert_eq!(shown(ui.click("Reset exposure")), 0.0);
    assert!(ui.find("Reset exposure").is_none());

    for earlier in [-1.25, nudged, slid, 0.0] {
        assert_eq!(shown(ui.click("Undo")), earlier);
    }
    assert!(ui.find("Undo").is_none());
    assert_eq!(shown(ui.click("Redo")), slid);
    assert_eq!(ui.workspace.state.view.pose, camera, "a drag in the panel moved the camera");
}

#[test]
fn every_control_has_a_tooltip_and_lies_inside_the_panel() {
    let (_scratch, mut ui) = sunny_sky();
    ui.run(Command::Tour);
    for tab in TABS {
        let panel = ui.click(tab).interface.placed[0].rect;
        assert!(panel.width() <= 300.0, "{tab} is {} wide", panel.width());
        let roles = [
            Role::Button,
            Role::Slider,
            Role::SpinButton,
            Role::CheckBox,
            Role::ComboBox,
            Role::TextInput,
        ];
        let controls: Vec<_> =
            ui.nodes.iter().filter(|node| roles.contains(&node.role())).collect();
        assert!(controls.len() > 15, "{tab} has {}", controls.len());
        for control in controls {
            assert!(control.description().is_some_and(|tip| tip.len() > 3), "{tab}: {control:?}");
            assert!(control.bounds().unwrap().x1 < f64::from(panel.right()), "{tab}: {control:?}");
        }
    }
}

#[test]
fn choices_and_switches_set_the_view_and_their_resets_bring_it_back() {
    let (_scratch, mut ui) = sunny_sky();
    let before = ui.workspace.state.view;
    ui.click("Inspect").click("false colour").click("Texels").click("Mip level on");
    assert!(ui.says("Stops from 18% grey"));
    let style = ui.workspace.state.view.sky;
    assert!(style.shading == Shading::FalseColor && style.unfiltered && style.level == Some(0.0));
    ui.click("Reset show").click("Reset overlays").click("Reset mip level");
    assert_eq!(ui.click("Learn").click("strip").workspace.state.view.sky.mode, Mode::Strip);
    assert_eq!(ui.click("Reset skybox mode").workspace.state.view, before);
}

#[test]
fn the_panel_gives_the_files_own_size_and_the_light_under_the_pointer() {
    let scratch = Scratch::new();
    let mut ui = Harness::open(&scratch.panorama("flat.hdr", 64, |_| glam::Vec3::splat(0.75)));
    assert!(ui.says("64 × 32"));
    // 0.75 is 2.06 stops above 0.18.
    assert!(ui.point_at(pos2(600.0, 400.0)).frames().says("0.75") && ui.says("+2.06"));
    assert!(ui.run(Command::Exposure(-1.0)).frames().says("+1.06"));
}

#[test]
fn no_card_covers_another_or_leaves_the_window_from_480_by_320_up() {
    let scratch = Scratch::new();
    for name in ["a", "b", "c", "d", "e", "f"] {
        scratch.panorama(&format!("skies/{name}.hdr"), 32, sunny);
    }
    let mut ui = Harness::open(&scratch.word("skies"));
    ui.click_at(pos2(600.0, 300.0)).run(Command::Seams);
    ui.workspace.state.view.sky.shading = Shading::FalseColor;
    let sizes = [
        [480.0, 320.0],
        [480.0, 900.0],
        [640.0, 400.0],
        [700.0, 320.0],
        [1280.0, 720.0],
        [1920.0, 1080.0],
    ];
    for [width, height] in sizes {
        let window = egui::Rect::from_min_size(pos2(0.0, 0.0), vec2(width, height));
        for case in 0..16 {
            let workspace = &mut ui.workspace;
            workspace.state.size_px = [width, height].into();
            workspace.state.shown.tab = [Tab::Sky, Tab::Save, Tab::Inspect, Tab::Learn][case % 4];
            workspace.state.shown.help = case == 15;
            workspace.session.failure = None;
            if case & 4 != 0 {
                workspace.session.fail("a long message ".repeat(20));
            }
            if case & 8 != 0 {
                workspace.state.run(Command::Mode);
            } else {
                workspace.state.announce(workspace.state.hint(), LabelTime::Long);
            }
            let placed = &ui.point_at(pos2(width - 20.0, height / 2.0)).frames().interface.placed;
            let has = |name| placed.iter().any(|placed| placed.card.name == name);
            assert!(
                has("keys") || has("error") == (case & 4 != 0),
                "{width} by {height}, case {case}"
            );
            assert!(placed.len() > 1 || has("keys") || has("error"), "{placed:?}");
            for (index, card) in placed.iter().enumerate() {
                assert!(window.contains_rect(card.rect), "{card:?} leaves {window:?}");
                for other in &placed[..index] {
                    assert!(!card.rect.intersects(other.rect), "{card:?} covers {other:?}");
                }
            }
        }
    }
}

#[test]
fn each_engine_gets_a_file_that_it_loads_with_its_snippet_and_faces_forward_when_compared() {
    use welkin::Named;
    let (scratch, mut ui) = sunny_sky();
    ui.workspace.form.folder = scratch.path("out").to_string_lossy().into();
    ui.click("Save").click("Compare");
    let toward = |yaw_deg| welkin::camera::Heading::new(yaw_deg, 30.0, 0.0).forward();
    for &engine in welkin::sky::Engine::ALL {
        ui.click("Engine").click(engine.name()).settle().frames();
        assert_eq!(ui.workspace.form.conversion.engine, Some(engine));
        assert!(
            ui.find("Copy the export's snippet").is_some() && ui.says("Showing the export"),
            "{engine}"
        );
        let cube = &ui.workspace.shown_sky().unwrap().prepared.levels.levels()[0];
        let red =
            |yaw_deg| cube.sample(welkin::cube::CUBE_FROM_WORLD.as_mat3() * toward(yaw_deg)).x;
        assert!(red(20.0) > 2.0 * red(-20.0), "{engine}");
    }
    ui.click("Engine").click("bevy").click("128").click("Bake");
    assert!(
        ui.find("Copy the bake's snippet").is_some() && scratch.path("out/sunny-light").is_dir()
    );
}
