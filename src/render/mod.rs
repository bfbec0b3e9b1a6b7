//! Drawing.
//!
//! [`Skybox`] draws into a pass of yours. [`Renderer`] runs the passes for a whole [`View`], into a
//! [`Frame`] of yours or an [`Offscreen`].

mod fields;
mod floor;
mod frame;
mod gather;
mod light;
mod objects;
mod offscreen;
mod shadow;
mod sky_mesh;
mod skybox;
mod stage;
mod target;

pub use frame::{Frame, Quality};
use glam::{Mat4, Vec2};
use light::Light;
pub use offscreen::Offscreen;
pub use sky_mesh::TextureChart;
use skybox::Shot;
pub use skybox::Skybox;
use stage::{Stage, Take};
pub use target::Target;

use crate::bake::Bake;
use crate::camera::LensError;
use crate::gpu::{SkyTexture, pipeline};
use crate::scene::Scene;
use crate::view::{LensKind, Mode, SkyStyle, View};

/// Every adapter offers this many samples, for every format that is drawn to.
const SAMPLES: u32 = 4;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Each WGSL struct of uniforms: a shader that has it, its name, and its Rust twin's fields.
#[cfg(test)]
#[allow(clippy::type_complexity, reason = "it is one table, for one test")]
pub(crate) const UNIFORM_TWINS: [(crate::gpu::Shader, &str, &[(&str, usize, usize)]); 5] = {
    use crate::gpu::Shader;
    [
        (Shader::Objects, "Display", target::Display::FIELDS),
        (Shader::Sky(Mode::Cube), "Sky", skybox::Uniforms::FIELDS),
        (Shader::Objects, "Stage", stage::Uniforms::FIELDS),
        (Shader::Objects, "Part", objects::Uniforms::FIELDS),
        (Shader::Objects, "Field", fields::Uniforms::FIELDS),
    ]
};

/// Draws a sky, and a scene lit by it.
#[derive(Debug)]
pub struct Renderer {
    sky: SkyTexture,
    skybox: Skybox,
    light: Option<Light>,
    scene: Scene,
    /// Made by the first frame that shows objects.
    stage: Option<Stage>,
    /// Whether the GPU draws in tiles, as Apple's do. Multisampling is then nearly free.
    is_tiled: bool,
    depth: Transient,
    multisampled: Transient,
}

impl Renderer {
    /// A renderer of `sky`, with an empty scene.
    pub fn new(sky: SkyTexture) -> Self {
        let adapter = sky.device().adapter_info();
        let any_target = Target::new(wgpu::TextureFormat::Rgba8UnormSrgb);
        Self {
            skybox: Skybox::with_texture(sky.clone(), any_target),
            light: None,
            scene: Scene::default(),
            stage: None,
            is_tiled: adapter
                .transient_saves_memory
                .unwrap_or(adapter.backend == wgpu::Backend::Metal),
            depth: Transient::default(),
            multisampled: Transient::default(),
            sky,
        }
    }

    /// The sky that it draws.
    pub fn sky(&self) -> &SkyTexture {
        &self.sky
    }

    /// Shows another sky at once. Objects keep their old light until [`Renderer::set_lighting`].
    pub fn set_sky(&mut self, sky: SkyTexture) {
        self.skybox.set_texture(sky.clone());
        self.sky = sky;
    }

    /// Lights the scene. Until this is called, objects are left out.
    pub fn set_lighting(&mut self, bake: &Bake) {
        self.light = Some(Light::new(self.sky.device(), self.sky.queue(), bake));
    }

    /// The scene that it draws, to pick from.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Replaces the scene. The next frame that shows it uploads all of it, unless it is unchanged.
    pub fn set_scene(&mut self, scene: Scene) {
        if let Some(stage) = self.stage.as_mut().filter(|_| scene != self.scene) {
            stage.forget_scene();
        }
        self.scene = scene;
    }

    /// Records one frame. Any number may go in one submission, in the order that they were recorded.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: Frame,
        view: &View,
    ) -> Result<(), LensError> {
        let (camera, sky_camera) = (view.camera(frame.size_px)?, view.sky_camera(frame.size_px)?);
        let style = self.choose_texture(view);
        let light = self.light.as_ref().filter(|_| view.shows_objects());
        // A sky alone has no edges to smooth and nothing to hide behind.
        let is_alone = light.is_none() && view.sky.outside.is_none();
        let is_smoothed = light.is_none() || frame.quality == Quality::Refined || self.is_tiled;
        let target = Target {
            color: frame.format,
            depth: (!is_alone).then_some((DEPTH_FORMAT, view.depth)),
            samples: if !is_alone && is_smoothed { SAMPLES } else { 1 },
            headroom: frame.headroom,
        };

        let objects = light.map(|light| {
            let (sky, scene) = (&self.sky, &self.scene);
            let stage = self.stage.get_or_insert_with(|| Stage::new(sky.device()));
            let take = Take { sky, light, scene, view, camera: &camera, frame, target };
            let prepared = stage.prepare(encoder, &take);
            (&*stage, prepared)
        });
        let on_floor = objects.as_ref().filter(|_| self.scene.floor_y.is_some());
        let shade = on_floor.map(|(stage, _)| stage.shade(frame.quality));
        let shot = Shot {
            view_from_world: sky_camera.pose.view_from_world(),
            clip_from_view: sky_camera.lens.clip_from_view(),
            tile_from_clip: frame.tile_from_clip(),
            shade: shade.as_ref(),
            is_chart: false,
        };
        self.skybox.set_target(target);
        self.skybox.prepare_shot(shot, &style);

        let (device, size) = (self.sky.device(), frame.view.texture().size());
        let multisampled = (target.samples > 1).then(|| {
            self.multisampled.get(device, "multisampled colour", size, target.color, SAMPLES)
        });
        // A clear is free on a tiled GPU. On others it can cost as much as a sky that covers it all.
        let is_covered = style.finite_half_size().is_none()
            && style.unfold.is_none()
            && view.lens == LensKind::Perspective;
        let skips_clear = is_covered && !self.is_tiled && multisampled.is_none();
        let color = wgpu::RenderPassColorAttachment {
            view: multisampled.unwrap_or(frame.view),
            depth_slice: None,
            resolve_target: multisampled.map(|_| frame.view),
            ops: wgpu::Operations {
                load: if skips_clear {
                    wgpu::LoadOp::Load
                } else {
                    wgpu::LoadOp::Clear(wgpu::Color::BLACK)
                },
                store: if multisampled.is_some() {
                    wgpu::StoreOp::Discard
                } else {
                    wgpu::StoreOp::Store
                },
            },
        };
        let depth =
            target.depth.map(|(format, direction)| wgpu::RenderPassDepthStencilAttachment {
                view: self.depth.get(device, "depth", size, format, target.samples),
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(direction.far()),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("sky and scene"),
            color_attachments: &[Some(color)],
            depth_stencil_attachment: depth,
            ..Default::default()
        });
        // The sky comes after the objects, so that the depth test spares it the pixels they cover.
        if let Some((stage, prepared)) = &objects {
            stage.draw_opaque(&mut pass, prepared);
        }
        self.skybox.draw(&mut pass);
        if let Some((stage, prepared)) = &objects {
            stage.draw_blended(&mut pass, prepared);
        }
        Ok(())
    }

    /// Where the faces lie in the picture that [`Renderer::draw_sampled_texture`] draws.
    pub fn chart(&self, mode: Mode) -> TextureChart {
        self.skybox.chart(mode)
    }

    /// Fills a frame with the texture that `view` samples: the strip with its borders marked and
    /// its mip levels, or the cube's six layers. What a screen of `screen_size_px` does not show is dimmed.
    pub fn draw_sampled_texture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: Frame,
        view: &View,
        screen_size_px: Vec2,
    ) -> Result<(), LensError> {
        let camera = view.sky_camera(screen_size_px)?;
        let shot = Shot {
            view_from_world: camera.pose.view_from_world(),
            clip_from_view: camera.lens.clip_from_view(),
            tile_from_clip: Mat4::IDENTITY,
            shade: None,
            is_chart: true,
        };
        let style = self.choose_texture(view);
        self.skybox.set_target(Target { headroom: frame.headroom, ..Target::new(frame.format) });
        self.skybox.prepare_shot(shot, &style);
        self.skybox.draw(&mut pipeline::color_pass(encoder, "sampled texture", frame.view));
        Ok(())
    }

    /// Gives the skybox the sky, or its specular levels for a view with a roughness.
    fn choose_texture(&mut self, view: &View) -> SkyStyle {
        let (texture, level) = match view.roughness.zip(self.light.as_mut()) {
            Some((roughness, light)) => {
                (light.glossy(&self.sky), Some(roughness * light.last_specular_level()))
            }
            None => (self.sky.clone(), view.sky.level),
        };
        self.skybox.set_texture(texture);
        SkyStyle { level, ..view.sky }
    }
}

/// An attachment that lasts for one pass, and so takes no memory on a tiled GPU. Drafts and refined
/// frames alternate, so one is kept for each sample count.
#[derive(Debug, Default)]
struct Transient([Option<wgpu::TextureView>; 2]);

impl Transient {
    fn get(
        &mut self,
        device: &wgpu::Device,
        label: &str,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        samples: u32,
    ) -> &wgpu::TextureView {
        let kept = &mut self.0[usize::from(samples > 1)];
        kept.take_if(|view| (view.texture().size(), view.texture().format()) != (size, format));
        let (size, usage) = ([size.width, size.height], wgpu::TextureUsages::TRANSIENT_ATTACHMENT);
        kept.get_or_insert_with(|| {
            pipeline::attachment(device, label, size, format, samples, usage)
        })
    }
}
