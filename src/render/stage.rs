//! The lit scene: what its passes share, and their order.

use std::f32::consts::PI;

use glam::{Mat3, Mat3A, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::fields::Fields;
use super::floor::{self, Floor};
use super::gather::{Gather, Shared};
use super::light::Light;
use super::objects::{self, Drawable};
use super::shadow::{self, ShadowLens};
use super::target::Display;
use super::{Frame, Quality, Target};
use crate::bake::Sun;
use crate::camera::Camera;
use crate::cube::CUBE_FROM_WORLD;
use crate::gpu::pipeline::{self, Pipeline, Pipelines};
use crate::gpu::{LightingTextures, Shader, SkyTexture};
use crate::scene::{Object, Scene, Sphere};
use crate::view::{LensKind, View};

/// The floor's maps are finest within this share of the scene's radius.
const FLOOR_MAP_REACH: f32 = 0.7;
/// The floor map is slow to trace, so a draft keeps it until the sun has moved this many radians.
/// Beyond that, light would be seen to bounce off objects that are now in shadow.
const STALE_SUN_ANGLE: f32 = 0.08;

crate::gpu::shaders::uniform! {
    pub(super) struct Uniforms {
        clip_from_world: Mat4,
        shadow_from_world: Mat4,
        cube_from_world: Mat3A,
        floor_from_pixel: Mat3A,
        eye: Vec4,
        display: Display,
        light_from_map: Mat3A,
        sun_direction: Vec3,
        sun_radius: f32,
        sun_irradiance: Vec3,
        sun_threshold: f32,
        light_on_floor: Vec3,
        floor_y: f32,
        floor_sun_share: Vec3,
        has_floor: f32,
        light_from_floor: Vec3,
        ground_height: f32,
        floor_map_centre: Vec2,
        floor_map_reach: f32,
        shadow_texel: f32,
        last_specular_level: f32,
        gathered_per_pixel: f32,
        field_count: u32,
        selected: u32,
        backdrop: Vec4,
    }
}

/// What a skybox needs to draw the scene's shadows on the floor.
pub(super) struct Shade<'a> {
    /// For groups 1 to 3, which [`Prepared::bind`] sets.
    pub layouts: &'a [wgpu::BindGroupLayout],
    pub shadow_taps: u32,
}

#[derive(Debug)]
pub(super) struct Stage {
    device: wgpu::Device,
    /// For a part, the uniforms, the light and the floor.
    layouts: [wgpu::BindGroupLayout; 4],
    samplers: [wgpu::Sampler; 2],
    pipelines: Pipelines,
    shadow_map: wgpu::TextureView,
    floor: Floor,
    gather: Gather,
    /// The scene on the GPU, once a frame has needed it.
    uploaded: Option<Uploaded>,
}

#[derive(Debug)]
struct Uploaded {
    drawables: Vec<Drawable>,
    fields: Fields,
    sphere: Sphere,
    /// The light that the shadows were last drawn for, and the one that the floor map was refined for.
    shadowed: Option<Lighting>,
    traced: Option<Lighting>,
    /// Where the sun was when the floor map was last traced, at either quality.
    traced_sun: Option<Vec3>,
}

/// Tells one state of the light from another. Exposure changes no shadow, so it is left out.
#[derive(Clone, Debug, PartialEq)]
struct Lighting {
    maps: wgpu::TextureView,
    cube_from_world: Mat3A,
    white_balance: Mat3,
}

/// One frame's objects.
pub(super) struct Prepared {
    groups: [wgpu::BindGroup; 3],
    /// Indices of drawables, in the order that they are drawn in.
    opaque: Vec<(usize, wgpu::RenderPipeline)>,
    blended: Vec<(usize, wgpu::RenderPipeline)>,
}

impl Prepared {
    pub fn bind(&self, pass: &mut wgpu::RenderPass) {
        for (group, index) in self.groups.iter().zip(1..) {
            pass.set_bind_group(index, group, &[]);
        }
    }
}

/// What a frame of the scene is drawn from.
pub(super) struct Take<'a> {
    pub sky: &'a SkyTexture,
    pub light: &'a Light,
    pub scene: &'a Scene,
    pub view: &'a View,
    pub camera: &'a Camera,
    pub frame: Frame<'a>,
    pub target: Target,
}

impl Stage {
    pub fn new(device: &wgpu::Device) -> Self {
        use pipeline::{CUBE, FLAT, LAYERS, SAMPLER, UNIFORMS, VOLUME};
        let light = [SAMPLER, shadow::SAMPLER, shadow::MAP, CUBE, CUBE, CUBE, CUBE, FLAT];
        let layouts = [
            objects::layout(device),
            pipeline::group_layout(device, "stage", &[UNIFORMS]),
            pipeline::group_layout(
                device,
                "light",
                &[&light[..], &[UNIFORMS, VOLUME, VOLUME, LAYERS]].concat(),
            ),
            floor::layout(device),
        ];
        Self {
            device: device.clone(),
            samplers: [pipeline::smooth_sampler("light"), shadow::sampler()]
                .map(|sampler| device.create_sampler(&sampler)),
            pipelines: Pipelines::default(),
            shadow_map: shadow::create_map(device),
            floor: Floor::new(device, &layouts[3]),
            gather: Gather::new(device),
            layouts,
            uploaded: None,
        }
    }

    /// Makes the next frame upload its scene.
    pub fn forget_scene(&mut self) {
        self.uploaded = None;
    }

    pub fn shade(&self, quality: Quality) -> Shade<'_> {
        Shade { layouts: &self.layouts[1..], shadow_taps: quality.shadow_taps() }
    }

    /// Records the passes that come before the frame's own, as far as they are out of date.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, take: &Take) -> Prepared {
        let mut uploaded = self.uploaded.take().unwrap_or_else(|| self.upload(take));
        let is_refined = take.frame.quality == Quality::Refined;
        if is_refined {
            self.gather.fit(&self.device, take.frame.view);
        }
        let uniforms = Self::uniforms(&uploaded, take);
        let buffer = pipeline::uniform_buffer(&self.device, "stage", uniforms);
        let groups = [
            pipeline::bind_group(
                &self.device,
                "stage",
                &self.layouts[1],
                &[buffer.as_entire_binding()],
            ),
            self.light_group(&uploaded.fields, take),
            self.floor.group.clone(),
        ];
        let mut prepared = Prepared { groups, opaque: Vec::new(), blended: Vec::new() };

        let lighting = Some(Lighting {
            maps: take.light.skylight.clone(),
            cube_from_world: uniforms.cube_from_world,
            white_balance: take.view.sky.white_balance,
        });
        let has_moved = uploaded.shadowed != lighting;
        if has_moved && take.light.sun.is_some() {
            self.draw_shadow_map(encoder, &uploaded.drawables, &prepared);
        }
        let traces = if is_refined {
            uploaded.traced != lighting
        } else {
            let is_near = |sun: Vec3| sun.distance(uniforms.sun_direction) < STALE_SUN_ANGLE;
            !uploaded.traced_sun.is_some_and(is_near)
        };
        if (traces || has_moved) && take.scene.floor_y.is_some() {
            self.draw_floor(encoder, &prepared, traces.then_some(take.frame.quality));
        }
        if traces {
            uploaded.traced = lighting.clone().filter(|_| is_refined);
            uploaded.traced_sun = Some(uniforms.sun_direction);
        }
        uploaded.shadowed = lighting;

        let mut plain = take.target.pipeline(Shader::Objects, &take.view.sky, take.sky.values);
        plain.constants.push(("SHADOW_TAPS", take.frame.quality.shadow_taps()));
        let distances =
            uploaded.drawables.iter().map(|drawable| drawable.distance_from(take.camera));
        let mut visible: Vec<(usize, f32)> = distances
            .enumerate()
            .filter_map(|(index, distance)| Some((index, distance?)))
            .collect();
        // Near things first spare the work behind them, and blending needs the far things first.
        visible.sort_by(|a, b| a.1.total_cmp(&b.1));
        if is_refined {
            let drawables = visible.iter().map(|&(index, _)| &uploaded.drawables[index]);
            let (device, layouts) = (&self.device, &self.layouts);
            let shared = Shared {
                device,
                pipelines: &mut self.pipelines,
                layouts,
                groups: &prepared.groups,
            };
            self.gather.draw(encoder, shared, drawables, take.view.depth);
        }
        for (index, _) in visible {
            let drawable = &uploaded.drawables[index];
            let pipeline = drawable.pipeline(&plain, is_refined);
            let pipeline =
                self.pipelines.get(&self.device, pipeline, &self.layouts.each_ref().map(Some));
            let list =
                if drawable.is_blended() { &mut prepared.blended } else { &mut prepared.opaque };
            list.push((index, pipeline));
        }
        prepared.blended.reverse();
        self.uploaded = Some(uploaded);
        prepared
    }

    pub fn draw_opaque(&self, pass: &mut wgpu::RenderPass, prepared: &Prepared) {
        prepared.bind(pass);
        self.draw(pass, &prepared.opaque);
    }

    pub fn draw_blended(&self, pass: &mut wgpu::RenderPass, prepared: &Prepared) {
        self.draw(pass, &prepared.blended);
    }

    fn draw(&self, pass: &mut wgpu::RenderPass, list: &[(usize, wgpu::RenderPipeline)]) {
        let Some(uploaded) = &self.uploaded else { return };
        for (index, pipeline) in list {
            uploaded.drawables[*index].draw(pass, pipeline);
        }
    }

    fn upload(&self, Take { sky, scene, .. }: &Take) -> Uploaded {
        let (device, queue) = (sky.device(), sky.queue());
        let fields = Fields::new(device, queue, scene);
        Uploaded {
            drawables: objects::upload(device, queue, &self.layouts[0], scene, &fields),
            fields,
            sphere: Sphere::round(scene.objects.iter().flat_map(Object::world_points)),
            shadowed: None,
            traced: None,
            traced_sun: None,
        }
    }

    fn uniforms(uploaded: &Uploaded, take: &Take) -> Uniforms {
        let Take { sky, light, scene, view, camera, frame, target } = take;
        // The bake stays as it is when the sky turns: lookups turn into it, and the sun out of it.
        let cube_from_world = view.sky.cube_from_world();
        let world_from_baked = (cube_from_world.transpose() * CUBE_FROM_WORLD).as_mat3();
        let exposed = view.sky.white_balance * view.sky.tone.gain();
        let sun = light.sun.map(|sun| Sun {
            direction: world_from_baked * sun.direction,
            irradiance: (exposed * sun.irradiance).max(Vec3::ZERO),
            ..sun
        });
        let shadow_lens = sun.and_then(|sun| ShadowLens::new(uploaded.sphere, &sun));
        let up = cube_from_world.y_axis.as_vec3();
        let [from_above, light_from_floor] =
            [up, -up].map(|way| (exposed * light.diffuse.sample(way).truncate()).max(Vec3::ZERO));
        let from_sun = sun.map_or(Vec3::ZERO, |sun| sun.irradiance * sun.direction.y.max(0.0) / PI);
        let floor_y = scene.floor_y.unwrap_or_default();
        Uniforms {
            clip_from_world: frame.tile_from_clip() * camera.clip_from_world(),
            shadow_from_world: shadow_lens.map_or(Mat4::IDENTITY, |lens| lens.clip_from_world),
            cube_from_world: cube_from_world.as_mat3().into(),
            floor_from_pixel: floor::floor_from_pixel(camera, frame.offset_px, floor_y).into(),
            eye: match view.lens {
                LensKind::Perspective => camera.pose.position.extend(1.0),
                LensKind::Orthographic => (-camera.pose.heading.forward()).extend(0.0),
            },
            display: target.display(&view.sky, sky.values),
            light_from_map: (exposed * light.scale).into(),
            sun_direction: sun.map_or(Vec3::Y, |sun| sun.direction),
            sun_radius: sun.map_or(1.0, |sun| sun.angular_radius),
            sun_irradiance: sun.map_or(Vec3::ZERO, |sun| sun.irradiance),
            sun_threshold: sun.map_or(crate::color::HALF_MAX, |sun| sun.threshold / sky.scale()),
            light_on_floor: from_above + from_sun,
            floor_y,
            floor_sun_share: from_sun / (from_above + from_sun + f32::MIN_POSITIVE),
            has_floor: scene.floor_y.is_some().into(),
            light_from_floor,
            ground_height: view.sky.shown_ground().map_or(0.0, |ground| ground.height),
            floor_map_centre: uploaded.sphere.centre.xz(),
            floor_map_reach: (FLOOR_MAP_REACH * uploaded.sphere.radius).max(1e-6),
            shadow_texel: shadow_lens.map_or(0.0, |lens| lens.texel_size),
            last_specular_level: light.last_specular_level(),
            gathered_per_pixel: (Gather::reduction(frame.view) as f32).recip(),
            backdrop: view.sky.backdrop.extend(sky.values.is_transparent.into()),
            field_count: uploaded.fields.count(),
            selected: view.selected.and_then(|index| index.try_into().ok()).unwrap_or(u32::MAX),
        }
    }

    fn light_group(&self, fields: &Fields, Take { sky, light, .. }: &Take) -> wgpu::BindGroup {
        use wgpu::BindingResource::{Sampler, TextureView};
        let LightingTextures { specular, diffuse, brdf } = &light.textures;
        let mut resources = self.samplers.each_ref().map(Sampler).to_vec();
        resources.extend(
            [&self.shadow_map, sky.cube(), &light.skylight, specular, diffuse, brdf]
                .map(TextureView),
        );
        resources.push(fields.uniforms.as_entire_binding());
        resources.extend([&fields.distances, &fields.colors, self.gather.light()].map(TextureView));
        pipeline::bind_group(&self.device, "light", &self.layouts[2], &resources)
    }

    fn draw_shadow_map(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        drawables: &[Drawable],
        prepared: &Prepared,
    ) {
        let mut pass = shadow::begin_pass(encoder, &self.shadow_map);
        pass.set_bind_group(1, &prepared.groups[0], &[]);
        let groups = [Some(&self.layouts[0]), Some(&self.layouts[1])];
        for drawable in drawables {
            drawable.draw(
                &mut pass,
                &self.pipelines.get(&self.device, drawable.shadow_pipeline(), &groups),
            );
        }
    }

    fn draw_floor(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        prepared: &Prepared,
        trace: Option<Quality>,
    ) {
        let [_, stage, light, floor] = self.layouts.each_ref().map(Some);
        let mut begin = |pass: &mut wgpu::RenderPass, pipeline: Pipeline| {
            pass.set_pipeline(&self.pipelines.get(
                &self.device,
                pipeline,
                &[None, stage, light, floor],
            ));
            pass.set_bind_group(1, &prepared.groups[0], &[]);
            pass.set_bind_group(2, &prepared.groups[1], &[]);
        };
        if let Some(quality) = trace {
            self.floor.draw_map(encoder, &mut begin, quality);
        }
        self.floor.draw_soft_shade(encoder, &mut begin);
    }
}
