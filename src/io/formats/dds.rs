//! DirectDraw Surface. Each face comes with all its levels before the next face.

use dds::Format as Dxgi;
use dds::header::{AlphaMode, Dx10Header, DxgiFormat, Header, ParseOptions};

use super::texture::{self, Extent, Packer, Unpacker};
use super::{Contents, Peek, Sink, Source, Stored, TexelCoding, Written};
use crate::Named;
use crate::cube::Face;
use crate::io::Problem;
use crate::io::encoding::AlphaUse;
use crate::io::metadata::Metadata;

const LONGEST_HEADER: usize = 148;
/// Reserved bytes of the header, in which tools leave their marks.
const SPARE: std::ops::Range<usize> = 32..76;

fn read_header(bytes: &mut &[u8]) -> Result<Header, Problem> {
    // Old tools write sloppy headers. Without the file's length, none is "repaired" to fit a cut.
    Header::read(bytes, &ParseOptions::new_permissive(None)).map_err(Problem::damaged)
}

fn pictures(header: &Header) -> u64 {
    match (header.is_cube_map(), header.array_size().max(1)) {
        // Some writers count a cube's faces where they should count cubes.
        (true, 6) => 6,
        (is_cube, layers) => u64::from(layers) * if is_cube { 6 } else { 1 },
    }
}

pub(super) fn peek(source: Source) -> Option<Peek> {
    let header = read_header(&mut &source.start(LONGEST_HEADER).ok()?[..]).ok()?;
    Some(texture::peek([header.width(), header.height()], pictures(&header)))
}

fn format_of(header: &Header) -> Result<Dxgi, Problem> {
    // cmgen and cmft mark ordinary colours as whole numbers.
    match header.dx10().map(|header| header.dxgi_format) {
        Some(DxgiFormat::R8_UINT) => Ok(Dxgi::R8_UNORM),
        Some(DxgiFormat::R8G8_UINT) => Ok(Dxgi::R8G8_UNORM),
        Some(DxgiFormat::R8G8B8A8_UINT) => Ok(Dxgi::R8G8B8A8_UNORM),
        Some(DxgiFormat::R16_UINT) => Ok(Dxgi::R16_UNORM),
        Some(DxgiFormat::R16G16_UINT) => Ok(Dxgi::R16G16_UNORM),
        Some(DxgiFormat::R16G16B16A16_UINT) => Ok(Dxgi::R16G16B16A16_UNORM),
        _ => Dxgi::from_header(header)
            .map_err(|cause| Problem::Unsupported(format!("this pixel format ({cause})"))),
    }
}

fn alpha_use(header: &Header, format: Dxgi) -> AlphaUse {
    // The decoder of these two divides by alpha itself.
    let is_undone =
        matches!(format, Dxgi::BC2_UNORM_PREMULTIPLIED_ALPHA | Dxgi::BC3_UNORM_PREMULTIPLIED_ALPHA);
    match header.alpha_mode() {
        AlphaMode::Premultiplied if is_undone => AlphaUse::Straight,
        AlphaMode::Premultiplied if header.is_srgb() => AlphaUse::TimesLight,
        AlphaMode::Premultiplied => AlphaUse::TimesValues,
        AlphaMode::Opaque | AlphaMode::Custom => AlphaUse::Unused,
        AlphaMode::Unknown | AlphaMode::Straight => AlphaUse::Straight,
    }
}

pub(super) fn read(source: Source, most_levels: usize) -> Result<Stored, Problem> {
    let file = source.whole()?;
    let mut bytes = &*file;
    let header = read_header(&mut bytes)?;
    let format = format_of(&header)?;
    if let Some(present) = header.dx9().and_then(|legacy| legacy.cube_map_faces()) {
        let is_missing = |face: &Face| present.bits() & 1 << *face as u8 == 0;
        let missing: Vec<Face> = Face::ALL.iter().copied().filter(is_missing).collect();
        if !missing.is_empty() {
            return Err(Problem::MissingFaces(missing));
        }
    }
    let (unpacker, level_count) = (Unpacker::from(format), header.mipmap_count().get());
    let size = [header.width(), header.height(), header.depth().unwrap_or(1)];
    let extent = Extent::new(size, pictures(&header), level_count, usize::MAX, unpacker.format())?;

    let mut starts = vec![0];
    for level in 0..level_count as usize {
        starts.push(starts[level] + extent.face_bytes(level, unpacker, 1)?);
    }
    let chain_bytes = starts[starts.len() - 1];
    if bytes.len() < chain_bytes * extent.faces {
        return Err(Problem::damaged(format!(
            "its header calls for {} bytes of texels, and {} follow",
            chain_bytes * extent.faces,
            bytes.len()
        )));
    }
    let faces_of = |level: usize| {
        let chains = bytes.chunks(chain_bytes).take(extent.faces);
        chains.map(|chain| &chain[starts[level]..starts[level + 1]]).collect()
    };
    let levels: Vec<Vec<&[u8]>> = (0..extent.levels.min(most_levels)).map(faces_of).collect();
    let name = header.dx10().map_or(format!("{format:?}"), |it| format!("{:?}", it.dxgi_format));
    let mut stored = extent.unpack(&levels, unpacker, name)?;
    stored.encoding.alpha = alpha_use(&header, format);
    stored.metadata = Metadata::from_short_tag(file.get(SPARE).unwrap_or_default());
    Ok(stored)
}

fn header_for(contents: &Contents) -> Written<Vec<u8>> {
    let format = match contents.coding {
        // three.js reads no other order.
        TexelCoding::Eight => DxgiFormat::B8G8R8A8_UNORM_SRGB,
        TexelCoding::Sixteen => DxgiFormat::R16G16B16A16_UNORM,
        TexelCoding::Half => DxgiFormat::R16G16B16A16_FLOAT,
        TexelCoding::Float => DxgiFormat::R32G32B32A32_FLOAT,
        TexelCoding::Rgb9e5 => DxgiFormat::R9G9B9E5_SHAREDEXP,
        TexelCoding::Bc6h => DxgiFormat::BC6H_UF16,
        TexelCoding::Bc7 => DxgiFormat::BC7_UNORM_SRGB,
        TexelCoding::Astc | TexelCoding::Astc6 | TexelCoding::Astc8 | TexelCoding::GainMap => {
            return Err(format!("it cannot hold {} texels", contents.coding).into());
        }
    };
    let new = if contents.levels[0].len() == 6 {
        Dx10Header::new_cube_map
    } else {
        Dx10Header::new_image
    };
    let [width, height] = contents.size();
    let header = new(width as u32, height as u32, format).with_alpha_mode(AlphaMode::Straight);
    // Several engines read only the legacy header.
    let header = header.to_dx9().map_or(Header::Dx10(header), Header::Dx9);
    let mut bytes = Vec::new();
    header.with_mipmap_count(contents.levels.len() as u32).write(&mut bytes)?;
    let tag = contents.metadata.short_tag().unwrap_or_default();
    bytes[SPARE].iter_mut().zip(tag.bytes()).for_each(|(spare, byte)| *spare = byte);
    Ok(bytes)
}

pub(super) fn write(contents: &Contents, sink: &mut dyn Sink) -> Written {
    sink.write_all(&header_for(contents)?)?;
    let in_order = |mut packed: Vec<u8>| {
        if contents.coding == TexelCoding::Eight {
            packed.as_chunks_mut::<4>().0.iter_mut().for_each(|texel| texel.swap(0, 2));
        }
        packed
    };
    let packer = Packer::new(contents);
    for face in 0..contents.levels[0].len() {
        for level in contents.levels {
            packer.pack(&level[face], in_order, |packed| Ok(sink.write_all(&packed)?))?;
        }
    }
    Ok(())
}
