//! Radiance HDR: lines of text, a size, and rows of RGBE texels.
//!
//! `EXPOSURE` lines are ignored, as they are by the engines and editors that skies are made for.

mod runs;

use std::io::{BufRead, Read};

use rayon::prelude::*;

use super::contents::band_rows;
use super::source::Reader;
use super::{Contents, Peek, Rows, Sink, Source, Stored, Texels, Written};
use crate::color::Primaries;
use crate::cube::Turn;
use crate::io::Problem;
use crate::io::encoding::{Curve, Encoding};
use crate::io::metadata::Metadata;
use crate::picture::{Format, Picture};

const LONGEST_HEADER: u64 = 1 << 20;
/// The file is read this much at a time, and each piece is one thread's work.
const PIECE_BYTES: usize = 1 << 18;
/// A flat sky codes so tightly that a piece could hold all of it.
const MOST_ROWS_PER_PIECE: usize = 32;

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
    let rows = CodedRows { file, size: header.size, unread: Vec::new() };
    let encoding = Encoding::new(Curve::Linear, header.primaries()?);
    Ok(Stored {
        turn: header.turn,
        metadata: Metadata::from_keys(|key| header.value(key)),
        ..Stored::new(Texels::Rows(Box::new(rows)), "rgbe", encoding)
    })
}

struct CodedRows<'a> {
    file: Reader<'a>,
    size: [usize; 2],
    /// Bytes that came with the last piece and belong to the next.
    unread: Vec<u8>,
}

impl CodedRows<'_> {
    /// The bytes of the next few rows, and how many rows they are. Only this step is serial.
    fn next_piece(&mut self, most_rows: usize) -> Result<(Vec<u8>, usize), Problem> {
        let width = self.size[0];
        let wanted = (PIECE_BYTES + runs::longest_row(width)).saturating_sub(self.unread.len());
        self.unread.reserve(wanted);
        (&mut self.file).take(wanted as u64).read_to_end(&mut self.unread).map_err(Problem::Io)?;
        let (mut end, mut rows) = (0, 0);
        while rows < most_rows && end < PIECE_BYTES {
            end += runs::row_length(&self.unread[end..], width)
                .ok_or_else(|| Problem::damaged("a row ends early or is too long"))?;
            rows += 1;
        }
        let rest = self.unread.split_off(end);
        Ok((std::mem::replace(&mut self.unread, rest), rows))
    }
}

impl Rows for CodedRows<'_> {
    fn size(&self) -> [usize; 2] {
        self.size
    }

    fn format(&self) -> Format {
        Format::Rgbe
    }

    fn rows_per_task(&self) -> usize {
        MOST_ROWS_PER_PIECE
    }

    fn read(&mut self, mut band: &mut [u8]) -> Result<(), Problem> {
        let width = self.size[0];
        let row_bytes = width * Format::Rgbe.bytes();
        let pieces = std::iter::from_fn(|| {
            let rest = std::mem::take(&mut band);
            let most_rows = MOST_ROWS_PER_PIECE.min(rest.len() / row_bytes);
            (most_rows > 0).then(|| {
                let (coded, rows) = self.next_piece(most_rows)?;
                let texels;
                (texels, band) = rest.split_at_mut(rows * row_bytes);
                Ok((coded, texels))
            })
        });
        pieces.par_bridge().try_for_each(|piece: Result<_, Problem>| {
            piece.map(|(coded, texels)| runs::decode(&coded, width, texels))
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
