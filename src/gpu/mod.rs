//! The device, and getting texels to it and back.

mod device;
mod lighting;
pub(crate) mod pipeline;
mod readback;
pub(crate) mod shaders;
mod sky_texture;
mod strip;
pub(crate) mod upload;

pub use device::{Gpu, GpuError};
pub use lighting::LightingTextures;
pub(crate) use readback::Readback;
pub(crate) use shaders::Shader;
pub use sky_texture::SkyTexture;
pub(crate) use sky_texture::Values;
pub(crate) use strip::SQUARE;
pub use strip::StripLayout;
