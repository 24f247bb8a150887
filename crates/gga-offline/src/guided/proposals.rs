//! New configurations for the guided search to try.

use gga_genetic::Breeding;
use gga_model::{Acquisition, Surrogate};
use gga_space::{Configuration, Space};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// The probability of a uniformly random proposal starts here, and has halved after so many runs.
const RANDOM_PROBABILITY: f64 = 0.5;
const RANDOM_HALF_LIFE: f64 = 20.0;
/// The expected number of mutated genes, and a number's step as a fraction of its range.
const MUTATION_COUNT: f64 = 0.9;
const MUTATION_WIDTH: f64 = 0.17;
/// Without noise, this fraction of the proposals are mutants of the incumbent, with widths down to
/// `MIN_WIDTH_FACTOR` times the usual. They refine the result where the surrogate's knots are too coarse.
const REFINEMENT_PROBABILITY: f64 = 0.5;
const MIN_WIDTH_FACTOR: f64 = 0.01;

pub(super) struct Proposer<'a> {
    pub space: &'a Space,
    pub surrogate: &'a Surrogate,
    pub acquisition: &'a Acquisition,
    /// The configuration with the lowest estimate.
    pub center: &'a Configuration,
    /// The incumbent, if a single run measures a configuration exactly.
    pub exact_incumbent: Option<&'a Configuration>,
    pub run_count: usize,
}

impl Proposer<'_> {
    /// A `mutation_scale` above 1 mutates more, for when the usual proposals have all been run.
    pub fn propose(&self, mutation_scale: f64, rng: &mut ChaCha8Rng) -> Configuration {
        if rng.random::<f64>()
            < RANDOM_PROBABILITY / (1.0 + self.run_count as f64 / RANDOM_HALF_LIFE)
        {
            return self.space.sample(rng).1;
        }
        let (parent, width_factor) = match self.exact_incumbent {
            Some(incumbent) if rng.random::<f64>() < REFINEMENT_PROBABILITY => {
                (incumbent.clone(), MIN_WIDTH_FACTOR.powf(rng.random()))
            }
            _ => (self.acquisition.propose(self.surrogate, self.center, rng), 1.0),
        };
        let breeding = Breeding {
            mutation_rate: mutation_scale * MUTATION_COUNT
                / self.space.parameters().len().max(2) as f64,
            mutation_width: mutation_scale * MUTATION_WIDTH * width_factor,
            ..Breeding::default()
        };
        let mut genome = self.space.genome_with(parent.genes());
        breeding.mutate(self.space, &mut genome, rng);
        self.space.repair(genome, rng).map_or(parent, |(_, configuration)| configuration)
    }
}
