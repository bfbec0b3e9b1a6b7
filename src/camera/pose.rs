//! Where a camera stands and which way it looks.

use glam::{DMat3, EulerRot, Mat3, Mat4, Vec3};

/// Yaw, then pitch, then roll. All zero looks down -Z.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Heading {
    /// Positive turns right.
    pub yaw_deg: f32,
    /// Positive looks up.
    pub pitch_deg: f32,
    /// Positive tilts the camera clockwise.
    pub roll_deg: f32,
}

impl Heading {
    /// A heading from three angles.
    pub const fn new(yaw_deg: f32, pitch_deg: f32, roll_deg: f32) -> Self {
        Self { yaw_deg, pitch_deg, roll_deg }
    }

    /// The level heading that looks along `direction`.
    pub fn toward(direction: Vec3) -> Self {
        let Vec3 { x, y, z } = direction;
        // Subtracting from zero keeps -0 out, for which atan2 gives half a turn.
        Self::new(x.atan2(0.0 - z).to_degrees(), y.atan2(x.hypot(z)).to_degrees(), 0.0)
    }

    /// The heading along `direction` whose top leans toward `up`, which must not be parallel to it.
    pub fn toward_with_up(direction: Vec3, up: Vec3) -> Self {
        let level = Self::toward(direction);
        let up_in_view = level.rotation().transpose() * up;
        Self { roll_deg: up_in_view.x.atan2(up_in_view.y).to_degrees(), ..level }
    }

    /// The rotation from view to world, in double precision so that right angles stay exact.
    pub fn precise_rotation(self) -> DMat3 {
        let radians = |degrees: f32| (f64::from(degrees) % 360.0).to_radians();
        let (yaw, pitch, roll) = (self.yaw_deg, self.pitch_deg, self.roll_deg);
        DMat3::from_euler(EulerRot::YXZ, radians(-yaw), radians(pitch), radians(-roll))
    }

    /// The rotation from view to world.
    pub fn rotation(self) -> Mat3 {
        self.precise_rotation().as_mat3()
    }

    /// The unit direction of the view.
    pub fn forward(self) -> Vec3 {
        -self.rotation().z_axis
    }
}

/// A position and a heading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// The eye, in the world.
    pub position: Vec3,
    /// The way it looks.
    pub heading: Heading,
}

impl Pose {
    /// A level pose at `eye` that looks at `target`, or `None` if they are the same point.
    pub fn look_at(eye: Vec3, target: Vec3) -> Option<Self> {
        Some(Self { position: eye, heading: Heading::toward((target - eye).try_normalize()?) })
    }

    /// The camera's own transform.
    pub fn world_from_view(&self) -> Mat4 {
        Mat4::from_mat3_translation(self.heading.rotation(), self.position)
    }

    /// The view matrix. The inverse of a rigid transform (R, t) is (Rᵀ, -Rᵀt).
    pub fn view_from_world(&self) -> Mat4 {
        let inverse_rotation = self.heading.rotation().transpose();
        Mat4::from_mat3_translation(inverse_rotation, -(inverse_rotation * self.position))
    }
}
