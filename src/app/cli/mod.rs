//! The `welkin` command: one file for each subcommand.

mod bake;
mod batch;
mod check;
mod convert;
mod diff;
mod info;
mod mends;
mod render;
mod terminal;
mod verdict;
mod workers;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::args::{SkyArgs, Usage, ViewArgs};
use welkin::io::{LoadError, Refusal, SaveError};

const EXAMPLES: &str = "\
Examples:
  welkin                                      fly round the built-in sky; H lists the keys
  welkin skybox/                              open a folder of six faces
  welkin render sky.hdr -o view.png --yaw 90  draw one view, with no window
  welkin convert pano.jpg -o sky_{face}.png   cut a panorama into six faces
  welkin bake sky.hdr -o light/               make image-based lighting
  welkin check skybox/                        exit 3 if the faces do not join

Exit status: 0 done, 1 failed, 2 wrong usage, 3 `check` found faults.";

/// View, repair, convert and bake skies. With no command, it opens a window
#[derive(Parser)]
#[command(name = "welkin", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    sky: SkyArgs,
    #[command(flatten)]
    view: ViewArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    Render(render::Render),
    Info(info::Info),
    Convert(convert::Convert),
    Bake(bake::Bake),
    Check(check::Check),
    Diff(diff::Diff),
    /// Print a script that completes welkin's commands in a shell
    #[command(after_help = "Example:\n  welkin completions zsh > ~/.zfunc/_welkin")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    env_logger::init();
    terminal::hide_caught_panics();
    // Shells give an interrupted command this status. With no handler, it is only less tidy.
    let _ = ctrlc::try_set_handler(|| {
        welkin::io::discard_unfinished_outputs(|| std::process::exit(130))
    });
    if let Some(error) = mistyped_command() {
        error.exit();
    }
    run(Arguments::parse()).unwrap_or_else(|error| {
        // A reader that has seen enough, such as `head`, is no failure.
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        terminal::say("error", &crate::advice::explain(error.as_ref()));
        ExitCode::from(if is_usage(&error) { 2 } else { 1 })
    })
}

fn run(mut arguments: Arguments) -> Result<ExitCode> {
    match arguments.command {
        None => {
            arguments.view.place_sun(&mut arguments.sky)?;
            open_window(arguments.sky, &arguments.view)?;
        }
        Some(Command::Render(command)) => command.run()?,
        Some(Command::Info(command)) => return command.run(),
        Some(Command::Convert(command)) => return command.run(),
        Some(Command::Bake(command)) => return command.run(),
        Some(Command::Diff(command)) => command.run()?,
        Some(Command::Check(command)) => return command.run(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "welkin", &mut script);
            terminal::print(String::from_utf8(script)?.trim_end())?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A first word that names no file, and is nearly a command, was meant as that command.
fn mistyped_command() -> Option<clap::Error> {
    let word =
        std::env::args_os().nth(1).filter(|word| std::fs::symlink_metadata(word).is_err())?;
    if word.to_str()?.contains(['-', '.', '/']) {
        return None;
    }
    // With no SKY to take the word, clap makes its own suggestion.
    let commands = <Command as clap::Subcommand>::augment_subcommands(clap::Command::new("welkin"));
    let error = commands.try_get_matches_from(["welkin".into(), word]).err()?;
    error.get(clap::error::ContextKind::SuggestedSubcommand).is_some().then_some(error)
}

#[cfg(feature = "viewer")]
fn open_window(sky: SkyArgs, view: &ViewArgs) -> Result<()> {
    // A mistyped command or path should not have to wait for a display to be told so.
    if !sky.paths.is_empty() {
        welkin::io::check_paths(&sky.paths)?;
    }
    crate::viewer::run(sky, view, |note| terminal::say("note", note))
}

#[cfg(not(feature = "viewer"))]
fn open_window(_: SkyArgs, _: &ViewArgs) -> Result<()> {
    Err(Usage(
        "this build has no window, as its `viewer` feature is off; `welkin render` draws to a file",
    )
    .into())
}

fn is_usage(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
        || error.is::<batch::Clash>()
        || error.is::<Refusal>()
        || error.downcast_ref::<SaveError>().is_some_and(SaveError::is_usage)
        || error.downcast_ref::<LoadError>().is_some_and(LoadError::is_usage)
}

/// Makes SKY compulsory, for the commands that have no use for a default one.
fn needs_sky(argument: clap::Arg) -> clap::Arg {
    argument.required_unless_present("builtin")
}
