use std::collections::VecDeque;

use gga_space::{Configuration, Genome, Space};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::Breeding;

/// An allowed genome and the configuration that it stands for.
#[derive(Debug, Clone)]
pub struct Individual {
    /// What is bred.
    pub genome: Genome,
    /// What is run.
    pub configuration: Configuration,
}

impl Individual {
    /// An individual that stands for this configuration, with defaults in its inactive genes.
    pub fn of(space: &Space, configuration: &Configuration) -> Self {
        let genome = space.genome_with(configuration.genes());
        Self { genome, configuration: configuration.clone() }
    }
}

impl From<(Genome, Configuration)> for Individual {
    fn from((genome, configuration): (Genome, Configuration)) -> Self {
        Self { genome, configuration }
    }
}

/// Two genders of equal and constant size.
///
/// The paper tosses a coin for each child's gender, and in a third of its own small runs one
/// gender would die out. Here each child takes the place, and the gender, of one who dies.
#[derive(Debug, Clone)]
pub struct Population {
    /// One entry for each age, the youngest first.
    cohorts: VecDeque<Cohort>,
}

#[derive(Debug, Clone, Default)]
struct Cohort {
    competitive: Vec<Individual>,
    non_competitive: Vec<Individual>,
}

impl Population {
    /// Deals the founders out evenly over `lifespan` ages (the paper's A). The first half of them
    /// are competitive.
    pub fn new(founders: Vec<Individual>, lifespan: usize) -> Self {
        let half = founders.len().div_ceil(2);
        let mut cohorts = vec![Cohort::default(); lifespan.max(1)];
        let ages = cohorts.len();
        for (index, founder) in founders.into_iter().enumerate() {
            if index < half {
                cohorts[index % ages].competitive.push(founder);
            } else {
                cohorts[(index - half) % ages].non_competitive.push(founder);
            }
        }
        Self { cohorts: cohorts.into() }
    }

    /// Those who race for the right to mate.
    pub fn competitive(&self) -> impl Iterator<Item = &Individual> {
        self.cohorts.iter().flat_map(|cohort| &cohort.competitive)
    }

    /// Those who mate without ever being evaluated.
    pub fn non_competitive(&self) -> impl Iterator<Item = &Individual> {
        self.cohorts.iter().flat_map(|cohort| &cohort.non_competitive)
    }

    /// One child for each who is about to die. Each has a different non-competitive parent, as far
    /// as there are enough, and a winner drawn at random. Without winners there are no children.
    pub fn mate(
        &self,
        winners: &[Individual],
        space: &Space,
        breeding: &Breeding,
        rng: &mut impl Rng,
    ) -> Vec<Individual> {
        let dying =
            self.cohorts.back().map_or(0, |c| c.competitive.len() + c.non_competitive.len());
        let mut mates: Vec<&Individual> = self.non_competitive().collect();
        mates.shuffle(rng);
        let child = |mate: &&Individual| {
            let winner = winners.choose(rng)?;
            Some(breeding.child(space, &winner.genome, &mate.genome, rng))
        };
        mates.iter().cycle().take(dying).filter_map(child).collect()
    }

    /// Everyone grows a season older, and the children take the places of the oldest.
    pub fn age(&mut self, children: Vec<Individual>) {
        self.cohorts.rotate_right(1);
        let reborn = &mut self.cohorts[0];
        let places = reborn.competitive.iter_mut().chain(&mut reborn.non_competitive);
        places.zip(children).for_each(|(place, child)| *place = child);
    }
}
