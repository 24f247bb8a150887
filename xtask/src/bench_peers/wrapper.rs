//! The one program that every peer calls for a solver run. It measures as gga does, and keeps a
//! ledger.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail};
use clap::ValueEnum;
use gga::Scenario;
use gga::race::{Case, Job, Outcome, Status};
use gga::space::{Configuration, Space};
use nix::time::ClockId;
use serde::{Deserialize, Serialize};

use super::testbed::Runner;
use crate::arena::{self, FAMILIES, Landscape};

/// The peers are told times in hundredths of the cutoff. They were made for runs of many seconds:
/// irace wants a whole number as cutoff, and SMAC charges at least 0.1 for a run and adds 1 to
/// every cap. At this scale none of that hurts them.
pub const PEER_CUTOFF: f64 = 100.0;
const SHORTEST_TIME: f64 = 0.01;
const LARGEST_SEED: u64 = 2_000_000_000;
pub const LEDGER: &str = "ledger.jsonl";

#[derive(clap::Args)]
pub struct Arguments {
    /// Run the solver of this scenario
    #[arg(long, required_unless_present = "arena", conflicts_with = "arena")]
    scenario: Option<PathBuf>,
    /// Run this family of the arena
    #[arg(long)]
    arena: Option<String>,
    /// Really sleep this share of the arena's time
    #[arg(long, default_value_t = 0.0)]
    sleep: f64,
    /// Stay connected to this socket while sleeping, which shows the end of a killed run too
    #[arg(long)]
    watcher: Option<PathBuf>,
    #[arg(long)]
    ledger: PathBuf,
    protocol: Protocol,
    /// INSTANCE SPECIFICS CAP RUN_LENGTH SEED -NAME VALUE ...
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    call: Vec<String>,
}

/// The form of the answer.
#[derive(Clone, Copy, ValueEnum)]
enum Protocol {
    Classic,
    Irace,
}

/// A line of the ledger.
#[derive(Serialize, Deserialize)]
pub struct Booking {
    pub seconds: f64,
    cap: f64,
    status: String,
    instance: usize,
    configuration: String,
    /// What this process itself had used by then.
    pub wrapper_cpu_seconds: f64,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let [instance, _, cap, _, seed, flags @ ..] = &arguments.call[..] else {
        bail!("expected INSTANCE SPECIFICS CAP RUN_LENGTH SEED -NAME VALUE ...");
    };
    let cap = cap.parse::<f64>().context("the cap")?.clamp(SHORTEST_TIME, PEER_CUTOFF);
    let solver = match (&arguments.scenario, &arguments.arena) {
        (Some(path), _) => Solver::Real(Scenario::load(path)?),
        (None, family) => Solver::Simulated(landscape(family.as_deref().unwrap_or_default())?),
    };
    let case = Case {
        instance: solver.position(Path::new(instance)).context("no such training instance")?,
        seed: 1 + seed.parse::<i64>().context("the seed")?.unsigned_abs() % LARGEST_SEED,
        held_out: false,
    };
    let unit = solver.cutoff() / PEER_CUTOFF;
    let job = Job::new(
        std::process::id().into(),
        read_flags(solver.space(), flags.iter().map(String::as_str))?,
        case,
        cap / PEER_CUTOFF * solver.cutoff(),
    );
    let outcome = solver.run(&job)?;
    let watcher = arguments.watcher.map(UnixStream::connect).transpose()?;
    std::thread::sleep(Duration::try_from_secs_f64(outcome.seconds * arguments.sleep)?);
    drop(watcher);

    println!("{}", answer(arguments.protocol, outcome.status, outcome.seconds / unit, cap, seed));
    let booking = Booking {
        seconds: outcome.seconds,
        cap: job.cap,
        status: format!("{:?}", outcome.status),
        instance: case.instance,
        configuration: solver.space().describe(&job.configuration),
        wrapper_cpu_seconds: Duration::from(ClockId::CLOCK_PROCESS_CPUTIME_ID.now()?).as_secs_f64(),
    };
    let mut ledger = File::options().create(true).append(true).open(arguments.ledger)?;
    Ok(ledger.write_all((serde_json::to_string(&booking)? + "\n").as_bytes())?)
}

/// The ledger in a folder.
pub fn read_ledger(folder: &Path) -> anyhow::Result<Vec<Booking>> {
    let text = fs::read_to_string(folder.join(LEDGER)).context("no solver was run")?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// The configuration that `-name value` or `-name 'value'` words stand for.
pub fn read_flags<'a>(
    space: &Space,
    words: impl Iterator<Item = &'a str>,
) -> anyhow::Result<Configuration> {
    let words = Vec::from_iter(words);
    let (pairs, []) = words.as_chunks() else { bail!("a flag lacks its value: {words:?}") };
    let bare =
        |&[name, value]: &[&'a str; 2]| (name.trim_start_matches('-'), value.trim_matches('\''));
    Ok(space.configure(pairs.iter().map(bare))?)
}

/// The member of a family on which the peers were recorded.
pub fn landscape(name: &str) -> anyhow::Result<Landscape> {
    let family = FAMILIES.into_iter().find(|family| family.name == name && !family.quality);
    let family = family.with_context(|| format!("the arena has no runtime family `{name}`"))?;
    Ok(Landscape::new(family, arena::peers::MEMBER))
}

/// No time is above the cap, which irace would refuse. The peers add the penalty themselves.
fn answer(protocol: Protocol, status: Status, time: f64, cap: f64, seed: &str) -> String {
    let (word, time) = match status {
        _ if status.is_fault() => ("CRASHED", time.clamp(SHORTEST_TIME, cap)),
        Status::Solved if time < cap => ("SAT", time.max(SHORTEST_TIME)),
        _ => ("TIMEOUT", cap),
    };
    match protocol {
        Protocol::Classic => format!("Result for ParamILS: {word}, {time}, 0, 0, {seed}"),
        Protocol::Irace if status.is_fault() => format!("Inf {time}"),
        Protocol::Irace => format!("{time} {time}"),
    }
}

enum Solver {
    Real(Scenario),
    Simulated(Landscape),
}

impl Solver {
    fn space(&self) -> &Space {
        match self {
            Solver::Real(scenario) => scenario.space(),
            Solver::Simulated(landscape) => &landscape.space,
        }
    }

    fn cutoff(&self) -> f64 {
        match self {
            Solver::Real(scenario) => scenario.objective.cutoff,
            Solver::Simulated(_) => arena::CUTOFF,
        }
    }

    /// The arena's instances are files named by their number.
    fn position(&self, instance: &Path) -> Option<usize> {
        match self {
            Solver::Real(scenario) => {
                let training = &scenario.target.instances[..scenario.training_instances()];
                training.iter().position(|known| instance.ends_with(&known.name))
            }
            Solver::Simulated(_) => instance.file_stem()?.to_str()?.parse().ok(),
        }
    }

    fn run(&self, job: &Job) -> anyhow::Result<Outcome> {
        match self {
            Solver::Real(scenario) => Runner::new(scenario)?.run(job),
            Solver::Simulated(landscape) => {
                let instance = arena::Instance::Training(job.case.instance as u64);
                let outcome = landscape.run(&job.configuration, instance, job.case.seed);
                let stopped = Outcome::new(Status::stopped_at(job.cap, arena::CUTOFF), job.cap);
                Ok(if outcome.seconds <= job.cap { outcome } else { stopped })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_keep_to_the_cap_and_never_reward_a_crash() {
        for (status, time, classic, irace) in [
            (Status::Solved, 3.5, "SAT, 3.5", "3.5 3.5"),
            (Status::Solved, 20.1, "TIMEOUT, 20", "20 20"),
            (Status::Capped, 20.4, "TIMEOUT, 20", "20 20"),
            (Status::Crashed, 0.0, "CRASHED, 0.01", "Inf 0.01"),
        ] {
            let told = |protocol| answer(protocol, status, time, 20.0, "7");
            assert_eq!(told(Protocol::Classic), format!("Result for ParamILS: {classic}, 0, 0, 7"));
            assert_eq!(told(Protocol::Irace), irace);
        }
    }
}
