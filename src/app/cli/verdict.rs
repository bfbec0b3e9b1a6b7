//! What `check` says of one sky, as text and as JSON.

use serde::Serialize;
use welkin::Named;
use welkin::cube::Face;
use welkin::io::{Examined, LoadError, Loaded, examine};
use welkin::sky::{Finding, FindingKind, Join, Severity};

use super::mends::mend;
use crate::args::{SkyArgs, choice};

/// The most texels that a finding lists.
const MOST_TEXELS: usize = 16;

/// Which findings fail a sky.
#[derive(Clone, Debug, clap::Args)]
pub struct Rules {
    /// Let one kind of finding pass. Give it again for another
    #[arg(long, value_name = "KIND", value_parser = choice::<FindingKind>(), value_delimiter = ',')]
    allow: Vec<FindingKind>,
    /// Fail on warnings as well as errors
    #[arg(long)]
    strict: bool,
}

#[derive(Debug, Serialize)]
pub struct Verdict {
    pub name: String,
    /// `None` if the sky is too broken to open.
    layout: Option<&'static str>,
    /// Whether it passes.
    pub sound: bool,
    edges: Vec<EdgeRow>,
    order: Option<String>,
    findings: Vec<FindingRow>,
}

#[derive(Debug, Serialize)]
struct EdgeRow {
    edge: String,
    step: f32,
    texture: f32,
    severity: f32,
    joins: bool,
}

#[derive(Debug, Serialize)]
struct FindingRow {
    kind: &'static str,
    severity: String,
    allowed: bool,
    count: u64,
    #[serde(rename = "where")]
    places: Vec<String>,
    message: String,
    mend: String,
}

impl Verdict {
    pub fn of(source: &SkyArgs, rules: &Rules) -> Result<Self, LoadError> {
        let Examined { name, loaded, examination } = if source.paths.is_empty() {
            source.load()?.examined()
        } else {
            examine(&source.paths, &source.options.load_options(), &Default::default())?
        };
        let is_allowed = |finding: &Finding| rules.allow.contains(&finding.kind());
        let fails = |finding: &Finding| {
            !is_allowed(finding) && (rules.strict || finding.severity() == Severity::Error)
        };
        let row = |finding: &Finding| {
            let places = places(finding, loaded.as_ref());
            FindingRow {
                kind: finding.kind().name(),
                severity: finding.severity().to_string(),
                allowed: is_allowed(finding),
                count: finding.flaws().map_or(places.len() as u64, |flaws| flaws.count),
                message: message(finding, &places, loaded.as_ref()),
                mend: mend(finding, source, loaded.as_ref()),
                places,
            }
        };
        let edge = |join: &Join| EdgeRow {
            edge: join.place.to_string(),
            step: join.seam.step,
            texture: join.seam.texture,
            severity: join.seam.severity(),
            joins: join.is_sound(),
        };
        let order = examination.findings.iter().find_map(|finding| match finding {
            Finding::Arrangement { repair, .. } => Some(repair.to_string()),
            _ => None,
        });
        Ok(Self {
            name,
            layout: loaded.as_ref().map(|loaded| loaded.report.layout.name()),
            sound: !examination.findings.iter().any(fails),
            edges: examination.joins.iter().map(edge).collect(),
            order,
            findings: examination.findings.iter().map(row).collect(),
        })
    }

    /// A table of the edges, and then the findings.
    pub fn in_full(&self) -> String {
        let mut lines = Vec::new();
        if !self.edges.is_empty() {
            lines.push("edge      step  texture  (in 8-bit levels)".into());
            for EdgeRow { edge, step, texture, joins, .. } in &self.edges {
                lines.push(format!(
                    "{edge:7}{step:7.1}{texture:9.1}  {}",
                    if *joins { "joins" } else { "BROKEN" }
                ));
            }
            lines.push(String::new());
        }
        lines.push(self.in_brief());
        lines.join("\n")
    }

    /// The findings, and a last line that names the sky.
    fn in_brief(&self) -> String {
        let label = |row: &FindingRow| {
            if row.allowed { "allowed".to_owned() } else { row.severity.clone() }
        };
        let mut lines: Vec<String> = self
            .findings
            .iter()
            .map(|row| {
                format!("{} ({}): {}\n  mend: {}", label(row), row.kind, row.message, row.mend)
            })
            .collect();
        let counted =
            |what: &str| match self.findings.iter().filter(|row| label(row) == what).count() {
                0 => None,
                1 => Some(format!("1 {what}")),
                count => Some(format!("{count} {what}s")),
            };
        let counts: Vec<String> = ["error", "warning"].into_iter().filter_map(counted).collect();
        lines.push(match (self.sound, counts.join(" and ")) {
            (true, none) if none.is_empty() => format!("{} is sound", self.name),
            (true, counts) => format!("{} is sound, with {counts}", self.name),
            (false, counts) => format!("{} has {counts}", self.name),
        });
        lines.join("\n")
    }

    /// For one sky of many: the verdict, with the findings indented under it.
    pub fn in_list(&self) -> String {
        let brief = self.in_brief();
        let Some((findings, verdict)) = brief.rsplit_once('\n') else { return brief };
        format!("{verdict}\n  {}", findings.replace('\n', "\n  "))
    }
}

fn places(finding: &Finding, loaded: Option<&Loaded>) -> Vec<String> {
    if let Some(flaws) = finding.flaws() {
        let is_cube = loaded.is_some_and(|loaded| !loaded.sky.levels().is_empty());
        let face = |picture: usize| {
            if is_cube { format!("{} ", Face::ALL[picture]) } else { String::new() }
        };
        let texels = flaws.places.iter().take(MOST_TEXELS);
        return texels.map(|at| format!("{}({}, {})", face(at.picture), at.x, at.y)).collect();
    }
    match finding {
        Finding::Arrangement { places, .. } | Finding::Seam(places) => {
            places.iter().map(ToString::to_string).collect()
        }
        Finding::MissingFaces(faces) => faces.iter().map(Face::to_string).collect(),
        Finding::FaceSize(sizes) => vec![sizes.clone()],
        Finding::LevelSize(level) => vec![format!("level {level}")],
        _ => vec!["level 0".into()],
    }
}

fn message(finding: &Finding, places: &[String], loaded: Option<&Loaded>) -> String {
    match (finding, loaded) {
        (Finding::Arrangement { repair, .. }, Some(loaded)) => {
            format!("{finding}; they do with {}", loaded.report.describe(repair))
        }
        _ if finding.flaws().is_some() => {
            format!(
                "{finding}, first at {}",
                places.first().map_or("a smaller mip level", String::as_str)
            )
        }
        _ => finding.to_string(),
    }
}
