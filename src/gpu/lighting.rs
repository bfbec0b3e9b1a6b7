//! A bake on the GPU.

use glam::Mat3;

use super::upload;
use crate::bake::{Maps, brdf_table};
use crate::picture::Format;
use crate::sky::Sky;

/// The three textures of image-based lighting. Look the cubes up with (x, y, -z).
#[derive(Clone, Debug)]
pub struct LightingTextures {
    /// A cube. Sample it at the level `roughness * (levels - 1)`.
    pub specular: wgpu::TextureView,
    /// A cube of irradiance over pi.
    pub diffuse: wgpu::TextureView,
    /// The 2D table of [`brdf_table`].
    pub brdf: wgpu::TextureView,
}

impl LightingTextures {
    /// Uploads either of a bake's sets of maps, so that their texels are the sky's light.
    ///
    /// The textures are `Rgba16Float`, unless half floats cannot hold the light: [`Maps::scale`] is
    /// then not 1. Such cubes are `Rgba32Float` if the device has `FLOAT32_FILTERABLE`. If it has
    /// not, use [`LightingTextures::scaled`], or the light that does not fit is lost.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, maps: &Maps) -> Self {
        let has_floats = device.features().contains(wgpu::Features::FLOAT32_FILTERABLE);
        let format = match (maps.scale() == 1.0, has_floats) {
            (true, _) => Format::RgbaHalf,
            (false, true) => Format::RgbaFloat,
            (false, false) => {
                log::warn!("half floats cannot hold this light; use LightingTextures::scaled");
                Format::RgbaHalf
            }
        };
        Self::upload(device, queue, maps, |sky| sky.stored_as(format))
    }

    /// Uploads the maps as `Rgba16Float` on any device. Their texels times `scale` are the sky's
    /// light, and [`Maps::scale`] gives the scale that fits.
    pub fn scaled(device: &wgpu::Device, queue: &wgpu::Queue, maps: &Maps, scale: f32) -> Self {
        Self::upload(device, queue, maps, |sky| {
            sky.recolored(Format::RgbFloat, Mat3::IDENTITY / scale).stored_as(Format::RgbaHalf)
        })
    }

    fn upload(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        maps: &Maps,
        stored: impl Fn(&Sky) -> Sky,
    ) -> Self {
        let cube = |label, sky| upload::upload_cube(device, queue, label, stored(sky).levels());
        let (diffuse, table) = (maps.diffuse.clone().into(), std::slice::from_ref(brdf_table()));
        let table_format = wgpu::TextureFormat::Rgba16Float;
        Self {
            specular: cube("specular light", &maps.specular),
            diffuse: cube("diffuse light", &diffuse),
            brdf: upload::upload_flat(device, queue, "BRDF table", table, table_format),
        }
    }
}
