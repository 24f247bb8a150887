//! `gga validate` and `gga explain`.

mod words;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use gga::evidence::{self, Finished, Options};
use gga::race::Progress;
use gga::report::words::{count, visible};

use crate::options::{Spending, supervisor};
use crate::summary::duration;
use crate::terminal;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(10);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Compare a tuning's result, or any configuration, with the default
    Validate {
        #[command(flatten)]
        common: Common,
        /// `best`, 'NAME=VALUE ...' or another tuning's folder; may be repeated
        #[arg(long = "config", short, value_name = "WHICH", default_value = "best")]
        configurations: Vec<String>,
    },
    /// Find out which of the result's changes bring its gain
    Explain(Common),
}

#[derive(clap::Args)]
pub struct Common {
    /// The folder of a finished tuning
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Folders, globs or files to run on [default: those that the search never saw]
    #[arg(long, value_name = "PATH", num_args = 1..)]
    instances: Vec<String>,
    #[command(flatten)]
    spending: Spending,
    /// Seed for the order of the instances and the solver's seeds
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The tuning's scenario, if it has moved
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(command: Command) -> anyhow::Result<ExitCode> {
    let (Command::Validate { common, .. } | Command::Explain(common)) = &command;
    let tuning = common.open()?;
    let (goal, watch) = (tuning.scenario.objective.goal, watcher()?);
    let (json, text, interrupted) = match &command {
        Command::Validate { configurations, .. } => {
            let contest = evidence::validate(&tuning, configurations, watch)?;
            let json = serde_json::to_string_pretty(&contest)?;
            (json, words::contest(&contest, &tuning), contest.interrupted)
        }
        Command::Explain(_) => match evidence::explain(&tuning, watch)? {
            Some(way) => (serde_json::to_string_pretty(&way)?, words::way(&way, goal), false),
            None => return Ok(terminal::INTERRUPTED.into()),
        },
    };
    terminal::print(&(if common.json { json } else { visible(&text) } + "\n"))?;
    Ok(ExitCode::from(if interrupted { terminal::INTERRUPTED } else { 0 }))
}

impl Common {
    fn open(&self) -> anyhow::Result<Finished> {
        let options = Options {
            supervisor: supervisor()?,
            limits: self.spending.limits(),
            jobs: self.spending.jobs(),
            seed: self.seed,
            instances: self.instances.clone(),
            scenario: self.scenario.clone(),
        };
        Ok(Finished::open(&self.folder, options)?)
    }
}

/// Shows that the runs go on, and stops them at Ctrl-C.
fn watcher() -> std::io::Result<impl FnMut(&Progress) -> ControlFlow<()>> {
    let (interruption, mut shown) = (terminal::interruption()?, Instant::now());
    Ok(move |Progress { usage, .. }: &Progress| {
        if shown.elapsed() >= PROGRESS_INTERVAL {
            shown = Instant::now();
            let runs = count(usage.runs as usize, "run");
            tracing::info!("{runs} so far, in {} of solver time", duration(usage.solver_seconds));
        }
        match interruption.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    })
}
