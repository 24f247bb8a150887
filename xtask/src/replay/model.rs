//! One replayed solver: the distribution of a run's outcome, and its exact expectation.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use gga::offline::Task;
use gga::race::{Goal, Job, Limits, Objective, Outcome};
use gga::space::{Configuration, Space};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use twox_hash::XxHash64;

use super::ensemble::Forest;
use super::parameters::{encode, parse_space};
use crate::simulated::SimulatedSolver;

/// Runtimes are rescaled to this cutoff, and those of solved runs lie in this range.
const CUTOFF: f64 = 100.0;
const SOLVED_SECONDS: (f64, f64) = (0.3, 99.0);
const TIMEOUT_COST: f64 = 10.0 * CUTOFF;

pub struct ReplayModel {
    space: Arc<Space>,
    is_runtime: bool,
    /// Solver seconds, or runs for a quality objective.
    budget: f64,
    training_count: usize,
    instances: Vec<Instance>,
    forest: Forest,
    /// The trees for the log cost of a run that finishes, and for the logit of a timeout.
    cost_roots: Vec<u32>,
    timeout_roots: Vec<u32>,
    /// Ascending predictions, each with the quantiles of the measured residuals near it.
    bins: Vec<(f32, Vec<f32>)>,
}

/// A run reports `offset + scale * cost`.
struct Instance {
    offset: f64,
    scale: f64,
    descriptors: Vec<f32>,
}

/// The distribution of one configuration's cost on one instance.
struct Distribution<'a> {
    timeout_probability: f64,
    log_cost: f32,
    /// The residuals of the two nearest bins, each with its probability.
    residuals: [(&'a [f32], f64); 2],
}

impl ReplayModel {
    pub fn load(directory: &Path) -> anyhow::Result<Self> {
        let load = || {
            let space = parse_space(&fs::read_to_string(directory.join("space.txt"))?)?;
            Self::decode(space, &fs::read(directory.join("model.bin"))?)
        };
        load().with_context(|| format!("cannot load the replay model {}", directory.display()))
    }

    fn decode(space: Space, bytes: &[u8]) -> anyhow::Result<Self> {
        let words = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        let mut rest = &words[..];
        let mut take =
            |count: u32| rest.split_off(..count as usize).context("model.bin is truncated");
        let [is_runtime, budget, training_count, count, width, bins, quantiles, costs, timeouts] =
            take(9)?.try_into()?;
        ensure!(bins >= 2 && quantiles > 0 && width > 0, "model.bin has an invalid header");
        let (cost_roots, timeout_roots) = (take(costs)?.to_vec(), take(timeouts)?.to_vec());
        let mut take_floats = |count| {
            take(count).map(|words| Vec::from_iter(words.iter().copied().map(f32::from_bits)))
        };
        let (offsets, scales) = (take_floats(count)?, take_floats(count)?);
        let descriptors = take_floats(count * width)?;
        let (centers, residuals) = (take_floats(bins)?, take_floats(bins * quantiles)?);
        let instances =
            descriptors.chunks(width as usize).enumerate().map(|(index, row)| Instance {
                offset: offsets[index].into(),
                scale: scales[index].into(),
                descriptors: row.into(),
            });
        Ok(Self {
            space: space.into(),
            is_runtime: is_runtime == 1,
            budget: budget.into(),
            training_count: training_count as usize,
            instances: instances.collect(),
            forest: Forest(rest.as_chunks().0.into()),
            cost_roots,
            timeout_roots,
            bins: centers
                .into_iter()
                .zip(residuals.chunks(quantiles as usize).map(Vec::from))
                .collect(),
        })
    }

    fn predict(&self, configuration: &Configuration, instance: &Instance) -> Distribution<'_> {
        let mut inputs = encode(&self.space, configuration);
        inputs.extend(&instance.descriptors);
        let odds = match self.timeout_roots[..] {
            [] => 0.0,
            _ => f64::from(self.forest.predict(&self.timeout_roots, &inputs)).exp(),
        };
        let log_cost = self.forest.predict(&self.cost_roots, &inputs);
        let upper = self.bins.partition_point(|bin| bin.0 < log_cost).clamp(1, self.bins.len() - 1);
        let (low, high) = (&self.bins[upper - 1], &self.bins[upper]);
        let fraction = f64::from((log_cost - low.0) / (high.0 - low.0).max(1e-6)).clamp(0.0, 1.0);
        Distribution {
            timeout_probability: odds / (1.0 + odds),
            log_cost,
            residuals: [(&low.1, 1.0 - fraction), (&high.1, fraction)],
        }
    }

    fn to_cost(&self, log_cost: f32) -> f64 {
        let cost = f64::from(log_cost).exp();
        if self.is_runtime { cost.clamp(SOLVED_SECONDS.0, SOLVED_SECONDS.1) } else { cost }
    }
}

impl SimulatedSolver for ReplayModel {
    fn create_task(&self) -> Task {
        let goal = if self.is_runtime { Objective::par10(CUTOFF).goal } else { Goal::Minimize };
        let task = Task::new(self.space.clone(), Objective { goal, cutoff: CUTOFF });
        Task { training_instances: self.training_count, ..task }
    }

    fn get_limits(&self, fraction: f64) -> Limits {
        match self.is_runtime {
            true => Limits::solver_seconds(self.budget * fraction),
            false => Limits::runs((self.budget * fraction) as u64),
        }
    }

    fn simulate(&self, Job { configuration, case, .. }: &Job) -> Outcome {
        let instance = &self.instances[case.instance];
        let mut hasher = XxHash64::default();
        (configuration, case.instance, case.seed).hash(&mut hasher);
        let mut rng = ChaCha8Rng::seed_from_u64(hasher.finish());
        let Distribution { timeout_probability, log_cost, residuals } =
            self.predict(configuration, instance);
        if rng.random::<f64>() < timeout_probability {
            return Outcome::solved(f64::INFINITY);
        }
        let (residuals, _) = residuals[usize::from(rng.random::<f64>() >= residuals[0].1)];
        let cost = self.to_cost(log_cost + residuals.choose(&mut rng).unwrap_or(&0.0));
        let value = instance.offset + instance.scale * cost;
        if self.is_runtime { Outcome::solved(value) } else { Outcome::valued(value, 1.0) }
    }

    /// The test instances follow the training instances. If there are none, all are used.
    fn compute_test_cost(&self, configuration: &Configuration) -> f64 {
        let test_instances = &self.instances[self.training_count % self.instances.len()..];
        let compute_expectation = |instance| {
            let Distribution { timeout_probability, log_cost, residuals } =
                self.predict(configuration, instance);
            let weighted_mean = |(residuals, probability): (&[f32], f64)| {
                let costs = residuals.iter().map(|residual| self.to_cost(log_cost + residual));
                probability * costs.sum::<f64>() / residuals.len() as f64
            };
            let finished_cost: f64 = residuals.into_iter().map(weighted_mean).sum();
            finished_cost + timeout_probability * (TIMEOUT_COST - finished_cost)
        };
        test_instances.iter().map(compute_expectation).sum::<f64>() / test_instances.len() as f64
    }
}
