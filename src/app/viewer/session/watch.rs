//! Hearing that files have been saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use notify::event::ModifyKind;
use notify::{Event, EventKind, RecursiveMode, Watcher};

use super::worker::Waker;

/// A change counts once the files have been quiet this long.
const QUIET: Duration = Duration::from_millis(150);
/// A file that fails to reload may be half-written, so it gets this long before it is called bad.
const GRACE: Duration = Duration::from_millis(700);

/// Which try at reading a changed file is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attempt {
    First,
    Last,
}

pub struct Watch {
    watcher: Option<notify::RecommendedWatcher>,
    changed: mpsc::Sender<Instant>,
    changes: mpsc::Receiver<Instant>,
    next: Option<(Instant, Attempt)>,
    waker: Waker,
}

impl Watch {
    pub fn new(waker: &Waker) -> Self {
        let (changed, changes) = mpsc::channel();
        Self { watcher: None, changed, changes, next: None, waker: waker.clone() }
    }

    /// Watches these files in place of the last ones, with no gap between the two.
    ///
    /// It watches their folders, because an editor that saves by rename leaves a watched file
    /// behind. It then asks the file system which files changed, and never compares names: macOS
    /// may report in Unicode's NFD, or in another case, a name that was typed in NFC.
    pub fn follow(&mut self, files: &[PathBuf]) -> notify::Result<()> {
        // Either a link or the file that it names may be replaced.
        let targets = files.iter().filter_map(|file| file.canonicalize().ok());
        let files: Vec<PathBuf> = files.iter().cloned().chain(targets).collect();
        let stamps = move || files.iter().map(|file| Stamp::of(file)).collect::<Vec<_>>();
        let mut last = stamps();
        let folders: BTreeSet<PathBuf> =
            last.iter().filter_map(|stamp| stamp.folder.clone()).collect();

        let (changed, waker) = (self.changed.clone(), self.waker.clone());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if !event.is_ok_and(|event| may_change_contents(event.kind)) {
                return;
            }
            let now = stamps();
            if now != last {
                last = now;
                _ = changed.send(Instant::now());
                waker.wake();
            }
        })?;
        for folder in &folders {
            watcher.watch(folder, RecursiveMode::NonRecursive)?;
        }
        self.watcher = Some(watcher);
        Ok(())
    }

    /// Drops the changes heard so far.
    pub fn forget(&mut self) {
        self.changes.try_iter().for_each(drop);
        self.next = None;
    }

    /// Asks for one more attempt, after a first has failed.
    pub fn retry(&mut self, now: Instant) {
        self.next.get_or_insert((now + GRACE, Attempt::Last));
    }

    /// The attempt that is due now, once.
    pub fn poll(&mut self, now: Instant) -> Option<Attempt> {
        if let Some(changed) = self.changes.try_iter().last() {
            self.next = Some((changed + QUIET, Attempt::First));
        }
        self.next.take_if(|(due, _)| *due <= now).map(|(_, attempt)| attempt)
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.next.map(|(due, _)| due)
    }
}

/// Our own reading is an event too, and the Finder, Spotlight and iCloud all set attributes.
fn may_change_contents(kind: EventKind) -> bool {
    !matches!(kind, EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)))
}

/// What differs once a file has been saved, replaced or removed.
#[derive(PartialEq)]
struct Stamp {
    /// Its folder or, if that has gone, the nearest one above.
    folder: Option<PathBuf>,
    length: Option<u64>,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
}

impl Stamp {
    fn of(file: &Path) -> Self {
        let absolute = std::path::absolute(file).unwrap_or_default();
        let metadata = file.metadata().ok();
        Self {
            folder: absolute.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok()),
            length: metadata.as_ref().map(|metadata| metadata.len()),
            modified: metadata.as_ref().and_then(|metadata| metadata.modified().ok()),
            created: metadata.as_ref().and_then(|metadata| metadata.created().ok()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watching(file: &Path) -> (Watch, mpsc::Receiver<()>) {
        let (wake, woken) = mpsc::channel();
        let mut watch = Watch::new(&Waker::new(move || _ = wake.send(())));
        watch.follow(&[file.into()]).unwrap();
        (watch, woken)
    }

    #[test]
    fn a_save_is_heard_but_not_new_permissions_or_another_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("sky.png");
        std::fs::write(&file, "one").unwrap();
        let (mut watch, woken) = watching(&file);
        std::fs::set_permissions(&file, file.metadata().unwrap().permissions()).unwrap();
        std::fs::write(folder.path().join("other.png"), "other").unwrap();
        assert!(woken.recv_timeout(Duration::from_millis(500)).is_err());

        std::fs::write(&file, "three").unwrap();
        woken.recv_timeout(Duration::from_secs(20)).unwrap();
        assert_eq!(watch.poll(Instant::now() + 10 * QUIET), Some(Attempt::First));
    }

    #[test]
    fn a_save_under_the_nfd_spelling_of_the_name_is_heard() {
        let folder = tempfile::tempdir().unwrap();
        let [nfc, nfd] = ["caf\u{e9}.png", "cafe\u{301}.png"].map(|name| folder.path().join(name));
        std::fs::write(&nfc, "one").unwrap();
        // On a Mac the two spellings are one file already.
        if !nfd.exists() {
            std::fs::hard_link(&nfc, &nfd).unwrap();
        }
        let (_watch, woken) = watching(&nfc);
        std::fs::write(&nfd, "three").unwrap();
        woken.recv_timeout(Duration::from_secs(20)).unwrap();
    }
}
