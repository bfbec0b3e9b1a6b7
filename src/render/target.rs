//! What a pass draws into, and how light becomes its values.

use wgpu::TextureFormat;

use crate::camera::DepthDirection;
use crate::color::{Tone, ToneCurve};

/// The attachments of the pass that a sky is drawn in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// The colour format. One that is neither sRGB nor float is given sRGB values.
    pub color: TextureFormat,
    /// The depth format and direction, if the pass has a depth buffer.
    pub depth: Option<(TextureFormat, DepthDirection)>,
    /// Samples per pixel.
    pub samples: u32,
    /// The brightest value that will be shown: 1 on an ordinary display, and more on an HDR one.
    /// Infinity leaves the light linear, with no tone curve.
    pub headroom: f32,
}

impl Target {
    /// One sample and no depth. A float format gets linear light, and any other is tone-mapped.
    pub fn new(color: TextureFormat) -> Self {
        Self {
            color,
            depth: None,
            samples: 1,
            headroom: if is_float(color) { f32::INFINITY } else { 1.0 },
        }
    }

    /// The same with a depth buffer.
    pub fn with_depth(self, format: TextureFormat, direction: DepthDirection) -> Self {
        Self { depth: Some((format, direction)), ..self }
    }

    /// The same with multisampling.
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// Passes what is nearer than the depth buffer, or with `or_equal` also what is as near.
    pub(crate) fn depth_test(&self, or_equal: bool) -> wgpu::CompareFunction {
        match (self.depth.map(|depth| depth.1).unwrap_or_default(), or_equal) {
            (DepthDirection::Reversed, false) => wgpu::CompareFunction::Greater,
            (DepthDirection::Reversed, true) => wgpu::CompareFunction::GreaterEqual,
            (DepthDirection::Standard, false) => wgpu::CompareFunction::Less,
            (DepthDirection::Standard, true) => wgpu::CompareFunction::LessEqual,
        }
    }

    /// The override constants of `wgsl/display.wgsl`.
    pub fn display_constants(&self, curve: ToneCurve, is_hdr: bool) -> [(&'static str, u32); 2] {
        let curve = if is_hdr && self.headroom.is_finite() { curve } else { ToneCurve::Clip };
        [
            ("CURVE", curve as u32),
            ("ENCODE_SRGB", u32::from(!self.color.has_srgb_suffix() && !is_float(self.color))),
        ]
    }

    pub(crate) fn display(&self, tone: Tone) -> Display {
        let (gain, headroom) = (tone.gain(), self.headroom.clamp(1.0, 1e4));
        Display { gain, headroom, gain_over_headroom: gain / headroom, pad: 0.0 }
    }
}

fn is_float(format: TextureFormat) -> bool {
    matches!(
        format,
        TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat
    )
}

super::shaders::uniform! {
    pub(crate) struct Display {
        gain: f32,
        headroom: f32,
        gain_over_headroom: f32,
        pad: f32,
    }
}

/// A texture to draw into.
pub(super) fn attachment(
    device: &wgpu::Device,
    label: &str,
    [width, height]: [u32; 2],
    format: TextureFormat,
    sample_count: u32,
    also: wgpu::TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | also,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    texture.create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}
