//! A hierarchical additive regression with Gaussian likelihoods, sampled by Gibbs sweeps.
//!
//! A row's latent value is `intercept + main effects + interaction + configuration effect +
//! instance effect`. The configuration effects are integrated out while the terms are sampled.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::ChiSquared;

use crate::basis::{Basis, Cell};
use crate::dataset::{Dataset, Row};
use crate::interaction::Kernel;
use crate::likelihood::Site;
use crate::normal;
use crate::priors::{Priors, TermPrior};
use crate::surface::Surface;
use crate::term::{Decomposition, Term, choose_by_log_weight};

/// A prior variance, or the prior on defaults, counts as this many observations.
const PRIOR_COUNT: f64 = 4.0;
/// The standard deviation of the main effects' common log scale.
const COMMON_SCALE_DEVIATION: f64 = 0.4;
/// The standard deviation of the configuration effects' log scale, and its step in an epoch.
const CONFIGURATION_SCALE_DEVIATION: f64 = 0.5;
const CONFIGURATION_SCALE_STEP: f64 = 0.2;
const MIN_CONFIGURATION_DEVIATION: f64 = 0.005;
/// Most rows add to the same coefficient. Separate accumulators avoid that dependency chain.
const ACCUMULATOR_COUNT: usize = 4;

struct Interaction {
    kernel: Arc<Kernel>,
    term: Term,
    design: DMatrix<f32>,
}

pub(crate) struct Regression {
    pub priors: Priors,
    /// The prior of the main effects, as learned from all of them.
    learned_prior: TermPrior,
    main_effects: Vec<Term>,
    interaction: Option<Interaction>,
    intercept: f64,
    /// By configuration: the intercept plus all terms.
    pub predictions: Vec<f32>,
    configuration_effects: Vec<f32>,
    configuration_deviation: f64,
    instance_effects: Vec<f32>,
    instance_variance: f64,
}

/// The weights and decompositions that several sweeps share.
pub(crate) struct Epoch {
    /// By row: its site, a known summand of its latent value, and its instance's relevance.
    sites: Vec<Site>,
    offsets: Vec<f32>,
    relevances: Vec<f32>,
    /// By configuration: the sum of its sites' precisions, the prior variance of its effect, and
    /// the resulting weight. `extra_variances` are part of `variances`.
    precisions: Vec<f32>,
    variances: Vec<f32>,
    extra_variances: Vec<f32>,
    weights: Vec<f32>,
    total_weight: f64,
    main_effects: Vec<Decomposition>,
    interaction: Option<Decomposition>,
}

impl Epoch {
    pub fn set_offsets(&mut self, offsets: impl Iterator<Item = f64>) {
        self.offsets.iter_mut().zip(offsets).for_each(|(own, offset)| *own = offset as f32);
    }

    /// Each row's site as a function of the regression's value, and its relevance.
    fn iter_sites(&self) -> impl Iterator<Item = (Site, f32)> {
        let sites =
            self.sites.iter().zip(&self.offsets).map(|(site, &offset)| site.subtract(offset));
        sites.zip(self.relevances.iter().copied())
    }
}

impl Regression {
    pub fn new(priors: Priors, dataset: &Dataset) -> Self {
        Self {
            priors,
            learned_prior: priors.main_effect,
            main_effects: priors.create_main_effects(dataset),
            interaction: None,
            intercept: priors.level.0,
            predictions: Vec::new(),
            configuration_effects: Vec::new(),
            configuration_deviation: priors.configuration_deviation,
            instance_effects: Vec::new(),
            instance_variance: priors.instance_variance,
        }
    }

    /// Extends the state to the dataset's new configurations and instances.
    pub fn extend(&mut self, dataset: &Dataset) {
        let (surface, known_count) = (self.to_surface(dataset, false), self.predictions.len());
        let added = known_count..dataset.configurations.len();
        self.predictions.extend(added.map(|index| surface.evaluate(&dataset.get_cells(index))));
        self.configuration_effects.resize(self.predictions.len(), 0.0);
        self.instance_effects.resize(dataset.instances.len(), 0.0);
    }

    /// Discards the state that is indexed by configuration.
    pub fn clear_configurations(&mut self) {
        self.predictions.clear();
        self.configuration_effects.clear();
    }

    /// The latent value of a row, in the chain's state.
    pub fn get_latent(&self, row: &Row) -> f64 {
        let configuration = row.configuration;
        let shared = self.predictions[configuration] + self.configuration_effects[configuration];
        f64::from(shared + self.instance_effects[row.instance])
    }

    /// Replaces the interaction term with one in the currently strongest parameters.
    pub fn select_interaction(&mut self, dataset: &Dataset, mean: &Surface, weights: &[f32]) {
        if self.priors.interaction.is_none() {
            return;
        }
        let compute_strength = |(coefficients, basis): (&Vec<f32>, &Basis)| {
            let values = DVector::from_column_slice(&coefficients[..basis.size()]);
            f64::from(values.variance().sqrt()) + 1e-3
        };
        let strengths =
            Vec::from_iter(mean.main_effects.iter().zip(&dataset.bases).map(compute_strength));
        self.interaction = Kernel::select(dataset, &strengths, weights).and_then(|kernel| {
            let term = Term::new(kernel.compute_prior_factor()?.into());
            Some(Interaction {
                design: kernel.compute_design(dataset),
                kernel: kernel.into(),
                term,
            })
        });
        let surface = self.to_surface(dataset, false);
        self.predictions.fill(surface.intercept);
        for (column, coefficients) in dataset.columns.iter().zip(&surface.main_effects) {
            let pairs = self.predictions.iter_mut().zip(column);
            pairs.for_each(|(prediction, cell)| *prediction += cell.interpolate(coefficients));
        }
    }

    /// `instance_relevances` weight the rows for everything but the instance effects.
    /// `extra_variances` widen the prior of each configuration's effect.
    pub fn begin_epoch(
        &self,
        dataset: &Dataset,
        sites: Vec<Site>,
        instance_relevances: &[f32],
        extra_variances: &[f32],
    ) -> Epoch {
        let relevances =
            Vec::from_iter(dataset.rows.iter().map(|it| instance_relevances[it.instance]));
        let mut precisions = vec![1e-9; self.predictions.len()];
        for ((row, site), relevance) in dataset.rows.iter().zip(&sites).zip(&relevances) {
            precisions[row.configuration] += relevance * site.precision;
        }
        let base_variance = self.configuration_deviation.powi(2) as f32;
        let variances = Vec::from_iter(extra_variances.iter().map(|extra| base_variance + extra));
        let pairs = precisions.iter().zip(&variances);
        let weights = Vec::from_iter(pairs.map(|(it, variance)| it / (1.0 + it * variance)));
        let total_weight = 1e-9 + weights.iter().copied().map(f64::from).sum::<f64>();

        let decompose = |(term, column): (&Term, &Vec<Cell>)| {
            let (gram, sums) = compute_gram(column, &weights, term.coefficients.len());
            term.decompose(gram, sums, total_weight)
        };
        let main_effects = self.main_effects.iter().zip(&dataset.columns).map(decompose).collect();
        let interaction = self.interaction.as_ref().map(|Interaction { term, design, .. }| {
            let design = design.clone().cast::<f64>();
            let mut weighted = design.clone();
            weighted.column_iter_mut().zip(&weights).for_each(|(mut it, w)| it *= f64::from(*w));
            term.decompose(&weighted * design.transpose(), weighted.column_sum(), total_weight)
        });
        let (offsets, extra_variances) = (vec![0.0; sites.len()], extra_variances.into());
        Epoch {
            sites,
            offsets,
            relevances,
            precisions,
            variances,
            extra_variances,
            weights,
            total_weight,
            main_effects,
            interaction,
        }
    }

    /// For each configuration, the shift of its rows' combined site, given the instance effects.
    fn sum_shifts(&self, dataset: &Dataset, epoch: &Epoch) -> Vec<f32> {
        let mut shifts = vec![0.0; self.predictions.len()];
        for (row, (site, relevance)) in dataset.rows.iter().zip(epoch.iter_sites()) {
            let site = site.subtract(self.instance_effects[row.instance]).scale(relevance);
            shifts[row.configuration] += site.shift;
        }
        shifts
    }

    /// Samples everything once.
    pub fn sweep(&mut self, dataset: &Dataset, epoch: &Epoch, rng: &mut ChaCha8Rng) {
        let shifts = self.sum_shifts(dataset, epoch);
        // Each configuration's residual times its weight.
        let mut gradients = Vec::from_iter((0..shifts.len()).map(|index| {
            let gradient = shifts[index] - epoch.precisions[index] * self.predictions[index];
            gradient / (1.0 + epoch.precisions[index] * epoch.variances[index])
        }));
        self.sample_intercept(epoch, &mut gradients, rng);
        self.sample_interaction(epoch, &mut gradients, rng);
        self.sample_main_effects(dataset, epoch, &mut gradients, rng);
        self.sample_configuration_effects(epoch, &shifts, rng);
        self.sample_instance_effects(dataset, epoch, rng);
        self.sample_learned_prior(rng);
    }

    fn sample_intercept(&mut self, epoch: &Epoch, gradients: &mut [f32], rng: &mut ChaCha8Rng) {
        let weighted = self.predictions.iter().zip(&epoch.weights).map(|(a, b)| f64::from(a * b));
        let level = (1e-9 * self.intercept + weighted.sum::<f64>()) / epoch.total_weight;
        let (prior_level, deviation) = self.priors.level;
        let precision = epoch.total_weight + deviation.powi(-2);
        let gradient =
            f64::from(gradients.iter().sum::<f32>()) + (prior_level - level) / deviation.powi(2);
        let step = gradient / precision + normal::sample(rng) / precision.sqrt();
        self.intercept += step;
        apply_changes(std::iter::repeat(step as f32), epoch, &mut self.predictions, gradients);
    }

    fn sample_interaction(&mut self, epoch: &Epoch, gradients: &mut [f32], rng: &mut ChaCha8Rng) {
        let (Some(Interaction { term, design, .. }), Some(decomposition), Some(prior)) =
            (&mut self.interaction, &epoch.interaction, &self.priors.interaction)
        else {
            return;
        };
        let total = f64::from(gradients.iter().sum::<f32>());
        let products = (&*design * DVector::from_column_slice(gradients)).cast::<f64>();
        let change =
            term.sample(decomposition, products - total * &decomposition.center, prior, rng);
        let mean_change = decomposition.center.dot(&change);
        self.intercept -= mean_change;
        let changes = design.tr_mul(&change.cast::<f32>());
        let changes = changes.as_slice().iter().map(|change| change - mean_change as f32);
        apply_changes(changes, epoch, &mut self.predictions, gradients);
    }

    fn sample_main_effects(
        &mut self,
        dataset: &Dataset,
        epoch: &Epoch,
        gradients: &mut [f32],
        rng: &mut ChaCha8Rng,
    ) {
        // No term's step changes this sum, as the intercept absorbs the term's mean.
        let total = f64::from(gradients.iter().sum::<f32>());
        let terms = self.main_effects.iter_mut().zip(&epoch.main_effects);
        for ((term, decomposition), column) in terms.zip(&dataset.columns) {
            let size = term.coefficients.len();
            let mut sums = vec![[[0.0; 2]; ACCUMULATOR_COUNT]; size + 1];
            for (index, (cell, gradient)) in column.iter().zip(&*gradients).enumerate() {
                let sums = &mut sums[cell.index as usize][index % ACCUMULATOR_COUNT];
                *sums = [sums[0] + gradient, sums[1] + gradient * cell.fraction];
            }
            let (mut gradient, mut carry) = (-total * &decomposition.center, 0.0);
            for (gradient, sums) in gradient.as_mut_slice().iter_mut().zip(&sums) {
                let [total_sum, upper_sum] =
                    [0, 1].map(|side| sums.iter().map(|it| it[side]).sum::<f32>());
                *gradient +=
                    f64::from(total_sum - upper_sum + std::mem::replace(&mut carry, upper_sum));
            }
            let change = term.sample(decomposition, gradient, &self.learned_prior, rng);
            let mean_change = decomposition.center.dot(&change);
            self.intercept -= mean_change;
            let padded = change.as_slice().iter().chain(&[0.0; 2]);
            let change = Vec::from_iter(padded.map(|change| (change - mean_change) as f32));
            let changes = column.iter().map(|cell| cell.interpolate(&change));
            apply_changes(changes, epoch, &mut self.predictions, gradients);
        }
    }

    fn sample_configuration_effects(
        &mut self,
        epoch: &Epoch,
        shifts: &[f32],
        rng: &mut ChaCha8Rng,
    ) {
        for (index, effect) in self.configuration_effects.iter_mut().enumerate() {
            let precision = epoch.precisions[index] + 1.0 / epoch.variances[index];
            let gradient = shifts[index] - epoch.precisions[index] * self.predictions[index];
            *effect = gradient / precision + normal::sample(rng) as f32 / precision.sqrt();
        }
    }

    /// Samples the prior deviation of the configuration effects, with those integrated out.
    pub fn end_epoch(&mut self, dataset: &Dataset, epoch: &Epoch, rng: &mut ChaCha8Rng) {
        let mut gradients = self.sum_shifts(dataset, epoch);
        for (index, gradient) in gradients.iter_mut().enumerate() {
            *gradient -= epoch.precisions[index] * self.predictions[index];
        }
        let compute_log_weight = |step: f64| {
            let deviation = (self.configuration_deviation
                * (CONFIGURATION_SCALE_STEP * step).exp())
            .max(MIN_CONFIGURATION_DEVIATION);
            let compute_evidence = |index: usize| {
                let variance = deviation.powi(2) as f32 + epoch.extra_variances[index];
                let ratio = 1.0 + variance * epoch.precisions[index];
                f64::from(gradients[index].powi(2) * variance / ratio - ratio.ln())
            };
            let evidence: f64 = (0..gradients.len()).map(compute_evidence).sum();
            let z = (deviation / self.priors.configuration_deviation).ln()
                / CONFIGURATION_SCALE_DEVIATION;
            (deviation, 0.5 * (evidence - z * z))
        };
        self.configuration_deviation =
            choose_by_log_weight([0.0, -1.0, 1.0].map(compute_log_weight).into(), rng);
    }

    fn sample_instance_effects(&mut self, dataset: &Dataset, epoch: &Epoch, rng: &mut ChaCha8Rng) {
        let mut sums = vec![Site::default(); self.instance_effects.len()];
        for (row, (site, _)) in dataset.rows.iter().zip(epoch.iter_sites()) {
            let shared =
                self.predictions[row.configuration] + self.configuration_effects[row.configuration];
            sums[row.instance].precision += site.precision;
            sums[row.instance].shift += site.subtract(shared).shift;
        }
        for (effect, sum) in self.instance_effects.iter_mut().zip(sums) {
            let precision = sum.precision + 1.0 / self.instance_variance as f32;
            *effect = sum.shift / precision + normal::sample(rng) as f32 / precision.sqrt();
        }
        // The data determine only the sum of the intercept and the mean effect.
        let count = self.instance_effects.len();
        let mean = self.instance_effects.iter().sum::<f32>() / count.max(1) as f32;
        self.intercept += f64::from(mean);
        self.predictions.iter_mut().for_each(|prediction| *prediction += mean);
        self.instance_effects.iter_mut().for_each(|effect| *effect -= mean);
        let squares =
            self.instance_effects.iter().map(|effect| f64::from(effect * effect)).sum::<f64>();
        let degrees = PRIOR_COUNT + count.saturating_sub(1) as f64;
        self.instance_variance = (PRIOR_COUNT * self.priors.instance_variance + squares)
            / sample_chi_squared(degrees, rng);
    }

    /// The typical scale of main effects, and how often defaults are right, are learned.
    fn sample_learned_prior(&mut self, rng: &mut ChaCha8Rng) {
        let (prior, terms) = (self.priors.main_effect, &self.main_effects);
        let term_precision = prior.log_scale_deviation.powi(-2);
        let precision = terms.len() as f64 * term_precision + COMMON_SCALE_DEVIATION.powi(-2);
        let sum: f64 = terms.iter().map(|term| term.log_scale - prior.log_scale).sum();
        self.learned_prior.log_scale = prior.log_scale
            + sum * term_precision / precision
            + normal::sample(rng) / precision.sqrt();
        // Independent gamma samples have the ratios of a Dirichlet sample.
        self.learned_prior.mean_weights = [0, 1].map(|index| {
            let has_mean =
                |term: &&Term| term.prior_means.len() > 1 && term.prior_mean_index == index;
            let count = terms.iter().filter(has_mean).count() as f64;
            0.01 + sample_chi_squared(2.0 * (PRIOR_COUNT * prior.mean_weights[index] + count), rng)
        });
    }

    /// The chain's state, or the terms' conditional means at the level of the latest
    /// configurations in that state.
    pub fn to_surface(&self, dataset: &Dataset, use_means: bool) -> Surface {
        let convert = |term: &Term| {
            let values = if use_means { &term.conditional_mean } else { &term.coefficients };
            Vec::from_iter(values.as_slice().iter().chain(&[0.0; 2]).map(|&value| value as f32))
        };
        let mut surface = Surface {
            intercept: self.intercept as f32,
            main_effects: self.main_effects.iter().map(convert).collect(),
            interaction: self.interaction.as_ref().map(|it| (it.kernel.clone(), convert(&it.term))),
            configuration_effects: self.configuration_effects.clone(),
            instance_effects: self.instance_effects.clone(),
        };
        if use_means {
            let latest = self.predictions.len().saturating_sub(8)..self.predictions.len();
            let compute_gap = |index: usize| {
                self.predictions[index] - surface.evaluate(&dataset.get_cells(index))
            };
            surface.intercept +=
                latest.clone().map(compute_gap).sum::<f32>() / latest.len().max(1) as f32;
        }
        surface
    }
}

/// The weighted Gram matrix and column sums of a main effect's design.
fn compute_gram(column: &[Cell], weights: &[f32], size: usize) -> (DMatrix<f64>, DVector<f64>) {
    // For each cell index, the weighted moments of the fraction.
    let mut moments = vec![[0.0; 3]; size + 1];
    for (cell, &weight) in column.iter().zip(weights) {
        let (weight, fraction) = (f64::from(weight), f64::from(cell.fraction));
        let moments = &mut moments[cell.index as usize];
        moments[0] += weight;
        moments[1] += weight * fraction;
        moments[2] += weight * fraction * fraction;
    }
    let (mut gram, mut sums) = (DMatrix::zeros(size, size), DVector::zeros(size));
    for (index, &[zeroth, first, second]) in moments[..size].iter().enumerate() {
        sums[index] += zeroth - first;
        gram[(index, index)] += zeroth - 2.0 * first + second;
        if index + 1 < size {
            sums[index + 1] += first;
            gram[(index + 1, index + 1)] += second;
            gram[(index, index + 1)] = first - second;
            gram[(index + 1, index)] = first - second;
        }
    }
    (gram, sums)
}

#[inline]
fn apply_changes(
    changes: impl Iterator<Item = f32>,
    epoch: &Epoch,
    predictions: &mut [f32],
    gradients: &mut [f32],
) {
    let targets = predictions.iter_mut().zip(gradients).zip(&epoch.weights);
    for (((prediction, gradient), weight), change) in targets.zip(changes) {
        *prediction += change;
        *gradient -= weight * change;
    }
}

fn sample_chi_squared(degrees: f64, rng: &mut ChaCha8Rng) -> f64 {
    ChiSquared::new(degrees).map_or(0.0, |distribution| rng.sample(distribution))
}
