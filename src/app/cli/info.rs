//! `welkin info`.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::terminal::{self, Progress};
use crate::args::SkyArgs;
use welkin::Named;
use welkin::color::luminance;
use welkin::io::{Loaded, SunJson};
use welkin::sky::{Brightness, Sun};

/// Say what a sky is, and why it was read that way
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
}

impl Info {
    pub fn run(self) -> Result<()> {
        let loaded = Progress::new().load(&self.sky)?;
        let brightness = loaded.sky.brightness();
        let text = if self.json {
            format!("{:#}", as_json(&loaded, brightness))
        } else {
            as_text(&loaded, brightness)
        };
        Ok(terminal::print(&text)?)
    }
}

fn as_text(Loaded { sky, report }: &Loaded, Brightness { peak, mean }: Brightness) -> String {
    let ([width, height], origin) = (report.origin.size, &report.origin);
    let rows = [
        ("sky", report.name.clone()),
        ("layout", format!("{}, because {}", report.layout, report.reason)),
        ("size", format!("{width} by {height}, for faces of {}", sky.face_size())),
        ("pixels", format!("{} in {}", origin.pixel_format, origin.file_format)),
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
                luminance(mean),
                mean.x,
                mean.y,
                mean.z
            ),
        ),
        ("sun", Sun::find(sky).map_or("none".into(), describe_sun)),
    ];
    terminal::table(rows)
}

fn describe_sun(sun: Sun) -> String {
    let (heading, strength, percent) = (sun.heading(), sun.strength(), 100.0 * sun.share);
    format!(
        "at yaw {:.1}°, pitch {:.1}°, with a strength of {strength:.4} ({percent:.0}% of the light)",
        heading.yaw_deg, heading.pitch_deg
    )
}

fn as_json(Loaded { sky, report }: &Loaded, Brightness { peak, mean }: Brightness) -> Value {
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
        "face_size": sky.face_size(),
        "levels": sky.levels().len().max(1),
        "hdr": sky.is_hdr(),
        "file_format": report.origin.file_format.name(),
        "pixel_format": report.origin.pixel_format,
        "encoding": report.origin.encoding,
        "peak": peak,
        "mean": luminance(mean),
        "mean_rgb": mean.to_array(),
        "sun": Sun::find(sky).map(SunJson::from),
        "invalid_texels": invalid,
        "missing_face": report.missing.map(Named::name),
        "coverage": coverage,
        "order": (!sky.levels().is_empty()).then(|| report.applied.to_string()),
        "notes": crate::advice::layouts::notes(report),
    })
}
