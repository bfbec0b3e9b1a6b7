//! From paths to a sky: read, set upright, find the layout, then arrange the faces.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::decode::Upright;
use super::face_set::{FaceSet, file_name};
use super::gpano::Crop;
use super::{FileKind, LoadError, Problem, Report};
use crate::Named;
use crate::color::Transfer;
use crate::cube::Face;
use crate::named::list;
use crate::picture::{Picture, check_size};
use crate::sky::{Arrangement, Cubemap, Layout, Recognised, Seams, Sheet, Sky, Trust, recognise};

/// Overrides for what [`load`] would work out by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoadOptions {
    /// Read the picture as this layout, whatever it looks like
    pub from: Option<Layout>,
    /// The faces as stored, such as pz,px,nz,nx,py,ny. Add :90, :180 or :270 to turn one
    /// clockwise, or :m to mirror it
    pub order: Option<Arrangement>,
    /// Leave the faces as stored even if they do not join
    pub as_is: bool,
    /// What the stored values mean, whatever the file says
    pub transfer: Option<Transfer>,
    /// Stretch faces of unequal sizes to the largest
    pub fit_faces: bool,
    /// Ignore the mip levels stored in the file
    pub rebuild_mips: bool,
}

/// A sky, with what was learned on the way.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The sky, the right way round.
    pub sky: Sky,
    /// The facts.
    pub report: Report,
}

impl Sky {
    /// Opens a file, a folder of faces, or any one face of a set. [`load`] has the options.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Ok(load(&[path.as_ref().into()], &LoadOptions::default())?.sky)
    }
}

/// Refuses paths that [`load`] could not open whatever they hold: the wrong number, or one that is not there.
pub fn check_paths(paths: &[PathBuf]) -> Result<(), LoadError> {
    if ![1, 6].contains(&paths.len()) {
        return Err(Problem::PathCount(paths.len())
            .at(paths.first().map_or(Path::new(""), PathBuf::as_path)));
    }
    paths
        .iter()
        .try_for_each(|path| path.metadata().map(drop).map_err(|cause| Problem::Io(cause).at(path)))
}

/// Opens one file, a folder of faces, any one face of a set, or six faces in order.
pub fn load(paths: &[PathBuf], options: &LoadOptions) -> Result<Loaded, LoadError> {
    check_paths(paths)?;
    let path = &paths[0];
    let (Loaded { sky, mut report }, trust) = match paths {
        [folder] if folder.is_dir() => read_set(
            FaceSet::in_folder(folder).map_err(|problem| problem.at(folder))?,
            None,
            options,
        )?,
        [_] => read_file(path, options)?,
        _ => {
            let files = Face::each(|face| Some(paths[face as usize].clone()));
            read_set(FaceSet { files, pattern: "*".into(), is_numbered: true }, None, options)?
        }
    };

    let inapplicable =
        |option: String| Err(Problem::Inapplicable { option, layout: report.layout }.at(path));
    if let Some(from) = options.from.filter(|&from| from != report.layout) {
        return inapplicable(format!("--from {from}"));
    }
    if sky.levels().is_empty() && options.order.is_some() {
        return inapplicable("--order".into());
    }
    report.repair = sky.levels().first().and_then(|cube| Seams::new(cube).solve(trust));
    // A container defines its own arrangement, so there the repair is only offered.
    let automatic = report.repair.filter(|_| !options.as_is && report.layout != Layout::Cube);
    report.applied = options.order.or(automatic).unwrap_or_default();
    Ok(Loaded { sky: sky.arranged(&report.applied), report })
}

fn read_file(path: &Path, options: &LoadOptions) -> Result<(Loaded, Trust), LoadError> {
    let file = Upright::read(path, options).map_err(|problem| problem.at(path))?;
    let could_be_face = file.levels[0].len() == 1 && file.origin.size[0] == file.origin.size[1];
    let wants_set = options.from.map_or(could_be_face, |from| from == Layout::Faces);
    if wants_set && let Some(set) = FaceSet::around(path) {
        return read_set(set, Some((path, file)), options);
    }
    let mut loaded =
        interpret(file, file_name(path), options.from).map_err(|problem| problem.at(path))?;
    loaded.report.files = vec![path.into()];
    let is_sequence = matches!(loaded.report.layout, Layout::Strip | Layout::Row | Layout::Grid);
    Ok((loaded, if is_sequence { Trust::Nothing } else { Trust::Top }))
}

/// Finds the layout of one file: from its container, then its metadata, then the picture itself.
fn interpret(mut file: Upright, name: String, from: Option<Layout>) -> Result<Loaded, Problem> {
    let mut coverage = None;
    let found = if file.levels[0].len() == 6 {
        let cubes = file
            .levels
            .iter()
            .map(|faces| Cubemap::new(Face::each(|face| faces[face as usize].clone())));
        let sky = Sky::with_levels(cubes.collect::<Result<_, _>>()?)?;
        Recognised {
            sky,
            layout: Layout::Cube,
            sheet: None,
            reason: format!("the {} file holds six faces", file.origin.file_format),
        }
    } else {
        let picture = file.levels.remove(0).remove(0);
        let crop = file.xmp.and_then(|xmp| Crop::from_xmp(&xmp, picture.width(), picture.height()));
        let by_envmap =
            |found| Recognised { reason: "its envmap attribute says so".into(), ..found };
        match (from.or(file.envmap), crop) {
            (None | Some(Layout::Equirect), Some(crop)) => {
                let whole;
                (whole, coverage) = crop.place(picture)?;
                Recognised {
                    reason: "its GPano metadata says so".into(),
                    ..recognise(whole, Some(Layout::Equirect))?
                }
            }
            (Some(Layout::Cube), _) if file.origin.file_format == FileKind::Exr => {
                let size = Sheet::OPENEXR
                    .cell_size(&picture)
                    .ok_or_else(|| Problem::damaged("its cube map is not 1 by 6 faces"))?;
                let sky = Sheet::OPENEXR.split(&picture, size).into();
                by_envmap(Recognised {
                    sky,
                    layout: Layout::Cube,
                    sheet: Some(Sheet::OPENEXR),
                    reason: String::new(),
                })
            }
            (layout @ Some(_), _) if from.is_none() => by_envmap(recognise(picture, layout)?),
            _ => recognise(picture, from)?,
        }
    };
    if let Some(sheet) = found.sheet {
        file.invalid.relocate(|at| sheet.texel_of(at, found.sky.face_size()));
    }
    let report = Report {
        invalid: file.invalid,
        coverage,
        ..Report::new(name, found.layout, found.reason, file.origin)
    };
    Ok(Loaded { sky: found.sky, report })
}

/// `known` is a face that has been read already.
fn read_set(
    set: FaceSet,
    known: Option<(&Path, Upright)>,
    options: &LoadOptions,
) -> Result<(Loaded, Trust), LoadError> {
    let files: Vec<PathBuf> = set.paths().cloned().collect();
    let folder = Path::new(".").join(&files[0]).parent().map(Path::to_owned).unwrap_or_default();
    let at_folder = |problem: Problem| {
        problem.at(files[0].parent().filter(|parent| *parent != Path::new("")).unwrap_or(&folder))
    };
    if !set.can_open() {
        return Err(at_folder(Problem::MissingFaces(set.missing())));
    }
    let read = |path: &PathBuf| match &known {
        Some((known_path, face)) if known_path.file_name() == path.file_name() => Ok(face.clone()),
        _ => Upright::read(path, options).map_err(|problem| problem.at(path)),
    };
    let read: Vec<Upright> = files.par_iter().map(read).collect::<Result<_, _>>()?;
    let mut pictures: Vec<Picture> = read.iter().map(|face| face.levels[0][0].clone()).collect();

    let sizes: Vec<[usize; 2]> = read.iter().map(|face| face.origin.size).collect();
    let size = sizes.as_flattened().iter().copied().max().unwrap_or(1);
    if !options.fit_faces && sizes.iter().any(|&found| found != [size; 2]) {
        return Err(at_folder(Problem::UnequalFaces(odd_sizes(&files, &sizes))));
    }
    check_size(size as u64, size as u64, 6, pictures[0].format())
        .map_err(|error| at_folder(error.into()))?;
    let missing = set.missing().first().copied();
    if let Some(face) = missing {
        let black = Picture::zeroed(size, size, pictures[0].format()).painted(|_, _| glam::Vec4::W);
        pictures.insert(face as usize, black);
    }
    let cube = Cubemap::new(Face::each(|face| pictures[face as usize].resized(size, size)))
        .map_err(|error| at_folder(error.into()))?;

    let name = match set
        .pattern
        .split('.')
        .next()
        .unwrap_or_default()
        .replace('*', "")
        .trim_matches(['_', '-', ' '])
    {
        "" => file_name(&folder.canonicalize().unwrap_or(folder.clone())),
        stem => stem.to_owned(),
    };
    let reason = format!("its faces are {}", list(files.iter().map(|path| file_name(path))));
    let mut report =
        Report { missing, ..Report::new(name, Layout::Faces, reason, read[0].origin.clone()) };
    for (face, mut file) in Face::ALL.iter().filter(|&&face| Some(face) != missing).zip(read) {
        file.invalid.relocate(|at| Some(crate::sky::TexelAt { picture: *face as usize, ..at }));
        report.invalid.merge(file.invalid);
    }
    report.files = files.clone();
    Ok((
        Loaded { sky: cube.into(), report },
        if set.is_numbered { Trust::Nothing } else { Trust::Top },
    ))
}

/// Names the files that are not of the commonest size.
fn odd_sizes(files: &[PathBuf], sizes: &[[usize; 2]]) -> String {
    let usual = *sizes
        .iter()
        .max_by_key(|&size| sizes.iter().filter(|&other| other == size).count())
        .unwrap_or(&[0; 2]);
    let odd = files.iter().zip(sizes).filter(|&(_, &size)| size != usual);
    match list(
        odd.map(|(path, [width, height])| format!("{} is {width} by {height}", file_name(path))),
    ) {
        none if none.is_empty() => format!("they are all {} by {}", usual[0], usual[1]),
        odd => format!("{odd} and the rest are {} by {}", usual[0], usual[1]),
    }
}
