//! The device, and getting texels to it and back.

mod device;
mod lighting;
mod readback;
mod sky_texture;
mod strip;
mod upload;

pub use device::{Gpu, GpuError};
pub use lighting::LightingTextures;
pub(crate) use readback::Readback;
pub use sky_texture::SkyTexture;
pub use strip::StripLayout;
pub(crate) use upload::upload_flat;
