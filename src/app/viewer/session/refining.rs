//! Keeping the sky on show in step with its adjustments, then up to full detail, and then its light.
//!
//! While a control moves, one coarse sky follows another, each made for the newest setting. The
//! full one is started when the control rests, and cancelled if it moves again.

use std::sync::Arc;

use anyhow::Result;
use welkin::adjust::Adjustments;
use welkin::bake::Bake;
use welkin::progress::Stage;

use super::opening::OpenSky;
use super::prepared::{Destination, Detail, Prepared};
use super::worker::{Waker, Worker};

/// What the window would like of the open sky.
#[derive(Clone, Default)]
pub struct Wishes {
    /// The adjustments that take a new texture.
    pub retouching: Adjustments,
    /// Whether they are likely to change again at once.
    pub is_adjusting: bool,
    pub needs_lighting: bool,
    pub destination: Option<Destination>,
}

pub struct Refiner {
    preparer: Worker<Result<Prepared>>,
    /// What the preparer was last asked for.
    asked: (Adjustments, Detail),
    baker: Worker<Bake>,
}

impl Refiner {
    pub fn new(waker: &Waker) -> Self {
        let asked = (Adjustments::default(), Detail::Full);
        Self { preparer: Worker::new(waker), asked, baker: Worker::new(waker) }
    }

    pub fn cancel(&mut self) {
        self.preparer.cancel();
        self.baker.cancel();
    }

    pub fn activity(&self) -> Option<&'static str> {
        let preparing = self.preparer.is_busy().then_some("Updating the sky");
        preparing.or(self.baker.is_busy().then_some("Lighting"))
    }

    pub fn last_report(&self) -> Option<(Stage, f32)> {
        self.preparer.last_report()
    }

    /// Takes what has been finished. True if the sky has changed.
    pub fn collect(&mut self, sky: &mut OpenSky) -> Result<bool> {
        if let Some(result) = self.preparer.poll() {
            // A sky that cannot be made is not asked for again.
            (sky.prepared.retouching, sky.prepared.detail) = self.asked;
            sky.prepared = result?;
            log::info!("sky ready ({:?})", sky.prepared.detail);
            return Ok(true);
        }
        let Some(bake) = self.baker.poll() else { return Ok(false) };
        log::info!("lighting ready");
        sky.prepared.set_full_bake(bake);
        Ok(true)
    }

    /// Starts the next thing that is lacking.
    pub fn start(&mut self, sky: &OpenSky, wishes: &Wishes) {
        let Some(original) = &sky.original else { return };
        let (prepared, retouching) = (&sky.prepared, wishes.retouching);
        if self.asked.1 == Detail::Full && self.asked.0 != retouching {
            self.preparer.cancel();
        }
        if self.preparer.is_busy() {
            return;
        }
        let is_stale = prepared.retouching != retouching;
        if is_stale || (prepared.detail == Detail::Coarse && !wishes.is_adjusting) {
            let is_hurried = is_stale && (wishes.is_adjusting || original.is_large());
            let detail = if is_hurried { Detail::Coarse } else { Detail::Full };
            let (original, destination) = (Arc::clone(original), wishes.destination.clone());
            self.asked = (retouching, detail);
            self.baker.cancel();
            self.preparer
                .start(move |progress| original.prepare(retouching, detail, destination, progress));
        } else if wishes.needs_lighting
            && prepared.bake_detail == Detail::Coarse
            && !wishes.is_adjusting
            && !self.baker.is_busy()
        {
            let levels = Arc::clone(&prepared.levels);
            self.baker.start(move |_| Bake::of_levels(&levels));
        }
    }
}
