//! The real window, under Xvfb, with real keys and a real pointer.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use welkin::Format;
use welkin::glam::Vec3;

use crate::fixtures::*;
use crate::support::*;

const PATIENCE: Duration = Duration::from_secs(60);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Window {
    welkin: Running,
    _server: Running,
    display: String,
    id: String,
    log: mpsc::Receiver<String>,
}

impl Window {
    fn open(scratch: &Scratch, arguments: &str, backend: &str) -> Self {
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut server = Running(server.expect("Xvfb is needed; scripts/test installs it"));
        let display = format!(
            ":{}",
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
        );

        // With no session bus, the file dialog is `zenity`, and the scratch folder may hold a mock of it.
        let path = format!("{}:{}", scratch.path("").display(), std::env::var("PATH").unwrap());
        let bus = format!("unix:path={}", scratch.path("no-bus").display());
        let variables = [
            ("DISPLAY", display.as_str()),
            ("RUST_LOG", "error,welkin=debug"),
            ("WGPU_BACKEND", backend),
            ("PATH", &path),
            ("DBUS_SESSION_BUS_ADDRESS", &bus),
        ];
        let mut welkin = Running(
            scratch
                .command(arguments)
                .envs(variables)
                .env_remove("WAYLAND_DISPLAY")
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let (lines, (sender, log)) =
            (BufReader::new(welkin.0.stderr.take().unwrap()).lines(), mpsc::channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });

        let mut window = Self { welkin, _server: server, display, id: String::new(), log };
        window.wait_for("frame drawn");
        window.id = window.xdotool("search --name welkin");
        window.xdotool(&format!("windowsize --sync {0} 640 400 windowfocus --sync {0}", window.id));
        window
    }

    fn tool(&self, program: &str, arguments: &str) -> String {
        let output = Command::new(program)
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .unwrap();
        assert!(output.status.success(), "{program} {arguments}: {}", text(&output.stderr));
        text(&output.stdout).trim().into()
    }

    fn xdotool(&self, arguments: &str) -> String {
        self.tool("xdotool", arguments)
    }

    /// Every label that the window shows is logged too.
    fn wait_for(&self, words: &str) -> String {
        let end = Instant::now() + PATIENCE;
        loop {
            let line = self
                .log
                .recv_timeout(end.saturating_duration_since(Instant::now()))
                .unwrap_or_else(|_| panic!("the window never said `{words}`"));
            assert!(!line.contains("ERROR wgpu") && !line.contains("panicked"), "{line}");
            if line.contains(words) {
                return line;
            }
        }
    }

    fn press(&self, keys: &str, answer: &str) -> String {
        self.xdotool(&format!("key {keys}"));
        self.wait_for(answer)
    }

    fn title(&self) -> String {
        self.xdotool(&format!("getwindowname {}", self.id))
    }
}

fn flat(color: Vec3) -> welkin::Picture {
    panorama(64, Format::Rgb8, &|_| color)
}

#[test]
fn keys_switch_the_skybox_and_a_click_picks_on_both_backends() {
    for backend in ["vulkan", "gl"] {
        let mut window = Window::open(&Scratch::new(), "--builtin labelled", backend);
        assert_eq!(window.title(), "built-in labelled sky - welkin - cube");
        window.press("m", "strip skybox");
        assert_eq!(window.title(), "built-in labelled sky - welkin - strip");
        window.xdotool("mousemove 330 220 click 1");
        window.wait_for("mirror ball");
        window.xdotool("mousemove 320 60 click 1");
        window.wait_for("pz texel");
        window.press("c", "first-person camera");
        window.press("l", "mouse look");
        window.xdotool("mousemove_relative 30 0 mousemove_relative 30 0 sleep 0.3");
        window.press("Escape", "frame drawn");
        assert!(!window.press("ctrl+c", "copied:").contains("--yaw 0 "));
        window.xdotool("key ctrl+q");
        assert!(window.welkin.0.wait().unwrap().success());
    }
}

#[test]
fn skies_open_reload_and_fail_without_losing_the_current_one() {
    let scratch = Scratch::new();
    scratch.save("skies/a.png", &flat(Vec3::X));
    scratch.write("skies/b.png", "not a picture at all");
    scratch.save("skies/c.png", &flat(Vec3::Y));
    scratch.save("chosen.png", &flat(Vec3::ONE));
    scratch
        .write("zenity", format!("#!/bin/sh\necho '{}'\n", scratch.path("chosen.png").display()));
    std::fs::set_permissions(scratch.path("zenity"), PermissionsExt::from_mode(0o755)).unwrap();
    let window = Window::open(&scratch, "skies/a.png --yaw 25", "vulkan");

    window.press("Next", "b.png: it is none of the formats");
    assert!(window.title().starts_with("a.png"));
    window.press("Next", "] c.png");
    assert!(window.title().starts_with("c.png"));

    scratch.save("new.png", &flat(Vec3::Z));
    let new = scratch.read("new.png");
    scratch.write("skies/c.png", &new[..new.len() / 2]);
    window.wait_for("damaged or cut off");
    std::fs::rename(scratch.path("new.png"), scratch.path("skies/c.png")).unwrap();
    window.wait_for("reloaded");
    window.press("ctrl+s", "c-view.png");
    assert_eq!(scratch.picture("c-view.png").get(9, 9).truncate(), Vec3::Z);
    assert!(window.press("ctrl+c", "copied:").contains("--yaw 25 "));

    std::fs::remove_dir_all(scratch.path("skies")).unwrap();
    window.wait_for("cannot read it");
    scratch.save("skies/c.png", &flat(Vec3::X));
    window.wait_for("reloaded");

    window.press("ctrl+o", "] chosen.png");
    // Once the label has gone, nothing more is drawn.
    let end = Instant::now() + PATIENCE;
    while window.log.recv_timeout(Duration::from_secs(3)).is_ok() {
        assert!(Instant::now() < end, "an idle window keeps drawing");
    }
}

#[test]
fn the_copied_command_and_the_exports_give_what_is_shown() {
    let (scratch, faces) = (Scratch::new(), faces(32, Format::Rgb8, &waves));
    scratch.save("it's $(a) sky.png", &sheet(&faces, &["102345"]));
    let window = Window::open(&scratch, r#""it's \$(a) sky.png" --scene objects"#, "vulkan");

    window.press("ctrl+e", "sky.ktx2");
    assert_eq!(
        scratch.sky("it's $(a) sky.ktx2").levels()[0].converted(Format::Rgb8).faces(),
        faces
    );
    window.press("ctrl+b", "sky-light");
    assert!(scratch.path("it's $(a) sky-light/lighting.json").exists());

    window.xdotool("mousemove 500 100 mousedown 1 mousemove 440 130 sleep 0.5 mouseup 1 click 4 keydown w sleep 0.2 keyup w key m minus k");
    window.wait_for("(OptionsChanged)");
    window.wait_for("lighting ready");
    // A click stops any glide.
    window.xdotool("mousemove 600 30 click 1");
    window.press("ctrl+e", "sky-2.ktx2");
    window.press("ctrl+s", "sky-view.png");
    window.press("ctrl+c", "copied the render command");
    let command = window.tool("xclip", "-out -selection clipboard");
    assert!(
        command.contains("--as-is")
            && command.contains("--position")
            && !command.contains("--yaw 0 "),
        "{command}"
    );

    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_welkin")).parent().unwrap();
    let mut shell = Command::new("/bin/sh");
    assert!(
        shell
            .args(["-c", &command])
            .env("PATH", folder)
            .env("WGPU_BACKEND", "vulkan")
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(scratch.picture("view.png"), scratch.picture("it's $(a) sky-view.png"));
}
