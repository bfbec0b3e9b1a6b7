//! `welkin check`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::findings::{Examination, Finding};
use super::terminal::{self, Progress};
use crate::args::SkyArgs;
use welkin::Named;

/// Judge a sky as it is stored. Exits 3 if it has faults
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  welkin check assets/sky/ --json",
    mut_arg("paths", super::needs_sky)
)]
pub struct Check {
    /// Print JSON, with the figures
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sky: SkyArgs,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let progress = Progress::new();
        progress.step("checking");
        let examination = Examination::of(&self.sky)?;
        drop(progress);
        let status = ExitCode::from(if examination.findings.is_empty() { 0 } else { 3 });
        let text =
            if self.json { format!("{:#}", as_json(&examination)) } else { as_text(&examination) };
        match terminal::print(&text) {
            // The verdict stands even if nobody reads to the end.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(status),
        }
    }
}

fn as_text(Examination { name, seams, findings, .. }: &Examination) -> String {
    let mut lines = Vec::new();
    if !seams.is_empty() {
        lines.push("edge      step  texture  (in 8-bit levels)".into());
        lines.extend(seams.iter().map(|(place, seam)| {
            format!(
                "{place:7}{:7.1}{:9.1}  {}",
                seam.step,
                seam.texture,
                if seam.joins() { "joins" } else { "BROKEN" }
            )
        }));
        lines.push(String::new());
    }
    lines.extend(
        findings
            .iter()
            .map(|Finding { message, mend, .. }| format!("fault: {message}\n mend: {mend}")),
    );
    lines.push(match findings.len() {
        0 => format!("{name} is sound"),
        1 => format!("{name} has 1 fault"),
        count => format!("{name} has {count} faults"),
    });
    lines.join("\n")
}

fn as_json(Examination { name, layout, seams, repair, findings }: &Examination) -> Value {
    let edges = seams.iter().map(|(place, seam)| {
        json!({ "edge": place, "step": seam.step, "texture": seam.texture, "severity": seam.severity(), "joins": seam.joins() })
    });
    let faults = findings.iter().map(|Finding { kind, places, count, message, mend }| {
        json!({ "kind": kind, "count": count, "where": places, "message": message, "mend": mend })
    });
    json!({
        "name": name,
        "layout": layout.map(Named::name),
        "sound": findings.is_empty(),
        "edges": edges.collect::<Vec<_>>(),
        "order": repair.map(|repair| repair.to_string()),
        "findings": faults.collect::<Vec<_>>(),
    })
}
