//! Draws the sky and then the interface, into any texture.
//!
//! All that lives on the device is here, so a lost device is replaced by making this again.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use glam::Vec2;
use welkin::bake::Bake;
use welkin::render::{Frame, Quality};
use welkin::wgpu::util::TextureBlitter;
use welkin::{Gpu, GpuError, Offscreen, Picture, Renderer, SkyLevels, View, wgpu};

use super::session::Prepared;
use super::ui::{Output, Painter, SkyFacts};
use super::workspace::Workspace;
use crate::advice::{explain, gpu::shrink_note};

/// A lit scene is refined once it has stayed the same for this long.
const REST: Duration = Duration::from_millis(150);

/// All that decides the picture under the interface, apart from the sky and the scene.
#[derive(Clone, Copy, PartialEq)]
struct Shot {
    view: View,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
    headroom: f32,
}

/// A picture that has not changed for some time.
struct Still {
    shot: Shot,
    since: Instant,
    /// A refined frame costs ten drafts, so it is kept for the panel to be drawn over.
    refined: Option<(wgpu::TextureView, TextureBlitter)>,
}

pub struct Compositor {
    pub gpu: Gpu,
    renderer: Option<Renderer>,
    painter: Painter,
    /// What the renderer has.
    levels: Weak<SkyLevels>,
    bake: Weak<Bake>,
    scene: Weak<welkin::scene::Scene>,
    still: Option<Still>,
}

impl Compositor {
    pub fn new(gpu: Gpu) -> Self {
        let painter = Painter::new(&gpu);
        let (levels, bake, scene) = Default::default();
        Self { gpu, renderer: None, painter, levels, bake, scene, still: None }
    }

    /// Takes whatever of the sky, its light and the scene it does not have yet.
    pub fn follow(&mut self, workspace: &mut Workspace) {
        if let Some(sky) = workspace.shown_sky() {
            self.follow_sky(&mut sky.prepared);
        }
        if let Some(renderer) = &mut self.renderer
            && replace(&mut self.scene, &workspace.state.scene)
        {
            renderer.set_scene(welkin::scene::Scene::clone(&workspace.state.scene));
            self.still = None;
        }
    }

    fn follow_sky(&mut self, sky: &mut Prepared) {
        if replace(&mut self.levels, &sky.levels) {
            self.bake = Weak::new();
            let texture = sky.texture(&self.gpu);
            match &mut self.renderer {
                Some(renderer) => renderer.set_sky(texture),
                None => self.renderer = Some(Renderer::new(texture)),
            }
            // Memory is given back only at a submission, and a hidden window makes none.
            self.gpu.queue.submit([]);
        }
        if let Some(renderer) = &mut self.renderer
            && replace(&mut self.bake, &sky.bake)
        {
            renderer.set_lighting(&sky.bake);
            self.still = None;
        }
    }

    /// What the interface needs to know of the sky on this device.
    pub fn facts(&self, view: &View) -> SkyFacts {
        let Some(renderer) = &self.renderer else { return SkyFacts::default() };
        let (sky, mode) = (renderer.sky(), view.sky.sampled_mode());
        let no_objects = self.gpu.check_objects().err().filter(|_| view.shows_objects());
        let shortfall = no_objects.map(|error| explain(&error)).or(shrink_note(sky, mode));
        SkyFacts { shortfall, chart: Some(renderer.chart(mode)) }
    }

    /// The view as `welkin render` would draw it.
    pub fn screenshot(&mut self, view: &View, size: [u32; 2]) -> Option<Result<Picture, GpuError>> {
        let renderer = self.renderer.as_mut()?;
        Some(Offscreen::srgb(&self.gpu, size).and_then(|mut target| target.render(renderer, view)))
    }

    /// When one more frame would refine the picture, if nothing changes before.
    pub fn next_refinement(&self) -> Option<Instant> {
        let still = self.still.as_ref().filter(|still| still.refined.is_none())?;
        Some(still.since + REST)
    }

    /// `headroom` is the brightest value that the target shows.
    pub fn draw(
        &mut self,
        target: &wgpu::Texture,
        headroom: f32,
        workspace: &Workspace,
        interface: Output,
    ) -> Result<(), GpuError> {
        let view = workspace.state.view;
        let shot = Shot { view, size: target.size(), format: target.format(), headroom };
        let may_refine =
            view.shows_objects() && workspace.state.is_at_rest() && workspace.is_settled();
        self.still.take_if(|still| still.shot != shot || (still.refined.is_none() && !may_refine));

        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("window") };
        let mut encoder = self.gpu.device.create_command_encoder(&descriptor);
        let target = target.create_view(&Default::default());
        self.draw_sky(&mut encoder, &target, shot)?;
        if let Some((renderer, size)) = self.renderer.as_mut().zip(interface.chart_size_px) {
            let chart = self.painter.chart(size);
            let frame = Frame::new(&chart, chart.texture().format());
            let screen_px = Vec2::new(shot.size.width as f32, shot.size.height as f32);
            renderer.draw_sampled_texture(&mut encoder, frame, &view, screen_px)?;
        }
        self.painter.paint(&mut encoder, &target, interface, self.renderer.is_some());
        self.gpu.queue.submit([encoder.finish()]);
        if may_refine {
            self.still.get_or_insert(Still { shot, since: Instant::now(), refined: None });
        }
        self.gpu.check()
    }

    fn draw_sky(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        shot: Shot,
    ) -> Result<(), GpuError> {
        let is_due = self.next_refinement().is_some_and(|due| due <= Instant::now());
        let (Some(renderer), device) = (&mut self.renderer, &self.gpu.device) else {
            return Ok(());
        };
        let mut draw = |target: &wgpu::TextureView, quality| {
            let frame =
                Frame { headroom: shot.headroom, quality, ..Frame::new(target, shot.format) };
            renderer.draw(encoder, frame, &shot.view)
        };
        if let Some(still) = self.still.as_mut().filter(|_| is_due) {
            let kept = super::ui::flat_texture(device, "refined frame", shot.size, shot.format);
            let kept = kept.create_view(&Default::default());
            draw(&kept, Quality::Refined)?;
            log::debug!("frame refined");
            still.refined = Some((kept, TextureBlitter::new(device, shot.format)));
        }
        match self.still.as_ref().and_then(|still| still.refined.as_ref()) {
            Some((kept, blitter)) => blitter.copy(device, encoder, kept, target),
            None => draw(target, Quality::Draft)?,
        }
        Ok(())
    }
}

/// Makes `held` point at `wanted`. True if it pointed elsewhere.
fn replace<T>(held: &mut Weak<T>, wanted: &Arc<T>) -> bool {
    !std::mem::replace(held, Arc::downgrade(wanted)).ptr_eq(held)
}
