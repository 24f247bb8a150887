//! Completes the checkpoints of a journal's runs, so that a continued tuning keeps its result.

use std::sync::Arc;

use gga_race::{Checkpoint, Phase, Run};
use gga_space::{Configuration, Space};

use super::Contents;
use crate::tuned::configuration_of;

/// This many of the last runs show whether a validation was in progress.
const MAX_TRAILING_RUNS: usize = 16;

impl Contents {
    /// Gives the last run a checkpoint whose incumbent is the recorded result, which the last
    /// outcomes may have changed. Journals whose runs have no `phase` get their only one here.
    pub fn restore_checkpoint(&mut self, space: &Space) {
        let latest = Checkpoint::find_latest(&self.runs);
        let validated = find_validated(&self.runs, space).filter(|_| latest.is_none());
        let result = self.result.as_ref().and_then(|record| {
            let validation = record.tuned.validation.as_ref();
            let values = validation.map_or(&record.tuned.configuration, |it| &it.configuration);
            configuration_of(space, values).ok()
        });
        let Some(incumbent) = result.or(validated.cloned()) else { return };
        let phase = if validated.is_some() { Phase::Validation } else { Phase::Search };
        let mut checkpoint =
            latest.cloned().unwrap_or(Checkpoint { revision: 0, phase, finalists: Vec::new() });
        checkpoint.revision += 1;
        checkpoint.finalists.retain(|finalist| *finalist != incumbent);
        checkpoint.finalists.insert(0, incumbent);
        if let Some(run) = self.runs.last_mut() {
            run.job.checkpoint = Some(Arc::new(checkpoint));
        }
    }
}

/// The configuration that was being compared with the default when the runs ended, if any. The
/// answer audit also runs held-out cases, but with configurations that have no training run.
fn find_validated<'a>(runs: &'a [Run], space: &Space) -> Option<&'a Configuration> {
    let is_trained = |configuration: &Configuration| {
        runs.iter().any(|run| !run.job.case.held_out && run.job.configuration == *configuration)
    };
    // Runs of the final race may end after the first ones of the validation.
    let trailing = runs.iter().rev().take(MAX_TRAILING_RUNS).filter(|run| run.job.case.held_out);
    let mut configurations = trailing.map(|run| &run.job.configuration);
    configurations.find(|it| *it != space.default_configuration() && is_trained(it))
}
