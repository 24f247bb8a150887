//! The "standard" genetic algorithm of the paper's section 4.1: GGA's crossover, mutation and
//! subsets, but no genders and no races.

use gga::offline::PaperSettings;
use gga::race::{Case, Job, Objective, Outcome};
use gga::space::{Configuration, Space};
use gga_genetic::{Breeding, Individual};
use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const LARGEST_SEED: u64 = 1_000_000_000;

/// What this algorithm and GGA have in common in Table 2.
#[derive(Clone, Copy)]
pub struct Size {
    pub population: usize,
    pub generations: usize,
    pub last_subset: usize,
}

pub struct PlainGa<'a> {
    pub space: &'a Space,
    pub objective: Objective,
    pub instances: usize,
    pub size: Size,
}

impl PlainGa<'_> {
    /// Returns the best of the last generation. Like GGA it has the default among its founders.
    pub fn tune(
        &self,
        seed: u64,
        mut run: impl FnMut(&Job) -> anyhow::Result<Outcome>,
    ) -> anyhow::Result<Configuration> {
        let (space, rng) = (self.space, &mut ChaCha8Rng::seed_from_u64(seed));
        // The oldest come first.
        let mut population = vec![Individual::of(space, space.default_configuration())];
        population.resize_with(self.size.population, || space.sample(rng).into());
        let mut id = 0;
        for generation in 0.. {
            let cases = self.draw_cases(generation, rng);
            let mut costs = vec![0.0; population.len()];
            for (cost, Individual { configuration, .. }) in costs.iter_mut().zip(&population) {
                for &case in &cases {
                    id += 1;
                    let (configuration, cap) = (configuration.clone(), self.objective.cutoff);
                    *cost +=
                        self.objective.cost(&run(&Job::new(id, configuration, case, cap))?).bound();
                }
            }
            if generation == self.size.generations {
                let best = (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b]));
                population.swap(0, best.unwrap_or(0));
                break;
            }
            // The paper does not say how a time becomes a fitness. Here it is the speed.
            let roulette = WeightedIndex::new(costs.iter().map(|cost| cost.max(1e-6).recip()))?;
            let children = Vec::from_iter((0..population.len() / 3).map(|_| {
                let [mother, father] = [(); 2].map(|()| &population[rng.sample(&roulette)].genome);
                Breeding::default().child(space, mother, father, rng)
            }));
            population.drain(..children.len());
            population.extend(children);
        }
        Ok(population.swap_remove(0).configuration)
    }

    fn draw_cases(&self, generation: usize, rng: &mut ChaCha8Rng) -> Vec<Case> {
        let progress = generation as f64 / self.size.generations as f64;
        let size = PaperSettings::subset_size(self.size.last_subset as f64, progress);
        let drawn = rand::seq::index::sample(rng, self.instances, size.min(self.instances));
        let case =
            |instance| Case { instance, seed: rng.random_range(1..=LARGEST_SEED), held_out: false };
        drawn.into_iter().map(case).collect()
    }
}

#[cfg(test)]
mod tests {
    use gga::space::{Definition, Domain, Parameter};

    use super::*;

    #[test]
    fn everyone_runs_uncapped_in_every_generation_and_the_fast_take_over() -> anyhow::Result<()> {
        let parameters = vec![Parameter::new("x", Domain::real(0.0, 1.0))];
        let space = Space::new(Definition { parameters, ..Definition::default() })?;
        let size = Size { population: 30, generations: 40, last_subset: 1 };
        let ga = PlainGa { space: &space, objective: Objective::par10(2.0), instances: 5, size };
        let mut times = Vec::new();
        let best = ga.tune(1, |job| {
            assert_eq!(job.cap, 2.0);
            times.push(0.1 + job.configuration.gene(0).unwrap_or(1.0));
            Ok(Outcome::solved(times[times.len() - 1]))
        })?;
        assert_eq!(times.len(), 30 * 41);
        let (first, last) = (&times[..30], &times[30 * 40..]);
        assert!(last.iter().sum::<f64>() < 0.4 * first.iter().sum::<f64>());
        assert_eq!(best.gene(0).map(|x| 0.1 + x), last.iter().copied().reduce(f64::min));
        Ok(())
    }
}
