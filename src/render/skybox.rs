//! The two skyboxes, drawn into the caller's pass.

use glam::{Mat4, Vec2, Vec4};

use super::pipeline::{self, Pipeline, Pipelines};
use super::target::Display;
use super::{Shader, Target, sky_mesh};
use crate::gpu::SkyTexture;
use crate::sky::SkyLevels;
use crate::view::{HiddenFaces, Mode, SkyStyle, Unfold};

super::shaders::uniform! {
    pub(super) struct Uniforms {
        clip_from_box: Mat4,
        display: Display,
        face_size: f32,
        columns: f32,
        strip_texel: Vec2,
        first_level: f32,
        last_level: f32,
        far_depth: f32,
        pad: f32,
    }
}

/// A sky for your own device and render pass. The [crate's front page](crate) shows its use.
pub struct Skybox {
    texture: SkyTexture,
    target: Target,
    uniforms: wgpu::Buffer,
    /// For the strip and the cube.
    layouts: [wgpu::BindGroupLayout; 2],
    pipelines: Pipelines,
    box_mesh: wgpu::Buffer,
    panorama_mesh: Option<wgpu::Buffer>,
    bound: Option<(Sampling, wgpu::BindGroup)>,
    prepared: Option<(wgpu::RenderPipeline, wgpu::Buffer)>,
}

/// What a bind group was made for.
#[derive(PartialEq)]
struct Sampling {
    view: wgpu::TextureView,
    unfiltered: bool,
    level: Option<f32>,
}

impl Skybox {
    /// A skybox of a `&Sky`, for passes whose attachments are as in `target`.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        sky: impl Into<SkyLevels>,
        target: Target,
    ) -> Self {
        Self::with_texture(SkyTexture::new(device, queue, sky), target)
    }

    /// A skybox of a sky that is on the GPU already.
    pub fn with_texture(texture: SkyTexture, target: Target) -> Self {
        let device = texture.device();
        let layout = |kind| {
            pipeline::group_layout(device, "skybox", &[pipeline::UNIFORMS, pipeline::SAMPLER, kind])
        };
        Self {
            uniforms: pipeline::uniform_buffer::<Uniforms>(device, "skybox uniforms"),
            layouts: [pipeline::FLAT, pipeline::CUBE].map(layout),
            pipelines: Pipelines::default(),
            box_mesh: pipeline::filled_buffer(
                device,
                "sky box",
                wgpu::BufferUsages::VERTEX,
                &sky_mesh::cube(),
            ),
            panorama_mesh: None,
            bound: None,
            prepared: None,
            texture,
            target,
        }
    }

    /// The sky's textures, for your own reflections.
    pub fn texture(&self) -> &SkyTexture {
        &self.texture
    }

    /// Shows another sky of the same device from the next [`Skybox::prepare`].
    pub fn set_texture(&mut self, texture: SkyTexture) {
        self.texture = texture;
    }

    /// Draws to other attachments from the next [`Skybox::prepare`].
    pub fn set_target(&mut self, target: Target) {
        self.target = target;
    }

    /// Sets the camera and style for the draws of the next submission.
    ///
    /// The matrices are right-handed, with +Y up and clip depth from 0 to 1. Parallel rays would all
    /// meet one point of an infinite sky, so under an orthographic lens it is drawn at 60 degrees.
    pub fn prepare(&mut self, view_from_world: Mat4, clip_from_view: Mat4, style: &SkyStyle) {
        self.prepare_tile(view_from_world, clip_from_view, Mat4::IDENTITY, style);
    }

    pub(super) fn prepare_tile(
        &mut self,
        view_from_world: Mat4,
        clip_from_view: Mat4,
        tile_from_clip: Mat4,
        style: &SkyStyle,
    ) {
        let device = self.texture.device();
        let (mode, mesh) = if style.unfold == Some(Unfold::Equirect) {
            let create = || {
                pipeline::filled_buffer(
                    device,
                    "sky panorama",
                    wgpu::BufferUsages::VERTEX,
                    &sky_mesh::panorama(),
                )
            };
            (Mode::Cube, self.panorama_mesh.get_or_insert_with(create).clone())
        } else {
            (style.mode, self.box_mesh.clone())
        };
        let (view, strip) = match mode {
            Mode::Cube => (self.texture.cube(), None),
            Mode::Strip => (&self.texture.strip().0, Some(self.texture.strip().1)),
        };

        let face_size = self.texture.upload(mode);
        let last_level = face_size.ilog2() as f32;
        let level = style.level.map(|level| level.max(0.0).min(last_level));
        let uniforms = Uniforms {
            clip_from_box: tile_from_clip * clip_from_box(view_from_world, clip_from_view, style),
            display: self.target.display(style.tone),
            face_size: face_size as f32,
            columns: strip.map_or(1.0, |strip| strip.columns as f32),
            strip_texel: Vec2::new(view.texture().width() as f32, view.texture().height() as f32)
                .recip(),
            first_level: level.unwrap_or(0.0),
            last_level: level.unwrap_or(last_level),
            far_depth: self.target.depth.map(|depth| depth.1).unwrap_or_default().far(),
            pad: 0.0,
        };
        self.texture.queue().write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));

        let layout = &self.layouts[mode as usize];
        let sampling = Sampling { view: view.clone(), unfiltered: style.unfiltered, level };
        if self.bound.as_ref().is_none_or(|bound| bound.0 != sampling) {
            let sampler = device.create_sampler(&sampling.descriptor());
            let resources = [
                self.uniforms.as_entire_binding(),
                wgpu::BindingResource::Sampler(&sampler),
                wgpu::BindingResource::TextureView(view),
            ];
            self.bound =
                Some((sampling, pipeline::bind_group(device, "skybox", layout, &resources)));
        }
        self.prepared =
            Some((self.pipelines.get(device, self.pipeline(mode, style), &[layout]), mesh));
    }

    fn pipeline(&self, mode: Mode, style: &SkyStyle) -> Pipeline {
        let outside = style.outside.filter(|_| style.unfold.is_none());
        let placement = if style.unfold.is_some() { 2 } else { u32::from(outside.is_some()) };
        let display =
            self.target.display_constants(style.tone.curve, self.texture.levels().is_hdr());
        // The triangles face inward, so from outside the near ones are those that face away.
        let (cull, depth_test, depth_write) = match outside {
            None => (Some(wgpu::Face::Back), self.target.depth_test(true), false),
            Some(HiddenFaces::Cull) => {
                (Some(wgpu::Face::Front), wgpu::CompareFunction::Always, false)
            }
            Some(HiddenFaces::Depth) => (None, self.target.depth_test(false), true),
        };
        Pipeline {
            constants: [display, [("SHADING", style.shading as u32), ("PLACEMENT", placement)]]
                .concat(),
            buffers: sky_mesh::BUFFERS,
            cull,
            depth_test,
            depth_write,
            ..Pipeline::opaque(
                if mode == Mode::Cube { Shader::Cube } else { Shader::Strip },
                &self.target,
            )
        }
    }

    /// Draws the sky where the depth buffer is still clear, so call it after your opaque objects.
    /// With no depth buffer, call it first. It draws nothing before the first [`Skybox::prepare`].
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        let Some(((pipeline, mesh), (_, group))) = self.prepared.as_ref().zip(self.bound.as_ref())
        else {
            return;
        };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        pass.set_vertex_buffer(0, mesh.slice(..));
        pass.draw(0..(mesh.size() as usize / size_of::<sky_mesh::SkyVertex>()) as u32, 0..1);
    }
}

impl Sampling {
    fn descriptor(&self) -> wgpu::SamplerDescriptor<'static> {
        let smooth = pipeline::smooth_sampler("skybox");
        // A level above 0 counts as minified however large it is drawn, so both filters change.
        let filter =
            if self.unfiltered { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
        wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            lod_min_clamp: self.level.unwrap_or(smooth.lod_min_clamp),
            lod_max_clamp: self.level.unwrap_or(smooth.lod_max_clamp),
            ..smooth
        }
    }
}

fn clip_from_box(view_from_world: Mat4, clip_from_view: Mat4, style: &SkyStyle) -> Mat4 {
    let aspect = (clip_from_view.y_axis.y / clip_from_view.x_axis.x).abs();
    if let Some(unfold) = style.unfold {
        return Mat4::from_scale(unfold.extent(aspect).extend(1.0));
    }
    let is_orthographic = clip_from_view.z_axis.w == 0.0;
    let lens = if is_orthographic && style.finite_half_size().is_none() {
        let focal_length = 30f32.to_radians().tan().recip();
        Mat4::from_cols(
            Vec4::X * focal_length / aspect,
            Vec4::Y * focal_length,
            Vec4::NEG_W,
            Vec4::ZERO,
        )
    } else {
        clip_from_view
    };
    lens * style.view_from_box(view_from_world)
}
