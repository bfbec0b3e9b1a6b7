//! `welkin convert`.

use std::path::PathBuf;

use anyhow::Result;

use super::terminal::Progress;
use crate::args::{self, SkyArgs};
use welkin::camera::Heading;
use welkin::color::{Tone, ToneCurve};
use welkin::io::{Conversion, Loaded, Outputs, TexelCoding, WriteOptions};
use welkin::sky::{Engine, Layout, Reorientation};

const EXAMPLES: &str = "\
Examples:
  welkin convert pano.jpg -o sky_{face}.png --size 1024
  welkin convert faces/ -o pano.jpg --to equirect
  welkin convert sky.hdr -o sky.ktx2 --pixels rgb9e5 --zstd
  welkin convert sky.ktx2 -o web/{face}.jpg --for threejs";

/// Write a sky in another layout, format, size or heading
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("paths", super::needs_sky))]
pub struct Convert {
    /// A .png, .jpg, .tga, .hdr, .exr, .ktx2 or .dds file. {face} in it makes six
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The layout [default: what OUT implies, or else the sky's own]
    #[arg(long, value_name = "LAYOUT", value_parser = args::choice::<Layout>())]
    to: Option<Layout>,
    /// The face edge, or the width of an equirect or octahedral map [default: keep the detail]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    size: Option<u32>,
    /// Make the view at these angles the new straight ahead
    #[arg(long, value_name = "YAW,PITCH,ROLL", value_parser = args::heading, allow_hyphen_values = true)]
    rotate: Option<Heading>,
    /// Then swap left and right
    #[arg(long)]
    mirror: bool,
    /// Use the names, order and heading that an engine expects
    #[arg(long = "for", value_name = "ENGINE", value_parser = args::choice::<Engine>())]
    engine: Option<Engine>,
    /// How texels are stored [default: the format's closest to the sky's]
    #[arg(long, value_parser = args::choice::<TexelCoding>())]
    pixels: Option<TexelCoding>,
    /// JPEG quality
    #[arg(long, value_name = "1-100", default_value_t = WriteOptions::default().quality, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    /// Supercompress a KTX2 file
    #[arg(long)]
    zstd: bool,
    /// Stops of gain
    #[arg(long, value_name = "EV", default_value_t, value_parser = args::exposure, allow_hyphen_values = true)]
    exposure: f32,
    /// How HDR is brought into an integer format
    #[arg(long, value_name = "CURVE", default_value_t, value_parser = args::choice::<ToneCurve>())]
    tone_curve: ToneCurve,
    #[command(flatten)]
    sky: SkyArgs,
}

impl Convert {
    pub fn run(self) -> Result<()> {
        let conversion = Conversion {
            to: self.to,
            size: self.size.map(|size| size as usize),
            reorientation: Reorientation {
                rotate: self.rotate.unwrap_or_default(),
                mirror: self.mirror,
            },
            engine: self.engine,
            tone: Tone { exposure_ev: self.exposure, curve: self.tone_curve },
            write: WriteOptions { pixels: self.pixels, quality: self.quality, zstd: self.zstd },
        };
        let plan = conversion.plan(&self.output)?;
        let progress = Progress::new();
        let Loaded { sky, report } = progress.load(&self.sky)?;
        progress.step("converting");
        progress.notes(plan.run(sky, report.layout, Outputs::protecting(&report.files))?);
        Ok(())
    }
}
