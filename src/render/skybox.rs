//! The two skyboxes, drawn into the caller's pass.

use std::collections::HashMap;
use std::ops::Range;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::Target;
use super::sky_mesh::{self, SkyBuffer, SkyMesh, TextureChart};
use super::stage::Shade;
use super::target::Display;
use crate::gpu::pipeline::{self, Pipeline, Pipelines};
use crate::gpu::shaders::Placement;
use crate::gpu::{Shader, SkyTexture, StripLayout};
use crate::sky::SkyLevels;
use crate::view::{HiddenFaces, Mode, SkyStyle, Unfold};

crate::gpu::shaders::uniform! {
    pub(super) struct Uniforms {
        clip_from_box: Mat4,
        clip_from_nearness: Vec4,
        up: Vec3,
        horizon_easing: f32,
        clip_from_flat: Vec4,
        display: Display,
        face_size: f32,
        columns: f32,
        strip_texel: Vec2,
        first_level: f32,
        last_level: f32,
        tail_level: f32,
        far_depth: f32,
    }
}

/// A sky for your own device and render pass. The [crate's front page](crate) shows its use.
#[derive(Debug)]
pub struct Skybox {
    texture: SkyTexture,
    target: Target,
    /// For the strip and the cube.
    layouts: [wgpu::BindGroupLayout; 2],
    pipelines: Pipelines,
    /// The last mesh of each kind.
    meshes: HashMap<std::mem::Discriminant<SkyMesh>, (SkyMesh, SkyBuffer)>,
    sampler: Option<(Sampling, wgpu::Sampler)>,
    prepared: Option<Prepared>,
}

/// All that one camera's draw needs. Nothing in it is written to again.
#[derive(Debug)]
struct Prepared {
    group: wgpu::BindGroup,
    vertices: wgpu::Buffer,
    runs: Vec<(wgpu::RenderPipeline, Range<u32>)>,
}

/// What a sampler was made for.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Sampling {
    unfiltered: bool,
    level: Option<f32>,
}

/// A camera, and what the renderer adds to a plain draw of the sky.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub view_from_world: Mat4,
    pub clip_from_view: Mat4,
    pub tile_from_clip: Mat4,
    pub shade: Option<&'a Shade<'a>>,
    /// Draws the texture itself, and uses the camera only to mark what it sees.
    pub is_chart: bool,
}

impl Skybox {
    /// A skybox of a `&Sky`, for passes whose attachments are as in `target`.
    /// It uploads the sky, and keeps no copy in memory.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        sky: impl Into<SkyLevels>,
        target: Target,
    ) -> Self {
        let texture = SkyTexture::new(device, queue, sky);
        texture.release_levels();
        Self::with_texture(texture, target)
    }

    /// A skybox of a sky that is on the GPU already, such as one from [`SkyTexture::from_cube`].
    pub fn with_texture(texture: SkyTexture, target: Target) -> Self {
        use pipeline::{CUBE, FLAT, SAMPLER, UNIFORMS};
        let layout = |types| pipeline::group_layout(texture.device(), "skybox", types);
        Self {
            layouts: [layout(&[UNIFORMS, SAMPLER, FLAT]), layout(&[UNIFORMS, SAMPLER, CUBE, CUBE])],
            pipelines: Pipelines::default(),
            meshes: HashMap::new(),
            sampler: None,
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

    /// Makes the texture and pipelines that `style` needs, so that its first frame does not wait for them.
    pub fn warm_up(&mut self, style: &SkyStyle) {
        let before = self.prepared.take();
        self.prepare(Mat4::IDENTITY, Mat4::IDENTITY, style);
        self.prepared = before;
        self.texture.queue().submit([]);
    }

    /// Sets the camera and style for the draws that follow. Draws that were recorded earlier keep
    /// theirs, so one pass or one submission can hold any number of cameras.
    ///
    /// The matrices are right-handed, with +Y up and clip depth from 0 to 1. Parallel rays would all
    /// meet one point of an infinite sky, so under an orthographic lens it is drawn at 60 degrees,
    /// unless they point down at the ground.
    pub fn prepare(&mut self, view_from_world: Mat4, clip_from_view: Mat4, style: &SkyStyle) {
        let tile_from_clip = Mat4::IDENTITY;
        let shot =
            Shot { view_from_world, clip_from_view, tile_from_clip, shade: None, is_chart: false };
        self.prepare_shot(shot, style);
    }

    pub(super) fn prepare_shot(&mut self, shot: Shot, style: &SkyStyle) {
        let mode = style.sampled_mode();
        let uniforms = self.uniforms(shot, style, mode);
        let level = style.level.map(|_| uniforms.first_level);
        let group = self.bind(uniforms, mode, Sampling { unfiltered: style.unfiltered, level });

        let (mesh, placement) = match (style.unfold, style.outside) {
            _ if shot.is_chart => (SkyMesh::Chart(self.strip_layout(mode)), Placement::Chart),
            (Some(Unfold::Equirect), _) => (SkyMesh::Panorama, Placement::Flat),
            (Some(Unfold::Cross), _) => (SkyMesh::Box, Placement::Flat),
            (None, Some(_)) => (SkyMesh::Box, Placement::Solid),
            (None, None) if style.shown_ground().is_some() => {
                (SkyMesh::CutBox(style.cube_from_world().y_axis), Placement::Behind)
            }
            (None, None) => (SkyMesh::Box, Placement::Behind),
        };
        let SkyBuffer { vertices, rest, floor } = self.mesh(mesh);
        // Above a ground's horizon, no shadow can fall.
        let rest_shade = shot.shade.filter(|_| floor.is_empty());
        let mut runs = vec![(self.pipeline(style, placement, rest_shade), rest)];
        if !floor.is_empty() {
            runs.push((self.pipeline(style, Placement::Floor, shot.shade), floor));
        }
        self.prepared = Some(Prepared { group, vertices, runs });
    }

    pub(super) fn chart(&self, mode: Mode) -> TextureChart {
        TextureChart::new(self.strip_layout(mode))
    }

    fn strip_layout(&self, mode: Mode) -> Option<StripLayout> {
        (mode == Mode::Strip).then(|| self.texture.strip().1)
    }

    fn uniforms(&self, shot: Shot, style: &SkyStyle, mode: Mode) -> Uniforms {
        let Shot { view_from_world, clip_from_view, .. } = shot;
        let aspect = (clip_from_view.y_axis.y / clip_from_view.x_axis.x).abs();
        let world_from_view = view_from_world.inverse();
        let is_orthographic = clip_from_view.z_axis.w == 0.0;
        let is_parallel =
            is_orthographic && style.has_parallel_picture(-world_from_view.z_axis.truncate());
        let lens =
            if is_orthographic && !is_parallel { stand_in_lens(aspect) } else { clip_from_view };
        let lens = shot.tile_from_clip * lens;

        let mut clip_from_box = lens * style.view_from_box(view_from_world);
        let (mut clip_from_nearness, mut horizon_easing) = (Vec4::ZERO, 0.0);
        if let Some(ground) = style.shown_ground() {
            // The box's points are directions here, which no lens shifts.
            clip_from_box.w_axis = Vec4::ZERO;
            let eye = world_from_view.w_axis.truncate();
            // From under the floor it would be inside out, so such an eye sees it from just above.
            let lift = if is_parallel { Vec3::ZERO } else { ground.kept_above(eye) - eye };
            let taken_from = (ground.taken_from() - lift).extend(1.0);
            clip_from_nearness = lens * (view_from_world * taken_from) / ground.height;
            horizon_easing = ground.horizon_easing(eye, is_parallel);
        }
        let (scale, offset) = match style.unfold.filter(|_| !shot.is_chart) {
            Some(unfold) => style.magnifier.ndc_from_flat(unfold, aspect),
            None => (Vec2::ONE, Vec2::ZERO),
        };
        let tile_scale = shot.tile_from_clip.transform_vector3(scale.extend(0.0)).truncate();
        let tile_offset = shot.tile_from_clip.transform_point3(offset.extend(0.0)).truncate();

        let (face_size, strip) = (self.texture.upload(mode), self.strip_layout(mode));
        let last_level = face_size.ilog2() as f32;
        let level = style.level.map(|level| level.max(0.0).min(last_level));
        Uniforms {
            clip_from_box,
            clip_from_nearness,
            up: style.cube_from_world().y_axis.as_vec3(),
            horizon_easing,
            clip_from_flat: (tile_scale, tile_offset).into(),
            display: self.target.display(style, self.texture.values),
            face_size: face_size as f32,
            columns: strip.map_or(1.0, |strip| strip.columns as f32),
            strip_texel: strip
                .map_or(Vec2::ONE, |strip| strip.size().map(|side| 1.0 / side as f32).into()),
            first_level: level.unwrap_or(0.0),
            last_level: level.unwrap_or(last_level),
            tail_level: match mode {
                Mode::Strip => 0.0,
                Mode::Cube => self.texture.cube().texture().mip_level_count() as f32,
            },
            far_depth: self.target.depth.map(|depth| depth.1).unwrap_or_default().far(),
        }
    }

    fn bind(&mut self, uniforms: Uniforms, mode: Mode, mut sampling: Sampling) -> wgpu::BindGroup {
        let (texture, device) = (&self.texture, self.texture.device());
        let views = match mode {
            Mode::Strip => vec![&texture.strip().0],
            Mode::Cube => vec![texture.cube(), texture.tail().unwrap_or(texture.cube())],
        };
        // The shader chooses the levels of a cube in two pieces itself.
        sampling.level.take_if(|_| mode == Mode::Cube && texture.tail().is_some());
        self.sampler.take_if(|made| made.0 != sampling);
        let create = || (sampling, device.create_sampler(&sampling.descriptor()));
        let sampler = wgpu::BindingResource::Sampler(&self.sampler.get_or_insert_with(create).1);
        let uniforms = pipeline::uniform_buffer(device, "skybox", uniforms);
        let mut resources = vec![uniforms.as_entire_binding(), sampler];
        resources.extend(views.into_iter().map(wgpu::BindingResource::TextureView));
        pipeline::bind_group(device, "skybox", &self.layouts[mode as usize], &resources)
    }

    fn mesh(&mut self, mesh: SkyMesh) -> SkyBuffer {
        let kind = std::mem::discriminant(&mesh);
        if self.meshes.get(&kind).is_none_or(|made| made.0 != mesh) {
            self.meshes.insert(kind, (mesh, mesh.upload(self.texture.device())));
        }
        self.meshes[&kind].1.clone()
    }

    fn pipeline(
        &mut self,
        style: &SkyStyle,
        placement: Placement,
        shade: Option<&Shade>,
    ) -> wgpu::RenderPipeline {
        let (mode, values) = (style.sampled_mode(), self.texture.values);
        // The triangles face inward, so from outside the near ones are those that face away.
        let (cull, depth_test, depth_write) = match (placement, style.outside) {
            (Placement::Solid, Some(HiddenFaces::Cull)) => {
                (Some(wgpu::Face::Front), wgpu::CompareFunction::Always, false)
            }
            (Placement::Solid, _) => (None, self.target.depth_test(false), true),
            _ => (Some(wgpu::Face::Back), self.target.depth_test(true), false),
        };
        let shader = if shade.is_some() { Shader::ShadedSky(mode) } else { Shader::Sky(mode) };
        let mut pipeline = Pipeline {
            buffers: sky_mesh::BUFFERS,
            cull,
            is_mirrored: style.mirror && !matches!(placement, Placement::Flat | Placement::Chart),
            depth_test,
            depth_write,
            ..self.target.pipeline(shader, style, values)
        };
        pipeline.constants.extend([
            ("SHADING", style.shading as u32),
            ("PLACEMENT", placement as u32),
            ("TRANSPARENT", values.is_transparent.into()),
        ]);
        if mode == Mode::Cube {
            pipeline.constants.push(("HAS_TAIL", self.texture.tail().is_some().into()));
        }
        let mut groups = vec![Some(&self.layouts[mode as usize])];
        if let Some(shade) = shade {
            pipeline.constants.push(("SHADOW_TAPS", shade.shadow_taps));
            groups.extend(shade.layouts.iter().map(Some));
        }
        self.pipelines.get(self.texture.device(), pipeline, &groups)
    }

    /// Draws the sky where the depth buffer is still clear, so call it after your opaque objects.
    /// With no depth buffer, call it first. It draws nothing before the first [`Skybox::prepare`].
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        let Some(Prepared { group, vertices, runs }) = &self.prepared else { return };
        pass.set_bind_group(0, group, &[]);
        pass.set_vertex_buffer(0, vertices.slice(..));
        for (pipeline, range) in runs {
            pass.set_pipeline(pipeline);
            pass.draw(range.clone(), 0..1);
        }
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

/// A perspective of 60 degrees. The shader sets the depth.
fn stand_in_lens(aspect: f32) -> Mat4 {
    let focal_length = 30f32.to_radians().tan().recip();
    Mat4::from_cols(
        Vec4::X * focal_length / aspect,
        Vec4::Y * focal_length,
        Vec4::NEG_W,
        Vec4::ZERO,
    )
}
