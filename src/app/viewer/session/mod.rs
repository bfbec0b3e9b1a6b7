//! The open sky, and the work in the background that keeps it up to date.
//!
//! Each job has a file, and none knows of the others or of the session. Workers hand their results
//! over when they are polled, so everything here changes on the window's thread.

mod failure;
mod folder;
mod histogram;
mod model;
mod opening;
mod original;
mod prepared;
mod refining;
mod saves;
mod thumbnail;
mod watch;
mod worker;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

pub use failure::Failure;
pub use folder::{Folder, THUMBNAIL_REACH};
pub use histogram::Histogram;
pub use model::Arrival;
use model::ModelLoader;
pub use opening::OpenSky;
use opening::{Opening, Order};
pub use original::Original;
pub use prepared::{Destination, Prepared, TextureEdits};
use refining::Refiner;
pub use refining::Wishes;
use saves::Saves;
pub use saves::{Save, Saved};
use watch::{Attempt, Watch};
use welkin::adjust::Adjustments;
use welkin::io::{as_one_sky, file_name};
use welkin::sky::{Arrangement, Layout};
pub use worker::{Waker, Worker};

use crate::advice::explain;
use crate::args::{ReadingArgs, SkyArgs};
use crate::model::is_model;
use welkin::progress::Stage;

/// Why a sky is being read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Launch,
    Open,
    /// It is another of the folder's skies.
    Step,
    OptionsChanged,
    FilesChanged(Attempt),
    /// Only a stand-in is left of it: a glimpse, or what made room for a sky that then failed.
    Restore,
}

impl Reason {
    pub fn is_new_sky(self) -> bool {
        matches!(self, Self::Launch | Self::Open | Self::Step)
    }
}

/// What has happened that the rest of the window should know.
pub enum News {
    Opened(Reason),
    Model(Arrival),
    Saved(Saved),
    NoOtherSky,
    /// Something else that is on show has changed.
    Changed,
    /// The sky that the window was started for cannot be opened.
    Fatal(anyhow::Error),
}

/// Work that is under way.
pub struct Activity {
    pub text: String,
    /// Its stage and the share of that which is done, if they are known.
    pub report: Option<(Stage, f32)>,
}

pub struct Session {
    pub sky: Option<OpenSky>,
    /// The last failure, until it is dismissed or something succeeds.
    pub failure: Option<Failure>,
    pub folder: Folder,
    pub model: ModelLoader,
    pub saves: Saves,
    pub wishes: Wishes,
    opener: Worker<Opening>,
    /// What the opener is working on.
    asked: (SkyArgs, Reason),
    /// How each sky that has been open was read and retouched.
    remembered: HashMap<PathBuf, (ReadingArgs, Adjustments)>,
    refiner: Refiner,
    watch: Watch,
    waker: Waker,
}

impl Session {
    pub fn new(source: SkyArgs, adjustments: Adjustments, waker: &Waker) -> Self {
        let retouching = adjustments.retouching();
        let mut session = Self {
            sky: None,
            failure: None,
            folder: Folder::new(waker),
            model: ModelLoader::new(waker),
            saves: Saves::new(waker),
            wishes: Wishes::default(),
            opener: Worker::new(waker),
            asked: (source.clone(), Reason::Launch),
            remembered: HashMap::from([(identity(&source), (source.options, retouching))]),
            refiner: Refiner::new(waker),
            watch: Watch::new(waker),
            waker: waker.clone(),
        };
        session.folder.point_at(source.paths.first().map(PathBuf::as_path));
        // Only the whole sky tells exactly where its sun is.
        let may_glimpse = adjustments.sun_at_deg.is_none();
        session.start(Order { may_glimpse, ..session.order(source, Reason::Launch) });
        session
    }

    fn load(&mut self, source: SkyArgs, reason: Reason) {
        self.refiner.cancel();
        if let Some(sky) = &mut self.sky {
            self.remembered
                .insert(identity(&sky.source), (sky.source.options, self.wishes.edits.retouching));
            sky.let_go();
        }
        self.asked = (source.clone(), reason);
        self.start(self.order(source, reason));
    }

    fn order(&self, source: SkyArgs, reason: Reason) -> Order {
        Order {
            may_enter: matches!(reason, Reason::Launch | Reason::Open),
            may_glimpse: false,
            retouching: self.remembered(&source).1,
            destination: self.wishes.destination.clone(),
            source,
        }
    }

    fn start(&mut self, order: Order) {
        self.opener.start(move |progress| order.open(progress));
    }

    fn remembered(&self, source: &SkyArgs) -> (ReadingArgs, Adjustments) {
        self.remembered.get(&identity(source)).copied().unwrap_or_default()
    }

    /// Opens what was dropped or chosen: a sky, a model, or one of each.
    pub fn open(&mut self, mut paths: Vec<PathBuf>) {
        if let Some(model) = paths.iter().find(|path| is_model(path)).cloned() {
            // A .gltf file is often dropped with its buffers and textures, which are no skies.
            paths.retain(|path| {
                !is_model(path)
                    && model.extension().is_some_and(|it| it.eq_ignore_ascii_case("glb"))
            });
            self.model.open(model);
        }
        if paths.is_empty() {
            return;
        }
        let paths = as_one_sky(paths);
        self.folder.point_at(paths.first().map(PathBuf::as_path));
        self.open_as_before(paths, Reason::Open);
    }

    /// Opens one of the folder's skies.
    pub fn open_neighbour(&mut self, path: PathBuf) {
        self.folder.move_to([path.clone()]);
        self.open_as_before(vec![path], Reason::Step);
    }

    fn open_as_before(&mut self, paths: Vec<PathBuf>, reason: Reason) {
        let mut source = SkyArgs { paths, ..SkyArgs::default() };
        source.options = self.remembered(&source).0;
        self.load(source, reason);
    }

    pub fn open_builtin(&mut self, source: SkyArgs) {
        self.folder.point_at(None);
        self.load(source, Reason::Open);
    }

    pub fn open_as(&mut self, source: SkyArgs) {
        self.load(source, Reason::Open);
    }

    /// Changes between the faces as stored and as solved. `None` if the solver changed nothing.
    pub fn flip_repair(&mut self) -> Option<&'static str> {
        let OpenSky { source, report, .. } = self.sky.as_ref()?;
        let repair = report.repair?;
        let to_stored = report.applied != Arrangement::default();
        let mut source = source.clone();
        source.options.as_is = to_stored;
        source.options.order = (!to_stored && report.layout == Layout::Cube).then_some(repair);
        self.load(source, Reason::OptionsChanged);
        Some(if to_stored { "faces as stored" } else { "faces as solved" })
    }

    pub fn fail(&mut self, message: String) {
        self.failure = Some(Failure::new(message, &self.waker));
    }

    /// What to call the sky, or the first one while it loads.
    pub fn name(&self) -> String {
        self.sky.as_ref().map_or_else(|| name_of(&self.asked.0), |sky| sky.report.name.clone())
    }

    /// Whether the sky on show is the one last asked for, in full detail.
    pub fn is_settled(&self) -> bool {
        !self.opener.is_busy()
            && !self.is_restoring()
            && self.model.loading().is_none()
            && !self.folder.is_stepping()
            && self.refiner.activity().is_none()
    }

    /// Whether the sky on show is a stand-in, which its whole self is about to replace.
    pub fn is_restoring(&self) -> bool {
        self.glimpse().is_some() || (self.asked.1 == Reason::Restore && self.opener.is_busy())
    }

    /// The first sky, if no more than a glimpse of it has been asked for.
    fn glimpse(&self) -> Option<&OpenSky> {
        self.sky.as_ref().filter(|sky| self.asked.1 == Reason::Launch && sky.is_glimpse)
    }

    pub fn activity(&self) -> Option<Activity> {
        // A glimpse looks open already, so word of its opening would only flash by.
        if self.is_restoring() && self.sky.as_ref().is_some_and(|sky| sky.is_glimpse) {
            return None;
        }
        let (text, report) = if self.opener.is_busy() {
            (format!("Opening {}", name_of(&self.asked.0)), self.opener.last_report())
        } else if let Some(path) = self.model.loading() {
            (format!("Opening {}", file_name(path)), None)
        } else if self.saves.is_busy() {
            ("Saving".into(), self.saves.last_report.get())
        } else {
            (self.refiner.activity()?.into(), self.refiner.last_report())
        };
        Some(Activity { text, report })
    }

    /// When [`Session::poll`] will next have work, unless a worker wakes the window before.
    pub fn next_due(&self) -> Option<Instant> {
        let sky = self.watch.next_due().filter(|_| !self.opener.is_busy());
        sky.into_iter().chain(self.model.next_due()).min()
    }

    /// Takes one result from the workers, and starts what is due. Call it until it gives `None`.
    pub fn poll(&mut self, now: Instant) -> Option<News> {
        if let Some(opening) = self.opener.poll() {
            return Some(self.arrive(opening, now));
        }
        if let Some(sky) = self.glimpse().filter(|_| !self.wishes.is_launching) {
            self.load(sky.source.clone(), Reason::Restore);
        }
        if let Some(next) = self.folder.poll_step() {
            let Some(path) = next else { return Some(News::NoOtherSky) };
            self.open_neighbour(path);
            return Some(News::Changed);
        }
        match self.model.poll(now) {
            Some(Ok(arrival)) => {
                self.failure = None;
                return Some(News::Model(arrival));
            }
            Some(Err(error)) if self.model.is_awaited() => return Some(News::Fatal(error)),
            Some(Err(error)) => {
                self.fail(explain(error.as_ref()));
                return Some(News::Changed);
            }
            None => {}
        }
        match self.saves.poll() {
            Some(Ok(done)) => {
                self.failure = None;
                return Some(News::Saved(done));
            }
            Some(Err(error)) => {
                self.fail(explain(error.as_ref()));
                return Some(News::Changed);
            }
            None => {}
        }

        if self.failure.as_mut().is_some_and(Failure::make_previews) {
            return Some(News::Changed);
        }
        let sky = self.sky.as_mut().filter(|_| !self.opener.is_busy())?;
        if let Some(attempt) = self.watch.poll(now) {
            let source = sky.source.clone();
            self.load(source, Reason::FilesChanged(attempt));
            return Some(News::Changed);
        }
        let refined = self.refiner.collect(sky);
        self.refiner.start(sky, &self.wishes);
        let is_refined = refined.unwrap_or_else(|error| {
            self.fail(explain(error.as_ref()));
            true
        });
        let has_thumbnail = self.is_settled() && self.folder.make_thumbnails();
        (is_refined || has_thumbnail).then_some(News::Changed)
    }

    fn arrive(&mut self, Opening { result, folder }: Opening, now: Instant) -> News {
        let (source, reason) = self.asked.clone();
        if let Some((path, skies)) = folder {
            self.folder.enter(path, skies);
        }
        let news = match result {
            Ok(sky) => {
                self.adopt(sky, reason);
                News::Opened(reason)
            }
            Err(_) if reason == Reason::FilesChanged(Attempt::First) => {
                self.watch.retry(now);
                News::Changed
            }
            Err(error) => {
                let failure = Failure::of_opening(&error, &source, &self.waker);
                // A picture that could be read in some other way is worth a window.
                if reason == Reason::Launch && failure.offers.is_empty() {
                    return News::Fatal(error);
                }
                self.failure = Some(failure);
                if matches!(reason, Reason::Open | Reason::Step | Reason::OptionsChanged)
                    && let Some(sky) = self.sky.as_ref().filter(|sky| sky.original.is_none())
                {
                    self.load(sky.source.clone(), Reason::Restore);
                }
                News::Changed
            }
        };
        // Even after a failure, since the sky's folder may have gone or come back.
        if let Some(sky) = &self.sky
            && let Err(cause) = self.watch.follow(&sky.report.files)
        {
            self.fail(format!("this sky will not reload when it is saved: {cause}"));
        }
        news
    }

    fn adopt(&mut self, sky: OpenSky, reason: Reason) {
        if reason.is_new_sky() {
            self.watch.forget();
            self.folder.move_to(sky.source.paths.iter().chain(&sky.report.files).cloned());
        }
        if let Some(index) = self.folder.index().filter(|_| reason != Reason::Restore) {
            let thumbnail = thumbnail::thumbnail(&sky.prepared.levels);
            self.folder.thumbnails.insert(self.folder.row[index].clone(), thumbnail);
        }
        if reason != Reason::Restore {
            self.failure = None;
        }
        self.sky = Some(sky);
    }
}

/// What tells one sky from another, however its path was spelt.
pub fn identity(source: &SkyArgs) -> PathBuf {
    match source.paths.first() {
        Some(path) => path.canonicalize().unwrap_or(path.clone()),
        None => name_of(source).into(),
    }
}

fn name_of(source: &SkyArgs) -> String {
    match source.paths.first() {
        Some(path) => file_name(path),
        None => source.builtin.unwrap_or_default().title(),
    }
}
