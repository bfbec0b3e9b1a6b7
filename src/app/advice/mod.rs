//! The library's errors and notes in the user's terms, with the options that deal with them.

pub mod adjusting;
pub mod engines;
pub mod files;
pub mod gpu;
pub mod layouts;

use std::error::Error;

/// An error with its causes, and the way out where there is one.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let chain = || std::iter::successors(Some(error), |&error| error.source());
    let mut text = chain().map(ToString::to_string).collect::<Vec<_>>().join(": ");
    for advise in [adjusting::advise, files::advise, layouts::advise, gpu::advise] {
        if let Some(advice) = chain().find_map(advise) {
            text = format!("{text}; {advice}");
        }
    }
    text
}

/// Joins items for a message: `a, b, c`.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
