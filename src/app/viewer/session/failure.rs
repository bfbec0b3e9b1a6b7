//! An error on show, and the other ways to read a picture whose layout was the trouble.

use std::sync::Arc;

use welkin::Picture;
use welkin::io::LoadError;
use welkin::sky::Reading;

use super::thumbnail::thumbnail_of;
use super::worker::{Waker, Worker};
use crate::advice::explain;
use crate::args::{ReadingArgs, SkyArgs};

pub struct Failure {
    pub message: String,
    /// Likeliest first.
    pub offers: Vec<Offer>,
    /// How many of the offers have been tried.
    previewed: usize,
    previewer: Worker<Option<Arc<Picture>>>,
}

/// One way to read the picture.
pub struct Offer {
    pub name: String,
    pub source: SkyArgs,
    pub preview: Option<Arc<Picture>>,
}

impl Failure {
    pub fn new(message: String, waker: &Waker) -> Self {
        log::warn!("{message}");
        Self { message, offers: Vec::new(), previewed: 0, previewer: Worker::new(waker) }
    }

    pub fn of_opening(error: &anyhow::Error, source: &SkyArgs, waker: &Waker) -> Self {
        let mut failure = Self::new(explain(error.as_ref()), waker);
        let Some(error) = error.downcast_ref::<LoadError>() else { return failure };
        let offer = |reading: &Reading| {
            let options = match *reading {
                Reading::Partial(span) => ReadingArgs { coverage: Some(span), ..source.options },
                reading => ReadingArgs { from: Some(reading), ..source.options },
            };
            let source = SkyArgs { paths: vec![error.path.clone()], options, ..source.clone() };
            Offer { name: reading.to_string(), source, preview: None }
        };
        failure.offers = error.readings().iter().map(offer).collect();
        failure
    }

    /// Makes the previews one at a time, and drops an offer that will not open. True at each result.
    pub fn make_previews(&mut self) -> bool {
        let arrived = self.previewer.poll();
        match &arrived {
            Some(Some(preview)) => {
                self.offers[self.previewed].preview = Some(Arc::clone(preview));
                self.previewed += 1;
            }
            Some(None) => _ = self.offers.remove(self.previewed),
            None => {}
        }
        if let Some(offer) = self.offers.get(self.previewed).filter(|_| !self.previewer.is_busy()) {
            let source = offer.source.clone();
            self.previewer.start(move |progress| thumbnail_of(&source, progress));
        }
        arrived.is_some()
    }
}
