//! Checking a conversion's options against each other and the output's name, before any sky is read.

use std::path::{Path, PathBuf};

use super::Conversion;
use super::choose::whole_blocks_multiple;
use crate::Named;
use crate::cube::Face;
use crate::io::{FileKind, Refusal, SaveError};
use crate::picture::Format;
use crate::sky::{Engine, Layout, Projection};

const FACE: &str = "{face}";

/// A conversion whose options agree with each other and with the output's name.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub(super) conversion: Conversion,
    pub(super) kind: FileKind,
    /// `None` keeps the source's.
    pub(super) layout: Option<Layout>,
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
        let name = |face: Face| self.engine.map_or(face.name(), |engine| engine.face_name(face));
        let paths = Face::each(|face| template.replace(FACE, name(face)).into()).into();
        Ok(Plan { paths, ..plan })
    }

    /// A plan with no paths, for one file or a set of six.
    pub(super) fn plan_for(&self, kind: FileKind, is_set: bool) -> Result<Plan, SaveError> {
        // Any source will do: this asks only whether the options suit the kind of file.
        let coding = self.write.coding_for(kind, Format::Rgb8)?;
        let implied = is_set.then_some(Layout::Faces).or(kind.is_texture().then_some(Layout::Cube));
        let layout = self.to.or(implied).or(self.engine.map(Engine::layout));
        let Some(layout) = layout else {
            return Ok(Plan { conversion: *self, kind, layout, paths: Vec::new() });
        };
        let multiple = whole_blocks_multiple(coding, layout);
        Err(match self.size {
            _ if layout == Layout::Faces && !is_set => Refusal::FacesNeedNames,
            _ if layout != Layout::Faces && is_set => Refusal::NamesNeedFaces(layout),
            _ if !kind.can_write(layout) => Refusal::Layout(kind, layout),
            _ if self.engine.is_some() && layout.projection() != Projection::Cube => {
                Refusal::EngineNeedsFaces(layout)
            }
            Some(size) if !size.is_multiple_of(multiple) => {
                Refusal::PartialBlocks { coding, size, multiple }
            }
            _ => {
                return Ok(Plan {
                    conversion: *self,
                    kind,
                    layout: Some(layout),
                    paths: Vec::new(),
                });
            }
        }
        .into())
    }
}
