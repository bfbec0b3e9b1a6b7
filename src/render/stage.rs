//! The lit scene: what its three passes share, and their order.

use glam::{Mat4, Vec3, Vec4};

use super::objects::Objects;
use super::pipeline::{self, Pipelines};
use super::shadow::{self, ShadowLens};
use super::target::Display;
use super::{Target, ground};
use crate::bake::{Bake, Sun};
use crate::camera::Camera;
use crate::cube::CUBE_FROM_WORLD;
use crate::gpu::{LightingTextures, SkyTexture, upload_flat};
use crate::scene::Scene;
use crate::sky::Cubemap;
use crate::view::{LensKind, View};

super::shaders::uniform! {
    pub(super) struct Uniforms {
        clip_from_world: Mat4,
        shadow_from_world: Mat4,
        cube_from_world: Mat4,
        eye: Vec4,
        display: Display,
        sun_direction: Vec3,
        sun_radius: f32,
        sun_irradiance: Vec3,
        sun_threshold: f32,
        sun_cone_cosine: f32,
        shadow_texel: f32,
        ground_y: f32,
        occlusion_half_size: f32,
        ground_sun_share: Vec3,
        pad: f32,
        ground_bounds: Vec4,
    }
}

pub(super) struct Stage {
    device: wgpu::Device,
    queue: wgpu::Queue,
    uniforms: wgpu::Buffer,
    layouts: [wgpu::BindGroupLayout; 2],
    uniform_group: wgpu::BindGroup,
    /// With the sky's cube that it was made for.
    light_group: Option<(wgpu::TextureView, wgpu::BindGroup)>,
    lighting: LightingTextures,
    sun: Option<Sun>,
    /// The diffuse light less the sun.
    skylight: Cubemap,
    occlusion: Occlusion,
    shadow_map: wgpu::TextureView,
    /// What the shadow map holds.
    shadowed: Option<(ShadowLens, Scene)>,
    objects: Objects,
    pipelines: Pipelines,
    passes: Passes,
}

/// The ground's occlusion map, and the scene that it was made for.
struct Occlusion {
    scene: Scene,
    map: wgpu::TextureView,
    half_size: f32,
}

impl Occlusion {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) -> Self {
        let (picture, half_size) = ground::occlusion(scene);
        Self {
            scene: scene.clone(),
            map: upload_flat(device, queue, "ground occlusion", &picture),
            half_size,
        }
    }
}

/// The pipelines of the passes that the next frame needs.
#[derive(Default)]
struct Passes {
    shadow: Option<wgpu::RenderPipeline>,
    objects: Option<wgpu::RenderPipeline>,
    ground: Option<wgpu::RenderPipeline>,
}

impl Stage {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, bake: &Bake, scene: &Scene) -> Self {
        use pipeline::{CUBE, FLAT, SAMPLER};
        let uniforms = pipeline::uniform_buffer::<Uniforms>(device, "stage uniforms");
        let layouts = [
            pipeline::group_layout(device, "stage", &[pipeline::UNIFORMS]),
            pipeline::group_layout(
                device,
                "light",
                &[SAMPLER, shadow::SAMPLER, shadow::MAP, CUBE, CUBE, CUBE, FLAT, FLAT],
            ),
        ];
        Self {
            device: device.clone(),
            queue: queue.clone(),
            uniform_group: pipeline::bind_group(
                device,
                "stage",
                &layouts[0],
                &[uniforms.as_entire_binding()],
            ),
            uniforms,
            layouts,
            light_group: None,
            lighting: LightingTextures::new(device, queue, &bake.without_sun),
            sun: bake.sun,
            skylight: bake.without_sun.diffuse.clone(),
            occlusion: Occlusion::new(device, queue, scene),
            shadow_map: shadow::create_map(device),
            shadowed: None,
            objects: Objects::new(device),
            pipelines: Pipelines::default(),
            passes: Passes::default(),
        }
    }

    pub fn set_lighting(&mut self, bake: &Bake) {
        self.lighting = LightingTextures::new(&self.device, &self.queue, &bake.without_sun);
        (self.sun, self.skylight, self.light_group) =
            (bake.sun, bake.without_sun.diffuse.clone(), None);
    }

    pub fn specular_levels(&self) -> u32 {
        self.lighting.specular.texture().mip_level_count()
    }

    pub fn prepare(
        &mut self,
        sky: &SkyTexture,
        scene: &Scene,
        view: &View,
        camera: &Camera,
        tile_from_clip: Mat4,
        target: Target,
    ) {
        // The bake stays as it is when the sky turns: lookups turn into it, and the sun out of it.
        let cube_from_world = view.sky.cube_from_world();
        let world_from_baked = (cube_from_world.transpose() * CUBE_FROM_WORLD).as_mat3();
        let sun = self.sun.map(|sun| Sun { direction: world_from_baked * sun.direction, ..sun });
        let shadow_lens = sun.and_then(|sun| ShadowLens::new(scene, &sun));
        if self.occlusion.scene != *scene {
            (self.occlusion, self.light_group) =
                (Occlusion::new(&self.device, &self.queue, scene), None);
        }
        let shadow_texel = shadow_lens.map_or(0.0, |lens| lens.texel_size);
        let sky_on_ground = self.skylight.sample(cube_from_world.y_axis.as_vec3()).truncate();
        let sun_on_ground = sun.map_or(Vec3::ZERO, |sun| {
            sun.irradiance * sun.direction.y.max(0.0) / std::f32::consts::PI
        });
        let uniforms = Uniforms {
            clip_from_world: tile_from_clip * camera.clip_from_world(),
            shadow_from_world: shadow_lens.map_or(Mat4::IDENTITY, |lens| lens.clip_from_world),
            cube_from_world: Mat4::from_mat3(cube_from_world.as_mat3()),
            eye: match view.lens {
                LensKind::Perspective => camera.pose.position.extend(1.0),
                LensKind::Orthographic => (-camera.pose.heading.forward()).extend(0.0),
            },
            display: target.display(view.sky.tone),
            sun_direction: sun.map_or(Vec3::Y, |sun| sun.direction),
            sun_radius: sun.map_or(0.1, |sun| sun.angular_radius),
            sun_irradiance: sun.map_or(Vec3::ZERO, |sun| sun.irradiance),
            sun_threshold: sun.map_or(1e9, |sun| sun.threshold),
            sun_cone_cosine: Sun::CONE.cos(),
            shadow_texel,
            ground_y: scene.ground_y.unwrap_or_default(),
            occlusion_half_size: self.occlusion.half_size,
            ground_sun_share: sun_on_ground / (sun_on_ground + sky_on_ground + 1e-9),
            pad: 0.0,
            ground_bounds: ground::bounds(
                scene,
                sun.map(|sun| sun.direction),
                shadow::FILTER_TEXELS * shadow_texel,
            ),
        };
        self.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
        self.objects.prepare(&self.device, &self.queue, scene, view.selected, &camera.frustum());
        self.bind_light(sky.cube());

        let stale_shadow = shadow_lens.filter(|lens| {
            self.shadowed.as_ref().is_none_or(|drawn| (&drawn.0, &drawn.1) != (lens, scene))
        });
        if let Some(lens) = stale_shadow {
            self.shadowed = Some((lens, scene.clone()));
        }
        let display = target.display_constants(view.sky.tone.curve, sky.levels().is_hdr());
        let objects = Objects::pipeline(&target, &display, self.specular_levels());
        let mut get = |pipeline, groups: usize| {
            self.pipelines.get(&self.device, pipeline, &self.layouts.each_ref()[..groups])
        };
        self.passes = Passes {
            shadow: stale_shadow.map(|_| get(shadow::pipeline(), 1)),
            objects: Some(get(objects, 2)),
            ground: scene.ground_y.map(|_| get(ground::pipeline(&target, &display), 2)),
        };
    }

    fn bind_light(&mut self, sky_cube: &wgpu::TextureView) {
        if self.light_group.as_ref().is_some_and(|bound| bound.0 == *sky_cube) {
            return;
        }
        let samplers = [pipeline::smooth_sampler("light"), shadow::sampler()]
            .map(|sampler| self.device.create_sampler(&sampler));
        let LightingTextures { specular, diffuse, brdf } = &self.lighting;
        let textures = [&self.shadow_map, sky_cube, specular, diffuse, brdf, &self.occlusion.map]
            .map(wgpu::BindingResource::TextureView);
        let resources: Vec<_> =
            samplers.iter().map(wgpu::BindingResource::Sampler).chain(textures).collect();
        self.light_group = Some((
            sky_cube.clone(),
            pipeline::bind_group(&self.device, "light", &self.layouts[1], &resources),
        ));
    }

    /// Draws the shadow map, if the sun or the objects have moved.
    pub fn draw_shadow_map(&self, encoder: &mut wgpu::CommandEncoder) {
        let Some(pipeline) = &self.passes.shadow else { return };
        let mut pass = shadow::begin_pass(encoder, &self.shadow_map);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.uniform_group, &[]);
        self.objects.draw_all(&mut pass);
    }

    pub fn draw_objects(&self, pass: &mut wgpu::RenderPass) {
        if self.begin_lit(pass, &self.passes.objects) {
            self.objects.draw_visible(pass);
        }
    }

    pub fn draw_ground(&self, pass: &mut wgpu::RenderPass) {
        if self.begin_lit(pass, &self.passes.ground) {
            pass.draw(0..ground::VERTICES, 0..1);
        }
    }

    fn begin_lit(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &Option<wgpu::RenderPipeline>,
    ) -> bool {
        let Some((pipeline, (_, light_group))) = pipeline.as_ref().zip(self.light_group.as_ref())
        else {
            return false;
        };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.uniform_group, &[]);
        pass.set_bind_group(1, light_group, &[]);
        true
    }
}
