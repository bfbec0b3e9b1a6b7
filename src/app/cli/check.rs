//! `welkin check`.

use std::process::ExitCode;

use anyhow::Result;

use super::batch::Batch;
use super::terminal;
use super::verdict::{Rules, Verdict};
use crate::args::{self, SkyArgs, SunPlace};
use welkin::sky::Reorientation;

/// Judge each sky as it is stored. Exits 3 if one has errors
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
    /// Where the sun of --builtin clear is
    #[arg(long, value_name = "YAW,PITCH", value_parser = args::sun_place, allow_hyphen_values = true, hide = true)]
    sun_at: Option<SunPlace>,
}

impl Check {
    pub fn run(mut self) -> Result<ExitCode> {
        self.sky.place_sun(self.sun_at.map(SunPlace::heading), Reorientation::default())?;
        let batch = Batch::reading(&self.sky);
        let outcome = batch.run(|member, progress| {
            progress.step("checking");
            let mut verdict = Verdict::of(&member.source, &self.rules)?;
            if batch.has_many() {
                verdict.name = member.label();
            }
            Ok(verdict)
        })?;
        let as_text = if outcome.is_one_sky() { Verdict::in_full } else { Verdict::in_list };
        terminal::print_result(&if self.json {
            outcome.to_json(|verdict| serde_json::json!(verdict))
        } else {
            outcome.done().map(as_text).collect::<Vec<_>>().join("\n")
        })?;
        let [sound, faulty] = [true, false]
            .map(|sound| outcome.done().filter(|verdict| verdict.sound == sound).count());
        let status = outcome.finish(&[(sound, "sound"), (faulty, "with faults")]);
        Ok(if faulty > 0 && status == ExitCode::SUCCESS { ExitCode::from(3) } else { status })
    }
}
