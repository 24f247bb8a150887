//! What each regression assumes before any run. Scales are in log seconds, or in probits.

use std::collections::HashMap;
use std::sync::Arc;

use gga_space::Parameter;
use nalgebra::DVector;

use crate::basis::Basis;
use crate::dataset::Dataset;
use crate::term::Term;

#[derive(Debug, Clone, Copy)]
pub(crate) struct TermPrior {
    /// The mean and standard deviation of the term's log scale.
    pub log_scale: f64,
    pub log_scale_deviation: f64,
    /// The relative probabilities that the default is unrelated to the effect, and that it is the best value.
    pub mean_weights: [f64; 2],
}

impl TermPrior {
    pub fn compute_log_density(&self, log_scale: f64) -> f64 {
        -0.5 * ((log_scale - self.log_scale) / self.log_scale_deviation).powi(2)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Priors {
    pub main_effect: TermPrior,
    pub interaction: Option<TermPrior>,
    /// The correlation length of an ordered parameter's main effect, and its degrees of freedom.
    length_scale: f64,
    rank: usize,
    /// The mean and standard deviation of a typical row.
    pub level: (f64, f64),
    pub instance_variance: f64,
    pub configuration_deviation: f64,
}

impl Priors {
    /// The more parameters a solver has, the less each matters, the more they differ in that, and
    /// the likelier it is that a default is right.
    pub fn for_cost(parameter_count: usize, typical_target: f64) -> Self {
        let count = parameter_count.max(1) as f64;
        let log_scale = 0.5 * ((0.7 + 12.0 / count) / count).ln();
        let right = (count / 55.0).powi(2).clamp(0.15, 0.7);
        let mean_weights = [1.0 - right, right];
        let log_scale_deviation = (0.8 + count / 30.0).min(1.3);
        Self {
            main_effect: TermPrior { log_scale, log_scale_deviation, mean_weights },
            interaction: Some(TermPrior {
                log_scale: log_scale - 0.5,
                log_scale_deviation: 0.7,
                mean_weights,
            }),
            length_scale: 0.3,
            rank: 8,
            level: (typical_target, 3.0),
            instance_variance: 0.6,
            configuration_deviation: 0.1,
        }
    }

    /// Outliers are rare, and a few parameters decide them.
    pub fn for_risk(parameter_count: usize) -> Self {
        let count = parameter_count.max(1) as f64;
        let log_scale = 0.1 - 0.5 * count.ln();
        let right = (count / 40.0).powi(2).clamp(0.05, 0.7);
        let mean_weights = [1.0 - right, right];
        Self {
            main_effect: TermPrior { log_scale, log_scale_deviation: 1.5, mean_weights },
            interaction: Some(TermPrior { log_scale, log_scale_deviation: 1.0, mean_weights }),
            length_scale: 0.5,
            rank: 5,
            level: (-2.6, 0.7),
            instance_variance: 0.45,
            configuration_deviation: 0.2,
        }
    }

    pub fn for_crashes(parameter_count: usize) -> Self {
        Self { level: (-1.5, 2.0), interaction: None, ..Self::for_risk(parameter_count) }
    }

    pub fn create_main_effects(&self, dataset: &Dataset) -> Vec<Term> {
        let mut factors = HashMap::new();
        let create_term = |(parameter, basis): (&Parameter, &Basis)| {
            let compute = || Arc::new(basis.compute_prior_factor(self.length_scale, self.rank));
            let mut term = Term::new(factors.entry(*basis).or_insert_with(compute).clone());
            if let Some(distances) = compute_distances_from_default(parameter, basis) {
                term.prior_means.push(2.0 * distances);
            }
            term
        };
        dataset.space.parameters().iter().zip(&dataset.bases).map(create_term).collect()
    }
}

/// About 1 for every value except the default and its neighbors.
fn compute_distances_from_default(parameter: &Parameter, basis: &Basis) -> Option<DVector<f64>> {
    let default = parameter.domain.position(parameter.default?);
    let compute_distance = |index, _| match (basis.get_position(index) - default).powi(2) {
        square if basis.is_ordered => 1.3 * square / (0.15 + square),
        square => f64::from(square > 1e-12),
    };
    (basis.size() > 1).then(|| DVector::from_fn(basis.size(), compute_distance))
}
