//! Turning and levelling the sky by what is seen of it, and moving its sun.

use glam::{Mat3, Quat, Vec3};
use welkin::adjust::Adjustments;
use welkin::camera::Heading;
use welkin::cube::CUBE_FROM_WORLD;
use welkin::sky::Reorientation;

use super::State;

/// Two points that are nearer than this sine to one line through the eye give no horizon.
const LEAST_SPREAD: f32 = 0.03;

impl State {
    /// `shown_from_new` takes a world direction after the change to the one that it shows now.
    fn rotate_sky(&mut self, shown_from_new: Mat3) {
        let adjustments = &mut self.edits.now.adjustments;
        // The mirror comes after the rotation, so the change is carried back through it.
        let mirror =
            Mat3::from_diagonal(Vec3::new(if adjustments.mirror { -1.0 } else { 1.0 }, 1.0, 1.0));
        let both = adjustments.rotate.rotation() * mirror * shown_from_new * mirror;
        let exact = Heading::toward_with_up(-both.z_axis, both.y_axis);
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
            let adjustments = self.edits.now.adjustments;
            let lacking_deg = yaw_deg - adjustments.rotate.yaw_deg;
            self.turn_sky(if adjustments.mirror { -lacking_deg } else { lacking_deg });
        }
        self.edits.now.adjustments.rotate.yaw_deg = yaw_deg;
    }

    fn world_from_unadjusted(&self) -> Mat3 {
        let Adjustments { rotate, mirror, .. } = self.edits.now.adjustments;
        let cube_from_world = Reorientation { rotate, mirror }.old_from_new() * CUBE_FROM_WORLD;
        (cube_from_world.transpose() * CUBE_FROM_WORLD).as_mat3()
    }

    /// The view that looks at the sun, where the adjustments put it.
    pub fn sun_heading(&self) -> Option<Heading> {
        let direction = match self.edits.now.clear {
            Some(clear) => Heading::new(clear.sun_yaw_deg, clear.sun_pitch_deg, 0.0).forward(),
            None => self.sun?.direction,
        };
        Some(Heading::toward(self.world_from_unadjusted() * direction))
    }

    /// The clear sky's sun goes there. Any other sky turns until its sun has that yaw.
    pub fn move_sun(&mut self, toward: Heading) {
        let unadjusted =
            Heading::toward(self.world_from_unadjusted().transpose() * toward.forward());
        if let Some(clear) = &mut self.edits.now.clear {
            clear.sun_yaw_deg = rounded(unadjusted.yaw_deg);
            clear.sun_pitch_deg = rounded(unadjusted.pitch_deg);
        } else if let Some(sun) = self.sun_heading() {
            self.turn_sky(sun.yaw_deg - toward.yaw_deg);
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

/// Thousandths keep a level sky exactly level, and the copied command short. Adding 0 drops a sign.
fn rounded(degrees: f32) -> f32 {
    (degrees * 1000.0).round() / 1000.0 + 0.0
}
