//! Keeping the sky on show in step with its adjustments, then up to full detail, and then its light.
//!
//! While a control moves, one coarse sky follows another, each made for the newest setting. The
//! full one is started when the control rests, and cancelled if it moves again.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use welkin::bake::Bake;
use welkin::progress::{Progress, Stage};

use super::opening::OpenSky;
use super::original::Original;
use super::prepared::{Destination, Detail, Prepared, TextureEdits};
use super::worker::{Waker, Worker};
use crate::args::SkyArgs;
use crate::builtin::Canvas;

/// What the window would like of the open sky.
#[derive(Clone, Default)]
pub struct Wishes {
    pub edits: TextureEdits,
    /// Whether it is likely to change again at once.
    pub is_adjusting: bool,
    pub needs_lighting: bool,
    /// Leaves the cores to the window's first frame.
    pub is_launching: bool,
    pub destination: Option<Destination>,
}

/// While its sun moves, the clear sky is painted with faces of this size.
const MOVING_SUN_FACE_SIZE: usize = 128;

struct Made {
    prepared: Prepared,
    /// The clear sky in full, if it was painted anew.
    repainted: Option<(SkyArgs, Arc<Original>)>,
}

pub struct Refiner {
    preparer: Worker<Result<Made>>,
    /// What the preparer was last asked for.
    asked: (TextureEdits, Detail),
    baker: Worker<Bake>,
}

impl Refiner {
    pub fn new(waker: &Waker) -> Self {
        let asked = (TextureEdits::default(), Detail::Full);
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
            (sky.prepared.edits, sky.prepared.detail) = self.asked;
            let Made { prepared, repainted } = result?;
            if let Some((source, original)) = repainted {
                sky.original = Some(original);
                sky.source = source;
            }
            sky.prepared = prepared;
            return Ok(true);
        }
        let Some(bake) = self.baker.poll() else { return Ok(false) };
        log::info!("lighting ready");
        sky.prepared.set_full_bake(bake);
        Ok(true)
    }

    /// Starts the next thing that is lacking.
    pub fn start(&mut self, sky: &OpenSky, wishes: &Wishes) {
        let Some(original) = sky.original.as_ref().filter(|_| !wishes.is_launching) else { return };
        let (prepared, edits) = (&sky.prepared, wishes.edits);
        if self.asked.1 == Detail::Full && self.asked.0 != edits {
            self.preparer.cancel();
        }
        if self.preparer.is_busy() {
            return;
        }
        let is_stale = prepared.edits != edits;
        if is_stale || (prepared.detail == Detail::Coarse && !wishes.is_adjusting) {
            let is_hurried =
                is_stale && (wishes.is_adjusting || original.is_large() || edits.clear.is_some());
            let detail = if is_hurried { Detail::Coarse } else { Detail::Full };
            let (original, destination) = (Arc::clone(original), wishes.destination.clone());
            let source = sky.source.clone();
            self.asked = (edits, detail);
            self.baker.cancel();
            self.preparer.start(move |progress| {
                let started = Instant::now();
                let made = make(source, &original, edits, detail, destination, progress)?;
                log::info!("{detail:?} sky ready in {} µs", started.elapsed().as_micros());
                Ok(made)
            });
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

fn make(
    source: SkyArgs,
    original: &Original,
    edits: TextureEdits,
    detail: Detail,
    destination: Option<Destination>,
    progress: &Progress,
) -> Result<Made> {
    let Some(clear) = edits.clear else {
        let prepared = original.prepare(edits.retouching, detail, destination, progress)?;
        return Ok(Made { prepared, repainted: None });
    };
    let is_full = detail == Detail::Full;
    let face_size = if is_full { Canvas::USUAL_FACE_SIZE } else { MOVING_SUN_FACE_SIZE };
    let source = clear.applied_to(source, face_size);
    let repainted = Original::new(source.load_with(progress)?);
    let mut prepared = repainted.prepare(edits.retouching, Detail::Full, destination, progress)?;
    prepared.edits = edits;
    prepared.detail = detail;
    Ok(Made { prepared, repainted: is_full.then(|| (source, Arc::new(repainted))) })
}
