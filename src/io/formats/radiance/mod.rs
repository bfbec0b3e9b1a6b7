//! Radiance HDR: lines of text, a size, and rows of RGBE texels.
//!
//! `EXPOSURE` lines are ignored, as they are by the engines and editors that skies are made for.

mod runs;

use std::io::{BufRead, Read, Seek};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::contents::band_rows;
use super::source::Reader;
use super::{Contents, Peek, RowReader, SharedFile, Sink, Source, Stored, Texels, Written};
use crate::color::Primaries;
use crate::cube::Turn;
use crate::io::Problem;
use crate::io::encoding::{Curve, Encoding};
use crate::io::metadata::Metadata;
use crate::picture::{Format, Picture};

const LONGEST_HEADER: u64 = 1 << 20;
/// The file is read this many rows at a time, and each piece is one thread's work.
const ROWS_PER_PIECE: usize = 16;

struct Header {
    lines: Vec<Vec<u8>>,
    /// As stored, before the turn.
    size: [usize; 2],
    turn: Turn,
}

impl Header {
    fn read(file: &mut Reader) -> Result<Self, Problem> {
        let lines = file.take(LONGEST_HEADER).split(b'\n').map_while(Result::ok);
        let mut lines = lines.map(|line| line.trim_ascii().to_vec());
        let before_blank = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        let resolution = lines.find(|line| !line.is_empty()).unwrap_or_default();
        let resolution = String::from_utf8_lossy(&resolution);
        let no_size = || Problem::damaged("its header gives no size");
        let words: Vec<&str> = resolution.split_whitespace().collect();
        let [slow, rows, fast, columns] = words.try_into().map_err(|_| no_size())?;
        // Y points up, so the usual order runs down it.
        let turn = match [slow, fast] {
            ["-Y", "+X"] => Turn::NONE,
            ["-Y", "-X"] => Turn::mirror_then(0),
            ["+Y", "+X"] => Turn::mirror_then(2),
            ["+Y", "-X"] => Turn::clockwise(2),
            ["+X", "-Y"] => Turn::mirror_then(3),
            ["+X", "+Y"] => Turn::clockwise(3),
            ["-X", "-Y"] => Turn::clockwise(1),
            ["-X", "+Y"] => Turn::mirror_then(1),
            _ => return Err(no_size()),
        };
        let number = |word: &str| word.parse().map_err(|_| no_size());
        Ok(Self { lines: before_blank, size: [number(columns)?, number(rows)?], turn })
    }

    /// What the last `NAME=value` line sets.
    fn value(&self, name: &str) -> Option<&[u8]> {
        self.lines.iter().rev().find_map(|line| {
            let (found, value) = line.split_at(line.iter().position(|&byte| byte == b'=')?);
            let is_wanted = found.trim_ascii().eq_ignore_ascii_case(name.as_bytes());
            is_wanted.then(|| value[1..].trim_ascii())
        })
    }

    fn primaries(&self) -> Result<Primaries, Problem> {
        let Some(line) = self.value("PRIMARIES") else { return Ok(Primaries::SRGB) };
        let line = String::from_utf8_lossy(line);
        let numbers: Option<Vec<f32>> = line.split_whitespace().map(|it| it.parse().ok()).collect();
        match numbers.as_deref().map(<[f32]>::as_chunks) {
            Some((&[red, green, blue, white], [])) => {
                Ok(Encoding::stated_primaries([red, green, blue, white]).unwrap_or_default())
            }
            _ => Err(Problem::damaged(format!("its PRIMARIES are not eight numbers: {line}"))),
        }
    }
}

pub(super) fn peek(source: Source) -> Option<Peek> {
    Some(Peek::flat(Header::read(&mut source.reader().ok()?).ok()?.size))
}

pub(super) fn read(source: Source) -> Result<Stored, Problem> {
    let mut file = source.reader()?;
    let header = Header::read(&mut file)?;
    if let Some(format) = header.value("FORMAT").map(String::from_utf8_lossy)
        && !format.to_lowercase().ends_with("rgbe")
    {
        return Err(Problem::Unsupported(format!("Radiance in the format {format}")));
    }
    let start = file.stream_position().map_err(Problem::Io)?;
    let rows = CodedRows { size: header.size, starts: Mutex::new(vec![start]) };
    let encoding = Encoding::new(Curve::Linear, header.primaries()?);
    Ok(Stored {
        turn: header.turn,
        metadata: Metadata::from_keys(|key| header.value(key)),
        ..Stored::new(Texels::Rows(Box::new(rows)), "rgbe", encoding)
    })
}

struct CodedRows {
    size: [usize; 2],
    /// Where each row starts, as far as the file has been read.
    starts: Mutex<Vec<u64>>,
}

impl CodedRows {
    fn starts(&self) -> MutexGuard<'_, Vec<u64>> {
        self.starts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The bytes of some rows. Only a walk along a row finds the next, so this step is serial.
    fn piece(&self, file: &SharedFile, top: usize, rows: usize) -> Result<Vec<u8>, Problem> {
        let damaged = || Problem::damaged("a row ends early or is too long");
        let (width, start) = (self.size[0], *self.starts().get(top).ok_or_else(damaged)?);
        let mut coded = Vec::with_capacity((rows + 2) * width * Format::Rgbe.bytes());
        let (mut end, mut ends) = (0, Vec::new());
        file.read_at(start, |file| {
            for _ in 0..rows {
                let lacking = (end + runs::longest_row(width)).saturating_sub(coded.len());
                file.take(lacking as u64).read_to_end(&mut coded).map_err(Problem::Io)?;
                end += runs::row_length(&coded[end..], width).ok_or_else(damaged)?;
                ends.push(start + end as u64);
            }
            Ok(())
        })?;
        let mut starts = self.starts();
        let known = starts.len() - (top + 1);
        starts.extend(ends.into_iter().skip(known));
        Ok(coded)
    }
}

impl RowReader for CodedRows {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn format(&self) -> Format {
        Format::Rgbe
    }

    fn rows_per_task(&self) -> usize {
        ROWS_PER_PIECE
    }

    fn read(&self, file: &SharedFile, top: usize, band: &mut [u8]) -> Result<(), Problem> {
        let row_bytes = self.size[0] * Format::Rgbe.bytes();
        let pieces =
            band.chunks_mut(ROWS_PER_PIECE * row_bytes).enumerate().map(|(index, texels)| {
                let coded =
                    self.piece(file, top + index * ROWS_PER_PIECE, texels.len() / row_bytes);
                (coded, texels)
            });
        pieces.par_bridge().try_for_each(|(coded, texels)| {
            coded.map(|coded| runs::decode(&coded, self.size[0], texels))
        })
    }
}

pub(super) fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    writeln!(sink, "#?RADIANCE")?;
    if contents.primaries != Primaries::SRGB {
        let numbers = contents.primaries.to_array().map(|[x, y]| format!("{x} {y}"));
        writeln!(sink, "PRIMARIES= {}", numbers.join(" "))?;
    }
    for (key, text) in contents.metadata.keys() {
        writeln!(sink, "{key}={text}")?;
    }
    let [width, height] = contents.size();
    write!(sink, "FORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n")?;
    let picture = contents.picture();
    let encode = |band: Picture, _| Ok(runs::encode(band.converted(Format::Rgbe).bytes(), width));
    contents.each_band(picture, band_rows(picture, 1), encode, |coded| Ok(sink.write_all(&coded)?))
}
