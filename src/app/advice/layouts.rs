//! Advice on layouts and sets of faces.

use std::error::Error;

use welkin::io::{LoadError, Note, Problem, Report, SetError};
use welkin::sky::{Appearance, Layout, LayoutError, LayoutNote, Reading, Setting};

use crate::args::reading_option;

/// The way out of one error of a chain.
pub fn advise(error: &(dyn Error + 'static)) -> Option<String> {
    Some(match &error.downcast_ref::<LoadError>()?.problem {
        Problem::Layout(LayoutError::Uncertain { appearance, readings, .. }) => {
            let options =
                readings.iter().map(|&reading| reading_option(reading)).collect::<Vec<_>>();
            match appearance {
                Appearance::Photograph | Appearance::Shapeless => {
                    format!("if it is a sky after all, {} forces it", options.join(" or "))
                }
                _ => format!("likeliest first, it may be {}", ranked(readings)),
            }
        }
        Problem::Layout(LayoutError::Inapplicable { setting, .. }) => match setting {
            Setting::Layout(layout) => format!("leave out --from {layout}"),
            Setting::Order => "leave out --order".into(),
            Setting::Span => "leave out --coverage".into(),
            Setting::Latitudes => "give --coverage the lens's angle alone".into(),
        },
        Problem::Set(SetError::NoSet) => "name one sky file, or six faces".into(),
        Problem::Set(SetError::Several(_)) => "name any one face of the set that you want".into(),
        Problem::Set(SetError::Unequal(_)) => "--fit-faces stretches them to the largest".into(),
        _ => return None,
    })
}

fn ranked(readings: &[Reading]) -> String {
    let each = readings.iter().map(|&reading| format!("{reading} ({})", reading_option(reading)));
    each.collect::<Vec<_>>().join(", or ")
}

/// A report's notes, each with the option that deals with it.
pub fn notes(report: &Report) -> Vec<String> {
    report.notes().iter().map(note).collect()
}

pub fn note(note: &Note) -> String {
    let advice = match note {
        Note::File(note) => return super::files::read_note(note),
        Note::Convention { .. } => "--as-is reads them otherwise".into(),
        Note::Repaired(_) => "--as-is keeps them as stored".into(),
        Note::WrittenFor(_) => "--as-is shows it as stored".into(),
        Note::RepairOffered { repair, .. } => format!("--order {repair} mends that"),
        Note::UpIsAGuess(other) => format!("--order {other} gives the other reading"),
        Note::Undecided(engines) => {
            let options = engines.iter().map(|&engine| reading_option(Reading::Engine(engine)));
            format!("{} reads them so", options.collect::<Vec<_>>().join(" or "))
        }
        Note::Layout(LayoutNote::Stretched(Layout::Equirect)) => {
            "--coverage places a partial panorama, and --from cylinder a phone's sweep".into()
        }
        Note::Layout(LayoutNote::LensAngle(_)) => "--coverage gives another".into(),
        Note::Layout(LayoutNote::OpenEnds) => "--coverage gives its width in degrees".into(),
        Note::Layout(LayoutNote::Doubtful(readings)) => format!("it may be {}", ranked(readings)),
        _ => return note.to_string(),
    };
    format!("{note} ({advice})")
}
