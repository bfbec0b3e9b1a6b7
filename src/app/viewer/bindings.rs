//! The one table of keys. The controls read it, and so does the help overlay.

use glam::DVec3;
use winit::keyboard::KeyCode;

use super::state::Tool;

/// What a key or a button of the panel asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Mode,
    Rig,
    MouseLook,
    Lens,
    Objects,
    FiniteBox,
    Tour,
    Reset,
    Freeze,
    Shading,
    Outside,
    Unfold,
    Unfiltered,
    Edges,
    Seams,
    Level(f32),
    Roughness(f32),
    Exposure(f32),
    Panel,
    Help,
    Escape,
    Ground,
    Guide,
    ShowExport,
    /// Takes a tool up, or puts it down.
    Tool(Tool),
    Undo,
    Redo,
    Sky(SkyRequest),
    Window(WindowRequest),
}

/// A command for the session.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SkyRequest {
    /// To the next sky in the folder, or with -1 the previous.
    Step(isize),
    FlipRepair,
    /// Brings the still life back.
    CloseModel,
    /// Opens the built-in clear sky.
    MakeSky,
    /// Balances the sky so that this cube-space direction of it is grey.
    MakeGrey(DVec3),
    Export,
    Bake,
    /// Puts an error away.
    Dismiss,
}

/// A command that takes a real window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WindowRequest {
    ChooseSky,
    ChooseModel,
    ChooseFolder,
    Screenshot,
    CopyCommand,
    FullScreen,
    Minimise,
    Quit,
}

/// A way that a held key steers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hold {
    /// Right, up and forward.
    Travel([f32; 3]),
    /// Right and up.
    Turn([f32; 2]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    /// The key that types this, wherever the layout has it.
    Letter(char),
    /// The key in this place.
    At(KeyCode),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Held(Hold),
    Press(Command),
    /// With Cmd on a Mac, and Ctrl elsewhere.
    Shortcut(Command),
}

/// One line of the help.
pub struct Binding {
    pub keys: &'static [(Key, Effect)],
    /// What to call the input, if it is not just these keys.
    gesture: Option<&'static str>,
    pub help: &'static str,
}

const fn keys(keys: &'static [(Key, Effect)], help: &'static str) -> Binding {
    Binding { keys, gesture: None, help }
}

const fn gesture(
    name: &'static str,
    keys: &'static [(Key, Effect)],
    help: &'static str,
) -> Binding {
    Binding { keys, gesture: Some(name), help }
}

const fn letter(letter: char, command: Command) -> (Key, Effect) {
    (Key::Letter(letter), Effect::Press(command))
}

const fn at(place: KeyCode, command: Command) -> (Key, Effect) {
    (Key::At(place), Effect::Press(command))
}

const fn shortcut(key: Key, command: Command) -> (Key, Effect) {
    (key, Effect::Shortcut(command))
}

const fn travel(place: KeyCode, way: [f32; 3]) -> (Key, Effect) {
    (Key::At(place), Effect::Held(Hold::Travel(way)))
}

const fn turn(place: KeyCode, way: [f32; 2]) -> (Key, Effect) {
    (Key::At(place), Effect::Held(Hold::Turn(way)))
}

const LOOKING: &[Binding] = &[
    gesture(
        "drag, arrows",
        &[
            turn(KeyCode::ArrowLeft, [-1.0, 0.0]),
            turn(KeyCode::ArrowRight, [1.0, 0.0]),
            turn(KeyCode::ArrowUp, [0.0, 1.0]),
            turn(KeyCode::ArrowDown, [0.0, -1.0]),
        ],
        "look, or orbit",
    ),
    gesture("Alt+drag", &[], "turn the sky"),
    gesture("scroll, pinch", &[], "zoom"),
    gesture("click", &[], "pick an object or a texel"),
    keys(
        &[
            travel(KeyCode::KeyW, [0.0, 0.0, 1.0]),
            travel(KeyCode::KeyA, [-1.0, 0.0, 0.0]),
            travel(KeyCode::KeyS, [0.0, 0.0, -1.0]),
            travel(KeyCode::KeyD, [1.0, 0.0, 0.0]),
        ],
        "move",
    ),
    keys(
        &[travel(KeyCode::KeyQ, [0.0, -1.0, 0.0]), travel(KeyCode::KeyE, [0.0, 1.0, 0.0])],
        "sink, rise",
    ),
    gesture("Shift", &[], "go faster"),
    keys(&[letter('c', Command::Rig)], "orbit or first person"),
    keys(&[letter('l', Command::MouseLook)], "first-person mouse look"),
    keys(&[at(KeyCode::Escape, Command::Escape)], "release the pointer, dismiss"),
    keys(&[letter('p', Command::Lens)], "perspective or orthographic"),
    keys(&[letter('t', Command::Tour)], "tour"),
    keys(&[letter('r', Command::Reset)], "reset the camera"),
];

const SEEING: &[Binding] = &[
    keys(&[letter('m', Command::Mode)], "skybox mode: strip or cube"),
    keys(&[letter('o', Command::Objects)], "objects"),
    keys(&[letter('y', Command::Ground)], "ground"),
    keys(&[letter('b', Command::FiniteBox)], "finite box"),
    keys(&[letter('x', Command::Outside)], "the box from outside"),
    keys(&[letter('v', Command::Shading)], "debug shading"),
    keys(&[letter('u', Command::Unfold)], "unfold"),
    keys(&[letter('n', Command::Unfiltered)], "unfiltered texels"),
    keys(&[letter('g', Command::Edges)], "face names and edges"),
    keys(&[letter('j', Command::Seams)], "seam error"),
    keys(&[letter('f', Command::Freeze)], "freeze the camera, step out"),
    keys(
        &[
            letter('-', Command::Exposure(-0.5)),
            letter('=', Command::Exposure(0.5)),
            letter('+', Command::Exposure(0.5)),
        ],
        "exposure",
    ),
    keys(&[letter('[', Command::Level(-1.0)), letter(']', Command::Level(1.0))], "mip level"),
    keys(
        &[letter(',', Command::Roughness(-0.25)), letter('.', Command::Roughness(0.25))],
        "roughness",
    ),
];

const FILES: &[Binding] = &[
    keys(
        &[shortcut(Key::Letter('o'), Command::Window(WindowRequest::ChooseSky))],
        "open, or drop a sky or a model",
    ),
    keys(
        &[
            at(KeyCode::PageUp, Command::Sky(SkyRequest::Step(-1))),
            shortcut(Key::At(KeyCode::ArrowLeft), Command::Sky(SkyRequest::Step(-1))),
        ],
        "previous sky",
    ),
    keys(
        &[
            at(KeyCode::PageDown, Command::Sky(SkyRequest::Step(1))),
            shortcut(Key::At(KeyCode::ArrowRight), Command::Sky(SkyRequest::Step(1))),
        ],
        "next sky",
    ),
    keys(&[letter('i', Command::Sky(SkyRequest::MakeSky))], "make a sky, and drag its sun"),
    keys(&[letter('k', Command::Sky(SkyRequest::FlipRepair))], "stored or solved faces"),
    keys(
        &[shortcut(Key::Letter('z'), Command::Undo), shortcut(Key::Letter('y'), Command::Redo)],
        "undo, redo",
    ),
    keys(&[shortcut(Key::Letter('e'), Command::Sky(SkyRequest::Export))], "export"),
    keys(&[letter('\\', Command::ShowExport)], "compare with the export"),
    keys(&[shortcut(Key::Letter('b'), Command::Sky(SkyRequest::Bake))], "bake"),
    keys(&[shortcut(Key::Letter('s'), Command::Window(WindowRequest::Screenshot))], "screenshot"),
    keys(
        &[shortcut(Key::Letter('c'), Command::Window(WindowRequest::CopyCommand))],
        "copy the render command",
    ),
    keys(
        &[
            shortcut(Key::Letter('f'), Command::Window(WindowRequest::FullScreen)),
            at(KeyCode::F11, Command::Window(WindowRequest::FullScreen)),
        ],
        "full screen",
    ),
    keys(&[shortcut(Key::Letter('m'), Command::Window(WindowRequest::Minimise))], "minimise"),
    keys(&[at(KeyCode::Tab, Command::Panel)], "panel"),
    keys(&[letter('h', Command::Help)], "this list"),
    keys(
        &[
            shortcut(Key::Letter('q'), Command::Window(WindowRequest::Quit)),
            shortcut(Key::Letter('w'), Command::Window(WindowRequest::Quit)),
        ],
        "quit",
    ),
];

pub const GROUPS: [(&str, &[Binding]); 3] =
    [("Looking", LOOKING), ("Seeing", SEEING), ("Files and window", FILES)];

pub fn all() -> impl Iterator<Item = (Key, Effect)> {
    GROUPS.into_iter().flat_map(|group| group.1).flat_map(|binding| binding.keys).copied()
}

/// The name of the first key for a command, if it has one.
pub fn key_for(command: Command) -> Option<String> {
    all()
        .find(|(_, effect)| [Effect::Press(command), Effect::Shortcut(command)].contains(effect))
        .map(key_name)
}

impl Binding {
    pub fn label(&self) -> String {
        let names = || self.keys.iter().copied().map(key_name).collect::<Vec<_>>().join("  ");
        self.gesture.map_or_else(names, String::from)
    }
}

fn key_name((key, effect): (Key, Effect)) -> String {
    let modifier = match effect {
        Effect::Shortcut(_) if cfg!(target_os = "macos") => "Cmd+",
        Effect::Shortcut(_) => "Ctrl+",
        _ => "",
    };
    let name = match key {
        Key::Letter(letter) => letter.to_uppercase().to_string(),
        Key::At(KeyCode::Escape) => "Esc".into(),
        Key::At(place) => format!("{place:?}").replace("Key", "").replace("Arrow", ""),
    };
    format!("{modifier}{name}")
}
