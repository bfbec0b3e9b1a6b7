//! `welkin render`, and what every command does with a bad request.

use welkin::Format;

use crate::fixtures::*;
use crate::support::*;

#[test]
fn frames_make_one_turn_as_files_or_raw_rgba() {
    let scratch = Scratch::new();
    scratch.save("sky.png", &panorama(128, Format::Rgb8, &by_direction));
    scratch.run("render sky.png -o turn/{frame}.png --frames 4 --size 33x17 --yaw 10");
    let raw = scratch.exits(0, "render sky.png -o - --frames 4 --size 33x17 --yaw 10").stdout;
    assert_eq!(raw.len(), 4 * 33 * 17 * 4);
    for (frame, raw) in raw.chunks(33 * 17 * 4).enumerate() {
        let file = scratch.picture(&format!("turn/000{frame}.png"));
        assert_eq!(file.converted(Format::Rgba8).bytes(), raw);
        // A single view prepares only the part of the sky that it needs, and must not show it.
        scratch.run(&format!("render sky.png -o one.png --size 33x17 --yaw {}", 10 + 90 * frame));
        assert_eq!(scratch.picture("one.png"), file);
    }
}

#[test]
fn the_scene_comes_with_the_built_in_sky_alone() {
    let scratch = Scratch::new();
    scratch.save("sky.png", &panorama(32, Format::Rgb8, &by_direction));
    for (sky, scene) in [("--builtin labelled", "objects"), ("sky.png", "none")] {
        let raw = |options: &str| {
            scratch.exits(0, &format!("render {sky} -o - --size 32x18 {options}")).stdout
        };
        assert_eq!(raw(""), raw(&format!("--scene {scene} --mode cube")));
    }
}

#[test]
fn wrong_usage_exits_2_and_says_what_is_wrong() {
    let scratch = Scratch::new();
    scratch.save("sky.png", &panorama(32, Format::Rgb8, &by_direction));
    for (arguments, word) in [
        ("render -o a.png --fov 180", "field of view"),
        ("render -o a.png --yaw NaN", "finite"),
        ("render -o a.png --size 0x4", "1920x1080"),
        ("render -o a.png --mode sphere", "strip"),
        ("render -o a.png --frames 3", "{frame}"),
        ("render -o a.gif", ".png"),
        ("convert sky.png -o a.png --to faces", "{face}"),
        ("convert sky.png -o a.jpg --pixels bc7", "cannot hold"),
        ("info sky.png --order px,px", "once"),
        ("render sky.png sky.png -o a.png", "six"),
        ("bake sky.png -o light --size 3", "16"),
        ("info", "SKY"),
    ] {
        scratch.refuses(2, arguments, &[word]);
    }
}

#[test]
fn failures_exit_1_and_name_the_cause() {
    let scratch = Scratch::new();
    scratch.refuses(1, "info .", &["no set of faces"]);
    scratch.write("notes.png", "not a picture at all");
    scratch.refuses(1, "render nowhere.png -o a.png", &["nowhere.png"]);
    scratch.refuses(1, "check notes.png", &["notes.png", "none of the formats"]);
    scratch.refuses(1, "render --builtin labelled -o a.png --size 999999x2", &["999999"]);
    scratch.refuses(1, "convert --builtin labelled -o notes.png/a.png", &["cannot write"]);
}

#[test]
#[cfg(all(target_os = "linux", feature = "viewer"))]
fn no_display_and_no_adapter_each_get_a_way_out() {
    let scratch = Scratch::new();
    let windowless =
        scratch.command("").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    assert!(
        windowless.status.code() == Some(1) && text(&windowless.stderr).contains("welkin render")
    );
    let driverless = scratch
        .command("render --builtin labelled -o a.png")
        .env("WGPU_BACKEND", "metal")
        .output()
        .unwrap();
    assert!(
        driverless.status.code() == Some(1)
            && text(&driverless.stderr).contains("WGPU_BACKEND=metal")
    );
}

#[test]
#[cfg(unix)]
fn a_file_name_stays_text() {
    let (scratch, name) = (Scratch::new(), "a\"b\u{1b}[31m.png");
    scratch.save(name, &panorama(32, Format::Rgb8, &by_direction));
    assert_eq!(scratch.json(0, &format!("info '{name}'"))["name"], name);
    assert!(!scratch.exits(0, &format!("info '{name}'")).stdout.contains(&0x1b));
}

#[test]
fn help_has_examples_and_shells_have_completions() {
    let scratch = Scratch::new();
    for command in ["", "render", "info", "convert", "bake", "check"] {
        assert!(text(&scratch.exits(0, &format!("{command} --help")).stdout).contains("Example"));
    }
    assert!(text(&scratch.exits(0, "completions zsh").stdout).contains("--as-is"));
}
