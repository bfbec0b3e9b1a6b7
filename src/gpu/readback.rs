//! Copying a drawn texture back to memory.

use rayon::prelude::*;

use super::{Gpu, GpuError};
use crate::picture::Picture;

/// A buffer that one texture at a time is copied into.
#[derive(Debug)]
pub(crate) struct Readback {
    buffer: wgpu::Buffer,
    pitch: usize,
    pending: Option<wgpu::SubmissionIndex>,
}

impl Readback {
    pub fn new(device: &wgpu::Device, row_bytes: usize, rows: usize) -> Self {
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: (pitch * rows) as u64,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        Self { buffer, pitch, pending: None }
    }

    /// Submits `encoder` with a copy of `texture` at its end, and returns without waiting.
    pub fn start(
        &mut self,
        queue: &wgpu::Queue,
        mut encoder: wgpu::CommandEncoder,
        texture: &wgpu::Texture,
    ) {
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(self.pitch as u32),
            rows_per_image: None,
        };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &self.buffer, layout },
            texture.size(),
        );
        // A failure shows when the range is read.
        encoder.map_buffer_on_submit(&self.buffer, wgpu::MapMode::Read, .., |_| {});
        self.pending = queue.submit([encoder.finish()]);
    }

    /// Waits for the copy, and puts as much of it as fits into `picture` at (x, y).
    pub fn finish(
        &mut self,
        gpu: &Gpu,
        picture: &mut Picture,
        [x, y]: [usize; 2],
        width: usize,
    ) -> Result<(), GpuError> {
        let failed = |cause: &dyn std::error::Error| GpuError::Failed(cause.to_string());
        gpu.check()?;
        let wait = wgpu::PollType::Wait { submission_index: self.pending.take(), timeout: None };
        gpu.device.poll(wait).map_err(|cause| failed(&cause))?;
        let mapped = self.buffer.get_mapped_range(..).map_err(|cause| failed(&cause))?;
        let texel = picture.format().bytes();
        let length = width.min(picture.width() - x) * texel;
        let rows = picture.par_rows_mut().skip(y).zip(mapped.par_chunks(self.pitch));
        rows.for_each(|((_, to), from)| to[x * texel..][..length].copy_from_slice(&from[..length]));
        drop(mapped);
        self.buffer.unmap();
        gpu.check()
    }
}
