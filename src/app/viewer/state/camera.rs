//! Where the camera goes when it is not being steered: resets, the floor, the box, the tour and the freeze.

use std::sync::Arc;

use glam::Vec3;
use welkin::camera::{Heading, Pose, Rig, Tour, TourMotion};
use welkin::cube::CUBE_FROM_WORLD;
use welkin::io::InitialView;
use welkin::scene::Scene;
use welkin::view::{SceneKind, View};

use super::{LabelTime, State};
use crate::still_life::{self, GROUND_HEIGHT};
use crate::viewer::steering::FOV_RANGE_DEG;

/// A box that leaves room to orbit the objects.
const ROOMY_BOX: f32 = 20.0;

impl State {
    /// Whether the camera could move anywhere with nothing to show for it.
    pub(super) fn is_sky_bare(&self) -> bool {
        let style = &self.view.sky;
        self.view.scene == SceneKind::None
            && style.ground.is_none()
            && style.finite_half_size().is_none()
            && style.unfold.is_none()
            && self.frozen.is_none()
    }

    pub(super) fn move_camera(&mut self, seconds: f32) {
        let has_subject = self.view.shows_objects() || self.frozen.is_some();
        self.steering.rig = if has_subject { self.rig } else { Rig::FirstPerson };
        self.steering.is_free = self.frozen.is_some();

        let motion = self.controls.motion();
        if !motion.is_still() {
            self.take_over();
        }
        if motion.travel != Vec3::ZERO && self.is_sky_bare() {
            self.set_ground(Some(GROUND_HEIGHT));
            let text = "The sky now has a floor, so that moving shows. Y takes it away.";
            self.announce(text, LabelTime::Long);
        }
        match &mut self.tour {
            Some(tour) => {
                tour.advance(seconds);
                self.view.pose = tour.pose();
            }
            None if self.view.sky.unfold.is_none() => {
                self.steering.advance(&mut self.view, motion, seconds);
            }
            None => self.steering.stop(),
        }
    }

    /// Lays the sky on a floor this far below where it was taken, or on none.
    pub fn set_ground(&mut self, height: Option<f32>) {
        let view = &mut self.view;
        let had_ground = view.sky.ground.is_some();
        view.sky.ground = height.map(|height| still_life::ground(view.scene, height));
        if !had_ground && view.scene == SceneKind::None && self.frozen.is_none() {
            view.pose.position = view.home_position();
        }
        self.steering.keep_over_ground(&mut self.view);
    }

    /// Objects bring the ground with them, and take it away again.
    pub fn set_scene_kind(&mut self, kind: SceneKind) {
        let view = &mut self.view;
        let height = view.sky.ground.map_or(GROUND_HEIGHT, |ground| ground.height);
        view.scene = kind;
        view.sky.ground = (kind == SceneKind::Objects).then(|| still_life::ground(kind, height));
        view.selected = None;
        self.picked = None;
        if self.frozen.is_none() {
            self.steering.go_home(view);
        }
    }

    /// What was picked belonged to the last scene.
    pub fn set_scene(&mut self, scene: Scene) {
        self.scene = Arc::new(scene);
        self.view.selected = None;
        self.picked = None;
    }

    /// Ends the tour where it is, as the user steers.
    pub(super) fn take_over(&mut self) {
        if self.tour.take().is_some() {
            self.view.pose.heading.roll_deg = 0.0;
            self.announce("tour stopped: R resets the view", LabelTime::Brief);
        }
    }

    /// Looks where a new sky's file says to, or at the middle of a partial one.
    pub fn aim_at(&mut self, initial_view: Option<InitialView>) {
        self.initial_view = initial_view;
        let Some(InitialView { heading, horizontal_fov_deg }) = initial_view else { return };
        let view = &mut self.view;
        let world_from_file = (view.sky.cube_from_world().transpose() * CUBE_FROM_WORLD).as_mat3();
        view.pose.heading = Heading::toward(world_from_file * heading.forward());
        let aspect = self.size_px.x.max(1.0) / self.size_px.y.max(1.0);
        let vertical =
            |degrees: f32| 2.0 * ((degrees / 2.0).to_radians().tan() / aspect).atan().to_degrees();
        let fov_deg =
            horizontal_fov_deg.map(vertical).filter(|degrees| FOV_RANGE_DEG.contains(degrees));
        view.fov_deg = fov_deg.unwrap_or(self.home.fov_deg);
        self.steering.go_home(view);
    }

    /// Turns the camera, if need be, until the sun is in sight to the right of the panel.
    pub fn look_for_sun(&mut self) {
        let Some(sun) = self.sun_heading() else { return };
        let share = self.sun_marker().map(|at| at / self.size_px);
        if share
            .is_some_and(|share| (0.35..0.95).contains(&share.x) && (0.05..0.95).contains(&share.y))
        {
            return;
        }
        let view = &mut self.view;
        let pitch_deg = view.pose.heading.pitch_deg.max(sun.pitch_deg - 0.4 * view.fov_deg);
        view.pose.heading = Heading::new(sun.yaw_deg - 0.3 * view.fov_deg, pitch_deg, 0.0);
        self.steering.go_home(view);
    }

    pub(super) fn reset_camera(&mut self) {
        self.end_tour();
        self.frozen = None;
        let View { pose, distance, fov_deg, scene, .. } = self.home;
        self.view = View { pose, distance, fov_deg, ..self.view };
        self.view.sky.magnifier = Default::default();
        if scene != self.view.scene {
            self.steering.go_home(&mut self.view);
        }
        self.aim_at(self.initial_view);
    }

    pub(super) fn switch_box(&mut self) -> &'static str {
        let view = &mut self.view;
        if view.sky.box_half_size.take().is_some() {
            self.steering.keep_over_ground(view);
            return "infinite sky";
        }
        let half_size =
            if view.scene == SceneKind::Objects { ROOMY_BOX } else { Tour::BOX_HALF_SIZE };
        view.sky.box_half_size = Some(half_size);
        // Under an infinite sky the eye may have wandered far with nothing to show for it.
        if view.pose.position.length() >= half_size {
            view.pose.position = view.home_position();
        }
        "finite box"
    }

    fn end_tour(&mut self) {
        self.steering.stop();
        self.take_over();
        if let Some(before) = self.before_tour.take() {
            let View { pose, fov_deg, scene, .. } = before;
            self.view = View { pose, fov_deg, scene, ..self.view };
            self.view.sky.box_half_size = before.sky.box_half_size;
            self.view.sky.ground = before.sky.ground;
        }
    }

    pub(super) fn switch_tour(&mut self) -> &'static str {
        let was_touring = self.tour.is_some();
        self.end_tour();
        if was_touring {
            return "tour ended";
        }
        let tour = Tour::new(TourMotion::Both, Tour::SPEED_DEG_PER_S);
        self.tour = Some(tour);
        self.before_tour = Some(self.view);
        self.view =
            View { pose: tour.pose(), fov_deg: Tour::FOV_DEG, scene: SceneKind::None, ..self.view };
        self.view.sky.box_half_size = Some(Tour::BOX_HALF_SIZE);
        self.view.sky.ground = None;
        "tour"
    }

    pub(super) fn switch_freeze(&mut self) -> &'static str {
        self.steering.stop();
        self.take_over();
        let view = &mut self.view;
        if let Some(View { pose, distance, fov_deg, lens, .. }) = self.frozen.take() {
            *view = View { pose, distance, fov_deg, lens, ..*view };
            return "back behind the camera";
        }
        view.sky.outside = None;
        view.sky.unfold = None;
        self.frozen = Some(*view);
        // From above and to one side, orbiting the middle of the frozen view.
        let middle = view.pose.position + view.pose.heading.forward() * view.distance / 2.0;
        let heading = Heading::new(view.pose.heading.yaw_deg - 55.0, -28.0, 0.0);
        let distance = (2.4 * view.distance).clamp(12.0, Rig::MAX_DISTANCE);
        let pose = Pose { position: middle - heading.forward() * distance, heading };
        let View { fov_deg, lens, .. } = View::default();
        *view = View { pose, distance, fov_deg, lens, ..*view };
        "camera frozen: F goes back"
    }
}
