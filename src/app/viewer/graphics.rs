//! All that lives on the device, so that a lost device is replaced by making this again.

use std::sync::Arc;

use glam::Vec2;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use super::loader::Opened;
use super::screen::{Acquired, Screen};
use super::session::Session;
use super::state::State;
use super::ui::Ui;
use welkin::render::Frame;
use welkin::{Gpu, GpuError, Offscreen, Picture, Renderer, SkyTexture, View};

/// What came of drawing.
pub enum Drawn {
    Frame,
    /// The surface was not ready, and will be soon.
    NotYet,
    /// An event will say when the window shows again.
    Hidden,
}

pub struct Graphics {
    pub ui: Ui,
    renderer: Option<Renderer>,
    screen: Screen,
}

impl Graphics {
    pub fn new(window: &Arc<Window>, display: &OwnedDisplayHandle) -> Result<Self, GpuError> {
        let screen = Screen::open(window, display)?;
        Ok(Self { ui: Ui::new(window, &screen.gpu, screen.format()), renderer: None, screen })
    }

    pub fn gpu(&self) -> &Gpu {
        &self.screen.gpu
    }

    pub fn show_sky(&mut self, sky: &mut Opened) {
        let Gpu { device, queue, .. } = self.gpu();
        let uploaded = sky.texture.take().filter(|(gpu, _)| gpu.device == *device);
        let texture = uploaded.map_or_else(
            || SkyTexture::new(device, queue, sky.levels.clone()),
            |uploaded| uploaded.1,
        );
        // Uploads hold their staging memory until a submission, and a hidden window makes none.
        queue.submit([]);
        match &mut self.renderer {
            Some(renderer) => renderer.set_sky(texture),
            None => self.renderer = Some(Renderer::new(texture)),
        }
        self.show_lighting(sky);
    }

    pub fn show_lighting(&mut self, sky: &Opened) {
        if let Some((renderer, bake)) = self.renderer.as_mut().zip(sky.bake.as_ref()) {
            renderer.set_lighting(bake);
        }
    }

    /// The view as `welkin render` would draw it.
    pub fn screenshot(&mut self, view: &View, size: [u32; 2]) -> Option<Result<Picture, GpuError>> {
        let renderer = self.renderer.as_mut()?;
        Some(
            Offscreen::srgb(&self.screen.gpu, size)
                .and_then(|mut offscreen| offscreen.render(renderer, view)),
        )
    }

    pub fn draw(
        &mut self,
        window: &Window,
        state: &mut State,
        session: &mut Session,
    ) -> Result<Drawn, GpuError> {
        let output = match self.screen.acquire(state.size_px.as_uvec2().into()) {
            Acquired::Frame(output) => output,
            Acquired::Later => return Ok(Drawn::NotYet),
            Acquired::Hidden => return Ok(Drawn::Hidden),
            Acquired::Lost => {
                return self.gpu().check().and(Err(GpuError::Lost("its surface has gone".into())));
            }
        };
        let shrunk = self
            .renderer
            .as_ref()
            .and_then(|renderer| renderer.sky().shrink_note(state.view.sky.mode));
        let no_objects =
            state.view.shows_objects().then(|| self.gpu().check_objects().err()).flatten();
        let drawing = self.ui.run(
            window,
            state,
            session,
            no_objects.map(|error| error.to_string()).or(shrunk),
        );

        let Gpu { device, queue, .. } = &self.screen.gpu;
        let view = output.texture.create_view(&Default::default());
        let mut encoder = device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("window") });
        let size_px = Vec2::new(output.texture.width() as f32, output.texture.height() as f32);
        if let Some(renderer) = &mut self.renderer {
            renderer.draw(
                &mut encoder,
                Frame {
                    view: &view,
                    headroom: self.screen.headroom(),
                    size_px,
                    offset_px: Vec2::ZERO,
                },
                &state.view,
            )?;
        }
        self.ui.painter.paint(&mut encoder, &view, drawing, self.renderer.is_none());
        queue.submit([encoder.finish()]);
        window.pre_present_notify();
        queue.present(output);
        if self.renderer.is_some() {
            log::debug!("frame drawn");
        }
        self.gpu().check().map(|()| Drawn::Frame)
    }
}
