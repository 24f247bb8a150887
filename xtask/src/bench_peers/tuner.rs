//! The tuners that are compared, and one tuning by any of them.

use std::fs;
use std::path::Path;
use std::process::Command;

use clap::ValueEnum;
use gga::Tuned;
use gga::space::{Configuration, Space};
use serde::{Deserialize, Serialize};

use super::cells::spelling;
use super::install::run_logged;
use super::peers;
use super::store::Entry;
use super::testbed::{Snapshot, Testbed};
use super::wrapper::read_ledger;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Tuner {
    /// No tuning: the solver's default
    Default,
    /// irace, which lowers the cutoff when the budget is small
    Irace,
    /// irace, kept from doing so at its start
    IraceFullCutoff,
    Optuna,
    Paramils,
    Smac,
    /// gga's random search, with capping
    Random,
    /// gga on half of the budget
    GuidedHalf,
    /// gga on a quarter of the budget
    GuidedQuarter,
}

/// What a tuner came up with, and what that took.
#[derive(Serialize, Deserialize)]
pub struct Tuning {
    /// As `name=value` words.
    pub configuration: String,
    pub solver_seconds: f64,
    pub runs: u64,
}

impl Tuner {
    pub fn name(self) -> String {
        spelling(&self)
    }

    pub fn is_peer(self) -> bool {
        !matches!(self, Tuner::Default | Tuner::GuidedHalf | Tuner::GuidedQuarter)
    }

    pub fn entry(self, testbed: &Testbed, seed: u64) -> Entry {
        Entry(testbed.results.join(format!("{}-{seed}", self.name())))
    }

    /// Tunes in `folder`. The peers are installed in `dir`.
    pub fn tune(
        self,
        testbed: &Testbed,
        seed: u64,
        snapshot: &Snapshot,
        dir: &Path,
        folder: &Path,
    ) -> anyhow::Result<Tuning> {
        let Testbed { scenario, budget, .. } = testbed;
        let space = scenario.space();
        let tuning = |best: &Configuration, solver_seconds, runs| Tuning {
            configuration: space.describe(best),
            solver_seconds,
            runs,
        };
        let ours = |strategy: &str, share: f64| {
            let mut command = gga_command(&snapshot.gga, &scenario.path, seed, 1);
            command.args(["--strategy", strategy, "--budget", &(budget * share).to_string()]);
            run_logged(&mut command, folder)?;
            let (best, tuned) = gga_result(space, folder)?;
            Ok(tuning(&best, tuned.spent, tuned.runs))
        };
        let problem = testbed.problem(seed, snapshot, folder);
        let best = match self {
            Tuner::Default => return Ok(tuning(space.default_configuration(), 0.0, 0)),
            Tuner::Random => return ours("random", 1.0),
            Tuner::GuidedHalf => return ours("guided", 0.5),
            Tuner::GuidedQuarter => return ours("guided", 0.25),
            Tuner::Irace => peers::irace(&problem, dir, false),
            Tuner::IraceFullCutoff => peers::irace(&problem, dir, true),
            Tuner::Optuna => peers::optuna(&problem, dir),
            Tuner::Paramils => peers::paramils(&problem, dir),
            Tuner::Smac => peers::smac(&problem, dir),
        }?;
        Tuning::by_peer(space, &best, folder)
    }
}

impl Tuning {
    /// A peer's result, and what the ledger in its folder says that it took.
    pub fn by_peer(space: &Space, best: &Configuration, folder: &Path) -> anyhow::Result<Self> {
        let ledger = read_ledger(folder)?;
        let solver_seconds = ledger.iter().map(|run| run.seconds).sum();
        Ok(Self { configuration: space.describe(best), solver_seconds, runs: ledger.len() as u64 })
    }

    pub fn best(&self, space: &Space) -> anyhow::Result<Configuration> {
        read_configuration(space, &self.configuration)
    }
}

/// The configuration that `name=value` words stand for.
pub fn read_configuration(space: &Space, words: &str) -> anyhow::Result<Configuration> {
    Ok(space.configure(words.split(' ').filter_map(|word| word.split_once('=')))?)
}

/// Like the peers, gga spends its whole budget on the search.
pub fn gga_command(gga: &Path, scenario: &Path, seed: u64, jobs: u16) -> Command {
    let mut command = Command::new(gga);
    command.arg("tune").arg(scenario).args(["--no-validate", "--out", "out"]);
    command.args(["--seed", &seed.to_string(), "--jobs", &jobs.to_string()]);
    command
}

/// What [`gga_command`] left in the folder where it ran.
pub fn gga_result(space: &Space, folder: &Path) -> anyhow::Result<(Configuration, Tuned)> {
    let tuned: Tuned = serde_json::from_slice(&fs::read(folder.join("out/result.json"))?)?;
    let spelt = |value: &serde_json::Value| value.as_str().map_or(value.to_string(), String::from);
    let values = Vec::from_iter(tuned.configuration.values().map(spelt));
    let names = tuned.configuration.keys().map(String::as_str);
    Ok((space.configure(names.zip(values.iter().map(String::as_str)))?, tuned))
}
