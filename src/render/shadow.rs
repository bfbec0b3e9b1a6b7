//! The sun's shadow map.

use glam::{Mat4, Vec2};

use super::DEPTH_FORMAT;
use crate::bake::Sun;
use crate::camera::{DepthDirection, Heading, Lens, Pose};
use crate::gpu::pipeline::{self, smooth_sampler};
use crate::gpu::shaders::SHADOW_MAP_SIZE as SIZE;
use crate::scene::Sphere;

/// How many texels the shader's filter blurs an edge over.
const FILTER_TEXELS: f32 = 4.0;
/// The distance from an object to its shadow for which the penumbra has its true width.
const TYPICAL_THROW: f32 = 2.0;
/// A wider penumbra would need texels so large that objects shadowed themselves.
const WIDEST_PENUMBRA: f32 = 0.2;
/// The map reaches this much further than the objects, which leaves its outermost texels empty.
const ROOM: f32 = 1.05;

pub(super) const SAMPLER: wgpu::BindingType =
    wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
pub(super) const MAP: wgpu::BindingType = wgpu::BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Depth,
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};

/// The sun's view of the objects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ShadowLens {
    pub clip_from_world: Mat4,
    pub texel_size: f32,
}

impl ShadowLens {
    /// Fits the sphere round the objects, which keeps its size as the sun turns. `None` if it is empty.
    pub fn new(Sphere { centre, radius }: Sphere, sun: &Sun) -> Option<Self> {
        // The filter is a fixed number of texels wide, so a broader sun gets larger texels.
        let penumbra = 2.0 * sun.angular_radius * TYPICAL_THROW;
        let texel_size =
            (2.0 * ROOM * radius / SIZE as f32).max(penumbra.min(WIDEST_PENUMBRA) / FILTER_TEXELS);
        let half_size = Vec2::splat(texel_size * SIZE as f32 / 2.0);
        let lens = Lens::off_centre(-half_size, half_size, -ROOM * radius, ROOM * radius).ok()?;
        let pose = Pose { position: centre, heading: Heading::toward(-sun.direction) };
        Some(Self {
            clip_from_world: lens.with_depth(DepthDirection::Standard).clip_from_view()
                * pose.view_from_world(),
            texel_size,
        })
    }
}

pub(super) fn create_map(device: &wgpu::Device) -> wgpu::TextureView {
    pipeline::attachment(
        device,
        "shadow map",
        [SIZE; 2],
        DEPTH_FORMAT,
        1,
        wgpu::TextureUsages::TEXTURE_BINDING,
    )
}

pub(super) fn sampler() -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        compare: Some(wgpu::CompareFunction::LessEqual),
        ..smooth_sampler("shadow")
    }
}

pub(super) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    map: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("shadow map"),
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: map,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
