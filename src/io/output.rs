//! Writing files whole or not at all, and never over an input.

use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::SaveError;

/// Writes the outputs of one job.
#[derive(Clone, Copy, Debug)]
pub struct Outputs<'a> {
    inputs: &'a [PathBuf],
}

impl<'a> Outputs<'a> {
    /// Outputs that will refuse to replace any of `inputs`.
    pub fn protecting(inputs: &'a [PathBuf]) -> Self {
        Self { inputs }
    }

    /// Refuses a path that cannot be written, so that a job can fail before it does its work.
    pub fn check(&self, path: &Path) -> Result<(), SaveError> {
        if path.exists() && !path.is_file() {
            return Err(io_error(path)(std::io::Error::other(
                "it exists and is not an ordinary file",
            )));
        }
        // This compares the files themselves, so it sees through hard and symbolic links.
        if self.inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
            return Err(SaveError::WouldReplaceInput(path.into()));
        }
        Ok(())
    }

    /// Writes every file beside its place, and moves them in only when all are complete.
    pub fn write(&self, files: &[(PathBuf, Vec<u8>)]) -> Result<(), SaveError> {
        let stage = |(path, bytes): &(PathBuf, Vec<u8>)| {
            let folder = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
            // The folder comes first: until it exists, `new/../input` cannot be seen to be an input.
            std::fs::create_dir_all(folder).map_err(io_error(path))?;
            self.check(path)?;
            // A symbolic link stays, and the file that it names is replaced.
            let target = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
            Ok((staged(&target, bytes).map_err(io_error(path))?, target))
        };
        for (temporary, target) in files.iter().map(stage).collect::<Result<Vec<_>, _>>()? {
            temporary.persist(&target).map_err(|failure| io_error(&target)(failure.error))?;
        }
        Ok(())
    }
}

fn io_error(path: &Path) -> impl Fn(std::io::Error) -> SaveError {
    move |cause| SaveError::Io { path: path.into(), cause }
}

fn staged(target: &Path, bytes: &[u8]) -> std::io::Result<TempPath> {
    // `File::create_new` gives the usual permissions, where a temporary file would be private.
    let mut file = tempfile::Builder::new()
        .prefix(".welkin")
        .make_in(target.parent().unwrap_or(target), |path| std::fs::File::create_new(path))?;
    if let Ok(existing) = target.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(bytes)?;
    Ok(file.into_temp_path())
}
