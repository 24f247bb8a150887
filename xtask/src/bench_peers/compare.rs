//! `cargo xtask bench-peers`: every tuner on real solvers, with equal solver time.

use std::fmt;
use std::num::NonZero;
use std::path::Path;

use super::cells::{chosen, complete_all};
use super::store::Folder;
use super::table::{self, mean};
use super::testbed::{Snapshot, Testbed};
use super::tuner::{Tuner, Tuning};
use crate::instances::Solver;
use crate::support::short;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    folder: Folder,
    /// Only these solvers
    #[arg(long, value_delimiter = ',')]
    solver: Vec<Solver>,
    /// Run only these tuners; the table still shows all that are stored
    #[arg(long, value_delimiter = ',')]
    tuner: Vec<Tuner>,
    /// Tunings for each solver and tuner
    #[arg(long, default_value = "5")]
    seeds: NonZero<u32>,
    /// The seed of the first
    #[arg(long, default_value_t = 1)]
    first_seed: u32,
    /// The whole budget, in cutoffs
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(12..))]
    cutoffs: u32,
    /// Tunings at once, each with one solver at a time
    #[arg(long, default_value = "1")]
    jobs: NonZero<usize>,
    /// Forget what is stored for the chosen tuners, and tune again
    #[arg(long, requires = "tuner")]
    fresh: bool,
    /// Test the stored configurations again, so that all are timed under today's load
    #[arg(long)]
    retest: bool,
    /// Run nothing; only show what is stored
    #[arg(long, conflicts_with_all = ["fresh", "retest"])]
    table: bool,
}

/// One tuning and its test.
struct Cell<'a> {
    testbed: &'a Testbed,
    tuner: Tuner,
    seed: u64,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let dir = arguments.folder.open()?;
    let snapshot = Snapshot::take(&dir)?;
    let prepare = |solver| Testbed::new(solver, arguments.cutoffs, &snapshot, &dir);
    let testbeds = chosen(&arguments.solver).map(prepare).collect::<anyhow::Result<Vec<_>>>()?;
    let first_seed = u64::from(arguments.first_seed);
    let seeds = first_seed..first_seed + u64::from(arguments.seeds.get());

    // Seed by seed, so that an unfinished benchmark is even and changes of load hit all alike.
    let mut cells = Vec::new();
    for seed in seeds.clone().filter(|_| !arguments.table) {
        for testbed in &testbeds {
            cells.extend(chosen(&arguments.tuner).map(|tuner| Cell { testbed, tuner, seed }));
        }
    }
    for Cell { testbed, tuner, seed } in &cells {
        let entry = tuner.entry(testbed, *seed);
        if let Some(tuning) = entry.get::<Tuning>().filter(|_| arguments.retest) {
            testbed.test_entry(&tuning.configuration).forget()?;
        }
        if arguments.fresh {
            entry.forget()?;
        }
    }
    let completed =
        complete_all(&cells, arguments.jobs, |cell, show| cell.complete(&snapshot, &dir, show));
    table::print(&testbeds, seeds);
    completed
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}, seed {}", self.testbed.name, self.tuner.name(), self.seed)
    }
}

impl Cell<'_> {
    fn complete(&self, snapshot: &Snapshot, dir: &Path, show: impl Fn(&str)) -> anyhow::Result<()> {
        let &Self { testbed, tuner, seed } = self;
        let tuning = tuner.entry(testbed, seed).get_or_make(|folder| {
            show("tuning");
            tuner.tune(testbed, seed, snapshot, dir, folder)
        })?;
        let costs = testbed.test_entry(&tuning.configuration).get_or_make(|_| {
            show("testing");
            testbed.test(&tuning.best(testbed.scenario.space())?)
        })?;
        let (cost, spent) = (short(mean(&costs)), short(tuning.solver_seconds));
        show(&format!("PAR10 {cost} s, after {} runs and {spent} s", tuning.runs));
        Ok(())
    }
}
