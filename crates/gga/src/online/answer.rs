//! What becomes of an instance, and who hears of it.

use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What became of one instance. Its JSON form is the line that `gga online` prints.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// As it was given.
    pub instance: String,
    /// Whether there is a winner, and if not, why.
    pub status: AnswerStatus,
    /// The winner's time on the scenario's clock; without one, that of the longest run.
    pub seconds: f64,
    /// From taking up the instance to this answer.
    pub wall_seconds: f64,
    /// The number that the winner reported, if the objective looks for one.
    pub value: Option<f64>,
    /// The winner's active parameters and their values.
    pub configuration: Option<serde_json::Map<String, serde_json::Value>>,
    /// The winner's seed.
    pub seed: Option<u64>,
    /// As a shell would give it, unless the run was stopped. Without a winner, this field and the
    /// next three are those of the most trusted racer.
    pub exit_code: Option<i32>,
    /// The file with the whole of stdout.
    pub output: Option<PathBuf>,
    /// The file with the whole of stderr.
    pub errors: Option<PathBuf>,
    /// The folder with the files that the solver wrote, if it wrote any.
    pub files: Option<PathBuf>,
    /// For people: why there is no winner.
    pub detail: Option<String>,
    /// The instance's place in the stream, from 1 and over all sittings.
    pub number: u64,
}

/// Whether an instance has a winner, and if not, why.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AnswerStatus {
    /// The winner finished.
    Solved,
    /// The winner was stopped at the cutoff, with the best value of all.
    BestAtCutoff,
    /// No racer had a result at the cutoff.
    TimedOut,
    /// Every racer crashed, ran out of memory or was rejected.
    Failed,
    /// The instance could not be read, so nothing ran.
    #[default]
    Missing,
}

impl Answer {
    /// The answer as one line of JSON, with its line break.
    pub fn to_line(&self) -> String {
        // Only a path that is not UTF-8 could fail, and a service does not open in such a folder.
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

/// Whoever waits for the answers. A function that takes an answer is one.
pub trait Client {
    /// Takes an answer. If this fails, the answer's output is kept for good.
    fn deliver(&mut self, answer: &Answer) -> io::Result<()>;

    /// How many of the latest answers are still on their way, as in a pipe that is read slowly.
    /// Their outputs are kept whatever the bound.
    fn unread(&mut self) -> usize {
        0
    }

    /// Is asked several times a second during a race. `true` ends the race without an answer.
    fn has_given_up(&self) -> bool {
        false
    }
}

impl<F: FnMut(&Answer) -> io::Result<()>> Client for F {
    fn deliver(&mut self, answer: &Answer) -> io::Result<()> {
        self(answer)
    }
}
