//! Render pipelines from short descriptions, and the bindings that go with them.

use std::collections::HashMap;

use super::{Shader, Target};

/// All that tells one pipeline from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pipeline {
    pub shader: Shader,
    pub constants: Vec<(&'static str, u32)>,
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub cull: Option<wgpu::Face>,
    pub color: Option<wgpu::TextureFormat>,
    pub blend: Option<wgpu::BlendState>,
    pub depth: Option<wgpu::TextureFormat>,
    pub depth_test: wgpu::CompareFunction,
    pub depth_write: bool,
    pub samples: u32,
}

impl Pipeline {
    /// Opaque, back-face culled triangles that test and write depth if `target` has it.
    pub fn opaque(shader: Shader, target: &Target) -> Self {
        Self {
            shader,
            constants: Vec::new(),
            buffers: &[],
            cull: Some(wgpu::Face::Back),
            color: Some(target.color),
            blend: None,
            depth: target.depth.map(|depth| depth.0),
            depth_test: target.depth_test(false),
            depth_write: true,
            samples: target.samples,
        }
    }

    /// With no `layout`, the bindings are those that the shader uses.
    pub fn create(
        &self,
        device: &wgpu::Device,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::RenderPipeline {
        let label = format!("{:?}", self.shader);
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(&label),
            source: wgpu::ShaderSource::Wgsl(self.shader.source().into()),
        });
        let constants: Vec<(&str, f64)> =
            self.constants.iter().map(|&(name, value)| (name, value.into())).collect();
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let targets = [self.color.map(|format| wgpu::ColorTargetState {
            format,
            blend: self.blend,
            write_mask: wgpu::ColorWrites::ALL,
        })];
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&label),
            layout,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: options.clone(),
                buffers: self.buffers,
            },
            primitive: wgpu::PrimitiveState { cull_mode: self.cull, ..Default::default() },
            depth_stencil: self.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(self.depth_write),
                depth_compare: Some(self.depth_test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            fragment: self.color.map(|_| wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: options,
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// Pipelines made on first use. Options are constants in the shaders, so a frame pays only for
/// those that it uses.
#[derive(Default)]
pub(super) struct Pipelines(HashMap<Pipeline, wgpu::RenderPipeline>);

impl Pipelines {
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        pipeline: Pipeline,
        groups: &[&wgpu::BindGroupLayout],
    ) -> wgpu::RenderPipeline {
        let create = |pipeline: &Pipeline| {
            let groups: Vec<_> = groups.iter().copied().map(Some).collect();
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some("welkin"),
                bind_group_layouts: &groups,
                immediate_size: 0,
            });
            pipeline.create(device, Some(&layout))
        };
        self.0.entry(pipeline).or_insert_with_key(create).clone()
    }
}

pub(super) const UNIFORMS: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};
pub(super) const SAMPLER: wgpu::BindingType =
    wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
pub(super) const CUBE: wgpu::BindingType = filterable(wgpu::TextureViewDimension::Cube);
pub(super) const FLAT: wgpu::BindingType = filterable(wgpu::TextureViewDimension::D2);

const fn filterable(view_dimension: wgpu::TextureViewDimension) -> wgpu::BindingType {
    wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension,
        multisampled: false,
    }
}

/// A layout whose bindings are numbered in order.
pub(super) fn group_layout(
    device: &wgpu::Device,
    label: &str,
    types: &[wgpu::BindingType],
) -> wgpu::BindGroupLayout {
    let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
        ty,
        count: None,
    };
    let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some(label),
        entries: &entries,
    })
}

/// A group whose bindings are numbered in order.
pub fn bind_group(
    device: &wgpu::Device,
    label: &str,
    layout: &wgpu::BindGroupLayout,
    resources: &[wgpu::BindingResource],
) -> wgpu::BindGroup {
    let entries: Vec<_> = resources
        .iter()
        .cloned()
        .zip(0..)
        .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some(label),
        layout,
        entries: &entries,
    })
}

pub(super) fn uniform_buffer<T>(device: &wgpu::Device, label: &str) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: size_of::<T>() as u64,
        usage,
        mapped_at_creation: false,
    })
}

/// A vertex or index buffer with its content.
pub fn filled_buffer<T: bytemuck::Pod>(
    device: &wgpu::Device,
    label: &str,
    usage: wgpu::BufferUsages,
    items: &[T],
) -> wgpu::Buffer {
    // wgpu's own helper for this panics once the device is lost.
    let bytes: &[u8] = bytemuck::cast_slice(items);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: bytes.len() as u64,
        usage,
        mapped_at_creation: !bytes.is_empty(),
    });
    if !bytes.is_empty() {
        if let Ok(mut mapped) = buffer.get_mapped_range_mut(..) {
            mapped.copy_from_slice(bytes);
        }
        buffer.unmap();
    }
    buffer
}

/// Trilinear filtering.
pub fn smooth_sampler(label: &str) -> wgpu::SamplerDescriptor<'_> {
    wgpu::SamplerDescriptor {
        label: Some(label),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    }
}
