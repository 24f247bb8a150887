//! Whether the instances, the cutoff and the budget fit the solver.

use gga_process::Placeholder;
use gga_race::Status;
use gga_report::words::count;
use gga_scenario::Scenario;

use super::finding::{Finding, Topic, duration};
use super::timing::mean;
use super::trial::Trial;

/// With fewer in all, a tuning sets none aside.
const ENOUGH_INSTANCES: usize = 20;
/// A cutoff this many times the default's slowest run leaves room for harder instances.
const ROOM: f64 = 10.0;
/// With fewer runs, not even two configurations can be compared.
const FEWEST_RUNS: f64 = 2.0;
/// A rule of thumb for a useful budget, in runs as long as the default's.
const BASE_RUNS: f64 = 100.0;
const RUNS_FOR_EACH_PARAMETER: f64 = 20.0;

pub(super) fn instances(scenario: &Scenario) -> Finding {
    let topic = Topic("instances");
    let (training, test) = (scenario.training_instances(), scenario.test_instances);
    let observed = format!("{} to train on", count(training, "instance"));
    match (training, test) {
        (0, _) if scenario.target.command.uses(&Placeholder::Instance) => topic.problem(
            "the command has `{instance}`, but there are no instances to try it on",
            "Add `instances: FOLDER`. Only `gga online` can do without.",
        ),
        (0, _) => topic.ok("the solver takes none"),
        (_, 1..) => topic.ok(format!("{observed}, and {test} to judge the result on")),
        (ENOUGH_INSTANCES.., 0) => topic.ok(observed + "; some are set aside to judge the result"),
        _ => topic.warning(
            observed + ", too few to set any aside: the result may suit only these",
            format!("Give {ENOUGH_INSTANCES} or more, or add `test_instances`."),
        ),
    }
}

pub(super) fn cutoff(scenario: &Scenario, sample: &[Trial], others: &[Trial]) -> Finding {
    let (topic, target) = (Topic("cutoff"), &scenario.target);
    let with = |status| sample.iter().filter(move |trial| trial.is(status));
    let (solved, timeouts) = (with(Status::Solved).count(), with(Status::TimedOut).count());
    let (cutoff, runs) = (duration(target.stated_cutoff), count(sample.len(), "run"));
    let observed = format!("the default reached the cutoff of {cutoff} in {timeouts} of {runs}");
    let mut advice = String::from("Raise `cutoff`, or add easier instances.");
    if target.bounds.wall_limit.is_some() {
        advice += " `wall_limit` ends runs too.";
    }
    if target.reading.value.is_some() && !target.reading.anytime {
        advice += " If the solver runs until it is stopped, add `anytime: true` to the objective.";
    }
    let slowest = with(Status::Solved).map(|trial| trial.outcome.seconds).fold(0.0, f64::max);
    let all_fail = !others.is_empty() && !others.iter().any(|trial| trial.is(Status::Solved));
    if timeouts > 0 && solved == 0 && all_fail {
        topic.problem(observed + ", and no other configuration succeeded", advice)
    } else if timeouts > solved {
        topic.warning(observed, advice)
    } else if solved == 0 || with(Status::Capped).count() > solved {
        topic.out_of_time()
    } else if solved < sample.len() {
        topic.ok(observed)
    } else if scenario.objective.is_runtime()
        && scenario.limits.affordable_runs(target.cutoff, 1) < ROOM
        && scenario.limits.runs.is_none()
        && target.cutoff > ROOM * ROOM * slowest
    {
        topic.warning(
            format!("a few runs up to the cutoff of {cutoff} would use up the budget"),
            format!(
                "Lower `cutoff` to about {}: the default's slowest run took {}.",
                duration((ROOM * slowest).ceil().max(1.0)),
                duration(slowest)
            ),
        )
    } else {
        topic.ok(format!("{cutoff}; the default's slowest run took {}", duration(slowest)))
    }
}

pub(super) fn budget(scenario: &Scenario, sample: &[Trial], slots: usize) -> Finding {
    let (topic, limits) = (Topic("budget"), scenario.limits);
    let parameters = scenario.space().parameters().len();
    let wanted = BASE_RUNS + RUNS_FOR_EACH_PARAMETER * parameters as f64;
    let each = if sample.is_empty() { 0.0 } else { mean(sample) };
    let time = duration((wanted * each / slots as f64 / 60.0).ceil().max(1.0) * 60.0);
    if limits.is_unlimited() {
        return topic.warning(
            "the scenario has no budget",
            format!("Add `budget: {{time: {time}}}` or more, or tune with --time."),
        );
    } else if sample.iter().all(|trial| trial.is(Status::Capped)) {
        return topic.out_of_time();
    }
    // Runs that take no measurable time still take that of starting a process.
    let runs = limits.affordable_runs(each.max(1e-3), slots).round();
    let observed = format!(
        "it pays for about {} like the default's, {slots} at a time, to tune {}",
        count(runs as usize, "run"),
        count(parameters, "parameter")
    );
    let enough = match limits.runs {
        Some(limit) if (limit as f64) < wanted => format!("runs: {wanted}"),
        _ => format!("time: {time}"),
    };
    let advice = format!("Give `budget: {{{enough}}}` or more, or tune fewer parameters.");
    if runs < FEWEST_RUNS {
        topic.problem(observed, advice)
    } else if runs < wanted {
        topic.warning(observed, advice)
    } else {
        topic.ok(observed)
    }
}
