//! Which sky to open, and how.

use std::path::PathBuf;

use super::quoted;
use crate::io::{Builtin, LoadError, LoadOptions, Loaded, load};

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct SkyArgs {
    /// A file, a folder of faces, any one face of a set, or six files in the order px nx py ny pz nz
    #[arg(value_name = "SKY")]
    pub paths: Vec<PathBuf>,
    /// Use a built-in sky in place of SKY
    #[arg(long, value_name = "NAME", conflicts_with_all = ["paths", "from", "order"])]
    pub builtin: Option<Builtin>,
    #[command(flatten)]
    pub options: LoadOptions,
}

impl SkyArgs {
    pub fn load(&self) -> Result<Loaded, LoadError> {
        if self.paths.is_empty() {
            Ok(self.builtin.unwrap_or_default().load())
        } else {
            load(&self.paths, &self.options)
        }
    }

    /// The arguments that give this again, quoted for a POSIX shell.
    pub fn to_shell(&self) -> String {
        let LoadOptions { from, order, as_is, transfer, fit_faces, rebuild_mips } = self.options;
        let paths = self.paths.iter().map(|path| {
            // A name that starts with a dash would be taken for an option.
            let text = path.to_string_lossy();
            quoted(&format!("{}{text}", if text.starts_with('-') { "./" } else { "" }))
        });
        let options = [
            self.builtin.map(|name| format!("--builtin {name}")),
            from.map(|layout| format!("--from {layout}")),
            order.map(|order| format!("--order {order}")),
            as_is.then(|| "--as-is".into()),
            transfer.map(|transfer| format!("--transfer {transfer}")),
            fit_faces.then(|| "--fit-faces".into()),
            rebuild_mips.then(|| "--rebuild-mips".into()),
        ];
        paths.chain(options.into_iter().flatten()).collect::<Vec<_>>().join(" ")
    }
}
