//! A MIP solver and its stream of growing auctions. The first tenth is the training set.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;

use anyhow::Context;
use clap::ValueEnum;
use gga_demo::auction::Auction;

use crate::bench_papers::effort::Effort;
use crate::bench_papers::offline::folder_with_instances;
use crate::bench_peers::cells::spelling;
use crate::bench_peers::testbed::{Snapshot, Testbed, without_keys};
use crate::support::{require, root};

/// At scale 1: the auctions, and the solver seconds for an offline tuning.
const LENGTH: f64 = 200.0;
const BUDGET: f64 = 8.0;
const CUTOFF: f64 = 2.0;
/// Clear of the seeds of the scenario's own instances.
const FIRST_SEED: u64 = 20_000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Solver {
    Cbc,
    /// Its community edition, through `python3`
    Cplex,
}

impl Solver {
    /// The sides of the grid of goods, and the bids, from the first auction to the last.
    fn sizes(self) -> [RangeInclusive<usize>; 2] {
        match self {
            Solver::Cbc => [5..=7, 75..=150],
            // The community edition takes up to 1000 bids.
            Solver::Cplex => [6..=10, 150..=500],
        }
    }

    pub fn prepare(
        self,
        effort: &Effort,
        snapshot: &Snapshot,
        dir: &Path,
    ) -> anyhow::Result<Testbed> {
        let text = match self {
            Solver::Cbc => {
                require("cbc", "coinor-cbc")?;
                fs::read_to_string(root().join("scenarios/cbc/scenario.yaml"))?
            }
            Solver::Cplex => {
                let python = python_with_cplex().context("CPLEX is missing: pip install cplex")?;
                include_str!("cplex.yaml").replacen("python3", &serde_json::to_string(&python)?, 1)
            }
        };
        let (name, length) =
            (format!("auctions-{}", spelling(&self)), (LENGTH * effort.scale()) as usize);
        let folder =
            folder_with_instances(&format!("{name}-{length}"), snapshot, dir, |train, test| {
                (0..length).try_for_each(|number| {
                    let set = if number < length / 10 { train } else { test };
                    Ok(fs::write(
                        set.join(format!("{number:07}.lp")),
                        self.auction(number, length).to_string(),
                    )?)
                })
            })?;
        fs::write(folder.join("cplex_driver.py"), include_str!("cplex_driver.py"))?;
        let path = folder.join("scenario.yaml");
        fs::write(&path, format!("{}cutoff: {CUTOFF}\n", without_keys(&text, &["cutoff"])))?;
        // A budget below two cutoffs might end before any run has.
        let cutoffs = (BUDGET * effort.scale() / CUTOFF).max(2.0);
        Testbed::open(name, &path, cutoffs, snapshot, dir)
    }

    fn auction(self, number: usize, length: usize) -> Auction {
        let [side, bids] =
            self.sizes().map(|sizes| *sizes.start() + sizes.count() * number / length);
        Auction::regions(side, bids, FIRST_SEED + number as u64)
    }
}

/// The interpreter itself, since a launcher in front of it would be timed with each run.
pub fn python_with_cplex() -> Option<String> {
    let script = "import cplex, sys; print(sys.executable, end='')";
    let output = Command::new("python3").args(["-c", script]).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}
