//! Writing files whole or not at all, and never over an input or a read-only file.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::SaveError;

/// The temporary files that exist now, in this whole process.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary files of every output that is being written, and then calls `exit`.
///
/// It is for a program that is being interrupted. Until `exit` returns, no output is begun or moved
/// into place, and a set of files that was being moved is first finished.
pub fn discard_unfinished_outputs(exit: impl FnOnce()) {
    let mut paths = unfinished();
    for path in paths.drain(..) {
        let _ = std::fs::remove_file(path);
    }
    exit();
}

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
        let Ok(existing) = path.metadata() else { return Ok(()) };
        if !existing.is_file() {
            return Err(io_error(path)(io::Error::other("it exists and is not an ordinary file")));
        }
        // This compares the files themselves, so it sees through hard and symbolic links.
        if self.inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
            return Err(SaveError::WouldReplaceInput(path.into()));
        }
        // Moving a file into place asks only the folder's permission.
        if existing.permissions().readonly() {
            return Err(SaveError::ReadOnly(path.into()));
        }
        Ok(())
    }

    /// Writes every file beside its place, and moves them in only when all are complete.
    pub fn write(&self, files: &[(PathBuf, Vec<u8>)]) -> Result<(), SaveError> {
        let paths: Vec<PathBuf> = files.iter().map(|file| file.0.clone()).collect();
        self.write_with(&paths, |index, writer| {
            writer.write_all(&files[index].1).map_err(io_error(&paths[index]))
        })
    }

    /// Like [`Outputs::write`], with `fill` writing each path's file, side by side.
    pub fn write_with(
        &self,
        paths: &[PathBuf],
        fill: impl Fn(usize, &mut BufWriter<File>) -> Result<(), SaveError> + Sync,
    ) -> Result<(), SaveError> {
        let stage = |(index, path): (usize, &PathBuf)| {
            // The folder comes first: until it exists, `new/../input` cannot be seen to be an input.
            std::fs::create_dir_all(folder_of(path)).map_err(io_error(path))?;
            self.check(path)?;
            let (staged, file) = Staged::beside(path).map_err(io_error(path))?;
            let mut writer = BufWriter::with_capacity(1 << 16, file);
            fill(index, &mut writer).map_err(|error| match error {
                SaveError::Encode { cause, .. } => io_error(path)(io::Error::other(cause)),
                other => other,
            })?;
            writer.flush().map_err(io_error(path))?;
            Ok(staged)
        };
        let staged: Vec<Staged> = paths
            .par_iter()
            .enumerate()
            .with_max_len(1)
            .map(stage)
            .collect::<Result<_, SaveError>>()?;

        // Two runs to one set take turns. Where a folder cannot be locked, each file is still whole.
        let folder = staged.first().and_then(|first| File::open(folder_of(&first.target)).ok());
        let _ = folder.as_ref().map(File::lock);
        let _no_interruption = unfinished();
        for (staged, path) in staged.iter().zip(paths) {
            std::fs::rename(&staged.temporary, &staged.target).map_err(io_error(path))?;
        }
        Ok(())
    }
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(Path::new("")))
}

fn io_error(path: &Path) -> impl Fn(io::Error) -> SaveError {
    move |cause| SaveError::Io { path: path.into(), cause }
}

/// A temporary file, which is removed unless it has been moved to its target.
struct Staged {
    temporary: PathBuf,
    target: PathBuf,
}

impl Staged {
    fn beside(path: &Path) -> io::Result<(Self, File)> {
        // A symbolic link stays, and the file that it names is replaced.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let mut listed = unfinished();
        // `File::create_new` gives the usual permissions, where a temporary file would be private.
        let made = tempfile::Builder::new()
            .prefix(".welkin")
            .disable_cleanup(true)
            .make_in(folder_of(&target), |path| File::create_new(path));
        let (file, temporary) = made?.into_parts();
        listed.push(temporary.to_path_buf());
        drop(listed);
        let staged = Self { temporary: temporary.to_path_buf(), target };
        if let Ok(existing) = staged.target.metadata() {
            file.set_permissions(existing.permissions())?;
        }
        Ok((staged, file))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.temporary);
        unfinished().retain(|path| *path != self.temporary);
    }
}
