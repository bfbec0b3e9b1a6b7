//! One set of adjustments, for every way that a sky is shown or written.
//!
//! ```
//! use welkin::adjust::{Adjustments, SunChange};
//! use welkin::glam::Vec4;
//! use welkin::{Cubemap, Format, Progress};
//!
//! let sky = Cubemap::from_fn(16, Format::RgbFloat, |_| Vec4::ONE)?.into();
//! let adjustments = Adjustments { exposure_ev: -1.0, sun: SunChange::Remove, ..Default::default() };
//! let progress = Progress::default();
//! let finished = adjustments.apply(sky, None, &progress)?.to_sky(&progress)?;
//! assert_eq!(finished.brightness().peak, 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fill;
mod gains;
mod mend;

use glam::{DMat3, DVec3, Mat3, Vec3};

use crate::camera::Heading;
use crate::color::{Primaries, WhiteBalance};
use crate::picture::Format;
use crate::progress::{Cancelled, Progress, Stage};
use crate::sky::{Reorientation, ReprojectError, Reprojection, Sky, Sun, SunPatch};

/// Says whether a sky's source had a picture in a cube-space direction.
pub type Covers<'a> = &'a (dyn Fn(DVec3) -> bool + Sync);

/// What is done to the sun alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SunChange {
    /// Nothing.
    #[default]
    Keep,
    /// It goes, and leaves the sky that was round it.
    Remove,
    /// It is made this many stops brighter.
    Stops(f32),
}

/// Changes to a sky, in the order in which they apply. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Adjustments {
    /// Evens out faces of unequal exposure, and blends the steps that remain.
    pub mend_seams: bool,
    /// Continues the picture into what is missing, and over so many degrees round the nadir.
    pub fill: Option<f32>,
    /// The light to make neutral.
    pub white_balance: WhiteBalance,
    /// The sun alone.
    pub sun: SunChange,
    /// Stops of gain.
    pub exposure_ev: f32,
    /// The view that becomes the new straight ahead.
    pub rotate: Heading,
    /// Swaps left and right.
    pub mirror: bool,
    /// Turns the sky until its sun is at this yaw.
    pub sun_at_deg: Option<f32>,
}

/// Why a sky was not adjusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AdjustError {
    /// The sky was to be turned by its sun.
    #[error("this sky has no sun to turn it by")]
    NoSun,
    /// Nothing is left to fill from.
    #[error("the fill would cover the whole picture, which leaves nothing to continue")]
    NothingToFillFrom,
    /// One of the numbers is NaN or infinite.
    #[error("an adjustment is not a finite number")]
    NotFinite,
    /// A reduced sky could not be read in full.
    #[error(transparent)]
    Reproject(#[from] ReprojectError),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// An adjustment that found nothing to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unneeded {
    /// Every seam joins already.
    Mending,
    /// Nothing is missing.
    Filling,
    /// There is no sun to change.
    SunChange,
}

/// A sky whose texels have been retouched, with the changes that are still to be made.
///
/// Those touch every texel, so they wait for the pass that reads every texel anyway: a conversion,
/// a bake or a frame. [`Adjusted::to_sky`] makes them by itself.
#[derive(Clone, Debug)]
pub struct Adjusted {
    /// Mended, filled, and with its sun changed.
    pub sky: Sky,
    /// Still to be applied.
    pub white_balance: WhiteBalance,
    /// Still to be applied.
    pub exposure_ev: f32,
    /// Still to be applied. It includes the turn that places the sun.
    pub reorientation: Reorientation,
    /// The sun that was taken out of `sky`.
    pub removed_sun: Option<Sun>,
    /// What was asked for, and changed nothing.
    pub unneeded: Vec<Unneeded>,
}

impl Adjustments {
    /// Retouches the sky, in place unless a clone of it is kept. `covers` is for a partial sky.
    ///
    /// A [reduced](Sky::is_reduced) sky is first read in full, unless [`Sky::with_detail_for`] has shown that to be needless.
    pub fn apply(
        &self,
        mut sky: Sky,
        covers: Option<Covers>,
        progress: &Progress,
    ) -> Result<Adjusted, AdjustError> {
        self.check_finite()?;
        if sky.is_reduced() && self.retouching() != Self::default() {
            // Retouching only the smaller copy would lose the file's detail.
            sky = Adjusted::from(sky).to_sky(progress)?;
        }
        let mut unneeded = Vec::new();
        if self.mend_seams {
            progress.report(Stage::Adjusting, 0.0)?;
            if !mend::mend(&mut sky, covers) {
                unneeded.push(Unneeded::Mending);
            }
        }
        if let Some(nadir_deg) = self.fill {
            progress.report(Stage::Adjusting, 1.0 / 3.0)?;
            if !fill::fill(&mut sky, covers, nadir_deg)? {
                unneeded.push(Unneeded::Filling);
            }
        }
        // A colour matrix treats the sun and the sky behind it alike, so the sun need not wait for it.
        let mut patch = None;
        if self.sun != SunChange::Keep || self.sun_at_deg.is_some() {
            progress.report(Stage::Adjusting, 2.0 / 3.0)?;
            patch = SunPatch::find(&sky);
        }
        let sun = patch.as_ref().map(|patch| patch.sun);
        let reorientation = self.reorientation(sun.as_ref())?;
        match (self.sun, &patch) {
            (SunChange::Keep, _) => {}
            (_, None) => unneeded.push(Unneeded::SunChange),
            (SunChange::Remove, Some(patch)) => scale_sun(&mut sky, patch, 0.0),
            (SunChange::Stops(stops), Some(patch)) => scale_sun(&mut sky, patch, stops.exp2()),
        }
        Ok(Adjusted {
            sky,
            white_balance: self.white_balance,
            exposure_ev: self.exposure_ev,
            reorientation,
            removed_sun: sun.filter(|_| self.sun == SunChange::Remove),
            unneeded,
        })
    }

    /// Just those that change texels in place. The rest can be shown with no new texture.
    pub fn retouching(&self) -> Self {
        Self { mend_seams: self.mend_seams, fill: self.fill, sun: self.sun, ..Self::default() }
    }

    /// The rotation, the mirror and the placing of the sun as one, for a sky with this sun.
    pub fn reorientation(&self, sun: Option<&Sun>) -> Result<Reorientation, AdjustError> {
        let given = Reorientation { rotate: self.rotate, mirror: self.mirror };
        let Some(wanted_deg) = self.sun_at_deg else { return Ok(given) };
        let sun = sun.ok_or(AdjustError::NoSun)?.moved(given.old_from_new(), Mat3::IDENTITY);
        let turn_deg = sun.heading().yaw_deg - wanted_deg;
        // A turn after a mirror is the opposite turn before it.
        let turn = Heading::new(if self.mirror { -turn_deg } else { turn_deg }, 0.0, 0.0);
        let both = self.rotate.rotation() * turn.rotation();
        Ok(Reorientation { rotate: Heading::toward_with_up(-both.z_axis, both.y_axis), ..given })
    }

    fn check_finite(&self) -> Result<(), AdjustError> {
        let Heading { yaw_deg, pitch_deg, roll_deg } = self.rotate;
        let WhiteBalance { kelvin, tint } = self.white_balance;
        let sun_gain = if let SunChange::Stops(stops) = self.sun { stops.exp2() } else { 1.0 };
        let mut numbers =
            [yaw_deg, pitch_deg, roll_deg, kelvin, tint, sun_gain, self.exposure_ev.exp2()]
                .into_iter()
                .chain(self.fill)
                .chain(self.sun_at_deg);
        if numbers.all(f32::is_finite) { Ok(()) } else { Err(AdjustError::NotFinite) }
    }
}

fn scale_sun(sky: &mut Sky, patch: &SunPatch, gain: f32) {
    let colors =
        patch.texels.iter().map(|texel| (texel.behind + texel.sunlight * gain).min(Vec3::MAX));
    if colors.clone().any(|color| color.max_element() > sky.format().max_value()) {
        *sky = sky
            .top_level()
            .recolored(Format::RgbFloat.with_alpha(sky.format().has_alpha()), Mat3::IDENTITY);
    }
    let pictures = sky.pictures_mut();
    for (texel, color) in patch.texels.iter().zip(colors) {
        let (picture, x, y) = (&mut pictures[texel.at.picture], texel.at.x, texel.at.y);
        picture.set(x, y, color.extend(picture.get(x, y).w));
    }
}

impl From<Sky> for Adjusted {
    fn from(sky: Sky) -> Self {
        Self {
            sky,
            white_balance: WhiteBalance::default(),
            exposure_ev: 0.0,
            reorientation: Reorientation::default(),
            removed_sun: None,
            unneeded: Vec::new(),
        }
    }
}

impl Adjusted {
    /// Takes the sky's colours to the adjusted ones in `primaries`.
    pub fn color(&self, primaries: Primaries) -> Mat3 {
        self.white_balance.matrix(primaries)
            * self.sky.description().primaries.matrix_to(primaries)
            * self.exposure_ev.exp2()
    }

    /// Takes a cube-space direction of the adjusted sky to the one that it shows of `sky`.
    pub fn old_from_new(&self) -> DMat3 {
        self.reorientation.old_from_new()
    }

    /// Where a sun of `sky` ends up, and how it looks there.
    pub fn adjusted_sun(&self, sun: Sun) -> Sun {
        sun.moved(
            self.old_from_new(),
            self.white_balance.matrix(Primaries::SRGB) * self.exposure_ev.exp2(),
        )
    }

    /// The finished sky, in its own projection, size and primaries.
    pub fn to_sky(&self, progress: &Progress) -> Result<Sky, ReprojectError> {
        let projection = self.sky.projection();
        let whole = Reprojection {
            projection,
            width: self.sky.natural_width(projection),
            old_from_new: self.old_from_new(),
            color: self.color(self.sky.description().primaries),
            format: self.sky.format().for_filtering(),
        };
        self.sky.reprojected_with(&whole, progress)
    }
}
