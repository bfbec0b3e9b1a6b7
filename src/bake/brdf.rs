//! The second half of the split sum: GGX's reflectance under a white sky.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Vec2, Vec4};

use crate::picture::{Format, Picture};

const SIZE: usize = 64;
const SAMPLES: u32 = 512;

/// Reflectance is `F0 * red + green`. Across is N·V and down is roughness, each from 0 to 1 with
/// texel centres at (i + 0.5) / n. Masking is height-correlated Smith, and Fresnel is Schlick's.
pub fn brdf_table() -> &'static Picture {
    static TABLE: LazyLock<Picture> = LazyLock::new(|| {
        let points: Vec<Points> = (0..SAMPLES).step_by(4).map(Points::new).collect();
        let centre = |index: usize| (index as f32 + 0.5) / SIZE as f32;
        Picture::zeroed(SIZE, SIZE, Format::RgbaHalf)
            .painted(|x, y| integrate(centre(x), centre(y).powi(2), &points))
    });
    &TABLE
}

/// Four Hammersley points, as directions round the pole and heights.
struct Points {
    cos: Vec4,
    sin: Vec4,
    height: Vec4,
}

impl Points {
    fn new(first: u32) -> Self {
        let indices = [0, 1, 2, 3].map(|lane| first + lane);
        let angles =
            Vec4::from(indices.map(|index| TAU * index.reverse_bits() as f32 / 2f32.powi(32)));
        let height = Vec4::from(indices.map(|index| (index as f32 + 0.5) / SAMPLES as f32));
        Self { cos: angles.map(f32::cos), sin: angles.map(f32::sin), height }
    }
}

/// Samples the normals that the viewer can see (Dupuy and Benyoub, "Sampling Visible GGX Normals
/// with Spherical Caps", 2023), for which the estimator is just F G₂ / G₁. Each lane is one sample.
fn integrate(n_dot_v: f32, alpha: f32, points: &[Points]) -> Vec4 {
    let view = Vec2::new((1.0 - n_dot_v * n_dot_v).sqrt(), n_dot_v);
    let stretched_view = (view * Vec2::new(alpha, 1.0)).normalize();
    let lambda =
        |cosine: Vec4| ((1.0 + alpha * alpha * (1.0 / (cosine * cosine) - 1.0)).sqrt() - 1.0) / 2.0;
    let masking = 1.0 + lambda(Vec4::splat(n_dot_v));
    let (mut whole, mut grazing) = (Vec4::ZERO, Vec4::ZERO);
    for Points { cos, sin, height } in points {
        let z = height * (1.0 + stretched_view.y) - stretched_view.y;
        let radius = (1.0 - z * z).max(Vec4::ZERO).sqrt();
        let [x, y, z] =
            [(cos * radius + stretched_view.x) * alpha, sin * radius * alpha, z + stretched_view.y];
        let shrink = (x * x + y * y + z * z).sqrt().recip();
        let v_dot_h = (x * view.x + z * view.y) * shrink;
        let n_dot_l = 2.0 * v_dot_h * z * shrink - n_dot_v;
        let reflected = Vec4::select(
            n_dot_l.cmpgt(Vec4::ZERO),
            masking / (masking + lambda(n_dot_l)),
            Vec4::ZERO,
        );
        let square = (1.0 - v_dot_h) * (1.0 - v_dot_h);
        whole += reflected;
        grazing += reflected * square * square * (1.0 - v_dot_h);
    }
    let [whole, grazing] = [whole, grazing].map(|sum| sum.element_sum() / SAMPLES as f32);
    Vec4::new(whole - grazing, grazing, 0.0, 1.0)
}
