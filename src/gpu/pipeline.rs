//! Render pipelines from short descriptions, and the bindings that go with them.

use std::collections::HashMap;

use super::Shader;

/// All that tells one pipeline from another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pipeline {
    pub shader: Shader,
    pub constants: Vec<(&'static str, u32)>,
    pub buffers: &'static [Option<wgpu::VertexBufferLayout<'static>>],
    pub cull: Option<wgpu::Face>,
    /// Whether a mirror among the transforms has made the front faces clockwise.
    pub is_mirrored: bool,
    pub colors: Vec<wgpu::TextureFormat>,
    pub blend: Option<wgpu::BlendState>,
    pub depth: Option<wgpu::TextureFormat>,
    pub depth_test: wgpu::CompareFunction,
    pub depth_write: bool,
    pub samples: u32,
}

impl Pipeline {
    /// Opaque triangles with one sample, no depth and no culling.
    pub fn new(shader: Shader, color: wgpu::TextureFormat) -> Self {
        Self {
            shader,
            constants: Vec::new(),
            buffers: &[],
            cull: None,
            is_mirrored: false,
            colors: vec![color],
            blend: None,
            depth: None,
            depth_test: wgpu::CompareFunction::Always,
            depth_write: false,
            samples: 1,
        }
    }

    /// With no `layout`, the bindings are those that the shader uses.
    pub fn create(
        &self,
        device: &wgpu::Device,
        module: &wgpu::ShaderModule,
        layout: Option<&wgpu::PipelineLayout>,
    ) -> wgpu::RenderPipeline {
        let label = format!("{:?}", self.shader);
        let constants: Vec<(&str, f64)> =
            self.constants.iter().map(|&(name, value)| (name, value.into())).collect();
        let options =
            wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let write_mask = wgpu::ColorWrites::ALL;
        let target =
            |&format| Some(wgpu::ColorTargetState { format, blend: self.blend, write_mask });
        let targets: Vec<_> = self.colors.iter().map(target).collect();
        let front_face = if self.is_mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&label),
            layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: options.clone(),
                buffers: self.buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: self.cull,
                front_face,
                ..Default::default()
            },
            depth_stencil: self.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(self.depth_write),
                depth_compare: Some(self.depth_test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module,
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
#[derive(Debug, Default)]
pub(crate) struct Pipelines {
    modules: HashMap<Shader, wgpu::ShaderModule>,
    pipelines: HashMap<Pipeline, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        pipeline: Pipeline,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> wgpu::RenderPipeline {
        let create = |pipeline: &Pipeline| {
            let module = self
                .modules
                .entry(pipeline.shader)
                .or_insert_with(|| pipeline.shader.compile(device));
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some("welkin"),
                bind_group_layouts: groups,
                immediate_size: 0,
            });
            pipeline.create(device, module, Some(&layout))
        };
        self.pipelines.entry(pipeline).or_insert_with_key(create).clone()
    }
}

pub(crate) const UNIFORMS: wgpu::BindingType = wgpu::BindingType::Buffer {
    ty: wgpu::BufferBindingType::Uniform,
    has_dynamic_offset: false,
    min_binding_size: None,
};
pub(crate) const SAMPLER: wgpu::BindingType =
    wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
pub(crate) const CUBE: wgpu::BindingType = filterable(wgpu::TextureViewDimension::Cube);
pub(crate) const FLAT: wgpu::BindingType = filterable(wgpu::TextureViewDimension::D2);
pub(crate) const VOLUME: wgpu::BindingType = filterable(wgpu::TextureViewDimension::D3);
pub(crate) const LAYERS: wgpu::BindingType = filterable(wgpu::TextureViewDimension::D2Array);

const fn filterable(view_dimension: wgpu::TextureViewDimension) -> wgpu::BindingType {
    wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension,
        multisampled: false,
    }
}

/// A layout whose bindings are numbered in order.
pub(crate) fn group_layout(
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
pub(crate) fn bind_group(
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

/// A buffer of its own for each draw's uniforms, so that no later draw can overwrite them.
pub(crate) fn uniform_buffer<T: bytemuck::Pod>(
    device: &wgpu::Device,
    label: &str,
    uniforms: T,
) -> wgpu::Buffer {
    filled_buffer(device, label, wgpu::BufferUsages::UNIFORM, &[uniforms])
}

/// A buffer with its content.
pub(crate) fn filled_buffer<T: bytemuck::Pod>(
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
pub(crate) fn smooth_sampler(label: &str) -> wgpu::SamplerDescriptor<'_> {
    wgpu::SamplerDescriptor {
        label: Some(label),
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    }
}

/// A texture to draw into.
pub(crate) fn attachment(
    device: &wgpu::Device,
    label: &str,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
    also: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | also,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}

/// A colour attachment that starts as zeros.
pub(crate) fn cleared(view: &wgpu::TextureView) -> Option<wgpu::RenderPassColorAttachment<'_>> {
    let ops = wgpu::Operations::default();
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

/// A pass that clears one colour attachment and draws on it.
pub(crate) fn color_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[cleared(view)],
        ..Default::default()
    })
}
