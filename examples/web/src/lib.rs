//! A sky on a canvas, through WebGPU or else WebGL2. `index.html` handles the input.

use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use welkin::camera::Heading;
use welkin::render::Frame;
use welkin::{Cubemap, Format, Mode, Named, Renderer, Sky, SkyLevels, SkyTexture, View};

#[wasm_bindgen]
pub struct Page {
    canvas: HtmlCanvasElement,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    view: View,
}

#[wasm_bindgen]
impl Page {
    /// Takes over a canvas, and shows a sky that is coloured by direction.
    pub async fn open(canvas: HtmlCanvasElement) -> Result<Page, JsError> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas.clone()))?;
        let options =
            wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & welkin::Gpu::USEFUL_FEATURES,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await?;
        let configuration = surface.get_default_config(&adapter, 1, 1);
        let configuration = configuration.ok_or(JsError::new("the adapter cannot draw here"))?;

        let sky = Cubemap::from_fn(32, Format::Rgb8, |toward| (0.3 + 0.3 * toward).extend(1.0))?;
        let renderer = Renderer::new(SkyTexture::new(&device, &queue, &sky.into()));
        Ok(Self { canvas, surface, configuration, device, queue, renderer, view: View::default() })
    }

    /// `webgpu` or `gl`.
    pub fn backend(&self) -> String {
        self.device.adapter_info().backend.to_string()
    }

    /// Shows the sky that a file holds.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), JsError> {
        let levels = SkyLevels::new(&Sky::from_bytes(bytes)?);
        self.view.sky.tone.exposure_ev = levels.viewing_exposure_ev();
        self.renderer.set_sky(SkyTexture::new(&self.device, &self.queue, levels));
        Ok(())
    }

    /// Draws one frame. Angles are in degrees, and `level` holds one mip level.
    pub fn draw(
        &mut self,
        mode: &str,
        yaw: f32,
        pitch: f32,
        fov: f32,
        level: Option<f32>,
    ) -> Result<(), JsError> {
        self.view.sky.mode = Mode::from_name(mode).ok_or(JsError::new("unknown mode"))?;
        self.view.sky.level = level;
        self.view.pose.heading = Heading::new(yaw, pitch, 0.0);
        self.view.fov_deg = fov;

        let largest = self.device.limits().max_texture_dimension_2d;
        self.configuration.width = self.canvas.width().clamp(1, largest);
        self.configuration.height = self.canvas.height().clamp(1, largest);
        self.surface.configure(&self.device, &self.configuration);
        let wgpu::CurrentSurfaceTexture::Success(output) = self.surface.get_current_texture() else {
            return Err(JsError::new("the canvas is not ready"));
        };
        let target = output.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let frame = Frame::new(&target, self.configuration.format);
        self.renderer.draw(&mut encoder, frame, &self.view)?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(output);
        Ok(())
    }
}
