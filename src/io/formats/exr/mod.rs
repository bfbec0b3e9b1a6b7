//! OpenEXR. Its red, green and blue are the light, whatever its alpha, so neither way touches them.

mod blocks;
mod channels;
pub mod cube;
mod zip;

use exr::block::chunk::{Chunk, CompressedBlock, CompressedScanLineBlock};
use exr::block::writer::ChunksWriter;
use exr::error::Error;
use exr::meta::attribute::{
    AttributeValue, ChannelDescription, Chromaticities, EnvironmentMap, LineOrder, SampleType, Text,
};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData};
use exr::prelude::{Compression, Vec2};

use super::source::Reader;
use super::{Contents, Envmap, ForeignFormat, Peek, Sink, Source, Stored, Texels, Written};
use super::{RowReader, TexelCoding};
use crate::color::Primaries;
use crate::io::Problem;
use crate::io::encoding::{AlphaUse, Curve, Encoding};
use crate::io::metadata::{COPYRIGHT, Metadata};
use crate::picture::Picture;
use crate::sky::{Alpha, Layout};
use blocks::BlockRows;
use channels::Colors;

const SOFTWARE: &str = concat!("welkin ", env!("CARGO_PKG_VERSION"));
/// Set in our own files of a transparent sky, so that it is transparent again when it is read.
const ALPHA_KEY: &str = "welkinAlpha";
const STRAIGHT: &str = "straight";
const INTEROP_ID: &str = "colorInteropID";
/// The Color Interop Forum's names for linear spaces, less their `_scene` or `_display`.
const INTEROP_SPACES: [(&str, Primaries); 6] = [
    ("lin_rec709", Primaries::SRGB),
    ("lin_p3d65", Primaries::DISPLAY_P3),
    ("lin_adobergb", Primaries::ADOBE_RGB),
    ("lin_rec2020", Primaries::REC_2020),
    ("lin_ap0", Primaries::ACES_AP0),
    ("lin_ap1", Primaries::ACES_AP1),
];

/// A `From` would make the `exr` crate part of our interface.
fn problem(error: Error) -> Problem {
    match error {
        Error::NotSupported(what) => Problem::Unsupported(format!("OpenEXR with {what}")),
        other => Problem::damaged(other),
    }
}

/// Leaves `file` at the end of the headers.
fn read_headers(file: &mut Reader) -> Result<(MetaData, Colors), Problem> {
    let meta = MetaData::read_from_buffered(file, false).map_err(problem)?;
    let colors = Colors::find(&meta.headers)?;
    MetaData::validate(&meta.headers, false).map_err(problem)?;
    if matches!(meta.headers[colors.part].compression, Compression::HTJ2K32 | Compression::HTJ2K256)
    {
        return Err(Problem::Foreign(ForeignFormat::Htj2kExr));
    }
    Ok((meta, colors))
}

pub(super) fn peek(source: Source) -> Option<Peek> {
    let (meta, colors) = read_headers(&mut source.reader().ok()?).ok()?;
    let header = &meta.headers[colors.part];
    let Vec2(width, height) = blocks::shown_window(header).size;
    let is_cube = header.own_attributes.environment_map == Some(EnvironmentMap::Cube);
    Some(Peek { width, height, is_cube })
}

pub(super) fn read(source: Source) -> Result<Stored, Problem> {
    let mut file = source.reader()?;
    let (meta, colors) = read_headers(&mut file)?;
    let header = meta.headers[colors.part].clone();
    let attributes = &header.own_attributes;
    // The reference library sorts attributes by name, and the `exr` crate starts with this one.
    let is_like_old_welkin =
        attributes.software_name.is_none() && source.start(18)?.ends_with(b"chunkCount");
    let envmap = attributes.environment_map.map(|map| match map {
        EnvironmentMap::Cube => Envmap::Cube { may_be_centred: is_like_old_welkin },
        EnvironmentMap::LatitudeLongitude => Envmap::Panorama,
    });
    let metadata = Metadata::from_keys(|key| match key {
        COPYRIGHT => attributes.owner.as_ref().map(Text::bytes),
        _ => text_attribute(&header, key),
    });
    let rows = BlockRows::new(file, meta, colors)?;
    let name = rows.format().to_string();
    let texels = Texels::Rows(Box::new(rows));
    let is_lossy = header.compression.may_loose_data();
    Ok(Stored { envmap, metadata, is_lossy, ..Stored::new(texels, name, stated_encoding(&header)) })
}

fn text_attribute<'a>(header: &'a Header, name: &str) -> Option<&'a [u8]> {
    let all = header.own_attributes.other.iter().chain(&header.shared_attributes.other);
    all.into_iter().find_map(|(found, value)| match value {
        AttributeValue::Text(text) if found.bytes() == name.as_bytes() => Some(text.bytes()),
        _ => None,
    })
}

/// The interop name outranks the chromaticities, which tools pass on without updating them.
fn stated_encoding(header: &Header) -> Encoding {
    let name = text_attribute(header, INTEROP_ID).unwrap_or_default();
    let named = INTEROP_SPACES.into_iter().find(|space| name.starts_with(space.0.as_bytes()));
    let stated = header.shared_attributes.chromaticities.and_then(|it| {
        Encoding::stated_primaries([it.red, it.green, it.blue, it.white].map(|xy| [xy.0, xy.1]))
    });
    let is_xyz = name.starts_with(b"lin_ciexyzd65");
    let primaries = named.map(|space| space.1).or(is_xyz.then_some(Encoding::XYZ)).or(stated);
    let curve = if name.starts_with(b"srgb_") { Curve::Srgb } else { Curve::Linear };
    let is_straight = text_attribute(header, ALPHA_KEY) == Some(STRAIGHT.as_bytes());
    let alpha = if is_straight { AlphaUse::Straight } else { AlphaUse::BesideLight };
    Encoding { alpha, ..Encoding::new(curve, primaries.unwrap_or_default()) }
}

fn header_for(contents: &Contents, channels: &[(&str, usize)]) -> Header {
    let is_half = contents.coding == TexelCoding::Half;
    let sample_type = if is_half { SampleType::F16 } else { SampleType::F32 };
    let list = channels.iter().map(|&(name, _)| ChannelDescription::named(name, sample_type));
    let [width, height] = contents.size();
    let mut header = Header::new("sky".into(), (width, height), list.collect()).with_encoding(
        Compression::ZIP16,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    let text = |text: &str| Text::from_slice_unchecked(text.as_bytes());
    let attributes = &mut header.own_attributes;
    attributes.layer_name = None;
    attributes.software_name = Some(text(SOFTWARE));
    attributes.environment_map = match contents.layout {
        Some(Layout::Cube) => Some(EnvironmentMap::Cube),
        Some(Layout::Equirect) => Some(EnvironmentMap::LatitudeLongitude),
        _ => None,
    };
    let mut keys = contents.metadata.keys();
    if channels.len() == 4 && contents.alpha == Alpha::Straight {
        keys.push((ALPHA_KEY, STRAIGHT.into()));
    }
    if contents.primaries != Primaries::SRGB {
        let [red, green, blue, white] = contents.primaries.to_array().map(|[x, y]| Vec2(x, y));
        header.shared_attributes.chromaticities = Some(Chromaticities { red, green, blue, white });
        let named = INTEROP_SPACES.into_iter().find(|space| space.1 == contents.primaries);
        keys.extend(named.map(|space| (INTEROP_ID, format!("{}_scene", space.0))));
    }
    for (key, value) in keys {
        if key == COPYRIGHT {
            attributes.owner = Some(text(&value));
        } else {
            attributes.other.insert(text(key), AttributeValue::Text(text(&value)));
        }
    }
    header
}

pub(super) fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    let picture = contents.picture();
    let format =
        contents.format.with_alpha(contents.format.has_alpha() && picture.has_transparency());
    // A file lists its channels alphabetically.
    let channels = &[("A", 3), ("B", 2), ("G", 1), ("R", 0)][usize::from(!format.has_alpha())..];
    let header = header_for(contents, channels);
    let rows = header.compression.scan_lines_per_block();
    let encode = |band: Picture, top: usize| {
        let has_repeats = band.format().bytes() < format.bytes();
        let band = band.converted(format);
        let data = match contents.coding {
            TexelCoding::Half => split_channels::<2>(&band, channels),
            _ => split_channels::<4>(&band, channels),
        };
        let compressed_pixels_le = zip::compress(data, has_repeats)?;
        let block = CompressedScanLineBlock { y_coordinate: top as i32, compressed_pixels_le };
        Ok((
            top / rows,
            Chunk { layer_index: 0, compressed_block: CompressedBlock::ScanLine(block) },
        ))
    };
    // The crate's callback can fail only with its own error, so ours is carried past it.
    let mut written = Ok(());
    let finished = exr::block::write(sink, [header].into_iter().collect(), true, |_, writer| {
        written = contents.each_band(picture, rows, encode, |(index, chunk)| {
            Ok(writer.write_chunk(index, chunk)?)
        });
        written.as_ref().map(drop).map_err(|_| Error::Aborted)
    });
    written?;
    Ok(finished?)
}

/// Each row as one channel after another, for samples of `N` bytes.
fn split_channels<const N: usize>(band: &Picture, channels: &[(&str, usize)]) -> Vec<u8> {
    let mut split: Vec<[u8; N]> = Vec::with_capacity(band.bytes().len() / N);
    for row in band.bytes().as_chunks().0.chunks_exact(band.width() * channels.len()) {
        for &(_, lane) in channels {
            split.extend(row.chunks_exact(channels.len()).map(|texel| texel[lane]));
        }
    }
    split.into_flattened()
}
