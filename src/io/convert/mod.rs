//! From a sky to files, in four steps: plan, choose, fit and lay out. Then they are encoded.

mod choose;
mod fit;
mod lay_out;
mod note;
mod plan;
mod preset;

use std::io::{Seek, Write};

pub use choose::Choices;
pub use note::ConversionNote;
pub use plan::Plan;
pub use preset::{Preset, Unloadable};

use super::encode::{Encoder, FileLevels, texel_count};
use super::{FileKind, Outputs, Refusal, SaveError, WriteOptions};
use crate::adjust::Adjusted;
use crate::color::Tone;
use crate::progress::{Progress, Stage};
use crate::sky::{Engine, Layout, Reorientation};

/// What to make of a sky. The defaults change as little as the output's name allows.
///
/// ```
/// use std::io::Cursor;
/// use welkin::glam::Vec4;
/// use welkin::io::{Conversion, FileKind};
/// use welkin::{Cubemap, Format, Progress, Sky};
///
/// let sky: Sky = Cubemap::from_fn(16, Format::RgbFloat, |_| Vec4::splat(2.0))?.into();
/// let mut file = Cursor::new(Vec::new());
/// Conversion::default().encode(sky, FileKind::Ktx2, &mut file, &Progress::default())?;
/// assert!(file.get_ref().starts_with(b"\xabKTX 20"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conversion {
    /// The layout. `None` follows from the path, the engine, or the source.
    pub to: Option<Layout>,
    /// The face edge, or the width of a panorama or an octahedral map. `None` keeps the detail.
    pub size: Option<usize>,
    /// A turn or mirror of the whole sky, after any that it was adjusted by.
    pub reorientation: Reorientation,
    /// The engine that must load it, and see the same view straight ahead.
    pub engine: Option<Engine>,
    /// More exposure for any output, and the curve for HDR written as integers.
    pub tone: Tone,
    /// How to encode.
    pub write: WriteOptions,
}

impl Conversion {
    /// Converts a sky and writes it as one file, with no file system. [`Conversion::plan`] takes a path.
    pub fn encode(
        &self,
        sky: impl Into<Adjusted>,
        kind: FileKind,
        mut writer: impl Write + Seek + Send,
        progress: &Progress,
    ) -> Result<Vec<ConversionNote>, SaveError> {
        let adjusted = sky.into();
        let source = adjusted.sky.projection().into();
        let converted = self.plan_for(kind, false)?.convert(adjusted, source, progress)?;
        let [levels] = &converted.files[..] else { return Err(Refusal::FacesNeedNames.into()) };
        let counter = progress.counter(Stage::Writing, texel_count(levels));
        converted.encoder.write(levels, &mut writer, &counter)?;
        Ok(converted.notes)
    }
}

/// A sky that has been converted, and is ready to be encoded.
#[derive(Clone, Debug)]
pub struct Converted {
    /// What the user should be told.
    pub notes: Vec<ConversionNote>,
    encoder: Encoder,
    files: Vec<FileLevels>,
}

impl Converted {
    /// The bytes of each file, in the order of [`Plan::paths`].
    pub fn to_bytes(&self, progress: &Progress) -> Result<Vec<Vec<u8>>, SaveError> {
        self.files.iter().map(|levels| self.encoder.to_bytes(levels, progress)).collect()
    }
}

impl Plan {
    /// Converts a sky that was stored as `source`, and writes it.
    pub fn run(
        &self,
        sky: impl Into<Adjusted>,
        source: Layout,
        outputs: Outputs,
    ) -> Result<Vec<ConversionNote>, SaveError> {
        self.run_with(sky, source, outputs, &Progress::default())
    }

    /// Like [`Plan::run`], with a way to follow and cancel it.
    pub fn run_with(
        &self,
        sky: impl Into<Adjusted>,
        source: Layout,
        outputs: Outputs,
        progress: &Progress,
    ) -> Result<Vec<ConversionNote>, SaveError> {
        self.paths().iter().try_for_each(|path| outputs.check(path))?;
        let Converted { notes, encoder, files } = self.convert(sky, source, progress)?;
        let counter =
            progress.counter(Stage::Writing, files.iter().map(|it| texel_count(it)).sum());
        outputs.write_with(self.paths(), |index, writer| {
            encoder.write(&files[index], writer, &counter)
        })?;
        Ok(notes)
    }

    /// Does everything but encode.
    pub fn convert(
        &self,
        sky: impl Into<Adjusted>,
        source: Layout,
        progress: &Progress,
    ) -> Result<Converted, SaveError> {
        let adjusted = sky.into();
        let choices = self.choices(&adjusted.sky, source)?;
        let mut notes = self.losses(&adjusted.sky, &choices);
        let fitted = self.fit(adjusted, &choices, &mut notes, progress)?;
        let encoder = Encoder {
            layout: Some(choices.layout),
            written_for: self.conversion.engine.map(|engine| engine.to_string()),
            curve: self.conversion.tone.curve,
            ..Encoder::new(
                &fitted.sky,
                self.kind,
                fitted.coding,
                fitted.format,
                self.conversion.write,
            )
        };
        let files = lay_out::files(
            fitted.sky,
            choices.layout,
            self.kind,
            self.conversion.engine,
            fitted.format,
        )?;
        Ok(Converted { notes, encoder, files })
    }
}
