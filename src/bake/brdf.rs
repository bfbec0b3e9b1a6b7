//! The second half of the split sum: GGX's reflectance under a white sky.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec4};

use crate::picture::{Format, Picture};

const SIZE: usize = 64;
const SAMPLES: u32 = 512;

/// Reflectance is `F0 * red + green`. Across is N·V and down is roughness, each from 0 to 1 with
/// texel centres at (i + 0.5) / n. Masking is height-correlated Smith, and Fresnel is Schlick's.
pub fn brdf_table() -> &'static Picture {
    static TABLE: LazyLock<Picture> = LazyLock::new(|| {
        // Hammersley points, as a direction round the pole and a height.
        let point = |index: u32| {
            (
                Vec2::from_angle(TAU * index.reverse_bits() as f32 / 2f32.powi(32)),
                (index as f32 + 0.5) / SAMPLES as f32,
            )
        };
        let points: Vec<_> = (0..SAMPLES).map(point).collect();
        let centre = |index: usize| (index as f32 + 0.5) / SIZE as f32;
        Picture::zeroed(SIZE, SIZE, Format::RgbaHalf)
            .painted(|x, y| integrate(centre(x), centre(y).powi(2), &points))
    });
    &TABLE
}

/// Samples the normals that the viewer can see (Dupuy and Benyoub, "Sampling Visible GGX Normals
/// with Spherical Caps", 2023), for which the estimator is just F G₂ / G₁.
fn integrate(n_dot_v: f32, alpha: f32, points: &[(Vec2, f32)]) -> Vec4 {
    let view = Vec3::new((1.0 - n_dot_v * n_dot_v).sqrt(), 0.0, n_dot_v);
    let stretch = Vec3::new(alpha, alpha, 1.0);
    let stretched_view = (view * stretch).normalize();
    let lambda =
        |cosine: f32| ((1.0 + alpha * alpha * (1.0 / (cosine * cosine) - 1.0)).sqrt() - 1.0) / 2.0;
    let masking = 1.0 + lambda(n_dot_v);
    let sample = |&(around, height): &(Vec2, f32)| {
        let z = height * (1.0 + stretched_view.z) - stretched_view.z;
        let half = (((around * (1.0 - z * z).max(0.0).sqrt()).extend(z) + stretched_view)
            * stretch)
            .normalize();
        let v_dot_h = view.dot(half);
        let n_dot_l = 2.0 * v_dot_h * half.z - n_dot_v;
        let fresnel = (1.0 - v_dot_h).powi(5);
        if n_dot_l > 0.0 {
            Vec2::new(1.0 - fresnel, fresnel) * (masking / (masking + lambda(n_dot_l)))
        } else {
            Vec2::ZERO
        }
    };
    (points.iter().map(sample).sum::<Vec2>() / points.len() as f32).extend(0.0).extend(1.0)
}
