//! What is found out about a tuning besides its result, as it is shown and saved.

use serde::{Deserialize, Serialize};

/// The runs of a tuning that failed in one way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failures {
    /// How many there were.
    pub runs: usize,
    /// The different configurations among them.
    pub configurations: usize,
    /// The values that go with them, if any stand out.
    pub rules: Vec<Rule>,
    /// What happened in one of them.
    pub detail: String,
    /// A line for a shell that repeats that run.
    pub reproducer: String,
}

/// Values that go with failures.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// An expression for the scenario's `forbidden`.
    pub forbidden: String,
    /// The configurations that meet it and have been seen to work or fail.
    pub tried: usize,
    /// Those among them that failed.
    pub failed: usize,
}

/// The way from the default to a tuning's result, by real runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Explained {
    /// The default's mean penalised time or mean value; `None` if a run gave none, or was wrong.
    pub default: Option<f64>,
    /// The greatest gain comes first, and the last step ends at the result.
    pub steps: Vec<Step>,
    /// How many of the steps keep 95% of the gain, if there is one.
    pub enough: Option<usize>,
    /// The command after those steps, as a line for a shell.
    pub command_line: Option<String>,
    /// The runs behind each mean.
    pub cases: usize,
    /// The solver runs that it took.
    pub runs: u64,
    /// Their seconds.
    pub spent: f64,
}

/// One step on the way from the default to the result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// What changes.
    #[serde(flatten)]
    pub change: Change,
    /// What changes with it: values that are forbidden alone, or the small changes near the end.
    pub with: Vec<Change>,
    /// The mean after this step, like [`Explained::default`].
    pub mean: Option<f64>,
}

/// A parameter's new value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// Its name.
    pub parameter: String,
    /// Its default, as a user would type it.
    pub from: String,
    /// Its value in the result.
    pub to: String,
}
