//! The open sky, and the work in the background: loading, reloading, baking and saving.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::export::{ExportForm, Save};
use super::loader::{self, Job, Opened};
use super::watch::watch;
use crate::args::{ReadingArgs, SkyArgs};
use welkin::bake::Bake;
use welkin::io::{LoadError, Problem, as_one_sky, file_name, skies_in};
use welkin::sky::{Arrangement, Layout};
use welkin::{Gpu, Mode};

/// A reload waits for the file to be quiet this long.
const QUIET: Duration = Duration::from_millis(150);
/// A file that fails to reload may be half-written, so it gets this long before it is called bad.
const GRACE: Duration = Duration::from_millis(700);

/// News from another thread. Numbers are the tickets of loads.
pub enum Message {
    Progress(u64, &'static str),
    Opened(u64, Result<Box<Opened>, LoadError>),
    Baked(u64, Box<Bake>),
    Saved(anyhow::Result<String>),
    FilesChanged,
    ChoseSky(Vec<PathBuf>),
    ChoseFolder(PathBuf),
    NoDialog,
}

/// The way that messages reach the window's thread.
#[derive(Clone)]
pub struct Post(Arc<dyn Fn(Message) + Send + Sync>);

impl Post {
    pub fn new(send: impl Fn(Message) + Send + Sync + 'static) -> Self {
        Self(Arc::new(send))
    }

    pub fn send(&self, message: Message) {
        (self.0)(message);
    }
}

/// Why a sky is being loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Launch,
    Open,
    /// Its options changed.
    Again,
    Reload,
    SecondTry,
}

/// What a message means for the rest of the window.
pub enum Outcome {
    Nothing,
    Sky(Reason),
    Lighting,
    Done(String),
    /// The sky that the window was started for cannot be opened.
    Fatal(LoadError),
}

pub struct Failure {
    pub message: String,
    /// A picture that would open if its layout were named.
    pub unrecognised: Option<SkyArgs>,
}

struct Loading {
    source: SkyArgs,
    reason: Reason,
    doing: &'static str,
}

pub struct Session {
    pub sky: Option<Box<Opened>>,
    /// The last failure, until it is dismissed or something succeeds.
    pub error: Option<Failure>,
    pub form: ExportForm,
    /// Where new skies are uploaded to, and in which form.
    pub upload: Option<(Gpu, Mode)>,
    pub post: Post,
    loader: mpsc::Sender<Job>,
    /// The newest load's, and that of the load that gave `sky`.
    tickets: [u64; 2],
    loading: Option<Loading>,
    /// The last path asked for, which stepping goes on from even if it failed.
    place: Option<PathBuf>,
    /// The options that each sky last opened with.
    options: HashMap<PathBuf, ReadingArgs>,
    is_baking: bool,
    saves_pending: usize,
    last_save: Option<JoinHandle<()>>,
    watcher: Option<notify::RecommendedWatcher>,
    reload: Option<(Instant, Reason)>,
}

impl Session {
    /// Starts on `source`. With `with_bake`, the sky arrives with its lighting.
    pub fn new(source: SkyArgs, with_bake: bool, post: Post) -> Self {
        let mut session = Self {
            sky: None,
            error: None,
            form: ExportForm::new(),
            upload: None,
            loader: loader::start(post.clone()),
            post,
            tickets: [0; 2],
            loading: None,
            place: None,
            options: HashMap::new(),
            is_baking: false,
            saves_pending: 0,
            last_save: None,
            watcher: None,
            reload: None,
        };
        session.load(source, Reason::Launch, with_bake);
        session
    }

    fn load(&mut self, source: SkyArgs, reason: Reason, with_bake: bool) {
        self.tickets[0] += 1;
        if matches!(reason, Reason::Launch | Reason::Open) {
            self.place = place_of(&source.paths);
        }
        self.loading = Some(Loading { source: source.clone(), reason, doing: "Reading" });
        let job = Job { ticket: self.tickets[0], source, with_bake, upload: self.upload.clone() };
        if self.loader.send(job).is_err() {
            self.loading = None;
            self.fail("the loading thread has stopped; please restart welkin");
        }
    }

    /// Opens what was dropped or chosen.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        let paths = as_one_sky(paths);
        let options = place_of(&paths)
            .and_then(|place| self.options.get(&place).copied())
            .unwrap_or_default();
        self.load(SkyArgs { paths, builtin: None, options }, Reason::Open, false);
    }

    pub fn open_as(&mut self, mut source: SkyArgs, layout: Layout) {
        source.options.from = Some(layout);
        self.load(source, Reason::Open, false);
    }

    /// Opens a neighbour in the folder. False if there is none.
    pub fn step(&mut self, by: isize) -> bool {
        let Some(place) = self.place.clone() else {
            return false;
        };
        let files = self
            .sky
            .iter()
            .flat_map(|sky| &sky.loaded.report.files)
            .filter_map(|file| std::path::absolute(file).ok());
        let files: Vec<PathBuf> = Some(files.collect())
            .filter(|files: &Vec<_>| files.contains(&place))
            .unwrap_or_default();
        let is_here = |path: &PathBuf| *path == place || files.contains(path);
        // A set that is alone in its folder has its neighbours one level up.
        let others = |inside: &Path| {
            Some(skies_in(inside.parent()?))
                .filter(|skies| skies.iter().any(|sky| !is_here(sky) && sky != inside))
        };
        let folder = place.parent().filter(|_| files.len() > 1);
        let Some((here, skies)) = [Some(place.as_path()), folder]
            .into_iter()
            .flatten()
            .find_map(|inside| Some((inside, others(inside)?)))
        else {
            return false;
        };
        let index = match skies.iter().position(|sky| is_here(sky) || sky == here) {
            Some(index) => index as isize + by,
            None => skies.partition_point(|sky| sky.as_path() < here) as isize + by.min(0),
        };
        self.open(vec![skies[index.rem_euclid(skies.len() as isize) as usize].clone()]);
        true
    }

    /// Changes between the faces as stored and as solved. `None` if the solver changed nothing.
    pub fn flip_repair(&mut self) -> Option<&'static str> {
        let sky = self.sky.as_ref()?;
        let (mut source, report) = (sky.source.clone(), &sky.loaded.report);
        let (repair, to_stored) = (report.repair?, report.applied != Arrangement::default());
        source.options.as_is = to_stored;
        source.options.order = (!to_stored && report.layout == Layout::Cube).then_some(repair);
        self.load(source, Reason::Again, false);
        Some(if to_stored { "faces as stored" } else { "faces as solved" })
    }

    /// Starts a bake of the open sky, unless it has one or one is running.
    pub fn want_lighting(&mut self) {
        let Some(sky) = self.sky.as_ref().filter(|sky| sky.bake.is_none() && !self.is_baking)
        else {
            return;
        };
        let (levels, ticket, post) = (sky.levels.clone(), self.tickets[1], self.post.clone());
        std::thread::spawn(move || {
            post.send(Message::Baked(ticket, Box::new(Bake::of_levels(&levels))))
        });
        self.is_baking = true;
    }

    /// Saves run in turn, so that two never choose the same name.
    pub fn save(&mut self, save: Save) {
        let (before, post) = (self.last_save.take(), self.post.clone());
        self.saves_pending += 1;
        self.last_save = Some(std::thread::spawn(move || {
            drop(before.map(JoinHandle::join));
            post.send(Message::Saved(save()));
        }));
    }

    /// Waits for the saves that are under way.
    pub fn finish_saving(&mut self) {
        drop(self.last_save.take().map(JoinHandle::join));
    }

    /// What to call the sky, or the first one while it loads.
    pub fn name(&self) -> String {
        let loading =
            || self.loading.as_ref().map(|loading| name_of(&loading.source)).unwrap_or_default();
        self.sky.as_ref().map_or_else(loading, |sky| sky.loaded.report.name.clone())
    }

    /// The work that is under way.
    pub fn activity(&self) -> Option<String> {
        let loading = self
            .loading
            .as_ref()
            .map(|loading| format!("{} {}", loading.doing, name_of(&loading.source)));
        loading
            .or_else(|| (self.saves_pending > 0).then(|| "Saving".into()))
            .or_else(|| self.is_baking.then(|| "Lighting".into()))
    }

    /// Starts a reload that is due, or says when one will be.
    pub fn tick(&mut self, now: Instant) -> Option<Instant> {
        // A load that is under way ends in a message, and this runs again after it.
        let (due, reason) = self.reload.filter(|_| self.loading.is_none())?;
        if due > now {
            return Some(due);
        }
        self.reload = None;
        self.load(self.sky.as_ref()?.source.clone(), reason, false);
        None
    }

    pub fn receive(&mut self, message: Message, now: Instant) -> Outcome {
        match message {
            Message::Progress(ticket, doing) => self
                .loading
                .iter_mut()
                .filter(|_| ticket == self.tickets[0])
                .for_each(|loading| loading.doing = doing),
            Message::Opened(ticket, result) => {
                if let Some(loading) = self.loading.take_if(|_| ticket == self.tickets[0]) {
                    return self.arrive(result, loading, now);
                }
            }
            Message::Baked(ticket, bake) => {
                self.is_baking = false;
                if let Some(sky) = self.sky.as_mut().filter(|_| ticket == self.tickets[1]) {
                    log::info!("lighting ready");
                    sky.bake = Some(*bake);
                    return Outcome::Lighting;
                }
            }
            Message::Saved(result) => {
                self.saves_pending -= 1;
                self.error = None;
                match result {
                    Ok(done) => return Outcome::Done(done),
                    Err(error) => self.fail(error),
                }
            }
            Message::FilesChanged => self.reload = Some((now + QUIET, Reason::Reload)),
            Message::NoDialog => self.fail("no file dialog opened (on Linux it takes a desktop portal or zenity); you can drop a sky on the window"),
Message::ChoseSky(paths) => self.open(paths),
            Message::ChoseFolder(folder) => self.form.folder = folder.to_string_lossy().into(),
        }
        Outcome::Nothing
    }

    pub fn fail(&mut self, error: impl std::fmt::Display) {
        log::warn!("{error}");
        self.error = Some(Failure { message: error.to_string(), unrecognised: None });
    }

    fn arrive(
        &mut self,
        result: Result<Box<Opened>, LoadError>,
        Loading { source, reason, .. }: Loading,
        now: Instant,
    ) -> Outcome {
        let outcome = match result {
            Ok(sky) => {
                self.options.extend(place_of(&source.paths).map(|place| (place, source.options)));
                self.reload.take_if(|_| reason == Reason::Open);
                (self.sky, self.error, self.tickets[1]) = (Some(sky), None, self.tickets[0]);
                Outcome::Sky(reason)
            }
            Err(error) if reason == Reason::Launch => Outcome::Fatal(error),
            Err(_) if reason == Reason::Reload => {
                self.reload = self.reload.or(Some((now + GRACE, Reason::SecondTry)));
                Outcome::Nothing
            }
            Err(error) => {
                self.fail(&error);
                if let (Some(failure), Problem::Layout(_)) = (&mut self.error, error.problem) {
                    failure.unrecognised = Some(source);
                }
                Outcome::Nothing
            }
        };
        self.watch_again();
        outcome
    }

    /// Even after a failure, since the sky's folder may have gone or come back. The new watch starts
    /// before the old one ends, so that no change falls between.
    fn watch_again(&mut self) {
        let (Some(sky), post) = (&self.sky, self.post.clone()) else { return };
        match watch(&sky.loaded.report.files, move || post.send(Message::FilesChanged)) {
            Ok(watcher) => self.watcher = Some(watcher),
            Err(cause) => self.fail(format!("this sky will not reload when it is saved: {cause}")),
        }
    }
}

fn place_of(paths: &[PathBuf]) -> Option<PathBuf> {
    std::path::absolute(paths.first()?).ok()
}

fn name_of(source: &SkyArgs) -> String {
    match source.paths.first() {
        Some(path) => file_name(path),
        None => source.builtin.unwrap_or_default().title(),
    }
}
