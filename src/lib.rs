//! A skybox renderer on wgpu, and the tools round it: open any sky, repair it, convert it, and
//! light a scene with it.
//!
//! # A sky in your own pass
//!
//! ```
//! use welkin::camera::DepthDirection;
//! use welkin::glam::Mat4;
//! use welkin::{Sky, SkyStyle, Skybox, Target, wgpu};
//!
//! fn set_up(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Skybox, welkin::LoadError> {
//!     let target = Target::new(wgpu::TextureFormat::Bgra8UnormSrgb)
//!         .with_depth(wgpu::TextureFormat::Depth32Float, DepthDirection::Reversed)
//!         .with_samples(4);
//!     Ok(Skybox::new(device, queue, &Sky::open("sky.hdr")?, target))
//! }
//!
//! fn each_frame(skybox: &mut Skybox, pass: &mut wgpu::RenderPass, view: Mat4, projection: Mat4) {
//!     skybox.prepare(view, projection, &SkyStyle::default());
//!     skybox.draw(pass); // after your opaque objects
//! }
//! ```
//!
//! # A picture with no window
//!
//! ```
//! use welkin::{Cubemap, Format, Gpu, Offscreen, Renderer, SkyTexture, View};
//!
//! let gpu = Gpu::headless()?;
//! let sky = Cubemap::from_fn(64, Format::Rgb8, |toward| toward.abs().extend(1.0))?.into();
//! let mut renderer = Renderer::new(SkyTexture::new(&gpu.device, &gpu.queue, &sky));
//! let picture = Offscreen::srgb(&gpu, [320, 180])?.render(&mut renderer, &View::default())?;
//! assert_eq!(picture.bytes().len(), 320 * 180 * 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The world is right-handed with +Y up, and a camera at yaw 0 looks down -Z at the `pz` face.
//!
//! # Features
//!
//! The default features build the `welkin` program, so a library user turns them off and picks from these.
//!
//! | Feature | What it adds |
//! |---|---|
//! | (none) | [`Sky`], and the ways to [`adjust`], [`bake`], [`diff`] and [`generate`] one |
//! | `gpu` | [`Skybox`] and [`Renderer`], on your own wgpu device. It compiles no codec |
//! | `backends` | `gpu`, with wgpu's Metal, Vulkan, DirectX 12 and GL backends |
//! | `formats` | Reading and writing files, in [`io`]. It compiles no wgpu |
//! | `astc` | Writing ASTC. It needs a C++ compiler |

#![deny(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(
    not(all(feature = "formats", feature = "gpu")),
    allow(
        dead_code,
        unused_imports,
        reason = "loading and drawing use the rest of the sky's code"
    )
)]

// Each group imports only from those above it.
pub mod camera;
pub mod color;
pub mod cube;
pub mod geometry;
mod named;
pub mod progress;

pub mod adjust;
pub mod bake;
pub mod diff;
pub mod generate;
pub mod picture;
pub mod scene;
pub mod sky;
pub mod view;

#[cfg(feature = "formats")]
pub mod io;

#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "gpu")]
pub mod render;

pub use glam;
#[cfg(feature = "gpu")]
pub use gpu::{Gpu, GpuError, LightingTextures, SkyTexture};
#[cfg(feature = "formats")]
pub use io::LoadError;
pub use named::Named;
pub use picture::{Format, Picture};
pub use progress::Progress;
#[cfg(feature = "gpu")]
pub use render::{Offscreen, Renderer, Skybox, Target};
pub use sky::{Cubemap, Sky, SkyLevels};
pub use view::{Mode, SkyStyle, View};
#[cfg(feature = "gpu")]
pub use wgpu;
