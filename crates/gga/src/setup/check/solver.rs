//! Whether the solver runs and is understood: with its default, and with other values.

use std::f64::consts::SQRT_2;

use gga_race::{Job, Status};
use gga_report::words::count;
use gga_space::{Configuration, Space};

use super::finding::{Finding, Topic, duration};
use super::trial::{Trial, Trials, call};
use crate::setup::SetupError;

const SAMPLED_INSTANCES: usize = 10;
const OTHER_CONFIGURATIONS: usize = 6;
/// Most of them may be forbidden, or the same.
const ATTEMPTS: usize = 100;
/// Seconds: long enough to time, and short enough to repeat.
const HANDY_RUN: f64 = 0.25;

pub(super) fn command(trials: &mut Trials) -> Finding {
    let (_, invocation) = trials.prepare(&trials.job(0));
    let directory = trials.target.directory.display();
    Topic("command").ok(format!("{}\nruns in {directory}", call(&invocation)))
}

/// The default's runs on instances from all over the training set.
pub(super) fn sample(trials: &mut Trials, share: f64) -> Result<Vec<Trial>, SetupError> {
    let (cutoff, seconds) = (trials.target.cutoff, trials.with_share(share).seconds_left());
    // One hard instance must not take all the time.
    let cap = if cutoff < seconds { cutoff } else { (seconds / 3.0).ceil().max(1.0).min(cutoff) };
    let all = trials.scenario.training_instances().max(1);
    let size = all.min(SAMPLED_INSTANCES);
    let jobs: Vec<_> = (0..size).map(|i| Job { cap, ..trials.job(i * all / size) }).collect();
    trials.run(&jobs, trials.slots)
}

pub(super) fn default(trials: &Trials, sample: &[Trial]) -> Finding {
    let topic = Topic("solver");
    let solved: Vec<_> = sample.iter().filter(|trial| trial.is(Status::Solved)).collect();
    let failed: Vec<_> = sample.iter().filter(|trial| trial.has_failed()).collect();
    let runs = count(sample.len(), "run");
    if let Some(first) = failed.first() {
        let observed =
            format!("the default failed in {} of {runs}: {}", failed.len(), first.failure());
        let advice = match (first.outcome.status, &trials.target.reading.wrapper) {
            (Status::OutOfMemory, _) => "Raise `memory_limit`, or remove the instance.",
            (Status::Wrong, None) => {
                "Make sure that `known` and the pattern of `answer` are right."
            }
            (_, Some(_)) => "Run that command by hand, and mend the wrapper or the instance.",
            _ => {
                "Run that command by hand, and mend `command`, `flag` or the instance. If the run \
                 did succeed, tell gga how to see it with `solved` or `objective`."
            }
        };
        return match solved.is_empty() {
            true => topic.problem(observed, advice),
            false => topic.warning(observed, advice),
        };
    }
    let Some(first) = solved.first() else {
        return topic.unknown(
            "no run of the default finished, so its output could not be read",
            match sample.iter().any(|trial| trial.is(Status::TimedOut)) {
                true => "Raise `cutoff`, or add an easy instance.",
                false => "Run the check with a longer --time, or add an easy instance.",
            },
        );
    };
    let seconds = solved.iter().map(|trial| trial.outcome.seconds);
    let (least, most) = (seconds.clone().fold(f64::MAX, f64::min), seconds.fold(0.0, f64::max));
    let value = first.outcome.value.map(|value| format!("; the first reported {value}"));
    topic.ok(format!(
        "the default succeeded in {} of {runs}, taking {} to {}{}",
        solved.len(),
        duration(least),
        duration(most),
        value.unwrap_or_default()
    ))
}

/// The successful run that is best for repeating.
pub(super) fn probe(sample: &[Trial]) -> Option<&Trial> {
    let distance = |trial: &Trial| (trial.outcome.seconds / HANDY_RUN).ln().abs();
    let solved = sample.iter().filter(|trial| trial.is(Status::Solved));
    solved.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// The probe's job, stopped once it has taken clearly longer than it did.
pub(super) fn briefly(probe: &Trial) -> Job {
    Job {
        cap: (2.0 * probe.outcome.seconds).ceil().max(1.0).min(probe.job.cap),
        ..probe.job.clone()
    }
}

/// Runs of configurations other than the default.
pub(super) fn others(trials: &mut Trials, probe: Option<&Trial>) -> Result<Vec<Trial>, SetupError> {
    let job = probe.map_or_else(|| trials.job(0), briefly);
    let configurations = spread(&trials.target.space).into_iter();
    let jobs: Vec<_> =
        configurations.map(|configuration| Job { configuration, ..job.clone() }).collect();
    trials.run(&jobs, trials.slots)
}

/// All lower ends, all upper ends, and then points scattered in between.
fn spread(space: &Space) -> Vec<Configuration> {
    let mut found = Vec::new();
    for attempt in 0..ATTEMPTS {
        let genes = space.parameters().iter().zip(1..).map(|(parameter, place): (_, usize)| {
            let scattered = ((attempt * place) as f64 * SQRT_2 + (place as f64).sqrt()).fract();
            Some(parameter.domain.gene_at(if attempt < 2 { attempt as f64 } else { scattered }))
        });
        let configuration = space.with_genes(genes);
        let is_new = |own: &_| own != space.default_configuration() && !found.contains(own);
        found.extend(configuration.filter(is_new));
        if found.len() == OTHER_CONFIGURATIONS {
            break;
        }
    }
    found
}

pub(super) fn parameters(trials: &Trials, probe: Option<&Trial>, others: &[Trial]) -> Finding {
    let topic = Topic("values");
    let tried = count(others.len(), "other configuration");
    let failed: Vec<_> = others.iter().filter(|trial| trial.has_failed()).collect();
    let value = probe.and_then(|probe| probe.outcome.value);
    if let Some(first) = failed.first() {
        let observed = format!("{} of {tried} failed: {}", failed.len(), first.failure());
        topic.warning(
            observed,
            "Narrow the range that the solver refuses, or exclude the combination under \
             `forbidden`. A tuning avoids what fails, but spends runs on it.",
        )
    } else if trials.target.space.enumerate(1).is_some() {
        topic.problem("the default is the only configuration", "Give a parameter a second value.")
    } else if others.is_empty() {
        topic.out_of_time()
    } else if !trials.scenario.objective.is_runtime()
        && value.is_some()
        && others.iter().all(|trial| trial.outcome.value == value)
    {
        topic.warning(
            format!("the default and {tried} all reported the same value"),
            "Make sure that the solver reads its parameters and that `objective` finds the right \
             number. If every run finds the optimum, tune the runtime.",
        )
    } else {
        topic.ok(format!("{tried} from across the ranges ran without a failure"))
    }
}
