//! The objects' meshes and materials on the GPU.

use std::collections::HashMap;

use glam::{Mat3, Mat3A, Mat4, Vec3, Vec4};

use super::DEPTH_FORMAT;
use super::fields::Fields;
use crate::camera::Camera;
use crate::color::Transfer;
use crate::geometry::{Mesh, Vertex};
use crate::gpu::pipeline::{self, Pipeline, filled_buffer};
use crate::gpu::{Shader, upload};
use crate::picture::{Format, Picture};
use crate::scene::{
    Coverage, Filter, Material, Object, Part, Sampling, Scene, Sphere, Texture, TextureUse,
    Textures, Wrap,
};

/// A surface smoother than this shows more of the sky's detail than the baked maps hold.
const MIRROR_ROUGHNESS: f32 = 0.15;
/// The rays of a mirror's pixel in a refined frame. A draft sends one.
const MIRROR_RAYS: u32 = 4;
/// Keeps a texture sharp on a surface that is seen at a slant.
const ANISOTROPY: u16 = 8;

crate::gpu::shaders::uniform! {
    pub(super) struct Uniforms {
        world_from_local: Mat4,
        normal_from_local: Mat3A,
        color: Vec4,
        emission: Vec3,
        metalness: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        alpha_cutoff: f32,
        handedness: f32,
        object: u32,
        own_field: u32,
        pad: u32,
        placements: [[Vec4; 2]; 5],
    }
}

const BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4],
})];

/// One part of an object, ready to draw.
#[derive(Debug)]
pub(super) struct Drawable {
    buffers: [wgpu::Buffer; 2],
    index_count: u32,
    group: wgpu::BindGroup,
    material: Material,
    is_mirrored: bool,
    sphere: Sphere,
}

pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let textures = [[pipeline::FLAT, pipeline::SAMPLER]; 5];
    pipeline::group_layout(
        device,
        "part",
        &[&[pipeline::UNIFORMS], textures.as_flattened()].concat(),
    )
}

/// Uploads every part of a scene. What parts share is uploaded once.
pub(super) fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    layout: &wgpu::BindGroupLayout,
    scene: &Scene,
    fields: &Fields,
) -> Vec<Drawable> {
    let plain = |bytes: [u8; 4]| {
        let mut texel = Picture::zeroed(1, 1, Format::Rgba8);
        texel.bytes_mut().copy_from_slice(&bytes);
        TextureUse::from(Texture::new(&texel, Transfer::Linear))
    };
    let (white, flat) = (plain([255; 4]), plain([128, 128, 255, 255]));
    let (meshes, textures, samplers) = Default::default();
    let mut uploader =
        Uploader { device, queue, layout, fields, white, flat, meshes, textures, samplers };
    let mut drawables = Vec::new();
    for (index, object) in scene.objects.iter().enumerate() {
        let parts = object.parts.iter().filter(|part| !part.mesh.triangles().is_empty());
        drawables.extend(parts.map(|part| uploader.drawable(index, object, part)));
    }
    drawables
}

struct Uploader<'a> {
    device: &'a wgpu::Device,
    queue: &'a wgpu::Queue,
    layout: &'a wgpu::BindGroupLayout,
    fields: &'a Fields,
    /// What stands in for a missing texture, and for missing normals.
    white: TextureUse,
    flat: TextureUse,
    meshes: HashMap<Mesh, [wgpu::Buffer; 2]>,
    textures: HashMap<Texture, wgpu::TextureView>,
    samplers: HashMap<Sampling, wgpu::Sampler>,
}

impl Uploader<'_> {
    fn drawable(
        &mut self,
        index: usize,
        object: &Object,
        Part { mesh, material }: &Part,
    ) -> Drawable {
        let (device, queue) = (self.device, self.queue);
        let Textures { color, finish, normal, occlusion, emission } = &material.textures;
        let (white, flat) = (&self.white, &self.flat);
        let textures = [
            (color, white),
            (finish, white),
            (normal, flat),
            (occlusion, white),
            (emission, white),
        ]
        .map(|(given, missing)| given.as_ref().unwrap_or(missing));
        let world_from_local = object.world_from_local;
        let is_mirrored = world_from_local.determinant() < 0.0;
        let uniforms = Uniforms {
            world_from_local,
            normal_from_local: Mat3::from_mat4(world_from_local).inverse().transpose().into(),
            color: material.color,
            emission: material.emission,
            metalness: material.metalness,
            roughness: material.roughness,
            normal_scale: if normal.is_some() { material.normal_scale } else { 0.0 },
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff: material.shadow_cutoff().unwrap_or(0.0),
            handedness: if is_mirrored { -1.0 } else { 1.0 },
            object: index as u32,
            own_field: self.fields.of_object(index),
            pad: 0,
            placements: textures.map(|used| {
                let rows = Mat3::from(used.transform).transpose();
                [rows.x_axis.extend(used.second_set.into()), rows.y_axis.extend(0.0)]
            }),
        };

        for TextureUse { texture, sampling, .. } in textures {
            self.textures
                .entry(texture.clone())
                .or_insert_with(|| upload_texture(device, queue, texture));
            self.samplers.entry(*sampling).or_insert_with(|| create_sampler(device, *sampling));
        }
        let uniforms = pipeline::uniform_buffer(device, &object.name, uniforms);
        let mut resources = vec![uniforms.as_entire_binding()];
        for used in textures {
            resources.push(wgpu::BindingResource::TextureView(&self.textures[&used.texture]));
            resources.push(wgpu::BindingResource::Sampler(&self.samplers[&used.sampling]));
        }
        let buffers = self.meshes.entry(mesh.clone()).or_insert_with(|| {
            let vertices =
                filled_buffer(device, &object.name, wgpu::BufferUsages::VERTEX, mesh.vertices());
            [
                vertices,
                filled_buffer(device, &object.name, wgpu::BufferUsages::INDEX, mesh.triangles()),
            ]
        });
        let points =
            mesh.vertices().iter().map(|at| world_from_local.transform_point3(at.position));
        Drawable {
            buffers: buffers.clone(),
            index_count: 3 * mesh.triangles().len() as u32,
            group: pipeline::bind_group(device, &object.name, self.layout, &resources),
            material: material.clone(),
            is_mirrored,
            sphere: Sphere::round(points),
        }
    }
}

fn upload_texture(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &Texture,
) -> wgpu::TextureView {
    let limit = device.limits().max_texture_dimension_2d as usize;
    let too_large =
        texture.levels.partition_point(|level| level.width().max(level.height()) > limit);
    let format = match texture.transfer {
        Transfer::Srgb => wgpu::TextureFormat::Rgba8UnormSrgb,
        Transfer::Linear => wgpu::TextureFormat::Rgba8Unorm,
    };
    upload::upload_flat(device, queue, "material", &texture.levels[too_large..], format)
}

fn create_sampler(device: &wgpu::Device, sampling: Sampling) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] = [sampling.magnify, sampling.minify].map(|filter| match filter {
        Filter::Linear => wgpu::FilterMode::Linear,
        Filter::Nearest => wgpu::FilterMode::Nearest,
    });
    let smooth = pipeline::smooth_sampler("material");
    // Software drivers are many times slower with anisotropy.
    let is_anisotropic = sampling == Sampling { wrap: sampling.wrap, ..Sampling::default() }
        && device.adapter_info().device_type != wgpu::DeviceType::Cpu;
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter: match sampling.levels {
            Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
            Some(Filter::Nearest) | None => wgpu::MipmapFilterMode::Nearest,
        },
        // Any level under a half rounds to the largest, and one above 0 still counts as minified.
        lod_max_clamp: if sampling.levels.is_some() { smooth.lod_max_clamp } else { 0.25 },
        anisotropy_clamp: if is_anisotropic { ANISOTROPY } else { 1 },
        ..smooth
    })
}

impl Drawable {
    pub fn is_blended(&self) -> bool {
        self.material.coverage == Coverage::Blend
    }

    /// How far ahead of a camera it is, unless it is wholly out of sight.
    pub fn distance_from(&self, camera: &Camera) -> Option<f32> {
        let Sphere { centre, radius } = self.sphere;
        let distance = (centre - camera.pose.position).dot(camera.pose.heading.forward());
        camera.frustum().may_see(centre, radius).then_some(distance)
    }

    /// A texture may make any part of a surface smooth, but such a part is left to the gather.
    fn is_mirror(&self) -> bool {
        self.material.textures.finish.is_none() && self.material.roughness < MIRROR_ROUGHNESS
    }

    /// Whether a refined frame gathers light for it.
    pub fn is_gathered(&self) -> bool {
        let is_all_mirror = self.is_mirror() && self.material.metalness == 1.0;
        !(self.is_blended() || self.material.unlit || is_all_mirror)
    }

    /// Fits a pipeline whose shader has `wgsl/material.wgsl` to the material.
    pub fn surface_pipeline(&self, plain: &Pipeline) -> Pipeline {
        let mut pipeline = Pipeline {
            buffers: BUFFERS,
            cull: (!self.material.two_sided).then_some(wgpu::Face::Back),
            is_mirrored: self.is_mirrored,
            ..plain.clone()
        };
        pipeline.constants.extend([
            ("TEXTURED", (self.material.textures != Textures::default()).into()),
            ("MASKED", matches!(self.material.coverage, Coverage::Mask(_)).into()),
        ]);
        pipeline
    }

    /// Fits the target's pipeline for [`Shader::Objects`] to the material.
    pub fn pipeline(&self, plain: &Pipeline, is_refined: bool) -> Pipeline {
        let mut pipeline = Pipeline {
            blend: self.is_blended().then_some(wgpu::BlendState::ALPHA_BLENDING),
            depth_write: !self.is_blended(),
            ..self.surface_pipeline(plain)
        };
        let mirror_rays = if is_refined { MIRROR_RAYS } else { 1 };
        pipeline.constants.extend([
            ("BLENDED", self.is_blended().into()),
            ("UNLIT", self.material.unlit.into()),
            ("MIRROR_RAYS", if self.is_mirror() { mirror_rays } else { 0 }),
            ("REFINED", (is_refined && self.is_gathered()).into()),
        ]);
        pipeline
    }

    /// Both sides cast a shadow, as a lone sheet has only one.
    pub fn shadow_pipeline(&self) -> Pipeline {
        let is_masked = self.material.shadow_cutoff().is_some();
        Pipeline {
            constants: vec![("TEXTURED", is_masked.into()), ("MASKED", is_masked.into())],
            buffers: BUFFERS,
            colors: Vec::new(),
            depth: Some(DEPTH_FORMAT),
            depth_test: wgpu::CompareFunction::Less,
            depth_write: true,
            ..Pipeline::new(Shader::Shadow, DEPTH_FORMAT)
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        let [vertices, indices] = &self.buffers;
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.index_count, 0, 0..1);
    }
}
