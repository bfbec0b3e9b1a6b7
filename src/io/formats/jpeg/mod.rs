//! JPEG. The decoder is called directly, because `image` hides a cut-off file behind grey texels.

mod bands;
mod gain_map;
mod segments;

use zune_core::bytestream::ZCursor;
use zune_core::colorspace::ColorSpace;
use zune_core::options::DecoderOptions;
use zune_jpeg::JpegDecoder;

use super::{Contents, ForeignFormat, Sink, Source, Stored, TexelCoding, Written, check_length};
use crate::io::encoding::Encoding;
use crate::io::metadata::xmp::{Packet, Properties};
use crate::io::metadata::{Metadata, upright_turn};
use crate::io::{Problem, ReadNote, icc};
use crate::picture::{Format, Picture};
use bands::Bands;
use gain_map::Found;
use segments::{END_OF_IMAGE, EXIF, Headers, ICC, XMP};

pub(super) fn read(source: Source) -> Result<Stored, Problem> {
    let file = source.whole()?;
    let headers = Headers::new(&file);
    if headers.is_arithmetic() {
        return Err(Problem::Foreign(ForeignFormat::ArithmeticJpeg));
    }
    let (exif, xmp) = (headers.contents(EXIF).next(), Properties::parse(headers.contents(XMP)));
    let (picture, found) =
        rayon::join(|| decode_even_unended(&file), || gain_map::find(&headers, &xmp));
    let mut encoding = Encoding::usual(Format::Rgb8).with_profile(headers.icc_profile());
    let (mut name, mut notes) = ("rgb8", Vec::new());
    match found {
        Found::Nothing => {}
        Found::Unusable => notes.push(ReadNote::GainMapIgnored),
        Found::Map(map) => {
            encoding.gain_map = Some(map);
            name = "rgb8 with a gain map";
        }
    }
    Ok(Stored {
        turn: upright_turn(exif),
        metadata: Metadata::from_packets(exif, &xmp),
        notes,
        is_lossy: true,
        ..Stored::new(picture?.into(), name, encoding)
    })
}

/// Some writers leave out the end marker. With it added, only missing picture data is an error.
fn decode_even_unended(file: &[u8]) -> Result<Picture, Problem> {
    const END: [u8; 2] = [0xff, END_OF_IMAGE];
    if file.ends_with(&END) {
        return decode(file);
    }
    let picture = decode(&[file, &END].concat())?;
    if segments::has_every_scan(file) {
        Ok(picture)
    } else {
        Err(Problem::damaged("scans are missing"))
    }
}

fn decode(file: &[u8]) -> Result<Picture, Problem> {
    let options = DecoderOptions::default()
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    // Cameras leave stray bytes between the headers, so only the picture itself is read strictly.
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(file), options.set_strict_mode(false));
    decoder.decode_headers().map_err(Problem::damaged)?;
    decoder.set_options(options.set_strict_mode(true));
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let mut picture = Picture::new(width, height, Format::Rgb8)?;
    // Every block takes a bit at least. A progressive file would be given all its memory before that showed.
    check_length(&picture, file.len() as u64, 64 * 8)?;
    decoder.decode_into(picture.bytes_mut()).map_err(Problem::damaged)?;
    Ok(picture)
}

pub(super) fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    if contents.coding == TexelCoding::GainMap {
        return gain_map::write(contents, sink);
    }
    let (picture, bands) = (contents.picture(), Bands::of_quality(contents));
    let mut coded = Vec::new();
    let encode = |band: Picture, _| bands.encode(&band);
    contents.each_band(picture, bands.rows(), encode, |band| {
        coded.push(band);
        Ok(())
    })?;
    let segments = metadata_segments(contents, contents.metadata.xmp(contents.panorama()))?;
    Ok(sink.write_all(&bands.join(&coded, &segments)?)?)
}

fn metadata_segments(contents: &Contents, xmp: Packet) -> Written<Vec<u8>> {
    let exif = contents.metadata.exif().map(|exif| EXIF.with(&exif));
    let xmp = xmp.finish().map(|xmp| XMP.with(xmp.as_bytes()));
    // The profile is part 1 of 1.
    let profile = icc::profile(contents.primaries, Format::Rgb8)?;
    let profile = profile.map(|profile| ICC.with(&[&[1, 1], &profile[..]].concat()));
    Ok([exif, xmp, profile].into_iter().flatten().flatten().collect())
}
