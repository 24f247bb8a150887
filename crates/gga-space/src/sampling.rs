//! Finding allowed points. Every loop here is bounded, however little of the space is allowed.

use std::collections::HashSet;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};

use crate::{Configuration, Genome, Parameter, Space, SpaceError};

/// Uniform draws before sampling turns to a walk from the default.
const DRAWS: usize = 50;
/// Passes over all genes in such a walk.
const WALKS: usize = 4;
/// Moves that follow those passes and change several genes at once, as an equality needs.
const REPAIRED_MOVES: usize = 16;
/// The maximum number of changes that `Space::repair` tries.
const MAX_REPAIR_STEPS: usize = 100;
/// Changes tried on the stand-ins of a forbidden default.
const DEFAULT_REPAIRS: usize = 20_000;
/// Each try reads the whole space, so a large one gets fewer.
const DEFAULT_REPAIR_WORK: usize = 20_000_000;

impl Space {
    /// A random allowed genome: uniform, unless nearly everything is forbidden.
    pub fn sample(&self, rng: &mut impl Rng) -> (Genome, Configuration) {
        for _ in 0..DRAWS {
            let genome = self.any_genome(rng);
            if let Ok(configuration) = self.express(&genome) {
                return (genome, configuration);
            }
        }
        let start = (self.default_genome().clone(), self.default_configuration().clone());
        let walked = (0..WALKS)
            .fold(start, |(genome, _), _| self.approach(&genome, &self.any_genome(rng), rng));
        (0..REPAIRED_MOVES).fold(walked, |current, _| {
            let mut moved = current.0.clone();
            self.resample_gene(&mut moved, rng.random_range(0..self.parameters().len()), rng);
            self.repair(moved, rng).unwrap_or(current)
        })
    }

    /// `genome` if it is allowed. Otherwise an allowed genome that differs from it only in
    /// parameters of the violated clauses, if a short random search finds one.
    pub fn repair(
        &self,
        mut genome: Genome,
        rng: &mut impl Rng,
    ) -> Option<(Genome, Configuration)> {
        let mut violated = match self.express(&genome) {
            Ok(configuration) => return Some((genome, configuration)),
            Err(clause) => clause,
        };
        for _ in 0..MAX_REPAIR_STEPS {
            let mut changed = genome.clone();
            self.resample_gene(&mut changed, *self.parameters_in(violated).choose(rng)?, rng);
            match self.express(&changed) {
                Ok(configuration) => return Some((changed, configuration)),
                Err(clause) if clause != violated => (genome, violated) = (changed, clause),
                Err(_) => {}
            }
        }
        None
    }

    fn resample_gene(&self, genome: &mut Genome, parameter: usize, rng: &mut impl Rng) {
        self.set(genome, parameter, self.parameters()[parameter].domain.sample(rng));
    }

    /// `wanted` if it is allowed. Otherwise an allowed genome that takes from it what it can, gene
    /// by gene, starting at `from`; or at the default, should `from` be forbidden too.
    pub fn approach(
        &self,
        from: &Genome,
        wanted: &Genome,
        rng: &mut impl Rng,
    ) -> (Genome, Configuration) {
        if let Ok(configuration) = self.express(wanted) {
            return (wanted.clone(), configuration);
        }
        let (mut genome, mut configuration) = match self.express(from) {
            Ok(configuration) => (from.clone(), configuration),
            Err(_) => (self.default_genome().clone(), self.default_configuration().clone()),
        };
        let mut nodes: Vec<_> =
            (0..genome.0.len()).filter(|&n| genome.0[n] != wanted.0[n]).collect();
        nodes.shuffle(rng);
        for node in nodes {
            let before = std::mem::replace(&mut genome.0[node], wanted.0[node]);
            match self.express(&genome) {
                Ok(allowed) => configuration = allowed,
                Err(_) => genome.0[node] = before,
            }
        }
        (genome, configuration)
    }

    /// All configurations, the default first, if the space has at most `limit` combinations.
    pub fn enumerate(&self, limit: usize) -> Option<Vec<Configuration>> {
        // Conditions and forbidden clauses can make far fewer configurations than combinations.
        let most_combinations = limit.saturating_mul(64) as u64;
        let mut genomes = vec![self.default_genome().clone()];
        for &index in self.order() {
            let domain = &self.parameters()[index].domain;
            let count = domain.count()?;
            if count == 1 {
                continue;
            }
            if count.saturating_mul(genomes.len() as u64) > most_combinations {
                return None;
            }
            let variant = |genome: &Genome, step: u64| {
                let mut genome = genome.clone();
                self.set(&mut genome, index, domain.bounds().0 + step as f64);
                genome
            };
            genomes =
                genomes.iter().flat_map(|g| (0..count).map(|step| variant(g, step))).collect();
        }
        let mut seen = HashSet::new();
        let allowed = genomes.iter().filter_map(|genome| self.express(genome).ok());
        let all = std::iter::once(self.default_configuration().clone()).chain(allowed);
        let distinct: Vec<_> = all.filter(|found| seen.insert(found.clone())).collect();
        (distinct.len() <= limit).then_some(distinct)
    }

    fn any_genome(&self, rng: &mut impl Rng) -> Genome {
        self.genome_by(|parameter| parameter.domain.sample(rng))
    }

    fn genome_by(&self, mut gene: impl FnMut(&Parameter) -> f64) -> Genome {
        let of_node = |index: Option<usize>| index.map_or(0.0, |i| gene(&self.parameters()[i]));
        Genome(self.nodes().iter().map(|node| node.parameter).map(of_node).collect())
    }

    /// The declared defaults, with stand-ins for the others that no clause forbids.
    pub(crate) fn find_default(&self) -> Result<(Genome, Configuration), SpaceError> {
        let mut genome = self.genome_by(Parameter::default_or_stand_in);
        let size = genome.0.len() + self.definition().forbidden.len();
        let mut repairs = 0..DEFAULT_REPAIRS.min(DEFAULT_REPAIR_WORK / size);
        let mut rng = <rand::rngs::Xoshiro256PlusPlus as rand::SeedableRng>::seed_from_u64(0);
        loop {
            let clause = match self.express(&genome) {
                Ok(configuration) => return Ok((genome, configuration)),
                Err(clause) => clause,
            };
            let mut free = self.parameters_in(clause);
            free.retain(|&index| self.parameters()[index].default.is_none());
            if free.is_empty() {
                return Err(self.refusal(clause, "the default; change the clause or a default"));
            } else if repairs.next().is_none() {
                return Err(
                    self.refusal(clause, "every start tried; give defaults that are allowed")
                );
            }
            let index = free[rng.random_range(0..free.len())];
            self.resample_gene(&mut genome, index, &mut rng);
        }
    }
}
