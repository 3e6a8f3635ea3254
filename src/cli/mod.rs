//! The `rockfall` command, a file for each subcommand.

mod bench;
mod console;
mod failure;
mod inputs;
mod inspect;
mod interrupt;
mod non_finite;
mod options;
mod render;
mod report;
mod run;
mod substeps;
mod verify;
#[cfg(feature = "viewer")]
mod view;

use std::{ffi::OsString, process::ExitCode};

use clap::{CommandFactory, Parser};

/// Simulates rigid bodies, particles and crowds on the GPU, or on the CPU where there is none.
#[derive(Parser)]
#[command(name = "rockfall", version, after_help = "Try: rockfall run quarry")]
enum Command {
    /// Simulate a scene, and write its frames and events
    Run(run::Run),
    /// Compare the CPU backend with the GPU, stage by stage; exit 1 if they differ
    Verify(verify::Verify),
    /// Time a scene's steps
    Bench(bench::Bench),
    /// Check and time this machine's GPU, and print Markdown to paste; exit 1 if a check fails
    Report(report::Report),
    /// Show a scene in a window
    #[cfg(feature = "viewer")]
    View(view::View),
    /// Draw a scene to a PNG, GIF or MP4 file, with no window
    Render(render::Render),
    /// Check a scene for mistakes without running it
    Check(options::SceneOptions),
    /// List the built-in scenes
    List,
    /// Show the version and the GPU adapters
    Info,
    /// Print a script that completes commands and options in a shell
    Completions {
        /// The shell that will run it
        shell: clap_complete::Shell,
    },
}

/// Runs the process's command line.
#[doc(hidden)]
pub fn command_line() -> ExitCode {
    command_line_with(std::env::args_os()).into()
}

/// Runs a command line, whose first word is the program's name, and returns its exit code. It may end the process.
#[doc(hidden)]
pub fn command_line_with(words: impl IntoIterator<Item = OsString>) -> u8 {
    crate::Gpu::silence_caught_panics();
    let outcome = match Command::parse_from(words) {
        Command::Run(run) => run.execute(),
        Command::Verify(verify) => verify.execute(),
        Command::Bench(bench) => bench.execute(),
        Command::Report(report) => report.execute(),
        #[cfg(feature = "viewer")]
        Command::View(view) => view.execute(),
        Command::Render(render) => render.execute(),
        Command::Check(scene) => inspect::check(&scene),
        Command::List => inspect::list(),
        Command::Info => inspect::info(),
        Command::Completions { shell } => inspect::completions(shell, Command::command()),
    };
    outcome.map_or_else(failure::Failure::report, |()| 0)
}
