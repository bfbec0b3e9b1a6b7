//! Everything that decides a picture: a camera, a sky's style, and whether a scene stands in it.

mod ground;
mod probe;
mod style;
mod unfold;

use glam::{Vec2, Vec3};
pub use ground::Ground;
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};
#[cfg(feature = "gpu")]
pub(crate) use style::{FALSE_COLORS, STOPS_PER_FALSE_COLOR};
pub use style::{HiddenFaces, MIDDLE_GREY, Mode, Shading, SkyStyle, false_color};
pub use unfold::{Magnifier, Unfold};

use crate::camera::{Camera, DepthDirection, Heading, Lens, LensError, Pose};

/// The kind of projection.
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
pub enum LensKind {
    /// Far things look smaller
    #[default]
    Perspective,
    /// Parallel rays; an infinite sky, which has no such picture, stays in perspective
    Orthographic,
}

/// What stands in front of the sky.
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
pub enum SceneKind {
    /// Nothing
    #[default]
    None,
    /// Objects, lit by the sky
    Objects,
}

/// A camera, a sky's style and a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where the camera stands and looks.
    pub pose: Pose,
    /// How far ahead an orbit's target is. The two lenses frame that distance alike.
    pub distance: f32,
    /// The vertical field of view.
    pub fov_deg: f32,
    /// The projection.
    pub lens: LensKind,
    /// The depth buffer's direction.
    pub depth: DepthDirection,
    /// How the sky is drawn.
    pub sky: SkyStyle,
    /// Shows the sky as a surface of this roughness reflects it.
    pub roughness: Option<f32>,
    /// What stands in front of it.
    pub scene: SceneKind,
    /// The index of the highlighted object.
    pub selected: Option<usize>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            pose: Pose::default(),
            distance: 6.0,
            fov_deg: 60.0,
            lens: LensKind::default(),
            depth: DepthDirection::default(),
            sky: SkyStyle::default(),
            roughness: None,
            scene: SceneKind::None,
            selected: None,
        }
    }
}

impl View {
    const NEAR: f32 = 0.05;
    const ORTHOGRAPHIC_FAR: f32 = 2000.0;
    /// From outside, the box is seen at a slant, so that three faces show.
    const OUTSIDE_SLANT: Heading = Heading::new(-32.0, -24.0, 0.0);

    /// Where the eye starts for the heading: orbiting the objects, or at the centre of the sky.
    /// It is never under the ground.
    pub fn home_position(&self) -> Vec3 {
        if self.scene == SceneKind::None {
            return Vec3::ZERO;
        }
        let on_orbit = -self.pose.heading.forward() * self.distance;
        self.sky.shown_ground().map_or(on_orbit, |ground| ground.lifted(on_orbit))
    }

    /// Whether objects are drawn. The box's outside hides them, and a flat sky has no room for them.
    pub fn shows_objects(&self) -> bool {
        self.scene == SceneKind::Objects && self.sky.outside.is_none() && self.sky.unfold.is_none()
    }

    /// Whether drawing it takes a bake.
    pub fn needs_lighting(&self) -> bool {
        self.shows_objects() || self.roughness.is_some()
    }

    /// The camera for a screen.
    pub fn camera(&self, size_px: Vec2) -> Result<Camera, LensError> {
        let (mut pose, mut distance, mut near) = (self.pose, self.distance, Self::NEAR);
        if let Some(half_size) = self.sky.outside.and(self.sky.finite_half_size()) {
            pose.heading.yaw_deg += Self::OUTSIDE_SLANT.yaw_deg;
            pose.heading.pitch_deg += Self::OUTSIDE_SLANT.pitch_deg;
            distance = 4.0 * half_size;
            near *= half_size;
            pose.position = -pose.heading.forward() * distance;
        }
        let aspect = size_px.x / size_px.y;
        let perspective = Lens::perspective(self.fov_deg, aspect, near, f32::INFINITY)?;
        let lens = match self.lens {
            LensKind::Perspective => perspective,
            LensKind::Orthographic => {
                let height = 2.0 * perspective.point_at(Vec2::Y, distance).y;
                Lens::orthographic(
                    height,
                    aspect,
                    near,
                    Self::ORTHOGRAPHIC_FAR.max(2.0 * distance),
                )?
            }
        };
        Ok(Camera { pose, lens: lens.with_depth(self.depth), size_px })
    }

    /// The camera that the sky is drawn with.
    pub fn sky_camera(&self, size_px: Vec2) -> Result<Camera, LensError> {
        let lens = if self.is_sky_parallel() { self.lens } else { LensKind::Perspective };
        Self { lens, ..*self }.camera(size_px)
    }

    fn is_sky_parallel(&self) -> bool {
        self.lens == LensKind::Orthographic
            && self.sky.has_parallel_picture(self.pose.heading.forward())
    }
}
