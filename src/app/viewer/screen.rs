//! The window's surface.

use std::sync::Arc;

use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

use welkin::{Gpu, GpuError};

pub struct Screen {
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

/// The result of asking for a frame.
pub enum Acquired {
    Frame(wgpu::SurfaceTexture),
    Later,
    Hidden,
    Lost,
}

impl Screen {
    pub fn open(window: &Arc<Window>, display: &OwnedDisplayHandle) -> Result<Self, GpuError> {
        Gpu::first_of(|backends| {
            let instance = Gpu::instance(backends, Some(Box::new(display.clone())));
            let surface =
                instance.create_surface(Arc::clone(window)).map_err(|_| GpuError::no_adapter())?;
            let gpu = Gpu::open(&instance, Some(&surface))?;
            let mut config =
                surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(GpuError::no_adapter)?;
            let has_edr = surface
                .display_hdr_info(&gpu.adapter)
                .headroom
                .and_then(|headroom| headroom.potential)
                .is_some_and(|most| most > 1.0);
            config.format = choose_format(&surface.get_capabilities(&gpu.adapter).formats, has_edr)
                .unwrap_or(config.format);
            config.present_mode = wgpu::PresentMode::AutoVsync;
            Ok(Self { gpu, surface, config, is_configured: false })
        })
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    /// The brightest value that shows now. It changes with the display and its brightness.
    pub fn headroom(&self) -> f32 {
        let is_extended = self.config.format == TextureFormat::Rgba16Float;
        is_extended
            .then(|| self.surface.display_hdr_info(&self.gpu.adapter).tone_map_headroom())
            .flatten()
            .unwrap_or(1.0)
    }

    /// `size` is not zero.
    pub fn acquire(&mut self, size: [u32; 2]) -> Acquired {
        let [width, height] =
            size.map(|side| side.min(self.gpu.device.limits().max_texture_dimension_2d));
        if !self.is_configured || (width, height) != (self.config.width, self.config.height) {
            (self.config.width, self.config.height, self.is_configured) = (width, height, true);
            self.surface.configure(&self.gpu.device, &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => Acquired::Frame(frame),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.is_configured = false;
                Acquired::Frame(frame)
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Outdated => {
                self.is_configured = false;
                Acquired::Later
            }
            CurrentSurfaceTexture::Occluded => Acquired::Hidden,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Acquired::Lost,
        }
    }
}

/// Half floats for an EDR display, or else an sRGB format, which Metal does not list first.
pub fn choose_format(offered: &[TextureFormat], has_edr: bool) -> Option<TextureFormat> {
    let find = |wanted: &dyn Fn(&TextureFormat) -> bool| offered.iter().copied().find(wanted);
    find(&|&format| has_edr && format == TextureFormat::Rgba16Float)
        .or_else(|| find(&TextureFormat::has_srgb_suffix))
}
