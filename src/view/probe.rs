//! Between places on the screen and directions in the sky.

use glam::{DVec3, Vec2};

use super::View;
use crate::camera::{Camera, Frustum, screen_from_ndc};

impl View {
    /// The cube-space direction of the sky at a screen position, if the sky is there.
    pub fn sky_at(&self, screen_px: Vec2, size_px: Vec2) -> Option<DVec3> {
        if let Some(unfold) = self.sky.unfold {
            let place = self.sky.magnifier.place_at(unfold, screen_px, size_px);
            return unfold.direction_at(place.as_dvec2());
        }
        let ray = self.sky_camera(size_px).ok()?.ray(screen_px);
        if let Some(ground) = self.sky.shown_ground() {
            let easing = ground.horizon_easing(ray.origin, self.is_sky_parallel());
            return Some(ground.cube_direction_along(ray, self.sky.cube_from_world(), easing));
        }
        let direction = self.sky.cube_from_world() * ray.direction.as_dvec3();
        let Some(half_size) = self.sky.finite_half_size() else { return Some(direction) };
        let origin = self.sky.cube_from_world() * (ray.origin / half_size).as_dvec3();
        // The ray is in the box after it has entered all three slabs, and before it leaves any.
        let [a, b] = [-1.0, 1.0].map(|wall| (wall - origin) / direction);
        let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
        let distance = if self.sky.outside.is_some() { enters } else { leaves };
        (enters <= leaves && distance > 0.0).then(|| origin + direction * distance)
    }

    /// Where a cube-space direction of the sky is drawn, unless it is behind the eye or hidden.
    /// The position may lie off the screen.
    pub fn screen_of(&self, cube_direction: DVec3, size_px: Vec2) -> Option<Vec2> {
        if let Some(unfold) = self.sky.unfold {
            let place = unfold.place_of(cube_direction).as_vec2();
            return Some(self.sky.magnifier.screen_of(unfold, place, size_px));
        }
        let camera = self.sky_camera(size_px).ok()?;
        let on_box = cube_direction / cube_direction.abs().max_element();
        let view_from_world = camera.pose.view_from_world();
        let view = match self.sky.shown_ground() {
            Some(ground) => {
                let easing = ground.horizon_easing(camera.pose.position, self.is_sky_parallel());
                let toward = self.sky.cube_from_world().transpose() * on_box;
                view_from_world * ground.place(toward.as_vec3(), easing)
            }
            None => self.sky.view_from_box(view_from_world) * on_box.as_vec3().extend(1.0),
        };
        let clip = camera.lens.clip_from_view() * view;
        let screen = screen_from_ndc(clip.truncate().truncate() / clip.w, size_px);
        let is_nearest =
            || self.sky_at(screen, size_px).is_none_or(|seen| seen.abs_diff_eq(on_box, 0.01));
        (view.z < -1e-3 && clip.w > 0.0 && (self.sky.outside.is_none() || is_nearest()))
            .then_some(screen)
    }

    /// A test of whether a cube-space cone (a unit axis and a half-angle) can affect the picture.
    /// `None` unless it shows a lone, infinite sky, as otherwise any part may count.
    pub fn sight(&self, size_px: Vec2) -> Option<impl Fn(DVec3, f64) -> bool + use<>> {
        // Far enough that the near plane does not matter.
        const FAR: f64 = 1000.0;
        if self.needs_lighting()
            || self.sky.finite_half_size().is_some()
            || self.sky.shown_ground().is_some()
            || self.sky.unfold.is_some()
            || self.sky.level.is_some()
        {
            return None;
        }
        let Camera { pose, lens, .. } = self.sky_camera(size_px).ok()?;
        let frustum =
            Frustum::new(lens.clip_from_view() * self.sky.view_from_box(pose.view_from_world()));
        // Twelve pixels cover the reach of the mip levels in use.
        let margin = f64::from(12.0 * 2.0 * lens.point_at(Vec2::Y, 1.0).y / size_px.y);
        Some(move |axis: DVec3, half_angle: f64| {
            frustum.may_see((axis * FAR).as_vec3(), ((half_angle + margin) * FAR) as f32)
        })
    }
}
