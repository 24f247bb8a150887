//! Which configurations the surrogate proposes: by Thompson sampling, or by a lower-risk estimate.

use foldhash::HashSet;
use gga_space::Configuration;
use rand::RngExt;
use rand::seq::{IndexedRandom, index};
use rand_chacha::ChaCha8Rng;

use crate::Surrogate;
use crate::basis::Cell;
use crate::dataset::{Dataset, Observation};
use crate::descent::{CostFunction, Descent, LocalCosts};
use crate::surface::{Sample, Surface};

/// Samples are shrunk toward the mean to this fraction of their deviation.
const TEMPERATURE: f32 = 0.7;
/// In a proposal, a number moves by at most a log-uniform fraction of its range, from this to 1.
const MIN_RADIUS: f32 = 0.12;
/// A proposal avoids crash latents above a threshold from this range. Crashes cost little, so some
/// proposals go where most configurations crash.
const CRASH_THRESHOLDS: std::ops::Range<f32> = -1.5..0.5;
const ESTIMATE_CRASH_THRESHOLD: f32 = -0.5;
/// At full risk aversion, the cost and the risk of a value that is not the default are raised by
/// this many of their posterior standard deviations.
const DEVIATION_PENALTIES: [f32; 2] = [0.7, 0.25];
/// With this many parameters, the risk aversion is at least one half.
const HALF_AVERSION_PARAMETER_COUNT: f32 = 150.0;
/// The estimate's optimum leaves a default only for this relative gain, and returns to it otherwise.
const MIN_GAIN: f32 = 0.002;
/// This many of the latest successful configurations are ranked.
const RECENT_COUNT: usize = 100;

/// The acquisition functions of one fit. Pass its methods that same surrogate, not yet refitted.
pub struct Acquisition {
    descent: Descent,
    local_costs: LocalCosts,
    reference: Vec<Cell>,
    samples: Vec<Sample>,
    /// The posterior mean, made pessimistic about values that are not the default.
    estimate: Sample,
}

impl Acquisition {
    /// Costs are most accurate near `reference`. `risk_aversion` is from 0 to 1.
    pub fn new(surrogate: &Surrogate, reference: &Configuration, risk_aversion: f64) -> Self {
        let Surrogate { dataset, mean, samples, .. } = surrogate;
        let cells = dataset.encode(reference);
        let latents = mean.get_latents(&cells, dataset.find_configuration(reference));
        let mut estimate = mean.clone();
        // The more parameters there are, the more of them look useful by chance.
        let min_aversion =
            cells.len() as f32 / (cells.len() as f32 + HALF_AVERSION_PARAMETER_COUNT);
        let [cost_weight, risk_weight] =
            DEVIATION_PENALTIES.map(|weight| weight * min_aversion.max(risk_aversion as f32));
        add_deviations(&mut estimate.cost, samples.iter().map(|it| &it.cost), cost_weight, dataset);
        add_deviations(&mut estimate.risk, samples.iter().map(|it| &it.risk), risk_weight, dataset);
        let mut samples = samples.clone();
        for sample in &mut samples {
            sample.blend(mean, 1.0 - TEMPERATURE);
            sample.clear_random_effects();
        }
        let (descent, local_costs) = (Descent::new(dataset), LocalCosts::new(surrogate, latents));
        Self { descent, local_costs, reference: cells, samples, estimate }
    }

    /// The fraction of the reference's expected cost that is due to outliers.
    pub fn get_outlier_fraction(&self) -> f64 {
        self.local_costs.get_outlier_fraction()
    }

    /// Thompson sampling: one pass of coordinate descent on a random posterior sample.
    pub fn propose(
        &self,
        surrogate: &Surrogate,
        start: &Configuration,
        rng: &mut ChaCha8Rng,
    ) -> Configuration {
        let sample = &self.mix_samples(rng);
        let function = CostFunction::new(
            self.local_costs,
            sample,
            &self.reference,
            rng.random_range(CRASH_THRESHOLDS),
        );
        let (radius, order) = (MIN_RADIUS.powf(rng.random()), self.shuffle_parameters(rng));
        self.descent.run(&surrogate.dataset, &function, start, &order, radius, 0.0)
    }

    /// The estimate's optimum, by two passes of coordinate descent.
    pub fn find_optimum(
        &self,
        surrogate: &Surrogate,
        start: &Configuration,
        rng: &mut ChaCha8Rng,
    ) -> Configuration {
        let mut function = self.create_estimate_function();
        function.allow_crash_latent_of(&self.reference);
        let order = self.shuffle_parameters(rng).repeat(2);
        self.descent.run(&surrogate.dataset, &function, start, &order, 1.0, MIN_GAIN)
    }

    /// The latest configurations that have succeeded, the lowest posterior mean first.
    pub fn rank_recent<'a>(&self, surrogate: &'a Surrogate) -> Vec<&'a Configuration> {
        let (dataset, function) = (&surrogate.dataset, self.create_estimate_function());
        let mut seen = HashSet::default();
        let rows =
            dataset.rows.iter().rev().filter(|it| matches!(it.observation, Observation::Exact(_)));
        let indices = rows.map(|row| row.configuration).filter(|index| seen.insert(*index));
        let mut ranking = Vec::from_iter(indices.take(RECENT_COUNT).map(|index| {
            let [cost, risk] = surrogate.mean.get_latents(&dataset.get_cells(index), Some(index));
            (function.evaluate([cost as f32, risk as f32, f32::MIN]), index)
        }));
        ranking.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranking.into_iter().map(|(_, index)| &dataset.configurations[index]).collect()
    }

    /// Takes each parameter's effects from a sample of its own. With whole samples, the proposals of
    /// one fit would vary in only a dozen directions, and confound the parameters.
    fn mix_samples(&self, rng: &mut ChaCha8Rng) -> Sample {
        let mut choose = || self.samples.choose(rng).unwrap_or(&self.estimate);
        let mut mixed = choose().clone();
        for parameter in 0..self.reference.len() {
            let source = choose();
            mixed.cost.main_effects[parameter].clone_from(&source.cost.main_effects[parameter]);
            mixed.risk.main_effects[parameter].clone_from(&source.risk.main_effects[parameter]);
        }
        mixed
    }

    fn create_estimate_function(&self) -> CostFunction<'_> {
        CostFunction::new(
            self.local_costs,
            &self.estimate,
            &self.reference,
            ESTIMATE_CRASH_THRESHOLD,
        )
    }

    fn shuffle_parameters(&self, rng: &mut ChaCha8Rng) -> Vec<usize> {
        index::sample(rng, self.reference.len(), self.reference.len()).into_vec()
    }
}

/// Raises each main effect by `weight` standard deviations of its difference from the default's.
fn add_deviations<'a>(
    mean: &mut Surface,
    samples: impl ExactSizeIterator<Item = &'a Surface> + Clone,
    weight: f32,
    dataset: &Dataset,
) {
    let count = samples.len().max(1) as f32;
    for (parameter, coefficients) in mean.main_effects.iter_mut().enumerate() {
        let default = dataset.encode_default(parameter);
        let (size, at_default) =
            (dataset.bases[parameter].size(), default.interpolate(coefficients));
        for (index, coefficient) in coefficients[..size].iter_mut().enumerate() {
            let effects = samples.clone().map(|sample| &sample.main_effects[parameter]);
            let errors =
                effects.map(|it| it[index] - default.interpolate(it) - (*coefficient - at_default));
            *coefficient +=
                weight * (errors.map(|error| error * error).sum::<f32>() / count).sqrt();
        }
    }
}
