//! A camera path that shows a finite box's parallax.

use glam::Vec3;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::{Heading, Pose};

/// Which of a tour's two motions run.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum TourMotion {
    /// Neither
    Paused,
    /// The eye circles
    Eye,
    /// The point that it looks at circles
    Target,
    /// Both circle
    Both,
}

/// The eye goes round a level circle, and looks at a point on the same circle higher up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tour {
    /// Whether the eye moves.
    pub eye_moves: bool,
    /// Whether the point that it looks at moves.
    pub target_moves: bool,
    /// The speed of both motions.
    pub speed_deg_per_s: f32,
    eye_deg: f32,
    target_deg: f32,
}

impl Tour {
    /// The field of view that the tour is composed for.
    pub const FOV_DEG: f32 = 85.0;
    /// The box that the tour is composed for.
    pub const BOX_HALF_SIZE: f32 = 6.0;
    /// The usual speed: a lap in 12 seconds.
    pub const SPEED_DEG_PER_S: f32 = 30.0;
    const RADIUS: f32 = 2.0;
    const RISE: f32 = 2.0;

    /// A tour at its start, with the target half a turn from the eye.
    pub fn new(motion: TourMotion, speed_deg_per_s: f32) -> Self {
        Self {
            eye_moves: matches!(motion, TourMotion::Eye | TourMotion::Both),
            target_moves: matches!(motion, TourMotion::Target | TourMotion::Both),
            speed_deg_per_s,
            eye_deg: 0.0,
            target_deg: 180.0,
        }
    }

    /// Whether time changes the pose.
    pub fn is_moving(&self) -> bool {
        (self.eye_moves || self.target_moves) && self.speed_deg_per_s != 0.0
    }

    /// Lets time pass.
    pub fn advance(&mut self, seconds: f32) {
        let step = self.speed_deg_per_s * seconds;
        self.eye_deg = (self.eye_deg + step * f32::from(self.eye_moves)) % 360.0;
        self.target_deg = (self.target_deg + step * f32::from(self.target_moves)) % 360.0;
    }

    /// The camera's pose now.
    pub fn pose(&self) -> Pose {
        let outward = |degrees: f32| {
            let (sin, cos) = degrees.to_radians().sin_cos();
            Vec3::new(sin, 0.0, cos)
        };
        let (eye, target) = (outward(self.eye_deg), outward(self.target_deg));
        let direction = (target - eye) * Self::RADIUS + Vec3::Y * Self::RISE;
        // With +Y for up, the picture would spin half a turn at the instant the two line up.
        // Leaning up outward as they near spreads that turn out. The view never heads outward,
        // so up is never parallel to it.
        let nearness = ((1.0 + eye.dot(target)) / 2.0).powi(4);
        let heading = Heading::toward_with_up(direction, Vec3::Y + eye * (0.6 * nearness));
        Pose { position: eye * Self::RADIUS, heading }
    }
}
