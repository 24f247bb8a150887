//! `gga online`.

mod arrivals;
mod lines;
mod stand_in;

use std::io::IsTerminal;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use gga::Scenario;
use gga::online::{Error, Options, Service, Strategy};

use crate::options::{Misuse, supervisor};
use crate::{terminal, tune};
use arrivals::Arrivals;
use lines::Lines;
use stand_in::StandIn;

/// How often a wait looks for an interruption.
const HEARTBEAT: Duration = Duration::from_millis(50);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Solve a stream of instances, tuning on the way
    Online(Arguments),
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The scenario file
    scenario: PathBuf,
    /// The instances [default: one on each line of stdin, for as long as it stays open]
    instances: Vec<PathBuf>,
    /// Configurations to race on each instance [default: one for each core, and at least 2]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    racers: Option<u16>,
    /// Folder for the state, the log and the outputs [default: gga-out/NAME-online]
    #[arg(long, short, value_name = "DIR")]
    out: Option<PathBuf>,
    /// How to choose the racers
    #[arg(long, value_enum, default_value_t)]
    strategy: StrategyName,
    /// Seed of the tuner's random choices [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Start from the result of the offline tuning in this folder, not from the default
    #[arg(long, value_name = "DIR")]
    warm_start: Option<PathBuf>,
    /// Start without trusting the default
    #[arg(long, conflicts_with = "warm_start")]
    cold: bool,
    /// For one instance: give the winner's output, files and exit code, as if it had run alone
    #[arg(long)]
    passthrough: bool,
    /// With a reported value as the objective: take the first racer that finishes, not the best
    #[arg(long)]
    first_answer: bool,
    /// Keep the output of so many delivered answers [default: 1000]
    #[arg(long, value_name = "N")]
    keep: Option<NonZero<usize>>,
    /// Run all racers in the scenario's folder; their own is then only in $GGA_FOLDER
    #[arg(long)]
    shared_folder: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum StrategyName {
    /// A model of the parameters' values proposes them, above a proven floor
    #[default]
    Guided,
    /// As published: a racer that loses too often is replaced at random
    Paper,
}

pub fn run(Command::Online(arguments): Command) -> anyhow::Result<ExitCode> {
    if arguments.passthrough && arguments.instances.len() != 1 {
        return Err(Misuse("--passthrough needs exactly one instance, as an argument").into());
    }
    let scenario = Scenario::load(&arguments.scenario)?;
    let options = arguments.resolve()?;
    let interruption = terminal::interruption()?;
    let code = if arguments.passthrough {
        let Some(mut service) = open_in_turn(&scenario, &options, &interruption)? else {
            return Ok(terminal::INTERRUPTED.into());
        };
        let mut stand_in = StandIn::new(interruption);
        service.solve(&arguments.instances[0], &mut stand_in)?;
        service.close()?;
        stand_in.exit_code
    } else {
        scenario.notices.iter().for_each(|notice| tracing::info!("note: {notice}"));
        let mut service = Service::open(&scenario, &options)?;
        if arguments.instances.is_empty() && std::io::stdin().is_terminal() {
            tracing::info!("type one instance a line; Ctrl-D ends the stream");
        }
        let mut lines = Lines::new(interruption.clone());
        for instance in Arrivals::new(arguments.instances, interruption.clone()) {
            service.solve(&instance?, &mut lines)?;
        }
        service.close()?;
        if interruption.load(Ordering::Relaxed) { terminal::INTERRUPTED } else { 0 }
    };
    Ok(code.into())
}

/// A script may call its solver several times at once, and each call must get its answer.
fn open_in_turn(
    scenario: &Scenario,
    options: &Options,
    interruption: &Arc<AtomicBool>,
) -> Result<Option<Service>, Error> {
    let mut has_told = false;
    while !interruption.load(Ordering::Relaxed) {
        match Service::open(scenario, options) {
            Err(Error::Common(gga::Error::Locked(folder))) => {
                if !std::mem::replace(&mut has_told, true) {
                    tracing::info!("waiting for the other gga in {}", folder.display());
                }
                std::thread::sleep(HEARTBEAT);
            }
            opened => return opened.map(Some),
        }
    }
    Ok(None)
}

impl Arguments {
    fn resolve(&self) -> anyhow::Result<Options> {
        let mut default_out = tune::default_out(&self.scenario).into_os_string();
        default_out.push("-online");
        let out = self.out.clone().unwrap_or(default_out.into());
        let usual = Options::new(out, supervisor()?);
        Ok(Options {
            racers: self
                .racers
                .and_then(|count| NonZero::new(count.into()))
                .unwrap_or(usual.racers),
            strategy: match self.strategy {
                StrategyName::Guided => Strategy::Guided,
                StrategyName::Paper => Strategy::Paper,
            },
            seed: self.seed,
            warm_start: self.warm_start.clone(),
            cold: self.cold,
            first_answer: self.first_answer,
            keep: self.keep.unwrap_or(usual.keep),
            shared_folder: self.shared_folder,
            ..usual
        })
    }
}
