//! Projections into [0, 1] clip depth.

use glam::{Mat4, Vec2, Vec3, Vec4};
use strum::{Display, EnumMessage, IntoStaticStr, VariantArray};

/// Which end of the depth range is far away.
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
pub enum DepthDirection {
    /// Near is 1 and far is 0, which spreads a float's precision evenly
    #[default]
    Reversed,
    /// Near is 0 and far is 1
    Standard,
}

impl DepthDirection {
    /// The depth of the far plane, which a depth buffer is cleared to.
    pub fn far(self) -> f32 {
        match self {
            Self::Reversed => 0.0,
            Self::Standard => 1.0,
        }
    }
}

/// Why no lens can be made from the given numbers.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum LensError {
    /// The field of view is not strictly between 0 and 180 degrees.
    #[error("the field of view must be more than 0 and less than 180 degrees, not {0}")]
    FieldOfView(f32),
    /// The picture has no width or no height.
    #[error("a lens needs a finite width and height that are not zero")]
    Extent,
    /// The near and far planes enclose nothing.
    #[error("near {near} and far {far} leave no usable depth range")]
    DepthRange {
        /// The near plane's distance.
        near: f32,
        /// The far plane's distance.
        far: f32,
    },
}

/// A valid projection. It has reversed depth until [`Lens::with_depth`] says otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    perspective: bool,
    /// The visible rectangle in view space; for a perspective lens, at distance 1.
    centre: Vec2,
    half_size: Vec2,
    near: f32,
    far: f32,
    depth: DepthDirection,
}

impl Lens {
    /// A perspective lens with a vertical field of view. `far` may be infinite.
    pub fn perspective(fov_deg: f32, aspect: f32, near: f32, far: f32) -> Result<Self, LensError> {
        if !(fov_deg > 0.0 && fov_deg < 180.0) {
            return Err(LensError::FieldOfView(fov_deg));
        }
        let half_height = (f64::from(fov_deg) / 2.0).to_radians().tan() as f32;
        Self::validated(true, Vec2::ZERO, half_size(half_height, aspect)?, near, far)
    }

    /// An orthographic lens that sees `height` world units from bottom to top.
    pub fn orthographic(height: f32, aspect: f32, near: f32, far: f32) -> Result<Self, LensError> {
        Self::validated(false, Vec2::ZERO, half_size(height / 2.0, aspect)?, near, far)
    }

    /// An orthographic lens between two corners, for shadow maps and overlays.
    /// For pixel space, pass (0, height) and (width, 0).
    pub fn off_centre(
        left_bottom: Vec2,
        right_top: Vec2,
        near: f32,
        far: f32,
    ) -> Result<Self, LensError> {
        let (centre, size) = (left_bottom.midpoint(right_top), right_top - left_bottom);
        Self::validated(false, centre, size / 2.0, near, far)
    }

    fn validated(
        perspective: bool,
        centre: Vec2,
        half_size: Vec2,
        near: f32,
        far: f32,
    ) -> Result<Self, LensError> {
        if !(half_size.is_finite()
            && half_size.recip().is_finite()
            && (centre / half_size).is_finite())
        {
            return Err(LensError::Extent);
        }
        let lens = Self { perspective, centre, half_size, near, far, depth: Default::default() };
        let usable = |depth| lens.with_depth(depth).clip_from_view().is_finite();
        let in_range =
            near < far && if perspective { near > 0.0 } else { (far - near).is_finite() };
        if in_range && usable(DepthDirection::Reversed) && usable(DepthDirection::Standard) {
            Ok(lens)
        } else {
            Err(LensError::DepthRange { near, far })
        }
    }

    /// The same lens with another depth direction.
    pub fn with_depth(self, depth: DepthDirection) -> Self {
        Self { depth, ..self }
    }

    /// The projection matrix.
    pub fn clip_from_view(&self) -> Mat4 {
        let (scale, offset) = self.depth_terms();
        let shift = -self.centre / self.half_size;
        let w = f32::from(self.perspective);
        Mat4::from_cols(
            Vec4::X / self.half_size.x,
            Vec4::Y / self.half_size.y,
            Vec4::new(0.0, 0.0, -scale, -w),
            Vec4::new(shift.x, shift.y, offset, 1.0 - w),
        )
    }

    /// Clip z is `scale * distance + offset`, solved so that z / w is 0 and 1 at the two planes.
    /// Written with near / far, an infinite far plane needs no case of its own.
    fn depth_terms(&self) -> (f32, f32) {
        let Self { near, far, .. } = *self;
        let stretch = 1.0 / (1.0 - near / far);
        match (self.perspective, self.depth) {
            (true, DepthDirection::Standard) => (stretch, -near * stretch),
            (true, DepthDirection::Reversed) => (-near / far * stretch, near * stretch),
            (false, DepthDirection::Standard) => (1.0 / (far - near), -near / (far - near)),
            (false, DepthDirection::Reversed) => (-1.0 / (far - near), far / (far - near)),
        }
    }

    /// The distance in front of the eye that a depth-buffer value stands for.
    pub fn distance_at(&self, depth: f32) -> f32 {
        let (scale, offset) = self.depth_terms();
        if self.perspective { offset / (depth - scale) } else { (depth - offset) / scale }
    }

    /// The view-space point seen at `ndc`, `distance` in front of the eye.
    pub fn point_at(&self, ndc: Vec2, distance: f32) -> Vec3 {
        let spread = if self.perspective { distance } else { 1.0 };
        ((self.centre + ndc * self.half_size) * spread).extend(-distance)
    }
}

fn half_size(half_height: f32, aspect: f32) -> Result<Vec2, LensError> {
    let positive = half_height > 0.0 && aspect > 0.0;
    positive.then(|| Vec2::new(half_height * aspect, half_height)).ok_or(LensError::Extent)
}
