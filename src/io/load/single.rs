//! Finding the layout of one file: from its container, then its metadata, then the picture itself.

use std::path::Path;

use super::arrange::{Clues, Stored};
use super::{LoadOptions, Note, Report, file_name, placing};
use crate::Named;
use crate::cube::Face;
use crate::io::Problem;
use crate::io::decode::DecodedFile;
use crate::progress::Progress;
use crate::sky::{
    Cubemap, Engine, Labels, Layout, LayoutNote, Reading, Request, Sky, Trust, UnpackError, unpack,
};

pub(super) fn interpret(
    mut file: DecodedFile,
    path: &Path,
    options: &LoadOptions,
    progress: &Progress,
) -> Result<Stored, Problem> {
    let reason = format!("the {} file holds six faces", file.origin.file_format);
    let mut report = Report::new(file_name(path), Layout::Cube, reason, file.origin);
    report.invalid = file.invalid;
    report.remarks = file.notes.into_iter().map(Note::File).collect();
    let mut clues = Clues::of(Labels::Axes, Trust::Top);
    clues.written_for = file.written_for.as_deref().and_then(Engine::from_name);

    if file.levels[0].len() == 6 {
        let cube =
            |faces: &Vec<_>| Cubemap::new(Face::each(|face| Clone::clone(&faces[face as usize])));
        let levels = file.levels.iter().map(cube).collect::<Result<_, _>>()?;
        let mut sky = Sky::with_levels(levels)?.with_description(file.description);
        if let Some(blocks) = file.blocks {
            sky = sky.with_blocks(blocks);
        }
        return Ok(Stored { sky, report, clues });
    }

    let picture = file.levels.remove(0).remove(0);
    let size = [picture.width(), picture.height()];
    let is_grid_shaped = 2 * size[0] == 3 * size[1];
    if is_grid_shaped && is_in_optifine_folder(path) {
        clues.suggested = Some(Engine::OptiFine);
    }
    let engine =
        options.engine.or(clues.written_for.or(clues.suggested).filter(|_| is_grid_shaped));
    let placed = file.gpano.as_ref().and_then(|gpano| placing::place(gpano, size));
    let (layout, reason) = match (options.from, file.envmap, placed) {
        (Some(layout), ..) => (Some(layout), "it was named"),
        _ if engine == Some(Engine::OptiFine) => (Some(Layout::Grid), "OptiFine's skies are"),
        (_, Some(layout), _) => (Some(layout), "its envmap attribute says so"),
        (.., Some(placed)) => (Some(placed.layout), "its GPano metadata says so"),
        _ => (None, "its coverage was given"),
    };
    let placed = placed.filter(|placed| Some(placed.layout) == layout);
    let request = Request {
        layout,
        is_forced: placed.is_none() && (options.from.is_some() || options.engine.is_some()),
        span: options.coverage,
        coverage: placed.and_then(|placed| placed.coverage),
    };
    let full_size = file.full_size.map(|full| (full, picture.clone()));
    let found = unpack(picture, request, &mut report.invalid, progress)?;

    report.layout = found.layout;
    report.reason = found.reason.unwrap_or(reason.into());
    report.region = found.region;
    report.coverage = found.coverage;
    // A reading that the picture suggests is no reason to doubt that same reading.
    let suggested = engine.map(|engine| LayoutNote::Doubtful(vec![Reading::Engine(engine)]));
    let notes = found.notes.into_iter().filter(|note| Some(note) != suggested.as_ref());
    report.remarks.extend(notes.map(Note::Layout));
    if matches!(found.layout, Layout::Strip | Layout::Row | Layout::Grid | Layout::Stereo) {
        clues.labels = Labels::Numbers;
        clues.trust = Trust::Nothing;
    }

    let mut sky = found.sky.with_description(file.description);
    if let Some((full, held)) = full_size
        && found.layout == Layout::Equirect
        && std::ptr::eq(sky.pictures()[0].bytes(), held.bytes())
    {
        sky = sky.with_original(full.rows, full.peak);
    }
    let mut stored = Stored { sky, report, clues };
    let is_panorama = matches!(found.layout, Layout::Equirect | Layout::Cylinder | Layout::Stereo);
    let gpano = file.gpano.filter(|_| is_panorama);
    placing::apply_pose(&mut stored, gpano.as_ref(), progress)?;
    Ok(stored)
}

/// Resource packs keep their custom skies under a folder of one of these names.
fn is_in_optifine_folder(path: &Path) -> bool {
    let absolute = std::path::absolute(path).unwrap_or(path.into());
    absolute
        .iter()
        .any(|part| ["optifine", "mcpatcher"].iter().any(|name| part.eq_ignore_ascii_case(name)))
}

impl From<UnpackError> for Problem {
    fn from(error: UnpackError) -> Self {
        match error {
            UnpackError::Layout(error) => error.into(),
            UnpackError::Size(error) => error.into(),
            UnpackError::Cancelled(error) => error.into(),
        }
    }
}
