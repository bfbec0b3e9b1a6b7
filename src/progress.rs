//! Following long work, and stopping it.
//!
//! ```
//! use welkin::bake::{Bake, BakeError};
//! use welkin::glam::Vec4;
//! use welkin::{Cubemap, Format, Progress};
//!
//! let sky = Cubemap::from_fn(16, Format::RgbFloat, |_| Vec4::ONE)?.into();
//! let progress = Progress::new(|stage, share| println!("{stage}: {:.0}%", 100.0 * share));
//! progress.cancel(); // usually from another thread, through a clone
//! assert!(matches!(Bake::with_progress(&sky, 64, &progress), Err(BakeError::Cancelled(_))));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use strum::Display;

/// What long work is busy with.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Stage {
    /// Decoding files.
    Reading,
    /// Mending, filling, or changing the sun.
    Adjusting,
    /// Moving to another projection, size or heading.
    Resampling,
    /// Filtering the light.
    Baking,
    /// Encoding files.
    Writing,
}

/// The work was stopped by [`Progress::cancel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was cancelled")]
pub struct Cancelled;

/// Hears how far work has come, and can cancel it. Clones share both. The default hears nothing.
#[derive(Clone, Default)]
pub struct Progress {
    listener: Option<Arc<dyn Fn(Stage, f32) + Send + Sync>>,
    is_cancelled: Arc<AtomicBool>,
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").field("is_cancelled", &self.is_cancelled).finish_non_exhaustive()
    }
}

impl Progress {
    /// `listener` is given the stage and the share of it that is done, from any thread.
    pub fn new(listener: impl Fn(Stage, f32) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), is_cancelled: Arc::default() }
    }

    /// Makes the work end soon, with [`Cancelled`].
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the work has been cancelled.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// Tells the listener, and fails once the work has been cancelled.
    pub fn report(&self, stage: Stage, share: f32) -> Result<(), Cancelled> {
        if let Some(listener) = &self.listener {
            listener(stage, share);
        }
        self.check()
    }

    /// Starts a stage of `steps` equal steps, which threads may take in any order.
    pub(crate) fn counter(&self, stage: Stage, steps: usize) -> Counter<'_> {
        Counter { progress: self, stage, steps, done: AtomicUsize::new(0) }
    }
}

/// The steps of one stage.
pub(crate) struct Counter<'a> {
    progress: &'a Progress,
    stage: Stage,
    steps: usize,
    done: AtomicUsize,
}

impl Counter<'_> {
    /// The listener hears of each whole percent once.
    pub fn advance(&self, steps: usize) -> Result<(), Cancelled> {
        let before = self.done.fetch_add(steps, Ordering::Relaxed);
        let percent = |done: usize| (100 * done as u64 / self.steps.max(1) as u64).min(100);
        if percent(before + steps) == percent(before) {
            return self.progress.check();
        }
        self.progress.report(self.stage, percent(before + steps) as f32 / 100.0)
    }
}
