//! Draws the sky and then the interface, into any texture.
//!
//! All that lives on the device is here, so a lost device is replaced by making this again.

use std::sync::{Arc, Weak};

use welkin::bake::Bake;
use welkin::render::Frame;
use welkin::{Gpu, GpuError, Offscreen, Picture, Renderer, SkyLevels, View, wgpu};

use super::session::Prepared;
use super::ui::{Output, Painter, SkyFacts};

pub struct Compositor {
    pub gpu: Gpu,
    renderer: Option<Renderer>,
    painter: Painter,
    /// What the renderer has.
    levels: Weak<SkyLevels>,
    bake: Weak<Bake>,
}

impl Compositor {
    pub fn new(gpu: Gpu) -> Self {
        let painter = Painter::new(&gpu);
        Self { gpu, renderer: None, painter, levels: Weak::new(), bake: Weak::new() }
    }

    /// Takes whatever of the sky it does not have yet.
    pub fn show(&mut self, sky: &mut Prepared) {
        if self.levels.as_ptr() != Arc::as_ptr(&sky.levels) {
            self.levels = Arc::downgrade(&sky.levels);
            self.bake = Weak::new();
            let texture = sky.texture(&self.gpu);
            match &mut self.renderer {
                Some(renderer) => renderer.set_sky(texture),
                None => self
                    .renderer
                    .insert(Renderer::new(texture))
                    .set_scene(crate::still_life::scene()),
            }
            // Memory is given back only at a submission, and a hidden window makes none.
            self.gpu.queue.submit([]);
        }
        if let Some(renderer) = &mut self.renderer
            && self.bake.as_ptr() != Arc::as_ptr(&sky.bake)
        {
            self.bake = Arc::downgrade(&sky.bake);
            renderer.set_lighting(&sky.bake);
        }
    }

    /// What the interface needs to know of the sky on this device.
    pub fn facts(&self, view: &View) -> SkyFacts {
        let Some(renderer) = &self.renderer else { return SkyFacts::default() };
        let (sky, mode) = (renderer.sky(), view.sky.mode);
        let no_objects = self.gpu.check_objects().err().filter(|_| view.shows_objects());
        SkyFacts {
            shortfall: no_objects
                .map(|error| crate::advice::explain(&error))
                .or(crate::advice::gpu::shrink_note(sky, mode)),
        }
    }

    /// The view as `welkin render` would draw it.
    pub fn screenshot(&mut self, view: &View, size: [u32; 2]) -> Option<Result<Picture, GpuError>> {
        let renderer = self.renderer.as_mut()?;
        Some(Offscreen::srgb(&self.gpu, size).and_then(|mut target| target.render(renderer, view)))
    }

    /// `headroom` is the brightest value that the target shows.
    pub fn draw(
        &mut self,
        target: &wgpu::Texture,
        headroom: f32,
        view: &View,
        interface: Output,
    ) -> Result<(), GpuError> {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some("window") };
        let mut encoder = self.gpu.device.create_command_encoder(&descriptor);
        let target = target.create_view(&Default::default());
        if let Some(renderer) = &mut self.renderer {
            let frame = Frame { headroom, ..Frame::new(&target, target.texture().format()) };
            renderer.draw(&mut encoder, frame, view)?;
        }
        self.painter.paint(&mut encoder, &target, interface, self.renderer.is_some());
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.check()
    }
}
