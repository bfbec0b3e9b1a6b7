//! TIFF. The decoder is called directly, because `image` knows nothing of extra channels.

use std::borrow::Cow;
use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::encoder::{Rational, TiffEncoder};
use tiff::tags::{Tag, Type};
use tiff::{Directory as Tags, TiffError};

use super::contents::band_rows;
use super::{Contents, Peek, Sink, Source, Stored, Written, check_length};
use crate::io::encoding::{AlphaUse, Encoding};
use crate::io::metadata::ifd::Directory;
use crate::io::metadata::xmp::Properties;
use crate::io::metadata::{Metadata, upright_turn};
use crate::io::{Problem, icc};
use crate::picture::{Format, MAX_BYTES, Picture};

const XMP: Tag = Tag::Unknown(700);

// The values of PhotometricInterpretation.
const WHITE_IS_ZERO: usize = 0;
const GREY: usize = 1;
const RGB: usize = 2;
const CMYK: usize = 5;
// The values of ExtraSamples.
const PREMULTIPLIED: usize = 1;
const STRAIGHT: usize = 2;
// The values of SampleFormat.
const UNSIGNED: usize = 1;
const FLOAT: usize = 3;

fn problem(error: TiffError) -> Problem {
    match error {
        TiffError::UnsupportedError(what) => Problem::Unsupported(format!("this TIFF ({what})")),
        other => Problem::damaged(other),
    }
}

pub(super) fn peek(source: Source) -> Option<Peek> {
    let (width, height) = Decoder::new(source.reader().ok()?).ok()?.dimensions().ok()?;
    Some(Peek::flat([width as usize, height as usize]))
}

/// What a texel's samples are.
struct Samples {
    count: usize,
    photometric: usize,
    /// The samples of colour, which come first.
    colors: usize,
    alpha: AlphaUse,
    /// The format that holds one as it is.
    format: Format,
}

impl Samples {
    fn of(tags: &Directory) -> Result<Self, Problem> {
        let number = |tag: Tag| tags.short(tag.to_u16());
        let unsupported = |what: &str| Err(Problem::Unsupported(format!("TIFF with {what}")));
        let count = number(Tag::SamplesPerPixel).unwrap_or(1);
        let photometric = number(Tag::PhotometricInterpretation).unwrap_or(GREY);
        let bits = number(Tag::BitsPerSample).unwrap_or(1);
        let format = match (number(Tag::SampleFormat).unwrap_or(UNSIGNED), bits) {
            (UNSIGNED, 8) => Format::Rgb8,
            (UNSIGNED, 16) => Format::Rgb16,
            (FLOAT, 16) => Format::RgbHalf,
            (FLOAT, 32) => Format::RgbFloat,
            _ => return unsupported(&format!("this kind of {bits}-bit sample")),
        };
        let colors = match photometric {
            WHITE_IS_ZERO | GREY => 1,
            RGB => 3,
            CMYK if !format.is_hdr() => 4,
            _ => return unsupported("a palette, YCbCr or Lab"),
        };
        let alpha = match number(Tag::ExtraSamples) {
            _ if count < colors => return Err(Problem::damaged("its texels have too few samples")),
            _ if count == colors || photometric == CMYK => AlphaUse::Unused,
            Some(PREMULTIPLIED) => AlphaUse::TimesValues,
            Some(STRAIGHT) | None => AlphaUse::Straight,
            Some(_) => AlphaUse::Unused,
        };
        let format = format.with_alpha(alpha != AlphaUse::Unused);
        Ok(Self { count, photometric, colors, alpha, format })
    }

    /// The sample that each of our channels takes.
    fn order(&self) -> Vec<usize> {
        let colors = if self.colors == 1 { [0; 3] } else { [0, 1, 2] };
        colors.into_iter().chain(self.format.has_alpha().then_some(self.colors)).collect()
    }
}

pub(super) fn read(source: Source) -> Result<Stored, Problem> {
    let bytes = source.whole()?;
    let tags = Directory::new(&bytes).ok_or_else(|| Problem::damaged("it has no header"))?;
    let (width, height) =
        Decoder::new(Cursor::new(&*bytes)).and_then(|mut it| it.dimensions()).map_err(problem)?;
    let samples = Samples::of(&tags)?;
    let mut picture = Picture::new(width as usize, height as usize, samples.format)?;
    // LZW, the tightest of its codings, makes one byte of about 2700.
    check_length(&picture, bytes.len() as u64, 4096)?;

    let profile = tags.value(Tag::IccProfile.to_u16()).map(Vec::from);
    let encoding = Encoding { alpha: samples.alpha, ..Encoding::usual(samples.format) };
    let xmp = Properties::parse(tags.value(XMP.to_u16()));
    // EXIF is a TIFF directory, so the file is its own EXIF.
    let (turn, metadata) = (upright_turn(Some(&bytes)), Metadata::from_packets(Some(&bytes), &xmp));
    decode(with_every_sample_kept(bytes, &samples), &samples, &mut picture)?;
    let name = samples.format.to_string();
    Ok(Stored {
        turn,
        metadata,
        ..Stored::new(picture.into(), name, encoding.with_profile(profile))
    })
}

/// The `tiff` crate drops extra samples before it undoes the predictor, which leaves streaks. It
/// keeps every sample of a grey picture, so that is what it is told.
fn with_every_sample_kept<'a>(mut bytes: Cow<'a, [u8]>, samples: &Samples) -> Cow<'a, [u8]> {
    let tag = Tag::PhotometricInterpretation.to_u16();
    if samples.count > samples.colors
        && samples.colors > 1
        && let Some(place) = Directory::new(&bytes).and_then(|tags| tags.find(tag))
    {
        let value = &mut bytes.to_mut()[place];
        value.iter_mut().filter(|byte| **byte != 0).for_each(|byte| *byte = GREY as u8);
    }
    bytes
}

fn decode(bytes: Cow<[u8]>, samples: &Samples, picture: &mut Picture) -> Result<(), Problem> {
    let mut limits = Limits::unlimited();
    limits.decoding_buffer_size = usize::try_from(MAX_BYTES).unwrap_or(usize::MAX);
    let mut decoder = Decoder::new(Cursor::new(&*bytes)).map_err(problem)?.with_limits(limits);
    let is_planar = decoder.image_buffer_layout().map_err(problem)?.planes > 1;
    let order = samples.order();
    if !is_planar && samples.photometric == RGB && samples.count == order.len() {
        return decoder.read_image_bytes(picture.bytes_mut()).map_err(problem);
    }
    let mut decoded = DecodingResult::U8(Vec::new());
    decoder.read_image_to_buffer(&mut decoded).map_err(problem)?;
    let decoded = decoded.as_buffer(0);
    let (decoded, texels) = (decoded.as_bytes(), picture.width() * picture.height());
    let (width, size) = (picture.width(), samples.format.bytes() / order.len());
    if decoded.len() < texels * samples.count * size {
        return Err(Problem::damaged("some of its samples are missing"));
    }
    let (texel_step, sample_step) = if is_planar { (1, texels) } else { (samples.count, 1) };
    picture.par_rows_mut().for_each(|(y, row)| {
        for (x, texel) in row.chunks_exact_mut(samples.format.bytes()).enumerate() {
            let sample = |index: usize| {
                &decoded[((y * width + x) * texel_step + index * sample_step) * size..][..size]
            };
            for (channel, &index) in texel.chunks_exact_mut(size).zip(&order) {
                channel.copy_from_slice(sample(index));
                if samples.photometric == CMYK {
                    light_left_by(channel, sample(3));
                }
            }
        }
    });
    Ok(())
}

/// Replaces an amount of ink with what it and the black ink leave of white.
fn light_left_by(ink: &mut [u8], black: &[u8]) {
    match (ink, black) {
        ([ink], &[black]) => *ink = (u16::from(!*ink) * u16::from(!black) / 255) as u8,
        (ink, black) => {
            let left = |it: &[u8]| u32::from(!u16::from_ne_bytes([it[0], it[1]]));
            ink.copy_from_slice(&((left(ink) * left(black) / 65_535) as u16).to_ne_bytes());
        }
    }
}

/// Strips are deflated side by side, and the crate's encoder only lists them.
pub(super) fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    const DEFLATE: u16 = 8;
    let (picture, format) = (contents.picture(), contents.format);
    let (channels, rows) = (if format.has_alpha() { 4 } else { 3 }, band_rows(picture, 1));
    let mut encoder = TiffEncoder::new(sink)?;
    let mut tags = encoder.image_directory()?;
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    let encode = |band: Picture, _| {
        let mut strip = ZlibEncoder::new(Vec::new(), Compression::fast());
        strip.write_all(differenced(band.converted(format)).bytes())?;
        Ok(strip.finish()?)
    };
    contents.each_band(picture, rows, encode, |strip| {
        let offset = u32::try_from(tags.write_data(&strip[..])?);
        offsets.push(offset.map_err(|_| "a TIFF file holds at most 4 GiB")?);
        lengths.push(strip.len() as u32);
        Ok(())
    })?;

    let each = |value: usize| vec![value as u16; channels];
    tags.write_tag(Tag::ImageWidth, picture.width() as u32)?;
    tags.write_tag(Tag::ImageLength, picture.height() as u32)?;
    tags.write_tag(Tag::BitsPerSample, &each(8 * format.bytes() / channels)[..])?;
    tags.write_tag(Tag::SampleFormat, &each(if format.is_hdr() { FLOAT } else { UNSIGNED })[..])?;
    tags.write_tag(Tag::SamplesPerPixel, channels as u16)?;
    tags.write_tag(Tag::PhotometricInterpretation, RGB as u16)?;
    tags.write_tag(Tag::Compression, DEFLATE)?;
    tags.write_tag(Tag::Predictor, if format.is_hdr() { 1u16 } else { 2 })?;
    tags.write_tag(Tag::RowsPerStrip, rows as u32)?;
    tags.write_tag(Tag::StripOffsets, &offsets[..])?;
    tags.write_tag(Tag::StripByteCounts, &lengths[..])?;
    tags.write_tag(Tag::XResolution, Rational { n: 72, d: 1 })?;
    tags.write_tag(Tag::YResolution, Rational { n: 72, d: 1 })?;
    if format.has_alpha() {
        tags.write_tag(Tag::ExtraSamples, STRAIGHT as u16)?;
    }
    // The crate's own call for text refuses a copyright sign.
    let credits = contents.metadata.credit_tags().into_iter().map(|(tag, text)| {
        (Tag::from_u16_exhaustive(tag), Type::ASCII, [text.as_bytes(), &[0]].concat())
    });
    let profile = icc::profile(contents.primaries, format)?;
    let profile = profile.map(|profile| (Tag::IccProfile, Type::UNDEFINED, profile));
    let xmp = contents.xmp().map(|xmp| (XMP, Type::BYTE, xmp.into()));
    for (tag, kind, value) in credits.chain(profile).chain(xmp) {
        let entry = tags.write_entry_bytes(kind, &value)?;
        tags.extend_from(&Tags::from_iter([(tag, entry)]));
    }
    Ok(tags.finish()?)
}

/// TIFF's second predictor: each integer less the one of the texel to its left.
fn differenced(mut band: Picture) -> Picture {
    fn subtract<T: bytemuck::Pod>(row: &mut [u8], texel_bytes: usize, less: fn(T, T) -> T) {
        let (row, step) = (bytemuck::cast_slice_mut::<u8, T>(row), texel_bytes / size_of::<T>());
        (step..row.len()).rev().for_each(|at| row[at] = less(row[at], row[at - step]));
    }
    let (format, row_bytes) = (band.format(), band.row_bytes());
    for row in band.bytes_mut().chunks_exact_mut(row_bytes) {
        if format.is_8_bit() {
            subtract(row, format.bytes(), u8::wrapping_sub);
        } else if !format.is_hdr() {
            subtract(row, format.bytes(), u16::wrapping_sub);
        }
    }
    band
}
