//! How far the same run differs: by itself, with other seeds, and with every slot busy.

use gga_process::Placeholder;
use gga_race::{Case, Job, Status};
use gga_scenario::Scenario;

use super::finding::{Finding, Topic, duration};
use super::trial::{Trial, Trials};
use crate::setup::SetupError;

const REPEATS: usize = 5;
const FEWEST_REPEATS: usize = 3;
/// Seconds below which a run is mostly the start of a process.
const TOO_SHORT: f64 = 0.01;
/// A standard deviation above this share of the mean hides the usual gains.
const NOISY: f64 = 0.15;
/// Seeds matter if they spread the times this much more than repeats do.
const BEYOND_NOISE: f64 = 3.0;
const LEAST_SPREAD: f64 = 0.03;
const SLOWED_DOWN: f64 = 1.25;
/// From the range of a tuning's seeds, up to its end: some solvers take only small ones.
const SEEDS: [u64; REPEATS] = [2_000_000_000, 2, 618_033_989, 1_236_067_977, 854_101_966];

/// The probe's run several times over, one at a time.
pub(super) fn repeats(trials: &mut Trials, probe: &Trial) -> Result<Vec<Trial>, SetupError> {
    trials.run(&vec![probe.job.clone(); REPEATS], 1)
}

pub(super) fn noise(scenario: &Scenario, repeats: &[Trial]) -> Finding {
    let topic = Topic("noise");
    if let Some(failed) = repeats.iter().find(|trial| trial.has_failed()) {
        return topic.warning(
            format!("a run that had succeeded failed when it was repeated: {}", failed.failure()),
            "Look for chance in the solver, and for files that one run leaves to the next.",
        );
    } else if repeats.len() < FEWEST_REPEATS {
        return topic.out_of_time();
    }
    let runs = repeats.len();
    if !scenario.objective.is_runtime() {
        let observed = format!("the same run reported different values in {runs} repeats");
        return match values_differ(repeats) {
            true if scenario.deterministic => {
                topic.warning(observed, "Set `deterministic: false`.")
            }
            true => topic.ok(observed + ", which a tuning averages out"),
            false => topic.ok(format!("the same run reported the same value {runs} times")),
        };
    }
    let (mean, spread) = (mean(repeats), spread(repeats));
    let observed =
        format!("the same run takes {} ± {:.0}% in {runs} repeats", duration(mean), 100.0 * spread);
    if mean < TOO_SHORT {
        topic.warning(observed, "Use harder instances: this is mostly the start of a process.")
    } else if spread > NOISY {
        topic.warning(
            observed,
            "Stop other work on this machine, and pass `{seed}` if the solver draws its own. \
             Otherwise small gains will need a larger budget to show.",
        )
    } else {
        topic.ok(observed)
    }
}

pub(super) fn seeds(
    trials: &mut Trials,
    probe: &Trial,
    repeats: &[Trial],
) -> Result<Finding, SetupError> {
    let (topic, scenario) = (Topic("seeds"), trials.scenario);
    let instance = trials.target.instances.get(probe.job.case.instance);
    if !trials.target.command.uses(&Placeholder::Seed) {
        return Ok(topic.ok("the command has no `{seed}`; add it if the solver takes one"));
    } else if instance.is_some_and(|instance| instance.seed.is_some()) {
        return Ok(topic.ok("the instances come with their own seeds"));
    }
    let jobs = SEEDS.map(|seed| Job { case: Case { seed, ..probe.job.case }, ..probe.job.clone() });
    let seeded = trials.run(&jobs, 1)?;
    if let Some(failed) = seeded.iter().find(|trial| trial.has_failed())
        && !scenario.deterministic
    {
        return Ok(topic.warning(
            format!("the default failed with another seed: {}", failed.failure()),
            "Seeds run from 1 to 2000000000. If the solver takes only small ones, write a fixed \
             seed into the command and set `deterministic: true`.",
        ));
    } else if seeded.len().min(repeats.len()) < FEWEST_REPEATS {
        return Ok(topic.out_of_time());
    }
    let effect = if scenario.objective.is_runtime() {
        let spread_by_seed = spread(&seeded);
        let matters = mean(&seeded) >= TOO_SHORT
            && spread_by_seed > BEYOND_NOISE * spread(repeats).max(LEAST_SPREAD);
        matters.then(|| format!("the seed changes the time by ± {:.0}%", 100.0 * spread_by_seed))
    } else {
        values_differ(&seeded).then(|| "the value differs from seed to seed".into())
    };
    Ok(match effect {
        Some(effect) if scenario.deterministic => topic.warning(
            effect + ", but the scenario is `deterministic`",
            "Set `deterministic: false`, or the result will be tuned to one seed.",
        ),
        Some(effect) => topic.ok(effect + ", so a tuning tries many"),
        None => topic.ok("the seed has no effect on the default that stands out from the noise"),
    })
}

pub(super) fn load(
    trials: &mut Trials,
    probe: &Trial,
    repeats: &[Trial],
) -> Result<Option<Finding>, SetupError> {
    let (topic, slots) = (Topic("load"), trials.slots);
    if slots == 1 {
        return Ok(None);
    }
    let busy = trials.run(&vec![probe.job.clone(); FEWEST_REPEATS * slots], slots)?;
    let succeeds = |trial: &Trial| trial.is(Status::Solved);
    if let Some(failed) = busy.iter().find(|trial| trial.has_failed())
        && repeats.iter().all(succeeds)
    {
        return Ok(Some(topic.warning(
            format!(
                "a run that succeeds alone failed with {slots} at a time: {}",
                failed.failure()
            ),
            "If runs share a file, put `{run}` into its name. Otherwise lower --jobs.",
        )));
    } else if busy.len() < slots || repeats.len() < FEWEST_REPEATS {
        return Ok(Some(topic.out_of_time()));
    }
    let ratio = median(&busy) / median(repeats).max(f64::MIN_POSITIVE);
    let observed = format!("with {slots} at a time, a run takes {ratio:.2} times as long as alone");
    let is_clear = median(&busy) >= TOO_SHORT && ratio > SLOWED_DOWN + spread(repeats);
    Ok(Some(if is_clear && trials.scenario.objective.is_runtime() {
        let advice = format!(
            "Tune with --jobs {} if the times must match those of a solver that runs alone.",
            slots / 2
        );
        topic.warning(observed, advice)
    } else {
        topic.ok(observed)
    }))
}

fn values_differ(trials: &[Trial]) -> bool {
    let values: Vec<f64> = trials.iter().filter_map(|trial| trial.outcome.value).collect();
    values.windows(2).any(|pair| pair[0] != pair[1])
}

pub(super) fn mean(trials: &[Trial]) -> f64 {
    trials.iter().map(|trial| trial.outcome.seconds).sum::<f64>() / trials.len() as f64
}

fn median(trials: &[Trial]) -> f64 {
    let mut seconds: Vec<_> = trials.iter().map(|trial| trial.outcome.seconds).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

/// The standard deviation of the times, as a share of their mean.
fn spread(trials: &[Trial]) -> f64 {
    let mean = mean(trials);
    let squares: f64 = trials.iter().map(|trial| (trial.outcome.seconds - mean).powi(2)).sum();
    (squares / (trials.len() - 1) as f64).sqrt() / mean.max(f64::MIN_POSITIVE)
}
