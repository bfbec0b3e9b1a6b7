//! The maps of what the objects do to the floor, which `wgsl/floor.wgsl` reads.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles};

use super::Quality;
use crate::camera::{Camera, ndc_from_screen};
use crate::gpu::Shader;
use crate::gpu::pipeline::{self, Pipeline};
use crate::gpu::shaders::SOFT_SHADE_SIZE;

/// The floor map's edge. In its middle, a texel is under a hundredth of the scene's radius.
const MAP_SIZE: u32 = 192;
/// The edge of a first, rough map, which lights the undersides of the objects for the second.
const ROUGH_MAP_SIZE: u32 = 72;
/// The coarsest level of the soft shade is 4 by 4.
const SOFT_LEVELS: u32 = SOFT_SHADE_SIZE.ilog2() - 1;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

/// Gives the pipeline for one of the floor's passes, and binds the stage's other groups for it.
pub(super) type Begin<'a> = &'a mut dyn FnMut(&mut wgpu::RenderPass, Pipeline);

#[derive(Debug)]
pub(super) struct Floor {
    rough: wgpu::TextureView,
    rays: wgpu::TextureView,
    map: wgpu::TextureView,
    soft_levels: Vec<wgpu::TextureView>,
    /// Both maps, for drawing.
    pub group: wgpu::BindGroup,
    /// No pass may bind what it draws on. These have one texture each, and no soft shade.
    rough_group: wgpu::BindGroup,
    rays_group: wgpu::BindGroup,
    map_group: wgpu::BindGroup,
}

pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    pipeline::group_layout(device, "floor", &[pipeline::FLAT; 2])
}

impl Floor {
    /// A floor that nothing shades yet.
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout) -> Self {
        let sampled = wgpu::TextureUsages::TEXTURE_BINDING;
        let [rough, rays, map] = [ROUGH_MAP_SIZE, MAP_SIZE, MAP_SIZE]
            .map(|size| pipeline::attachment(device, "floor map", [size; 2], FORMAT, 1, sampled));
        let (width, height) = (SOFT_SHADE_SIZE, SOFT_SHADE_SIZE);
        let soft = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("soft shade"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: SOFT_LEVELS,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | sampled,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view = |base_mip_level, mip_level_count| {
            let label = Some("soft shade");
            soft.create_view(&wgpu::TextureViewDescriptor {
                label,
                base_mip_level,
                mip_level_count,
                ..Default::default()
            })
        };
        let group = |views: [&wgpu::TextureView; 2]| {
            pipeline::bind_group(
                device,
                "floor",
                layout,
                &views.map(wgpu::BindingResource::TextureView),
            )
        };
        Self {
            soft_levels: (0..SOFT_LEVELS).map(|level| view(level, Some(1))).collect(),
            group: group([&map, &view(0, None)]),
            rough_group: group([&rough, &rough]),
            rays_group: group([&rays, &rays]),
            map_group: group([&map, &map]),
            rough,
            rays,
            map,
        }
    }

    /// Traces the floor map. The floor lights the objects and they light it, so a refined map takes
    /// a second round. The first starts from a clear floor, so that no earlier frame has a say.
    pub fn draw_map(&self, encoder: &mut wgpu::CommandEncoder, begin: Begin, quality: Quality) {
        pipeline::color_pass(encoder, "clear floor map", &self.rough);
        self.soften(encoder, begin, &self.rough_group);
        draw(encoder, begin, Shader::FloorRays, &self.group, &self.rough);
        let mut rays = &self.rough_group;
        if quality == Quality::Refined {
            self.soften(encoder, begin, rays);
            draw(encoder, begin, Shader::FloorRays, &self.group, &self.rays);
            rays = &self.rays_group;
        }
        draw(encoder, begin, Shader::FloorBlend, rays, &self.map);
    }

    /// Blurs the floor map and the sun's shadow together.
    pub fn draw_soft_shade(&self, encoder: &mut wgpu::CommandEncoder, begin: Begin) {
        self.soften(encoder, begin, &self.map_group);
    }

    fn soften(&self, encoder: &mut wgpu::CommandEncoder, begin: Begin, map: &wgpu::BindGroup) {
        for level in &self.soft_levels {
            draw(encoder, begin, Shader::SoftShade, map, level);
        }
    }
}

fn draw(
    encoder: &mut wgpu::CommandEncoder,
    begin: Begin,
    shader: Shader,
    group: &wgpu::BindGroup,
    target: &wgpu::TextureView,
) {
    let mut pass = pipeline::color_pass(encoder, "floor", target);
    begin(&mut pass, Pipeline::new(shader, FORMAT));
    pass.set_bind_group(3, group, &[]);
    pass.draw(0..3, 0..1);
}

/// Takes a pixel of the tile at `offset_px` to the homogeneous x and z at which its ray meets the
/// floor. The third coordinate is not positive where the ray misses.
///
/// A ray from o along d meets the floor at (o (-d.y) + d (o.y - floor), -d.y). Under either lens
/// only one of o and d changes with the pixel, and linearly, so three pixels give the matrix.
pub(super) fn floor_from_pixel(camera: &Camera, offset_px: Vec2, floor_y: f32) -> Mat3 {
    if camera.pose.position.y < floor_y {
        return Mat3::ZERO;
    }
    let world_from_view = camera.pose.world_from_view();
    let meeting = |pixel: Vec2| -> Vec3 {
        let ndc = ndc_from_screen(pixel + offset_px, camera.size_px);
        let [start, ahead] = [0.0, 1.0].map(|distance| camera.lens.point_at(ndc, distance));
        let origin = world_from_view.transform_point3(start);
        let direction = world_from_view.transform_vector3(ahead - start);
        (origin.xz() * -direction.y + direction.xz() * (origin.y - floor_y)).extend(-direction.y)
    };
    let (corner, size) = (meeting(Vec2::ZERO), camera.size_px);
    let per_pixel = |axis: Vec2| (meeting(axis * size) - corner) / axis.dot(size);
    Mat3::from_cols(per_pixel(Vec2::X), per_pixel(Vec2::Y), corner)
}
