//! The place that a renderer draws to, and how much care it takes.

use glam::{Mat4, Vec2};

use super::Target;
use crate::camera::ndc_from_screen;

/// How much work goes into a lit scene. A sky alone is the same at either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// For a picture that moves. Mirrors get one ray, and rough surfaces an estimate.
    #[default]
    Draft,
    /// For one that rests. Each pixel of an object gathers its light with rays, and edges
    /// and shadows are smoothed. One such frame is the whole of the refinement.
    Refined,
}

impl Quality {
    /// The shadow map's taps each way.
    pub(super) fn shadow_taps(self) -> u32 {
        match self {
            Self::Draft => 1,
            Self::Refined => 4,
        }
    }
}

/// The place that a frame is drawn to.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// A single-sampled attachment.
    pub view: &'a wgpu::TextureView,
    /// The view's format, which may be the sRGB form of its texture's.
    pub format: wgpu::TextureFormat,
    /// As [`Target::headroom`].
    pub headroom: f32,
    /// How much work goes into a lit scene.
    pub quality: Quality,
    /// The size of the whole picture, of which `view` may be one tile.
    pub size_px: Vec2,
    /// Where the tile's top left is in that picture.
    pub offset_px: Vec2,
}

impl<'a> Frame<'a> {
    /// A draft that fills `view`, with the headroom that [`Target::new`] gives its format.
    pub fn new(view: &'a wgpu::TextureView, format: wgpu::TextureFormat) -> Self {
        Self {
            view,
            format,
            headroom: Target::new(format).headroom,
            quality: Quality::default(),
            size_px: size_of_view(view),
            offset_px: Vec2::ZERO,
        }
    }

    /// Magnifies the tile's part of clip space to the whole.
    pub(super) fn tile_from_clip(&self) -> Mat4 {
        let tile = size_of_view(self.view);
        let centre = ndc_from_screen(self.offset_px + tile / 2.0, self.size_px);
        Mat4::from_scale((self.size_px / tile).extend(1.0))
            * Mat4::from_translation(-centre.extend(0.0))
    }
}

fn size_of_view(view: &wgpu::TextureView) -> Vec2 {
    Vec2::new(view.texture().width() as f32, view.texture().height() as f32)
}
