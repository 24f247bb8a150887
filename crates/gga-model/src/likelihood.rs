//! The likelihood of a run, and its Gaussian approximation.
//!
//! Imputing censored targets and probit latents would make the chain mix slowly. Instead each row
//! has a Gaussian *site*: the second-order expansion of its log likelihood, averaged over recent
//! states of the chain. That average converges to the variational Gaussian approximation.

use gga_race::Objective;

use crate::normal;

/// Beyond this many standard deviations, tail probabilities underflow.
const MAX_Z: f64 = 30.0;
/// Keeps the probability of a regular run above zero.
const MAX_RISK: f64 = 5.0;

/// The likelihood `exp(shift * x - precision * x² / 2)` of a row's latent value `x`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Site {
    pub precision: f32,
    pub shift: f32,
}

impl Site {
    /// The second-order expansion of a log likelihood at `x`.
    fn expand(x: f64, gradient: f64, curvature: f64) -> Self {
        Self { precision: curvature as f32, shift: (gradient + curvature * x) as f32 }
    }

    /// For an event of probability `Φ(x)` that has or has not occurred.
    pub fn from_event(x: f64, has_occurred: bool) -> Self {
        let sign = if has_occurred { 1.0 } else { -1.0 };
        let z = (sign * x).max(-MAX_Z);
        let hazard = normal::pdf(z) / normal::cdf(z);
        Self::expand(x, sign * hazard, hazard * (hazard + z))
    }

    /// The likelihood raised to the power `weight`.
    pub fn scale(self, weight: f32) -> Self {
        Self { precision: weight * self.precision, shift: weight * self.shift }
    }

    /// The same likelihood as a function of `x - offset`.
    pub fn subtract(self, offset: f32) -> Self {
        Self { shift: self.shift - self.precision * offset, ..self }
    }

    pub fn blend(&mut self, other: Self, rate: f32) {
        self.precision += rate * (other.precision - self.precision);
        self.shift += rate * (other.shift - self.shift);
    }
}

/// The distribution of a run's target: normal around its latent value or, with probability
/// `Φ(risk)`, an outlier that exceeds that value by an exponentially distributed amount.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mixture {
    /// The standard deviation of a regular run.
    pub noise: f64,
    pub min_noise: f64,
    /// Outliers begin this many standard deviations above the latent value.
    onset: f64,
    /// The mean excess of an outlier. It is fixed because capped runs cannot refute a short tail:
    /// a learned one shrinks until no capped run counts as a possible timeout.
    tail_scale: f64,
    /// A costly configuration or instance also has more outliers: the risk latent includes this
    /// multiple of the cost latent.
    pub coupling: f64,
}

/// What one run says about the two latent values and the noise.
pub(crate) struct Attribution {
    pub cost_site: Site,
    pub risk_site: Site,
    pub outlier_probability: f64,
    /// The run's expected squared residual, if it is regular.
    pub squared_residual: f64,
}

impl Mixture {
    pub fn new(objective: Objective, noise: f64) -> Self {
        match objective.is_runtime() {
            // With less noise, runs that are capped at a few typical times would all be outliers.
            true => Self { noise, min_noise: 0.3, onset: 2.0, tail_scale: 15.0, coupling: 0.7 },
            false => Self { noise, min_noise: 0.01, onset: 1.0, tail_scale: 4.0, coupling: 0.5 },
        }
    }

    /// If `is_censored`, `target` is a lower bound.
    pub fn compute_attribution(
        &self,
        target: f64,
        is_censored: bool,
        latent: f64,
        risk: f64,
    ) -> Attribution {
        let (noise, excess) = (self.noise, target - latent);
        let (z, bounded_risk) =
            ((excess / noise).clamp(-MAX_Z, MAX_Z), risk.clamp(-MAX_Z, MAX_RISK));
        let (density, probability) = (normal::pdf(z), normal::cdf(bounded_risk));
        let tail_survival = self.compute_tail_survival(excess);
        let (regular, outlier) = if is_censored {
            (normal::cdf(-z), tail_survival)
        } else {
            let ramp = (z / self.onset - 0.5).clamp(0.0, 1.0);
            (density / noise, ramp * tail_survival / self.tail_scale)
        };
        let likelihood = probability * outlier + (1.0 - probability) * regular;
        let outlier_probability = probability * outlier / likelihood;
        let risk_gradient = (outlier - regular) * normal::pdf(bounded_risk) / likelihood;
        // The mixture is not log-concave, and a site needs a positive curvature.
        let compute_curvature = |gradient: f64, z: f64| {
            (gradient * (gradient + z)).max((0.5 * gradient * gradient).min(0.3))
        };
        let (cost_site, squared_z) = if is_censored {
            let gradient = (1.0 - probability) * density / likelihood;
            let curvature = compute_curvature(gradient, -z) / (noise * noise);
            (Site::expand(latent, gradient / noise, curvature), 1.0 + z * density / regular)
        } else {
            (Site::expand(target, 0.0, (1.0 - outlier_probability) / (noise * noise)), z * z)
        };
        let risk_curvature = compute_curvature(risk_gradient, bounded_risk);
        Attribution {
            cost_site,
            risk_site: Site::expand(risk, risk_gradient, risk_curvature),
            outlier_probability,
            squared_residual: squared_z * noise * noise,
        }
    }

    /// The probability that an outlier exceeds its latent value by at least `excess`.
    pub fn compute_tail_survival(&self, excess: f64) -> f64 {
        self.compute_conditional_survival(excess - self.onset * self.noise)
    }

    /// The probability that an outlier which has reached some target exceeds it by `gap`.
    pub fn compute_conditional_survival(&self, gap: f64) -> f64 {
        (-(gap / self.tail_scale).clamp(0.0, 100.0)).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_mixture() -> Mixture {
        Mixture::new(Objective::par10(100.0), 0.5)
    }

    #[test]
    fn censored_sites_have_the_gradient_of_the_log_likelihood() {
        let (mixture, bound, step) = (create_mixture(), 0.8, 1e-5);
        let compute_log_likelihood = |latent: f64, risk: f64| {
            let regular = normal::cdf((latent - bound) / mixture.noise);
            (normal::cdf(risk) + normal::cdf(-risk) * regular).ln()
        };
        for (latent, risk) in [(0.0, -2.0), (1.0, -1.0), (-0.1, 0.5)] {
            let attribution = mixture.compute_attribution(bound, true, latent, risk);
            let base = compute_log_likelihood(latent, risk);
            for (site, x, shifted) in [
                (attribution.cost_site, latent, compute_log_likelihood(latent + step, risk)),
                (attribution.risk_site, risk, compute_log_likelihood(latent, risk + step)),
            ] {
                let gradient = f64::from(site.subtract(x as f32).shift);
                assert!((gradient - (shifted - base) / step).abs() < 1e-3, "{latent}, {risk}");
            }
        }
    }

    #[test]
    fn a_higher_cap_makes_a_censored_run_a_likelier_outlier() {
        let get_probability = |bound| {
            create_mixture().compute_attribution(bound, true, 0.0, -2.0).outlier_probability
        };
        assert!(get_probability(0.0) < 0.05 && get_probability(2.0) > 0.99);
    }

    #[test]
    fn extreme_inputs_give_finite_sites() {
        let values = [-1e4, -40.0, 0.0, 40.0, 1e4];
        for (target, risk) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            for is_censored in [false, true] {
                let attribution =
                    create_mixture().compute_attribution(target, is_censored, 0.0, risk);
                let event = Site::from_event(risk, is_censored);
                for Site { precision, shift } in
                    [attribution.cost_site, attribution.risk_site, event]
                {
                    assert!(
                        precision >= 0.0 && (precision + shift).is_finite(),
                        "{target}, {risk}"
                    );
                }
            }
        }
    }
}
