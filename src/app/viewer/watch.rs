//! Hearing that a sky's files have changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::{Event, EventKind, RecursiveMode, Watcher};

/// Calls `changed` until the result is dropped.
///
/// It watches folders, because an editor that saves by rename leaves a watched file behind.
pub fn watch(
    files: &[PathBuf],
    changed: impl Fn() + Send + 'static,
) -> notify::Result<notify::RecommendedWatcher> {
    // Either a link or the file that it names may be replaced.
    let places = |file: &PathBuf| [entry_toward(file), file.canonicalize().ok()];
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

/// The file's entry in its folder or, if that has gone, the first missing folder on the way to it.
fn entry_toward(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file)
        .ok()?
        .ancestors()
        .find_map(|entry| Some(entry.parent()?.canonicalize().ok()?.join(entry.file_name()?)))
}
