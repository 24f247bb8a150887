use gga_race::{CapChange, Job, JobId, Run};
use gga_space::Configuration;

use crate::history::History;

/// What a stage needs next.
pub(crate) enum Step {
    Run(Job),
    /// Nothing until one of its jobs has ended.
    Wait,
    Done,
}

/// The implementation of one phase: a search, the final race or the validation.
pub(crate) trait Stage: Send {
    /// `progress` goes from 0 to 1 over the stage's part of the budget.
    fn ask(&mut self, id: JobId, progress: f64, history: &History) -> Step;

    /// The run is already in the history. An earlier stage may have asked for it.
    fn tell(&mut self, run: &Run, history: &History) -> Vec<CapChange>;

    /// The configurations that may become the result, the incumbent first. Never empty. A search
    /// that returns several is followed by a final race.
    fn get_finalists(&self) -> &[Configuration];
}
