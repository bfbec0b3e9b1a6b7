//! Telling the files of an earlier bake from a user's own files of the same names.

use std::path::Path;

use super::formats::Source;
use super::{FileKind, Outputs, SaveError, decode};
use crate::bake::Bake;

/// Every version's preview has had this size.
const PREVIEW_SIZE: [usize; 2] = [960, 384];
/// A KTX2 file's writer, and the keys of `lighting.json`, lie within this many bytes.
const START_BYTES: usize = 1 << 16;

impl Outputs<'_> {
    /// Like [`Outputs::check`] for each of [`Bake::paths`], but it also refuses to replace a file
    /// that no earlier bake made.
    pub fn check_bake(&self, folder: &Path) -> Result<(), SaveError> {
        let paths = Bake::paths(folder);
        paths.iter().try_for_each(|path| self.check(path))?;
        // A conversion could have made the other files, but only a bake makes these.
        let has_bake =
            ["lighting.json", "brdf.ktx2"].iter().any(|name| looks_baked(&folder.join(name)));
        match paths.into_iter().find(|path| path.exists() && !(has_bake && looks_baked(path))) {
            Some(path) => Err(SaveError::NotFromBake(path)),
            None => Ok(()),
        }
    }
}

fn looks_baked(path: &Path) -> bool {
    let start = Source::File(path).start(START_BYTES).unwrap_or_default();
    let has = |text: &str| start.windows(text.len()).any(|found| found == text.as_bytes());
    match FileKind::from_extension(path) {
        Some(FileKind::Ktx2) => has("KTXwriter\0welkin "),
        Some(FileKind::Png) => {
            decode::peek(path).is_some_and(|it| [it.width, it.height] == PREVIEW_SIZE)
        }
        _ => has("\"maps_include_sun\"") && has("\"spherical_harmonics\""),
    }
}
