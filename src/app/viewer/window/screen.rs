//! The window's surface, which has an extended range only while an HDR sky can use it.

use std::sync::Arc;

use welkin::wgpu::{self, CurrentSurfaceTexture, TextureFormat};
use welkin::{Gpu, GpuError};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

/// On a Mac, a surface of this format turns EDR on, which costs power and dims other windows.
const EXTENDED: TextureFormat = TextureFormat::Rgba16Float;

/// How the surface shows light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub format: TextureFormat,
    /// The brightest value that shows now, where 1 is ordinary white.
    pub headroom: f32,
}

impl Range {
    /// `offered` is not empty.
    pub fn choose(offered: &[TextureFormat], is_hdr: bool, display: &wgpu::DisplayHdrInfo) -> Self {
        // The current headroom stays at 1 until a surface asks for more, so the potential decides.
        let potential = display.headroom.and_then(|headroom| headroom.potential).unwrap_or(1.0);
        if is_hdr && potential > 1.0 && offered.contains(&EXTENDED) {
            let headroom = display.tone_map_headroom().unwrap_or(1.0).max(1.0);
            return Self { format: EXTENDED, headroom };
        }
        // Metal does not list an sRGB format first.
        let format = offered.iter().copied().find(TextureFormat::has_srgb_suffix);
        Self { format: format.unwrap_or(offered[0]), headroom: 1.0 }
    }

    pub fn is_extended(self) -> bool {
        self.format == EXTENDED
    }
}

pub struct Screen {
    pub range: Range,
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    offered: Vec<TextureFormat>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

/// The result of asking for a frame.
pub enum Acquired {
    Frame(wgpu::SurfaceTexture),
    /// The surface was not ready, and will be soon.
    Later,
    /// An event will say when the window shows again.
    Hidden,
}

impl Screen {
    pub fn open(
        window: &Arc<Window>,
        display: &OwnedDisplayHandle,
    ) -> Result<(Self, Gpu), GpuError> {
        Gpu::first_of(|backends| {
            let instance = Gpu::instance(backends, Some(Box::new(display.clone())));
            let surface =
                instance.create_surface(Arc::clone(window)).map_err(|_| GpuError::NoAdapter)?;
            let gpu = Gpu::open(&instance, Some(&surface))?;
            let mut config =
                surface.get_default_config(&gpu.adapter, 1, 1).ok_or(GpuError::NoAdapter)?;
            config.present_mode = wgpu::PresentMode::AutoVsync;
            let offered = surface.get_capabilities(&gpu.adapter).formats;
            let range = Range::choose(&offered, false, &Default::default());
            let is_configured = false;
            Ok((Self { range, gpu: gpu.clone(), surface, offered, config, is_configured }, gpu))
        })
    }

    /// Asks the display what it can show now. True if that has changed.
    pub fn follow_display(&mut self, is_hdr: bool) -> bool {
        let display = self.surface.display_hdr_info(&self.gpu.adapter);
        let range = Range::choose(&self.offered, is_hdr, &display);
        std::mem::replace(&mut self.range, range) != range
    }

    /// `size` is not zero.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Acquired, GpuError> {
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        let [width, height] = size.map(|side| side.min(limit));
        let format = self.range.format;
        let config = wgpu::SurfaceConfiguration { width, height, format, ..self.config.clone() };
        if !self.is_configured || config != self.config {
            self.surface.configure(&self.gpu.device, &config);
            self.gpu.check()?;
            self.config = config;
            self.is_configured = true;
        }
        Ok(match self.surface.get_current_texture() {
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
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                self.gpu.check()?;
                return Err(GpuError::Lost("its surface has gone".into()));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb};

    use super::*;

    #[test]
    fn only_an_hdr_sky_on_an_edr_display_gets_the_extended_range_and_follows_its_ramp() {
        let on_metal = |is_hdr, current, potential| {
            let headroom = wgpu::DisplayHeadroom {
                current: Some(current),
                potential: Some(potential),
                reference: None,
            };
            let display = wgpu::DisplayHdrInfo { headroom: Some(headroom), ..Default::default() };
            let range = Range::choose(&[Bgra8Unorm, Bgra8UnormSrgb, EXTENDED], is_hdr, &display);
            (range.format, range.headroom)
        };
        assert_eq!(on_metal(false, 2.0, 16.0), (Bgra8UnormSrgb, 1.0));
        assert_eq!(on_metal(true, 1.0, 1.0), (Bgra8UnormSrgb, 1.0));
        for current in [1.0, 1.7, 4.0] {
            assert_eq!(on_metal(true, current, 16.0), (EXTENDED, current));
        }
    }
}
