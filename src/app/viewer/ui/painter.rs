//! egui's triangles, drawn with `panel.wgsl`. `egui-wgpu` is not used, as it needs an older wgpu.

use std::collections::HashMap;
use std::ops::Range;

use egui::epaint::{ImageDelta, Primitive};
use egui::{ClippedPrimitive, ImageData, TextureId};
use glam::{UVec2, Vec2};
use welkin::camera::ndc_from_screen;
use welkin::wgpu::util::{BufferInitDescriptor, DeviceExt};
use welkin::{Gpu, wgpu};

use super::Output;

/// The picture of the texture that the skybox samples. The compositor draws it.
pub const CHART: TextureId = TextureId::User(0);
const SHADER: &str = include_str!("panel.wgsl");
/// What the window shows until it has a sky.
const BLANK: wgpu::Color = wgpu::Color { r: 0.02, g: 0.023, b: 0.03, a: 1.0 };

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    clip: Vec2,
    uv: Vec2,
    color: [u8; 4],
}

/// One frame's triangles.
#[derive(Default)]
struct Triangles {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    runs: Vec<Run>,
}

/// Triangles that share a texture and the pixels that they may touch.
struct Run {
    indices: Range<u32>,
    texture: TextureId,
    top_left: UVec2,
    size: UVec2,
}

pub struct Painter {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    /// The surface changes format when an HDR sky comes or goes.
    pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
    textures: HashMap<TextureId, (wgpu::Texture, wgpu::BindGroup)>,
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Self {
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let layout = gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("panel"),
            entries: &[entry(0, sampler), entry(1, texture)],
        });
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("panel"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let (pipelines, textures) = Default::default();
        Self { gpu: gpu.clone(), layout, sampler, pipelines, textures }
    }

    /// The texture behind [`CHART`], to draw into.
    pub fn chart(&mut self, size: [u32; 2]) -> wgpu::TextureView {
        let fits = |(texture, _): &(wgpu::Texture, _)| [texture.width(), texture.height()] == size;
        if !self.textures.get(&CHART).is_some_and(fits) {
            self.create_texture(CHART, size);
        }
        self.textures[&CHART].0.create_view(&Default::default())
    }

    /// Draws over the sky that `target` holds, or if it has none on a blank ground.
    pub fn paint(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        mut output: Output,
        has_sky: bool,
    ) {
        for (id, deltas) in &output.textures.set {
            deltas.iter().for_each(|delta| self.update_texture(*id, delta));
        }
        let size = UVec2::new(target.texture().width(), target.texture().height());
        let triangles = Triangles::of(&output.primitives, output.pixels_per_point, size);
        let load = if has_sky { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(BLANK) };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panel"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        if !triangles.runs.is_empty() {
            self.draw(&mut pass, target.texture().format(), triangles);
        }
        self.textures.retain(|id, _| !output.textures.free.contains(id));
        output.textures.clear();
    }

    fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass,
        format: wgpu::TextureFormat,
        triangles: Triangles,
    ) {
        let device = &self.gpu.device;
        let buffer = |usage, contents| {
            device.create_buffer_init(&BufferInitDescriptor {
                label: Some("panel"),
                contents,
                usage,
            })
        };
        let vertices =
            buffer(wgpu::BufferUsages::VERTEX, bytemuck::cast_slice(&triangles.vertices));
        let indices = buffer(wgpu::BufferUsages::INDEX, bytemuck::cast_slice(&triangles.indices));
        let create = || create_pipeline(device, &self.layout, format);
        pass.set_pipeline(self.pipelines.entry(format).or_insert_with(create));
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        for Run { indices, texture, top_left, size } in triangles.runs {
            if let Some((_, group)) = self.textures.get(&texture) {
                pass.set_scissor_rect(top_left.x, top_left.y, size.x, size.y);
                pass.set_bind_group(0, group, &[]);
                pass.draw_indexed(indices, 0, 0..1);
            }
        }
    }

    fn update_texture(&mut self, id: TextureId, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let [width, height] = image.resolution().map(|side| side as u32);
        if delta.pos.is_none() {
            self.create_texture(id, [width, height]);
        }
        let Some((texture, _)) = self.textures.get(&id) else { return };
        let [x, y] = delta.pos.unwrap_or_default().map(|place| place as u32);
        let origin = wgpu::Origin3d { x, y, z: 0 };
        self.gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            image.as_raw(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    /// egui's colours are sRGB values, which the shader takes as they are.
    fn create_texture(&mut self, id: TextureId, [width, height]: [u32; 2]) {
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture =
            flat_texture(&self.gpu.device, "panel", size, wgpu::TextureFormat::Rgba8Unorm);
        let view = texture.create_view(&Default::default());
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let group = self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("panel"),
            layout: &self.layout,
            entries: &[
                entry(0, wgpu::BindingResource::Sampler(&self.sampler)),
                entry(1, wgpu::BindingResource::TextureView(&view)),
            ],
        });
        self.textures.insert(id, (texture, group));
    }
}

impl Triangles {
    fn of(primitives: &[ClippedPrimitive], pixels_per_point: f32, size: UVec2) -> Self {
        let pixels = |point: egui::Pos2| Vec2::new(point.x, point.y) * pixels_per_point;
        let mut all = Self::default();
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let [top_left, bottom_right] = [clip_rect.min, clip_rect.max]
                .map(|corner| pixels(corner).round().as_uvec2().min(size));
            if mesh.indices.is_empty() || !top_left.cmplt(bottom_right).all() {
                continue;
            }
            // Not every GL has a base vertex, so it is added here.
            let (first, base) = (all.indices.len() as u32, all.vertices.len() as u32);
            all.indices.extend(mesh.indices.iter().map(|index| base + index));
            all.vertices.extend(mesh.vertices.iter().map(|vertex| Vertex {
                clip: ndc_from_screen(pixels(vertex.pos), size.as_vec2()),
                uv: Vec2::new(vertex.uv.x, vertex.uv.y),
                color: vertex.color.to_array(),
            }));
            let indices = first..all.indices.len() as u32;
            let size = bottom_right - top_left;
            all.runs.push(Run { indices, texture: mesh.texture_id, top_left, size });
        }
        all
    }
}

/// A 2D texture that can be copied, drawn into and sampled.
pub fn flat_texture(
    device: &wgpu::Device,
    label: &str,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
) -> wgpu::Texture {
    use wgpu::TextureUsages as Usages;
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usages::TEXTURE_BINDING
            | Usages::COPY_SRC
            | Usages::COPY_DST
            | Usages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn create_pipeline(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some("panel"),
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: Some("panel"),
        bind_group_layouts: &[Some(layout)],
        ..Default::default()
    });
    let is_linear = format.has_srgb_suffix() || format == wgpu::TextureFormat::Rgba16Float;
    let compilation_options = wgpu::PipelineCompilationOptions {
        constants: &[("IS_LINEAR", f64::from(is_linear))],
        ..Default::default()
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("panel"),
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("vertex_main"),
            compilation_options: compilation_options.clone(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("fragment_main"),
            compilation_options,
            targets: &[Some(wgpu::ColorTargetState {
                format,
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                write_mask: wgpu::ColorWrites::ALL,
            })],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

#[cfg(test)]
mod tests {
    use naga::back::{glsl, hlsl, msl, pipeline_constants, spv};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn the_shader_translates_for_every_backend() {
        let module = naga::front::wgsl::parse_str(super::SHADER).unwrap();
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
        let info = validator.validate(&module).unwrap();
        let constants = [("IS_LINEAR".into(), 1.0)].into_iter().collect();
        let (module, info) =
            pipeline_constants::process_overrides(&module, &info, None, &constants).unwrap();

        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(metal.entry_point_names.iter().all(Result::is_ok));
        spv::write_vec(&module, &info, &Default::default(), None).unwrap();
        hlsl::Writer::new(&mut String::new(), &Default::default(), &Default::default())
            .write(&module, &info, None)
            .unwrap();
        let options = glsl::Options { version: glsl::Version::Desktop(330), ..Default::default() };
        for entry in &module.entry_points {
            let pipeline = glsl::PipelineOptions {
                shader_stage: entry.stage,
                entry_point: entry.name.clone(),
                multiview: None,
            };
            let (mut source, policies) = (String::new(), Default::default());
            let writer =
                glsl::Writer::new(&mut source, &module, &info, &options, &pipeline, policies);
            writer.unwrap().write().unwrap();
        }
    }
}
