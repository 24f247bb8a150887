//! The fit of the three regressions: the cost of a regular run, the risk of an outlier, and
//! whether a configuration always crashes.

use std::sync::Arc;

use gga_race::{Objective, Run};
use gga_space::Space;
use rand_chacha::ChaCha8Rng;

use crate::dataset::{Dataset, Observation};
use crate::instances::{self, InstanceStatistics};
use crate::likelihood::{Mixture, Site};
use crate::priors::Priors;
use crate::regression::Regression;
use crate::surface::Sample;
use crate::transform::{Transform, compute_quantile};

/// The dataset holds this many runs, and runs times parameters, at most. Beyond that, older runs
/// are thinned out, so that memory and the time for each run are bounded.
const MAX_RUNS: usize = 20_000;
const MAX_CELLS: usize = 4_000_000;
/// The sweeps of an epoch share their weights, and each yields one posterior sample.
const SWEEPS_PER_EPOCH: usize = 6;
/// The weight of each sweep in the running averages of the sites.
const SITE_RATE: f32 = 0.25;
/// The prior of the noise counts as this many runs.
const PRIOR_NOISE_VARIANCE: f64 = 0.3;
const PRIOR_NOISE_COUNT: f64 = 2.0;
/// A configuration that costs more than the good ones deviates from the additive model by this
/// fraction of the difference. So the fit is closest where the search is.
const MISFIT_FRACTION: f64 = 0.25;
const GOOD_QUANTILE: f64 = 0.2;
/// The chain restarts, for this many epochs, if a level is this far below that of a typical run.
const RESTART_EPOCHS: usize = 3;
const MAX_PREDICTED_GAIN: f64 = 8.0;
/// With fewer runs, interactions only add variance to the main effects.
const MIN_RUNS_FOR_INTERACTIONS: usize = 60;

/// Learns from runs what each configuration costs.
pub struct Surrogate {
    pub(crate) objective: Objective,
    pub(crate) dataset: Dataset,
    pub(crate) transform: Transform,
    pub(crate) mixture: Mixture,
    pub(crate) instances: Vec<InstanceStatistics>,
    /// The posterior samples of the last fit, and the posterior mean.
    pub(crate) samples: Vec<Sample>,
    pub(crate) mean: Sample,
    /// The runs since the last fit.
    pending: Vec<Run>,
    rows: Vec<RowState>,
    cost: Regression,
    risk: Regression,
    crash: Option<Regression>,
}

/// Running averages for one row of the dataset.
#[derive(Clone, Copy, Default)]
struct RowState {
    cost_site: Site,
    risk_site: Site,
    crash_site: Site,
    outlier_probability: f32,
}

/// A row's observation, on the scale of the regressions.
#[derive(Clone, Copy)]
enum Target {
    Measured {
        value: f64,
        is_censored: bool,
    },
    /// A failure of a configuration that has also succeeded, which is an outlier.
    SporadicFailure,
    /// A failure of a configuration that has never succeeded. It says nothing about the cost or
    /// the risk of its neighbors, so that an optimum next to crashes is not avoided.
    Crash,
}

/// The weighted sum of the regular runs' squared residuals, and the sum of the weights.
#[derive(Default)]
struct ResidualSums {
    squares: f64,
    weight: f64,
}

impl Surrogate {
    /// A surrogate that has seen no run.
    pub fn new(space: Arc<Space>, objective: Objective) -> Self {
        let (count, dataset) = (space.parameters().len(), Dataset::new(space));
        let transform = Transform::fit(objective, &dataset);
        let cost_priors = Priors::for_cost(count, transform.get_typical_target());
        let mut surrogate = Self {
            objective,
            transform,
            mixture: Mixture::new(objective, PRIOR_NOISE_VARIANCE.sqrt()),
            instances: Vec::new(),
            samples: Vec::new(),
            mean: Sample::default(),
            pending: Vec::new(),
            rows: Vec::new(),
            cost: Regression::new(cost_priors, &dataset),
            risk: Regression::new(Priors::for_risk(count), &dataset),
            crash: None,
            dataset,
        };
        surrogate.mean = surrogate.to_sample(true);
        surrogate
    }

    /// The number of runs beyond which older ones are thinned out.
    pub fn capacity(&self) -> usize {
        MAX_RUNS.min(MAX_CELLS / self.dataset.bases.len().max(1)).max(100)
    }

    /// The number of runs that the next fit will be the first to see.
    pub fn count_pending_runs(&self) -> usize {
        self.pending.len()
    }

    /// Adds a run for the next fit.
    pub fn add(&mut self, run: &Run) {
        self.pending.push(run.clone());
    }

    /// Continues the Markov chain on all runs for `epoch_count` epochs. Two are enough after a few
    /// percent of new runs; after many, fit several times.
    pub fn fit(&mut self, epoch_count: usize, rng: &mut ChaCha8Rng) {
        self.add_pending_runs();
        let has_diverged = self.has_diverged();
        if has_diverged {
            self.restart_chain();
        }
        let targets = self.compute_targets();
        for (index, &target) in targets.iter().enumerate().skip(self.rows.len()) {
            let state = self.compute_row_state(index, target, &mut ResidualSums::default());
            self.rows.push(state);
        }
        let get_cost = |index| self.estimate_contribution(index);
        self.instances = instances::compute_statistics(&self.dataset, get_cost);
        let misfit_variances = self.compute_misfit_variances();
        if targets.len() >= MIN_RUNS_FOR_INTERACTIONS {
            let noise_variance = self.mixture.noise.powi(2) as f32;
            let weights =
                Vec::from_iter(misfit_variances.iter().map(|it| 1.0 / (noise_variance + it)));
            self.cost.select_interaction(&self.dataset, &self.mean.cost, &weights);
            self.risk.select_interaction(&self.dataset, &self.mean.risk, &weights);
        }
        self.samples.clear();
        for _ in 0..epoch_count.max(if has_diverged { RESTART_EPOCHS } else { 1 }) {
            self.run_epoch(&targets, &misfit_variances, rng);
        }
    }

    fn add_pending_runs(&mut self) {
        for run in self.pending.drain(..) {
            if let Some(observation) = Observation::from_outcome(&run.outcome, self.objective) {
                self.dataset.add(&run.job.configuration, run.job.case.instance, observation);
            }
        }
        while self.dataset.rows.len() > self.capacity() {
            self.thin_out();
        }
        let dataset = &self.dataset;
        self.transform = Transform::fit(self.objective, dataset);
        self.cost.priors.level.0 = self.transform.get_typical_target();
        if self.crash.is_none()
            && dataset.rows.iter().any(|it| it.observation == Observation::Failed)
        {
            self.crash = Some(Regression::new(Priors::for_crashes(dataset.bases.len()), dataset));
        }
        for regression in [&mut self.cost, &mut self.risk].into_iter().chain(&mut self.crash) {
            regression.extend(dataset);
        }
        self.instances.resize(dataset.instances.len(), InstanceStatistics::default());
    }

    /// With hundreds of parameters, small errors add up to predictions far outside the data. The
    /// sweeps would absorb such residuals into huge coefficients, and the next proposals would be
    /// further out still.
    fn has_diverged(&self) -> bool {
        let typical_target = self.transform.get_typical_target();
        self.cost.predictions.iter().any(|&it| f64::from(it) < typical_target - MAX_PREDICTED_GAIN)
    }

    fn restart_chain(&mut self) {
        for regression in [&mut self.cost, &mut self.risk].into_iter().chain(&mut self.crash) {
            *regression = Regression::new(regression.priors, &self.dataset);
            regression.extend(&self.dataset);
        }
        self.mixture = Mixture::new(self.objective, PRIOR_NOISE_VARIANCE.sqrt());
        self.rows.clear();
    }

    /// Drops every third row of the older half.
    fn thin_out(&mut self) {
        let count = self.dataset.rows.len();
        let is_kept = |index: usize| index >= count / 2 || index % 3 != 1;
        self.dataset.retain(is_kept);
        let mut indices = 0..;
        self.rows.retain(|_| indices.next().is_some_and(is_kept));
        let regressions = [&mut self.cost, &mut self.risk].into_iter().chain(&mut self.crash);
        regressions.for_each(Regression::clear_configurations);
    }

    fn compute_targets(&self) -> Vec<Target> {
        let has_succeeded = self.dataset.flag_successful_configurations();
        let targets = self.dataset.rows.iter().map(|row| match row.observation {
            Observation::Exact(cost) | Observation::Censored(cost) => Target::Measured {
                value: self.transform.to_target(cost, row.instance),
                is_censored: matches!(row.observation, Observation::Censored(_)),
            },
            Observation::Failed if has_succeeded[row.configuration] => Target::SporadicFailure,
            Observation::Failed => Target::Crash,
        });
        targets.collect()
    }

    /// A row's contribution to the objective: its expected penalized time, or the range
    /// of reported costs that one unit of the targets spans around it.
    fn estimate_contribution(&self, index: usize) -> f64 {
        let row = &self.dataset.rows[index];
        match row.observation {
            Observation::Exact(seconds) if self.objective.is_runtime() => seconds,
            Observation::Exact(cost) => {
                let target = self.transform.to_target(cost, row.instance);
                let target = target.min(self.cost.get_latent(row) + 3.0);
                let to_cost = |offset| self.transform.to_cost(target + offset, row.instance);
                (to_cost(0.5) - to_cost(-0.5)).min(f64::MAX)
            }
            Observation::Censored(seconds) => {
                self.estimate_censored_cost(seconds, self.rows[index].outlier_probability.into())
            }
            Observation::Failed => 0.0,
        }
    }

    /// For each configuration, the variance that its effect has beyond the common one.
    fn compute_misfit_variances(&self) -> Vec<f32> {
        let predictions = self.cost.predictions.iter().copied().map(f64::from);
        let flagged = predictions.clone().zip(self.dataset.flag_successful_configurations());
        let successful = flagged.filter_map(|(prediction, flag)| flag.then_some(prediction));
        let good_level =
            compute_quantile(successful.collect(), GOOD_QUANTILE).unwrap_or(f64::INFINITY);
        predictions
            .map(|it| (MISFIT_FRACTION * (it - good_level).max(0.0)).powi(2) as f32)
            .collect()
    }

    fn run_epoch(&mut self, targets: &[Target], misfit_variances: &[f32], rng: &mut ChaCha8Rng) {
        for (state, target) in self.rows.iter_mut().zip(targets) {
            // The transform, and with it the target, changes from fit to fit.
            if let Target::Measured { value, is_censored: false } = *target {
                state.cost_site.shift = state.cost_site.precision * value as f32;
            }
        }
        let (dataset, zeros) = (&self.dataset, vec![0.0; misfit_variances.len()]);
        let relevances = Vec::from_iter(self.instances.iter().map(|it| it.relevance as f32));
        let list_sites = |get: fn(&RowState) -> Site| Vec::from_iter(self.rows.iter().map(get));
        let cost_epoch = self.cost.begin_epoch(
            dataset,
            list_sites(|it| it.cost_site),
            &relevances,
            misfit_variances,
        );
        let mut risk_epoch =
            self.risk.begin_epoch(dataset, list_sites(|it| it.risk_site), &relevances, &zeros);
        let begin_crash_epoch = |crash: &Regression| {
            crash.begin_epoch(dataset, list_sites(|it| it.crash_site), &relevances, &zeros)
        };
        let crash_epoch = self.crash.as_ref().map(begin_crash_epoch);

        let mut residuals = ResidualSums::default();
        for _ in 0..SWEEPS_PER_EPOCH {
            self.cost.sweep(dataset, &cost_epoch, rng);
            let offsets =
                dataset.rows.iter().map(|row| self.get_risk_offset(self.cost.get_latent(row)));
            risk_epoch.set_offsets(offsets);
            self.risk.sweep(dataset, &risk_epoch, rng);
            if let Some((crash, epoch)) = self.crash.as_mut().zip(crash_epoch.as_ref()) {
                crash.sweep(dataset, epoch, rng);
            }
            for (index, &target) in targets.iter().enumerate() {
                let current = self.compute_row_state(index, target, &mut residuals);
                self.rows[index].blend(current);
            }
            let conditional_mean = self.to_sample(true);
            self.samples.push(self.to_sample(false));
            // Later sweeps count more, as the first ones are still adapting to the new runs.
            match self.samples.len() {
                1 => self.mean = conditional_mean,
                count => self.mean.blend(&conditional_mean, 2.0 / (count as f32 + 1.0)),
            }
        }
        self.cost.end_epoch(dataset, &cost_epoch, rng);
        self.risk.end_epoch(dataset, &risk_epoch, rng);
        let prior_weight = PRIOR_NOISE_COUNT * SWEEPS_PER_EPOCH as f64;
        let variance = (prior_weight * PRIOR_NOISE_VARIANCE + residuals.squares)
            / (prior_weight + residuals.weight);
        self.mixture.noise = variance.sqrt().max(self.mixture.min_noise);
    }

    /// The part of the risk latent that follows from the cost latent.
    pub(crate) fn get_risk_offset(&self, cost_latent: f64) -> f64 {
        self.mixture.coupling * (cost_latent - self.transform.get_typical_target())
    }

    /// A row's sites at the chain's state.
    fn compute_row_state(
        &self,
        index: usize,
        target: Target,
        residuals: &mut ResidualSums,
    ) -> RowState {
        let row = &self.dataset.rows[index];
        let latent = self.cost.get_latent(row);
        let risk = self.risk.get_latent(row) + self.get_risk_offset(latent);
        let mut state = RowState::default();
        if let Some(crash) = &self.crash {
            state.crash_site =
                Site::from_event(crash.get_latent(row), matches!(target, Target::Crash));
        }
        match target {
            Target::Measured { value, is_censored } => {
                let attribution =
                    self.mixture.compute_attribution(value, is_censored, latent, risk);
                let relevance = self.instances[row.instance].relevance;
                let weight = relevance * (1.0 - attribution.outlier_probability);
                residuals.squares += weight * attribution.squared_residual;
                residuals.weight += weight;
                (state.cost_site, state.risk_site) = (attribution.cost_site, attribution.risk_site);
                state.outlier_probability = attribution.outlier_probability as f32;
            }
            Target::SporadicFailure => state.risk_site = Site::from_event(risk, true),
            Target::Crash => {}
        }
        state
    }

    fn to_sample(&self, use_means: bool) -> Sample {
        let convert = |regression: &Regression| regression.to_surface(&self.dataset, use_means);
        Sample {
            cost: convert(&self.cost),
            risk: convert(&self.risk),
            crash: self.crash.as_ref().map(convert),
        }
    }
}

impl RowState {
    fn blend(&mut self, other: Self) {
        self.cost_site.blend(other.cost_site, SITE_RATE);
        self.risk_site.blend(other.risk_site, SITE_RATE);
        self.crash_site.blend(other.crash_site, SITE_RATE);
        self.outlier_probability +=
            SITE_RATE * (other.outlier_probability - self.outlier_probability);
    }
}
