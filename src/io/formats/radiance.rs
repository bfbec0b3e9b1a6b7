//! Radiance HDR. The header is read here, because `image` takes only one of its eight scan orders.
//!
//! `EXPOSURE` lines are ignored, as they are by the engines and editors that skies are made for.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};

use glam::Vec3;
use image::codecs::hdr::{HdrDecoder, HdrEncoder};
use rayon::prelude::*;

use super::{Decoded, Encoded, raster};
use crate::cube::Turn;
use crate::io::Problem;
use crate::picture::{Format, Picture};

const LONGEST_HEADER: u64 = 1 << 20;
/// The rows in one thread's work.
const BAND: usize = 32;

fn header(width: impl std::fmt::Display, height: impl std::fmt::Display) -> String {
    format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n")
}

pub(super) fn read(mut file: BufReader<File>) -> Result<Decoded, Problem> {
    let mut lines = file
        .by_ref()
        .take(LONGEST_HEADER)
        .split(b'\n')
        .map_while(Result::ok)
        .map(|line| String::from_utf8_lossy(&line).trim().to_owned());
    if lines
        .by_ref()
        .take_while(|line| !line.is_empty())
        .any(|line| line.starts_with("FORMAT=") && !line.ends_with("rgbe"))
    {
        return Err(Problem::Unsupported("Radiance in XYZ".into()));
    }
    let resolution = lines.next().unwrap_or_default();
    let no_size = || Problem::damaged("its header gives no size");
    let [slow, rows, fast, columns] =
        resolution.split_whitespace().collect::<Vec<_>>().try_into().map_err(|_| no_size())?;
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
    let decoded =
        raster::decode(HdrDecoder::new(Cursor::new(header(columns, rows)).chain(file))?, |_| {
            Ok(())
        })?;
    Ok(Decoded { turn, pixel_format: "rgbe".into(), ..decoded })
}

/// Each row is coded by itself, so bands are encoded side by side and joined under one header.
pub(super) fn write(picture: &Picture) -> Encoded {
    let (width, height) = (picture.width(), picture.height());
    let encode = |top: usize| {
        let mut file = Vec::new();
        raster::encode(
            HdrEncoder::new(&mut file),
            &rounded_up(&picture.cropped(0, top, width, BAND.min(height - top))),
        )?;
        // The rows start after the line that follows the blank one.
        let size_line = file.windows(2).position(|pair| pair == b"\n\n").ok_or("no header")? + 2;
        let rows = size_line
            + file[size_line..].iter().position(|&byte| byte == b'\n').ok_or("no header")?
            + 1;
        Encoded::Ok(file.split_off(rows))
    };
    let bands: Vec<Vec<u8>> =
        (0..height).into_par_iter().step_by(BAND).map(encode).collect::<Result<_, _>>()?;
    Ok([vec![header(width, height).into()], bands]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .concat())
}

/// The encoder truncates to 8 bits below the brightest channel's exponent, which would lose light.
/// Adding half of that unit first makes it round.
fn rounded_up(picture: &Picture) -> Picture {
    picture.mapped(Format::RgbFloat, |color| {
        let color = color.truncate().min(Vec3::splat(1e38));
        let power_of_two = f32::from_bits(color.max_element().to_bits() & 0x7f80_0000);
        if power_of_two < 1e-32 { Vec3::ZERO } else { color + power_of_two / 256.0 }.extend(1.0)
    })
}
