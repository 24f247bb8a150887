//! A normal distribution over a few weights.

use std::array::from_fn;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

pub(super) const WIDTH: usize = 8;

/// The weights of one block, or the features that they apply to. Those not in use are 0.
pub(super) type Vector = [f64; WIDTH];

pub(super) fn dot(a: &Vector, b: &Vector) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn add_scaled(sum: &mut Vector, scale: f64, part: &Vector) {
    sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += scale * part);
}

pub(super) fn padded(start: &[f64]) -> Vector {
    from_fn(|index| start.get(index).copied().unwrap_or(0.0))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Belief {
    pub mean: Vector,
    /// A row for each weight in use.
    covariance: Vec<Vector>,
}

impl Belief {
    /// Independent weights with these means.
    pub fn new(mean: &[f64], variance: f64) -> Self {
        let row = |row| from_fn(|column| if row == column { variance } else { 0.0 });
        Self { mean: padded(mean), covariance: (0..mean.len()).map(row).collect() }
    }

    pub fn size(&self) -> usize {
        self.covariance.len()
    }

    /// How each weight varies with the weighted sum of these features.
    pub fn covariance_with(&self, features: &Vector) -> Vector {
        from_fn(|index| self.covariance.get(index).map_or(0.0, |row| dot(row, features)))
    }

    /// A Kalman step: moves the mean along `direction`, and removes variance along it.
    pub fn update(&mut self, direction: &Vector, gain: f64, surprise: f64) {
        add_scaled(&mut self.mean, gain * surprise, direction);
        for (row, along) in self.covariance.iter_mut().zip(direction) {
            add_scaled(row, -gain * along, direction);
        }
    }

    /// Moves the covariance by this share towards independent weights of this variance.
    pub fn loosen(&mut self, share: f64, variance: f64) {
        for (index, row) in self.covariance.iter_mut().enumerate() {
            row.iter_mut().for_each(|entry| *entry *= 1.0 - share);
            row[index] += share * variance;
        }
    }

    /// A random difference from the mean: one weight after another, each given those before.
    pub fn deviation(&self, rng: &mut impl Rng) -> Vector {
        let mut rest = [Vector::default(); WIDTH];
        rest[..self.size()].copy_from_slice(&self.covariance);
        let mut deviation = Vector::default();
        for index in 0..self.size() {
            let direction = rest[index];
            let variance = direction[index].max(1e-12);
            let step: f64 = rng.sample(StandardNormal);
            add_scaled(&mut deviation, step / variance.sqrt(), &direction);
            for later in index + 1..self.size() {
                add_scaled(&mut rest[later], -direction[later] / variance, &direction);
            }
        }
        deviation
    }
}
