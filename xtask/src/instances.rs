//! `cargo xtask instances`: the training and test instances of the scenarios in scenarios/.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::ValueEnum;
use gga_demo::auction::Auction;
use gga_demo::colouring;

use crate::support::{build_gga, require, root};

const INSTANCES_PER_SET: usize = 100;
/// Formulas that default CaDiCaL has not decided after so many conflicts are left out. Unlike a
/// time limit, this picks the same ones on every machine.
const MOST_CONFLICTS: &str = "20000";

#[derive(clap::Args)]
pub struct Arguments {
    solver: Solver,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Solver {
    Saps,
    Cbc,
    Cadical,
}

pub fn run(Arguments { solver }: Arguments) -> anyhow::Result<()> {
    solver.prepare()?;
    println!(
        "Ready. Now: cargo run --release -p gga-cli -- tune scenarios/{}/scenario.yaml",
        solver.name()
    );
    Ok(())
}

impl Solver {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Makes the scenario runnable, and returns its path.
    pub fn prepare(self) -> anyhow::Result<PathBuf> {
        let folder = root().join("scenarios").join(self.name());
        match self {
            Solver::Cbc => require("cbc", "coinor-cbc")?,
            Solver::Saps | Solver::Cadical => require("cadical", "cadical")?,
        };
        if self == Solver::Saps {
            // Where gga is not installed, the scenario finds it beside itself.
            let _ = fs::remove_file(folder.join("gga"));
            std::os::unix::fs::symlink(build_gga()?, folder.join("gga"))?;
        }
        for (set, first_seed) in [("train", 0), ("test", 1000)] {
            if !folder.join(set).exists() {
                let draft = tempfile::tempdir_in(&folder)?;
                self.generate(draft.path(), first_seed, INSTANCES_PER_SET)?;
                fs::rename(draft.keep(), folder.join(set))?;
            }
        }
        Ok(folder.join("scenario.yaml"))
    }

    /// Writes so many instances into a folder, from the seeds that follow the first.
    pub fn generate(self, folder: &Path, first_seed: u64, count: usize) -> anyhow::Result<()> {
        let (mut seed, mut kept) = (first_seed, 0);
        while kept < count {
            let (extension, text) = match self {
                Solver::Cbc => ("lp", Auction::regions(8, 200, seed).to_string()),
                // The sizes of the paper's instances, evenly spread.
                _ => (
                    "cnf",
                    colouring::small_world(150 + (seed as usize * 97) % 251, seed).to_string(),
                ),
            };
            let path = folder.join(format!("{seed:04}.{extension}"));
            fs::write(&path, text)?;
            if self.suits(&path)? {
                kept += 1
            } else {
                fs::remove_file(path)?
            }
            seed += 1;
        }
        Ok(())
    }

    fn suits(self, instance: &Path) -> anyhow::Result<bool> {
        let answer = || {
            let mut cadical = Command::new("cadical");
            cadical
                .args(["-q", "-n", "-c", MOST_CONFLICTS])
                .arg(instance)
                .stdout(Stdio::null())
                .status()
        };
        Ok(match self {
            Solver::Cbc => true,
            Solver::Saps => answer()?.code() == Some(10),
            Solver::Cadical => matches!(answer()?.code(), Some(10 | 20)),
        })
    }
}
