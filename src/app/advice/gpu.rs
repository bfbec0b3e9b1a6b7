//! Advice on the graphics device.

use std::error::Error;

use welkin::{GpuError, Mode, SkyTexture};

const DRIVER: &str =
    "install a Vulkan or OpenGL driver (on Debian, mesa-vulkan-drivers works without a GPU)";

/// The way out of one error of a chain.
pub fn advise(error: &(dyn Error + 'static)) -> Option<String> {
    match error.downcast_ref()? {
        GpuError::NoAdapter => Some(match std::env::var("WGPU_BACKEND") {
            Ok(backend) => format!(
                "unset WGPU_BACKEND={backend}, or name metal, vulkan, dx12 or gl. Otherwise {DRIVER}"
            ),
            Err(_) => DRIVER.into(),
        }),
        GpuError::NoObjects => Some("use Vulkan (WGPU_BACKEND=vulkan), or --scene none".into()),
        _ => None,
    }
}

/// A line for the user, if `mode` has to show the sky smaller than it is.
pub fn shrink_note(texture: &SkyTexture, mode: Mode) -> Option<String> {
    let (full, shown) = (texture.face_size(), texture.upload(mode));
    (shown < full).then(|| {
        format!("faces of {full} are too large for this adapter in {mode} mode, so they are shown at {shown}")
    })
}
