//! PNG. The decoder is called directly, because `image` passes on few of its chunks.

use png::{BitDepth, ColorType, Info, ScaledFloat, Transformations};
use rayon::prelude::*;

use super::contents::band_rows;
use super::zlib_bands::{self, Band, Checksum};
use super::{Contents, Sink, Source, Stored, Written, raster};
use crate::color::Primaries;
use crate::io::encoding::{Curve, Encoding};
use crate::io::metadata::xmp::Properties;
use crate::io::metadata::{Metadata, upright_turn};
use crate::io::{Problem, icc};
use crate::picture::{Format, MAX_BYTES, Picture};

const XMP_KEYWORD: &str = "XML:com.adobe.xmp";

pub(super) fn read(source: Source) -> Result<Stored, Problem> {
    let limits = png::Limits { bytes: usize::try_from(MAX_BYTES).unwrap_or(usize::MAX) };
    let mut decoder = png::Decoder::new_with_limits(source.reader()?, limits);
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(Problem::damaged)?;
    let (color, depth) = reader.output_color_type();
    let (format, bits) = match depth {
        BitDepth::Sixteen => (Format::Rgb16, 16),
        _ => (Format::Rgb8, 8),
    };
    let (channels, is_grey, has_alpha) = match color {
        ColorType::Grayscale => ("l", true, false),
        ColorType::GrayscaleAlpha => ("la", true, true),
        ColorType::Rgb | ColorType::Indexed => ("rgb", false, false),
        ColorType::Rgba => ("rgba", false, true),
    };
    let (width, height) = reader.info().size();
    let mut picture = Picture::new(width as usize, height as usize, format.with_alpha(has_alpha))?;
    reader.next_frame(picture.bytes_mut()).map_err(Problem::damaged)?;
    if is_grey {
        raster::widen_grey(&mut picture);
    }
    swap_byte_order(&mut picture);
    // Text and EXIF may follow the picture. It is whole by now, so a fault there loses only those.
    let _ = reader.finish();

    let info = reader.info();
    let exif = info.exif_metadata.as_deref();
    let xmp = text(info, XMP_KEYWORD);
    let mut metadata =
        Metadata::from_packets(exif, &Properties::parse(xmp.as_deref().map(str::as_bytes)));
    metadata.credits.artist = metadata.credits.artist.or(text(info, "Author"));
    metadata.credits.copyright = metadata.credits.copyright.or(text(info, "Copyright"));
    Ok(Stored {
        turn: upright_turn(exif),
        metadata,
        ..Stored::new(picture.into(), format!("{channels}{bits}"), stated_encoding(info))
    })
}

/// Between the machine's order and PNG's, which is big-endian.
fn swap_byte_order(picture: &mut Picture) {
    if !picture.format().is_8_bit() {
        picture.par_rows_mut().for_each(|(_, row)| {
            bytemuck::cast_slice_mut(row).iter_mut().for_each(|it: &mut u16| *it = it.to_be());
        });
    }
}

/// Text comes in three kinds of chunk.
fn text(info: &Info, keyword: &str) -> Option<String> {
    let utf8 = info.utf8_text.iter().find(|chunk| chunk.keyword == keyword);
    let plain = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword);
    let packed = info.compressed_latin1_text.iter().find(|chunk| chunk.keyword == keyword);
    let from_utf8 = utf8
        .cloned()
        .and_then(|mut chunk| chunk.decompress_text().and_then(|()| chunk.get_text()).ok());
    let from_packed = packed
        .cloned()
        .and_then(|mut chunk| chunk.decompress_text().and_then(|()| chunk.get_text()).ok());
    from_utf8.or(plain.map(|chunk| chunk.text.clone())).or(from_packed)
}

/// The specification ranks cICP first, then an ICC profile, then sRGB, then gAMA with cHRM.
fn stated_encoding(info: &Info) -> Encoding {
    if let Some(codes) = info.coding_independent_code_points
        && let Some(encoding) =
            Encoding::of_code_points(codes.color_primaries, codes.transfer_function)
    {
        return encoding;
    }
    let usual = Encoding::usual(Format::Rgb8);
    if info.icc_profile.is_some() || info.srgb.is_some() {
        return usual.with_profile(info.icc_profile.as_deref().map(Vec::from));
    }
    // Tools write a gamma of 1 / 2.2 to mean sRGB.
    let gamma = info.gamma().map(ScaledFloat::into_value);
    let gamma = gamma.filter(|&gamma| gamma > 0.0 && (gamma - 1.0 / 2.2).abs() > 0.02);
    let primaries = info.chromaticities().and_then(|stated| {
        let points = [stated.red, stated.green, stated.blue, stated.white];
        Encoding::stated_primaries(points.map(|(x, y)| [x.into_value(), y.into_value()]))
    });
    let curve = gamma.map_or(Curve::Srgb, |gamma| Curve::Power(1.0 / gamma));
    Encoding::new(curve, primaries.unwrap_or(Primaries::SRGB))
}

pub(super) fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    let (picture, format) = (contents.picture(), contents.format);
    let mut info = Info::with_size(picture.width() as u32, picture.height() as u32);
    info.color_type = if format.has_alpha() { ColorType::Rgba } else { ColorType::Rgb };
    info.bit_depth = if format.is_8_bit() { BitDepth::Eight } else { BitDepth::Sixteen };
    info.icc_profile = icc::profile(contents.primaries, format)?.map(Into::into);
    info.exif_metadata = contents.metadata.exif().map(Into::into);
    let mut encoder = png::Encoder::with_info(sink, info)?;
    if let Some(xmp) = contents.xmp() {
        encoder.add_itxt_chunk(XMP_KEYWORD.into(), xmp)?;
    }
    let mut writer = encoder.write_header()?;
    write_rows(contents, |bytes| Ok(writer.write_chunk(png::chunk::IDAT, bytes)?))?;
    Ok(writer.finish()?)
}

/// The crate's encoder does all on one thread. Here rows are filtered and deflated on all of them,
/// with the same fast compressor.
fn write_rows(contents: &Contents, mut write: impl FnMut(&[u8]) -> Written + Send) -> Written {
    let (picture, format) = (contents.picture(), contents.format);
    let as_stored = |band: Picture| {
        let mut band = if band.format() == format { band } else { band.converted(format) };
        swap_byte_order(&mut band);
        band
    };
    let encode = |band: Picture, top: usize| {
        let above = match top {
            0 => Picture::zeroed(picture.width(), 1, format),
            _ => as_stored(picture.cropped(0, top - 1, picture.width(), 1)),
        };
        let band = as_stored(band);
        let rows = || band.bytes().chunks(band.row_bytes());
        let mut filtered = Vec::with_capacity(band.bytes().len() + band.height());
        for (row, above) in rows().zip([above.bytes()].into_iter().chain(rows())) {
            push_filtered(row, above, format.bytes(), &mut filtered);
        }
        Ok(Band::new(&filtered))
    };
    let mut checksum = Checksum::OF_NOTHING;
    write(&zlib_bands::HEADER)?;
    contents.each_band(picture, band_rows(picture, 1), encode, |band| {
        checksum.add(&band);
        write(&band.blocks)
    })?;
    write(&checksum.ending())
}

/// Paeth's filter: each byte less the neighbour that is nearest to left + above - corner.
fn push_filtered(row: &[u8], above: &[u8], texel_bytes: usize, filtered: &mut Vec<u8>) {
    const PAETH: u8 = 4;
    filtered.push(PAETH);
    let first_texel = row[..texel_bytes].iter().zip(above);
    filtered.extend(first_texel.map(|(byte, above)| byte.wrapping_sub(*above)));
    let rest = row[texel_bytes..].iter().zip(row).zip(above[texel_bytes..].iter().zip(above));
    filtered.extend(rest.map(|((byte, &left), (&above, &corner))| {
        let [to_left, to_above] = [above, left].map(|it| i16::from(it) - i16::from(corner));
        let to_corner = (to_left + to_above).abs();
        let other = if to_above.abs() <= to_corner { above } else { corner };
        let is_left = to_left.abs() <= to_above.abs().min(to_corner);
        byte.wrapping_sub(if is_left { left } else { other })
    }));
}
