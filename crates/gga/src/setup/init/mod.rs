//! Drafts a scenario from an example of a solver's command, and from its help.

mod candidate;
mod example;
mod help;
mod purpose;
mod range;
mod text;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gga_process::{Ending, Exit, Invocation, Supervisor};
use gga_scenario::Scenario;

use super::SetupError;
use super::runner::Runner;
use candidate::Candidates;
use example::Example;

/// A solver that does not know `--help` may start to solve.
const HELP_TIME: Duration = Duration::from_secs(10);
/// MiniSat and its descendants describe their options only under this one.
const LONGER_HELP: &str = "--help-verb";

/// What to draft a scenario from. Paths are relative to the current directory.
#[derive(Debug, Clone)]
pub struct InitOptions {
    /// The solver's command, best with an instance in it. It may have placeholders.
    pub command: Vec<String>,
    /// A folder, a glob or a list file; by default the files like the one in the command.
    pub instances: Option<String>,
    /// The file to write. It must not exist.
    pub out: PathBuf,
    /// The program that watches over the solver while it prints its help.
    pub supervisor: Supervisor,
}

/// What a written draft holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Drafted {
    /// The folder, glob or list file of the instances, if any were found.
    pub instances: Option<String>,
    /// The parameters that are switched on.
    pub switched_on: Vec<String>,
    /// How many more are written as comments.
    pub switched_off: usize,
    /// How many options are named as unfit for tuning.
    pub left_out: usize,
    /// What the user must still do before it runs. Empty if it runs as it is.
    pub missing: Vec<String>,
}

/// Writes a commented scenario. The solver is run only to print its help.
pub fn init(options: &InitOptions) -> Result<Drafted, SetupError> {
    let out = &options.out;
    if out.symlink_metadata().is_ok() {
        return Err(SetupError::Exists(out.clone()));
    }
    let here = std::env::current_dir()?;
    let example = Example::read(&options.command, options.instances.clone(), &here)?;
    let help = ask_for_help(&example, &options.supervisor)?;
    let candidates = Candidates::among(help::entries(&help), &example);
    let is_here = |folder: &Path| here.join(folder).canonicalize().ok() == here.canonicalize().ok();
    let draft = text::Draft {
        example: &example,
        candidates: &candidates,
        directory: (!out.parent().is_some_and(is_here)).then(|| here.to_string_lossy().into()),
        is_sat_solver: help.contains("DIMACS"),
    };
    let written =
        File::create_new(out).and_then(|mut file| file.write_all(draft.text().as_bytes()));
    written.map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => SetupError::Exists(out.clone()),
        _ => SetupError::Write { path: out.clone(), cause },
    })?;
    Ok(Drafted {
        instances: example.instances.clone(),
        switched_on: candidates.starters.iter().map(|own| own.entry.name.clone()).collect(),
        switched_off: candidates.others.len(),
        left_out: candidates.left_out.len(),
        missing: missing(&example, &candidates, out),
    })
}

fn ask_for_help(example: &Example, supervisor: &Supervisor) -> Result<String, SetupError> {
    let mut runner = Runner::new(supervisor, 1)?;
    let mut ask = |option: &str| {
        let Some(argv) = example.asking(option) else { return Ok(String::new()) };
        let invocation = Invocation { argv, cap: HELP_TIME.as_secs_f64(), ..Invocation::default() };
        let started = Instant::now();
        match runner.listen(invocation, &|| started.elapsed() > HELP_TIME)? {
            Some((Exit { ending: Ending::NotStarted(why), .. }, _)) => {
                Err(SetupError::Command(why))
            }
            heard => Ok(heard.map(|(_, output)| output).unwrap_or_default()),
        }
    };
    let help = ask("--help")?;
    if help.contains(LONGER_HELP) { ask(LONGER_HELP) } else { Ok(help) }
}

fn missing(example: &Example, candidates: &Candidates, out: &Path) -> Vec<String> {
    let mut missing = Vec::new();
    if example.instances.is_none() {
        missing.push(format!(
            "put the instances into a folder `{}`, or name theirs under `instances`",
            example::USUAL_FOLDERS[0]
        ));
    }
    if candidates.starters.is_empty() && candidates.others.is_empty() {
        missing.push(
            "list the parameters under `parameters`, and say under `flag` how one is written: \
             the solver's --help shows none that can be tuned"
                .into(),
        );
    } else if candidates.starters.is_empty() {
        missing.push("switch on the parameters to tune, by removing the # before each".into());
    }
    if missing.is_empty() {
        missing.extend(Scenario::load(out).err().map(|error| format!("mend {error}")));
    }
    missing
}
