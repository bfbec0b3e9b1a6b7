//! The objects' meshes and instances.

use glam::{Vec2, Vec3, Vec4};

use super::pipeline::{Pipeline, filled_buffer};
use super::{Shader, Target};
use crate::Named;
use crate::camera::Frustum;
use crate::geometry::{Shape, Vertex};
use crate::scene::{Object, Scene};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Instance {
    rows: [[f32; 4]; 3],
    color_and_roughness: [f32; 4],
    scale: Vec3,
    metal_and_selected: Vec2,
}

impl Instance {
    fn new(object: &Object, selected: bool) -> Self {
        let material = object.material;
        Self {
            rows: [0, 1, 2]
                .map(|row| object.world_from_local().row(row))
                .map(|row: Vec4| row.into()),
            color_and_roughness: material.color.extend(material.roughness).into(),
            scale: object.scale,
            metal_and_selected: Vec2::new(material.metal.into(), selected.into()),
        }
    }
}

pub(super) const BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4, 6 => Float32x3, 7 => Float32x2],
    }),
];

pub(super) struct Objects {
    /// Vertices and indices for each shape.
    meshes: Vec<[wgpu::Buffer; 2]>,
    instances: Option<wgpu::Buffer>,
    /// Each object's shape, and whether the camera may see it.
    draws: Vec<(Shape, bool)>,
}

impl Objects {
    pub fn new(device: &wgpu::Device) -> Self {
        let upload = |shape: &Shape| {
            [
                filled_buffer(
                    device,
                    shape.name(),
                    wgpu::BufferUsages::VERTEX,
                    &shape.mesh().vertices,
                ),
                filled_buffer(
                    device,
                    shape.name(),
                    wgpu::BufferUsages::INDEX,
                    &shape.mesh().triangles,
                ),
            ]
        };
        Self { meshes: Shape::ALL.iter().map(upload).collect(), instances: None, draws: Vec::new() }
    }

    pub fn pipeline(
        target: &Target,
        display: &[(&'static str, u32)],
        specular_levels: u32,
    ) -> Pipeline {
        let constants = [display, &[("SPECULAR_LEVELS", specular_levels)]].concat();
        Pipeline { constants, buffers: BUFFERS, ..Pipeline::opaque(Shader::Objects, target) }
    }

    pub fn prepare(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        scene: &Scene,
        selected: Option<usize>,
        frustum: &Frustum,
    ) {
        let objects = scene.objects.iter();
        let instances: Vec<_> = objects
            .clone()
            .enumerate()
            .map(|(index, object)| Instance::new(object, selected == Some(index)))
            .collect();
        match self
            .instances
            .as_ref()
            .filter(|buffer| buffer.size() as usize == size_of_val(&instances[..]))
        {
            Some(buffer) => queue.write_buffer(buffer, 0, bytemuck::cast_slice(&instances)),
            None => {
                self.instances = Some(filled_buffer(
                    device,
                    "instances",
                    wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                    &instances,
                ))
            }
        }
        self.draws = objects.map(|object| (object.shape, object.may_be_seen(frustum))).collect();
    }

    /// Objects out of sight still cast shadows into it.
    pub fn draw_all(&self, pass: &mut wgpu::RenderPass) {
        self.draw(pass, true);
    }

    pub fn draw_visible(&self, pass: &mut wgpu::RenderPass) {
        self.draw(pass, false);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, even_culled: bool) {
        let Some(instances) = &self.instances else { return };
        for (index, &(shape, _)) in
            self.draws.iter().enumerate().filter(|(_, draw)| draw.1 || even_culled)
        {
            let [vertices, indices] = &self.meshes[shape as usize];
            pass.set_vertex_buffer(0, vertices.slice(..));
            // Not every GL can start at a later instance, so the buffer is offset instead.
            pass.set_vertex_buffer(1, instances.slice((index * size_of::<Instance>()) as u64..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..3 * shape.mesh().triangles.len() as u32, 0, 0..1);
        }
    }
}
