//! `welkin bake`.

use std::path::PathBuf;

use anyhow::Result;

use super::terminal::Progress;
use crate::args::{AdjustArgs, SkyArgs};
use crate::jobs;
use welkin::bake::Bake as Lighting;
use welkin::io::Outputs;

const SIZES: std::ops::RangeInclusive<i64> =
    Lighting::SMALLEST_SIZE as i64..=Lighting::LARGEST_SIZE as i64;

/// Make image-based lighting: a skybox, specular and diffuse maps, a BRDF table, and the sun
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  welkin bake sunset.hdr -o assets/sunset",
    mut_arg("paths", super::needs_sky)
)]
pub struct Bake {
    /// The folder for skybox.ktx2, specular.ktx2, diffuse.ktx2, brdf.ktx2, lighting.json and preview.png
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The specular map's face edge
    #[arg(long, value_name = "N", default_value_t = Lighting::DEFAULT_SIZE as u16, value_parser = clap::value_parser!(u16).range(SIZES))]
    size: u16,
    #[command(flatten)]
    sky: SkyArgs,
    #[command(flatten)]
    adjust: AdjustArgs,
}

impl Bake {
    pub fn run(self) -> Result<()> {
        let progress = Progress::new();
        let (adjusted, report) = progress.load_adjusted(&self.sky, &self.adjust.adjustments())?;
        let outputs = Outputs::protecting(&report.files);
        progress.notes(jobs::bake(
            adjusted,
            self.size.into(),
            &self.output,
            outputs,
            &progress.listener(),
        )?);
        Ok(())
    }
}
