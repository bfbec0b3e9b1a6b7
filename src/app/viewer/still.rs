//! A lit scene that has come to rest. It is kept in a texture for the panel to be drawn over, and
//! refined there a band at a time, so that a touch never waits for a whole slow frame.

use std::time::{Duration, Instant};

use glam::Vec2;
use welkin::render::{Frame, Quality};
use welkin::{Gpu, GpuError, Renderer, View, wgpu};

use super::ui::flat_texture;

/// Refining starts once the picture has stayed the same for this long.
const REST: Duration = Duration::from_millis(150);
/// A refined pixel costs about ten of a draft. A band of these sizes takes about as long as a draft
/// frame does, on a laptop's Retina display and in a window on a software driver.
const GPU_BAND_PIXELS: u32 = 600_000;
const SOFTWARE_BAND_PIXELS: u32 = 60_000;

/// Refining blurs across neighbouring pixels, so a band is drawn with this many more rows on each
/// side. It is also what the rows of a band are a multiple of, so that sample patterns line up.
const MARGIN_ROWS: u32 = 8;

/// All that decides the picture under the interface, apart from the sky and the scene.
#[derive(Clone, Copy, PartialEq)]
pub struct Shot {
    pub view: View,
    pub size: wgpu::Extent3d,
    pub format: wgpu::TextureFormat,
    pub headroom: f32,
}

impl Shot {
    pub fn size_px(&self) -> Vec2 {
        Vec2::new(self.size.width as f32, self.size.height as f32)
    }

    pub fn draft<'a>(&self, target: &'a wgpu::TextureView) -> Frame<'a> {
        Frame { headroom: self.headroom, ..Frame::new(target, self.format) }
    }
}

pub struct Still {
    pub shot: Shot,
    since: Instant,
    pub kept: wgpu::TextureView,
    band: wgpu::TextureView,
    refined_rows: u32,
}

impl Still {
    /// Starts as a draft.
    pub fn new(
        gpu: &Gpu,
        renderer: &mut Renderer,
        encoder: &mut wgpu::CommandEncoder,
        shot: Shot,
    ) -> Result<Self, GpuError> {
        let is_software = gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let band_pixels = if is_software { SOFTWARE_BAND_PIXELS } else { GPU_BAND_PIXELS };
        let rows = (band_pixels / shot.size.width).clamp(1, shot.size.height);
        let height = rows.next_multiple_of(MARGIN_ROWS) + 2 * MARGIN_ROWS;
        let create = |label, size| {
            flat_texture(&gpu.device, label, size, shot.format).create_view(&Default::default())
        };
        let kept = create("scene at rest", shot.size);
        renderer.draw(encoder, shot.draft(&kept), &shot.view)?;
        Ok(Self {
            shot,
            since: Instant::now(),
            kept,
            band: create("refined band", wgpu::Extent3d { height, ..shot.size }),
            refined_rows: 0,
        })
    }

    /// When the next band is due, unless all are done.
    pub fn next_band(&self) -> Option<Instant> {
        (self.refined_rows < self.shot.size.height).then_some(self.since + REST)
    }

    pub fn refine_band(
        &mut self,
        renderer: &mut Renderer,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<(), GpuError> {
        let (shot, band, top) = (self.shot, self.band.texture(), self.refined_rows);
        let frame = Frame {
            quality: Quality::Refined,
            size_px: shot.size_px(),
            offset_px: Vec2::new(0.0, top as f32 - MARGIN_ROWS as f32),
            ..shot.draft(&self.band)
        };
        renderer.draw(encoder, frame, &shot.view)?;
        let height = (band.height() - 2 * MARGIN_ROWS).min(shot.size.height - top);
        let origin = wgpu::Origin3d { y: top, ..wgpu::Origin3d::ZERO };
        let place = wgpu::TexelCopyTextureInfo { origin, ..self.kept.texture().as_image_copy() };
        encoder.copy_texture_to_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { y: MARGIN_ROWS, ..origin },
                ..band.as_image_copy()
            },
            place,
            wgpu::Extent3d { height, ..shot.size },
        );
        self.refined_rows += height;
        if self.next_band().is_none() {
            log::debug!("frame refined");
        }
        Ok(())
    }
}
