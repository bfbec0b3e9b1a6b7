//! Pictures to textures.

use rayon::prelude::*;

use crate::cube::Face;
use crate::picture::{Format, Picture};
use crate::sky::Cubemap;

/// The texture format for the formats that [`SkyLevels`](crate::SkyLevels) holds.
fn texture_format(format: Format) -> wgpu::TextureFormat {
    match format {
        Format::Rgba8 => wgpu::TextureFormat::Rgba8UnormSrgb,
        Format::Rgb9e5 => wgpu::TextureFormat::Rgb9e5Ufloat,
        _ => wgpu::TextureFormat::Rgba16Float,
    }
}

/// An empty texture to sample: a cube if it has six layers.
pub(super) fn create(
    device: &wgpu::Device,
    label: &str,
    [width, height, layers]: [usize; 3],
    levels: usize,
    format: Format,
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
        format: texture_format(format),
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
    create(device, label, [levels[0].size(), levels[0].size(), 6], levels.len(), levels[0].format())
}

pub(super) fn write_cube(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    levels: &[Cubemap],
    faces: &[Face],
) {
    for (level, cube) in levels.iter().enumerate() {
        faces
            .par_iter()
            .for_each(|&face| write(queue, view, level, [0, 0, face as usize], &cube[face]));
    }
}

/// A 2D texture of one level.
pub(crate) fn upload_flat(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    label: &str,
    picture: &Picture,
) -> wgpu::TextureView {
    let view = create(device, label, [picture.width(), picture.height(), 1], 1, picture.format());
    write(queue, &view, 0, [0; 3], picture);
    view
}
