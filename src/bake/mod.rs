//! Image-based lighting from a sky: exact, repeatable, and with no GPU.
//!
//! Every source texel is gathered into a tree of point lights (`lights`). Each output texel then
//! sums the GGX lobe over the tree, finely near its own direction and coarsely far from it
//! (`filter`). Nothing is sampled at random, so there are no sparkles, and no light is missed.
//!
//! ```
//! use welkin::bake::Bake;
//! use welkin::glam::{Vec3, Vec4};
//! use welkin::{Cubemap, Format};
//!
//! let white = Cubemap::from_fn(16, Format::RgbFloat, |_| Vec4::ONE)?;
//! let bake = Bake::new(&white.into(), 32)?;
//! assert!((bake.maps.diffuse.sample(Vec3::Y).x - 1.0).abs() < 1e-3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod brdf;
mod filter;
mod harmonics;
mod lights;
mod preview;

pub use brdf::brdf_table;
use glam::Mat3;
pub use harmonics::{Harmonics, HarmonicsError};
use lights::{LightTree, Source};
use rayon::prelude::*;

use crate::adjust::Adjusted;
use crate::color::Primaries;
use crate::picture::Format;
use crate::progress::{Cancelled, Progress, Stage};
pub use crate::sky::Sun;
use crate::sky::{Cubemap, Projection, ReprojectError, Reprojection, Sky, SkyLevels, SunPatch};

/// Why a bake cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BakeError {
    /// The specular size is out of range.
    #[error("the specular size must be from {least} to {most}, not {0}", least = Bake::SMALLEST_SIZE, most = Bake::LARGEST_SIZE)]
    Size(usize),
    /// A map could not be made.
    #[error(transparent)]
    Reproject(ReprojectError),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<ReprojectError> for BakeError {
    fn from(error: ReprojectError) -> Self {
        match error {
            ReprojectError::Cancelled(error) => error.into(),
            other => Self::Reproject(other),
        }
    }
}

/// A sky filtered for shading.
#[derive(Clone, Debug, PartialEq)]
pub struct Maps {
    /// The sky under GGX lobes with N = V = R. Level i of n has roughness i / (n - 1).
    pub specular: Sky,
    /// Irradiance over pi.
    pub diffuse: Cubemap,
}

impl Maps {
    /// The power of two to divide both maps by, so that half floats hold them. It is 1 for most skies.
    pub fn scale(&self) -> f32 {
        self.specular.half_scale()
    }
}

/// The lighting of one sky, in sRGB's primaries.
#[derive(Clone, Debug, PartialEq)]
pub struct Bake {
    /// All of the sky's light, the sun included.
    pub maps: Maps,
    /// The same less the sun, for renderers that add it as a light with shadows. The mirror level
    /// is the sky itself in both.
    pub without_sun: Maps,
    /// The sun, if the sky has one.
    pub sun: Option<Sun>,
    /// False if the sun was removed from the sky. `maps` then lack it too.
    pub maps_include_sun: bool,
    /// The diffuse light of `maps` again, in nine coefficients. They cannot follow a strong sun.
    pub harmonics: Harmonics,
    /// The same less the sun. With the sun added as a light, they follow the diffuse map closely.
    pub harmonics_without_sun: Harmonics,
}

impl Bake {
    /// The usual edge of the specular map.
    pub const DEFAULT_SIZE: usize = 256;
    /// The edge at which specular levels stop.
    pub const SMALLEST_SIZE: usize = 16;
    /// The largest edge of the specular map.
    pub const LARGEST_SIZE: usize = 4096;
    /// The edge of the diffuse map.
    pub const DIFFUSE_SIZE: usize = 32;

    /// Bakes a sky, with specular faces of `size`.
    pub fn new(sky: &Sky, size: usize) -> Result<Self, BakeError> {
        Self::with_progress(sky, size, &Progress::default())
    }

    /// Like [`Bake::new`], but it can be followed and cancelled.
    pub fn with_progress(sky: &Sky, size: usize, progress: &Progress) -> Result<Self, BakeError> {
        Self::of_adjusted(&sky.clone().into(), size, progress)
    }

    /// Bakes an adjusted sky, and makes the changes that remain as it goes.
    pub fn of_adjusted(
        adjusted: &Adjusted,
        size: usize,
        progress: &Progress,
    ) -> Result<Self, BakeError> {
        if !(Self::SMALLEST_SIZE..=Self::LARGEST_SIZE).contains(&size) {
            return Err(BakeError::Size(size));
        }
        let rough_levels = (size / Self::SMALLEST_SIZE).ilog2();
        let alpha = |level: u32| (level as f32 / rough_levels as f32).powi(2);
        Self::with_lobes(
            adjusted,
            size,
            &(1..=rough_levels).map(alpha).collect::<Vec<_>>(),
            progress,
        )
    }

    /// `alphas` are GGX's, for each specular level after the mirror.
    pub(crate) fn with_lobes(
        adjusted: &Adjusted,
        size: usize,
        alphas: &[f32],
        progress: &Progress,
    ) -> Result<Self, BakeError> {
        let rough_levels = alphas.len();
        let alpha = |level: usize| alphas.get(level - 1).copied().unwrap_or(1.0);

        progress.report(Stage::Baking, 0.0)?;
        let opaque = adjusted.sky.over_backdrop().map(|sky| Adjusted { sky, ..adjusted.clone() });
        let adjusted = opaque.as_ref().unwrap_or(adjusted);
        let sky = &adjusted.sky;
        // Once the sun is gone, the next brightest lamp is just part of the sky.
        let patch = adjusted.removed_sun.is_none().then(|| SunPatch::find(sky)).flatten();
        let source = Source {
            sky,
            sun: patch.as_ref().map_or(&[], |patch| &patch.texels),
            new_from_old: adjusted.old_from_new().transpose(),
            color: adjusted.color(Primaries::SRGB).into(),
        };
        // Gathering has steps on one thread, which leave the others to the mirror level.
        let (leaves, mirror) = rayon::join(
            || source.gather(filter::finest_leaf_angle(alpha(1))),
            || cube_of(adjusted, size, Format::RgbFloat, progress),
        );
        let sunlight = source.sunlight(leaves.size);
        let tree = LightTree::new(leaves);
        let sun = adjusted.removed_sun.or(patch.map(|patch| patch.sun));

        let mirror = mirror?;
        let texels = (1..=rough_levels).map(|level| 6 * (size >> level).pow(2)).sum::<usize>();
        let done = progress.counter(Stage::Baking, texels + 6 * Self::DIFFUSE_SIZE.pow(2));
        let rough: Vec<_> = (1..=rough_levels)
            .into_par_iter()
            .map(|level| filter::convolve(&tree, &sunlight, alpha(level), size >> level, &done))
            .collect::<Result<_, _>>()?;
        let (specular, specular_without_sun) =
            std::iter::once((mirror.clone(), mirror)).chain(rough).unzip();
        // At an alpha of 1 the GGX distribution is constant, which leaves the cosine lobe.
        let (diffuse, diffuse_without_sun) =
            filter::convolve(&tree, &sunlight, 1.0, Self::DIFFUSE_SIZE, &done)?;
        Ok(Self {
            maps: Maps { specular: Sky::of_halving_levels(specular), diffuse },
            without_sun: Maps {
                specular: Sky::of_halving_levels(specular_without_sun),
                diffuse: diffuse_without_sun,
            },
            sun: sun.map(|sun| adjusted.adjusted_sun(sun)),
            maps_include_sun: adjusted.removed_sun.is_none(),
            harmonics_without_sun: Harmonics::project(tree.leaves().iter()),
            harmonics: Harmonics::project(tree.leaves().iter().chain(&sunlight)),
        })
    }

    /// How far `harmonics`, and `harmonics_without_sun` with the sun as a light, are from the diffuse map.
    pub fn harmonics_errors(&self) -> [HarmonicsError; 2] {
        let sun = self.sun.filter(|_| self.maps_include_sun);
        [
            self.harmonics.error(None, &self.maps.diffuse),
            self.harmonics_without_sun.error(sun, &self.maps.diffuse),
        ]
    }

    /// The default bake of a sky that is ready for the GPU. Its mip levels save most of the work.
    pub fn of_levels(levels: &SkyLevels) -> Self {
        let source = Sky::from(levels.at_most(2 * Self::DEFAULT_SIZE - 1)[0].clone()).recolored(
            Format::RgbFloat.with_alpha(levels.is_transparent()),
            Mat3::IDENTITY * levels.scale(),
        );
        Self::new(&source, Self::DEFAULT_SIZE).expect("the default size is within the limits")
    }
}

/// The adjusted sky as a cube, in sRGB's primaries.
fn cube_of(
    adjusted: &Adjusted,
    size: usize,
    format: Format,
    progress: &Progress,
) -> Result<Cubemap, ReprojectError> {
    let cube = Reprojection {
        projection: Projection::Cube,
        width: size,
        old_from_new: adjusted.old_from_new(),
        color: adjusted.color(Primaries::SRGB),
        format,
    };
    Ok(adjusted.sky.top_level().reprojected_with(&cube, progress)?.levels()[0].converted(format))
}
