//! `welkin info`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::batch::Batch;
use super::terminal;
use crate::args::{AdjustArgs, SkyArgs};
use welkin::adjust::Adjustments;
use welkin::color::luminance;
use welkin::io::{FileKind, Loaded, Report, SunJson};
use welkin::sky::{Brightness, Projection, Sun};
use welkin::{Named, Sky};

/// Say what each sky is, and why it was read that way
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  welkin info sky.exr --json",
    mut_arg("paths", super::needs_sky)
)]
pub struct Info {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sky: SkyArgs,
    #[command(flatten)]
    adjust: AdjustArgs,
}

impl Info {
    pub fn run(mut self) -> Result<ExitCode> {
        self.adjust.place_sun(&mut self.sky)?;
        let adjustments = self.adjust.adjustments();
        let outcome = Batch::reading(&self.sky).run(|member, progress| {
            let Loaded { mut sky, report } = progress.load_for(&member.source, &adjustments)?;
            let face_size = sky.natural_width(Projection::Cube);
            if adjustments != Adjustments::default() {
                sky = progress
                    .adjust(sky.as_held(), &report, &adjustments)?
                    .to_sky(&progress.listener())?;
            }
            let facts = Facts {
                face_size,
                brightness: sky.brightness(),
                sun: Sun::find(&sky),
                sky,
                report,
            };
            Ok((as_text(&facts), as_json(&facts)))
        })?;
        let texts: Vec<&str> = outcome.done().map(|(text, _)| text.as_str()).collect();
        terminal::print_result(&if self.json {
            outcome.to_json(|(_, json)| json.clone())
        } else {
            texts.join("\n\n")
        })?;
        Ok(outcome.finish(&[(texts.len(), "read")]))
    }
}

struct Facts {
    sky: Sky,
    report: Report,
    face_size: usize,
    brightness: Brightness,
    sun: Option<Sun>,
}

fn as_text(
    Facts { sky, report, face_size, brightness: Brightness { peak, mean }, sun }: &Facts,
) -> String {
    let ([width, height], origin) = (report.origin.size, &report.origin);
    let rows = [
        ("sky", report.name.clone()),
        ("layout", format!("{}, because {}", report.layout, report.reason)),
        ("size", format!("{width} by {height}, for faces of {face_size}")),
        (
            "pixels",
            origin.pixel_format.clone()
                + &file_kind(report).map_or(String::new(), |kind| format!(" in {kind}")),
        ),
        ("levels", sky.levels().len().max(1).to_string()),
        (
            "colour",
            format!("{}; {}", origin.encoding, if sky.is_hdr() { "HDR" } else { "not HDR" }),
        ),
        ("peak", peak.to_string()),
        (
            "mean",
            format!(
                "{:.4} (red {:.4}, green {:.4}, blue {:.4}, in linear light)",
                luminance(*mean),
                mean.x,
                mean.y,
                mean.z
            ),
        ),
        ("sun", sun.map_or("none".into(), describe_sun)),
    ];
    terminal::table(rows)
}

/// A built-in sky has no file.
fn file_kind(report: &Report) -> Option<FileKind> {
    (!report.files.is_empty()).then_some(report.origin.file_format)
}

fn describe_sun(sun: Sun) -> String {
    let (heading, strength, percent) = (sun.heading(), sun.strength(), 100.0 * sun.share);
    format!(
        "at yaw {:.1}°, pitch {:.1}°, with a strength of {strength:.4} ({percent:.0}% of the light)",
        heading.yaw_deg, heading.pitch_deg
    )
}

fn as_json(
    Facts { sky, report, face_size, brightness: Brightness { peak, mean }, sun }: &Facts,
) -> Value {
    let invalid: Map<_, _> = report
        .invalid
        .kinds()
        .into_iter()
        .map(|(kind, flaws)| (kind.to_lowercase(), flaws.count.into()))
        .collect();
    let coverage = report.coverage.map(|part| {
        json!({ "width_degrees": part.width_deg, "height_degrees": part.height_deg, "yaw_degrees": part.yaw_deg, "pitch_degrees": part.pitch_deg })
    });
    json!({
        "name": report.name,
        "files": report.files.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        "layout": report.layout.name(),
        "reason": report.reason,
        "width": report.origin.size[0],
        "height": report.origin.size[1],
        "face_size": face_size,
        "levels": sky.levels().len().max(1),
        "hdr": sky.is_hdr(),
        "file_format": file_kind(report).map(Named::name),
        "pixel_format": report.origin.pixel_format,
        "encoding": report.origin.encoding,
        "peak": peak,
        "mean": luminance(*mean),
        "mean_rgb": mean.to_array(),
        "sun": sun.map(SunJson::from),
        "invalid_texels": invalid,
        "missing_face": report.missing.map(Named::name),
        "coverage": coverage,
        "order": (!sky.levels().is_empty()).then(|| report.applied.to_string()),
        "notes": crate::advice::layouts::notes(report),
    })
}
