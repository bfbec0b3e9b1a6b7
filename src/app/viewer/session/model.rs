//! The user's own model: loading it, and again whenever it is saved.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::watch::{Attempt, Watch};
use super::worker::{Waker, Worker};
use crate::model::{self, Model};

pub struct Arrival {
    pub model: Model,
    pub is_reload: bool,
}

pub struct ModelLoader {
    /// The model that is on show, and the files that it was read from.
    shown: Option<(PathBuf, Vec<PathBuf>)>,
    /// What the worker is loading, and which try at a reload that is.
    asked: (PathBuf, Option<Attempt>),
    is_awaited: bool,
    worker: Worker<Result<Model>>,
    watch: Watch,
}

impl ModelLoader {
    pub fn new(waker: &Waker) -> Self {
        Self {
            shown: None,
            asked: Default::default(),
            is_awaited: false,
            worker: Worker::new(waker),
            watch: Watch::new(waker),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.shown.as_ref().map(|(path, _)| path.as_path())
    }

    /// The model that is being loaded.
    pub fn loading(&self) -> Option<&Path> {
        self.worker.is_busy().then_some(&self.asked.0)
    }

    /// Whether the model on the command line has yet to open.
    pub fn is_awaited(&self) -> bool {
        self.is_awaited
    }

    pub fn open_at_launch(&mut self, path: PathBuf) {
        self.open(path);
        self.is_awaited = true;
    }

    pub fn open(&mut self, path: PathBuf) {
        self.is_awaited = false;
        self.load(path, None);
    }

    pub fn close(&mut self) {
        self.shown = None;
        self.worker.cancel();
    }

    fn load(&mut self, path: PathBuf, attempt: Option<Attempt>) {
        self.asked = (path.clone(), attempt);
        self.worker.start(move |_| model::load(&path));
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.watch.next_due().filter(|_| !self.worker.is_busy())
    }

    /// Starts a reload that is due, and gives what a load has come to.
    pub fn poll(&mut self, now: Instant) -> Option<Result<Arrival>> {
        if !self.worker.is_busy()
            && let Some(attempt) = self.watch.poll(now)
            && let Some(path) = self.path()
        {
            self.load(path.into(), Some(attempt));
        }
        let result = self.worker.poll()?;
        let (path, attempt) = self.asked.clone();
        if let Ok(model) = &result {
            self.is_awaited = false;
            self.shown = Some((path, model.files.clone()));
        }
        if let Some((_, files)) = &self.shown
            && let Err(cause) = self.watch.follow(files)
        {
            log::warn!("this model will not reload when it is saved: {cause}");
        }
        if result.is_err() && attempt == Some(Attempt::First) {
            self.watch.retry(now);
            return None;
        }
        Some(result.map(|model| Arrival { model, is_reload: attempt.is_some() }))
    }
}
