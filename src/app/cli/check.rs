//! `welkin check`.

use std::process::ExitCode;

use anyhow::Result;

use super::terminal::{self, Progress};
use super::verdict::{Rules, Verdict};
use crate::args::SkyArgs;

/// Judge a sky as it is stored. Exits 3 if it has errors
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  welkin check assets/sky/ --json --allow seam",
    mut_arg("paths", super::needs_sky)
)]
pub struct Check {
    /// Print JSON, with the figures
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: Rules,
    #[command(flatten)]
    sky: SkyArgs,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let progress = Progress::new();
        progress.step("checking");
        let verdict = Verdict::of(&self.sky, &self.rules)?;
        drop(progress);
        let text =
            if self.json { serde_json::to_string_pretty(&verdict)? } else { verdict.in_full() };
        match terminal::print(&text) {
            // The verdict stands even if nobody reads to the end.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(ExitCode::from(if verdict.sound { 0 } else { 3 })),
        }
    }
}
