//! Judging a sky as its files store it.

use std::path::PathBuf;

use super::{LoadOptions, Loaded, Report, SetError, load_with};
use crate::io::{LoadError, Problem};
use crate::progress::Progress;
use crate::sky::{Examination, Finding};

/// Lossy compression rings round a light. Negatives down to this share of the sky's peak are that.
const RINGING: f32 = 0.05;

/// What is wrong with a sky's files.
#[derive(Clone, Debug)]
pub struct Examined {
    /// A short name for the sky.
    pub name: String,
    /// The sky as it was judged, unless it is too broken to open.
    pub loaded: Option<Loaded>,
    /// Its joins and faults.
    pub examination: Examination,
}

/// Opens a sky and finds its faults. It is judged as stored, or by the engine's convention that it
/// follows, and not as [`load`](super::load) would repair it.
///
/// Files that are of the wrong number or size are faults. Those that cannot be read are errors.
pub fn examine(
    paths: &[PathBuf],
    options: &LoadOptions,
    progress: &Progress,
) -> Result<Examined, LoadError> {
    let error = match load_with(paths, options, progress) {
        Ok(loaded) => return Ok(loaded.examined()),
        Err(error) => error,
    };
    let finding = match &error.problem {
        Problem::MissingFaces(faces) => Finding::MissingFaces(faces.clone()),
        Problem::Set(SetError::Unequal(sizes)) => Finding::FaceSize(sizes.clone()),
        Problem::LevelSize { level: level @ 1.., .. } => Finding::LevelSize(*level),
        _ => return Err(error),
    };
    let examination = Examination { joins: Vec::new(), findings: vec![finding] };
    Ok(Examined { name: error.path.display().to_string(), loaded: None, examination })
}

impl Loaded {
    /// Finds the faults of a sky that is open already, as [`examine`] does.
    pub fn examined(self) -> Examined {
        let Self { sky, mut report } = self;
        let sky = sky.arranged(&report.applied.inverse().then(&report.intended));
        report.applied = report.intended;
        let repair = report.repair.filter(|&repair| repair != report.intended);
        let mut examination = Examination::of_part(&sky, &report.region, repair);
        if report.odd_sizes.is_some() {
            // An enlarged floor cannot join, and its size is the fault to mend.
            examination.findings.retain(|finding| !matches!(finding, Finding::Seam(_)));
        }
        let peak = sky.brightness().peak;
        examination.findings.extend(faults_of_files(&report, peak));
        examination.findings.sort_by_key(|finding| {
            (std::cmp::Reverse(finding.severity()), !matches!(finding, Finding::MissingFaces(_)))
        });
        Examined { name: report.name.clone(), loaded: Some(Self { sky, report }), examination }
    }
}

fn faults_of_files(report: &Report, peak: f32) -> impl Iterator<Item = Finding> {
    let Report { invalid, origin, .. } = report;
    let is_slight = origin.is_lossy && -invalid.lowest <= RINGING * peak;
    let block =
        origin.block.filter(|block| (0..2).any(|axis| origin.size[axis] % block[axis] != 0));
    let findings = [
        report.missing.map(|face| Finding::MissingFaces(vec![face])),
        report.odd_sizes.clone().map(Finding::FaceSize),
        block.map(|block| Finding::BlockSize { size: origin.size, block }),
        Some(Finding::Nan(invalid.nan.clone())),
        Some(Finding::Infinite(invalid.infinite.clone())),
        Some(Finding::Negative { flaws: invalid.negative.clone(), is_slight }),
    ];
    findings
        .into_iter()
        .flatten()
        .filter(|finding| finding.flaws().is_none_or(|flaws| flaws.count > 0))
}
