//! Drawing to pictures, with no display.

use std::collections::VecDeque;

use glam::Vec2;

use super::{Frame, Quality, Renderer, Target};
use crate::gpu::{Gpu, GpuError, Readback, pipeline};
use crate::picture::{Format, Picture};
use crate::view::View;

/// Larger pictures are drawn in tiles, which bounds the multisampled attachments and the buffers.
const TILE: u32 = 4096;
/// While one tile is read, this many more are queued on the GPU.
const AHEAD: usize = 2;
/// This many pictures are drawn into again once the caller drops them, as new memory is slow to get.
const KEPT: usize = 6;

/// A target in memory.
#[derive(Debug)]
pub struct Offscreen {
    gpu: Gpu,
    size: [u32; 2],
    format: Format,
    headroom: f32,
    quality: Quality,
    tile: wgpu::TextureView,
    idle: Vec<Readback>,
}

impl Offscreen {
    /// Tone-mapped 8-bit sRGB, as a window shows it.
    pub fn srgb(gpu: &Gpu, size: [u32; 2]) -> Result<Self, GpuError> {
        Self::new(gpu, size, Format::Rgba8, Target::new(wgpu::TextureFormat::Rgba8UnormSrgb))
    }

    /// Half floats as an HDR display with this headroom is given them. Infinity is linear light.
    pub fn float(gpu: &Gpu, size: [u32; 2], headroom: f32) -> Result<Self, GpuError> {
        Self::new(
            gpu,
            size,
            Format::RgbaHalf,
            Target { headroom, ..Target::new(wgpu::TextureFormat::Rgba16Float) },
        )
    }

    fn new(gpu: &Gpu, size: [u32; 2], format: Format, target: Target) -> Result<Self, GpuError> {
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if !size.iter().all(|side| (1..=limit).contains(side)) {
            return Err(GpuError::Size { size, limit });
        }
        let tile_size = size.map(|side| side.div_ceil(side.div_ceil(TILE)));
        let tile = pipeline::attachment(
            &gpu.device,
            "offscreen",
            tile_size,
            target.color,
            1,
            wgpu::TextureUsages::COPY_SRC,
        );
        Ok(Self {
            gpu: gpu.clone(),
            size,
            format,
            headroom: target.headroom,
            quality: Quality::Refined,
            tile,
            idle: Vec::new(),
        })
    }

    /// The same target, drawn at another quality. It starts as [`Quality::Refined`].
    pub fn with_quality(self, quality: Quality) -> Self {
        Self { quality, ..self }
    }

    /// Draws one view.
    pub fn render(&mut self, renderer: &mut Renderer, view: &View) -> Result<Picture, GpuError> {
        let mut frames = self.frames(renderer, [*view]);
        frames.next().unwrap_or_else(|| Err(GpuError::Failed("no frame was drawn".into())))
    }

    /// Draws views in turn. The GPU works ahead while each picture is read back and used.
    pub fn frames<'a>(
        &'a mut self,
        renderer: &'a mut Renderer,
        views: impl IntoIterator<Item = View, IntoIter: 'a>,
    ) -> impl Iterator<Item = Result<Picture, GpuError>> + 'a {
        let ([width, height], tile) =
            (self.size.map(|side| side as usize), self.tile.texture().size());
        let columns = move |y| (0..width).step_by(tile.width as usize).map(move |x| [x, y]);
        let offsets: Vec<[usize; 2]> =
            (0..height).step_by(tile.height as usize).flat_map(columns).collect();
        let tiles_per_frame = offsets.len();
        let mut tiles = views
            .into_iter()
            .flat_map(move |view| offsets.clone().into_iter().map(move |offset| (view, offset)));
        let (mut queued, mut kept) = (VecDeque::new(), Vec::<Picture>::new());

        let mut next_frame = move || -> Result<Option<Picture>, GpuError> {
            let mut picture = None;
            let mut spare =
                kept.iter().position(|old| !old.is_shared()).map(|index| kept.swap_remove(index));
            for _ in 0..tiles_per_frame {
                for (view, offset) in tiles.by_ref().take(AHEAD + 1 - queued.len()) {
                    queued.push_back((self.submit(renderer, &view, offset)?, offset));
                }
                let Some((mut readback, offset)) = queued.pop_front() else { break };
                let picture = picture.get_or_insert_with(|| {
                    spare.take().unwrap_or_else(|| Picture::zeroed(width, height, self.format))
                });
                readback.finish(&self.gpu, picture, offset, tile.width as usize)?;
                self.idle.push(readback);
            }
            if kept.len() < KEPT {
                kept.extend(picture.clone());
            }
            Ok(picture)
        };
        std::iter::from_fn(move || next_frame().transpose())
    }

    fn submit(
        &mut self,
        renderer: &mut Renderer,
        view: &View,
        [x, y]: [usize; 2],
    ) -> Result<Readback, GpuError> {
        if view.shows_objects() {
            self.gpu.check_objects()?;
        }
        let (device, texture) = (&self.gpu.device, self.tile.texture());
        let mut encoder = device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("offscreen") });
        let size_px = Vec2::from(self.size.map(|side| side as f32));
        let frame = Frame {
            view: &self.tile,
            format: texture.format(),
            quality: self.quality,
            headroom: self.headroom,
            size_px,
            offset_px: Vec2::new(x as f32, y as f32),
        };
        renderer.draw(&mut encoder, frame, view)?;
        let create = || {
            Readback::new(
                device,
                texture.width() as usize * self.format.bytes(),
                texture.height() as usize,
            )
        };
        let mut readback = self.idle.pop().unwrap_or_else(create);
        readback.start(&self.gpu.queue, encoder, texture);
        Ok(readback)
    }
}
