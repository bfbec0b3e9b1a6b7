//! Culling against the volume that a camera sees.

use glam::{Mat4, Vec3, Vec4};

/// Six planes that face inward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    planes: [Vec4; 6],
}

impl Frustum {
    /// Each clip inequality (-w ≤ x ≤ w, -w ≤ y ≤ w, 0 ≤ z ≤ w) is a plane made of matrix rows.
    pub fn new(clip_from_world: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        Self { planes: [w + x, w - x, w + y, w - y, z, w - z] }
    }

    /// False only if the sphere is wholly out of sight.
    pub fn may_see(&self, centre: Vec3, radius: f32) -> bool {
        // The planes are left unnormalised: an infinite far plane has no normal.
        let reaches =
            |plane: &Vec4| plane.dot(centre.extend(1.0)) >= -radius * plane.truncate().length();
        self.planes.iter().all(reaches)
    }
}
