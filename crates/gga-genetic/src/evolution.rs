use gga_space::Space;
use rand::Rng;

use crate::{Breeding, Individual, Population};

/// A population through its generations. The caller holds each race and names the winners.
#[derive(Debug, Clone)]
pub struct Evolution {
    population: Population,
    breeding: Breeding,
    /// `None` where there is no last generation.
    generations_left: Option<usize>,
}

impl Evolution {
    /// Starts from this population, and breeds so many generations or without end.
    pub fn new(population: Population, breeding: Breeding, generations: Option<usize>) -> Self {
        Self { population, breeding, generations_left: generations }
    }

    /// Those who are alive now.
    pub fn population(&self) -> &Population {
        &self.population
    }

    /// Who is in the next race: the competitive gender. The last race has the other too, since the
    /// best individual is as likely to be there.
    pub fn entrants(&self) -> impl Iterator<Item = &Individual> {
        let others = self.population.non_competitive().take_while(|_| self.is_at_its_end());
        self.population.competitive().chain(others)
    }

    /// The entrants at these positions mate, and everyone ages. After the last race it does
    /// nothing and returns false.
    pub fn advance(&mut self, winners: &[usize], space: &Space, rng: &mut impl Rng) -> bool {
        if self.is_at_its_end() {
            return false;
        }
        let entrants: Vec<&Individual> = self.entrants().collect();
        let winners: Vec<Individual> =
            winners.iter().filter_map(|&winner| entrants.get(winner).copied().cloned()).collect();
        let children = self.population.mate(&winners, space, &self.breeding, rng);
        self.population.age(children);
        self.generations_left = self.generations_left.map(|left| left - 1);
        true
    }

    fn is_at_its_end(&self) -> bool {
        self.generations_left == Some(0)
    }
}
