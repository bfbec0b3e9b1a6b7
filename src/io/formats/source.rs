//! Where a file's bytes come from.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::io::Problem;

pub trait Input: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> Input for T {}

pub type Reader<'a> = Box<dyn Input + 'a>;

/// A file that several threads read from.
pub struct SharedFile<'a>(Mutex<Reader<'a>>);

impl<'a> SharedFile<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self(Mutex::new(reader))
    }

    /// Lets `read` have the file from `offset` on, while the other threads wait.
    pub fn read_at<T>(
        &self,
        offset: u64,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let mut reader = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        reader.seek(SeekFrom::Start(offset)).map_err(Problem::damaged)?;
        read(&mut reader)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    Bytes(&'a [u8]),
    File(&'a Path),
}

impl<'a> Source<'a> {
    /// Refuses a pipe or a device, which might never end.
    pub fn length(self) -> Result<u64, Problem> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.len() as u64),
            Self::File(path) => match path.metadata().map_err(Problem::Io)? {
                found if found.is_file() => Ok(found.len()),
                _ => Err(Problem::Io(std::io::Error::other("it is not an ordinary file"))),
            },
        }
    }

    pub fn reader(self) -> Result<Reader<'a>, Problem> {
        self.length()?;
        match self {
            Self::Bytes(bytes) => Ok(Box::new(Cursor::new(bytes))),
            Self::File(path) => Self::open(path),
        }
    }

    pub fn open(path: &Path) -> Result<Reader<'static>, Problem> {
        Ok(Box::new(BufReader::with_capacity(1 << 16, File::open(path).map_err(Problem::Io)?)))
    }

    /// The first bytes, or all of a shorter file.
    pub fn start(self, length: usize) -> Result<Vec<u8>, Problem> {
        let mut start = Vec::new();
        self.reader()?.take(length as u64).read_to_end(&mut start).map_err(Problem::Io)?;
        Ok(start)
    }

    pub fn whole(self) -> Result<Cow<'a, [u8]>, Problem> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.into()),
            Self::File(path) => Ok(std::fs::read(path).map_err(Problem::Io)?.into()),
        }
    }
}
