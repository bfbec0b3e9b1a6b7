//! A sky on the GPU, in whichever of its two forms have been asked for.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::{GpuError, StripLayout, pipeline, upload};
use crate::cube::Face;
use crate::sky::SkyLevels;
use crate::view::Mode;

/// The faces of a 16K panorama. Up to this size, an upload never waits for the GPU.
const LARGEST_UPLOADED_AT_ONCE: usize = 4096;

/// A sky's cube texture and strip texture, each made on first use. Clones share them.
#[derive(Clone, Debug)]
pub struct SkyTexture {
    device: wgpu::Device,
    queue: wgpu::Queue,
    face_size: usize,
    pub(crate) values: Values,
    shared: Arc<Shared>,
}

/// What a sky's texels mean. [`SkyLevels`] describes each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Values {
    pub scale: f32,
    pub peak: f32,
    pub is_hdr: bool,
    pub is_transparent: bool,
}

#[derive(Debug, Default)]
struct Shared {
    /// The texels in memory, until neither texture needs them.
    levels: Mutex<Option<SkyLevels>>,
    cube: OnceLock<Cube>,
    strip: OnceLock<(wgpu::TextureView, StripLayout)>,
}

#[derive(Debug)]
struct Cube {
    view: wgpu::TextureView,
    /// The small levels that a compressed file lacked, uncompressed. Without them it would alias.
    tail: Option<wgpu::TextureView>,
}

impl SkyTexture {
    /// Takes a `&Sky`, or its [`SkyLevels`] if they were made on another thread. It holds them
    /// until both textures are uploaded, or until [`SkyTexture::release_levels`].
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, sky: impl Into<SkyLevels>) -> Self {
        let levels: SkyLevels = sky.into();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            face_size: levels.levels()[0].size(),
            values: Values {
                scale: levels.scale(),
                peak: levels.peak(),
                is_hdr: levels.is_hdr(),
                is_transparent: levels.is_transparent(),
            },
            shared: Arc::new(Shared { levels: Mutex::new(Some(levels)), ..Shared::default() }),
        }
    }

    /// Takes a cube texture of your own, in any format that the device filters. Its texels are
    /// light, which is tone-mapped unless the format is an sRGB one. Cube mode shows what the
    /// texture holds at each draw, and strip mode shows a copy that is made on first use.
    pub fn from_cube(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        texture: &wgpu::Texture,
    ) -> Result<Self, GpuError> {
        let is_cube = texture.dimension() == wgpu::TextureDimension::D2
            && texture.depth_or_array_layers() == 6
            && texture.width() == texture.height();
        if !is_cube || !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
            return Err(GpuError::NotACube);
        }
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            label: Some("sky cube"),
            dimension: Some(wgpu::TextureViewDimension::Cube),
            ..Default::default()
        });
        let is_hdr = !texture.format().has_srgb_suffix();
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            face_size: texture.width() as usize,
            values: Values { scale: 1.0, peak: f32::INFINITY, is_hdr, is_transparent: false },
            shared: Arc::new(Shared {
                cube: Cube { view, tail: None }.into(),
                ..Shared::default()
            }),
        })
    }

    pub(crate) fn device(&self) -> &wgpu::Device {
        &self.device
    }

    pub(crate) fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The edge of the sky's faces.
    pub fn face_size(&self) -> usize {
        self.face_size
    }

    /// The power of two that the texels are to be multiplied by, to give the sky's light.
    pub fn scale(&self) -> f32 {
        self.values.scale
    }

    /// The cube texture. Look it up with (x, y, -z). It has every mip level, except that a sky
    /// that stays compressed has those of its file.
    pub fn cube(&self) -> &wgpu::TextureView {
        &self.whole_cube().view
    }

    /// The mip levels that follow those of [`SkyTexture::cube`], if it lacks some.
    pub(crate) fn tail(&self) -> Option<&wgpu::TextureView> {
        self.whole_cube().tail.as_ref()
    }

    /// The strip texture, and where its faces lie.
    pub fn strip(&self) -> &(wgpu::TextureView, StripLayout) {
        let strip = self.shared.strip.get_or_init(|| {
            let levels = self.levels().clone();
            levels.map_or_else(|| self.strip_from_cube(), |levels| self.upload_strip(&levels))
        });
        self.drop_spent_levels();
        strip
    }

    /// Makes the texture for `mode` if it is not there yet, and returns its face edge. That is
    /// less than [`SkyTexture::face_size`] if the adapter cannot hold the sky.
    pub fn upload(&self, mode: Mode) -> usize {
        match mode {
            Mode::Cube => self.cube().texture().width() as usize,
            Mode::Strip => self.strip().1.face_size,
        }
    }

    /// Uploads the cube and lets go of the texels in memory. A strip that is asked for later is
    /// copied from the cube on the GPU.
    pub fn release_levels(&self) {
        self.whole_cube();
        *self.levels() = None;
    }

    fn levels(&self) -> MutexGuard<'_, Option<SkyLevels>> {
        self.shared.levels.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn drop_spent_levels(&self) {
        if self.shared.cube.get().is_some() && self.shared.strip.get().is_some() {
            *self.levels() = None;
        }
    }

    fn whole_cube(&self) -> &Cube {
        let cube = self.shared.cube.get_or_init(|| {
            let levels = self.levels().clone().expect("the levels are kept until there is a cube");
            self.upload_blocks(&levels).unwrap_or_else(|| self.upload_cube(&levels))
        });
        self.drop_spent_levels();
        cube
    }

    fn upload_blocks(&self, levels: &SkyLevels) -> Option<Cube> {
        let (device, size) = (&self.device, self.face_size);
        let blocks = levels.blocks().filter(|_| size <= self.largest_side())?;
        let format = upload::block_format(device, blocks, size)?;
        let rest = levels.levels().get(blocks.levels.len()..)?;
        let view = upload::create(device, "sky cube", [size, size, 6], blocks.levels.len(), format);
        upload::write_blocks(&self.queue, &view, &blocks.levels);
        let tail = || upload::upload_cube(device, &self.queue, "sky cube's tail", rest);
        Some(Cube { view, tail: (!rest.is_empty()).then(tail) })
    }

    fn upload_cube(&self, levels: &SkyLevels) -> Cube {
        let (view, skipped) = self.largest_that_fits(self.face_size, |size, skipped| {
            let create =
                || upload::create_cube(&self.device, "sky cube", &levels.levels()[skipped..]);
            (size <= self.largest_side()).then(create)
        });
        let kept = &levels.levels()[skipped..];
        self.write_faces(levels, |faces| upload::write_cube(&self.queue, &view, kept, faces));
        Cube { view, tail: None }
    }

    fn upload_strip(&self, levels: &SkyLevels) -> (wgpu::TextureView, StripLayout) {
        let format = upload::texture_format(levels.levels()[0].format());
        let ((view, layout), skipped) = self.largest_that_fits(self.face_size, |size, _| {
            let layout = StripLayout::new(size, self.largest_side())?;
            let [width, height] = layout.size();
            Some((upload::create(&self.device, "sky strip", [width, height, 1], 1, format), layout))
        });
        let kept = &levels.levels()[skipped..];
        self.write_faces(levels, |faces| layout.write(&self.queue, &view, kept, faces));
        (view, layout)
    }

    /// Gives `write` the faces to upload. wgpu holds a copy of what is written until the GPU has
    /// taken it, so large faces go one at a time, and the sky is never in memory a third time.
    fn write_faces(&self, levels: &SkyLevels, write: impl Fn(&[Face])) {
        let faces = levels.filled_faces();
        if self.face_size <= LARGEST_UPLOADED_AT_ONCE {
            return write(&faces);
        }
        for face in faces {
            write(&[face]);
            self.queue.submit([]);
            // A lost device is reported by whatever draws next.
            let _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        }
    }

    fn strip_from_cube(&self) -> (wgpu::TextureView, StripLayout) {
        let (device, Cube { view: cube, tail }) = (&self.device, self.whole_cube());
        let format = if cube.texture().format().has_srgb_suffix() {
            wgpu::TextureFormat::Rgba8UnormSrgb
        } else {
            wgpu::TextureFormat::Rgba16Float
        };
        let ((view, layout), skipped) =
            self.largest_that_fits(self.upload(Mode::Cube), |size, _| {
                let layout = StripLayout::new(size, self.largest_side())?;
                let (size, usage) =
                    (layout.size().map(|side| side as u32), wgpu::TextureUsages::TEXTURE_BINDING);
                Some((pipeline::attachment(device, "sky strip", size, format, 1, usage), layout))
            });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = pipeline::color_pass(&mut encoder, "strip from cube", &view);
        layout.draw_levels(device, &mut pass, format, cube, 0..layout.levels(), skipped as isize);
        if let Some(tail) = tail {
            let first = cube.texture().mip_level_count() as isize - skipped as isize;
            let levels = first.max(0) as usize..layout.levels();
            layout.draw_levels(device, &mut pass, format, tail, levels, -first);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        (view, layout)
    }

    fn largest_side(&self) -> usize {
        self.device.limits().max_texture_dimension_2d as usize
    }

    /// Halves a face edge until `create` has a texture that is within the limit and memory.
    /// `create` is given the edge and the number of levels skipped, and the latter is returned too.
    fn largest_that_fits<T>(
        &self,
        size: usize,
        create: impl Fn(usize, usize) -> Option<T>,
    ) -> (T, usize) {
        let attempt = |skipped: usize| {
            let (created, has_failed) = self.watched(|| create(size >> skipped, skipped));
            created
                .filter(|_| !has_failed || size >> skipped == 1)
                .map(|created| (created, skipped))
        };
        (0..=size.ilog2() as usize)
            .find_map(attempt)
            .expect("faces of one texel are within every adapter's limit")
    }

    /// Does some work, and tells whether the device refused any of it.
    fn watched<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        // A browser answers only later, and its thread may not wait.
        if cfg!(target_family = "wasm") {
            return (work(), false);
        }
        // One scope hears of the memory, and the other of the view of the texture that never was.
        let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory]
            .map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let failures = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
        (result, failures.count() > 0)
    }
}
