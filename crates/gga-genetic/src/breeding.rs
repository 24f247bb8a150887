use gga_space::{Genome, Space};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::Individual;

/// How children are made. The defaults are the paper's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Breeding {
    /// P: the chance that a node inherits from the same parent as the node above it.
    pub linkage: f64,
    /// M: the chance that a gene mutates.
    pub mutation_rate: f64,
    /// S: the standard deviation of a number's mutation, as a share of its range.
    pub mutation_width: f64,
}

impl Default for Breeding {
    fn default() -> Self {
        Self { linkage: 0.9, mutation_rate: 0.1, mutation_width: 0.1 }
    }
}

/// Which parent a node inherits from: the labels O, C and N of the paper's Algorithm 1.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// Undecided, as the parents have agreed on everything from the root to here.
    Open,
    Competitive,
    NonCompetitive,
}

impl Breeding {
    /// A crossed and mutated child. Genes that would make it forbidden stay the winner's.
    pub fn child(
        &self,
        space: &Space,
        winner: &Genome,
        mate: &Genome,
        rng: &mut impl Rng,
    ) -> Individual {
        let mut genome = self.cross(space, winner, mate, rng);
        self.mutate(space, &mut genome, rng);
        space.approach(winner, &genome, rng).into()
    }

    /// Tree crossover: independent parts mix freely, and linked ones mostly stay together.
    pub fn cross(
        &self,
        space: &Space,
        winner: &Genome,
        mate: &Genome,
        rng: &mut impl Rng,
    ) -> Genome {
        let mut sources: Vec<Source> = Vec::with_capacity(space.nodes().len());
        let mut child = winner.clone();
        for (index, node) in space.nodes().iter().enumerate() {
            let source = match node.parent.map_or(Source::Open, |parent| sources[parent]) {
                // And-nodes hold the same gene in every genome, so they stay open too.
                Source::Open if winner.0[index] == mate.0[index] => Source::Open,
                Source::Open if rng.random() => Source::Competitive,
                Source::Open => Source::NonCompetitive,
                above if rng.random::<f64>() < self.linkage => above,
                Source::Competitive => Source::NonCompetitive,
                Source::NonCompetitive => Source::Competitive,
            };
            if source == Source::NonCompetitive {
                child.0[index] = mate.0[index];
            }
            sources.push(source);
        }
        child
    }

    /// Moves ordered genes by a Gaussian step and redraws the others, each by chance.
    pub fn mutate(&self, space: &Space, genome: &mut Genome, rng: &mut impl Rng) {
        for (node, gene) in space.nodes().iter().zip(&mut genome.0) {
            let Some(parameter) = node.parameter else { continue };
            if rng.random::<f64>() >= self.mutation_rate {
                continue;
            }
            let domain = &space.parameters()[parameter].domain;
            // A tenth of a range of three values would hardly ever reach the neighbour.
            let few_values = domain.count().map_or(0.0, |count| 1.0 / count as f64);
            *gene = if domain.is_ordered() {
                let step: f64 = rng.sample(StandardNormal);
                domain.gene_at(domain.position(*gene) + step * self.mutation_width.max(few_values))
            } else {
                domain.sample(rng)
            };
        }
    }
}
