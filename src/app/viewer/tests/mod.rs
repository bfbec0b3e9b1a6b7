//! The viewer with no window: event sequences replayed through the state, and through the panel.

mod adjusting;
mod drawing;
mod harness;
mod panel;
mod skies;
mod steering;

use clap::Parser;

use super::session::Waker;
use super::workspace::Workspace;
use crate::args::{SkyArgs, ViewArgs};

/// A workspace as `welkin ARGUMENTS` would start it.
pub fn workspace_for(arguments: &str, waker: &Waker) -> Workspace {
    #[derive(Parser)]
    #[command(no_binary_name = true)]
    struct Arguments {
        #[command(flatten)]
        sky: SkyArgs,
        #[command(flatten)]
        view: ViewArgs,
    }
    let Arguments { sky, view } = Arguments::parse_from(shlex::split(arguments).unwrap());
    Workspace::new(sky, &view, waker, |_| {})
}
