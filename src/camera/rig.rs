//! The two ways to steer a pose.

use glam::Vec3;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::Pose;

/// How turning and moving change a pose.
///
/// An orbit's target is the point `distance` in front of the eye. The rigs so share all their
/// state, and switching between them cannot jump.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumMessage,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Rig {
    /// Circles round a target
    #[default]
    Orbit,
    /// Turns on the spot
    FirstPerson,
}

impl Rig {
    /// The nearest that an orbit comes to its target.
    pub const MIN_DISTANCE: f32 = 2.0;
    /// The farthest that an orbit goes from its target.
    pub const MAX_DISTANCE: f32 = 500.0;
    /// Pitch stops short of the poles, where yaw would lose its meaning.
    pub const MAX_PITCH_DEG: f32 = 89.9;

    /// Turns the view right and up.
    pub fn turn(self, pose: &mut Pose, distance: f32, yaw_deg: f32, pitch_deg: f32) {
        let before = pose.heading;
        // A pose that starts beyond the limit may stay there; it only cannot go further.
        let limit = Self::MAX_PITCH_DEG.max(before.pitch_deg.abs());
        pose.heading.yaw_deg = (before.yaw_deg + yaw_deg + 180.0).rem_euclid(360.0) - 180.0;
        pose.heading.pitch_deg = (before.pitch_deg + pitch_deg).clamp(-limit, limit);
        if self == Self::Orbit {
            pose.position += (before.forward() - pose.heading.forward()) * distance;
        }
    }

    /// Moves by `step`: x to the right, y up in the world, z forward. The first person flies along
    /// the view, while an orbit carries its target level with the ground.
    pub fn travel(self, pose: &mut Pose, step: Vec3) {
        let level = super::Heading::new(pose.heading.yaw_deg, 0.0, 0.0);
        let forward = if self == Self::Orbit { level } else { pose.heading }.forward();
        let way = level.rotation().x_axis * step.x + Vec3::Y * step.y + forward * step.z;
        // Forward and up need not be at right angles, so the length is restored.
        pose.position += way.normalize_or_zero() * step.length();
    }

    /// Scales an orbit's distance within its limits, keeping the target in place.
    pub fn dolly(pose: &mut Pose, distance: &mut f32, factor: f32) {
        let scaled = (*distance * factor).clamp(Self::MIN_DISTANCE, Self::MAX_DISTANCE);
        pose.position += pose.heading.forward() * (*distance - scaled);
        *distance = scaled;
    }
}
