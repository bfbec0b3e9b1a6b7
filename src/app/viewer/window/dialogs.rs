//! The system's file dialogs. They are started on the window's thread, as macOS requires, and
//! awaited on another, so the window goes on drawing.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rfd::{AsyncFileDialog, FileHandle};
use winit::window::Window;

use crate::viewer::session::Worker;

/// A failure looks like Cancel, but nobody cancels this fast.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

pub enum Answer {
    Open(Vec<PathBuf>),
    SaveInto(PathBuf),
    Cancelled,
    NoDialog,
}

pub fn choose_sky(window: &Window, dialog: &mut Worker<Answer>) {
    let picker =
        AsyncFileDialog::new().set_parent(window).set_title("Open a sky, or any of its faces");
    #[cfg(target_os = "macos")]
    let choice = picker.pick_files_or_folders();
    #[cfg(not(target_os = "macos"))]
    let choice = picker.pick_files();
    await_choice(choice, dialog, |files| Answer::Open(files.iter().map(path_of).collect()));
}

pub fn choose_model(window: &Window, dialog: &mut Worker<Answer>) {
    let picker = AsyncFileDialog::new().set_parent(window).set_title("Open a model");
    let choice = picker.add_filter("glTF", &["glb", "gltf"]).pick_file();
    await_choice(choice, dialog, |file| Answer::Open(vec![path_of(&file)]));
}

pub fn choose_folder(window: &Window, dialog: &mut Worker<Answer>) {
    let choice = AsyncFileDialog::new().set_parent(window).set_title("Save into").pick_folder();
    await_choice(choice, dialog, |folder| Answer::SaveInto(path_of(&folder)));
}

fn path_of(file: &FileHandle) -> PathBuf {
    file.path().into()
}

fn await_choice<T: 'static>(
    choice: impl Future<Output = Option<T>> + Send + 'static,
    dialog: &mut Worker<Answer>,
    answer: fn(T) -> Answer,
) {
    let asked = Instant::now();
    dialog.start(move |_| match pollster::block_on(choice) {
        Some(chosen) => answer(chosen),
        None if asked.elapsed() < QUICKEST_CANCEL => Answer::NoDialog,
        None => Answer::Cancelled,
    });
}
