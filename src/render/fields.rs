//! The objects' distance fields, side by side in two 3D textures, for `wgsl/rays.wgsl`.

use bytemuck::Zeroable;
use glam::{UVec3, Vec3, Vec4};
use half::f16;
use rayon::prelude::*;

use crate::gpu::pipeline;
use crate::gpu::shaders::{MOST_FIELDS, NO_FIELD};
use crate::scene::field::Field;
use crate::scene::{Scene, Sphere};

/// The nodes along a field. A few objects are likely to be detailed models, and get more.
const SIZE: u32 = 36;
const SIZE_FOR_FEW: u32 = 64;
const FEW: usize = 4;
/// Fields lie in rows and columns of this many, which keeps every side within WebGL's 256.
const ROW: u32 = 4;

crate::gpu::shaders::uniform! {
    pub(super) struct Uniforms {
        sphere: Vec4,
        lower: Vec3,
        cell: f32,
        upper: Vec3,
        roughness: f32,
        uvw_scale: Vec3,
        is_convex: f32,
        uvw_offset: Vec4,
    }
}

#[derive(Debug)]
pub(super) struct Fields {
    pub uniforms: wgpu::Buffer,
    pub distances: wgpu::TextureView,
    pub colors: wgpu::TextureView,
    /// For each field, its object's index.
    owners: Vec<usize>,
}

impl Fields {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> Self {
        let mut spheres: Vec<(usize, Sphere)> =
            scene.objects.iter().map(|object| object.bounding_sphere()).enumerate().collect();
        spheres.sort_by(|a, b| b.1.radius.total_cmp(&a.1.radius));
        spheres.truncate(MOST_FIELDS as usize);
        let size = if spheres.len() <= FEW { SIZE_FOR_FEW } else { SIZE };
        let build = |&(index, sphere): &(usize, Sphere)| {
            Some((index, sphere, Field::new(&scene.objects[index], size as usize)?))
        };
        let fields: Vec<_> = spheres.par_iter().filter_map(build).collect();

        let first_node =
            |slot: u32| UVec3::new(slot % ROW, slot / ROW % ROW, slot / (ROW * ROW)) * size;
        let extent = (0..fields.len() as u32).map(first_node).fold(UVec3::ZERO, UVec3::max) + size;
        let [distances, colors] =
            ["field distances", "field colours"].map(|label| volume(device, label, extent));
        let mut uniforms = [Uniforms::zeroed(); MOST_FIELDS as usize];
        for ((_, sphere, field), slot) in fields.iter().zip(0..) {
            let nodes = field.nodes.iter();
            let first = first_node(slot);
            write(
                queue,
                &distances,
                first,
                size,
                nodes.clone().map(|node| node.normal.extend(node.distance)),
            );
            write(queue, &colors, first, size, nodes.map(|node| node.color_and_metalness));
            // The grid's corners are at the centres of its first and last texels.
            let [lower, upper] = field.corners;
            let uvw_scale = (size - 1) as f32 / ((upper - lower) * extent.as_vec3());
            let uvw_offset = (first.as_vec3() + 0.5) / extent.as_vec3() - lower * uvw_scale;
            uniforms[slot as usize] = Uniforms {
                sphere: sphere.centre.extend(sphere.radius),
                lower,
                cell: field.cell,
                upper,
                roughness: field.roughness,
                uvw_scale,
                is_convex: field.is_convex.into(),
                uvw_offset: uvw_offset.extend(0.0),
            };
        }
        Self {
            uniforms: pipeline::uniform_buffer(device, "fields", uniforms),
            distances,
            colors,
            owners: fields.iter().map(|(index, ..)| *index).collect(),
        }
    }

    pub fn count(&self) -> u32 {
        self.owners.len() as u32
    }

    pub fn of_object(&self, object: usize) -> u32 {
        self.owners.iter().position(|&owner| owner == object).map_or(NO_FIELD, |slot| slot as u32)
    }
}

fn volume(device: &wgpu::Device, label: &str, size: UVec3) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D3,
        format: wgpu::TextureFormat::Rgba16Float,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}

fn write(
    queue: &wgpu::Queue,
    view: &wgpu::TextureView,
    first: UVec3,
    size: u32,
    values: impl Iterator<Item = Vec4>,
) {
    let texels: Vec<[f16; 4]> = values.map(|value| value.to_array().map(f16::from_f32)).collect();
    let origin = wgpu::Origin3d { x: first.x, y: first.y, z: first.z };
    queue.write_texture(
        wgpu::TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() },
        bytemuck::cast_slice(&texels),
        wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(size * size_of::<[f16; 4]>() as u32),
            rows_per_image: Some(size),
        },
        wgpu::Extent3d { width: size, height: size, depth_or_array_layers: size },
    );
}
