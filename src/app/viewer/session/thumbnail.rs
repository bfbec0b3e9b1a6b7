//! Small panoramas, for a folder's skies and for the readings of an ambiguous picture.

use std::sync::Arc;

use welkin::camera::Heading;
use welkin::color::ToneCurve;
use welkin::cube::CUBE_FROM_WORLD;
use welkin::progress::Progress;
use welkin::{Format, Picture, SkyLevels};

use super::prepared::sparse_copy;
use crate::args::SkyArgs;

/// Twice the width in points at which they are shown, for a Retina display.
const WIDTH: usize = 256;

/// `None` if it cannot be opened.
pub fn thumbnail_of(source: &SkyArgs, progress: &Progress) -> Option<Arc<Picture>> {
    let sky = source.load_with(progress).ok()?.sky;
    thumbnail(&SkyLevels::new(&sparse_copy(&sky, WIDTH)))
}

/// The sky as the window would first show it.
pub fn thumbnail(levels: &SkyLevels) -> Option<Arc<Picture>> {
    let cube = &levels.at_most(WIDTH / 2 - 1)[0];
    let exposure = levels.viewing_exposure_ev().exp2();
    let picture = Picture::new(WIDTH, WIDTH / 2, Format::Rgb8).ok()?;
    let degrees = |texel: usize| (texel as f32 + 0.5) * 360.0 / WIDTH as f32;
    Some(Arc::new(picture.painted(|x, y| {
        let world_direction = Heading::new(degrees(x) - 180.0, 90.0 - degrees(y), 0.0).forward();
        let texel = cube.sample(CUBE_FROM_WORLD.as_mat3() * world_direction).truncate();
        ToneCurve::Neutral
            .apply(texel * levels.scale() * exposure, levels.peak() * exposure)
            .extend(1.0)
    })))
}
