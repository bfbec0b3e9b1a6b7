//! OpenEXR. Its colours are premultiplied by alpha and ours are not, so both ways convert.

use std::fs::File;
use std::io::{BufReader, Cursor};

use exr::block::reader::ChunksReader;
use exr::block::writer::ChunksWriter;
use exr::block::{self, UncompressedBlock};
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelDescription, EnvironmentMap, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, Vec2, f16};
use glam::Vec4;

use super::{Decoded, Encoded, TexelCoding};
use crate::color::Transfer;
use crate::io::Problem;
use crate::io::encoding::Encoding;
use crate::picture::{Format, Picture};
use crate::sky::Layout;

impl From<exr::error::Error> for Problem {
    fn from(error: exr::error::Error) -> Self {
        match error {
            exr::error::Error::NotSupported(what) => {
                Self::Unsupported(format!("OpenEXR with {what}"))
            }
            other => Self::damaged(other),
        }
    }
}

/// The index of the channel to read as red, green, blue and perhaps alpha.
fn colour_channels(header: &Header) -> Option<Vec<usize>> {
    let names: Vec<String> =
        header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let find = |name: &str| names.iter().position(|other| other == name);
    // Renderers put a pass's name first, as in `ViewLayer.Combined.R`.
    let mut prefixes: Vec<&str> = names.iter().filter_map(|name| name.strip_suffix('R')).collect();
    prefixes.sort_by_key(|prefix| (!prefix.is_empty(), !prefix.contains("Combined")));
    let colours =
        prefixes.into_iter().map(|prefix| (prefix, ["R", "G", "B"])).chain([("", ["Y"; 3])]);
    colours.into_iter().find_map(|(prefix, colours)| {
        let colours: Option<Vec<usize>> =
            colours.iter().map(|colour| find(&format!("{prefix}{colour}"))).collect();
        Some(colours?.into_iter().chain(find(&format!("{prefix}A"))).collect())
    })
}

pub(super) fn read(file: BufReader<File>) -> Result<Decoded, Problem> {
    let reader = block::read(file, false)?;
    let usable = reader.headers().iter().enumerate().find_map(|(part, header)| {
        Some((part, header.clone(), colour_channels(header).filter(|_| !header.deep)?))
    });
    let (part, header, channels) =
        usable.ok_or_else(|| Problem::Unsupported("OpenEXR with no RGB or Y channels".into()))?;
    let Vec2(width, height) = header.layer_size;
    let mut picture =
        Picture::new(width, height, Format::RgbFloat.with_alpha(channels.len() == 4))?;

    let values: &mut [f32] = bytemuck::cast_slice_mut(picture.bytes_mut());
    let (mut line_values, mut halves, mut filled) = (Vec::new(), Vec::new(), 0);
    let top_level = reader
        .filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0))?;
    top_level.decompress_parallel(true, |_, block| {
        filled += block.index.pixel_size.area();
        for line in
            block.lines(&header.channels).filter(|line| channels.contains(&line.location.channel))
        {
            let (channel, Vec2(x, y), count) =
                (line.location.channel, line.location.position, line.location.sample_count);
            line_values.resize(count, 0.0);
            match header.channels.list[channel].sample_type {
                SampleType::F32 => line.read_samples_into_slice(&mut line_values)?,
                SampleType::F16 => {
                    halves.resize(count, f16::ZERO);
                    line.read_samples_into_slice(&mut halves)?;
                    half::slice::HalfFloatSliceExt::convert_to_f32_slice(
                        &halves[..],
                        &mut line_values,
                    );
                }
                SampleType::U32 => {
                    return Err(exr::error::Error::NotSupported("integer colours".into()));
                }
            }
            for slot in (0..channels.len()).filter(|&slot| channels[slot] == channel) {
                let texels =
                    values[(y * width + x) * channels.len()..].chunks_exact_mut(channels.len());
                texels.zip(&line_values).for_each(|(texel, &value)| texel[slot] = value);
            }
        }
        Ok(())
    })?;
    if filled != width * height {
        return Err(Problem::damaged("some of its blocks are missing"));
    }
    // An environment map is its data window. Any other picture is what shows through its display window.
    if header.own_attributes.environment_map.is_none()
        && header.data_window() != header.shared_attributes.display_window
    {
        picture = through_display_window(&picture, &header)?;
    }
    if picture.has_transparency() {
        picture = picture.mapped(Format::RgbaFloat, |color| color / coverage(color));
    }

    let primaries = header
        .shared_attributes
        .chromaticities
        .map(|c| [c.red, c.green, c.blue, c.white].map(|xy| [xy.0, xy.1]));
    let is_half = header.channels.list[channels[0]].sample_type == SampleType::F16;
    let pixel_format =
        picture.format().to_string().replace("32", if is_half { "16" } else { "32" });
    let envmap = header.own_attributes.environment_map.map(|map| match map {
        EnvironmentMap::Cube => Layout::Cube,
        EnvironmentMap::LatitudeLongitude => Layout::Equirect,
    });
    Ok(Decoded {
        envmap,
        ..Decoded::new(
            vec![vec![picture]],
            pixel_format,
            Encoding::with_primaries(Transfer::Linear, primaries),
        )
    })
}

fn through_display_window(data: &Picture, header: &Header) -> Result<Picture, Problem> {
    let (display, start) =
        (header.shared_attributes.display_window, header.own_attributes.layer_position);
    let inside = |at: usize, shift: i32, size: usize| {
        at.checked_add_signed(shift as isize).filter(|&at| at < size)
    };
    let shift = display.position - start;
    Ok(Picture::new(display.size.0, display.size.1, data.format())?.painted(|x, y| {
        inside(x, shift.0, data.width())
            .zip(inside(y, shift.1, data.height()))
            .map_or(Vec4::ZERO, |(x, y)| data.get(x, y))
    }))
}

/// The factor between straight and premultiplied colour. Light with no alpha at all is kept.
fn coverage(color: Vec4) -> Vec4 {
    if color.w > 0.0 && color.w < 1.0 { Vec4::splat(color.w).with_w(1.0) } else { Vec4::ONE }
}

pub(super) fn write(picture: &Picture, pixels: TexelCoding, layout: Option<Layout>) -> Encoded {
    let sample_type = if pixels == TexelCoding::Half { SampleType::F16 } else { SampleType::F32 };
    // A file lists its channels alphabetically.
    let lanes =
        &[("A", 3), ("B", 2), ("G", 1), ("R", 0)][usize::from(!picture.has_transparency())..];
    let channels =
        lanes.iter().map(|&(name, _)| ChannelDescription::named(name, sample_type)).collect();
    let mut header = Header::new("sky".into(), (picture.width(), picture.height()), channels)
        .with_encoding(Compression::ZIP16, BlockDescription::ScanLines, LineOrder::Increasing);
    header.own_attributes.layer_name = None;
    header.own_attributes.environment_map = match layout {
        Some(Layout::Cube) => Some(EnvironmentMap::Cube),
        Some(Layout::Equirect) => Some(EnvironmentMap::LatitudeLongitude),
        _ => None,
    };

    let mut file = Cursor::new(Vec::new());
    block::write(&mut file, [header].into_iter().collect(), true, |meta, writer| {
        let (mut colors, mut loaded) = (vec![Vec4::ZERO; picture.width()], None);
        let blocks = meta.enumerate_ordered_header_block_indices().map(|(order, index)| {
            let data =
                UncompressedBlock::collect_block_data_from_lines(
                    &meta.headers[0].channels,
                    index,
                    |line| {
                        let y = line.location.position.1;
                        if loaded.replace(y) != Some(y) {
                            picture.load_row(y, &mut colors);
                            colors.iter_mut().for_each(|color| *color *= coverage(*color));
                        }
                        let values =
                            colors.iter().map(|color| color[lanes[line.location.channel].1]);
                        if sample_type == SampleType::F16 {
                            line.value.as_chunks_mut().0.iter_mut().zip(values).for_each(
                                |(bytes, value)| *bytes = f16::from_f32(value).to_ne_bytes(),
                            );
                        } else {
                            line.value
                                .as_chunks_mut()
                                .0
                                .iter_mut()
                                .zip(values)
                                .for_each(|(bytes, value)| *bytes = value.to_ne_bytes());
                        }
                    },
                );
            (order, UncompressedBlock { index, data })
        });
        writer.on_progress(|_| ()).compress_all_blocks_parallel(&meta, blocks)
    })?;
    Ok(file.into_inner())
}
