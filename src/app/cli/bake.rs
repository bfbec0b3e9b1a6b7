//! `welkin bake`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::batch::Batch;
use crate::args::{self, AdjustArgs, SkyArgs};
use crate::builtin::Canvas;
use crate::jobs;
use welkin::bake::Bake as Lighting;
use welkin::io::{BakeOptions, Loaded, Outputs, TexelCoding};
use welkin::sky::{Engine, Projection};

const SIZES: std::ops::RangeInclusive<i64> =
    Lighting::SMALLEST_SIZE as i64..=Lighting::LARGEST_SIZE as i64;

/// Make image-based lighting: a skybox, specular and diffuse maps, a BRDF table, and the sun
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  welkin bake sunset.hdr -o assets/sunset",
    mut_arg("paths", super::needs_sky)
)]
pub struct Bake {
    /// The folder for skybox.ktx2, specular.ktx2, diffuse.ktx2, brdf.ktx2, lighting.json and preview.png. {name} in it makes one for each sky
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The specular map's face edge
    #[arg(long, value_name = "N", default_value_t = Lighting::DEFAULT_SIZE as u16, value_parser = clap::value_parser!(u16).range(SIZES))]
    size: u16,
    /// Write what an engine takes for its lighting, and print how to use it
    #[arg(long = "for", value_name = "ENGINE", value_parser = args::choice::<Engine>())]
    engine: Option<Engine>,
    /// The skybox's face edge [default: the sky's own, up to 2048]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    skybox_size: Option<u16>,
    /// How the three cube maps are stored [default: half, but an 8-bit sky keeps an 8-bit skybox]
    #[arg(long, value_parser = args::choice::<TexelCoding>())]
    pixels: Option<TexelCoding>,
    /// Supercompress the cube maps
    #[arg(long)]
    zstd: bool,
    #[command(flatten)]
    sky: SkyArgs,
    #[command(flatten)]
    adjust: AdjustArgs,
}

impl Bake {
    pub fn run(mut self) -> Result<ExitCode> {
        self.adjust.place_sun(&mut self.sky)?;
        let (size, skybox_size) = (self.size.into(), self.skybox_size.map(usize::from));
        let options = BakeOptions { skybox_size, pixels: self.pixels, zstd: self.zstd };
        options.check(size)?;
        self.engine.map_or(Ok(()), |engine| options.check_for(engine))?;
        self.sky.painting.canvas =
            Canvas::cube(skybox_size.unwrap_or(Canvas::USUAL_FACE_SIZE).max(size));

        let adjustments = self.adjust.adjustments();
        let largest_size = skybox_size.unwrap_or(BakeOptions::USUAL_SKYBOX_SIZE).max(size);
        let files = |folder: &Path| Ok(Lighting::paths(folder).into());
        let outcome = Batch::writing(&self.sky, &self.output, files)?.run(|member, progress| {
            let Loaded { sky, report } = progress.load_for(&member.source, &adjustments)?;
            let sky = sky.with_detail_for(Projection::Cube, largest_size);
            let adjusted = progress.adjust(sky, &report, &adjustments)?;
            let (folder, outputs) =
                (member.output(&self.output), Outputs::protecting(&report.files));
            let listener = progress.listener();
            let Some(engine) = self.engine else {
                progress.notes(jobs::bake(adjusted, size, options, &folder, outputs, &listener)?);
                return Ok(None);
            };
            let (notes, usage) =
                jobs::bake_for(engine, adjusted, size, options, &folder, outputs, &listener)?;
            progress.notes(notes);
            Ok(Some(usage))
        })?;
        for usage in outcome.done().flatten() {
            super::terminal::print_result(usage)?;
        }
        Ok(outcome.finish(&[(outcome.done().count(), "baked")]))
    }
}
