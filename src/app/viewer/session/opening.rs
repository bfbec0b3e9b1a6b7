//! Reading a sky, and making it ready for its first frame.

use std::path::PathBuf;

use anyhow::Result;
use welkin::Sky;
use welkin::io::{Loaded, Report, skies_in};
use welkin::progress::Progress;

use super::prepared::{COARSE_FACE_SIZE, Destination, Detail, Prepared, coarse_copy};
use crate::args::SkyArgs;

/// A sky with larger faces, as a panorama past 8K has, takes seconds to prepare and gigabytes to
/// hold. It is shown coarsely first, and let go before the next sky is read.
const LARGE_FACE_SIZE: usize = 2048;

pub struct OpenSky {
    pub source: SkyArgs,
    pub report: Report,
    /// The sky as it was read, unless it has been let go.
    pub original: Option<Sky>,
    pub prepared: Prepared,
    /// What a large sky was first shown as.
    stand_in: Option<Prepared>,
}

impl OpenSky {
    /// Frees a large sky's memory, and leaves its stand-in on show.
    pub fn let_go(&mut self) {
        if let Some(stand_in) = self.stand_in.take() {
            self.prepared = stand_in;
            self.original = None;
        }
    }
}

pub struct Opening {
    pub result: Result<OpenSky>,
    /// The folder that was named, if one was, and its skies.
    pub folder: Option<(PathBuf, Vec<PathBuf>)>,
}

/// Opens a sky or, with `may_enter`, the first of a folder's skies that will open.
pub fn open(
    source: SkyArgs,
    may_enter: bool,
    destination: Option<Destination>,
    progress: &Progress,
) -> Opening {
    let folder = match &source.paths[..] {
        [path] if may_enter && path.is_dir() => std::path::absolute(path).ok(),
        _ => None,
    };
    let skies = folder.as_deref().map(skies_in).unwrap_or_default();
    let mut candidates =
        skies.iter().map(|path| SkyArgs { paths: vec![path.clone()], ..source.clone() });
    let open = |source| open_one(source, destination.clone(), progress);
    let result = open(candidates.next().unwrap_or(source.clone())).or_else(|error| {
        candidates
            .take_while(|_| progress.check().is_ok())
            .find_map(|source| open(source).ok())
            .ok_or(error)
    });
    Opening { result, folder: folder.map(|folder| (folder, skies)) }
}

fn open_one(
    source: SkyArgs,
    destination: Option<Destination>,
    progress: &Progress,
) -> Result<OpenSky> {
    let Loaded { sky, report } = source.load()?;
    progress.check()?;
    let is_large = sky.face_size() > LARGE_FACE_SIZE;
    let prepared = if is_large {
        Prepared::new(&coarse_copy(&sky, COARSE_FACE_SIZE), Detail::Coarse, destination, progress)?
    } else {
        Prepared::new(&sky, Detail::Full, destination, progress)?
    };
    let stand_in = is_large.then(|| prepared.clone());
    Ok(OpenSky { source, report, original: Some(sky), prepared, stand_in })
}
