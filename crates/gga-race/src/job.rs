use std::sync::Arc;

use gga_space::Configuration;

use crate::{Answer, Checkpoint};

/// Names a job among those of one tuner.
pub type JobId = u64;

/// What a configuration is tried on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Case {
    /// The position of the instance in the executor's list.
    pub instance: usize,
    /// The solver's random seed, from 1 to two thousand million.
    pub seed: u64,
    /// Whether it is kept for judging the result, so that no search may learn from it.
    pub held_out: bool,
}

/// One solver run that a tuner asks for.
#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    /// Chosen by the tuner.
    pub id: JobId,
    /// The parameter values.
    pub configuration: Configuration,
    /// The instance and the seed.
    pub case: Case,
    /// The seconds after which the run is stopped; at most the cutoff.
    pub cap: f64,
    /// The offline tuner's state when it asked. Keep it with the run, to resume from it.
    pub checkpoint: Option<Arc<Checkpoint>>,
}

impl Job {
    /// A job without a checkpoint.
    pub fn new(id: JobId, configuration: Configuration, case: Case, cap: f64) -> Self {
        Self { id, configuration, case, cap, checkpoint: None }
    }
}

/// A lower cap for a running job. A cap of 0 cancels it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CapChange {
    /// The job.
    pub id: JobId,
    /// Its new cap, in seconds since its start.
    pub cap: f64,
}

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    /// It gave its result in time.
    Solved,
    /// It was stopped before the cutoff. Its time is a lower bound and no more.
    Capped,
    /// It reached the cutoff.
    TimedOut,
    /// It passed the memory limit.
    OutOfMemory,
    /// It ended without a result.
    Crashed,
    /// Its answer was rejected.
    Wrong,
}

impl Status {
    /// The status of a run that was stopped at `cap`.
    pub fn stopped_at(cap: f64, cutoff: f64) -> Self {
        if cap < cutoff { Status::Capped } else { Status::TimedOut }
    }

    /// Whether the run went wrong in a way that more time would not have mended.
    pub fn is_fault(self) -> bool {
        matches!(self, Status::OutOfMemory | Status::Crashed | Status::Wrong)
    }
}

/// What happened in a run. It holds no penalty: only an [`Objective`](crate::Objective) makes costs.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// The solver time that it took, which is charged to the budget.
    pub seconds: f64,
    /// The number that the solver reported, if one was looked for.
    pub value: Option<f64>,
    /// What it says about its instance, if that can be compared with what other runs say.
    pub answer: Option<Answer>,
    /// For people: why it went wrong.
    pub detail: Option<String>,
}

impl Outcome {
    /// An outcome with no value, answer or detail.
    pub fn new(status: Status, seconds: f64) -> Self {
        Self { status, seconds, value: None, answer: None, detail: None }
    }

    /// A run that succeeded after this time.
    pub fn solved(seconds: f64) -> Self {
        Self::new(Status::Solved, seconds)
    }

    /// A run that succeeded and reported this number.
    pub fn valued(value: f64, seconds: f64) -> Self {
        Self { value: Some(value), ..Self::solved(seconds) }
    }

    /// A run that ended without a result, for this reason.
    pub fn crashed(seconds: f64, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..Self::new(Status::Crashed, seconds) }
    }
}

/// A job and what came of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    /// The job, with the cap that it had in the end.
    pub job: Job,
    /// The outcome.
    pub outcome: Outcome,
}

/// What the default and a tuning's result did on one case.
#[derive(Debug, Clone, PartialEq)]
pub struct Pair {
    /// The case.
    pub case: Case,
    /// The default's outcome.
    pub default: Outcome,
    /// The result's outcome.
    pub result: Outcome,
}
