//! The `gga` command: arguments in, progress and results out.

mod demo;
mod evidence;
mod files;
mod online;
mod options;
mod progress;
mod report;
mod saps;
mod setup;
mod summary;
mod terminal;
mod tune;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Finds the parameters that make a solver fastest or best.
#[derive(Parser)]
#[command(name = "gga", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Tune the built-in SAPS solver on generated instances
    Demo(demo::Arguments),
    /// Tune a solver; the same command again resumes
    Tune(tune::Arguments),
    #[command(flatten)]
    Online(online::Command),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Evidence(evidence::Command),
    #[command(flatten)]
    Report(report::Command),
    #[command(flatten)]
    Files(files::Command),
    /// The demo's solver
    #[command(hide = true)]
    Saps(saps::Arguments),
}

fn main() -> ExitCode {
    if let Some(code) = gga::process::supervise_if_asked() {
        return code;
    }
    let command = Cli::parse().command;
    terminal::start_logging();
    let done = match command {
        Command::Demo(arguments) => demo::run(arguments),
        Command::Tune(arguments) => tune::run(arguments),
        Command::Online(command) => online::run(command),
        Command::Files(command) => files::run(command),
        Command::Setup(command) => setup::run(command),
        Command::Evidence(command) => evidence::run(command),
        Command::Report(command) => report::run(command),
        Command::Saps(arguments) => saps::run(arguments),
    };
    done.unwrap_or_else(|error| {
        tracing::error!("{error:#}");
        ExitCode::from(if is_bad_input(&error) { terminal::BAD_INPUT } else { 1 })
    })
}

fn is_bad_input(error: &anyhow::Error) -> bool {
    error.is::<gga::scenario::ScenarioError>()
        || error.is::<gga::process::AllocationError>()
        || error.is::<options::Misuse>()
        || error.downcast_ref().is_some_and(gga::Error::is_bad_input)
        || error.downcast_ref().is_some_and(gga::online::Error::is_bad_input)
        || error.downcast_ref().is_some_and(gga::setup::SetupError::is_bad_input)
}
