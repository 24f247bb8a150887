//! The simulated streams: the arena's, and some that are made to trouble an online tuner.

use std::sync::Arc;

use gga::race::{Job, Outcome};
use gga::space::{Configuration, Space};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::kinds::Kinds;
use crate::arena::{FAMILIES, Instance, Landscape};

/// The families with a runtime and without stalls. The headline figure is their geometric mean.
pub const DRIFTING: [&str; 5] = ["valley4", "cdcl26", "mip74", "mixed40", "rugged16"];
pub const AWKWARD: [&str; 6] =
    ["kinds", "deterministic", "stall5", "tuned-valley4", "tuned-cdcl26", "tuned-mip74"];

/// Random starts for the search of an optimum, times parameters.
const DESCENT_EFFORT: usize = 24;

pub struct Stream {
    pub space: Arc<Space>,
    solver: Solver,
}

enum Solver {
    Drifting(Landscape),
    /// It ignores its seed.
    Deterministic(Landscape),
    /// Its instances do not drift, and its default is the best configuration that we can find.
    Tuned(Landscape),
    Kinds(Kinds),
}

impl Stream {
    pub fn new(name: &str, member: u64) -> Self {
        let landscape = |name: &str| {
            let family = FAMILIES.into_iter().find(|family| family.name == name);
            Landscape::new(family.expect("streams are named after families"), member)
        };
        let solver = match (name, name.strip_prefix("tuned-")) {
            ("kinds", _) => Solver::Kinds(Kinds::new(member)),
            ("deterministic", _) => Solver::Deterministic(landscape("cdcl26")),
            (_, Some(family)) => Solver::Tuned(landscape(family)),
            _ => Solver::Drifting(landscape(name)),
        };
        let space = match &solver {
            Solver::Drifting(own) | Solver::Deterministic(own) => own.space.clone(),
            Solver::Tuned(own) => with_default(&own.space, &optimum(own)).into(),
            Solver::Kinds(kinds) => kinds.space.clone(),
        };
        Self { space, solver }
    }

    pub fn is_deterministic(&self) -> bool {
        matches!(self.solver, Solver::Deterministic(_))
    }

    pub fn run(&self, Job { configuration, case, .. }: &Job) -> Outcome {
        let number = case.instance as u64;
        match &self.solver {
            Solver::Drifting(own) => own.run(configuration, Instance::Stream(number), case.seed),
            Solver::Deterministic(own) => own.run(configuration, Instance::Stream(number), 1),
            Solver::Tuned(own) => own.run(configuration, Instance::Test(number), case.seed),
            Solver::Kinds(kinds) => kinds.run(configuration, number, case.seed),
        }
    }
}

/// A small space is a coupled valley, in which a descent may stall, so it gets several starts.
fn optimum(landscape: &Landscape) -> Configuration {
    let (space, mut rng) = (&landscape.space, ChaCha8Rng::seed_from_u64(0));
    let others = (0..DESCENT_EFFORT / space.parameters().len()).map(|_| space.sample(&mut rng).1);
    let starts = others.chain([space.default_configuration().clone()]);
    let ends = starts.map(|start| descend(landscape, start));
    ends.min_by(|a, b| a.1.total_cmp(&b.1)).expect("the default is a start").0
}

/// Coordinate descent on the true mean runtime, until no single change helps much.
fn descend(landscape: &Landscape, mut best: Configuration) -> (Configuration, f64) {
    let space = &landscape.space;
    let mut lowest = landscape.score(&best);
    loop {
        let before = lowest;
        for (index, parameter) in space.parameters().iter().enumerate() {
            let mut genes: Vec<f64> =
                (0..=20).map(|step| parameter.domain.gene_at(f64::from(step) / 20.0)).collect();
            genes.dedup();
            for gene in genes {
                let mut genome = space.genome_with(best.genes());
                space.set(&mut genome, index, gene);
                let Some(variant) = space.express(&genome).ok().filter(|v| *v != best) else {
                    continue;
                };
                let score = landscape.score(&variant);
                if score < lowest {
                    (best, lowest) = (variant, score);
                }
            }
        }
        if lowest > 0.99 * before {
            return (best, lowest);
        }
    }
}

fn with_default(space: &Space, default: &Configuration) -> Space {
    let mut definition = space.definition().clone();
    for (parameter, gene) in definition.parameters.iter_mut().zip(default.genes()) {
        parameter.default = gene.or(parameter.default);
    }
    Space::new(definition).expect("the optimum is allowed")
}
