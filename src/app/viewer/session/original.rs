//! A sky as it was read. Everything that is shown or saved of it is made from this.

use std::sync::OnceLock;

use anyhow::Result;
use glam::{DMat3, Mat3};
use welkin::adjust::{Adjusted, Adjustments, Unneeded};
use welkin::io::{Loaded, Report};
use welkin::sky::{Projection, Reprojection};
use welkin::{Progress, Sky};

use super::prepared::{Destination, Detail, Prepared};
use crate::jobs;

/// A sky with larger faces, as a panorama past 8K has, takes seconds to prepare and gigabytes to
/// hold. It is shown coarsely first, and let go before the next sky is read.
const LARGE_FACE_SIZE: usize = 2048;
/// The faces of a coarse sky. Two cores make one several times a second.
pub const COARSE_FACE_SIZE: usize = 384;

pub struct Original {
    pub sky: Sky,
    pub report: Report,
    /// A small copy, made when it is first needed.
    reduced: OnceLock<Sky>,
}

impl Original {
    pub fn new(Loaded { sky, report }: Loaded) -> Self {
        Self { sky, report, reduced: OnceLock::new() }
    }

    pub fn is_large(&self) -> bool {
        self.sky.is_reduced() || self.sky.face_size() > LARGE_FACE_SIZE
    }

    pub fn adjusted(&self, adjustments: &Adjustments, progress: &Progress) -> Result<Adjusted> {
        Ok(jobs::adjust(self.sky.clone(), &self.report, adjustments, progress)?)
    }

    pub fn prepare(
        &self,
        retouching: Adjustments,
        detail: Detail,
        destination: Option<Destination>,
        progress: &Progress,
    ) -> Result<Prepared> {
        let detail = if self.sky.face_size() <= COARSE_FACE_SIZE { Detail::Full } else { detail };
        let sky = match detail {
            Detail::Coarse => self.reduced(progress)?,
            Detail::Full if retouching == Adjustments::default() => self.sky.clone(),
            // To retouch all of a file that is too large to hold would be to hold it.
            Detail::Full => self.sky.clone().as_held(),
        };
        let adjusted = jobs::adjust(sky, &self.report, &retouching, progress)?;
        let mut prepared = Prepared::new(&adjusted.sky, detail, destination, progress)?;
        prepared.edits.retouching = retouching;
        prepared.notes = adjusted.unneeded.iter().map(unneeded_note).collect();
        let (shown, whole) =
            (prepared.levels.levels()[0].size(), self.sky.natural_width(Projection::Cube));
        if detail == Detail::Full && shown < whole {
            prepared.notes.push(format!("To save memory, faces of {whole} are shown at {shown}. An export has all the detail."));
        }
        Ok(prepared)
    }

    /// It keeps the projection, and so has the same seams to mend, and all of the sun's light.
    fn reduced(&self, progress: &Progress) -> Result<Sky> {
        if let Some(reduced) = self.reduced.get() {
            return Ok(reduced.clone());
        }
        let (held, projection) = (self.sky.clone().as_held(), self.sky.projection());
        let smaller = Reprojection {
            projection,
            width: held.natural_width(projection) * COARSE_FACE_SIZE / held.face_size(),
            old_from_new: DMat3::IDENTITY,
            color: Mat3::IDENTITY,
            format: self.sky.format().for_filtering(),
        };
        let reduced = held.reprojected_with(&smaller, progress)?;
        Ok(self.reduced.get_or_init(|| reduced).clone())
    }
}

/// In the panel's terms, where the command line's notes name its options.
fn unneeded_note(unneeded: &Unneeded) -> String {
    match unneeded {
        Unneeded::Mending => "Every seam joins already, so Mend changes nothing.",
        Unneeded::Filling => "Nothing is missing. Give Fill an angle to cover a tripod.",
        Unneeded::SunChange => "This sky has no sun to change.",
    }
    .into()
}
