//! Which instances decide the mean cost.

use crate::dataset::{Dataset, Observation, Row};

/// Each run on an instance discounts the earlier ones by this factor.
const DECAY: f64 = 0.8;
/// An instance that no run has solved loses its share after about this many runs.
const MAX_UNSOLVED_RUNS: f64 = 10.0;
/// An instance with this relative cost has a relevance of one half.
const RELEVANCE_THRESHOLD: f64 = 0.08;
const MIN_RELEVANCE: f64 = 0.01;

/// What the recent runs on one instance have shown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct InstanceStatistics {
    /// Its contribution to the objective, where the mean over all instances is 1.
    pub relative_cost: f64,
    /// The weight of its runs in the fit, from 0 to 1. Differences on an instance that costs
    /// almost nothing do not change the objective, however precisely they are measured.
    pub relevance: f64,
    /// The mean duration of its runs, for a runtime objective.
    pub mean_seconds: f64,
}

impl Default for InstanceStatistics {
    fn default() -> Self {
        Self { relative_cost: 1.0, relevance: 1.0, mean_seconds: 0.0 }
    }
}

#[derive(Clone, Default)]
struct Sums {
    weight: f64,
    cost: f64,
    seconds: f64,
    run_count: f64,
    is_solved: bool,
}

/// `get_cost` gives the contribution of a row that has not failed, from its index.
pub(crate) fn compute_statistics(
    dataset: &Dataset,
    get_cost: impl Fn(usize) -> f64,
) -> Vec<InstanceStatistics> {
    let mut all_sums = vec![Sums::default(); dataset.instances.len()];
    for (index, &Row { instance, observation, .. }) in dataset.rows.iter().enumerate() {
        let sums = &mut all_sums[instance];
        sums.run_count += 1.0;
        sums.is_solved |= matches!(observation, Observation::Exact(_));
        if let Observation::Exact(seconds) | Observation::Censored(seconds) = observation {
            sums.weight = DECAY * sums.weight + 1.0;
            sums.cost = DECAY * sums.cost + get_cost(index);
            sums.seconds = DECAY * sums.seconds + seconds;
        }
    }
    let get_discount = |sums: &Sums| match sums.is_solved {
        true => 1.0,
        false => 1.0 / (1.0 + (sums.run_count / MAX_UNSOLVED_RUNS).powi(4)),
    };
    let measured = Vec::from_iter(all_sums.iter().filter(|sums| sums.weight > 0.0));
    let compute_mean = |get: &dyn Fn(&Sums) -> f64| {
        let values = measured.iter().map(|sums| get(sums) / sums.weight / measured.len() as f64);
        values.sum::<f64>().clamp(f64::MIN_POSITIVE, f64::MAX)
    };
    let mean_cost = compute_mean(&|sums| get_discount(sums) * sums.cost);
    let mean_seconds = compute_mean(&|sums| sums.seconds);
    let summarize = |sums: &Sums| {
        // An instance on which every run has failed is probably broken.
        let (relative_cost, mean_seconds) = match sums.weight > 0.0 {
            true => (
                get_discount(sums) * (sums.cost / sums.weight).min(f64::MAX) / mean_cost,
                sums.seconds / sums.weight,
            ),
            false => (sums.run_count.max(1.0).powi(-2), mean_seconds),
        };
        let relevance = 1.0 / (1.0 + (RELEVANCE_THRESHOLD / relative_cost).powi(2));
        InstanceStatistics { relative_cost, relevance: relevance.max(MIN_RELEVANCE), mean_seconds }
    };
    all_sums.iter().map(summarize).collect()
}
