//! One summand of a regression, and its Gibbs step.
//!
//! Its coefficients are `scale × (mean + factor · η)`, with η standard normal. The scale, the
//! choice of prior mean and η are sampled jointly, with the intercept integrated out. Sampled one
//! by one they would mix slowly, and a parameter that once looked irrelevant would stay so.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use crate::normal;
use crate::priors::TermPrior;

/// The grid of log scales: from 0.004 to about 5.
const LOG_SCALE_COUNT: usize = 13;
const MIN_LOG_SCALE: f64 = -5.5;
const LOG_SCALE_STEP: f64 = 0.6;
/// The spread around a nonzero prior mean, relative to that around zero.
const INFORMED_SPREAD: f64 = 0.6;

#[derive(Debug, Clone)]
pub(crate) struct Term {
    /// A square root of the prior covariance.
    factor: Arc<DMatrix<f64>>,
    /// The alternative prior means. The first is zero.
    pub prior_means: Vec<DVector<f64>>,
    /// The chain's state.
    pub coefficients: DVector<f64>,
    pub log_scale: f64,
    pub prior_mean_index: usize,
    /// The expectation of the coefficients, given the rest of the state.
    pub conditional_mean: DVector<f64>,
}

/// What a term's steps need of a design matrix with fixed weights.
pub(crate) struct Decomposition {
    /// The weighted mean of the design's rows.
    pub center: DVector<f64>,
    /// The Gram matrix of the centered rows.
    gram: DMatrix<f64>,
    /// The prior factor, rotated so that the data inform each column independently.
    directions: DMatrix<f64>,
    information: DVector<f64>,
    /// For each prior mean m: `directionsᵀ · gram · m` and `mᵀ · gram · m`.
    overlaps: Vec<(DVector<f64>, f64)>,
}

#[derive(Clone, Copy)]
struct Hyperparameters {
    prior_mean_index: usize,
    log_scale: f64,
    scale: f64,
    spread: f64,
}

impl Term {
    pub fn new(factor: Arc<DMatrix<f64>>) -> Self {
        let zero = DVector::zeros(factor.nrows());
        Self {
            factor,
            prior_means: vec![zero.clone()],
            coefficients: zero.clone(),
            log_scale: 0.0,
            prior_mean_index: 0,
            conditional_mean: zero,
        }
    }

    /// `gram` and `sums` are the weighted sums of the rows' outer products and of the rows.
    pub fn decompose(
        &self,
        mut gram: DMatrix<f64>,
        sums: DVector<f64>,
        total_weight: f64,
    ) -> Decomposition {
        let center = &sums / total_weight;
        gram.ger(-1.0, &sums, &center, 1.0);
        let eigen = self.factor.tr_mul(&(&gram * &*self.factor)).symmetric_eigen();
        let directions = &*self.factor * eigen.eigenvectors;
        let compute_overlap = |mean: &DVector<f64>| {
            let projected = &gram * mean;
            (directions.tr_mul(&projected), projected.dot(mean))
        };
        let overlaps = self.prior_means.iter().map(compute_overlap).collect();
        let information = eigen.eigenvalues.map(|value| value.max(0.0));
        Decomposition { center, gram, directions, information, overlaps }
    }

    /// Samples the term, and returns the change of its coefficients. `gradient` is the centered
    /// design's product with the weighted residuals.
    pub fn sample(
        &mut self,
        decomposition: &Decomposition,
        mut gradient: DVector<f64>,
        prior: &TermPrior,
        rng: &mut ChaCha8Rng,
    ) -> DVector<f64> {
        let Decomposition { gram, directions, information, overlaps, .. } = decomposition;
        gradient.gemv(1.0, gram, &self.coefficients, 1.0);
        let projection = directions.tr_mul(&gradient);
        // The posterior mean and precision of each η.
        let get_posteriors = |Hyperparameters { prior_mean_index, scale, spread, .. }| {
            let columns = projection.as_slice().iter().zip(information.as_slice());
            columns.zip(overlaps[prior_mean_index].0.as_slice()).map(
                move |((projection, information), overlap)| {
                    let precision = 1.0 + spread * spread * information;
                    (spread * (projection - scale * overlap) / precision, precision)
                },
            )
        };
        let mut candidates = Vec::with_capacity(self.prior_means.len() * LOG_SCALE_COUNT);
        let alignments = Vec::from_iter(self.prior_means.iter().map(|mean| mean.dot(&gradient)));
        // The step is restricted to every second or third scale, which include the current one.
        let stride = rng.random_range(2..=3);
        let current = ((self.log_scale - MIN_LOG_SCALE) / LOG_SCALE_STEP).round() as usize;
        for step in (current % stride..LOG_SCALE_COUNT).step_by(stride) {
            let log_scale = MIN_LOG_SCALE + step as f64 * LOG_SCALE_STEP;
            let (scale, log_prior) = (log_scale.exp(), prior.compute_log_density(log_scale));
            for (prior_mean_index, alignment) in alignments.iter().enumerate() {
                let spread = if prior_mean_index > 0 { INFORMED_SPREAD * scale } else { scale };
                let candidate = Hyperparameters { prior_mean_index, log_scale, scale, spread };
                let mut log_weight =
                    log_prior + scale * (alignment - 0.5 * scale * overlaps[prior_mean_index].1);
                // One logarithm of a product is much cheaper than a sum of logarithms.
                let mut determinant = prior.mean_weights[prior_mean_index].powi(-2);
                for (mean, precision) in get_posteriors(candidate) {
                    log_weight += 0.5 * mean * mean * precision;
                    determinant *= precision;
                    if determinant > 1e200 {
                        log_weight -= 0.5 * std::mem::replace(&mut determinant, 1.0).ln();
                    }
                }
                candidates.push((candidate, log_weight - 0.5 * determinant.ln()));
            }
        }
        let chosen = choose_by_log_weight(candidates, rng);

        let size = projection.len();
        let means = DVector::from_iterator(size, get_posteriors(chosen).map(|(mean, _)| mean));
        let noise =
            get_posteriors(chosen).map(|(_, precision)| normal::sample(rng) / precision.sqrt());
        let noise = DVector::from_iterator(size, noise);
        self.conditional_mean.axpy(chosen.scale, &self.prior_means[chosen.prior_mean_index], 0.0);
        self.conditional_mean.gemv(chosen.spread, directions, &means, 1.0);
        let mut change = &self.conditional_mean - &self.coefficients;
        change.gemv(chosen.spread, directions, &noise, 1.0);
        self.coefficients += &change;
        (self.log_scale, self.prior_mean_index) = (chosen.log_scale, chosen.prior_mean_index);
        change
    }
}

/// `candidates` must not be empty.
pub(crate) fn choose_by_log_weight<T: Copy>(
    mut candidates: Vec<(T, f64)>,
    rng: &mut ChaCha8Rng,
) -> T {
    let maximum = candidates.iter().map(|it| it.1).fold(f64::NEG_INFINITY, f64::max);
    let mut total = 0.0;
    for (_, weight) in &mut candidates {
        total += (*weight - maximum).exp();
        *weight = total;
    }
    let threshold = rng.random::<f64>() * total;
    candidates.iter().find(|it| it.1 >= threshold).unwrap_or(&candidates[0]).0
}
