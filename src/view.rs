//! Everything that decides a picture. The command line, the keys and the panel all set this.

use glam::{DMat3, DVec2, DVec3, Mat3, Mat4, Vec2, Vec3};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use crate::camera::{
    Camera, DepthDirection, Frustum, Heading, Lens, LensError, Pose, ndc_from_screen,
    screen_from_ndc,
};
use crate::color::Tone;
use crate::cube::{CUBE_FROM_WORLD, Face};
use crate::sky::{Grid, Layout, Projection, Reorientation};

/// The two skyboxes. They give the same picture by different means.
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
pub enum Mode {
    /// Six faces stacked in a 2D texture, found by texture coordinates
    Strip,
    /// A cube texture, looked up by direction
    #[default]
    Cube,
}

/// How the far side of the box is kept from showing, when it is seen from outside.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum HiddenFaces {
    /// Back-face culling
    Cull,
    /// The depth test
    Depth,
}

/// What the sky is painted with.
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
pub enum Shading {
    /// Its texture
    #[default]
    Texture,
    /// The colours of the box's corners
    VertexColors,
    /// Brightness: blue is 6 stops under middle grey, and red 6 over
    FalseColor,
    /// Stripes: red where it is at or above white, and blue where it is black
    Clipped,
}

/// A flat view of the whole sky.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Unfold {
    /// A cross of six faces
    Cross,
    /// A panorama
    Equirect,
}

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
    /// A still life, lit by the sky
    Objects,
}

/// How a sky is drawn, apart from the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SkyStyle {
    /// Which skybox.
    pub mode: Mode,
    /// Exposure and curve.
    pub tone: Tone,
    /// Turns the sky so that this view of it is straight ahead.
    pub rotate: Heading,
    /// A finite box round the world's origin. `None` is infinitely far.
    pub box_half_size: Option<f32>,
    /// Draws the box's outside.
    pub outside: Option<HiddenFaces>,
    /// What it is painted with.
    pub shading: Shading,
    /// Shows magnified texels as squares.
    pub unfiltered: bool,
    /// Shows one mip level at any distance.
    pub level: Option<f32>,
    /// Lays the sky flat, with no regard to the camera's position or heading.
    pub unfold: Option<Unfold>,
}

impl SkyStyle {
    /// Takes a world direction to the one that it looks up in the sky.
    pub fn cube_from_world(&self) -> DMat3 {
        Reorientation { rotate: self.rotate, mirror: false }.old_from_new() * CUBE_FROM_WORLD
    }

    /// The half-size of the box, unless it is infinitely far.
    pub fn finite_half_size(&self) -> Option<f32> {
        self.box_half_size.or(self.outside.map(|_| 1.0))
    }

    /// Places the box from -1 to 1 in front of a camera.
    pub fn view_from_box(&self, view_from_world: Mat4) -> Mat4 {
        let world_from_cube = Mat4::from_mat3(self.cube_from_world().transpose().as_mat3());
        match self.finite_half_size() {
            Some(half_size) => {
                view_from_world * Mat4::from_scale(Vec3::splat(half_size)) * world_from_cube
            }
            // Dropping the translation keeps the eye at the centre, however far it travels.
            None => Mat4::from_mat3(Mat3::from_mat4(view_from_world)) * world_from_cube,
        }
    }
}

impl Unfold {
    /// The share of a screen's width and height that the flat picture fills.
    pub fn extent(self, aspect: f32) -> Vec2 {
        let shape = match self {
            Self::Cross => 4.0 / 3.0,
            Self::Equirect => 2.0,
        };
        Vec2::new(shape / aspect, aspect / shape).min(Vec2::ONE)
    }

    /// Where a point of a face lies in the cross, from (0, 0) at the top left to (1, 1).
    pub(crate) fn in_cross(face: Face, st: DVec2) -> DVec2 {
        let cell = Layout::Cross.sheet().map_or([0, 0], |sheet| sheet.cells[face as usize]);
        (DVec2::from(cell.map(|index| index as f64)) + (st + 1.0) / 2.0) / DVec2::new(4.0, 3.0)
    }

    /// A panorama whose positions run from 0 to 1.
    pub(crate) const UNIT_PANORAMA: Grid =
        Grid { projection: Projection::Equirect, width: 1, height: 1 };

    fn place_of(self, direction: DVec3) -> DVec2 {
        match self {
            Self::Equirect => Self::UNIT_PANORAMA.locate(direction).1,
            Self::Cross => {
                let (face, st) = Face::locate(direction);
                Self::in_cross(face, st)
            }
        }
    }

    fn direction_at(self, place: DVec2) -> Option<DVec3> {
        let is_inside = |point: &DVec2| point.abs().max_element() <= 1.0;
        match self {
            Self::Equirect => {
                is_inside(&(place * 2.0 - 1.0)).then(|| Self::UNIT_PANORAMA.direction(0, place))
            }
            Self::Cross => <Face as crate::Named>::ALL.iter().find_map(|&face| {
                let st = (place - Self::in_cross(face, DVec2::ZERO)) * DVec2::new(8.0, 6.0);
                is_inside(&st).then(|| face.point(st))
            }),
        }
    }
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
    pub fn home_position(&self) -> Vec3 {
        if self.scene == SceneKind::Objects {
            -self.pose.heading.forward() * self.distance
        } else {
            Vec3::ZERO
        }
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
        let lens =
            if self.sky.finite_half_size().is_some() { self.lens } else { LensKind::Perspective };
        Self { lens, ..*self }.camera(size_px)
    }

    /// The cube-space direction of the sky at a screen position, if the sky is there.
    pub fn sky_at(&self, screen_px: Vec2, size_px: Vec2) -> Option<DVec3> {
        if let Some(unfold) = self.sky.unfold {
            let ndc = ndc_from_screen(screen_px, size_px) / unfold.extent(size_px.x / size_px.y);
            return unfold.direction_at(screen_from_ndc(ndc, Vec2::ONE).as_dvec2());
        }
        let ray = self.sky_camera(size_px).ok()?.ray(screen_px);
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
    pub fn screen_of(&self, direction: DVec3, size_px: Vec2) -> Option<Vec2> {
        if let Some(unfold) = self.sky.unfold {
            let ndc = ndc_from_screen(unfold.place_of(direction).as_vec2(), Vec2::ONE);
            return Some(screen_from_ndc(ndc * unfold.extent(size_px.x / size_px.y), size_px));
        }
        let camera = self.sky_camera(size_px).ok()?;
        let on_box = direction / direction.abs().max_element();
        let view = self
            .sky
            .view_from_box(camera.pose.view_from_world())
            .transform_point3(on_box.as_vec3());
        let clip = camera.lens.clip_from_view() * view.extend(1.0);
        let screen = screen_from_ndc(clip.truncate().truncate() / clip.w, size_px);
        let is_nearest =
            || self.sky_at(screen, size_px).is_none_or(|seen| seen.abs_diff_eq(on_box, 0.01));
        (view.z < -1e-3 && (self.sky.outside.is_none() || is_nearest())).then_some(screen)
    }

    /// A test of whether a cube-space cone (a unit axis and a half-angle) can affect the picture.
    /// `None` unless it shows a lone, infinite sky, as otherwise any part may count.
    pub fn sight(&self, size_px: Vec2) -> Option<impl Fn(DVec3, f64) -> bool + use<>> {
        // Far enough that the near plane does not matter.
        const FAR: f64 = 1000.0;
        if self.needs_lighting()
            || self.sky.finite_half_size().is_some()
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
