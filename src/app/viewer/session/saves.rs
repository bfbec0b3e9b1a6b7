//! Saves, which run in turn so that two never choose the same name. None is ever cancelled.

use std::sync::mpsc;
use std::thread::JoinHandle;

use anyhow::Result;
use welkin::Progress;

use super::worker::{LastReport, Waker};

pub struct Saved {
    pub text: String,
    /// The lines that use the files in an engine, if they could not be known before.
    pub snippet: Option<String>,
}

/// Writes files, and says what it wrote.
pub type Save = Box<dyn FnOnce(&Progress) -> Result<Saved> + Send>;

pub struct Saves {
    pub last_report: LastReport,
    pending: usize,
    last: Option<JoinHandle<()>>,
    finished: mpsc::Sender<Result<Saved>>,
    results: mpsc::Receiver<Result<Saved>>,
    waker: Waker,
}

impl Saves {
    pub fn new(waker: &Waker) -> Self {
        let (finished, results) = mpsc::channel();
        Self {
            last_report: LastReport::default(),
            pending: 0,
            last: None,
            finished,
            results,
            waker: waker.clone(),
        }
    }

    pub fn start(&mut self, save: Save) {
        let (earlier, finished) = (self.last.take(), self.finished.clone());
        let waker = self.waker.clone();
        if self.pending == 0 {
            self.last_report = LastReport::default();
        }
        let progress = self.last_report.listen();
        self.pending += 1;
        self.last = Some(std::thread::spawn(move || {
            if let Some(earlier) = earlier {
                _ = earlier.join();
            }
            _ = finished.send(save(&progress));
            waker.wake();
        }));
    }

    pub fn poll(&mut self) -> Option<Result<Saved>> {
        let result = self.results.try_recv().ok()?;
        self.pending -= 1;
        Some(result)
    }

    pub fn is_busy(&self) -> bool {
        self.pending > 0
    }

    /// Waits for those that are under way.
    pub fn finish(&mut self) {
        if let Some(last) = self.last.take() {
            _ = last.join();
        }
    }
}
