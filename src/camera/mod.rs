//! Cameras, with no GPU or window types.
//!
//! The world is right-handed with +Y up, a camera looks down its own -Z, and clip depth is [0, 1].
//! Screen space is pixels from the top left corner. Transforms are named destination first.
//!
//! ```
//! use welkin::camera::{Camera, Lens, Pose};
//! use welkin::glam::{Vec2, Vec3};
//!
//! let camera = Camera {
//!     pose: Pose::look_at(Vec3::new(0.0, 0.0, 5.0), Vec3::ZERO).unwrap(),
//!     lens: Lens::perspective(60.0, 4.0 / 3.0, 0.1, f32::INFINITY)?,
//!     size_px: Vec2::new(800.0, 600.0),
//! };
//! assert!(camera.ray(Vec2::new(400.0, 300.0)).direction.abs_diff_eq(Vec3::NEG_Z, 1e-6));
//! # Ok::<(), welkin::camera::LensError>(())
//! ```

mod frustum;
mod lens;
mod pose;
mod rig;
mod tour;

pub use frustum::Frustum;
use glam::{Mat4, Vec2, Vec3, Vec4};
pub use lens::{DepthDirection, Lens, LensError};
pub use pose::{Heading, Pose};
pub use rig::Rig;
pub use tour::{Tour, TourMotion};

/// A half-line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it heads.
    pub direction: Vec3,
}

/// One point in each of the five spaces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spaces {
    /// Relative to its object.
    pub local: Vec3,
    /// In the world.
    pub world: Vec3,
    /// Relative to the camera.
    pub view: Vec3,
    /// After the lens, before the division by w.
    pub clip: Vec4,
    /// Pixels in x and y, and the depth buffer's value in z.
    pub screen: Vec3,
}

/// A lens at a pose, in front of a screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it stands and looks.
    pub pose: Pose,
    /// How it projects.
    pub lens: Lens,
    /// The screen's width and height.
    pub size_px: Vec2,
}

impl Camera {
    /// The lens times the view matrix.
    pub fn clip_from_world(&self) -> Mat4 {
        self.lens.clip_from_view() * self.pose.view_from_world()
    }

    /// The volume that the camera sees.
    pub fn frustum(&self) -> Frustum {
        Frustum::new(self.clip_from_world())
    }

    /// Takes a point of an object forward through every space.
    pub fn project(&self, world_from_local: Mat4, local: Vec3) -> Spaces {
        let world = world_from_local.transform_point3(local);
        let view = self.pose.view_from_world().transform_point3(world);
        let clip = self.lens.clip_from_view() * view.extend(1.0);
        let screen = screen_from_ndc(clip.truncate().truncate() / clip.w, self.size_px);
        Spaces { local, world, view, clip, screen: screen.extend(clip.z / clip.w) }
    }

    /// Takes a pixel and its depth back through every space.
    pub fn unproject(&self, world_from_local: Mat4, screen: Vec3) -> Spaces {
        let ndc = ndc_from_screen(screen.truncate(), self.size_px);
        let view = self.lens.point_at(ndc, self.lens.distance_at(screen.z));
        let world = self.pose.world_from_view().transform_point3(view);
        let local = world_from_local.inverse().transform_point3(world);
        Spaces { local, world, view, clip: self.lens.clip_from_view() * view.extend(1.0), screen }
    }

    /// The world ray through a screen position, with a unit direction.
    pub fn ray(&self, screen_px: Vec2) -> Ray {
        let ndc = ndc_from_screen(screen_px, self.size_px);
        let [start, ahead] = [0.0, 1.0].map(|distance| self.lens.point_at(ndc, distance));
        let world_from_view = self.pose.world_from_view();
        Ray {
            origin: world_from_view.transform_point3(start),
            direction: world_from_view.transform_vector3(ahead - start).normalize(),
        }
    }
}

/// Pixels (y down) to normalised device coordinates (y up).
pub fn ndc_from_screen(screen_px: Vec2, size_px: Vec2) -> Vec2 {
    (screen_px / size_px * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
}

/// Normalised device coordinates (y up) to pixels (y down).
pub fn screen_from_ndc(ndc: Vec2, size_px: Vec2) -> Vec2 {
    (ndc * Vec2::new(0.5, -0.5) + 0.5) * size_px
}
