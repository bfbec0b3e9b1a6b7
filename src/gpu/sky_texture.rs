//! A sky on the GPU, in whichever of its two forms have been asked for.

use std::sync::{Arc, OnceLock};

use super::{StripLayout, upload};
use crate::sky::{Cubemap, SkyLevels};
use crate::view::Mode;

/// A sky's cube texture and strip texture, each uploaded on first use. Clones share them.
#[derive(Clone, Debug)]
pub struct SkyTexture {
    device: wgpu::Device,
    queue: wgpu::Queue,
    levels: SkyLevels,
    cube: Arc<OnceLock<wgpu::TextureView>>,
    strip: Arc<OnceLock<(wgpu::TextureView, StripLayout)>>,
}

impl SkyTexture {
    /// Takes a `&Sky`, or its [`SkyLevels`] if they were made on another thread.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, sky: impl Into<SkyLevels>) -> Self {
        let (cube, strip) = Default::default();
        Self { device: device.clone(), queue: queue.clone(), levels: sky.into(), cube, strip }
    }

    /// The texels that it was made from.
    pub fn levels(&self) -> &SkyLevels {
        &self.levels
    }

    pub(crate) fn device(&self) -> &wgpu::Device {
        &self.device
    }

    pub(crate) fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The cube texture, with all its mip levels. Look it up with (x, y, -z).
    pub fn cube(&self) -> &wgpu::TextureView {
        self.cube.get_or_init(|| {
            let (view, levels) = self.largest_that_fits(|levels, limit| {
                (levels[0].size() <= limit)
                    .then(|| upload::create_cube(&self.device, "sky cube", levels))
            });
            upload::write_cube(&self.queue, &view, levels, &self.levels.filled_faces());
            view
        })
    }

    /// The strip texture, and where its faces lie.
    pub fn strip(&self) -> &(wgpu::TextureView, StripLayout) {
        self.strip.get_or_init(|| {
            let ((view, layout), levels) = self.largest_that_fits(|levels, limit| {
                let layout = StripLayout::new(levels[0].size(), limit)?;
                let [width, height] = layout.size();
                Some((
                    upload::create(
                        &self.device,
                        "sky strip",
                        [width, height, 1],
                        1,
                        levels[0].format(),
                    ),
                    layout,
                ))
            });
            layout.write(&self.queue, &view, levels, &self.levels.filled_faces());
            (view, layout)
        })
    }

    /// Uploads the texture for `mode` if it is not there yet, and returns its face edge. That is
    /// less than the sky's if the adapter cannot hold it.
    pub fn upload(&self, mode: Mode) -> usize {
        match mode {
            Mode::Cube => self.cube().texture().width() as usize,
            Mode::Strip => self.strip().1.face_size,
        }
    }

    /// A line for the user, if `mode` has to show the sky smaller than it is.
    pub fn shrink_note(&self, mode: Mode) -> Option<String> {
        let (full, shown) = (self.levels.levels()[0].size(), self.upload(mode));
        (shown < full).then(|| format!("faces of {full} are too large for this adapter in {mode} mode, so they are shown at {shown}"))
    }

    /// Drops the largest levels until `create` has a texture that is within the limit and memory.
    fn largest_that_fits<T>(
        &self,
        create: impl Fn(&[Cubemap], usize) -> Option<T>,
    ) -> (T, &[Cubemap]) {
        let limit = self.device.limits().max_texture_dimension_2d as usize;
        let all = self.levels.levels();
        let attempt = |first: usize| {
            // One scope hears of the memory, and the other of the view of the texture that never was.
            let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory]
                .map(|filter| self.device.push_error_scope(filter));
            let created = create(&all[first..], limit);
            let failures = scopes
                .into_iter()
                .rev()
                .filter_map(|scope| pollster::block_on(scope.pop()))
                .count();
            created
                .filter(|_| failures == 0 || first + 1 == all.len())
                .map(|created| (created, &all[first..]))
        };
        (0..all.len())
            .find_map(attempt)
            .expect("faces of one texel are within every adapter's limit")
    }
}
