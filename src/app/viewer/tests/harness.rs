//! A workspace and its interface, worked by the names of their controls.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use egui::accesskit::Node;
use egui::{Event, Modifiers, PointerButton, Pos2, Rect, pos2, vec2};
use glam::{Vec2, Vec3};
use welkin::camera::Heading;

use super::workspace_for;
use crate::viewer::bindings::Command;
use crate::viewer::input::Input;
use crate::viewer::session::Waker;
use crate::viewer::state::Label;
use crate::viewer::ui::{Interface, Output, SkyFacts};
use crate::viewer::workspace::Workspace;

pub struct Harness {
    pub workspace: Workspace,
    pub interface: Interface,
    pub facts: SkyFacts,
    /// The widgets of the last frame.
    pub nodes: Vec<Node>,
    seconds: f64,
    woken: mpsc::Receiver<()>,
}

impl Harness {
    /// Starts `welkin ARGUMENTS`, and waits for nothing.
    pub fn launch(arguments: &str, size: [f32; 2]) -> Self {
        let (wake, woken) = mpsc::channel();
        let mut workspace = workspace_for(arguments, &Waker::new(move || _ = wake.send(())));
        workspace.state.size_px = size.into();
        workspace.state.set_scale_factor(1.0);
        let interface = Interface::new();
        interface.context.enable_accesskit();
        let (facts, nodes, seconds) = Default::default();
        Self { workspace, interface, facts, nodes, seconds, woken }
    }

    /// Runs `welkin ARGUMENTS` until it is idle, with no frame yet.
    pub fn start(arguments: &str, size: [f32; 2]) -> Self {
        let mut harness = Self::launch(arguments, size);
        harness.settle();
        harness
    }

    /// In a window so tall that nothing scrolls.
    pub fn open(arguments: &str) -> Self {
        let mut harness = Self::start(arguments, [1000.0, 900.0]);
        harness.frames();
        harness
    }

    pub fn wait_until(&mut self, is_done: impl Fn(&Workspace) -> bool) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(40);
        loop {
            self.workspace.update(Instant::now()).unwrap();
            if is_done(&self.workspace) {
                return self;
            }
            assert!(Instant::now() < deadline, "the workspace never got there");
            _ = self.woken.recv_timeout(Duration::from_millis(100));
        }
    }

    pub fn settle(&mut self) -> &mut Self {
        self.wait_until(|workspace| workspace.activity().is_none() && workspace.is_settled())
    }

    pub fn run(&mut self, command: Command) -> &mut Self {
        self.workspace.state.run(command);
        self.settle()
    }

    pub fn label(&self) -> &str {
        match &self.workspace.state.label {
            Some((Label::Text(text), _)) => text,
            _ => "",
        }
    }

    pub fn frame(&mut self, events: Vec<Event>) -> Output {
        self.seconds += 0.05;
        let size = self.workspace.state.size_px;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(size.x, size.y)));
        let input =
            egui::RawInput { screen_rect, time: Some(self.seconds), events, ..Default::default() };
        let mut output = self.interface.run(input, &mut self.workspace, &self.facts);
        let tree = output.platform.accesskit_update.take().unwrap();
        self.nodes = tree.nodes.into_iter().map(|(_, node)| node).collect();
        output
    }

    /// Enough frames for a change to show.
    pub fn frames(&mut self) -> &mut Self {
        for _ in 0..2 {
            self.frame(Vec::new());
        }
        self
    }

    /// The place of the enabled control with this name.
    pub fn find(&self, name: &str) -> Option<Rect> {
        let is_it = |node: &&Node| node.label() == Some(name) && !node.is_disabled();
        let bounds = self.nodes.iter().find(is_it)?.bounds()?;
        Some(Rect::from_min_max(
            pos2(bounds.x0 as f32, bounds.y0 as f32),
            pos2(bounds.x1 as f32, bounds.y1 as f32),
        ))
    }

    pub fn place_of(&self, name: &str) -> Pos2 {
        self.find(name).unwrap_or_else(|| panic!("no control is called `{name}`")).center()
    }

    /// Whether some text on screen has these words.
    pub fn says(&self, words: &str) -> bool {
        self.nodes.iter().filter_map(Node::value).any(|text| text.contains(words))
    }

    /// Sends an event to egui, and then to the state unless egui takes it, as the window does.
    fn send(&mut self, event: Event, input: Input) {
        if !self.interface.takes(input, &self.workspace.state) {
            self.workspace.state.handle(input, Instant::now());
        }
        self.frame(vec![event]);
    }

    pub fn point_at(&mut self, at: Pos2) -> &mut Self {
        self.send(Event::PointerMoved(at), Input::PointerAt(Vec2::new(at.x, at.y)));
        self
    }

    pub fn button(&mut self, pos: Pos2, pressed: bool) -> &mut Self {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.send(
            Event::PointerButton { pos, button, pressed, modifiers },
            Input::Button { is_down: pressed },
        );
        self
    }

    pub fn click_at(&mut self, at: Pos2) -> &mut Self {
        self.point_at(at).button(at, true).button(at, false).settle().frames()
    }

    pub fn click(&mut self, name: &str) -> &mut Self {
        self.click_at(self.place_of(name))
    }

    /// Presses at `from` and moves in steps, leaving the button down.
    pub fn hold_and_move(&mut self, from: Pos2, by: egui::Vec2) -> &mut Self {
        self.point_at(from).button(from, true);
        for step in 1..=4 {
            self.point_at(from + by * step as f32 / 4.0);
        }
        self
    }

    pub fn drag(&mut self, from: Pos2, by: egui::Vec2) -> &mut Self {
        self.hold_and_move(from, by).button(from + by, false).settle().frames()
    }

    /// Types a number into the row with this label.
    pub fn enter(&mut self, label: &str, text: &str) -> &mut Self {
        self.click(&format!("{label} value"));
        let (key, modifiers) = (egui::Key::Enter, Modifiers::NONE);
        self.frame(vec![Event::Text(text.into())]);
        self.frame(vec![Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers,
        }]);
        self.frames().settle().frames()
    }
}

/// An empty folder for skies.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The path as a word of a command line.
    pub fn word(&self, name: &str) -> String {
        crate::args::quoted(&self.path(name).to_string_lossy())
    }

    /// Writes a panorama of the light from each world direction, and gives its [`Scratch::word`].
    pub fn panorama(&self, name: &str, width: u32, light: impl Fn(Vec3) -> Vec3) -> String {
        let degrees = |texel: u32| (texel as f32 + 0.5) * 360.0 / width as f32;
        let toward = |x, y| Heading::new(degrees(x) - 180.0, 90.0 - degrees(y), 0.0).forward();
        let picture = image::Rgb32FImage::from_fn(width, width / 2, |x, y| {
            image::Rgb(light(toward(x, y)).into())
        });
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).unwrap();
        if name.ends_with(".hdr") {
            picture.save(path).unwrap();
        } else {
            image::DynamicImage::from(picture).into_rgb8().save(path).unwrap();
        }
        self.word(name)
    }
}

/// A blue sky over brown ground, with a sun 30 degrees up and 20 to the right.
pub fn sunny(direction: Vec3) -> Vec3 {
    let is_sun = direction.angle_between(Heading::new(20.0, 30.0, 0.0).forward()) < 0.04;
    let sky = Vec3::new(0.6, 0.7, 0.8).lerp(Vec3::new(0.1, 0.25, 0.7), direction.y);
    let ground = Vec3::new(0.2, 0.15, 0.1) * (1.0 + 0.5 * direction.x);
    if is_sun {
        Vec3::splat(800.0)
    } else if direction.y > 0.0 {
        sky
    } else {
        ground
    }
}
