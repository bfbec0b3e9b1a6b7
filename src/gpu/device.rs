//! Opening a device, and hearing of its failures without a panic.

use std::sync::{Arc, Mutex, PoisonError};

use crate::camera::LensError;

/// Why the GPU could not do its work.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GpuError {
    /// No backend found an adapter.
    #[error("no graphics adapter was found")]
    NoAdapter,
    /// The device stopped, as when its driver restarts.
    #[error("the graphics device was lost: {0}")]
    Lost(String),
    /// The device refused something.
    #[error("the graphics device failed: {0}")]
    Failed(String),
    /// A picture is empty, or larger than the adapter draws.
    #[error("cannot draw {} by {} pixels: this adapter's sides run from 1 to {limit}", size[0], size[1])]
    Size {
        /// The width and height asked for.
        size: [u32; 2],
        /// The adapter's limit.
        limit: u32,
    },
    /// The adapter can draw skies, but not lit objects.
    #[error("objects cannot be drawn through NVIDIA's OpenGL")]
    NoObjects,
    /// A texture that was given as a sky is not six square layers that can be sampled.
    #[error("a sky's texture must have six square layers, and allow sampling")]
    NotACube,
    /// The view has an impossible lens.
    #[error(transparent)]
    Lens(#[from] LensError),
}

/// A device with its adapter's full limits. Programs that have their own device need none of this.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The adapter that was chosen.
    pub adapter: wgpu::Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    failure: Arc<Mutex<Option<GpuError>>>,
}

impl Gpu {
    /// The features that welkin uses where a device has them. It needs none.
    pub const USEFUL_FEATURES: wgpu::Features = wgpu::Features::TEXTURE_COMPRESSION_BC
        .union(wgpu::Features::TEXTURE_COMPRESSION_ETC2)
        .union(wgpu::Features::TEXTURE_COMPRESSION_ASTC)
        .union(wgpu::Features::TEXTURE_COMPRESSION_ASTC_HDR)
        .union(wgpu::Features::FLOAT32_FILTERABLE);

    /// A device with no display, on the backend that `WGPU_BACKEND` names or else the best one.
    pub fn headless() -> Result<Self, GpuError> {
        Self::first_of(Self::on)
    }

    /// A device with no display, on one of `backends`.
    pub fn on(backends: wgpu::Backends) -> Result<Self, GpuError> {
        Self::open(&Self::instance(backends, None), None)
    }

    /// Tries `open` on the native backends and then on GL, which is slow to start and less exact.
    pub fn first_of<T>(
        mut open: impl FnMut(wgpu::Backends) -> Result<T, GpuError>,
    ) -> Result<T, GpuError> {
        match wgpu::Backends::from_env() {
            Some(named) => open(named),
            None => open(wgpu::Backends::PRIMARY).or_else(|_| open(wgpu::Backends::GL)),
        }
    }

    /// An instance. GL needs the `display` to present to a window.
    pub fn instance(
        backends: wgpu::Backends,
        display: Option<Box<dyn wgpu::wgt::WgpuHasDisplayHandle>>,
    ) -> wgpu::Instance {
        let from_env = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        // Nothing here draws indirectly, and the check needs compute shaders, which some GLs lack.
        let flags = from_env.flags - wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;
        wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, display, ..from_env })
    }

    /// A device that can present to `surface`, if there is one.
    pub fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
    ) -> Result<Self, GpuError> {
        let adapter =
            pollster::block_on(
                instance.request_adapter(&wgpu::RequestAdapterOptions {
                    power_preference: wgpu::PowerPreference::from_env()
                        .unwrap_or(wgpu::PowerPreference::HighPerformance),
                    compatible_surface: surface,
                    ..Default::default()
                }),
            )
            .map_err(|_| GpuError::NoAdapter)?;
        log::info!("using {} on {}", adapter.get_info().name, adapter.get_info().backend);
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("welkin"),
            required_features: adapter.features() & Self::USEFUL_FEATURES,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))
        .map_err(|cause| GpuError::Failed(cause.to_string()))?;

        let failure = Arc::new(Mutex::new(None));
        let (errors, losses) = (Arc::clone(&failure), Arc::clone(&failure));
        device.on_uncaptured_error(Arc::new(move |error| {
            errors
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .get_or_insert(GpuError::Failed(error.to_string()));
        }));
        device.set_device_lost_callback(move |_, message| {
            *losses.lock().unwrap_or_else(PoisonError::into_inner) = Some(GpuError::Lost(message));
        });
        Ok(Self { adapter, device, queue, failure })
    }

    /// Whether lit objects can be drawn. NVIDIA's GL offers compute shaders with GLSL 330. wgpu 31
    /// takes that to mean explicit bindings, and so leaves every texture of a shader on one unit.
    pub fn check_objects(&self) -> Result<(), GpuError> {
        let info = self.adapter.get_info();
        let is_affected = info.backend == wgpu::Backend::Gl
            && info.driver_info.starts_with("3.")
            && info.driver_info.contains("NVIDIA");
        if is_affected { Err(GpuError::NoObjects) } else { Ok(()) }
    }

    /// The first failure since the last call, if there was one.
    pub fn check(&self) -> Result<(), GpuError> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}
