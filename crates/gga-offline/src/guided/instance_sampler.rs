//! Which instance each run of the guided search uses.

use foldhash::HashMap;
use gga_model::{InstanceStatistics, Surrogate};
use gga_race::Case;
use rand::RngExt;
use rand::seq::{IndexedRandom, index};
use rand_chacha::ChaCha8Rng;

use super::Purpose;
use crate::cases::Cases;

/// After `n` jobs, at least `ACTIVATION_FACTOR * n^ACTIVATION_EXPONENT` instances are in use. Each new
/// one costs about a run before it tells anything about the parameters.
const ACTIVATION_FACTOR: f64 = 0.35;
const ACTIVATION_EXPONENT: f64 = 0.77;
/// The probability that an evaluation run uses a new instance.
const EVALUATION_ACTIVATION_PROBABILITY: f64 = 0.4;
/// Each choice is made among this many random instances.
const SHORTLIST_SIZE: usize = 48;
/// An instance whose runs cost nothing must still be drawn, to complete a coverage.
const MIN_RELATIVE_COST: f64 = 1e-3;
/// Times are raised by this fraction of their mean, so that the weight of an instance with zero times is finite.
const TIME_OFFSET: f64 = 0.01;

pub(super) struct InstanceSampler {
    cases: Cases,
    is_time_limited: bool,
    /// The instances in use are the first ones of the cases' order.
    active_count: usize,
    job_count: usize,
}

impl InstanceSampler {
    pub fn new(
        cases: &Cases,
        is_time_limited: bool,
        run_count: usize,
        surrogate: &Surrogate,
    ) -> Self {
        let is_known = |&position: &usize| {
            surrogate.get_instance_statistics(cases.training(position).instance).is_some()
        };
        let active_count = (0..cases.instances()).take_while(is_known).count().max(1);
        Self { cases: cases.clone(), is_time_limited, active_count, job_count: run_count }
    }

    /// `run_counts` has the number of the configuration's runs on each instance.
    pub fn sample_case(
        &mut self,
        purpose: Purpose,
        run_counts: &HashMap<usize, usize>,
        surrogate: &Surrogate,
        rng: &mut ChaCha8Rng,
    ) -> Case {
        let scheduled_count = ACTIVATION_FACTOR * (self.job_count as f64).powf(ACTIVATION_EXPONENT);
        let must_be_new = purpose != Purpose::Proposal || self.cases.count() != usize::MAX;
        let activates = self.active_count < scheduled_count as usize
            || (must_be_new && run_counts.len() >= self.active_count)
            || (purpose == Purpose::Evaluation
                && rng.random::<f64>() < EVALUATION_ACTIVATION_PROBABILITY);
        let position = if purpose == Purpose::Initial {
            run_counts.len().min(self.cases.instances() - 1)
        } else if activates && self.active_count < self.cases.instances() {
            self.active_count += 1;
            self.active_count - 1
        } else {
            let repetition_exponent = if must_be_new { -40 } else { -2 };
            let get_factor = |instance| {
                (1.0 + *run_counts.get(&instance).unwrap_or(&0) as f64).powi(repetition_exponent)
            };
            self.sample_active_position(purpose, get_factor, surrogate, rng)
        };
        // Each job gets its own seed.
        self.job_count += 1;
        self.cases.training(position + (self.job_count - 1) * self.cases.instances())
    }

    /// An instance is the likelier the more of the cost it makes up, and the shorter its runs are.
    fn sample_active_position(
        &self,
        purpose: Purpose,
        get_factor: impl Fn(usize) -> f64,
        surrogate: &Surrogate,
        rng: &mut ChaCha8Rng,
    ) -> usize {
        // A proposal's first run should be cheap, and further runs should test it where it matters.
        let (cost_exponent, time_exponent) = match purpose {
            Purpose::Initial | Purpose::Proposal => (0.3, 0.65),
            Purpose::FollowUp | Purpose::Evaluation => (0.7, 0.3),
        };
        let shortlist =
            index::sample(rng, self.active_count, self.active_count.min(SHORTLIST_SIZE));
        let shortlist = Vec::from_iter(shortlist.into_iter().map(|position| {
            let instance = self.cases.training(position).instance;
            (position, get_factor(instance), surrogate.get_instance_statistics(instance))
        }));
        let times = shortlist.iter().filter_map(|it| Some(it.2?.mean_seconds));
        let mean_seconds = times.clone().sum::<f64>() / times.count().max(1) as f64;
        let compute_weight =
            |InstanceStatistics { relative_cost, relevance, mean_seconds: seconds }| {
                let uses_time = self.is_time_limited && mean_seconds > 0.0;
                let relative_time =
                    if uses_time { seconds / mean_seconds + TIME_OFFSET } else { 1.0 };
                relevance * relative_cost.max(MIN_RELATIVE_COST).powf(cost_exponent)
                    / relative_time.powf(time_exponent)
            };
        let chosen = shortlist.choose_weighted(rng, |it| it.1 * it.2.map_or(1.0, compute_weight));
        chosen.unwrap_or(&shortlist[0]).0
    }
}
