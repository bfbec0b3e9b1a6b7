//! How drags, scrolls and held keys move the camera.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glam::{DVec3, Vec2, Vec3};
use welkin::camera::{Heading, Pose, Rig, ndc_from_screen};
use welkin::view::{LensKind, View};

use super::controls::Motion;

pub const FOV_RANGE_DEG: std::ops::RangeInclusive<f32> = 0.05..=140.0;
const UNITS_PER_S: f32 = 3.0;
const FAST: f32 = 4.0;
/// The arrows turn this many fields of view a second.
const VIEWS_PER_S: f32 = 1.2;
/// Mouse look turns one field of view for this much motion.
const MOUSE_PER_VIEW: f32 = 500.0;
/// A drag of the window's height takes an orbit this far round.
const ORBIT_DEG_PER_HEIGHT: f32 = 150.0;
/// A throw's speed is that of the drag's last moments.
const THROW_WINDOW: Duration = Duration::from_millis(80);
/// A glide slows by a factor of e in this time.
const GLIDE_S: f32 = 0.18;

/// An orbit that has come down to the floor stays there, and looks up past its target.
#[derive(Clone, Copy, Debug)]
struct Tilt {
    degrees: f32,
    /// The pose that it holds for. Anything else that moves the camera so ends it.
    pose: Pose,
}

#[derive(Debug, Default)]
pub struct Steering {
    /// The rig that moves the camera now.
    pub rig: Rig,
    /// Lets the camera leave the range of the ground, to look back at a frozen one.
    pub is_free: bool,
    /// A drag's recent turns, and when each was made.
    trail: VecDeque<(Instant, Vec2)>,
    glide_deg_per_s: Vec2,
    tilt: Option<Tilt>,
}

impl Steering {
    pub fn is_gliding(&self) -> bool {
        self.glide_deg_per_s != Vec2::ZERO
    }

    pub fn stop(&mut self) {
        self.trail.clear();
        self.glide_deg_per_s = Vec2::ZERO;
    }

    /// `by` is in heights of the window. The turn never depends on where the pointer is.
    pub fn drag(&mut self, view: &mut View, by: Vec2, now: Instant) {
        // What is orbited turns with the hand. Otherwise the sky follows it.
        let has_subject = self.rig == Rig::Orbit || view.sky.outside.is_some();
        let deg_per_height = if has_subject { ORBIT_DEG_PER_HEIGHT } else { -deg_per_height(view) };
        let turn = by * Vec2::new(1.0, -1.0) * deg_per_height;
        self.trail.retain(|(when, _)| now - *when < THROW_WINDOW);
        self.trail.push_back((now, turn));
        self.turn(view, turn);
    }

    pub fn release(&mut self, view: &View, now: Instant) {
        let recent = self.trail.drain(..).filter(|(when, _)| now - *when < THROW_WINDOW);
        // The first turn was made before its time stamp, and one jump alone is no throw.
        let turned: Vec2 = recent.skip(1).map(|(_, turn)| turn).sum();
        self.glide_deg_per_s =
            (turned / THROW_WINDOW.as_secs_f32()).clamp_length_max(4.0 * view.fov_deg);
    }

    pub fn look(&mut self, view: &mut View, mouse: Vec2) {
        self.turn(view, mouse * Vec2::new(1.0, -1.0) * view.fov_deg / MOUSE_PER_VIEW);
    }

    /// An orbit moves in and out, and otherwise the lens changes. What is at `toward` stays there.
    pub fn zoom(&mut self, view: &mut View, factor: f32, toward: Option<Vec2>, size_px: Vec2) {
        if self.rig == Rig::Orbit {
            return self.steer(view, Vec2::ZERO, |view| dolly(view, factor, toward, size_px));
        }
        let anchor = toward.and_then(|at| Some((at, sky_direction(view, at, size_px)?)));
        let fov_deg = 2.0 * ((view.fov_deg / 2.0).to_radians().tan() * factor).atan().to_degrees();
        view.fov_deg = fov_deg
            .clamp(FOV_RANGE_DEG.start().min(view.fov_deg), FOV_RANGE_DEG.end().max(view.fov_deg));
        if let Some(turn) =
            anchor.and_then(|(at, direction)| turn_to_show(view, direction, at, size_px))
        {
            self.turn(view, turn);
        }
    }

    /// Lets time pass with these keys held.
    pub fn advance(&mut self, view: &mut View, motion: Motion, seconds: f32) {
        let pace = if motion.is_fast { FAST } else { 1.0 };
        // The integral of the decay, so that a glide goes as far at any frame rate.
        let decay = (-seconds / GLIDE_S).exp();
        let glided = self.glide_deg_per_s * GLIDE_S * (1.0 - decay);
        self.glide_deg_per_s *=
            decay * f32::from(self.glide_deg_per_s.length() > 0.02 * view.fov_deg);
        let turned = motion.turn * (VIEWS_PER_S * view.fov_deg * pace.sqrt() * seconds);
        self.turn(view, glided + turned);
        if motion.travel != Vec3::ZERO {
            let (rig, step) = (self.rig, motion.travel * (UNITS_PER_S * pace * seconds));
            self.steer(view, Vec2::ZERO, |view| travel(view, rig, step));
        }
    }

    /// Puts the eye where it starts, for the way that it faces.
    pub fn go_home(&mut self, view: &mut View) {
        self.stop();
        view.pose.position = view.home_position();
        if view.shows_objects() {
            // From the orbit itself, which may be under the floor, so that the target stays the scene.
            view.pose.position = -view.pose.heading.forward() * view.distance;
            self.rig = Rig::Orbit;
            self.keep_over_ground(view);
        }
    }

    pub fn keep_over_ground(&mut self, view: &mut View) {
        self.steer(view, Vec2::ZERO, |_| {});
    }

    fn turn(&mut self, view: &mut View, degrees: Vec2) {
        if degrees != Vec2::ZERO {
            self.steer(view, degrees, |_| {});
        }
    }

    /// Every move comes through here, so none leaves the eye under the floor or out of range.
    fn steer(&mut self, view: &mut View, degrees: Vec2, change: impl FnOnce(&mut View)) {
        let tilt = self.tilt.filter(|tilt| tilt.pose == view.pose && self.rig == Rig::Orbit);
        let tilt_deg = tilt.map_or(0.0, |tilt| tilt.degrees);
        view.pose.heading.pitch_deg -= tilt_deg;
        change(view);
        if degrees != Vec2::ZERO || tilt_deg != 0.0 {
            self.rig.turn(&mut view.pose, view.distance, degrees.x, degrees.y + tilt_deg);
        }
        let wanted_pitch_deg = view.pose.heading.pitch_deg;
        if !self.is_free {
            view.keep_over_ground(self.rig);
        }
        let degrees = wanted_pitch_deg - view.pose.heading.pitch_deg;
        view.pose.heading.pitch_deg = wanted_pitch_deg;
        self.tilt = Some(Tilt { degrees, pose: view.pose });
    }
}

/// An eye that is inside a finite box stays there.
fn travel(view: &mut View, rig: Rig, step: Vec3) {
    let walls = view.sky.box_half_size.map(|half_size| f64::from(half_size) * 0.97);
    let in_box = |view: &View| view.sky.cube_from_world() * view.pose.position.as_dvec3();
    let walls = walls.filter(|&walls| in_box(view).abs().max_element() <= walls * 1.001);
    rig.travel(&mut view.pose, step);
    if let Some(walls) = walls.filter(|&walls| in_box(view).abs().max_element() > walls) {
        let inside = in_box(view).clamp(DVec3::splat(-walls), DVec3::splat(walls));
        view.pose.position = (view.sky.cube_from_world().transpose() * inside).as_vec3();
    }
}

/// The rate of turning at which the middle of the view keeps pace with the pointer.
pub fn deg_per_height(view: &View) -> f32 {
    (2.0 * (view.fov_deg / 2.0).to_radians().tan()).to_degrees()
}

/// Scales an orbit about the point that is seen at `toward`, as far away as its target.
fn dolly(view: &mut View, factor: f32, toward: Option<Vec2>, size_px: Vec2) {
    let beside_target = toward.zip(view.camera(size_px).ok()).map(|(at, camera)| {
        camera.lens.point_at(ndc_from_screen(at, size_px), view.distance).with_z(0.0)
    });
    let before = view.distance;
    Rig::dolly(&mut view.pose, &mut view.distance, factor);
    let shift = beside_target.unwrap_or_default() * (1.0 - view.distance / before);
    view.pose.position += view.pose.heading.rotation() * shift;
}

/// The world direction at a screen position, where turning the camera moves the sky across it.
fn sky_direction(view: &View, at: Vec2, size_px: Vec2) -> Option<Vec3> {
    let is_flat = view.lens == LensKind::Orthographic && view.sky.box_half_size.is_some();
    (view.sky.outside.is_none() && !is_flat)
        .then_some(view.sky_camera(size_px).ok()?.ray(at).direction)
}

/// The change of yaw and pitch that brings a world direction to a screen position, or as near as
/// a level horizon allows.
fn turn_to_show(view: &View, direction: Vec3, at: Vec2, size_px: Vec2) -> Option<Vec2> {
    let heading = view.pose.heading;
    let mut unturned = *view;
    unturned.pose.heading = Heading::new(0.0, 0.0, heading.roll_deg);
    let (ray, direction) =
        (sky_direction(&unturned, at, size_px)?.as_dvec3(), direction.as_dvec3());
    // Yaw leaves height alone, and a pitch p gives the ray a height of r sin(p + φ).
    let (r, phi) = (ray.y.hypot(ray.z), ray.y.atan2(-ray.z));
    let rise = direction.y.atan2((r * r - direction.y * direction.y).max(0.0).sqrt());
    let wrapped = |degrees: f64| (degrees + 180.0).rem_euclid(360.0) - 180.0;
    let changes = [rise, std::f64::consts::PI - rise]
        .map(|angle| wrapped((angle - phi).to_degrees() - f64::from(heading.pitch_deg)));
    let pitch_change = if changes[0].abs() <= changes[1].abs() { changes[0] } else { changes[1] };

    let pitch_deg = (heading.pitch_deg + pitch_change as f32).clamp(-90.0, 90.0);
    let bearing = |way: DVec3| way.x.atan2(-way.z).to_degrees();
    let yaw_deg =
        bearing(direction) - bearing(Heading::new(0.0, pitch_deg, 0.0).precise_rotation() * ray);
    Some(Vec2::new(wrapped(yaw_deg - f64::from(heading.yaw_deg)) as f32, pitch_change as f32))
}
