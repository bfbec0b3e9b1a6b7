//! Which sky to open, and how.

use std::path::PathBuf;

use welkin::Progress;
use welkin::camera::Heading;
use welkin::cube::CUBE_FROM_WORLD;
use welkin::glam::DMat3;
use welkin::io::{LoadError, Loaded, load_with};
use welkin::sky::Reorientation;

use super::{PaintingArgs, ReadingArgs, Usage, choice, quoted};
use crate::builtin::Builtin;

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct SkyArgs {
    /// A file, a folder of faces, any one face of a set, or six files in the order px nx py ny pz nz
    #[arg(value_name = "SKY")]
    pub paths: Vec<PathBuf>,
    /// Use a built-in sky in place of SKY
    #[arg(long, value_name = "NAME", value_parser = choice::<Builtin>(), conflicts_with_all = ["paths", "from", "order", "coverage"])]
    pub builtin: Option<Builtin>,
    #[command(flatten)]
    pub options: ReadingArgs,
    #[command(flatten)]
    pub painting: PaintingArgs,
}

impl SkyArgs {
    pub fn load(&self) -> Result<Loaded, LoadError> {
        self.load_with(&Progress::default())
    }

    pub fn load_with(&self, progress: &Progress) -> Result<Loaded, LoadError> {
        if self.paths.is_empty() {
            let builtin = self.builtin.unwrap_or_default();
            builtin
                .load(&self.painting.recipe())
                .map_err(|error| LoadError { path: builtin.title().into(), problem: error.into() })
        } else {
            load_with(&self.paths, &self.options.load_options(), progress)
        }
    }

    /// Puts the clear sky's sun where it is seen at `sun` once the sky has been turned, and refuses
    /// options that are for another sky.
    pub fn place_sun(&mut self, sun: Option<Heading>, turn: Reorientation) -> Result<(), Usage> {
        self.painting.sun = sun.map(|sun| turned(sun, turn.old_from_new()));
        self.painting.check(self.builtin)
    }

    /// The arguments that give this again, quoted for a POSIX shell.
    pub fn to_shell(&self) -> String {
        self.to_shell_before(Reorientation::default())
    }

    /// Like [`SkyArgs::to_shell`], for a command that also turns the sky.
    pub fn to_shell_before(&self, turn: Reorientation) -> String {
        let paths = self.paths.iter().map(|path| {
            // A name that starts with a dash would be taken for an option.
            let text = path.to_string_lossy();
            quoted(&format!("{}{text}", if text.starts_with('-') { "./" } else { "" }))
        });
        let builtin = self.builtin.map(|name| format!("--builtin {name}"));
        let sun = self.painting.sun.map(|sun| turned(sun, turn.old_from_new().transpose()));
        let sun = sun.map(|sun| format!("--sun-at {},{}", sun.yaw_deg, sun.pitch_deg));
        let options = builtin
            .into_iter()
            .chain(sun)
            .chain(self.painting.to_shell())
            .chain(self.options.to_shell());
        paths.chain(options).collect::<Vec<_>>().join(" ")
    }
}

/// `turn` is in cube space.
fn turned(heading: Heading, turn: DMat3) -> Heading {
    if turn == DMat3::IDENTITY {
        return heading;
    }
    let in_world = CUBE_FROM_WORLD.transpose() * turn * CUBE_FROM_WORLD;
    Heading::toward(in_world.as_mat3() * heading.forward())
}
