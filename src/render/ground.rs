//! The ground that catches shadows and lets the sky show through.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::{Pipeline, Shader, Target};
use crate::geometry::Shape;
use crate::picture::{Format, Picture};
use crate::scene::{Object, Scene};

pub(super) const VERTICES: u32 = 6;
const OCCLUSION_SIZE: usize = 384;
/// An object that hides less of the sky than this is taken to hide none, so that its effect ends.
const FAINTEST: f32 = 0.02;
/// `GROUND_HALF_SIZE` in `wgsl/ground.wgsl`.
const HALF_SIZE: f32 = 40.0;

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

/// A sphere that hides about as much sky as an object does, with its height above the ground for y.
fn as_sphere(object: &Object, scene: &Scene) -> (Vec3, f32) {
    let bulk = match object.shape {
        Shape::Ball => 1.0,
        Shape::Block => 0.85,
        Shape::Ring => 0.7,
    };
    (
        object.translation - Vec3::Y * scene.ground_y.unwrap_or_default(),
        bulk * object.scale.element_product().abs().cbrt(),
    )
}

/// A sphere of radius r, at a height h and a distance d, hides h r² / d³ of the cosine-weighted sky.
fn reach((centre, radius): (Vec3, f32)) -> f32 {
    (centre.y.max(0.0) * radius * radius / FAINTEST).cbrt()
}

/// The least and greatest x and z that the objects darken. `blur` is the width of a penumbra.
pub(super) fn bounds(scene: &Scene, toward_sun: Option<Vec3>, blur: f32) -> Vec4 {
    let (mut least, mut most) = (Vec2::splat(HALF_SIZE), Vec2::splat(-HALF_SIZE));
    let mut include = |middle: Vec2, extent: Vec2| {
        (least, most) = (least.min(middle - extent), most.max(middle + extent))
    };
    for object in &scene.objects {
        let sphere @ (centre, _) = as_sphere(object, scene);
        include(centre.xz(), Vec2::splat(reach(sphere)));
        if let Some(sun) = toward_sun.filter(|sun| sun.y > 0.0) {
            // A sphere's shadow is an ellipse, stretched away from the sun.
            let slope = sun.xz() / sun.y;
            include(
                centre.xz() - slope * centre.y,
                (slope * slope + 1.0).sqrt() * (object.bounding_radius() + blur),
            );
        }
    }
    Vec4::from((least, most)).clamp(Vec4::splat(-HALF_SIZE), Vec4::splat(HALF_SIZE))
}

/// How much of the sky the objects hide from a square of ground round the origin, and its half-size.
pub(super) fn occlusion(scene: &Scene) -> (Picture, f32) {
    let spheres: Vec<(Vec3, f32)> =
        scene.objects.iter().map(|object| as_sphere(object, scene)).collect();
    let half_size = 1.02 * bounds(scene, None, 0.0).abs().max_element();
    let hidden = |x: usize, y: usize| {
        let level =
            ((Vec2::new(x as f32, y as f32) + 0.5) / OCCLUSION_SIZE as f32 * 2.0 - 1.0) * half_size;
        let open = spheres.iter().map(|&(centre, radius)| {
            let distance = centre.distance(Vec3::new(level.x, 0.0, level.y)).max(radius).max(1e-3);
            // The objects reflect some light back, so not all of it is lost.
            1.0 - 0.9
                * (centre.y * radius * radius / (distance * distance * distance) - FAINTEST)
                    .clamp(0.0, 1.0)
        });
        Vec4::splat(1.0 - open.product::<f32>())
    };
    (Picture::zeroed(OCCLUSION_SIZE, OCCLUSION_SIZE, Format::RgbaHalf).painted(hidden), half_size)
}
