//! Opening skies on a thread of their own.

use std::sync::mpsc;

use super::session::{Message, Post};
use crate::args::SkyArgs;
use welkin::bake::Bake;
use welkin::io::{LoadError, Loaded};
use welkin::sky::Seams;
use welkin::{Gpu, Mode, SkyLevels, SkyTexture};

/// A sky with all that the window needs to show it.
pub struct Opened {
    pub source: SkyArgs,
    pub loaded: Loaded,
    pub levels: SkyLevels,
    pub seams: Seams,
    pub bake: Option<Bake>,
    /// Already uploaded, if there was a device to upload to.
    pub texture: Option<(Gpu, SkyTexture)>,
}

pub struct Job {
    pub ticket: u64,
    pub source: SkyArgs,
    pub with_bake: bool,
    pub upload: Option<(Gpu, Mode)>,
}

/// Starts the thread. When jobs come faster than it can do them, it skips to the newest.
pub fn start(post: Post) -> mpsc::Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    std::thread::spawn(move || {
        while let Ok(job) = jobs.recv() {
            let job = jobs.try_iter().last().unwrap_or(job);
            post.send(Message::Opened(job.ticket, open(job, &post).map(Box::new)));
        }
    });
    sender
}

fn open(Job { ticket, source, with_bake, upload }: Job, post: &Post) -> Result<Opened, LoadError> {
    let loaded = source.load()?;
    post.send(Message::Progress(ticket, "Preparing"));
    let levels = SkyLevels::new(&loaded.sky);
    let texture = upload.map(|(gpu, mode)| {
        let texture = SkyTexture::new(&gpu.device, &gpu.queue, levels.clone());
        texture.upload(mode);
        (gpu, texture)
    });
    let (seams, bake) =
        (Seams::new(&levels.levels()[0]), with_bake.then(|| Bake::of_levels(&levels)));
    Ok(Opened { source, loaded, levels, seams, bake, texture })
}
