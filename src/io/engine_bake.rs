//! A bake in the form that an engine takes, for the engines that do not take [`Bake::save`]'s.

use std::path::{Path, PathBuf};

use super::{
    BakeOptions, Choices, Conversion, ConversionNote, FileKind, LightingJson, Outputs, Plan,
    Refusal, SaveError, Unloadable, babylon_env,
};
use crate::adjust::{Adjusted, Adjustments, SunChange};
use crate::bake::{Bake, BakeError};
use crate::color::{Primaries, luminance};
use crate::progress::{Cancelled, Progress};
use crate::sky::{Engine, Layout, Sun};

/// The mean light within which a `.env` keeps its precision and has room for highlights.
const UNSCALED: std::ops::RangeInclusive<f32> = 1.0 / 64.0..=16.0;

/// What was written for an engine. `lighting.json` lies beside it.
#[derive(Clone, Debug)]
pub struct EngineBake {
    /// The files.
    pub files: BakedFiles,
    /// The sun, if the light that was written leaves it out for the engine to add.
    pub sun_to_add: Option<Sun>,
    /// What was lost on the way.
    pub notes: Vec<ConversionNote>,
}

/// The two forms of an [`EngineBake`].
#[derive(Clone, Debug)]
pub enum BakedFiles {
    /// Babylon.js's filtered maps, in one file.
    Environment {
        /// The file.
        path: PathBuf,
        /// The maps times this are the sky's light.
        scale: f32,
    },
    /// The sky itself, for the engine to filter.
    Sky {
        /// The plan that wrote it.
        whole: Box<Plan>,
        /// The plan that wrote it again without its sun, if it has one.
        without_sun: Option<Box<Plan>>,
        /// What they made of it.
        choices: Choices,
    },
}

impl EngineBake {
    /// Bakes a sky into `folder`. `size` is the specular edge, where there is a specular map.
    pub fn save(
        engine: Engine,
        adjusted: Adjusted,
        size: usize,
        folder: &Path,
        outputs: Outputs,
        progress: &Progress,
    ) -> Result<Self, SaveError> {
        let job = Job { engine, folder, outputs, progress };
        if engine == Engine::Babylon { job.environment(&adjusted, size) } else { job.sky(adjusted) }
    }
}

impl BakeOptions {
    /// Refuses what a bake for `engine` cannot have. Only Bevy takes the usual bake, with its choices.
    pub fn check_for(&self, engine: Engine) -> Result<(), SaveError> {
        let unloadable = match (engine, self.skybox_size) {
            (Engine::Bevy, Some(1)) => Unloadable::Size { engine, size: 1, instead: 2 },
            _ if engine == Engine::Bevy || *self == Self::default() => return Ok(()),
            _ => Unloadable::BakeOptions(engine),
        };
        Err(Refusal::from(unloadable).into())
    }
}

struct Job<'a> {
    engine: Engine,
    folder: &'a Path,
    outputs: Outputs<'a>,
    progress: &'a Progress,
}

impl Job<'_> {
    fn environment(&self, adjusted: &Adjusted, size: usize) -> Result<EngineBake, SaveError> {
        let instead = size.clamp(Bake::SMALLEST_SIZE, Bake::LARGEST_SIZE).next_power_of_two();
        if size != instead {
            return Err(
                Refusal::from(Unloadable::Size { engine: self.engine, size, instead }).into()
            );
        }
        let path = self.folder.join("environment.env");
        let paths = self.checked(vec![path.clone()])?;
        let bake = Bake::with_lobes(adjusted, size, &babylon_env::alphas(size), self.progress)?;
        let brightness = bake.maps.specular.brightness();
        let mean = luminance(brightness.mean);
        let scale =
            if mean == 0.0 || UNSCALED.contains(&mean) { 1.0 } else { mean.log2().round().exp2() };
        self.write(&paths, vec![babylon_env::encode(&bake, scale)?], &bake, scale)?;

        let mut notes = Vec::new();
        if brightness.peak > babylon_env::BRIGHTEST * scale {
            notes.push(ConversionNote::HighlightsClipped { above: babylon_env::BRIGHTEST * scale });
        }
        if adjusted.sky.exceeds_gamut(Primaries::SRGB) {
            notes.push(ConversionNote::GamutClipped {
                from: adjusted.sky.description().primaries,
                to: Primaries::SRGB,
            });
        }
        let sun_to_add = bake.sun.filter(|_| !bake.maps_include_sun);
        Ok(EngineBake { files: BakedFiles::Environment { path, scale }, sun_to_add, notes })
    }

    fn sky(&self, adjusted: Adjusted) -> Result<EngineBake, SaveError> {
        // Only its sun and harmonics are wanted.
        let bake = Bake::of_adjusted(&adjusted, Bake::SMALLEST_SIZE, self.progress)?;
        let whole = self.plan("sky", &adjusted)?;
        // The engines that take only faces draw no light from them.
        let is_lit = whole.layout() == Some(Layout::Equirect);
        let has_sun = bake.sun.is_some() && bake.maps_include_sun;
        let without_sun =
            (is_lit && has_sun).then(|| self.plan("sky-without-sun", &adjusted)).transpose()?;
        let plans = [Some(&whole), without_sun.as_ref()];
        let paths =
            self.checked(plans.iter().flatten().flat_map(|plan| plan.paths()).cloned().collect())?;

        let choices = whole.choices(&adjusted.sky, Layout::Equirect)?;
        let converted = whole.convert(adjusted.clone(), Layout::Equirect, self.progress)?;
        let mut contents = converted.to_bytes(self.progress)?;
        let notes = converted.notes.clone();
        drop(converted);
        if let Some(plan) = &without_sun {
            let removal = Adjustments { sun: SunChange::Remove, ..Adjustments::default() };
            // A sky with a sun can lose it, so this fails only when it is cancelled.
            let sunless =
                removal.apply(adjusted.sky, None, self.progress).map_err(|_| Cancelled)?;
            let sunless = Adjusted { sky: sunless.sky, ..adjusted };
            contents.extend(
                plan.convert(sunless, Layout::Equirect, self.progress)?.to_bytes(self.progress)?,
            );
        }
        // An earlier bake's sky without its sun would not belong with this one.
        let stale = self.folder.join("sky-without-sun.hdr");
        let is_stale =
            !paths.contains(&stale) && stale.exists() && self.checked(vec![stale.clone()]).is_ok();
        self.write(&paths, contents, &bake, 1.0)?;
        if is_stale {
            std::fs::remove_file(&stale).map_err(|cause| SaveError::Io { path: stale, cause })?;
        }
        let files = BakedFiles::Sky {
            whole: whole.into(),
            without_sun: without_sun.map(Box::new),
            choices,
        };
        Ok(EngineBake { files, sun_to_add: bake.sun, notes })
    }

    /// The engine's most usual way to take a sky. One that is not HDR stays a PNG where it can.
    fn plan(&self, stem: &str, adjusted: &Adjusted) -> Result<Plan, SaveError> {
        let preset = self.engine.presets()[0];
        let is_plain = !adjusted.sky.is_hdr() && adjusted.exposure_ev <= 0.0;
        let stays_png =
            is_plain && preset.layout == Layout::Equirect && preset.kinds.contains(&FileKind::Png);
        let kind = if stays_png { FileKind::Png } else { preset.kinds[0] };
        let stem = match (self.engine, preset.layout) {
            (Engine::Minecraft, _) => "{face}".to_owned(),
            (_, Layout::Faces) => format!("{stem}_{{face}}"),
            _ => stem.to_owned(),
        };
        let conversion = Conversion {
            to: Some(preset.layout),
            engine: Some(self.engine),
            ..Conversion::default()
        };
        conversion.plan(&self.folder.join(format!("{stem}.{}", kind.extension())))
    }

    /// The paths with `lighting.json` after them, if they may be written.
    fn checked(&self, mut paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, SaveError> {
        paths.push(self.folder.join("lighting.json"));
        self.outputs.check_baked_files(self.folder, &paths)?;
        Ok(paths)
    }

    fn write(
        &self,
        paths: &[PathBuf],
        mut contents: Vec<Vec<u8>>,
        bake: &Bake,
        scale: f32,
    ) -> Result<(), SaveError> {
        let mut json =
            serde_json::to_vec_pretty(&LightingJson::new(bake, scale)).expect("it is plain data");
        json.push(b'\n');
        contents.push(json);
        self.outputs.write(&paths.iter().cloned().zip(contents).collect::<Vec<_>>())
    }
}

impl From<BakeError> for SaveError {
    fn from(error: BakeError) -> Self {
        match error {
            BakeError::Reproject(error) => error.into(),
            BakeError::Cancelled(error) => error.into(),
            BakeError::Size(size) => {
                crate::picture::SizeError { width: size as u64, height: size as u64 }.into()
            }
        }
    }
}
