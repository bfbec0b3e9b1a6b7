//! Which sky to open, and how.

use std::path::PathBuf;

use welkin::Progress;
use welkin::io::{LoadError, Loaded, load_with};

use super::{ReadingArgs, choice, quoted};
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
}

impl SkyArgs {
    pub fn load(&self) -> Result<Loaded, LoadError> {
        self.load_with(&Progress::default())
    }

    pub fn load_with(&self, progress: &Progress) -> Result<Loaded, LoadError> {
        if self.paths.is_empty() {
            Ok(self.builtin.unwrap_or_default().load())
        } else {
            load_with(&self.paths, &self.options.load_options(), progress)
        }
    }

    /// The arguments that give this again, quoted for a POSIX shell.
    pub fn to_shell(&self) -> String {
        let paths = self.paths.iter().map(|path| {
            // A name that starts with a dash would be taken for an option.
            let text = path.to_string_lossy();
            quoted(&format!("{}{text}", if text.starts_with('-') { "./" } else { "" }))
        });
        let builtin = self.builtin.map(|name| format!("--builtin {name}"));
        paths.chain(builtin).chain(self.options.to_shell()).collect::<Vec<_>>().join(" ")
    }
}
