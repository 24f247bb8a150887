use std::cmp::Ordering;

use crate::{Outcome, Status};

/// What makes one configuration better than another.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Goal {
    /// A lower mean time, where a run that fails counts as `penalty` cutoffs (PAR-k).
    Runtime {
        /// The k of PAR-k; at least 1.
        penalty: f64,
    },
    /// Fewer failures, and then a lower mean of the reported value.
    Minimize,
    /// Fewer failures, and then a higher mean of the reported value.
    Maximize,
}

impl Goal {
    /// The factor that makes a time or a reported value of a cost.
    pub fn sign(self) -> f64 {
        if self == Goal::Maximize { -1.0 } else { 1.0 }
    }
}

/// Turns outcomes into costs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Objective {
    /// What is better.
    pub goal: Goal,
    /// The seconds after which any run has failed.
    pub cutoff: f64,
}

/// What one run costs. Lower is better.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cost {
    /// It is known.
    Exact(f64),
    /// The run was capped. For a reported value this says nothing: the bound is minus infinity.
    AtLeast(f64),
    /// No value was reported, which is worse than any value.
    Failure,
}

impl Objective {
    /// Mean runtime, with failures at ten times the cutoff.
    pub fn par10(cutoff: f64) -> Self {
        Self { goal: Goal::Runtime { penalty: 10.0 }, cutoff }
    }

    /// Whether a run's cost grows while it runs, so that capping it tells something.
    pub fn is_runtime(&self) -> bool {
        matches!(self.goal, Goal::Runtime { .. })
    }

    /// What is known of a run's cost before it starts.
    pub fn unknown(&self) -> Cost {
        Cost::AtLeast(if self.is_runtime() { 0.0 } else { f64::NEG_INFINITY })
    }

    /// The cost of an outcome.
    pub fn cost(&self, outcome: &Outcome) -> Cost {
        let seconds = outcome.seconds.min(self.cutoff);
        let value = outcome.value.filter(|value| value.is_finite());
        match (self.goal, outcome.status, value) {
            (Goal::Runtime { .. }, Status::Solved, _) => Cost::Exact(seconds),
            (Goal::Runtime { .. }, Status::Capped, _) => Cost::AtLeast(seconds),
            (Goal::Runtime { penalty }, ..) => Cost::Exact(penalty * self.cutoff),
            (Goal::Minimize, Status::Solved, Some(value)) => Cost::Exact(value),
            (Goal::Maximize, Status::Solved, Some(value)) => Cost::Exact(-value),
            (_, Status::Capped, _) => self.unknown(),
            _ => Cost::Failure,
        }
    }
}

impl Cost {
    /// Whether another run of the same job could tell no more.
    pub fn is_final(self) -> bool {
        !matches!(self, Cost::AtLeast(_))
    }

    /// The least that it can be; infinite for a failure.
    pub fn bound(self) -> f64 {
        match self {
            Cost::Exact(cost) | Cost::AtLeast(cost) => cost,
            Cost::Failure => f64::INFINITY,
        }
    }
}

/// The sum of several costs, or a lower bound on it. Failures count first.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Score {
    /// Runs without a value.
    pub failures: usize,
    /// The sum over the others.
    pub total: f64,
}

impl Score {
    /// Orders scores from the best to the worst.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.failures.cmp(&other.failures).then(self.total.total_cmp(&other.total))
    }
}

impl FromIterator<Cost> for Score {
    fn from_iter<I: IntoIterator<Item = Cost>>(costs: I) -> Self {
        costs.into_iter().fold(Score::default(), |sum, cost| match cost {
            Cost::Failure => Score { failures: sum.failures + 1, ..sum },
            _ => Score { total: sum.total + cost.bound(), ..sum },
        })
    }
}
