//! The lower half of a sky, laid on a level floor.
//!
//! A point b of the box, `drop` below its centre, shows the floor at C + b H / drop, where the sky
//! was taken from C at a height H. In homogeneous coordinates that is (b + n C / H, n / H), with a
//! "nearness" n equal to the drop. This is linear in b, so the box's own triangles and texture
//! coordinates draw the floor exactly. The upper half has n = 0, and stays infinitely far.
//!
//! Where n stops short at the horizon, every line that crosses it would have a kink. So in a thin
//! band below the horizon, far out on the floor, n eases in from a slope of zero.

use glam::{DMat3, DVec3, Vec3, Vec3Swizzles, Vec4};

use super::View;
use crate::camera::{Ray, Rig};

/// A level floor that the lower half of the sky lies on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ground {
    /// How far above the floor the sky was taken. It was taken at x = z = 0.
    pub height: f32,
    /// The floor's y in the world.
    pub floor_y: f32,
}

impl Ground {
    /// The drop of the eased band. The floor is level out to 12 heights, and dips gently beyond.
    pub(crate) const HORIZON_BAND: f32 = 1.0 / 12.0;
    /// The eye's range, in heights. Below it the floor passes through the near plane. Above it and
    /// beyond it, too few texels cover the floor that is in view.
    const LOWEST_EYE: f32 = 0.08;
    const HIGHEST_EYE: f32 = 4.0;
    const FARTHEST_EYE: f32 = 4.0;
    /// A sky that was taken from lower down than this must still leave room to orbit a scene.
    const LEAST_RANGE_UNIT: f32 = 2.0;

    /// The floor under a sky that was taken from the world's origin.
    pub fn below_origin(height: f32) -> Self {
        Self { height, floor_y: -height }
    }

    /// The point that the sky was taken from.
    pub fn taken_from(self) -> Vec3 {
        Vec3::Y * (self.floor_y + self.height)
    }

    /// The eye, raised if it is under the floor or nearly on it.
    pub fn lifted(self, eye: Vec3) -> Vec3 {
        eye.with_y(eye.y.max(self.floor_y + Self::LOWEST_EYE * self.height))
    }

    /// The eye that the floor is drawn from. From underneath, it would be inside out.
    pub(crate) fn kept_above(self, eye: Vec3) -> Vec3 {
        eye.with_y(eye.y.max(self.floor_y + 1e-3 * self.height))
    }

    /// How much of the easing an eye gets, from 0 to 1. For a low eye, all of it would fold the
    /// floor behind itself. Parallel rays see no horizon.
    pub(crate) fn horizon_easing(self, eye: Vec3, is_parallel: bool) -> f32 {
        if is_parallel { 0.0 } else { (2.0 * (eye.y - self.floor_y) / self.height).clamp(0.0, 1.0) }
    }

    /// `clip_of` in `wgsl/sky_box.wgsl` is its twin.
    fn nearness(drop: f64, easing: f32) -> f64 {
        let rest = (1.0 - drop / f64::from(Self::HORIZON_BAND)).max(0.0);
        drop.max(0.0) * (1.0 - f64::from(easing) * rest * rest)
    }

    /// The homogeneous world position of a point of the box, which is given along the world's axes.
    pub(super) fn place(self, on_box: Vec3, easing: f32) -> Vec4 {
        let nearness = Self::nearness((-on_box.y).into(), easing) as f32;
        on_box.extend(0.0) + self.taken_from().extend(1.0) * (nearness / self.height)
    }

    /// The direction in the sky that a world ray shows.
    pub(super) fn cube_direction_along(
        self,
        ray: Ray,
        cube_from_world: DMat3,
        easing: f32,
    ) -> DVec3 {
        let shear = ((self.kept_above(ray.origin) - self.taken_from()) / self.height).as_dvec3();
        let toward = |nearness: f64| ray.direction.as_dvec3() + shear * nearness;
        // The nearness lies between that of the endless sky and that of the level floor.
        let (mut least, mut most) = (0.0, (-toward(0.0).y).max(0.0) / (1.0 + shear.y).max(1e-6));
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = f64::midpoint(least, most);
            let size = (cube_from_world * toward(middle)).abs().max_element();
            if Self::nearness(-toward(middle).y / size, easing) * size > middle {
                least = middle;
            } else {
                most = middle;
            }
        }
        (cube_from_world * toward(least)).normalize()
    }
}

impl View {
    /// Keeps the eye above the ground, and within the range where its picture holds.
    /// An orbit keeps its target, and gives up pitch and distance instead.
    pub fn keep_over_ground(&mut self, rig: Rig) {
        let Some(ground) = self.sky.shown_ground() else { return };
        let unit = ground.height.max(Ground::LEAST_RANGE_UNIT);
        let (top, reach) =
            (ground.floor_y + Ground::HIGHEST_EYE * unit, Ground::FARTHEST_EYE * unit);
        let within = |point: Vec3| {
            let level = point.xz().clamp_length_max(reach);
            ground.lifted(Vec3::new(level.x, point.y.min(top), level.y))
        };
        let pose = &mut self.pose;
        if within(pose.position).abs_diff_eq(pose.position, 1e-4 * unit) {
            return;
        }
        if rig == Rig::Orbit {
            let target = within(pose.position + pose.heading.forward() * self.distance);
            let to_top = (top - target.y) / -pose.heading.forward().y.min(-f32::EPSILON);
            self.distance = self.distance.min(reach).min(to_top.max(Rig::MIN_DISTANCE));
            let room = target.y - ground.lifted(Vec3::NEG_INFINITY).y;
            let highest_pitch = (room / self.distance).clamp(0.0, 1.0).asin().to_degrees();
            pose.heading.pitch_deg = pose.heading.pitch_deg.min(highest_pitch);
            pose.position = target - pose.heading.forward() * self.distance;
        }
        pose.position = within(pose.position);
    }
}
