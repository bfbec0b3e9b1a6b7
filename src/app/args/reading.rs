//! The options that say how to read a sky.

use welkin::color::Transfer;
use welkin::io::LoadOptions;
use welkin::sky::{Arrangement, Layout};

use super::choice;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Reading a sky")]
pub struct ReadingArgs {
    /// Read the picture as this layout, whatever it looks like
    #[arg(long, value_name = "LAYOUT", value_parser = choice::<Layout>())]
    pub from: Option<Layout>,
    /// The faces as stored, such as pz,px,nz,nx,py,ny
    ///
    /// Add :90, :180 or :270 to turn one clockwise, or :m to mirror it.
    #[arg(long, value_name = "FACES")]
    pub order: Option<Arrangement>,
    /// Leave the faces as stored even if they do not join
    #[arg(long)]
    pub as_is: bool,
    /// What the stored values mean, whatever the file says
    #[arg(long, value_name = "CURVE", value_parser = choice::<Transfer>())]
    pub transfer: Option<Transfer>,
    /// Stretch faces of unequal sizes to the largest
    #[arg(long)]
    pub fit_faces: bool,
    /// Ignore the mip levels stored in the file
    #[arg(long)]
    pub rebuild_mips: bool,
}

impl ReadingArgs {
    pub fn load_options(&self) -> LoadOptions {
        let Self { from, order, as_is, transfer, fit_faces, rebuild_mips } = *self;
        LoadOptions { from, order, as_is, transfer, fit_faces, rebuild_mips }
    }

    /// The options that give this again.
    pub fn to_shell(self) -> Vec<String> {
        let Self { from, order, as_is, transfer, fit_faces, rebuild_mips } = self;
        let options = [
            from.map(|layout| format!("--from {layout}")),
            order.map(|order| format!("--order {order}")),
            as_is.then(|| "--as-is".into()),
            transfer.map(|transfer| format!("--transfer {transfer}")),
            fit_faces.then(|| "--fit-faces".into()),
            rebuild_mips.then(|| "--rebuild-mips".into()),
        ];
        options.into_iter().flatten().collect()
    }
}
