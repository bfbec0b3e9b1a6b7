//! What the window saves. Each output takes the first free name, so nothing is ever replaced.

mod preview;
mod words;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use preview::ExportPreview;
use welkin::adjust::Adjustments;
use welkin::bake::Bake;
use welkin::color::Tone;
use welkin::io::{
    Conversion, FileKind, Outputs, Plan, Preset, Refusal, SaveError, TexelCoding, encode_picture,
};
use welkin::sky::Engine;
use welkin::{Picture, Progress};
pub use words::{describe_adjustments, render_command};

use super::session::{Original, Save, Saved};
use super::state::State;
use crate::advice::files::conversion_note;
use crate::jobs;

/// The panel's settings for saving.
#[derive(Clone, Debug)]
pub struct ExportForm {
    pub folder: String,
    pub kind: FileKind,
    pub conversion: Conversion,
    /// `None` is what suits the texels.
    pub quality: Option<u8>,
    pub bake_size: usize,
    /// The lines that use the last bake in the engine that it was for.
    pub bake_snippet: Option<String>,
}

/// All that decides what an export makes of a sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Export {
    kind: FileKind,
    conversion: Conversion,
    adjustments: Adjustments,
}

/// A folder, and the start of the names that a sky's outputs take in it.
#[derive(Clone, Debug)]
pub struct Place {
    folder: PathBuf,
    stem: String,
}

impl ExportForm {
    pub const USUAL_KIND: FileKind = FileKind::Ktx2;

    pub fn new() -> Self {
        Self {
            folder: Self::usual_folder(),
            kind: Self::USUAL_KIND,
            conversion: Conversion::default(),
            quality: None,
            bake_size: Bake::DEFAULT_SIZE,
            bake_snippet: None,
        }
    }

    pub fn usual_folder() -> String {
        // An app that the Finder starts finds itself in the root folder.
        let current = std::env::current_dir().ok().filter(|folder| folder.parent().is_some());
        current.or_else(std::env::home_dir).unwrap_or_default().to_string_lossy().into()
    }

    pub fn usual_quality(&self) -> u8 {
        self.conversion.write.pixels.unwrap_or(TexelCoding::Eight).usual_quality()
    }

    /// Takes the most usual file of the engine's that keeps the sky's range, if any does.
    pub fn choose_engine(&mut self, engine: Option<Engine>, is_hdr: bool) {
        let presets = engine.map(Engine::presets).unwrap_or_default();
        let mut files =
            presets.iter().flat_map(|preset| preset.kinds.iter().map(move |&kind| (preset, kind)));
        let wanted: &[_] =
            if is_hdr { &[TexelCoding::Half, TexelCoding::Float] } else { &[TexelCoding::Eight] };
        let suits = |(preset, kind): &(&Preset, FileKind)| {
            preset.codings(*kind).any(|coding| wanted.contains(&coding))
        };
        let file = files.clone().find(suits).or(files.next());
        self.kind = file.map_or(Self::USUAL_KIND, |(_, kind)| kind);
        self.conversion = Conversion {
            engine,
            to: file.map(|(preset, _)| preset.layout),
            ..Conversion::default()
        };
        self.bake_snippet = None;
    }

    /// Reads the folder as a shell would.
    pub fn place(&self, sky_name: &str) -> Place {
        let typed = Path::new(&self.folder);
        let at_home = typed.strip_prefix("~").ok().zip(std::env::home_dir());
        let folder = at_home.map_or(typed.into(), |(rest, home)| home.join(rest));
        Place::new(std::path::absolute(&folder).unwrap_or(folder), sky_name)
    }

    /// The viewing exposure is no adjustment, and so is left out.
    pub fn export(&self, state: &State) -> Export {
        let tone = Tone { exposure_ev: 0.0, curve: state.view.sky.tone.curve };
        let mut conversion = Conversion { tone, ..self.conversion };
        conversion.write.quality = self.quality.unwrap_or(self.usual_quality());
        conversion.write.zstd &= self.kind.has_zstd();
        Export { kind: self.kind, conversion, adjustments: state.edits.now.adjustments }
    }

    pub fn save_export(&self, original: Arc<Original>, state: &State) -> Save {
        let (export, place) = (self.export(state), self.place(&original.report.name));
        Box::new(move |progress| {
            let (plan, notes) = export.write(&original, &place, progress)?;
            Ok(saved(plan.paths(), &export.adjustments, notes))
        })
    }

    pub fn save_bake(&self, original: Arc<Original>, state: &State) -> Save {
        let (place, engine) = (self.place(&original.report.name), self.conversion.engine);
        let (adjustments, size) = (state.edits.now.adjustments, self.bake_size);
        Box::new(move |progress| {
            let (folder, adjusted) =
                (place.bake_folder(), original.adjusted(&adjustments, progress)?);
            let outputs = Outputs::protecting(&original.report.files);
            let Some(engine) = engine else {
                let notes =
                    jobs::bake(adjusted, size, Default::default(), &folder, outputs, progress)?;
                return Ok(saved(&[folder], &adjustments, notes));
            };
            let (notes, snippet) = jobs::bake_for(
                engine,
                adjusted,
                size,
                Default::default(),
                &folder,
                outputs,
                progress,
            )?;
            Ok(Saved { snippet: Some(snippet), ..saved(&[folder], &adjustments, notes) })
        })
    }

    pub fn save_screenshot(&self, sky_name: &str, picture: Picture) -> Save {
        let place = self.place(sky_name);
        Box::new(move |_| {
            let path = place.first_free("-view", ".png");
            let bytes = encode_picture(&picture, FileKind::Png, Default::default())?;
            Outputs::protecting(&[]).write(&[(path.clone(), bytes)])?;
            Ok(saved(&[path], &Adjustments::default(), Vec::new()))
        })
    }
}

impl Export {
    /// The plan whose files are all free.
    pub fn plan(&self, place: &Place) -> Result<Plan, SaveError> {
        let extension = self.kind.extension();
        let plan_with = |number, face: &str| {
            self.conversion.plan(&place.path("", number, &format!("{face}.{extension}")))
        };
        let mut number = 1;
        loop {
            let plan = match plan_with(number, "") {
                Err(SaveError::Refused(Refusal::FacesNeedNames)) => plan_with(number, "_{face}"),
                one_file => one_file,
            }?;
            if plan.paths().iter().all(|path| is_free(path)) {
                return Ok(plan);
            }
            number += 1;
        }
    }

    fn write(
        &self,
        original: &Original,
        place: &Place,
        progress: &Progress,
    ) -> anyhow::Result<(Plan, Vec<String>)> {
        let (plan, report) = (self.plan(place)?, &original.report);
        let adjusted = original.adjusted(&self.adjustments, progress)?;
        let notes =
            plan.run_with(adjusted, report.layout, Outputs::protecting(&report.files), progress)?;
        Ok((plan, notes.iter().map(conversion_note).collect()))
    }
}

impl Place {
    fn new(folder: PathBuf, sky_name: &str) -> Self {
        let name = Path::new(sky_name);
        let stem = if FileKind::from_extension(name).is_some() {
            name.with_extension("")
        } else {
            name.into()
        };
        Self { folder, stem: stem.to_string_lossy().replace(['{', '}', '/'], "_") }
    }

    pub fn bake_folder(&self) -> PathBuf {
        self.first_free("-light", "")
    }

    /// The sky's name with `suffix`, then from 2 on with the number, and then `ending`.
    fn path(&self, suffix: &str, number: usize, ending: &str) -> PathBuf {
        let number = if number == 1 { String::new() } else { format!("-{number}") };
        self.folder.join(format!("{}{suffix}{number}{ending}", self.stem))
    }

    fn first_free(&self, suffix: &str, ending: &str) -> PathBuf {
        (1..)
            .map(|number| self.path(suffix, number, ending))
            .find(|path| is_free(path))
            .unwrap_or_default()
    }
}

fn is_free(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

/// The first of some files, and how many more there are.
pub fn name_files(paths: &[PathBuf], name: impl Fn(&Path) -> String) -> String {
    match paths {
        [] => String::new(),
        [only] => name(only),
        [first, rest @ ..] => format!("{} and {} more", name(first), rest.len()),
    }
}

fn saved(paths: &[PathBuf], adjustments: &Adjustments, notes: Vec<String>) -> Saved {
    let files = format!("Saved {}", name_files(paths, |path| path.display().to_string()));
    let adjusted = describe_adjustments(adjustments).map(|words| format!("with {words}"));
    let lines: Vec<String> = std::iter::once(files).chain(adjusted).chain(notes).collect();
    Saved { text: lines.join("\n"), snippet: None }
}
