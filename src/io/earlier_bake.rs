//! Telling the files of an earlier bake from a user's own files of the same names.

use std::path::{Path, PathBuf};

use super::decode::{DecodeOptions, DecodedFile};
use super::formats::Source;
use super::{FileKind, Outputs, SaveError, babylon_env, decode};
use crate::bake::Bake;
use crate::progress::Progress;

/// Every version's preview has had this size.
const PREVIEW_SIZE: [usize; 2] = [960, 384];
/// A KTX2 file's writer, and the keys of `lighting.json`, lie within this many bytes.
const START_BYTES: usize = 1 << 16;

impl Outputs<'_> {
    /// Like [`Outputs::check`] for each of [`Bake::paths`], but it also refuses to replace a file
    /// that no earlier bake made.
    pub fn check_bake(&self, folder: &Path) -> Result<(), SaveError> {
        self.check_baked_files(folder, &Bake::paths(folder))
    }

    pub(super) fn check_baked_files(
        &self,
        folder: &Path,
        paths: &[PathBuf],
    ) -> Result<(), SaveError> {
        paths.iter().try_for_each(|path| self.check(path))?;
        // A conversion could have made the other files, but only a bake makes these.
        let has_bake =
            ["lighting.json", "brdf.ktx2"].iter().any(|name| looks_baked(&folder.join(name)));
        match paths.iter().find(|path| path.exists() && !(has_bake && looks_baked(path))) {
            Some(path) => Err(SaveError::NotFromBake(path.clone())),
            None => Ok(()),
        }
    }
}

fn looks_baked(path: &Path) -> bool {
    let start = Source::File(path).start(START_BYTES).unwrap_or_default();
    let has = |text: &str| start.windows(text.len()).any(|found| found == text.as_bytes());
    match FileKind::from_extension(path) {
        Some(FileKind::Ktx2) => has("KTXwriter\0welkin "),
        Some(FileKind::Png) if path.ends_with("preview.png") => {
            decode::peek(path).is_some_and(|it| [it.width, it.height] == PREVIEW_SIZE)
        }
        // An engine's own form of the sky.
        Some(_) => {
            let file = DecodedFile::read(path, DecodeOptions::default(), &Progress::default());
            file.is_ok_and(|file| file.written_for.is_some())
        }
        None if start.starts_with(&babylon_env::SIGNATURE) => has("\"generator\":\"welkin\""),
        None => has("\"maps_include_sun\"") && has("\"spherical_harmonics\""),
    }
}
