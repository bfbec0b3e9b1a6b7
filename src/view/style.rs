//! How a sky is drawn, apart from the camera.

use glam::{DMat3, Mat3, Mat4, Vec3};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

use super::{Ground, Magnifier, Unfold};
use crate::camera::Heading;
use crate::color::Tone;
use crate::cube::CUBE_FROM_WORLD;
use crate::sky::Reorientation;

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

/// The light that false colour shows as grey.
pub const MIDDLE_GREY: f32 = 0.18;
/// Black, blue, cyan, grey, yellow, red and white.
pub(crate) const FALSE_COLORS: [[f32; 3]; 7] = [
    [0.0; 3],
    [0.01, 0.02, 0.6],
    [0.0, 0.45, 0.55],
    [MIDDLE_GREY; 3],
    [0.9, 0.75, 0.0],
    [0.9, 0.01, 0.0],
    [1.0; 3],
];
pub(crate) const STOPS_PER_FALSE_COLOR: f32 = 3.0;

/// The linear colour that [`Shading::FalseColor`] gives light so many stops over [`MIDDLE_GREY`].
pub fn false_color(stops: f32) -> Vec3 {
    let place = stops.round() / STOPS_PER_FALSE_COLOR + 3.0;
    let mut color = Vec3::from(FALSE_COLORS[0]);
    for (index, &next) in FALSE_COLORS[1..].iter().enumerate() {
        color = color.lerp(next.into(), (place - index as f32).clamp(0.0, 1.0));
    }
    color
}

/// How a sky is drawn, apart from the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkyStyle {
    /// Which skybox.
    pub mode: Mode,
    /// Exposure and curve.
    pub tone: Tone,
    /// Multiplies the sky's colours, and the light that they give, before exposure.
    pub white_balance: Mat3,
    /// Turns the sky so that this view of it is straight ahead.
    pub rotate: Heading,
    /// Swaps left and right, after that turn.
    pub mirror: bool,
    /// Lays the lower half on a floor. A finite box and an unfolded sky have none.
    pub ground: Option<Ground>,
    /// The linear colour that shows through a transparent sky.
    pub backdrop: Vec3,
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
    /// The part of the flat sky that is shown.
    pub magnifier: Magnifier,
}

impl Default for SkyStyle {
    fn default() -> Self {
        Self {
            mode: Mode::default(),
            tone: Tone::default(),
            white_balance: Mat3::IDENTITY,
            rotate: Heading::default(),
            mirror: false,
            ground: None,
            // A slate blue, against which both white clouds and dark outlines show.
            backdrop: crate::Sky::BACKDROP,
            box_half_size: None,
            outside: None,
            shading: Shading::default(),
            unfiltered: false,
            level: None,
            unfold: None,
            magnifier: Magnifier::default(),
        }
    }
}

impl SkyStyle {
    /// Takes a world direction to the one that it looks up in the sky.
    pub fn cube_from_world(&self) -> DMat3 {
        Reorientation { rotate: self.rotate, mirror: self.mirror }.old_from_new() * CUBE_FROM_WORLD
    }

    /// The half-size of the box, unless it is infinitely far.
    pub fn finite_half_size(&self) -> Option<f32> {
        self.box_half_size.or(self.outside.map(|_| 1.0))
    }

    /// Turns the sky, and its light, to the right round the world's vertical.
    pub fn turn_right(&mut self, degrees: f32) {
        let yaw_deg = if self.mirror { degrees } else { -degrees };
        let turned = self.rotate.rotation() * Heading::new(yaw_deg, 0.0, 0.0).rotation();
        self.rotate = Heading::toward_with_up(-turned.z_axis, turned.y_axis);
    }

    /// The skybox whose texture is sampled. A panorama has no faces, so it is always the cube.
    pub fn sampled_mode(&self) -> Mode {
        if self.unfold == Some(Unfold::Equirect) { Mode::Cube } else { self.mode }
    }

    /// The ground, unless the sky is drawn in a way that has none.
    pub fn shown_ground(&self) -> Option<Ground> {
        let is_endless = self.finite_half_size().is_none() && self.unfold.is_none();
        self.ground.filter(|ground| is_endless && ground.height > 0.0)
    }

    /// Whether parallel rays that run along `world_forward` meet the sky at different points.
    pub(crate) fn has_parallel_picture(&self, world_forward: Vec3) -> bool {
        // Any nearer to level, and the floor would be a smear.
        const LEAST_DROP: f32 = 0.02;
        let sees_floor = self.shown_ground().is_some() && world_forward.y < -LEAST_DROP;
        self.finite_half_size().is_some() || sees_floor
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
