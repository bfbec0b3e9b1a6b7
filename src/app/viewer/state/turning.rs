//! Turning and levelling the sky by what is seen of it. Each ends as a new `rotate`.

use glam::{Mat3, Quat, Vec3};
use welkin::camera::Heading;

use super::State;

/// Two points that are nearer than this sine to one line through the eye give no horizon.
const LEAST_SPREAD: f32 = 0.03;

impl State {
    /// `shown_from_new` takes a world direction after the change to the one that it shows now.
    fn rotate_sky(&mut self, shown_from_new: Mat3) {
        let adjustments = &mut self.adjustments.now;
        // The mirror comes after the rotation, so the change is carried back through it.
        let mirror =
            Mat3::from_diagonal(Vec3::new(if adjustments.mirror { -1.0 } else { 1.0 }, 1.0, 1.0));
        let both = adjustments.rotate.rotation() * mirror * shown_from_new * mirror;
        let exact = Heading::toward_with_up(-both.z_axis, both.y_axis);
        // Thousandths keep a level sky exactly level, and the copied command short. Adding 0 drops a sign.
        let rounded = |degrees: f32| (degrees * 1000.0).round() / 1000.0 + 0.0;
        adjustments.rotate =
            Heading::new(rounded(exact.yaw_deg), rounded(exact.pitch_deg), rounded(exact.roll_deg));
    }

    /// Brings what is this far to the right round to the front, and leaves the horizon where it is.
    pub fn turn_sky(&mut self, yaw_deg: f32) {
        self.rotate_sky(Heading::new(yaw_deg, 0.0, 0.0).rotation());
    }

    /// Turns the sky until its rotation has this yaw. For a sky that has been levelled, that changes
    /// the pitch and roll too, and the yaw by not quite as much as the turn.
    pub fn set_heading(&mut self, yaw_deg: f32) {
        const CORRECTIONS: usize = 6;
        for _ in 0..CORRECTIONS {
            let adjustments = self.adjustments.now;
            let lacking_deg = yaw_deg - adjustments.rotate.yaw_deg;
            self.turn_sky(if adjustments.mirror { -lacking_deg } else { lacking_deg });
        }
        self.adjustments.now.rotate.yaw_deg = yaw_deg;
    }

    /// Turns the sky until its sun has the yaw of `toward`.
    pub fn move_sun(&mut self, toward: Heading) {
        if let Some(sun) = self.shown_sun() {
            self.turn_sky(sun.heading().yaw_deg - toward.yaw_deg);
        }
    }

    /// Tips the sky, by as little as will do, until two unit world directions lie on the horizon.
    pub(super) fn level_through(&mut self, first: Vec3, second: Vec3) -> bool {
        let normal = first.cross(second);
        let is_clear = normal.length() >= LEAST_SPREAD;
        if is_clear {
            let up = normal.normalize() * normal.y.signum();
            self.rotate_sky(Mat3::from_quat(Quat::from_rotation_arc(Vec3::Y, up)));
        }
        is_clear
    }
}
