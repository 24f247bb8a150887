//! What each value of each parameter costs, learnt from who wins and how fast.
//!
//! A configuration costs the sum of its values, and wins a race with a chance in proportion to
//! `exp(-cost)`. So every race says a little about every parameter on which its racers differ.

use rand::Rng;
use serde::{Deserialize, Serialize};

use super::belief::{Belief, Vector, WIDTH, add_scaled, dot};
use super::vocabulary::Blocks;

/// At first, all blocks together are expected to move a cost by about this much.
const SPREAD: f64 = 1.6;
/// The first guess at the shared weights, in deviations of one block: changes tend to hurt a little.
const SHARED_MEAN: [f64; 3] = [0.4, 0.35, 0.14];
const SHARED_VARIANCE: f64 = 0.04;
/// How much of the other blocks' uncertainty counts as noise when one block learns from a win.
const CROSSTALK: f64 = 0.65;
/// A block is expected to change in proportion to its first variance and, by this share, to the
/// square of its weights: what has mattered goes on mattering.
const PERSISTENCE: f64 = 0.3;
/// Forgetting mostly adds doubt. It shrinks the weights at this share of that rate.
const SHRINKAGE: f64 = 0.3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Model {
    blocks: Vec<Belief>,
    shared: Belief,
}

impl Model {
    pub fn new(sizes: &[usize]) -> Self {
        let variance = first_variance(sizes.len());
        let shared_mean = SHARED_MEAN.map(|deviations| deviations * variance.sqrt());
        Self {
            blocks: sizes
                .iter()
                .map(|&size| Belief::new(&[0.0; WIDTH][..size], variance))
                .collect(),
            shared: Belief::new(&shared_mean, SHARED_VARIANCE * variance),
        }
    }

    pub fn fits(&self, sizes: &[usize]) -> bool {
        self.beliefs().map(Belief::size).eq(sizes.iter().copied().chain([SHARED_MEAN.len()]))
    }

    /// The most likely weights.
    pub fn mean(&self) -> Blocks {
        self.beliefs().map(|belief| belief.mean).collect()
    }

    /// Two sets of weights that could be the true ones, on opposite sides of the mean. A race
    /// between opposites tells twice as much as one against the mean, for the same risk.
    pub fn draw_opposites(&self, temperature: f64, rng: &mut impl Rng) -> [Blocks; 2] {
        let (mut one, mut other) = (self.mean(), self.mean());
        for (index, belief) in self.blocks.iter().enumerate() {
            let deviation = belief.deviation(rng);
            add_scaled(&mut one[index], temperature, &deviation);
            add_scaled(&mut other[index], -temperature, &deviation);
        }
        [one, other]
    }

    pub fn cost(&self, features: &Blocks) -> f64 {
        self.beliefs().zip(features).map(|(belief, features)| dot(&belief.mean, features)).sum()
    }

    /// Each racer's chance to win. None is 0.
    pub fn chances(&self, racers: &[Blocks]) -> Vec<f64> {
        let costs: Vec<f64> = racers.iter().map(|racer| self.cost(racer)).collect();
        let lowest = costs.iter().copied().fold(f64::INFINITY, f64::min);
        let odds: Vec<f64> = costs.iter().map(|cost| (lowest - cost).max(-30.0).exp()).collect();
        let total: f64 = odds.iter().sum();
        odds.iter().map(|odds| odds / total).collect()
    }

    /// Learns that one of the racers won. The race counts `weight` times.
    pub fn learn_win(&mut self, racers: &[Blocks], winner: usize, weight: f64) {
        let mut gradient = vec![Vector::default(); self.blocks.len() + 1];
        for (position, (racer, chance)) in racers.iter().zip(self.chances(racers)).enumerate() {
            let excess = chance - f64::from(position == winner);
            gradient.iter_mut().zip(racer).for_each(|(sum, part)| add_scaled(sum, excess, part));
        }
        self.observe(&gradient, 1.0, weight, CROSSTALK);
    }

    /// Learns that the cost of `features` was measured, with noise of this variance.
    pub fn learn_cost(&mut self, features: &Blocks, cost: f64, variance: f64) {
        self.observe(features, cost - self.cost(features), 1.0 / variance, 1.0);
    }

    /// Lets go of a share of what was learnt.
    pub fn forget(&mut self, share: f64) {
        let variance = first_variance(self.blocks.len());
        for belief in &mut self.blocks {
            belief.mean = belief.mean.map(|weight| weight * (1.0 - SHRINKAGE * share));
            let shown = dot(&belief.mean, &belief.mean);
            belief.loosen(share, variance + PERSISTENCE * (shown - variance));
        }
        self.shared.loosen(share, SHARED_VARIANCE * variance);
    }

    /// One Kalman step for each block, to which the uncertainty of the others is noise.
    fn observe(&mut self, features: &Blocks, surprise: f64, weight: f64, crosstalk: f64) {
        let effect = |(belief, features): (&Belief, &Vector)| {
            let direction = belief.covariance_with(features);
            (direction, dot(&direction, features))
        };
        let effects: Vec<(Vector, f64)> = self.beliefs().zip(features).map(effect).collect();
        let total: f64 = effects.iter().map(|(_, variance)| variance).sum();
        let beliefs = self.blocks.iter_mut().chain([&mut self.shared]);
        for (belief, (direction, own)) in beliefs.zip(effects) {
            let gain = weight / (1.0 + weight * (own + crosstalk * (total - own)));
            belief.update(&direction, gain, surprise);
        }
    }

    fn beliefs(&self) -> impl Iterator<Item = &Belief> {
        self.blocks.iter().chain([&self.shared])
    }
}

fn first_variance(blocks: usize) -> f64 {
    SPREAD * SPREAD / blocks.max(1) as f64
}
