//! The standard normal distribution.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub(crate) fn sample(rng: &mut ChaCha8Rng) -> f64 {
    rng.sample(StandardNormal)
}

pub(crate) fn cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * FRAC_1_SQRT_2)
}

pub(crate) fn pdf(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// A logistic approximation of [`cdf`] that is several times faster.
#[inline]
pub(crate) fn approximate_cdf(z: f64) -> f64 {
    let z = z.clamp(-9.0, 9.0) as f32;
    f64::from(1.0 / (1.0 + (-z * (1.5976 + 0.055 * z * z)).exp()))
}
