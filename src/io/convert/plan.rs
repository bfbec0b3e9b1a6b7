//! Checking a conversion's options against each other and the output's name, before any sky is read.

use std::path::{Path, PathBuf};

use super::choose::whole_blocks_multiple;
use super::{Conversion, Preset, Unloadable};
use crate::Named;
use crate::cube::Face;
use crate::io::{FileKind, Refusal, SaveError, TexelCoding};
use crate::picture::Format;
use crate::sky::{Engine, Layout};

const FACE: &str = "{face}";

/// A conversion whose options agree with each other and with the output's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub(super) conversion: Conversion,
    pub(super) kind: FileKind,
    /// `None` keeps the source's.
    pub(super) layout: Option<Layout>,
    pub(super) preset: Option<Preset>,
    paths: Vec<PathBuf>,
}

impl Plan {
    /// The files that it writes.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Their kind.
    pub fn kind(&self) -> FileKind {
        self.kind
    }

    /// Their layout, unless that is the source's.
    pub fn layout(&self) -> Option<Layout> {
        self.layout
    }

    /// The conversion that it was made from.
    pub fn conversion(&self) -> &Conversion {
        &self.conversion
    }
}

impl Conversion {
    /// Checks the options against `output`, in which `{face}` stands for each face's name.
    pub fn plan(&self, output: &Path) -> Result<Plan, SaveError> {
        let is_set = output.to_string_lossy().contains(FACE);
        let plan = self.plan_for(FileKind::for_output(output)?, is_set)?;
        if !is_set {
            return Ok(Plan { paths: vec![output.into()], ..plan });
        }
        let template = output.to_str().ok_or(Refusal::NameNotUnicode)?;
        // Minecraft's numbers need their prefix, where the name gives none.
        let is_bare = output.file_stem().is_some_and(|stem| stem == FACE);
        let prefix =
            if is_bare && self.engine == Some(Engine::Minecraft) { "panorama_" } else { "" };
        let name = |face: Face| {
            prefix.to_owned() + self.engine.map_or(face.name(), |engine| engine.face_name(face))
        };
        let paths = Face::each(|face| template.replace(FACE, &name(face)).into()).into();
        Ok(Plan { paths, ..plan })
    }

    /// A plan with no paths, for one file or a set of six.
    pub(super) fn plan_for(&self, kind: FileKind, is_set: bool) -> Result<Plan, SaveError> {
        // Any source will do: this asks only whether the options suit the kind of file.
        let coding = self.write.coding_for(kind, Format::Rgb8)?;
        let implied = is_set.then_some(Layout::Faces).or(kind.is_texture().then_some(Layout::Cube));
        let asked = self.to.or(implied);
        if let Some(layout) = asked {
            check_layout(kind, layout, is_set)?;
        }
        let preset = self
            .engine
            .map(|engine| self.preset_for(engine, kind, asked))
            .transpose()
            .map_err(Refusal::from)?;
        let layout = preset.map(|preset| preset.layout).or(asked);
        if let Some((layout, size)) = layout.zip(self.size) {
            let coding = preset.map_or(coding, |preset| preset.coding(kind, coding, Format::Rgb8));
            check_blocks(coding, layout, size)?;
        }
        Ok(Plan { conversion: *self, kind, layout, preset, paths: Vec::new() })
    }

    /// The engine's preset, if it loads all that was asked for.
    fn preset_for(
        &self,
        engine: Engine,
        kind: FileKind,
        layout: Option<Layout>,
    ) -> Result<Preset, Unloadable> {
        let preset = engine.preset(kind, layout)?;
        if let Some(coding) = self.write.pixels {
            let instead = preset.coding(kind, coding, coding.format(false, false));
            if instead != coding {
                return Err(Unloadable::Coding { engine, kind, coding, instead });
            }
        }
        match self.size.map(|size| (size, preset.size_from(size))) {
            Some((size, instead)) if instead != size => {
                Err(Unloadable::Size { engine, size, instead })
            }
            _ => Ok(preset),
        }
    }
}

fn check_layout(kind: FileKind, layout: Layout, is_set: bool) -> Result<(), Refusal> {
    match layout {
        Layout::Faces if !is_set => Err(Refusal::FacesNeedNames),
        _ if layout != Layout::Faces && is_set => Err(Refusal::NamesNeedFaces(layout)),
        _ if !kind.can_write(layout) => Err(Refusal::Layout(kind, layout)),
        _ => Ok(()),
    }
}

pub(super) fn check_blocks(
    coding: TexelCoding,
    layout: Layout,
    size: usize,
) -> Result<(), Refusal> {
    let multiple = whole_blocks_multiple(coding, layout);
    if size.is_multiple_of(multiple) {
        Ok(())
    } else {
        Err(Refusal::PartialBlocks { coding, size, multiple })
    }
}
