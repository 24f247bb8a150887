//! Which of a result's changes bring its gain.

use std::ops::ControlFlow;

use gga_offline::ablation::{Ablation, Point};
use gga_race::{Limits, Progress, Stop};
use gga_space::Space;

use super::Finished;
use crate::journal::{self, Journal};
use crate::tuned::{pasteable, save_command};
use crate::{Change, Error, Explained, Step};

/// More than an ablation ever runs on.
const CASES: usize = 2000;

/// Finds the way from the default to the result by real runs, and adds it to the journal and the
/// report. Without a limit, it takes at most the solver time that the tuning took.
///
/// `watch` is called as in [`crate::tune`]. If it breaks, nothing is saved and `None` is returned.
pub fn explain(
    tuning: &Finished,
    watch: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Option<Explained>, Error> {
    let (target, folder) = (&tuning.scenario.target, &tuning.folder);
    let result = tuning.configuration(&tuning.tuned.configuration)?;
    if result == *target.space.default_configuration() {
        return Err(tuning.refusal("its result is the default, so there is nothing to explain"));
    }
    let given = Some(tuning.options.limits).filter(|limits| !limits.is_unlimited());
    let settings = tuning.settings(given.unwrap_or(Limits::solver_seconds(tuning.tuned.spent)));
    let (trial, cases) = tuning.trial(CASES);
    let mut ablation = Ablation::new(&tuning.task(), &settings, result, trial, cases);
    let (stop, usage) = tuning.run(&mut ablation, settings, watch)?;
    if stop == Stop::Interrupted {
        return Ok(None);
    }
    let too_little = "the budget ended before each step had run; give a larger --budget or --runs";
    let way = ablation.way().ok_or_else(|| tuning.refusal(too_little))?;

    let sign = tuning.scenario.objective.goal.sign();
    let mean = |point: &Point| point.mean.map(|cost| sign * cost);
    let step = |[before, after]: &[Point; 2]| {
        let mut changes =
            after.changed.iter().map(|&own| change(own, before, after, &target.space));
        Some(Step { change: changes.next()?, with: changes.collect(), mean: mean(after) })
    };
    let command = |point: usize| save_command(target, &way.points[point].configuration, folder);
    let explained = Explained {
        default: mean(&way.points[0]),
        steps: way.points.array_windows().filter_map(step).collect(),
        enough: way.enough(),
        command_line: way.enough().map(command).transpose()?.map(|own| pasteable(target, &own)),
        cases: way.cases,
        runs: usage.runs,
        spent: usage.solver_seconds,
    };
    folder.require_lock()?;
    Journal::open(&folder.path().join(journal::FILE_NAME), &tuning.header, &tuning.contents)?
        .add_ablation(explained.clone())?;
    crate::page::refresh(folder);
    Ok(Some(explained))
}

fn change(index: usize, before: &Point, after: &Point, space: &Space) -> Change {
    let parameter = &space.parameters()[index];
    let [from, to] = [before, after].map(|point| {
        let gene = point.configuration.gene(index).or(parameter.default);
        gene.map_or("inactive".into(), |gene| parameter.domain.value(gene).to_string())
    });
    Change { parameter: parameter.name.clone(), from, to }
}
