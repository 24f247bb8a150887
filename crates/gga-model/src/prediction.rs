//! Predictions of a fitted surrogate.

use gga_race::{Goal, Run};
use gga_space::Configuration;

use crate::dataset::Observation;
use crate::surface::{Sample, Surface};
use crate::{InstanceStatistics, Surrogate, normal};

/// A mean over instances uses at most this many.
const MAX_INSTANCES: usize = 256;
/// A longer cutoff counts as this many typical runs. Its penalty would swamp all times.
const MAX_CUTOFF_FACTOR: f64 = 1e4;
/// A capped run that is no outlier takes about this many times its cap.
const CENSORED_TIME_FACTOR: f64 = 1.5;
/// For reported costs: the cost of an outlier, relative to a regular run of its configuration, and
/// the cost of a failure, relative to a typical run.
const OUTLIER_COST: f64 = 10.0;
const FAILURE_COST: f64 = 50.0;

/// A run's cost, made comparable across instances.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NormalizedCost {
    /// Its level on an average instance, with the expected penalty if it was capped or failed.
    pub level: f64,
    /// The relevance of its instance.
    pub weight: f64,
}

impl Surrogate {
    /// The standard deviation of the level from run to run.
    pub fn get_noise(&self) -> f64 {
        self.mixture.noise
    }

    /// What is known of an instance, if the last fit has seen a run on it.
    pub fn get_instance_statistics(&self, instance: usize) -> Option<InstanceStatistics> {
        Some(self.instances[self.dataset.find_instance(instance)?])
    }

    /// How much higher levels are on this instance than on an average one.
    pub fn get_instance_effect(&self, instance: usize) -> f64 {
        let index = self.dataset.find_instance(instance);
        index.map_or(0.0, |index| self.mean.cost.instance_effects[index].into())
    }

    /// For a runtime objective: the logarithm of the mean time from the parameter values alone.
    /// A run that times out takes the cutoff, because at its full penalty a risk that the runs barely
    /// show would swamp the times. It is averaged with the log penalty of crashing on every run.
    pub fn predict_log_time(&self, configuration: &Configuration) -> f64 {
        let cells = self.dataset.encode(configuration);
        let latents = self.mean.get_latents(&cells, None);
        let [regular, outlier] = self.compute_expected_costs(&self.mean, latents);
        let penalty = self.get_timeout_cost().map_or(1.0, |cost| cost / self.get_cutoff());
        let log_cost = (regular + outlier / penalty).ln();
        let Some((crash, crash_cost)) = self.mean.crash.as_ref().zip(self.get_timeout_cost())
        else {
            return log_cost;
        };
        log_cost + normal::cdf(crash.evaluate(&cells).into()) * (crash_cost.ln() - log_cost)
    }

    /// The level of a regular run, from the parameter values alone. For a runtime it is about the
    /// log time; see [`to_typical_cost`](Self::to_typical_cost).
    pub fn predict_level(&self, configuration: &Configuration) -> f64 {
        self.mean.cost.evaluate(&self.dataset.encode(configuration)).into()
    }

    /// The level under each posterior sample.
    pub fn sample_levels(&self, configuration: &Configuration) -> Vec<f64> {
        let cells = self.dataset.encode(configuration);
        self.samples.iter().map(|sample| sample.cost.evaluate(&cells).into()).collect()
    }

    /// The log cost without crashes under each posterior sample, with the configuration's own effects.
    pub fn sample_log_costs(&self, configuration: &Configuration) -> Vec<f64> {
        let cells = self.dataset.encode(configuration);
        let index = self.dataset.find_configuration(configuration);
        let compute =
            |sample| self.compute_log_cost(sample, Sample::get_latents(sample, &cells, index));
        self.samples.iter().map(compute).collect()
    }

    /// The seconds on an average instance, or the mean reported cost, that a level stands for.
    pub fn to_typical_cost(&self, level: f64) -> f64 {
        let effects = &self.mean.cost.instance_effects;
        if self.objective.is_runtime() {
            return self.transform.to_cost(level, 0);
        }
        let effects = effects.iter().take(MAX_INSTANCES).enumerate();
        let count = effects.len() as f64;
        effects
            .map(|(index, &it)| self.transform.to_cost(level + f64::from(it), index) / count)
            .sum()
    }

    /// `None` if the run says nothing, or the last fit has not seen its instance.
    pub fn normalize(&self, Run { job, outcome }: &Run) -> Option<NormalizedCost> {
        let instance = self.dataset.find_instance(job.case.instance)?;
        let effect = f64::from(self.mean.cost.instance_effects[instance]);
        let to_level = |cost| self.transform.to_target(cost, instance) - effect;
        let level = match Observation::from_outcome(outcome, self.objective)? {
            Observation::Exact(cost) => to_level(cost),
            Observation::Censored(seconds) => {
                let cells = self.dataset.encode(&job.configuration);
                let index = self.dataset.find_configuration(&job.configuration);
                let [cost, risk] = self.get_instance_latents(
                    &self.mean,
                    self.mean.get_latents(&cells, index),
                    instance,
                );
                let bound = self.transform.to_target(seconds, instance);
                let attribution = self.mixture.compute_attribution(bound, true, cost, risk);
                let expected =
                    self.estimate_censored_cost(seconds, attribution.outlier_probability);
                // A run that was cancelled early is no sign of speed.
                to_level(expected).max(cost - effect)
            }
            Observation::Failed => self.get_timeout_cost().map_or(FAILURE_COST.ln(), to_level),
        };
        Some(NormalizedCost { level, weight: self.instances[instance].relevance })
    }

    fn get_cutoff(&self) -> f64 {
        self.objective.cutoff.min(MAX_CUTOFF_FACTOR * self.transform.get_typical_target().exp())
    }

    fn get_timeout_cost(&self) -> Option<f64> {
        match self.objective.goal {
            Goal::Runtime { penalty } => Some(penalty * self.get_cutoff()),
            Goal::Minimize | Goal::Maximize => None,
        }
    }

    /// The expected cost of a run that was stopped after `seconds`.
    pub(crate) fn estimate_censored_cost(&self, seconds: f64, outlier_probability: f64) -> f64 {
        let timeout_cost = self.get_timeout_cost().unwrap_or(0.0);
        if seconds >= self.get_cutoff() {
            return timeout_cost.max(seconds);
        }
        let gap =
            self.transform.to_target(self.get_cutoff(), 0) - self.transform.to_target(seconds, 0);
        let timeout_probability =
            outlier_probability * self.mixture.compute_conditional_survival(gap);
        CENSORED_TIME_FACTOR * seconds + timeout_probability * timeout_cost
    }

    fn get_instance_latents(
        &self,
        sample: &Sample,
        [cost, risk]: [f64; 2],
        instance: usize,
    ) -> [f64; 2] {
        let get_effect =
            |it: &Surface| f64::from(*it.instance_effects.get(instance).unwrap_or(&0.0));
        let cost = cost + get_effect(&sample.cost);
        [cost, risk + get_effect(&sample.risk) + self.get_risk_offset(cost)]
    }

    /// The mean over instances of the expected cost from regular runs, and from outliers.
    pub(crate) fn compute_expected_costs(&self, sample: &Sample, latents: [f64; 2]) -> [f64; 2] {
        let noise = self.mixture.noise;
        let cutoff_and_cost = self
            .get_timeout_cost()
            .map(|cost| (self.transform.to_target(self.get_cutoff(), 0), cost));
        let compute_on_instance = |instance| {
            let [target, risk] = self.get_instance_latents(sample, latents, instance);
            let probability = normal::approximate_cdf(risk);
            let Some((cutoff_target, timeout_cost)) = cutoff_and_cost else {
                let regular = latents[0].exp();
                let outlier =
                    if sample.crash.is_some() { FAILURE_COST } else { OUTLIER_COST * regular };
                return [regular, probability * outlier];
            };
            let z = (target - cutoff_target) / noise;
            let finished =
                (target + 0.5 * noise * noise).exp() * normal::approximate_cdf(-z - noise);
            let regular = finished + timeout_cost * normal::approximate_cdf(z);
            let survival = self.mixture.compute_tail_survival(cutoff_target - target);
            [
                (1.0 - probability) * regular,
                probability * (regular + (timeout_cost - regular) * survival),
            ]
        };
        let count = sample.cost.instance_effects.len().clamp(1, MAX_INSTANCES);
        let sums =
            (0..count).map(compute_on_instance).fold([1e-30; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
        sums.map(|sum| sum / count as f64)
    }

    pub(crate) fn compute_log_cost(&self, sample: &Sample, latents: [f64; 2]) -> f64 {
        self.compute_expected_costs(sample, latents).iter().sum::<f64>().ln()
    }
}
