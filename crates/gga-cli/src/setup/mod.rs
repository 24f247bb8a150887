//! `gga init`, `gga check`, and what editors and shells need.

mod check;
mod init;

use std::path::Path;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a commented scenario for a solver, with parameters drafted from its --help
    Init(init::Arguments),
    /// Try a scenario before spending its budget
    Check(check::Arguments),
    /// Print the JSON Schema of scenario files, for editors
    Schema,
    /// Print a script that completes gga's commands in a shell
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Init(arguments) => init::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Schema => show(gga::setup::SCHEMA),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut crate::Cli::command(), "gga", &mut script);
            show(&String::from_utf8(script)?)
        }
    }
}

fn show(text: &str) -> anyhow::Result<ExitCode> {
    terminal::print(text)?;
    Ok(ExitCode::SUCCESS)
}

/// The line that runs another of gga's commands on a scenario.
fn next_step(command: &str, scenario: &Path) -> String {
    gga::process::shell_line(&["gga", command, &scenario.to_string_lossy()])
}
