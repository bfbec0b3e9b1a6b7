//! The ground that catches shadows and lets the sky show through.

use glam::Vec4;

use super::{Pipeline, Shader, Target};
use crate::geometry::Shape;
use crate::scene::Scene;

pub(super) const VERTICES: u32 = 6;
pub(super) const MOST_OCCLUDERS: usize = 16;

pub(super) fn pipeline(target: &Target, display: &[(&'static str, u32)]) -> Pipeline {
    let multiply = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Dst,
        dst_factor: wgpu::BlendFactor::Zero,
        operation: wgpu::BlendOperation::Add,
    };
    Pipeline {
        constants: display.into(),
        blend: Some(wgpu::BlendState { color: multiply, alpha: multiply }),
        depth_write: false,
        ..Pipeline::opaque(Shader::Ground, target)
    }
}

/// Spheres that hide about as much sky from the ground as the objects do, and how many there are.
pub(super) fn occluders(scene: &Scene) -> ([Vec4; MOST_OCCLUDERS], u32) {
    let mut spheres = [Vec4::ZERO; MOST_OCCLUDERS];
    for (sphere, object) in spheres.iter_mut().zip(&scene.objects) {
        let bulk = match object.shape {
            Shape::Ball => 1.0,
            Shape::Block => 0.85,
            Shape::Ring => 0.7,
        };
        *sphere = object.translation.extend(bulk * object.scale.element_product().abs().cbrt());
    }
    (spheres, scene.objects.len().min(MOST_OCCLUDERS) as u32)
}
