//! Work that the commands and the window both do, so that they give the same files.

use std::path::Path;

use anyhow::Result;
use welkin::Progress;
use welkin::adjust::{AdjustError, Adjusted, Adjustments, Covers};
use welkin::bake::Bake;
use welkin::io::{Outputs, Report};
use welkin::{Sky, glam};

use crate::advice::adjusting;

/// Adjusts a sky that was loaded with this report.
pub fn adjust(
    sky: Sky,
    report: &Report,
    adjustments: &Adjustments,
    progress: &Progress,
) -> Result<Adjusted, AdjustError> {
    let covers = |cube_direction: glam::DVec3| {
        let missing = report.missing.map(|stored| report.applied.destination_of(stored));
        missing != Some(welkin::cube::Face::locate(cube_direction).0)
    };
    adjustments.apply(sky, report.missing.is_some().then_some(&covers as Covers), progress)
}

/// Bakes an adjusted sky into `folder`, and returns notes for the user.
pub fn bake(
    adjusted: Adjusted,
    size: usize,
    folder: &Path,
    outputs: Outputs,
    progress: &Progress,
) -> Result<Vec<String>> {
    Bake::paths(folder).iter().try_for_each(|path| outputs.check(path))?;
    let bake = Bake::of_adjusted(&adjusted, size, progress)?;
    Ok(adjusting::bake_notes(bake.save(adjusted, folder, outputs)?))
}
