//! Opening skies, stepping between them, and what belongs to each.

use glam::Vec3;
use welkin::{Format, Sky};

use super::harness::{Harness, Scratch, sunny};
use crate::builtin::Builtin;
use crate::viewer::bindings::{Command, SkyRequest};
use crate::viewer::workspace::Workspace;

const NEXT: Command = Command::Sky(SkyRequest::Step(1));
const PREVIOUS: Command = Command::Sky(SkyRequest::Step(-1));

fn mean_of(scratch: &Scratch, name: &str) -> f32 {
    Sky::open(scratch.path(name)).unwrap().brightness().mean.y
}

#[test]
fn a_very_bright_or_dark_sky_is_shown_at_an_exposure_that_is_never_saved() {
    for (light, word) in [(8192.0, "very bright"), (2f32.powi(-20), "very dark")] {
        let scratch = Scratch::new();
        let mut ui = Harness::open(&scratch.panorama("sky.hdr", 32, |_| Vec3::splat(light)));
        let shown = light * ui.workspace.state.view.sky.tone.gain();
        assert!(
            (0.1..2.0).contains(&shown) && ui.label().contains(word) && ui.says(word),
            "{shown}"
        );
        ui.workspace.form.folder = scratch.path("").to_string_lossy().into();
        ui.run(Command::Exposure(1.0)).run(Command::Sky(SkyRequest::Export));
        assert!((mean_of(&scratch, "sky.ktx2") / light - 2.0).abs() < 0.02);
    }
}

#[test]
fn the_day_sky_starts_as_a_glimpse_and_an_early_export_waits_for_all_of_it() {
    let (scratch, mut ui) = (Scratch::new(), Harness::launch("", [640.0, 360.0]));
    let shown_size = |ui: &Harness| {
        ui.workspace.session.sky.as_ref().unwrap().prepared.levels.levels()[0].size()
    };
    ui.workspace.session.wishes.is_launching = true;
    let glimpse = shown_size(ui.wait_until(|workspace| workspace.session.sky.is_some()));
    assert!(!ui.workspace.is_settled() && ui.workspace.activity().is_none());

    ui.workspace.session.wishes.is_launching = false;
    ui.workspace.form.folder = scratch.path("").to_string_lossy().into();
    assert_eq!(shown_size(ui.run(Command::Sky(SkyRequest::Export))), 4 * glimpse);
    let saved = std::fs::read_dir(scratch.path("")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(Sky::open(saved).unwrap().face_size(), 4 * glimpse);
}

#[test]
fn the_glimpse_is_a_small_copy_of_the_day_sky() {
    let (glimpse, whole) = (Builtin::glimpse_of_day().sky, Builtin::Day.sky());
    let [glimpse, whole] = [glimpse, whole].map(|sky| sky.to_cube(64, Format::Rgb8).unwrap());
    for (found, wanted) in glimpse.faces().iter().zip(whole.faces()) {
        let differences = found.bytes().iter().zip(wanted.bytes()).map(|(a, b)| a.abs_diff(*b));
        let mean = differences.map(f64::from).sum::<f64>() / found.bytes().len() as f64;
        assert!(mean < 1.0, "it is {mean} levels off");
    }
}

#[test]
fn adjustments_belong_to_one_sky_and_go_into_its_export_and_its_bake_alike() {
    let scratch = Scratch::new();
    let first = scratch.panorama("skies/a.hdr", 32, |_| Vec3::splat(0.25));
    scratch.panorama("skies/b.hdr", 32, |_| Vec3::splat(0.25));
    let mut ui = Harness::open(&format!("{first} --rotate 40,0,0"));
    ui.workspace.form.folder = scratch.path("").to_string_lossy().into();
    ui.workspace.form.bake_size = 16;
    let style = ui.run(Command::Exposure(2.0)).workspace.state.view.sky;

    let next = ui.run(NEXT).workspace.state.view.sky;
    assert!(next.rotate.yaw_deg == 0.0 && next.tone.exposure_ev == 0.0);
    ui.run(Command::Sky(SkyRequest::Export));
    assert_eq!(ui.run(PREVIOUS).workspace.state.view.sky, style);
    ui.run(Command::Sky(SkyRequest::Export)).run(Command::Sky(SkyRequest::Bake));
    for (name, mean) in [("b.ktx2", 0.25), ("a.ktx2", 1.0), ("a-light/diffuse.ktx2", 1.0)] {
        assert!((mean_of(&scratch, name) / mean - 1.0).abs() < 0.02, "{name}");
    }
}

#[test]
fn next_stays_in_the_folder_that_the_user_pointed_at() {
    let scratch = Scratch::new();
    scratch.panorama("other/beside.png", 32, sunny);
    for face in ["px", "nx", "py", "ny", "pz", "nz"] {
        std::fs::create_dir_all(scratch.path("set")).unwrap();
        image::RgbImage::new(4, 4).save(scratch.path(&format!("set/{face}.png"))).unwrap();
    }
    for start in ["set", "set/nz.png"] {
        let mut ui = Harness::open(&scratch.word(start));
        assert!(ui.run(NEXT).label().contains("no other sky"), "{}", ui.label());
    }
    let mut ui = Harness::open(&scratch.word(""));
    let names = [0; 3].map(|_| ui.run(NEXT).workspace.session.name());
    assert_eq!(names, ["set", "beside.png", "set"]);
}

#[test]
fn a_folder_opens_its_first_sky_and_its_thumbnails_open_the_others() {
    let scratch = Scratch::new();
    scratch.panorama("b.png", 32, |_| Vec3::X);
    scratch.panorama("c.hdr", 32, |_| Vec3::Y * 5000.0);
    std::fs::write(scratch.path("a.png"), "no picture").unwrap();
    let mut ui = Harness::open(&scratch.word(""));
    assert_eq!(ui.workspace.session.name(), "b.png");
    ui.wait_until(|workspace| workspace.session.folder.thumbnails.len() == 3).frames();
    let thumbnails = &ui.workspace.session.folder.thumbnails;
    let color = |name| {
        Some(thumbnails[&scratch.path(name)].as_ref()?.get(9, 9).truncate().normalize().round())
    };
    assert_eq!(["a.png", "b.png", "c.hdr"].map(color), [None, Some(Vec3::X), Some(Vec3::Y)]);
    assert_eq!(ui.click("c.hdr").workspace.session.name(), "c.hdr");
}

#[test]
fn a_large_sky_is_coarse_first_and_is_let_go_before_the_next_is_read() {
    let scratch = Scratch::new();
    let small = scratch.panorama("small.png", 32, sunny);
    let face = welkin::Picture::new(2050, 2050, welkin::Format::Rgb8).unwrap();
    let face =
        welkin::io::encode_picture(&face, welkin::io::FileKind::Png, Default::default()).unwrap();
    for name in ["px", "nx", "py", "ny", "pz", "nz"] {
        std::fs::write(scratch.path(&format!("large_{name}.png")), &face).unwrap();
    }
    std::fs::write(scratch.path("bad.png"), "no picture").unwrap();
    let mut ui = Harness::open(&small);
    let face_size = |ui: &Harness| {
        ui.workspace.session.sky.as_ref().unwrap().prepared.levels.levels()[0].size()
    };
    ui.workspace.session.open(vec![scratch.path("large_px.png")]);
    assert_eq!(face_size(ui.wait_until(|workspace| workspace.session.name() == "large")), 384);
    assert_eq!(face_size(ui.settle()), 2050);

    ui.workspace.session.open(vec![scratch.path("bad.png")]);
    assert!(face_size(&ui) == 384 && ui.workspace.session.sky.as_ref().unwrap().original.is_none());
    assert_eq!(face_size(ui.settle()), 2050);
    assert!(ui.workspace.session.failure.as_ref().unwrap().message.contains("bad.png"));
}

#[test]
fn an_ambiguous_picture_is_offered_as_previews_and_opens_as_the_one_that_is_clicked() {
    let scratch = Scratch::new();
    let photograph =
        image::RgbImage::from_fn(160, 90, |x, y| image::Rgb([x as u8, 2 * y as u8, (x * y) as u8]));
    photograph.save(scratch.path("photo.png")).unwrap();
    let mut ui = Harness::open(&scratch.word("photo.png"));
    ui.wait_until(|it| {
        it.session.failure.as_ref().unwrap().offers.iter().all(|offer| offer.preview.is_some())
    });
    let offers = &ui.frames().workspace.session.failure.as_ref().unwrap().offers;
    assert!(offers.len() > 1 && offers[0].preview != offers[1].preview);
    let (name, source) = (offers[1].name.clone(), offers[1].source.clone());
    assert_eq!(ui.click(&name).workspace.session.sky.as_ref().unwrap().source, source);
    assert!(ui.workspace.session.failure.is_none());
}

const ONE_TRIANGLE: &str = r#"{
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
        "min": [-1, 0, 0], "max": [1, 2, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"uri": "corners.bin", "byteLength": 36}]
}"#;

#[test]
fn a_dropped_model_is_picked_reloads_on_save_and_outlives_a_damaged_one() {
    let scratch = Scratch::new();
    let corners = [-1f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0];
    std::fs::write(scratch.path("corners.bin"), bytemuck::cast_slice(&corners)).unwrap();
    std::fs::write(scratch.path("sail.gltf"), ONE_TRIANGLE).unwrap();
    std::fs::write(scratch.path("bad.glb"), "no model").unwrap();
    let mut ui = Harness::open(&scratch.panorama("sky.hdr", 32, sunny));
    ui.workspace.session.open(vec![scratch.path("corners.bin"), scratch.path("sail.gltf")]);
    let middle = egui::pos2(500.0, 470.0);
    assert!(
        ui.settle().click_at(middle).says("sail.gltf")
            && ui.workspace.state.view.selected == Some(0)
    );
    assert!(ui.workspace.session.failure.is_none());
    let Workspace { state, session, .. } = &ui.workspace;
    let command = crate::viewer::export::render_command(
        &session.sky.as_ref().unwrap().source,
        session.model.path(),
        state,
    );
    assert!(command.contains(&format!("--model {}", scratch.word("sail.gltf"))), "{command}");

    let radius = |workspace: &Workspace| workspace.state.scene.objects[0].bounding_sphere().radius;
    let wide = radius(&ui.workspace);
    let narrow = [-0.1f32, 0.0, 0.0, 0.1, 0.0, 0.0, 0.0, 2.0, 0.0];
    std::fs::write(scratch.path("corners.bin"), bytemuck::cast_slice(&narrow)).unwrap();
    ui.wait_until(|workspace| radius(workspace) < wide);
    ui.workspace.session.open(vec![scratch.path("bad.glb")]);
    assert!(
        ui.settle().frames().says("bad.glb")
            && ui.workspace.state.scene.objects[0].name == "sail.gltf"
    );
    assert!(ui.click("Dismiss").click("Reset scene").click_at(middle).says("mirror ball"));
}
