//! Advice on reading and writing files.

use std::error::Error;

/// The way out of one error of a chain.
pub fn advise(_: &(dyn Error + 'static)) -> Option<String> {
    None
}
