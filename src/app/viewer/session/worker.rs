//! Work on another thread, where only the newest request counts.

use std::sync::mpsc::{self, TryRecvError};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use welkin::progress::{Progress, Stage};

/// Tells the window's thread that a worker has something for it.
#[derive(Clone)]
pub struct Waker(Arc<dyn Fn() + Send + Sync>);

impl Waker {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self(Arc::new(wake))
    }

    pub fn wake(&self) {
        (self.0)();
    }
}

/// The last stage and share that a [`Progress`] was told of.
#[derive(Clone, Default)]
pub struct LastReport(Arc<Mutex<Option<(Stage, f32)>>>);

impl LastReport {
    pub fn listen(&self) -> Progress {
        let heard = Arc::clone(&self.0);
        Progress::new(move |stage, share| {
            if let Ok(mut heard) = heard.lock() {
                *heard = Some((stage, share));
            }
        })
    }

    pub fn get(&self) -> Option<(Stage, f32)> {
        *self.0.lock().ok()?
    }
}

/// The job whose result is wanted.
struct Job<T> {
    result: mpsc::Receiver<T>,
    progress: Progress,
    last_report: LastReport,
}

/// Runs one job at a time, so that two large skies are never read at once.
pub struct Worker<T> {
    newest: Option<Job<T>>,
    thread: Option<JoinHandle<()>>,
    waker: Waker,
}

impl<T: Send + 'static> Worker<T> {
    pub fn new(waker: &Waker) -> Self {
        Self { newest: None, thread: None, waker: waker.clone() }
    }

    /// Cancels the job under way, whose result is then dropped, and runs `job` once it has ended.
    pub fn start(&mut self, job: impl FnOnce(&Progress) -> T + Send + 'static) {
        self.cancel();
        let (sender, result) = mpsc::channel();
        let last_report = LastReport::default();
        let progress = last_report.listen();
        self.newest = Some(Job { result, progress: progress.clone(), last_report });
        let (earlier, waker) = (self.thread.take(), self.waker.clone());
        self.thread = Some(std::thread::spawn(move || {
            if let Some(earlier) = earlier {
                _ = earlier.join();
            }
            if progress.check().is_ok() {
                _ = sender.send(job(&progress));
                waker.wake();
            }
        }));
    }

    pub fn cancel(&mut self) {
        if let Some(job) = self.newest.take() {
            job.progress.cancel();
        }
    }

    /// The newest job's result, once.
    pub fn poll(&mut self) -> Option<T> {
        let result = self.newest.as_ref()?.result.try_recv();
        if !matches!(result, Err(TryRecvError::Empty)) {
            self.newest = None;
        }
        result.ok()
    }

    /// The newest job's stage and the share of it that is done, if it has said.
    pub fn last_report(&self) -> Option<(Stage, f32)> {
        self.newest.as_ref()?.last_report.get()
    }

    pub fn is_busy(&self) -> bool {
        self.newest.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_superseded_job_is_cancelled_and_one_that_never_began_is_skipped() {
        let (wake, woken) = mpsc::channel();
        let mut worker = Worker::new(&Waker::new(move || _ = wake.send(())));
        let (report, reports) = mpsc::channel();
        let (release, released) = mpsc::channel::<()>();
        let first = report.clone();
        worker.start(move |progress| {
            first.send("began").unwrap();
            _ = released.recv();
            first.send(if progress.check().is_err() { "cancelled" } else { "went on" }).unwrap();
            1
        });
        assert_eq!(reports.recv(), Ok("began"));
        worker.start(move |_| report.send("second").map_or(0, |()| 2));
        worker.start(|_| 3);
        drop(release);
        assert_eq!(woken.iter().find_map(|()| worker.poll()), Some(3));
        assert_eq!(reports.iter().collect::<Vec<_>>(), ["cancelled"]);
        assert!(!worker.is_busy());
    }
}
