//! Results go to standard output; notes, progress and errors to standard error.

use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::args::SkyArgs;
use crate::{advice, jobs};
use welkin::Sky;
use welkin::adjust::{Adjusted, Adjustments};
use welkin::io::{LoadError, Loaded, Note, Report};

pub fn print(result: &str) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{}", printable(result))
}

/// Prints a result whose exit status stands even if nobody reads to the end.
pub fn print_result(result: &str) -> std::io::Result<()> {
    match print(result) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Rows of a short name and its value.
pub fn table(rows: impl IntoIterator<Item = (&'static str, String)>) -> String {
    rows.into_iter().map(|(name, value)| format!("{name:8}{value}")).collect::<Vec<_>>().join("\n")
}

pub fn say(kind: &str, message: &str) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(std::io::stderr(), "{kind}: {}", printable(message));
}

/// File names may hold escape sequences, which must not reach a terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// A codec that panics on a damaged file becomes an error that names the file, and needs no report.
pub fn hide_caught_panics() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !welkin::io::is_decoding() {
            report(panic);
        }
    }));
}

/// What a job is doing. It shows only on a terminal, and goes when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    /// Set for one sky of many. Its notes then name it.
    sky: Option<String>,
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        bar.set_style(style("{spinner} {msg} {elapsed}"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar, sky: None }
    }

    pub fn for_one_of_many(&self, sky: String) -> Self {
        Self { bar: self.bar.clone(), sky: Some(sky) }
    }

    pub fn step(&self, doing: &'static str) {
        self.bar.set_message(doing);
    }

    /// Turns the spinner into a bar that counts things, such as frames.
    pub fn count(&self, thing: &str, count: u64) {
        self.bar.set_length(count);
        self.bar
            .set_style(style(&format!("{{wide_bar}} {thing} {{pos}} of {{len}}, {{eta}} left")));
    }

    pub fn one_done(&self) {
        self.bar.inc(1);
    }

    pub fn say(&self, kind: &str, message: &str) {
        let unnamed = self.sky.as_ref().filter(|sky| !message.starts_with(*sky));
        let prefix = unnamed.map_or(String::new(), |sky| format!("{sky}: "));
        self.bar.suspend(|| say(kind, &(prefix + message)));
    }

    pub fn notes(&self, notes: impl IntoIterator<Item = String>) {
        notes.into_iter().for_each(|note| self.say("note", &note));
    }

    /// Shows what the library reports.
    pub fn listener(&self) -> welkin::Progress {
        let bar = self.bar.clone();
        welkin::Progress::new(move |stage, share| {
            bar.set_message(format!("{stage} {:.0}%", 100.0 * share))
        })
    }

    /// Opens a sky and adjusts it.
    pub fn load_adjusted(
        &self,
        sky: &SkyArgs,
        adjustments: &Adjustments,
    ) -> anyhow::Result<(Adjusted, Report)> {
        let Loaded { sky, report } = self.load_for(sky, adjustments)?;
        Ok((self.adjust(sky, &report, adjustments)?, report))
    }

    /// Adjusts a sky, and says which adjustments changed nothing.
    pub fn adjust(
        &self,
        sky: Sky,
        report: &Report,
        adjustments: &Adjustments,
    ) -> anyhow::Result<Adjusted> {
        let adjusted = jobs::adjust(sky, report, adjustments, &self.listener())?;
        self.notes(advice::adjusting::notes(&adjusted));
        Ok(adjusted)
    }

    /// Opens a sky, and passes on what the user should know of it.
    pub fn load(&self, sky: &SkyArgs) -> Result<Loaded, LoadError> {
        self.load_for(sky, &Adjustments::default())
    }

    /// Like [`Progress::load`], but it says nothing of gaps that `adjustments` will fill.
    pub fn load_for(&self, sky: &SkyArgs, adjustments: &Adjustments) -> Result<Loaded, LoadError> {
        self.step("reading");
        let loaded = sky.load_with(&self.listener())?;
        let is_filled = |note: &Note| {
            adjustments.fill.is_some() && matches!(note, Note::Partial(_) | Note::MissingFace(_))
        };
        self.notes(
            loaded.report.notes().iter().filter(|note| !is_filled(note)).map(advice::layouts::note),
        );
        Ok(loaded)
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are fixed")
}
