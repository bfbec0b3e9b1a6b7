//! The passes that gather a refined frame's light: the surfaces, their rays, and a blend of those.
//!
//! Rays are sent from a picture of the surfaces, and not while the triangles are drawn, so that
//! their cost goes by the pixels that the objects cover, however small the triangles are.

use wgpu::TextureFormat;

use super::objects::Drawable;
use super::{DEPTH_FORMAT, Target};
use crate::camera::DepthDirection;
use crate::gpu::Shader;
use crate::gpu::pipeline::{self, Pipeline, Pipelines};

/// A larger frame gathers at a half or a third of its size, which bounds the memory at 140 MB.
const MOST_PIXELS: u32 = 2_400_000;
/// Positions, as bits because GL need not draw to 32-bit floats, and normals.
const SURFACE_FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba32Uint, TextureFormat::Rgba16Float];
const LIGHT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// What the stage lends its passes: its layouts, and its groups from 1 on.
pub(super) struct Shared<'a> {
    pub device: &'a wgpu::Device,
    pub pipelines: &'a mut Pipelines,
    pub layouts: &'a [wgpu::BindGroupLayout; 4],
    pub groups: &'a [wgpu::BindGroup; 3],
}

#[derive(Debug)]
pub(super) struct Gather {
    layout: wgpu::BindGroupLayout,
    textures: Textures,
}

#[derive(Debug)]
struct Textures {
    depth: wgpu::TextureView,
    surfaces: [wgpu::TextureView; 2],
    rays: Light,
    blended: Light,
}

/// Glossy and matte light, as two layers of one texture.
#[derive(Debug)]
struct Light {
    both: wgpu::TextureView,
    layers: [wgpu::TextureView; 2],
}

impl Gather {
    pub fn new(device: &wgpu::Device) -> Self {
        let bits = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let layout =
            pipeline::group_layout(device, "gather", &[bits, pipeline::FLAT, pipeline::LAYERS]);
        Self { layout, textures: Textures::new(device, [1, 1]) }
    }

    /// How many of a frame's pixels lie along one gathered texel.
    pub fn reduction(frame: &wgpu::TextureView) -> u32 {
        let pixels = f64::from(frame.texture().width()) * f64::from(frame.texture().height());
        (pixels / f64::from(MOST_PIXELS)).sqrt().ceil() as u32
    }

    /// Makes room for a frame.
    pub fn fit(&mut self, device: &wgpu::Device, frame: &wgpu::TextureView) {
        let size_of = |view: &wgpu::TextureView| [view.texture().width(), view.texture().height()];
        let size = size_of(frame).map(|side| side.div_ceil(Self::reduction(frame)));
        if size != size_of(&self.textures.depth) {
            self.textures = Textures::new(device, size);
        }
    }

    pub fn light(&self) -> &wgpu::TextureView {
        &self.textures.blended.both
    }

    pub fn draw<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        Shared { device, pipelines, layouts, groups }: Shared,
        drawables: impl Iterator<Item = &'a Drawable>,
        direction: DepthDirection,
    ) {
        let Textures { depth, surfaces, rays, blended } = &self.textures;
        let plain = Pipeline {
            colors: SURFACE_FORMATS.into(),
            depth: Some(DEPTH_FORMAT),
            depth_test: Target::new(LIGHT_FORMAT)
                .with_depth(DEPTH_FORMAT, direction)
                .depth_test(false),
            depth_write: true,
            ..Pipeline::new(Shader::Surfaces, LIGHT_FORMAT)
        };
        let mut pass = begin_pass(encoder, surfaces, depth, wgpu::LoadOp::Clear(direction.far()));
        pass.set_bind_group(1, &groups[0], &[]);
        for drawable in drawables.filter(|drawable| drawable.is_gathered()) {
            let layouts = [Some(&layouts[0]), Some(&layouts[1])];
            drawable.draw(
                &mut pass,
                &pipelines.get(device, drawable.surface_pipeline(&plain), &layouts),
            );
        }
        drop(pass);

        // No pass may bind what it draws on, and the stage's light holds the blended layers.
        for (shader, source, target, shared) in
            [(Shader::Gather, blended, rays, 3), (Shader::GatherBlend, rays, blended, 1)]
        {
            let covered_pixels = Pipeline {
                constants: vec![("FAR_DEPTH", direction.far() as u32)],
                colors: vec![LIGHT_FORMAT; 2],
                depth: Some(DEPTH_FORMAT),
                depth_test: wgpu::CompareFunction::NotEqual,
                ..Pipeline::new(shader, LIGHT_FORMAT)
            };
            let layouts: Vec<_> =
                [&self.layout].into_iter().chain(&layouts[1..=shared]).map(Some).collect();
            let views =
                [&surfaces[0], &surfaces[1], &source.both].map(wgpu::BindingResource::TextureView);
            let mut pass = begin_pass(encoder, &target.layers, depth, wgpu::LoadOp::Load);
            pass.set_pipeline(&pipelines.get(device, covered_pixels, &layouts));
            pass.set_bind_group(
                0,
                &pipeline::bind_group(device, "gather", &self.layout, &views),
                &[],
            );
            for (group, index) in groups[..shared].iter().zip(1..) {
                pass.set_bind_group(index, group, &[]);
            }
            pass.draw(0..3, 0..1);
        }
    }
}

impl Textures {
    fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        let create =
            |format, usage| pipeline::attachment(device, "surfaces", size, format, 1, usage);
        Self {
            depth: create(DEPTH_FORMAT, wgpu::TextureUsages::empty()),
            surfaces: SURFACE_FORMATS
                .map(|format| create(format, wgpu::TextureUsages::TEXTURE_BINDING)),
            rays: Light::new(device, "rays", size),
            blended: Light::new(device, "gathered light", size),
        }
    }
}

impl Light {
    fn new(device: &wgpu::Device, label: &str, [width, height]: [u32; 2]) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 2 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: LIGHT_FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2Array),
        });
        let layer = |base_array_layer| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                label: Some(label),
                dimension: Some(wgpu::TextureViewDimension::D2),
                usage: Some(wgpu::TextureUsages::RENDER_ATTACHMENT),
                base_array_layer,
                array_layer_count: Some(1),
                ..Default::default()
            })
        };
        Self { both: texture.create_view(&Default::default()), layers: [0, 1].map(layer) }
    }
}

fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[wgpu::TextureView; 2],
    depth: &wgpu::TextureView,
    load: wgpu::LoadOp<f32>,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("gather"),
        color_attachments: &colors.each_ref().map(pipeline::cleared),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(wgpu::Operations { load, store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
