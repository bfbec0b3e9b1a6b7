//! A bake on the GPU.

use super::upload;
use crate::Named;
use crate::bake::{Maps, brdf_table};
use crate::cube::Face;
use crate::picture::Format;
use crate::sky::Sky;

/// The three textures of image-based lighting, all `Rgba16Float`. Look the cubes up with (x, y, -z).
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
    /// Uploads either of a bake's sets of maps.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, maps: &Maps) -> Self {
        let cube = |label, sky: &Sky| {
            let half = sky.stored_as(Format::RgbaHalf);
            let view = upload::create_cube(device, label, half.levels());
            upload::write_cube(queue, &view, half.levels(), Face::ALL);
            view
        };
        let brdf = upload::upload_flat(device, queue, "BRDF table", brdf_table());
        Self {
            specular: cube("specular light", &maps.specular),
            diffuse: cube("diffuse light", &maps.diffuse.clone().into()),
            brdf,
        }
    }
}
