//! Adjustments, through the real binary.

use welkin::camera::Heading;
use welkin::color::luminance;
use welkin::glam::{Vec3, Vec4};
use welkin::sky::Sun;
use welkin::{Format, Picture, Sky};

use crate::fixtures::*;
use crate::support::*;

/// In cube space: at yaw 50 and pitch 30.
fn sun_direction() -> Vec3 {
    Heading::new(50.0, 30.0, 0.0).forward() * Vec3::new(1.0, 1.0, -1.0)
}

fn sunless(direction: Vec3) -> Vec3 {
    Vec3::new(0.3, 0.45, 0.8) * (1.0 + 0.5 * direction.y + 0.2 * direction.x)
}

fn sunny(direction: Vec3) -> Vec3 {
    sunless(direction)
        + Vec3::new(5e3, 4e3, 3e3) * f32::from(direction.distance(sun_direction()) < 0.025)
}

fn with_sunny_exr() -> Scratch {
    let scratch = Scratch::new();
    write_exr(&scratch.path("sky.exr"), 512, 256, |x, y| sunny(panorama_direction(x, y, 512)));
    scratch
}

fn converted(scratch: &Scratch, options: &str) -> Sky {
    scratch.run(&format!("convert sky.exr -o out.exr {options}"));
    scratch.sky("out.exr")
}

fn lighting(scratch: &Scratch, folder: &str) -> serde_json::Value {
    serde_json::from_slice(&scratch.read(&format!("{folder}/lighting.json"))).unwrap()
}

fn number(value: &serde_json::Value) -> f32 {
    value.as_f64().unwrap() as f32
}

#[test]
fn the_sun_is_reported_with_the_light_that_it_adds() {
    let scratch = with_sunny_exr();
    let sun = &scratch.json(0, "info sky.exr")["sun"];
    let added = total_light(scratch.sky("sky.exr").pictures())
        - total_light(&[panorama(512, Format::RgbFloat, &sunless)]);
    let reported = number(&sun["strength"])
        * (0..3).map(|channel| number(&sun["color"][channel])).sum::<f32>();
    assert!((reported / added as f32 - 1.0).abs() < 0.002, "{sun}");
    assert!(
        (number(&sun["yaw_degrees"]) - 50.0).abs() < 0.2
            && (number(&sun["pitch_degrees"]) - 30.0).abs() < 0.2
    );
    assert!(scratch.json(0, "info sky.exr --sun remove")["sun"].is_null());
}

#[test]
fn removing_the_sun_leaves_the_sky_that_was_round_it() {
    let removed = converted(&with_sunny_exr(), "--sun remove");
    for (direction, light, _) in texels(removed.pictures()) {
        assert!(light.abs_diff_eq(sunless(direction), 0.015), "{direction}: {light}");
    }
}

#[test]
fn stops_brighten_the_sun_alone() {
    let scratch = with_sunny_exr();
    let (before, after) = (scratch.sky("sky.exr"), converted(&scratch, "--sun 2"));
    let strength = |sky: &Sky| Sun::find(sky).unwrap().strength();
    assert!((strength(&after) / strength(&before) - 4.0).abs() < 0.01);
    for (old, new) in texels(before.pictures()).into_iter().zip(texels(after.pictures())) {
        assert!(old.0.distance(sun_direction()) < 0.08 || old.1 == new.1);
    }
}

#[test]
fn the_sun_is_placed_after_any_turn_and_mirror() {
    let scratch = with_sunny_exr();
    for options in ["", "--mirror", "--rotate 70", "--rotate 20,15,10 --mirror", "--sun -1"] {
        let sun = Sun::find(&converted(&scratch, &format!("{options} --sun-at -100"))).unwrap();
        assert!((sun.heading().yaw_deg + 100.0).abs() < 0.2, "{options}");
    }
    scratch.run("convert sky.exr -o plain.exr --sun remove");
    scratch.refuses(1, "convert plain.exr -o none.exr --sun-at 0", &["no sun", "--rotate"]);
    assert!(!scratch.path("none.exr").exists());
    assert!(scratch.run("convert plain.exr -o same.exr --sun remove").contains("no sun"));
}

#[test]
fn every_command_makes_the_same_adjustments() {
    let scratch = with_sunny_exr();
    let options = "--fill=25 --white-balance 4000,10 --sun -3 --exposure -1 --rotate 10,5,0 --mirror --sun-at 15";
    scratch.run(&format!("convert sky.exr -o done.exr {options}"));

    let view = "--size 96x64 --fov 100 --scene objects";
    scratch.run(&format!("render sky.exr -o direct.png {view} {options}"));
    scratch.run(&format!("render done.exr -o converted.png {view}"));
    let quality = psnr(&[scratch.picture("direct.png")], &[scratch.picture("converted.png")]);
    assert!(quality > 38.0, "{quality}");

    scratch.run(&format!("bake sky.exr -o direct --size 32 {options}"));
    scratch.run("bake done.exr -o converted --size 32");
    for map in ["skybox", "specular", "diffuse"] {
        let gap = scratch.json(0, &format!("diff direct/{map}.ktx2 converted/{map}.ktx2"));
        assert!(
            number(&gap["psnr"]) > 38.0 && (number(&gap["light_ratio"]) - 1.0).abs() < 0.01,
            "{map} {gap}"
        );
    }
    for key in ["yaw_degrees", "pitch_degrees", "strength"] {
        let [direct, converted] =
            ["direct", "converted"].map(|folder| number(&lighting(&scratch, folder)["sun"][key]));
        assert!((direct / converted - 1.0).abs() < 0.02, "{key}: {direct} {converted}");
    }
}

#[test]
fn a_bake_without_the_sun_reports_it_and_the_two_add_up() {
    let scratch = with_sunny_exr();
    scratch.run("bake sky.exr -o whole --size 32");
    scratch.run("bake sky.exr -o apart --size 32 --sun remove");
    let (whole, apart) = (lighting(&scratch, "whole"), lighting(&scratch, "apart"));
    assert!(
        whole["maps_include_sun"] == true
            && apart["maps_include_sun"] == false
            && whole["sun"] == apart["sun"]
    );
    assert!(scratch.sky("apart/skybox.ktx2").brightness().peak < 2.0);

    let vector = |value: &serde_json::Value| Vec3::from([0, 1, 2].map(|axis| number(&value[axis])));
    let harmonics = &whole["spherical_harmonics_without_sun"];
    let maps = ["whole", "apart"]
        .map(|folder| texels(scratch.sky(&format!("{folder}/diffuse.ktx2")).pictures()));
    let mut worst = 0f32;
    for ((cube_normal, exact, _), (_, skylight, _)) in maps[0].iter().zip(&maps[1]) {
        let Vec3 { x, y, z } = *cube_normal * Vec3::new(1.0, 1.0, -1.0);
        let facing = vector(&whole["sun"]["direction"]).dot(Vec3::new(x, y, z)).max(0.0);
        let sunlight = number(&whole["sun"]["strength"]) * facing / std::f32::consts::PI;
        // A point light is 3% short where this wide sun grazes the surface.
        assert!(((luminance(*skylight) + sunlight) / luminance(*exact) - 1.0).abs() < 0.05);

        let basis = [
            0.282095,
            0.488603 * y,
            0.488603 * z,
            0.488603 * x,
            1.092548 * x * y,
            1.092548 * y * z,
            0.315392 * (3.0 * z * z - 1.0),
            1.092548 * x * z,
            0.546274 * (x * x - y * y),
        ];
        let smooth: Vec3 =
            (0..9).map(|index| vector(&harmonics["coefficients"][index]) * basis[index]).sum();
        worst = worst.max(((luminance(smooth) + sunlight) / luminance(*exact) - 1.0).abs());
    }
    assert!(
        worst < 0.05 && (worst - number(&harmonics["error"]["worst"])).abs() < 0.003,
        "{worst}"
    );
    let error_with_sun = number(&whole["spherical_harmonics"]["error"]["mean"]);
    assert!(error_with_sun > 10.0 * number(&harmonics["error"]["mean"]), "{error_with_sun}");
}

#[test]
fn white_balance_makes_that_light_grey() {
    let scratch = Scratch::new();
    // CIE illuminant A, a lamp of 2856 kelvin.
    write_exr(&scratch.path("sky.exr"), 16, 8, |_, _| Vec3::new(1.8454, 0.8260, 0.2333));
    assert!(
        converted(&scratch, "--white-balance 2856").brightness().mean.abs_diff_eq(Vec3::ONE, 0.005)
    );
}

fn save_faces(scratch: &Scratch, folder: &str, faces: &[Picture]) {
    for (name, face) in FACES.into_iter().zip(faces) {
        scratch.save(&format!("{folder}/{name}.png"), face);
    }
}

#[test]
fn dimmed_faces_come_back_and_a_sound_sky_is_left_alone() {
    let scratch = Scratch::new();
    let photograph =
        crate::builtin::Builtin::Day.sky().to_cube(128, Format::Rgb8).unwrap().faces().to_vec();
    for truth in [photograph, faces(64, Format::Rgb8, &waves).to_vec()] {
        save_faces(&scratch, "sound", &truth);
        assert!(scratch.run("convert sound -o out.png --mend-seams").contains("changed nothing"));
        assert_eq!(scratch.picture("out.png"), strip(&truth));

        for gains in [
            [1.0, 1.0, 1.0, 1.0, 0.85, 1.0],
            [1.0, 1.0, 0.85, 1.0, 1.0, 1.0],
            [0.7, 1.0, 1.0, 0.85, 1.0, 1.0],
        ] {
            let dim =
                |(face, gain): (&Picture, f32)| face.mapped(Format::Rgb8, |color| color * gain);
            let dimmed: Vec<Picture> = truth.iter().zip(gains).map(dim).collect();
            save_faces(&scratch, "dimmed", &dimmed);
            scratch.run("convert dimmed -o out.png --mend-seams");
            let gained = psnr(scratch.sky("out.png").pictures(), &truth) - psnr(&dimmed, &truth);
            assert!(gained >= 8.0, "{gains:?}: {gained}");
            scratch.run("check out.png");
        }
    }
}

#[test]
fn a_generated_panorama_is_made_to_meet_itself() {
    let scratch = Scratch::new();
    let flat = |x: usize, y: usize| waves(Vec3::new(x as f32 / 400.0, y as f32 / 300.0, 0.0));
    scratch.save("made.png", &picture(512, 256, Format::Rgb8, flat));
    write_exr(&scratch.path("made.exr"), 512, 256, |x, y| flat(x, y) * 30.0);
    for extension in ["png", "exr"] {
        scratch.exits(3, &format!("check made.{extension}"));
        scratch.run(&format!("convert made.{extension} -o out.{extension} --mend-seams"));
        scratch.run(&format!("check out.{extension}"));
        let middle =
            |name: &str| scratch.sky(&format!("{name}.{extension}")).pictures()[0].get(100, 60);
        assert_eq!(middle("out"), middle("made"));
    }
}

#[test]
fn a_tripod_and_a_missing_face_are_filled_and_the_rest_is_untouched() {
    let scratch = Scratch::new();
    let is_under = |direction: Vec3, degrees: f32| -direction.y > degrees.to_radians().cos();
    let with_tripod =
        |direction: Vec3| if is_under(direction, 15.0) { Vec3::X } else { by_direction(direction) };
    scratch.save("tripod.png", &panorama(1024, Format::Rgb8, &with_tripod));
    scratch.run("convert tripod.png -o out.png --fill=17");
    let stored = texels(scratch.sky("tripod.png").pictures());
    for ((direction, light, _), old) in
        texels(scratch.sky("out.png").pictures()).into_iter().zip(stored)
    {
        assert!(light.abs_diff_eq(by_direction(direction), 0.03), "{direction}: {light}");
        assert!(is_under(direction, 17.5) || light == old.1);
    }

    let truth = faces(64, Format::Rgb8, &by_direction);
    save_faces(&scratch, "set", &truth);
    std::fs::remove_file(scratch.path("set/ny.png")).unwrap();
    scratch.run("convert set -o out.png --fill");
    scratch.run("check out.png");
    for (face, (filled, truth)) in scratch.sky("out.png").pictures().iter().zip(&truth).enumerate()
    {
        assert!(
            worst(filled, truth) <= if face == 3 { 56 } else { 0 },
            "{face}: {}",
            worst(filled, truth)
        );
    }
    assert!(scratch.run("convert out.png -o same.png --fill").contains("nothing is missing"));
}

#[test]
fn a_partial_panoramas_caps_are_filled() {
    let scratch = Scratch::new();
    scratch.save(
        "band.png",
        &picture(512, 128, Format::Rgb8, |_, y| Vec3::splat(if y < 64 { 0.6 } else { 0.1 })),
    );
    scratch.run("convert band.png -o out.png --from equirect --coverage 360,45,-45 --fill");
    for (direction, light, _) in texels(scratch.sky("out.png").pictures()) {
        let expected = Vec4::splat(if direction.y > 0.0 { 0.6 } else { 0.1 });
        assert!(
            direction.y.abs() < 0.02 || light.abs_diff_eq(expected.truncate(), 0.01),
            "{direction}: {light}"
        );
    }
}

#[test]
fn bad_values_get_a_short_message_and_write_nothing() {
    let scratch = with_sunny_exr();
    for options in [
        "--white-balance 12",
        "--white-balance 5000,999",
        "--sun bright",
        "--fill=200",
        "--rotate 1,2",
        "--sun-at nan",
        "--exposure inf",
    ] {
        let message =
            text(&scratch.exits(2, &format!("convert sky.exr -o out.exr {options}")).stderr);
        assert!(
            message.contains("expected")
                && message.len() < 300
                && !scratch.path("out.exr").exists(),
            "{message}"
        );
    }
    scratch.refuses(2, "convrt sky.exr -o out.exr", &["'convert'"]);
}
