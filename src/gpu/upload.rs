//! Pictures to textures.

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

use crate::Named;
use crate::cube::Face;
use crate::picture::{Format, Picture};
use crate::sky::{BlockCube, BlockFormat, Cubemap};

/// The texture format for each of the formats that are uploaded.
pub(super) fn texture_format(format: Format) -> wgpu::TextureFormat {
    match format {
        Format::Rgba8 => wgpu::TextureFormat::Rgba8UnormSrgb,
        Format::Rgb9e5 => wgpu::TextureFormat::Rgb9e5Ufloat,
        Format::RgbaFloat => wgpu::TextureFormat::Rgba32Float,
        _ => wgpu::TextureFormat::Rgba16Float,
    }
}

/// The texture format of compressed faces of `size`, if the device can hold them as they are.
pub(super) fn block_format(
    device: &wgpu::Device,
    blocks: &BlockCube,
    size: usize,
) -> Option<wgpu::TextureFormat> {
    use wgpu::AstcBlock::*;
    use wgpu::{AstcChannel, TextureFormat};
    let astc = |[width, height]: [u8; 2], channel| {
        let all = [
            B4x4, B5x4, B5x5, B6x5, B6x6, B8x5, B8x6, B8x8, B10x5, B10x6, B10x8, B10x10, B12x10,
            B12x12,
        ];
        let mut formats = all.into_iter().map(|block| TextureFormat::Astc { block, channel });
        formats.find(|format| format.block_dimensions() == (width.into(), height.into()))
    };
    let format = match blocks.format {
        BlockFormat::Bc1 => TextureFormat::Bc1RgbaUnormSrgb,
        BlockFormat::Bc2 => TextureFormat::Bc2RgbaUnormSrgb,
        BlockFormat::Bc3 => TextureFormat::Bc3RgbaUnormSrgb,
        BlockFormat::Bc6h => TextureFormat::Bc6hRgbUfloat,
        BlockFormat::Bc7 => TextureFormat::Bc7RgbaUnormSrgb,
        BlockFormat::Etc2Rgb8 => TextureFormat::Etc2Rgb8UnormSrgb,
        BlockFormat::Etc2Rgb8A1 => TextureFormat::Etc2Rgb8A1UnormSrgb,
        BlockFormat::Etc2Rgba8 => TextureFormat::Etc2Rgba8UnormSrgb,
        BlockFormat::Astc(block) => astc(block, AstcChannel::UnormSrgb)?,
        BlockFormat::AstcHdr(block) => astc(block, AstcChannel::Hdr)?,
    };
    let (width, height) = format.block_dimensions();
    let is_whole = [width, height].iter().all(|&side| size.is_multiple_of(side as usize));
    (is_whole && device.features().contains(format.required_features())).then_some(format)
}

/// Fills a compressed cube from `levels`, each of which is six faces one after another.
pub(super) fn write_blocks(queue: &wgpu::Queue, view: &wgpu::TextureView, levels: &[Vec<u8>]) {
    let (texture, format) = (view.texture(), view.texture().format());
    for (bytes, mip_level) in levels.iter().zip(0..) {
        let size =
            texture.size().mip_level_size(mip_level, texture.dimension()).physical_size(format);
        let rows = size.height / format.block_dimensions().1;
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some((bytes.len() / Face::ALL.len() / rows as usize) as u32),
            rows_per_image: Some(rows),
        };
        let target = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        queue.write_texture(target, bytes, layout, size);
    }
}

/// An empty texture to sample: a cube if it has six layers.
pub(super) fn create(
    device: &wgpu::Device,
    label: &str,
    [width, height, layers]: [usize; 3],
    levels: usize,
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    let dimension = Some(if layers == 6 {
        wgpu::TextureViewDimension::Cube
    } else {
        wgpu::TextureViewDimension::D2
    });
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d {
            width: width as u32,
            height: height as u32,
            depth_or_array_layers: layers as u32,
        },
        mip_level_count: levels as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        // GL fixes a texture's kind when it is made.
        texture_binding_view_dimension: dimension,
    });
    texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some(label),
        dimension,
        ..Default::default()
    })
}

pub(super) fn write(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    level: usize,
    [x, y, layer]: [usize; 3],
    picture: &Picture,
) {
    queue.write_texture(
        wgpu::TexelCopyTextureInfo {
            texture: view.texture(),
            mip_level: level as u32,
            origin: wgpu::Origin3d { x: x as u32, y: y as u32, z: layer as u32 },
            aspect: wgpu::TextureAspect::All,
        },
        picture.bytes(),
        wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(picture.row_bytes() as u32),
            rows_per_image: None,
        },
        wgpu::Extent3d {
            width: picture.width() as u32,
            height: picture.height() as u32,
            depth_or_array_layers: 1,
        },
    );
}

pub(super) fn create_cube(
    device: &wgpu::Device,
    label: &str,
    levels: &[Cubemap],
) -> wgpu::TextureView {
    let (size, format) = (levels[0].size(), texture_format(levels[0].format()));
    create(device, label, [size, size, 6], levels.len(), format)
}

pub(super) fn write_cube(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    levels: &[Cubemap],
    faces: &[Face],
) {
    for (level, cube) in levels.iter().enumerate() {
        // A browser's GPU objects belong to one thread.
        #[cfg(target_family = "wasm")]
        let faces = faces.iter();
        #[cfg(not(target_family = "wasm"))]
        let faces = faces.par_iter();
        faces.for_each(|&face| write(queue, view, level, [0, 0, face as usize], &cube[face]));
    }
}

/// A cube texture of these levels.
pub(crate) fn upload_cube(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    label: &str,
    levels: &[Cubemap],
) -> wgpu::TextureView {
    let view = create_cube(device, label, levels);
    write_cube(queue, &view, levels, Face::ALL);
    view
}

/// A 2D texture of these levels.
pub(crate) fn upload_flat(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    label: &str,
    levels: &[Picture],
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    let size = [levels[0].width(), levels[0].height(), 1];
    let view = create(device, label, size, levels.len(), format);
    for (level, picture) in levels.iter().enumerate() {
        write(queue, &view, level, [0; 3], picture);
    }
    view
}
