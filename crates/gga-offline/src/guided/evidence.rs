//! What the configurations' own runs show, whatever the surrogate expects of their values.

use std::collections::BTreeMap;

use foldhash::HashMap;
use gga_model::Surrogate;
use gga_race::{Cost, Job, JobId, Run, Score, Status};
use gga_space::Configuration;

use super::Request;
use crate::cases::Cases;
use crate::history::History;

/// A challenger needs runs on `REQUIRED_FACTOR * sqrt(n)` instances after `n` runs, in this range.
const REQUIRED_FACTOR: f64 = 0.22;
const REQUIRED_RANGE: (usize, usize) = (3, 30);
/// It needs a run on every instance, if there are at most this many and the search will make
/// `RUNS_PER_COVERED_INSTANCE` runs for each. One untried instance can hide a timeout, which
/// matters most if the default has none.
const MAX_COVERED_INSTANCES: usize = 20;
const RUNS_PER_COVERED_INSTANCE: usize = 4;
/// The default is not competitive if more of its runs are unsolved, or another's cost is lower by
/// the factor `LARGE_GAIN`.
const MAX_UNSOLVED_FRACTION: f64 = 0.3;
const LARGE_GAIN: f64 = 2.2;
/// The number of runs in the whole search is extrapolated from at least this much progress.
const MIN_PROGRESS: f64 = 0.05;
/// Only this many of a configuration's latest runs count.
const MAX_RUNS: usize = 200;
/// Costs are compared at this power: between the objective's mean, which one timeout dominates,
/// and the logarithm, which hardly sees it.
const COST_EXPONENT: f64 = 0.5;
/// The surrogate's noise counts as this many runs in a configuration's variance.
const PRIOR_RUN_COUNT: f64 = 3.0;

/// A view of the finished and the running jobs.
pub(super) struct Evidence<'a> {
    pub history: &'a History,
    pub surrogate: &'a Surrogate,
    pub cases: &'a Cases,
    /// See [`Evidence::is_default_competitive`].
    pub is_default_competitive: bool,
    pub progress: f64,
    pub running: &'a BTreeMap<JobId, (Job, Request)>,
}

/// The weighted mean of a configuration's costs.
struct Summary {
    mean: f64,
    weight: f64,
    squared_deviations: f64,
}

impl Evidence<'_> {
    /// The coverage that a challenger needs to become the incumbent.
    pub fn get_required_coverage(&self) -> usize {
        let (run_count, instance_count) = (self.history.training().len(), self.cases.instances());
        let required = (REQUIRED_FACTOR * (run_count as f64).sqrt()) as usize;
        let covers_all = instance_count
            <= MAX_COVERED_INSTANCES
                .min(self.estimate_total_runs() as usize / RUNS_PER_COVERED_INSTANCE)
            && self.is_default_competitive;
        let required = required.clamp(REQUIRED_RANGE.0, REQUIRED_RANGE.1);
        required.max(if covers_all { instance_count } else { 0 }).min(self.cases.count())
    }

    /// The number of runs that the whole search will make.
    pub fn estimate_total_runs(&self) -> f64 {
        self.history.training().len() as f64 / self.progress.max(MIN_PROGRESS)
    }

    /// Whether the default solves most instances, and none of `others` has measured far better.
    /// Only then is guarding against a hidden timeout worth a run on every instance.
    pub fn is_default_competitive<'a>(
        &self,
        default: &Configuration,
        mut others: impl Iterator<Item = &'a Configuration>,
    ) -> bool {
        let runs = Vec::from_iter(self.list_runs(default));
        let unsolved_count = runs.iter().filter(|it| it.outcome.status != Status::Solved).count();
        let default_mean = self.summarize(default).map_or(0.0, |summary| summary.mean);
        let is_far_better = |other| {
            self.count_coverage(other, false) >= REQUIRED_RANGE.0
                && self
                    .summarize(other)
                    .is_some_and(|it| it.mean * LARGE_GAIN.powf(COST_EXPONENT) < default_mean)
        };
        unsolved_count as f64 <= MAX_UNSOLVED_FRACTION * runs.len() as f64
            && !others.any(is_far_better)
    }

    /// The number of a configuration's runs on each instance.
    pub fn count_runs(
        &self,
        configuration: &Configuration,
        includes_running: bool,
    ) -> HashMap<usize, usize> {
        let finished = self.list_runs(configuration).map(|run| &run.job);
        let running = self.running.values().map(|(job, _)| job);
        let running = running.filter(|job| includes_running && job.configuration == *configuration);
        let mut counts = HashMap::default();
        finished.chain(running).for_each(|job| *counts.entry(job.case.instance).or_default() += 1);
        counts
    }

    /// The number of instances that a configuration has run on or, if that is all, of its runs.
    pub fn count_coverage(&self, configuration: &Configuration, includes_running: bool) -> usize {
        let counts = self.count_runs(configuration, includes_running);
        if counts.len() < self.cases.instances() { counts.len() } else { counts.values().sum() }
    }

    /// By how many standard errors the challenger's runs cost less than the incumbent's. It is
    /// infinite, with either sign, if both have run every case of a deterministic task.
    pub fn compute_lead(&self, challenger: &Configuration, incumbent: &Configuration) -> f64 {
        if let Some(is_better) = self.compare_exactly(challenger, incumbent) {
            return if is_better { f64::INFINITY } else { f64::NEG_INFINITY };
        }
        let (Some(challenger), Some(incumbent)) =
            (self.summarize(challenger), self.summarize(incumbent))
        else {
            return 0.0;
        };
        let prior_deviation =
            self.surrogate.get_noise() * COST_EXPONENT * challenger.mean.min(incumbent.mean);
        let compute_variance = |Summary { weight, squared_deviations, .. }: &Summary| {
            (PRIOR_RUN_COUNT * prior_deviation.powi(2) + squared_deviations)
                / (PRIOR_RUN_COUNT + weight)
                / weight
        };
        let variance = compute_variance(&challenger) + compute_variance(&incumbent);
        (incumbent.mean - challenger.mean) / variance.sqrt().max(f64::MIN_POSITIVE)
    }

    /// Whether the challenger is better, if both have finished every case.
    pub fn compare_exactly(
        &self,
        challenger: &Configuration,
        incumbent: &Configuration,
    ) -> Option<bool> {
        (self.cases.count() != usize::MAX).then_some(())?;
        Some(
            self.compute_exact_score(challenger)?
                .compare(&self.compute_exact_score(incumbent)?)
                .is_lt(),
        )
    }

    /// The mean over all cases of a deterministic task, if the configuration has finished them.
    fn compute_exact_score(&self, configuration: &Configuration) -> Option<Score> {
        let get_share = |index| match self.history.cost(configuration, self.cases.training(index)) {
            // A sum of large costs would overflow.
            Cost::Exact(cost) => Some(Cost::Exact(cost / self.cases.count() as f64)),
            Cost::Failure => Some(Cost::Failure),
            Cost::AtLeast(_) => None,
        };
        (0..self.cases.count()).map(get_share).collect()
    }

    /// The latest runs, without those that were cancelled or observed nothing.
    fn list_runs(&self, configuration: &Configuration) -> impl Iterator<Item = &Run> {
        let objective = self.history.get_objective();
        let has_observed = move |run: &&Run| match objective.cost(&run.outcome) {
            Cost::AtLeast(_) => objective.is_runtime() && run.job.cap > 0.0,
            _ => true,
        };
        self.history.get_runs(configuration).rev().filter(has_observed).take(MAX_RUNS)
    }

    fn summarize(&self, configuration: &Configuration) -> Option<Summary> {
        let runs = self.list_runs(configuration);
        let costs = runs.filter_map(|run| self.surrogate.normalize(run));
        let costs = Vec::from_iter(costs.map(|it| ((COST_EXPONENT * it.level).exp(), it.weight)));
        let weight = costs.iter().map(|(_, weight)| *weight).reduce(|a, b| a + b)?;
        let mean = costs.iter().map(|(cost, weight)| cost * weight).sum::<f64>() / weight;
        let squared_deviations =
            costs.iter().map(|(cost, weight)| weight * (cost - mean).powi(2)).sum();
        Some(Summary { mean, weight, squared_deviations })
    }
}
