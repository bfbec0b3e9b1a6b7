//! Bringing the open sky up to full detail, and then its light.

use std::sync::Arc;

use welkin::bake::Bake;
use welkin::progress::{Cancelled, Stage};

use super::opening::OpenSky;
use super::prepared::{Destination, Detail, Prepared};
use super::worker::{Waker, Worker};

/// What the window would like of the open sky.
#[derive(Clone, Default)]
pub struct Wishes {
    pub needs_lighting: bool,
    pub destination: Option<Destination>,
}

pub struct Refiner {
    preparer: Worker<Result<Prepared, Cancelled>>,
    baker: Worker<Bake>,
}

impl Refiner {
    pub fn new(waker: &Waker) -> Self {
        Self { preparer: Worker::new(waker), baker: Worker::new(waker) }
    }

    pub fn cancel(&mut self) {
        self.preparer.cancel();
        self.baker.cancel();
    }

    pub fn activity(&self) -> Option<&'static str> {
        let sharpening = self.preparer.is_busy().then_some("Sharpening");
        sharpening.or(self.baker.is_busy().then_some("Lighting"))
    }

    pub fn last_report(&self) -> Option<(Stage, f32)> {
        self.preparer.last_report()
    }

    /// Takes what has been finished, and starts what is lacking. True if the sky has changed.
    pub fn update(&mut self, sky: &mut OpenSky, wishes: &Wishes) -> bool {
        let mut has_changed = false;
        if let Some(Ok(prepared)) = self.preparer.poll() {
            log::info!("sky ready");
            sky.prepared = prepared;
            self.baker.cancel();
            has_changed = true;
        }
        if let Some(bake) = self.baker.poll() {
            log::info!("lighting ready");
            sky.prepared.bake = Arc::new(bake);
            sky.prepared.bake_detail = Detail::Full;
            has_changed = true;
        }

        let Some(original) = sky.original.as_ref().filter(|_| self.activity().is_none()) else {
            return has_changed;
        };
        if sky.prepared.detail == Detail::Coarse {
            let (original, destination) = (original.clone(), wishes.destination.clone());
            self.preparer.start(move |progress| {
                Prepared::new(&original, Detail::Full, destination, progress)
            });
        } else if wishes.needs_lighting && sky.prepared.bake_detail == Detail::Coarse {
            let levels = Arc::clone(&sky.prepared.levels);
            self.baker.start(move |_| Bake::of_levels(&levels));
        }
        has_changed
    }
}
