//! Drawing: one file for each pass, named like its shader in `wgsl/`.
//!
//! [`Skybox`] draws into a pass of yours. [`Renderer`] runs the passes for a whole [`View`], and
//! serves both the window and [`Offscreen`].

mod ground;
mod objects;
mod offscreen;
#[doc(hidden)]
pub mod pipeline;
mod shaders;
mod shadow;
mod sky_mesh;
mod skybox;
mod stage;
mod target;

use glam::{Mat4, Vec2};
pub use offscreen::Offscreen;
use pipeline::Pipeline;
#[doc(hidden)]
pub use shaders::Shader;
pub use skybox::Skybox;
use stage::Stage;
pub use target::Target;

use crate::bake::Bake;
use crate::camera::LensError;
use crate::gpu::SkyTexture;
use crate::scene::Scene;
use crate::view::{SkyStyle, View};

/// Every adapter offers this many samples, for every format that is drawn to.
const SAMPLES: u32 = 4;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// The place that a frame is drawn to.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// A single-sampled attachment.
    pub view: &'a wgpu::TextureView,
    /// As [`Target::headroom`].
    pub headroom: f32,
    /// The size of the whole picture, of which `view` may be one tile.
    pub size_px: Vec2,
    /// Where the tile's top left is in that picture.
    pub offset_px: Vec2,
}

impl Frame<'_> {
    /// Magnifies the tile's part of clip space to the whole.
    fn tile_from_clip(&self) -> Mat4 {
        let tile =
            Vec2::new(self.view.texture().width() as f32, self.view.texture().height() as f32);
        let centre = crate::camera::ndc_from_screen(self.offset_px + tile / 2.0, self.size_px);
        Mat4::from_scale((self.size_px / tile).extend(1.0))
            * Mat4::from_translation(-centre.extend(0.0))
    }
}

/// Draws a sky, and a scene lit by it.
pub struct Renderer {
    skybox: Skybox,
    /// The sky's specular levels, for views with a roughness.
    glossy: Option<SkyTexture>,
    sky: SkyTexture,
    stage: Option<Stage>,
    scene: Scene,
    depth: Attachment,
    multisampled: Attachment,
}

impl Renderer {
    /// A renderer of `sky` and the built-in still life.
    pub fn new(sky: SkyTexture) -> Self {
        let skybox =
            Skybox::with_texture(sky.clone(), Target::new(wgpu::TextureFormat::Rgba8UnormSrgb));
        let (depth, multisampled) = Default::default();
        Self {
            skybox,
            glossy: None,
            sky,
            stage: None,
            scene: Scene::still_life(),
            depth,
            multisampled,
        }
    }

    /// The sky that it draws.
    pub fn sky(&self) -> &SkyTexture {
        &self.sky
    }

    /// Shows another sky at once. Objects keep their old light until [`Renderer::set_lighting`].
    pub fn set_sky(&mut self, sky: SkyTexture) {
        (self.sky, self.glossy) = (sky, None);
    }

    /// Lights the scene. Until this is called, objects are left out.
    pub fn set_lighting(&mut self, bake: &Bake) {
        let (device, queue) = (self.sky.device(), self.sky.queue());
        let specular =
            crate::sky::SkyLevels::new(&bake.maps.specular).shown_like(self.sky.levels());
        self.glossy = Some(SkyTexture::new(device, queue, specular));
        match &mut self.stage {
            Some(stage) => stage.set_lighting(bake),
            None => self.stage = Some(Stage::new(device, queue, bake, &self.scene)),
        }
    }

    /// Replaces the objects.
    pub fn set_scene(&mut self, scene: Scene) {
        self.scene = scene;
    }

    /// Records one frame. Submit it before recording the next, as they share their uniforms.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: Frame,
        view: &View,
    ) -> Result<(), LensError> {
        let (camera, sky_camera) = (view.camera(frame.size_px)?, view.sky_camera(frame.size_px)?);
        let specular_levels = self.stage.as_ref().map_or(1, Stage::specular_levels);
        let mut stage = self.stage.as_mut().filter(|_| view.shows_objects());
        // A sky alone has no edges to smooth and nothing to hide behind.
        let is_alone = stage.is_none() && view.sky.outside.is_none();
        let target = Target {
            color: frame.view.texture().format(),
            depth: (!is_alone).then_some((DEPTH_FORMAT, view.depth)),
            samples: if is_alone { 1 } else { SAMPLES },
            headroom: frame.headroom,
        };

        let (texture, level) = match view.roughness.zip(self.glossy.as_ref()) {
            Some((roughness, glossy)) => (glossy, Some(roughness * (specular_levels - 1) as f32)),
            None => (&self.sky, view.sky.level),
        };
        self.skybox.set_texture(texture.clone());
        self.skybox.set_target(target);
        let style = SkyStyle { level, ..view.sky };
        self.skybox.prepare_tile(
            sky_camera.pose.view_from_world(),
            sky_camera.lens.clip_from_view(),
            frame.tile_from_clip(),
            &style,
        );
        if let Some(stage) = &mut stage {
            stage.prepare(&self.sky, &self.scene, view, &camera, frame.tile_from_clip(), target);
            stage.draw_shadow_map(encoder);
        }

        let (device, size) = (self.sky.device(), frame.view.texture().size());
        let multisampled = (!is_alone)
            .then(|| self.multisampled.get(device, "multisampled colour", size, target.color));
        let store = if is_alone { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("sky and scene"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: multisampled.unwrap_or(frame.view),
                depth_slice: None,
                resolve_target: multisampled.map(|_| frame.view),
                ops: wgpu::Operations { load: backdrop(&view.sky), store },
            })],
            depth_stencil_attachment: (!is_alone).then(|| wgpu::RenderPassDepthStencilAttachment {
                view: self.depth.get(device, "depth", size, DEPTH_FORMAT),
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(view.depth.far()),
                    store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        // The sky comes after the objects, so that the depth test spares it the pixels they cover.
        stage.iter().for_each(|stage| stage.draw_objects(&mut pass));
        self.skybox.draw(&mut pass);
        stage.iter().for_each(|stage| stage.draw_ground(&mut pass));
        Ok(())
    }
}

/// What lies behind the sky. Clearing four samples a pixel can cost as much as drawing on them.
#[allow(unsafe_code)]
fn backdrop(sky: &SkyStyle) -> wgpu::LoadOp<wgpu::Color> {
    if sky.finite_half_size().is_some() || sky.unfold.is_some() {
        return wgpu::LoadOp::Clear(wgpu::Color::BLACK);
    }
    // SAFETY: the eye is at the centre of a closed box, so it or an opaque object writes every
    // sample before the ground blends with it and before it is stored.
    wgpu::LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() })
}

/// A multisampled attachment that is made again when its size or format changes.
#[derive(Default)]
struct Attachment(Option<wgpu::TextureView>);

impl Attachment {
    fn get(
        &mut self,
        device: &wgpu::Device,
        label: &str,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
    ) -> &wgpu::TextureView {
        self.0.take_if(|view| (view.texture().size(), view.texture().format()) != (size, format));
        self.0.get_or_insert_with(|| {
            target::attachment(
                device,
                label,
                [size.width, size.height],
                format,
                SAMPLES,
                wgpu::TextureUsages::empty(),
            )
        })
    }
}
