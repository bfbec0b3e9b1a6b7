//! Making a cube of a set of files.

use std::path::{Path, PathBuf};

use glam::Vec4;
use rayon::prelude::*;

use super::arrange::{Clues, Stored};
use super::{FaceSet, LoadOptions, Note, Report, SetError, file_name};
use crate::Named;
use crate::cube::Face;
use crate::io::decode::{DecodedFile, peek};
use crate::io::{LoadError, Problem};
use crate::named::list;
use crate::picture::{Format, Picture, check_size};
use crate::progress::{Progress, Stage};
use crate::sky::{Cubemap, Engine, Labels, Layout, Sky, TexelAt, Trust};

pub(super) fn read(
    set: &FaceSet,
    options: &LoadOptions,
    progress: &Progress,
) -> Result<Stored, LoadError> {
    let at_folder = |problem: Problem| problem.at(set.folder());
    if !set.can_open() {
        return Err(at_folder(Problem::MissingFaces(set.missing())));
    }
    let paths: Vec<PathBuf> = set.paths().cloned().collect();
    for (path, header) in paths.iter().filter_map(|path| Some((path, peek(path)?))) {
        if header.is_cube {
            return Err(Problem::from(SetError::WholeSky).at(path));
        }
        let side = header.width.max(header.height) as u64;
        check_size(side, side, 6, Format::Rgb8).map_err(|error| Problem::from(error).at(path))?;
    }
    let counter = progress.counter(Stage::Reading, paths.len());
    let decode = |path: &PathBuf| {
        progress.check()?;
        let file = DecodedFile::read(path, options.for_decoding(), &Progress::default())?;
        counter.advance(1)?;
        Ok(file)
    };
    let decode = |path| decode(path).map_err(|problem: Problem| problem.at(path));
    let files: Vec<DecodedFile> = paths.par_iter().map(decode).collect::<Result<_, _>>()?;
    assemble(set, files, options).map_err(at_folder)
}

/// `files` are those of the faces that the set has, in order.
fn assemble(
    set: &FaceSet,
    files: Vec<DecodedFile>,
    options: &LoadOptions,
) -> Result<Stored, Problem> {
    let paths: Vec<PathBuf> = set.paths().cloned().collect();
    let missing = set.missing().first().copied();
    let present: Vec<Face> =
        Face::ALL.iter().copied().filter(|&face| Some(face) != missing).collect();
    let sizes: Vec<[usize; 2]> = files.iter().map(|file| file.origin.size).collect();
    let size = sizes.as_flattened().iter().copied().max().unwrap_or(1);

    let reason = format!("its faces are {}", list(paths.iter().map(|path| file_name(path))));
    let mut report = Report::new(set.name(), Layout::Faces, reason, files[0].origin.clone());
    let trust = if set.labels == Labels::Numbers { Trust::Nothing } else { Trust::Top };
    let mut clues = Clues::of(set.labels, trust);
    clues.named_order = set.named_order;
    clues.suggested = (set.pattern.starts_with("panorama_*") && trust == Trust::Nothing)
        .then_some(Engine::Minecraft);
    let tag = files[0]
        .written_for
        .as_deref()
        .filter(|&tag| files.iter().all(|file| file.written_for.as_deref() == Some(tag)));
    // Six paths are in the order that the user gave, whatever the engine would call them.
    clues.written_for = tag.and_then(Engine::from_name).filter(|_| set.is_named);

    if sizes.iter().any(|&found| found != [size; 2]) {
        let odd = odd_sizes(&paths, &sizes);
        let fit = fit_of(&present, &sizes, size, set.labels);
        clues.has_half_sides = fit == Some(Note::HalfHeightSides);
        let stretched = options.fit_faces.then(|| Note::StretchedFaces(odd.clone()));
        report.remarks.push(fit.or(stretched).ok_or_else(|| SetError::Unequal(odd.clone()))?);
        report.odd_sizes = Some(odd);
    }
    let format = files
        .iter()
        .map(|file| file.levels[0][0].format())
        .reduce(Format::union)
        .unwrap_or(Format::Rgb8);
    check_size(size as u64, size as u64, 6, format)?;

    let description = files[0].description.clone();
    let mut pictures = Vec::new();
    for (&face, mut file) in present.iter().zip(files) {
        let mut picture = file.levels.remove(0).remove(0);
        if file.description.primaries != description.primaries {
            let matrix = file.description.primaries.matrix_to(description.primaries);
            picture = picture.recolored(picture.format().for_filtering(), matrix);
        }
        let is_half = clues.has_half_sides && picture.height() < picture.width();
        pictures.push(if is_half { continued_down(&picture) } else { picture.resized(size, size) });
        file.invalid.relocate(|at| Some(TexelAt { picture: face as usize, ..at }));
        report.invalid.merge(file.invalid);
        for note in file.notes.into_iter().map(Note::File) {
            if !report.remarks.contains(&note) {
                report.remarks.push(note);
            }
        }
    }
    if let Some(face) = missing {
        pictures.insert(face as usize, Picture::zeroed(size, size, format).painted(|_, _| Vec4::W));
    }
    let cube = Cubemap::new(Face::each(|face| pictures[face as usize].clone()))?;
    report.missing = missing;
    report.files = paths;
    Ok(Stored { sky: Sky::from(cube).with_description(description), report, clues })
}

/// The habit that explains faces of unequal sizes, if one does.
fn fit_of(faces: &[Face], sizes: &[[usize; 2]], size: usize, labels: Labels) -> Option<Note> {
    let fits = |rule: &dyn Fn(Face, [usize; 2]) -> bool| {
        faces.iter().zip(sizes).all(|(&face, &found)| rule(face, found))
    };
    let is_square = |[width, height]: [usize; 2]| width == height;
    // A numbered set may have its floor last.
    let floors: &[Face] =
        if labels == Labels::Numbers { &[Face::Ny, Face::Nz] } else { &[Face::Ny] };
    let has_small_floor = floors.iter().any(|&floor| {
        fits(&|face, found| found == [size; 2] || (face == floor && is_square(found)))
    });
    let has_half_sides = fits(&|face, found| match face {
        Face::Py | Face::Ny => is_square(found),
        _ => [found[0], 2 * found[1]] == [size; 2],
    });
    if has_small_floor {
        sizes.iter().map(|found| found[0]).min().map(|from| Note::SmallFloor { from, to: size })
    } else {
        has_half_sides.then_some(Note::HalfHeightSides)
    }
}

/// A square whose lower half repeats the last row of `upper`, as the Source engine draws it.
fn continued_down(upper: &Picture) -> Picture {
    let mut whole = Picture::zeroed(upper.width(), upper.width(), upper.format());
    whole
        .par_rows_mut()
        .for_each(|(y, row)| row.copy_from_slice(upper.row(y.min(upper.height() - 1))));
    whole
}

/// Names the files that are not of the commonest size.
fn odd_sizes(files: &[PathBuf], sizes: &[[usize; 2]]) -> String {
    let count = |size: &&[usize; 2]| sizes.iter().filter(|other| other == size).count();
    let usual = *sizes.iter().max_by_key(count).unwrap_or(&[0; 2]);
    let describe = |path: &Path, [width, height]: [usize; 2]| {
        format!("{} is {width} by {height}", file_name(path))
    };
    let odd = files.iter().zip(sizes).filter(|&(_, &size)| size != usual);
    match list(odd.map(|(path, &size)| describe(path, size))) {
        none if none.is_empty() => format!("they are all {} by {}", usual[0], usual[1]),
        odd => format!("{odd} and the rest are {} by {}", usual[0], usual[1]),
    }
}
