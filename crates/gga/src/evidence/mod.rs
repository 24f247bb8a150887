//! More runs for a finished tuning: [`validate`] compares configurations with the default, and
//! [`explain`] finds the changes that bring the gain. Neither counts towards the tuning's budget.

mod explanation;
mod finished;
mod validation;

use std::num::NonZero;
use std::path::PathBuf;

use gga_process::Supervisor;
use gga_race::Limits;

pub use explanation::explain;
pub use finished::Finished;
pub use validation::{Contender, Contest, validate};

/// How to make the runs.
#[derive(Debug, Clone)]
pub struct Options {
    /// The program that watches over solvers, and the cluster that it runs on, if any.
    pub supervisor: Supervisor,
    /// The budget. Without one, each command has a measure of its own.
    pub limits: Limits,
    /// How many solvers run at once; by default what the scenario says, or one for each core.
    pub jobs: Option<NonZero<usize>>,
    /// Decides the order of the instances and the solver's seeds.
    pub seed: u64,
    /// Folders, globs or files. By default, the instances that the search never saw, or else all.
    pub instances: Vec<String>,
    /// Where the scenario is, if it has moved away from the tuning's folder.
    pub scenario: Option<PathBuf>,
}
