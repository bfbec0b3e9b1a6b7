//! Draws the sky and then the interface, into any texture.
//!
//! All that lives on the device is here, so a lost device is replaced by making this again.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

use welkin::bake::Bake;
use welkin::render::Frame;
use welkin::scene::Scene;
use welkin::wgpu::util::TextureBlitter;
use welkin::{Gpu, GpuError, Offscreen, Picture, Renderer, SkyLevels, View, wgpu};

use super::session::Prepared;
use super::still::{Shot, Still};
use super::ui::{Output, Painter, SkyFacts};
use super::workspace::Workspace;
use crate::advice::{explain, gpu::shrink_note};

pub struct Compositor {
    pub gpu: Gpu,
    renderer: Option<Renderer>,
    painter: Painter,
    /// What the renderer has.
    levels: Weak<SkyLevels>,
    bake: Weak<Bake>,
    scene: Weak<Scene>,
    still: Option<Still>,
    blitters: HashMap<wgpu::TextureFormat, TextureBlitter>,
}

impl Compositor {
    pub fn new(gpu: Gpu) -> Self {
        let painter = Painter::new(&gpu);
        let (levels, bake, scene) = Default::default();
        Self {
            gpu,
            renderer: None,
            painter,
            levels,
            bake,
            scene,
            still: None,
            blitters: HashMap::new(),
        }
    }

    /// Takes whatever of the sky, its light and the scene it does not have yet.
    pub fn follow(&mut self, workspace: &mut Workspace) {
        if let Some(sky) = workspace.shown_sky() {
            self.follow_sky(&mut sky.prepared);
        }
        if let Some(renderer) = &mut self.renderer
            && replace(&mut self.scene, &workspace.state.scene)
        {
            renderer.set_scene(Scene::clone(&workspace.state.scene));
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

    /// When another frame would refine the picture, if nothing changes before.
    pub fn next_refinement(&self, workspace: &Workspace) -> Option<Instant> {
        self.still.as_ref().filter(|_| workspace.is_idle())?.next_band()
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
        self.still.take_if(|still| still.shot != shot);
        let is_band_due = self.next_refinement(workspace).is_some_and(|due| due <= Instant::now());

        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("window") };
        let mut encoder = self.gpu.device.create_command_encoder(&descriptor);
        let target = target.create_view(&Default::default());
        if let Some(renderer) = &mut self.renderer {
            match &mut self.still {
                Some(still) if is_band_due => still.refine_band(renderer, &mut encoder)?,
                Some(_) => {}
                None if view.shows_objects() && workspace.is_idle() => {
                    self.still = Some(Still::new(&self.gpu, renderer, &mut encoder, shot)?);
                }
                None => renderer.draw(&mut encoder, shot.draft(&target), &view)?,
            }
            if let Some(still) = &self.still {
                let device = &self.gpu.device;
                let blitter = self
                    .blitters
                    .entry(shot.format)
                    .or_insert_with(|| TextureBlitter::new(device, shot.format));
                blitter.copy(device, &mut encoder, &still.kept, &target);
            }
            if let Some(size) = interface.chart_size_px {
                let chart = self.painter.chart(size);
                let frame = Frame::new(&chart, chart.texture().format());
                renderer.draw_sampled_texture(&mut encoder, frame, &view, shot.size_px())?;
            }
        }
        self.painter.paint(&mut encoder, &target, interface, self.renderer.is_some());
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.check()
    }
}

/// Makes `held` point at `wanted`. True if it pointed elsewhere.
fn replace<T>(held: &mut Weak<T>, wanted: &Arc<T>) -> bool {
    !std::mem::replace(held, Arc::downgrade(wanted)).ptr_eq(held)
}
