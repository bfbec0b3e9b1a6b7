//! The system's file dialogs. They are started on the window's thread, as macOS requires, and
//! awaited on another, so the window goes on drawing.

use std::time::{Duration, Instant};

use rfd::{AsyncFileDialog, FileHandle};
use winit::window::Window;

use super::session::{Message, Post};

pub fn choose_sky(window: &Window, post: &Post) {
    let dialog =
        AsyncFileDialog::new().set_parent(window).set_title("Open a sky, or any of its faces");
    #[cfg(target_os = "macos")]
    let choice = dialog.pick_files_or_folders();
    #[cfg(not(target_os = "macos"))]
    let choice = dialog.pick_files();
    await_choice(choice, post, |files| {
        Message::ChoseSky(files.iter().map(|file| file.path().into()).collect())
    });
}

pub fn choose_folder(window: &Window, post: &Post) {
    let choice = AsyncFileDialog::new().set_parent(window).set_title("Save into").pick_folder();
    await_choice(choice, post, |folder: FileHandle| Message::ChoseFolder(folder.path().into()));
}

fn await_choice<T: 'static>(
    choice: impl Future<Output = Option<T>> + Send + 'static,
    post: &Post,
    message: fn(T) -> Message,
) {
    let (post, asked) = (post.clone(), Instant::now());
    std::thread::spawn(move || match pollster::block_on(choice) {
        Some(chosen) => post.send(message(chosen)),
        // A failure looks like Cancel, but nobody cancels this fast.
        None if asked.elapsed() < Duration::from_millis(300) => post.send(Message::NoDialog),
        None => {}
    });
}
