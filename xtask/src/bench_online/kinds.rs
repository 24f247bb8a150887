//! A solver whose instances come in three kinds with unrelated optima, and little noise.

use std::sync::Arc;

use gga::race::Outcome;
use gga::space::{Configuration, Definition, Domain, Parameter, Space};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const KINDS: usize = 3;
const PARAMETERS: usize = 16;
const DEFAULT_SECONDS: f64 = 25.0;
/// The speed-up from each kind's own optimum.
const HEADROOM: f64 = 20.0;
const HARDNESS_DEVIATION: f64 = 0.6;
const NOISE_DEVIATION: f64 = 0.2;

pub struct Kinds {
    pub space: Arc<Space>,
    member: u64,
    /// For each kind and parameter, the best gene and how much it matters.
    tastes: [Vec<(f64, f64)>; KINDS],
}

impl Kinds {
    pub fn new(member: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(member);
        let parameter = |index: usize| {
            let domain = match index % 2 {
                0 => Domain::real(0.0, 1.0),
                _ => Domain::categorical((0..rng.random_range(2..=4)).map(|v| format!("v{v}"))),
            };
            let default = Some(domain.sample(&mut rng));
            Parameter { default, ..Parameter::new(format!("p{index:02}"), domain) }
        };
        let parameters: Vec<Parameter> = (0..PARAMETERS).map(parameter).collect();
        let tastes = std::array::from_fn(|_| {
            let taste = |parameter: &Parameter| {
                (parameter.domain.sample(&mut rng), rng.sample::<f64, _>(StandardNormal).exp())
            };
            parameters.iter().map(taste).collect()
        });
        let space = Space::new(Definition { parameters, ..Definition::default() });
        Self { space: space.expect("nothing is forbidden").into(), member, tastes }
    }

    pub fn run(&self, configuration: &Configuration, instance: u64, seed: u64) -> Outcome {
        let mut rng = ChaCha8Rng::seed_from_u64(self.member << 32 | instance);
        let (kind, hardness): (_, f64) = (rng.random_range(0..KINDS), rng.sample(StandardNormal));
        let noise: f64 = ChaCha8Rng::seed_from_u64(seed).sample(StandardNormal);
        let default = self.penalty(kind, self.space.default_configuration());
        let excess = HEADROOM.ln() * (self.penalty(kind, configuration) / default - 1.0);
        let log_factor = excess + HARDNESS_DEVIATION * hardness + NOISE_DEVIATION * noise;
        Outcome::solved(DEFAULT_SECONDS * log_factor.exp())
    }

    fn penalty(&self, kind: usize, configuration: &Configuration) -> f64 {
        let values = self.space.parameters().iter().zip(configuration.genes().flatten());
        let one = |((parameter, gene), &(best, weight)): ((&Parameter, f64), &(f64, f64))| {
            let distance = (gene - best).abs();
            weight
                * if parameter.domain.is_ordered() { 2.0 * distance } else { distance.min(1.0) }
                    .powf(1.5)
                    .min(1.0)
        };
        values.zip(&self.tastes[kind]).map(one).sum()
    }
}
