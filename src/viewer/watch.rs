//! Hearing that a sky's files have changed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use notify::{Event, EventKind, RecursiveMode, Watcher};

/// Calls `changed` until the result is dropped.
///
/// It watches folders, because an editor that saves by rename leaves a watched file behind.
pub fn watch(
    files: &[PathBuf],
    changed: impl Fn() + Send + 'static,
) -> notify::Result<notify::RecommendedWatcher> {
    // Either a link or the file that it names may be replaced.
    let places = |file: &PathBuf| {
        let link = std::path::absolute(file)
            .ok()
            .and_then(|file| Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?)));
        [link, file.canonicalize().ok()]
    };
    let files: BTreeSet<PathBuf> = files.iter().flat_map(places).flatten().collect();
    let folders: BTreeSet<PathBuf> =
        files.iter().filter_map(|file| Some(file.parent()?.into())).collect();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        // Our own reading is an event too.
        if event.is_ok_and(|event| {
            !matches!(event.kind, EventKind::Access(_))
                && event.paths.iter().any(|path| files.contains(path))
        }) {
            changed();
        }
    })?;
    folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
    Ok(watcher)
}
