//! What a pass draws into, and how light becomes its values.

use glam::{Mat3A, Vec3};
use wgpu::TextureFormat;

use crate::camera::DepthDirection;
use crate::color::ToneCurve;
use crate::gpu::pipeline::Pipeline;
use crate::gpu::{Shader, Values};
use crate::view::SkyStyle;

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
    pub(super) fn depth_test(&self, or_equal: bool) -> wgpu::CompareFunction {
        match (self.depth.map(|depth| depth.1).unwrap_or_default(), or_equal) {
            (DepthDirection::Reversed, false) => wgpu::CompareFunction::Greater,
            (DepthDirection::Reversed, true) => wgpu::CompareFunction::GreaterEqual,
            (DepthDirection::Standard, false) => wgpu::CompareFunction::Less,
            (DepthDirection::Standard, true) => wgpu::CompareFunction::LessEqual,
        }
    }

    /// Opaque, back-face culled triangles that test and write depth if there is any, with the
    /// override constants of `wgsl/display.wgsl`.
    pub(super) fn pipeline(&self, shader: Shader, style: &SkyStyle, values: Values) -> Pipeline {
        let has_curve = values.is_hdr && self.headroom.is_finite();
        let curve = if has_curve { style.tone.curve } else { ToneCurve::Clip };
        let encodes = !self.color.has_srgb_suffix() && !is_float(self.color);
        Pipeline {
            constants: vec![("CURVE", curve as u32), ("ENCODE_SRGB", encodes.into())],
            cull: Some(wgpu::Face::Back),
            depth: self.depth.map(|depth| depth.0),
            depth_test: self.depth_test(false),
            depth_write: true,
            samples: self.samples,
            ..Pipeline::new(shader, self.color)
        }
    }

    pub(super) fn display(&self, style: &SkyStyle, values: Values) -> Display {
        const KNEE: f32 = ToneCurve::KNEE;
        let (gain, headroom) = (style.tone.gain(), self.headroom.clamp(1.0, f32::MAX));
        let brightest_white = (style.white_balance * Vec3::ONE).max_element();
        let peak = (values.peak * brightest_white * gain / headroom).max(1.0);
        Display {
            light_from_texel: (style.white_balance * (gain * values.scale)).into(),
            backdrop: style.backdrop,
            headroom,
            per_headroom: headroom.recip(),
            bend: 1.0 / (1.0 - KNEE) - 1.0 / (peak - KNEE),
            filmic_gain: 1.0 + ToneCurve::FILMIC_MIDDLE / (peak * peak.sqrt()),
            neutral_share: peak.recip(),
        }
    }
}

fn is_float(format: TextureFormat) -> bool {
    matches!(
        format,
        TextureFormat::Rgba16Float | TextureFormat::Rgba32Float | TextureFormat::Rg11b10Ufloat
    )
}

crate::gpu::shaders::uniform! {
    pub(super) struct Display {
        light_from_texel: Mat3A,
        backdrop: Vec3,
        headroom: f32,
        per_headroom: f32,
        bend: f32,
        filmic_gain: f32,
        neutral_share: f32,
    }
}
