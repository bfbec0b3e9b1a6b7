//! Work that the commands and the window both do, so that they give the same files.

use std::path::Path;

use anyhow::Result;
use welkin::Progress;
use welkin::Sky;
use welkin::adjust::{AdjustError, Adjusted, Adjustments, Covers};
use welkin::bake::Bake;
use welkin::io::{BakeOptions, EngineBake, Outputs, Report, SavedBake};
use welkin::sky::Engine;

use crate::advice::files::conversion_note;
use crate::advice::{adjusting, engines};

/// Adjusts a sky that was loaded with this report.
pub fn adjust(
    sky: Sky,
    report: &Report,
    adjustments: &Adjustments,
    progress: &Progress,
) -> Result<Adjusted, AdjustError> {
    let covers = |cube_direction| report.region.covers(cube_direction);
    adjustments.apply(sky, (!report.region.is_whole()).then_some(&covers as Covers), progress)
}

/// Bakes an adjusted sky into `folder`, and returns notes for the user.
pub fn bake(
    adjusted: Adjusted,
    size: usize,
    options: BakeOptions,
    folder: &Path,
    outputs: Outputs,
    progress: &Progress,
) -> Result<Vec<String>> {
    Ok(adjusting::bake_notes(save_bake(adjusted, size, options, folder, outputs, progress)?.1))
}

fn save_bake(
    adjusted: Adjusted,
    size: usize,
    options: BakeOptions,
    folder: &Path,
    outputs: Outputs,
    progress: &Progress,
) -> Result<(Bake, SavedBake)> {
    outputs.check_bake(folder)?;
    let bake = Bake::of_adjusted(&adjusted, size, progress)?;
    let saved = bake.save_with(adjusted, folder, options, outputs, progress)?;
    Ok((bake, saved))
}

/// Like [`bake`] for an engine. It also returns the lines that use the files there.
pub fn bake_for(
    engine: Engine,
    adjusted: Adjusted,
    size: usize,
    options: BakeOptions,
    folder: &Path,
    outputs: Outputs,
    progress: &Progress,
) -> Result<(Vec<String>, String)> {
    options.check_for(engine)?;
    if engine != Engine::Bevy {
        let bake = EngineBake::save(engine, adjusted, size, folder, outputs, progress)?;
        return Ok((
            bake.notes.iter().map(conversion_note).collect(),
            engines::for_bake(engine, &bake),
        ));
    }
    let (bake, saved) = save_bake(adjusted, size, options, folder, outputs, progress)?;
    let removed_sun = bake.sun.filter(|_| !bake.maps_include_sun);
    Ok((adjusting::bake_notes(saved), engines::for_bevy(folder, saved.scale, removed_sun)))
}
