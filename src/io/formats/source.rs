//! Where a file's bytes come from.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use crate::io::Problem;

pub trait Input: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> Input for T {}

pub type Reader<'a> = Box<dyn Input + 'a>;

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
        Ok(match self {
            Self::Bytes(bytes) => Box::new(Cursor::new(bytes)),
            Self::File(path) => {
                Box::new(BufReader::with_capacity(1 << 16, File::open(path).map_err(Problem::Io)?))
            }
        })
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
