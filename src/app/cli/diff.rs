//! `welkin diff`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use welkin::adjust::Adjustments;
use welkin::diff::Comparison;
use welkin::io::{FileKind, Loaded, Outputs, SunJson, WriteOptions, encode_picture};

use super::terminal::{self, Progress};
use crate::args::{AdjustArgs, ReadingArgs, SkyArgs};

const EXAMPLES: &str = "\
Examples:
  welkin diff sky.exr sky.ktx2
  welkin diff before/ after/ -o differences.png

It exits 0 whenever it could compare the skies, however much they differ.";

/// Measure how two skies differ, whatever their layouts and sizes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Diff {
    /// The sky to compare with: a file, a folder of faces, or any one face
    #[arg(value_name = "SKY")]
    first: PathBuf,
    /// The sky to judge
    #[arg(value_name = "SKY")]
    second: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also draw the differences as a panorama, from black through blue and red to white
    #[arg(short, long, value_name = "PICTURE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Serialize)]
struct Json {
    psnr: Option<f64>,
    light_ratio: Option<f32>,
    sun_ratio: Option<f32>,
    sun_angle_degrees: Option<f32>,
    suns: [Option<SunJson>; 2],
    worst: Option<Worst>,
    turn: Option<Turn>,
}

#[derive(Serialize)]
struct Worst {
    yaw_degrees: f32,
    pitch_degrees: f32,
    levels: f32,
}

#[derive(Serialize)]
struct Turn {
    rotate: [f32; 3],
    mirror: bool,
    options: String,
}

impl Diff {
    pub fn run(self) -> Result<()> {
        let kind = self.output.as_deref().map(FileKind::for_output).transpose()?;
        let progress = Progress::new();
        let [first, second] = self.load(&progress)?;
        let comparison = Comparison::new(&first.sky, &second.sky, &progress.listener())?;
        if let Some((path, kind)) = self.output.clone().zip(kind) {
            let bytes = encode_picture(&comparison.picture()?, kind, WriteOptions::default())?;
            Outputs::protecting(&[first.report.files, second.report.files].concat())
                .write(&[(path, bytes)])?;
        }
        drop(progress);
        let json = Json::new(&comparison);
        let text = if self.json {
            serde_json::to_string_pretty(&json)?
        } else {
            as_text(&comparison, &json)
        };
        Ok(terminal::print(&text)?)
    }

    /// Options that name a layout are for the sky that cannot be read without them. If both can,
    /// they are for the second, and also for the first if it looks just the same.
    fn load(&self, progress: &Progress) -> Result<[Loaded; 2]> {
        let paths = [&self.first, &self.second];
        let source = |path: &PathBuf, options| SkyArgs {
            paths: vec![path.clone()],
            options,
            ..SkyArgs::default()
        };
        let plain = ReadingArgs { from: None, coverage: None, order: None, ..self.reading };
        let mut options = [self.reading; 2];
        if plain != self.reading {
            let looks = paths.map(|path| {
                source(path, plain)
                    .load()
                    .map(|sky| (sky.report.layout, sky.report.origin.size))
                    .ok()
            });
            match looks {
                [None, Some(_)] => options[1] = plain,
                [first, second] if first != second => options[0] = plain,
                _ => {}
            }
            if let Some(index) = options.iter().position(|options| *options == plain) {
                let (unforced, forced) = (paths[index].display(), paths[1 - index].display());
                progress.notes([format!(
                    "{forced} is read as the options say, and {unforced} as it looks"
                )]);
            }
        }
        let load = |index: usize| {
            let progress = progress.for_one_of_many(paths[index].display().to_string());
            progress.load(&source(paths[index], options[index]))
        };
        let (first, second) = rayon::join(|| load(0), || load(1));
        Ok([first?, second?])
    }
}

impl Json {
    fn new(comparison: &Comparison) -> Self {
        let turn = comparison.turn.map(|turn| {
            let adjustments =
                Adjustments { rotate: turn.rotate, mirror: turn.mirror, ..Adjustments::default() };
            Turn {
                rotate: [turn.rotate.yaw_deg, turn.rotate.pitch_deg, turn.rotate.roll_deg],
                mirror: turn.mirror,
                options: AdjustArgs::to_shell(&adjustments).join(" "),
            }
        });
        Self {
            psnr: comparison.psnr_db,
            light_ratio: comparison.light_ratio,
            sun_ratio: comparison.sun_ratio(),
            sun_angle_degrees: comparison.sun_angle_deg(),
            suns: comparison.suns.map(|sun| sun.map(Into::into)),
            worst: comparison.worst.map(|worst| Worst {
                yaw_degrees: worst.heading.yaw_deg,
                pitch_degrees: worst.heading.pitch_deg,
                levels: worst.levels,
            }),
            turn,
        }
    }
}

fn as_text(comparison: &Comparison, json: &Json) -> String {
    let sun = match (comparison.suns, json.sun_ratio.zip(json.sun_angle_degrees)) {
        (_, Some((ratio, angle))) => {
            format!("the second's is {ratio:.3} times as strong, and {angle:.2}° away")
        }
        ([Some(_), _], None) => "only the first has one".into(),
        ([_, Some(_)], None) => "only the second has one".into(),
        ([None, None], None) => "neither has one".into(),
    };
    let mut rows = vec![
        ("psnr", json.psnr.map_or("the skies are equal".into(), |psnr| format!("{psnr:.1} dB"))),
        (
            "light",
            json.light_ratio.map_or("the first is black".into(), |ratio| {
                format!("the second has {ratio:.4} times as much")
            }),
        ),
        ("sun", sun),
    ];
    if let Some(Worst { yaw_degrees, pitch_degrees, levels }) = json.worst {
        rows.push(("worst", format!("at yaw {yaw_degrees:.0}°, pitch {pitch_degrees:.0}°; texels differ by up to {levels:.1} levels of 255")));
    }
    if let Some(Turn { rotate, mirror, options }) = &json.turn {
        let how = match (*rotate != [0.0; 3], mirror) {
            (true, true) => "turned and mirrored",
            (true, false) => "turned",
            (false, _) => "mirrored",
        };
        rows.push(("turn", format!("the second is the first {how}, as by {options}")));
    }
    terminal::table(rows)
}
