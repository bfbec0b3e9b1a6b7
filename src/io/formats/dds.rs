//! DirectDraw Surface. Each face comes with all its levels before the next face.

use dds::header::{AlphaMode, Dx10Header, DxgiFormat, Header, ParseOptions};
use rayon::prelude::*;

use super::packing::Packing;
use super::texture::{Shape, assumed_encoding, pack};
use super::{Decoded, Encoded, TexelCoding};
use crate::Named;
use crate::cube::Face;
use crate::io::Problem;
use crate::picture::Picture;

pub(super) fn read(mut bytes: &[u8], most_levels: usize) -> Result<Decoded, Problem> {
    // Old tools write sloppy headers. Without the file's length, none is "repaired" to fit a cut.
    let header =
        Header::read(&mut bytes, &ParseOptions::new_permissive(None)).map_err(Problem::damaged)?;
    let format = dds::Format::from_header(&header)
        .map_err(|cause| Problem::Unsupported(format!("this pixel format ({cause})")))?;
    if let Some(present) = header.dx9().and_then(|legacy| legacy.cube_map_faces()) {
        let missing: Vec<Face> = Face::ALL
            .iter()
            .copied()
            .filter(|&face| present.bits() & 1 << face as u8 == 0)
            .collect();
        if !missing.is_empty() {
            return Err(Problem::MissingFaces(missing));
        }
    }
    let packing = Packing::Dxgi(format);
    let pictures = match (header.is_cube_map(), header.array_size().max(1)) {
        // Some writers count a cube's faces where they should count cubes.
        (true, 6) => 6,
        (is_cube, layers) => u64::from(layers) * if is_cube { 6 } else { 1 },
    };
    let size = [header.width(), header.height(), header.depth().unwrap_or(1)];
    let shape =
        Shape::new(size, pictures, header.mipmap_count().get(), usize::MAX, packing.format())?;

    let mut starts = vec![0];
    for level in 0..header.mipmap_count().get() as usize {
        starts.push(starts[level] + shape.face_bytes(level, packing, 1)?);
    }
    let chain_bytes = starts[starts.len() - 1];
    if bytes.len() < chain_bytes * shape.faces {
        return Err(Problem::Damaged(format!(
            "its header calls for {} bytes of texels, and {} follow",
            chain_bytes * shape.faces,
            bytes.len()
        )));
    }
    let level = |level: usize| {
        let face = |face: usize| {
            shape.unpack_face(
                level,
                packing,
                &bytes[face * chain_bytes..][starts[level]..starts[level + 1]],
            )
        };
        (0..shape.faces).into_par_iter().map(face).collect()
    };
    let levels = (0..shape.levels.min(most_levels)).map(level).collect::<Result<_, _>>()?;
    let name =
        header.dx10().map_or(format!("{format:?}"), |header| format!("{:?}", header.dxgi_format));
    Ok(Decoded::new(levels, name, assumed_encoding(packing)))
}

pub(super) fn write(levels: &[Vec<Picture>], pixels: TexelCoding) -> Encoded {
    let format = match pixels {
        TexelCoding::Eight => DxgiFormat::R8G8B8A8_UNORM_SRGB,
        TexelCoding::Sixteen => DxgiFormat::R16G16B16A16_UNORM,
        TexelCoding::Half => DxgiFormat::R16G16B16A16_FLOAT,
        TexelCoding::Float => DxgiFormat::R32G32B32A32_FLOAT,
        TexelCoding::Rgb9e5 => DxgiFormat::R9G9B9E5_SHAREDEXP,
        TexelCoding::Bc6h => DxgiFormat::BC6H_UF16,
        TexelCoding::Bc7 => DxgiFormat::BC7_UNORM_SRGB,
    };
    let faces = levels[0].len();
    let new = if faces == 6 { Dx10Header::new_cube_map } else { Dx10Header::new_image };
    let header = new(levels[0][0].width() as u32, levels[0][0].height() as u32, format)
        .with_alpha_mode(AlphaMode::Straight);
    let mut file = Vec::new();
    Header::Dx10(header).with_mipmap_count(levels.len() as u32).write(&mut file)?;
    for face in 0..faces {
        levels.iter().for_each(|level| file.extend(pack(&level[face], pixels)));
    }
    Ok(file)
}
