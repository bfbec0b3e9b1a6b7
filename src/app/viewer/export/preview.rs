//! What an export would make of the sky. It is really written, to a temporary folder, and read back.

use std::sync::Arc;

use anyhow::Result;
use welkin::Progress;
use welkin::io::file_name;
use welkin::sky::Reading;

use super::{Export, Place, name_files};
use crate::args::{ReadingArgs, SkyArgs};
use crate::viewer::session::{Activity, Destination, OpenSky, Original, Waker, Worker};

pub struct Exported {
    pub sky: OpenSky,
    /// Its name, and its size on disk.
    pub caption: String,
}

pub struct ExportPreview {
    /// It is kept while the sky itself is shown, so that flipping between them is instant.
    pub exported: Option<Exported>,
    asked: Option<Export>,
    worker: Worker<Result<Exported>>,
}

impl ExportPreview {
    pub fn new(waker: &Waker) -> Self {
        Self { exported: None, asked: None, worker: Worker::new(waker) }
    }

    pub fn forget(&mut self) {
        self.exported = None;
        self.asked = None;
        self.worker.cancel();
    }

    pub fn forget_unless(&mut self, export: Export) {
        if self.asked != Some(export) {
            self.forget();
        }
    }

    /// Starts on `export`, unless it has already.
    pub fn ask(
        &mut self,
        export: Export,
        original: &Arc<Original>,
        destination: Option<Destination>,
    ) {
        if self.asked.replace(export) != Some(export) {
            let original = Arc::clone(original);
            self.worker.start(move |progress| make(export, &original, destination, progress));
        }
    }

    /// True if it has just been made.
    pub fn poll(&mut self) -> Result<bool> {
        let Some(result) = self.worker.poll() else { return Ok(false) };
        self.exported = Some(result.inspect_err(|_| self.asked = None)?);
        Ok(true)
    }

    pub fn activity(&self) -> Option<Activity> {
        let activity =
            || Activity { text: "Trying the export".into(), report: self.worker.last_report() };
        self.worker.is_busy().then(activity)
    }
}

fn make(
    export: Export,
    original: &Original,
    destination: Option<Destination>,
    progress: &Progress,
) -> Result<Exported> {
    let folder = tempfile::tempdir()?;
    let place = Place::new(folder.path().into(), &original.report.name);
    let (plan, _) = export.write(original, &place, progress)?;
    let sizes = plan.paths().iter().map(|path| Ok(path.metadata()?.len()));
    let bytes = indicatif::DecimalBytes(sizes.sum::<Result<u64>>()?);

    // It is read as it was written, with no guess and no repair.
    let layout = plan.choices(&original.sky, original.report.layout)?.layout;
    let from = export.conversion.engine.map_or(Reading::Layout(layout), Reading::Engine);
    let options = ReadingArgs { from: Some(from), as_is: true, ..ReadingArgs::default() };
    let source = SkyArgs { paths: vec![plan.paths()[0].clone()], options, ..SkyArgs::default() };
    let sky = OpenSky::in_full(source, destination, progress)?;
    Ok(Exported { sky, caption: format!("{}, {bytes}", name_files(plan.paths(), file_name)) })
}
