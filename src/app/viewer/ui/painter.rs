//! egui's triangles, drawn with `wgsl/panel.wgsl`. `egui-wgpu` is not used, as it needs an older wgpu.

use std::collections::HashMap;
use std::ops::Range;

use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, ImageData, TextureId, TexturesDelta};
use glam::Vec2;

use welkin::camera::ndc_from_screen;
use welkin::color::ToneCurve;
use welkin::render::Shader;
use welkin::render::pipeline::{Pipeline, bind_group, filled_buffer, smooth_sampler};
use welkin::{Gpu, Target};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    clip: Vec2,
    uv: Vec2,
    color: [u8; 4],
}

const BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[Some(wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
})];

/// One frame's triangles.
pub struct Drawing {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// Each run of indices with its texture and the pixels that it may touch.
    runs: Vec<(Range<u32>, wgpu::BindGroup, egui::Rect)>,
}

pub struct Painter {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    textures: HashMap<TextureId, (wgpu::Texture, wgpu::BindGroup)>,
}

impl Painter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let target = Target::new(format);
        let pipeline = Pipeline {
            constants: target.display_constants(ToneCurve::Clip, false).into(),
            buffers: BUFFERS,
            cull: None,
            blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            ..Pipeline::opaque(Shader::Panel, &target)
        };
        Self {
            gpu: gpu.clone(),
            pipeline: pipeline.create(&gpu.device, None),
            textures: HashMap::new(),
        }
    }

    pub fn prepare(
        &mut self,
        primitives: &[ClippedPrimitive],
        mut changes: TexturesDelta,
        pixels_per_point: f32,
        size_px: Vec2,
    ) -> Drawing {
        for (id, deltas) in &changes.set {
            deltas.iter().for_each(|delta| self.update_texture(*id, delta));
        }
        let (mut vertices, mut indices, mut runs) = (Vec::new(), Vec::<u32>::new(), Vec::new());
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let Some((_, group)) = self.textures.get(&mesh.texture_id) else { continue };
            // Not every GL has a base vertex, so it is added here.
            let first = indices.len() as u32;
            indices.extend(mesh.indices.iter().map(|index| index + vertices.len() as u32));
            vertices.extend(mesh.vertices.iter().map(|vertex| Vertex {
                clip: ndc_from_screen(
                    Vec2::new(vertex.pos.x, vertex.pos.y) * pixels_per_point,
                    size_px,
                ),
                uv: Vec2::new(vertex.uv.x, vertex.uv.y),
                color: vertex.color.to_array(),
            }));
            runs.push((first..indices.len() as u32, group.clone(), *clip_rect * pixels_per_point));
        }
        self.textures.retain(|id, _| !changes.free.contains(id));
        changes.clear();
        Drawing {
            vertices: filled_buffer(
                &self.gpu.device,
                "panel",
                wgpu::BufferUsages::VERTEX,
                &vertices,
            ),
            indices: filled_buffer(&self.gpu.device, "panel", wgpu::BufferUsages::INDEX, &indices),
            runs,
        }
    }

    fn update_texture(&mut self, id: TextureId, delta: &ImageDelta) {
        let (ImageData::Color(image), device) = (&delta.image, &self.gpu.device);
        let size = wgpu::Extent3d {
            width: delta.image.width() as u32,
            height: delta.image.height() as u32,
            depth_or_array_layers: 1,
        };
        if delta.pos.is_none() {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("panel atlas"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                view_formats: &[],
                texture_binding_view_dimension: None,
            });
            let (sampler, view) = (
                device.create_sampler(&smooth_sampler("panel")),
                texture.create_view(&Default::default()),
            );
            let resources = [
                wgpu::BindingResource::Sampler(&sampler),
                wgpu::BindingResource::TextureView(&view),
            ];
            self.textures.insert(
                id,
                (
                    texture,
                    bind_group(
                        device,
                        "panel",
                        &self.pipeline.get_bind_group_layout(0),
                        &resources,
                    ),
                ),
            );
        }
        let (Some((texture, _)), [x, y]) = (self.textures.get(&id), delta.pos.unwrap_or_default())
        else {
            return;
        };
        let place = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: x as u32, y: y as u32, z: 0 },
            ..texture.as_image_copy()
        };
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(4 * size.width),
            rows_per_image: None,
        };
        self.gpu.queue.write_texture(place, image.as_raw(), layout, size);
    }

    /// Draws over what `view` holds, or with `clear` on a plain ground.
    pub fn paint(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
        drawing: Drawing,
        clear: bool,
    ) {
        let load = if clear {
            wgpu::LoadOp::Clear(wgpu::Color { r: 0.01, g: 0.012, b: 0.016, a: 1.0 })
        } else {
            wgpu::LoadOp::Load
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panel"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        if drawing.indices.size() == 0 {
            return;
        }
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, drawing.vertices.slice(..));
        pass.set_index_buffer(drawing.indices.slice(..), wgpu::IndexFormat::Uint32);
        let size = glam::UVec2::new(view.texture().width(), view.texture().height());
        for (indices, group, clip) in drawing.runs {
            let [min, max] = [clip.min, clip.max]
                .map(|corner| Vec2::new(corner.x, corner.y).round().as_uvec2().min(size));
            if min.cmplt(max).all() {
                pass.set_scissor_rect(min.x, min.y, max.x - min.x, max.y - min.y);
                pass.set_bind_group(0, &group, &[]);
                pass.draw_indexed(indices, 0, 0..1);
            }
        }
    }
}
