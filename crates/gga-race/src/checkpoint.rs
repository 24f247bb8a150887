//! The part of an offline tuner's state that cannot be derived from outcomes.

use gga_space::Configuration;

use crate::Run;

/// What a tuning is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// Looking for good configurations.
    Search,
    /// Racing the finalists on common cases.
    FinalRace,
    /// Comparing the result with the default on held-out cases.
    Validation,
}

/// The state of the tuner when it asked for a job. A resumed tuning continues from the latest one.
#[derive(Debug, Clone, PartialEq)]
pub struct Checkpoint {
    /// Increases with every change. It orders checkpoints, since runs end in any order.
    pub revision: u64,
    /// The phase that the job belongs to.
    pub phase: Phase,
    /// The configurations that may still become the result. The first is the incumbent.
    pub finalists: Vec<Configuration>,
}

impl Checkpoint {
    /// The latest checkpoint of these runs, if any has one.
    pub fn find_latest(runs: &[Run]) -> Option<&Self> {
        let checkpoints = runs.iter().filter_map(|run| run.job.checkpoint.as_deref());
        checkpoints.max_by_key(|checkpoint| checkpoint.revision)
    }
}
