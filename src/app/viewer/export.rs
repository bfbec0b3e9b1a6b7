//! What the window saves. Each output takes the first free name, so nothing is ever replaced.

use std::path::{Path, PathBuf};

use super::session::{OpenSky, Save};
use super::state::State;
use crate::args::ViewArgs;
use welkin::bake::Bake;
use welkin::color::Tone;
use welkin::io::{Conversion, FileKind, Outputs, encode_picture};
use welkin::sky::{Layout, Reorientation};
use welkin::{Format, Picture};

/// The panel's export settings.
#[derive(Clone, Debug)]
pub struct ExportForm {
    pub folder: String,
    pub extension: &'static str,
    pub conversion: Conversion,
    pub bake_size: usize,
}

impl ExportForm {
    pub const EXTENSIONS: [&str; 7] = ["ktx2", "dds", "png", "jpg", "tga", "exr", "hdr"];

    pub fn new() -> Self {
        // An app that the Finder starts finds itself in the root folder.
        let folder = std::env::current_dir()
            .ok()
            .filter(|folder| folder.parent().is_some())
            .or_else(std::env::home_dir);
        Self {
            folder: folder.unwrap_or_default().to_string_lossy().into(),
            extension: Self::EXTENSIONS[0],
            conversion: Conversion::default(),
            bake_size: Bake::DEFAULT_SIZE,
        }
    }

    pub fn format(&self) -> FileKind {
        FileKind::from_extension(&Path::new("sky").with_extension(self.extension))
            .unwrap_or(FileKind::Ktx2)
    }

    /// The folder as a shell would read it.
    fn folder(&self) -> PathBuf {
        let typed = Path::new(&self.folder);
        let folder = typed
            .strip_prefix("~")
            .ok()
            .zip(std::env::home_dir())
            .map_or(typed.into(), |(rest, home)| home.join(rest));
        std::path::absolute(&folder).unwrap_or(folder)
    }

    fn reorientation(&self, state: &State) -> Reorientation {
        Reorientation { rotate: state.adjustments.now.rotate, ..self.conversion.reorientation }
    }

    /// The sky's name with `suffix`, then with 2, 3 and so on before `ending`.
    fn names(
        &self,
        sky: &OpenSky,
        suffix: &'static str,
        ending: String,
    ) -> impl Iterator<Item = PathBuf> + Send + use<> {
        let name = Path::new(&sky.report.name);
        let name = if FileKind::from_extension(name).is_some() {
            name.with_extension("")
        } else {
            name.into()
        };
        let (folder, stem) = (self.folder(), name.to_string_lossy().replace(['{', '}', '/'], "_"));
        (1..).map(move |number| {
            folder.join(format!(
                "{stem}{suffix}{}{ending}",
                if number == 1 { String::new() } else { format!("-{number}") }
            ))
        })
    }

    pub fn export(&self, sky: &OpenSky, state: &State) -> Option<Save> {
        let (mut conversion, format) = (self.conversion, self.format());
        conversion.tone =
            Tone { exposure_ev: state.adjustments.now.exposure_ev, ..state.view.sky.tone };
        conversion.reorientation = self.reorientation(state);
        conversion.write.zstd &= format == FileKind::Ktx2;
        let layout = conversion
            .to
            .or(conversion.engine.filter(|_| !format.is_texture()).map(|engine| engine.layout()));
        let ending = format!(
            "{}.{}",
            if layout == Some(Layout::Faces) { "_{face}" } else { "" },
            self.extension
        );
        let mut names = self.names(sky, "", ending);
        let (report, sky) = (sky.report.clone(), sky.original.clone()?);
        Some(Box::new(move || {
            let is_usable = |path: &PathBuf| {
                !conversion
                    .plan(path)
                    .is_ok_and(|plan| plan.paths().iter().any(|path| is_taken(path)))
            };
            let path = names.find(is_usable).unwrap_or_default();
            let notes = conversion.plan(&path)?.run(
                sky,
                report.layout,
                Outputs::protecting(&report.files),
            )?;
            Ok(std::iter::once(saved(&path))
                .chain(notes.iter().map(crate::advice::files::conversion_note))
                .collect::<Vec<_>>()
                .join("\n"))
        }))
    }

    pub fn bake(&self, sky: &OpenSky, state: &State) -> Option<Save> {
        let mut names = self.names(sky, "-light", String::new());
        let (size, gain) = (self.bake_size, state.adjustments.now.exposure_ev.exp2());
        let (report, sky) = (sky.report.clone(), sky.original.clone()?);
        let turn = self.reorientation(state).old_from_new();
        Some(Box::new(move || {
            let folder = names.find(|path| !is_taken(path)).unwrap_or_default();

            let sky = sky.reprojected(
                sky.projection(),
                sky.natural_width(sky.projection()),
                turn,
                Format::RgbFloat,
            )?;
            let sky = sky.recolored(Format::RgbFloat, glam::Mat3::IDENTITY * gain);
            Bake::new(&sky, size)?.save(sky, &folder, Outputs::protecting(&report.files))?;
            Ok(saved(&folder))
        }))
    }

    pub fn screenshot(&self, sky: &OpenSky, picture: Picture) -> Save {
        let mut names = self.names(sky, "-view", ".png".into());
        Box::new(move || {
            let path = names.find(|path| !is_taken(path)).unwrap_or_default();
            Outputs::protecting(&[]).write(&[(
                path.clone(),
                encode_picture(&picture, FileKind::Png, Default::default())?,
            )])?;
            Ok(saved(&path))
        })
    }
}

fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn saved(path: &Path) -> String {
    format!("Saved {}", path.display())
}

/// The `welkin render` command that draws this view, from any folder.
pub fn render_command(sky: &OpenSky, state: &State) -> String {
    let (view, [width, height]) = (&state.view, state.size_px.as_uvec2().to_array());
    let mut source = sky.source.clone();
    for path in &mut source.paths {
        *path = std::path::absolute(&path).unwrap_or(path.clone());
    }
    let parts = [
        "welkin render".into(),
        source.to_shell(),
        format!("-o view.png --size {width}x{height}"),
        ViewArgs::to_shell(view),
        crate::args::AdjustArgs::to_shell(&welkin::adjust::Adjustments {
            exposure_ev: view.sky.tone.exposure_ev,
            rotate: view.sky.rotate,
            mirror: view.sky.mirror,
            ..Default::default()
        })
        .join(" "),
    ];
    parts.into_iter().filter(|part: &String| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
