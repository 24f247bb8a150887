//! A tuning in hindsight: one surrogate of its runs, and what that says of parameters and progress.

mod effects;

use foldhash::HashSet;
use gga_model::Surrogate;
use gga_race::{Cost, Run, Status};
use gga_space::Configuration;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::Tuning;
pub use effects::{Effect, EffectPoint};

/// With fewer runs that succeeded, a surrogate would show little but its prior.
pub(crate) const FEWEST_SUCCESSES: usize = 10;
/// Judging each parameter takes time in the square of their number.
pub(crate) const MOST_PARAMETERS: usize = 1000;
/// The surrogate sees this many runs, and this many runs times parameters, at most.
const MAX_RUNS: usize = 9000;
const MAX_CELLS: usize = 600_000;
/// The epochs of each fit. A fit also selects the interactions, so several short ones learn more
/// than a long one. The last is longer, as its samples give the intervals.
const EPOCH_COUNTS: [usize; 5] = [1, 1, 1, 1, 4];

/// A surrogate of a tuning's runs. Its figures are seconds or reported values, on an average instance.
pub struct Analysis<'a> {
    tuning: &'a Tuning,
    surrogate: Surrogate,
    /// The indices of the runs that the surrogate has seen, ascending.
    sample: Vec<usize>,
    /// The indices of the runs that first showed a configuration better than all before it.
    records: Vec<usize>,
    best: &'a Configuration,
}

impl<'a> Analysis<'a> {
    /// Fits the surrogate, unless there are too few successes or too many parameters.
    pub fn of(tuning: &'a Tuning) -> Option<Self> {
        let (mut rng, parameter_count) =
            (ChaCha8Rng::seed_from_u64(1), tuning.space.parameters().len());
        let count = MAX_RUNS.min(MAX_CELLS / parameter_count.max(1)).min(tuning.runs.len());
        // A fixed stride could fall in step with the races, and see one candidate only.
        let mut sample = rand::seq::index::sample(&mut rng, tuning.runs.len(), count).into_vec();
        sample.sort_unstable();
        let runs = sample.iter().map(|&index| &tuning.runs[index]);
        let success_count = runs.clone().filter(|run| is_success(tuning, run)).count();
        if success_count < FEWEST_SUCCESSES || parameter_count > MOST_PARAMETERS {
            return None;
        }
        let mut surrogate = Surrogate::new(tuning.space.clone(), tuning.objective);
        runs.for_each(|run| surrogate.add(run));
        EPOCH_COUNTS.into_iter().for_each(|count| surrogate.fit(count, &mut rng));

        let records = find_records(tuning, &surrogate);
        let last_record = records.last().map(|&index| &tuning.runs[index].job.configuration);
        let best = tuning.finalist().or(last_record)?;
        Some(Self { tuning, surrogate, sample, records, best })
    }

    /// The best configuration that the search found; until it has said which, the surrogate's choice.
    pub fn best(&self) -> &'a Configuration {
        self.best
    }

    /// What a configuration is likely to take or report in a run that finishes.
    pub fn estimate(&self, configuration: &Configuration) -> f64 {
        self.to_measurement(self.surrogate.predict_level(configuration))
    }

    pub(crate) fn sample_size(&self) -> usize {
        self.sample.len()
    }

    /// The best estimate among the configurations tried so far, by solver seconds, where it changes.
    pub(crate) fn progress(&self) -> Vec<(f64, f64)> {
        let end_times = self.compute_end_times();
        let to_point = |&index: &usize| {
            (end_times[index], self.estimate(&self.tuning.runs[index].job.configuration))
        };
        self.records.iter().map(to_point).collect()
    }

    /// When each success in the sample ended, and what it would have shown on an average instance.
    pub(crate) fn successes(&self) -> Vec<(f64, f64)> {
        let end_times = self.compute_end_times();
        let to_point = |&index: &usize| {
            let run = Some(&self.tuning.runs[index]).filter(|run| is_success(self.tuning, run))?;
            Some((end_times[index], self.to_measurement(self.surrogate.normalize(run)?.level)))
        };
        self.sample.iter().filter_map(to_point).collect()
    }

    /// For each run, the solver seconds up to its end.
    fn compute_end_times(&self) -> Vec<f64> {
        let accumulate = |seconds: &mut f64, run: &Run| {
            *seconds += run.outcome.seconds;
            Some(*seconds)
        };
        self.tuning.runs.iter().scan(0.0, accumulate).collect()
    }

    fn to_measurement(&self, level: f64) -> f64 {
        self.tuning.objective.goal.sign() * self.surrogate.to_typical_cost(level)
    }
}

fn find_records(tuning: &Tuning, surrogate: &Surrogate) -> Vec<usize> {
    let faulty = tuning.runs.iter().filter(|run| run.outcome.status.is_fault());
    let mut seen: HashSet<_> = faulty.map(|run| &run.job.configuration).collect();
    let (mut lowest, mut records) = (f64::INFINITY, Vec::new());
    for (index, run) in tuning.runs.iter().enumerate() {
        if is_success(tuning, run) && seen.insert(&run.job.configuration) {
            let level = surrogate.predict_level(&run.job.configuration);
            if level < lowest {
                lowest = level;
                records.push(index);
            }
        }
    }
    records
}

fn is_success(tuning: &Tuning, run: &Run) -> bool {
    run.outcome.status == Status::Solved && tuning.objective.cost(&run.outcome) != Cost::Failure
}

pub(crate) fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}
