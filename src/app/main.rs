//! The `welkin` program: its commands and its window. It uses only what the library makes public.

mod advice;
mod args;
mod builtin;
mod cli;
mod jobs;
mod memory;
mod model;
mod still_life;
#[cfg(feature = "viewer")]
mod viewer;

fn main() -> std::process::ExitCode {
    // Where this is unset, as in containers, Mesa's probe for Wayland prints a line that starts
    // with "error:" on a run that succeeds. A folder that cannot exist makes it fail in silence.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/dev/null") };
    }
    cli::main()
}
