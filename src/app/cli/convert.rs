//! `welkin convert`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use super::batch::Batch;
use crate::advice::engines;
use crate::advice::files::conversion_note;
use crate::args::{self, AdjustArgs, SkyArgs};
use crate::builtin::{Builtin, Canvas, Recipe};
use welkin::color::{Tone, ToneCurve};
use welkin::io::{Choices, Conversion, Loaded, Outputs, Plan, TexelCoding, WriteOptions};
use welkin::sky::{Engine, Layout, Projection};

const EXAMPLES: &str = "\
Examples:
  welkin convert pano.jpg -o sky_{face}.png --size 1024
  welkin convert faces/ -o pano.jpg --to equirect
  welkin convert sky.hdr -o sky.ktx2 --pixels rgb9e5 --zstd
  welkin convert hdris/ -o small/{name}.exr --size 1024
  welkin convert sky.ktx2 -o web/{face}.jpg --for threejs";

/// Write a sky in another layout, format, size or heading
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("paths", super::needs_sky))]
pub struct Convert {
    /// A .png, .jpg, .webp, .tif, .tga, .hdr, .exr, .ktx2 or .dds file. {face} in it makes six, and {name} one for each sky
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The layout [default: what OUT implies, or else the sky's own]
    #[arg(long, value_name = "LAYOUT", value_parser = args::choice::<Layout>())]
    to: Option<Layout>,
    /// The face edge, or the width of an equirect or octahedral map [default: keep the detail]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    size: Option<u32>,
    /// Write what an engine loads, facing forward, and print how to use it
    #[arg(long = "for", value_name = "ENGINE", value_parser = args::choice::<Engine>())]
    engine: Option<Engine>,
    /// How texels are stored [default: the format's closest to the sky's]
    #[arg(long, value_parser = args::choice::<TexelCoding>())]
    pixels: Option<TexelCoding>,
    /// JPEG quality [default: 90, or 80 with a gain map]
    #[arg(long, value_name = "1-100", value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: Option<u8>,
    /// Supercompress a KTX2 file
    #[arg(long)]
    zstd: bool,
    /// How HDR is brought into an integer format
    #[arg(long, value_name = "CURVE", default_value_t, value_parser = args::choice::<ToneCurve>())]
    tone_curve: ToneCurve,
    #[command(flatten)]
    sky: SkyArgs,
    #[command(flatten)]
    adjust: AdjustArgs,
}

impl Convert {
    pub fn run(mut self) -> Result<ExitCode> {
        self.adjust.place_sun(&mut self.sky)?;
        let quality =
            self.quality.unwrap_or(self.pixels.unwrap_or(TexelCoding::Eight).usual_quality());
        let conversion = Conversion {
            to: self.to,
            size: self.size.map(|size| size as usize),
            engine: self.engine,
            tone: Tone { exposure_ev: 0.0, curve: self.tone_curve },
            write: WriteOptions { pixels: self.pixels, quality, zstd: self.zstd },
            ..Conversion::default()
        };
        let adjustments = self.adjust.adjustments();
        let files = |output: &Path| Ok(conversion.plan(output)?.paths().to_vec());
        let outcome = Batch::writing(&self.sky, &self.output, files)?.run(|member, progress| {
            let (plan, mut source) =
                (conversion.plan(&member.output(&self.output))?, member.source.clone());
            if let Some(builtin) = source.builtin.filter(|builtin| builtin.is_painted()) {
                source.painting.canvas = canvas_for(builtin, &plan, conversion.size)?;
            }
            let Loaded { sky, report } = progress.load_for(&source, &adjustments)?;
            let Choices { layout, size, .. } = plan.choices(&sky, report.layout)?;
            let sky = sky.with_detail_for(layout.projection(), size);
            let adjusted = progress.adjust(sky, &report, &adjustments)?;
            let outputs = Outputs::protecting(&report.files);
            let usage = engines::for_plan(&plan, &adjusted.sky);
            let notes = plan.run_with(adjusted, report.layout, outputs, &progress.listener())?;
            progress.notes(notes.iter().map(conversion_note));
            Ok(usage)
        })?;
        for usage in outcome.done().flatten() {
            super::terminal::print_result(usage)?;
        }
        Ok(outcome.finish(&[(outcome.done().count(), "converted")]))
    }
}

/// The output's own grid and depth. Where nothing says otherwise, a painted sky is a panorama.
fn canvas_for(builtin: Builtin, plan: &Plan, size: Option<usize>) -> Result<Canvas> {
    let sample = builtin.load(&Recipe { canvas: Canvas::cube(24), ..Recipe::default() })?.sky;
    let Choices { layout, coding, .. } = plan.choices(&sample, Layout::Equirect)?;
    let projection = layout.projection();
    let usual_width = match projection {
        Projection::Cube => Canvas::USUAL_FACE_SIZE,
        Projection::Equirect => 4 * Canvas::USUAL_FACE_SIZE,
        Projection::Octahedral => 2 * Canvas::USUAL_FACE_SIZE,
    };
    let is_deep = matches!(
        coding,
        TexelCoding::Sixteen | TexelCoding::Half | TexelCoding::Float | TexelCoding::Rgb9e5
    );
    Ok(Canvas { projection, width: size.unwrap_or(usual_width), is_8_bit: !is_deep })
}
