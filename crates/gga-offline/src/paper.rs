//! GGA as published: race, mate, mutate, age.

use gga_genetic::{Breeding, Evolution, Individual, Population};
use gga_space::Configuration;
use rand_chacha::ChaCha8Rng;

use crate::Task;
use crate::history::History;
use crate::schedule::Breeder;

/// The population is this many times the root of the affordable runs, within the range. A smaller
/// one converges before the races have enough cases to tell its members apart.
const POPULATION_FACTOR: f64 = 2.5;
const POPULATION_RANGE: (f64, f64) = (12.0, 64.0);

/// The settings of GGA as published. What is `None` is sized from the budget.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PaperSettings {
    /// X: the share of each race that may mate.
    pub winning_share: f64,
    /// P, M and S.
    pub breeding: Breeding,
    /// A: the mating seasons that an individual lives.
    pub lifespan: usize,
    /// The individuals of both genders together.
    pub population: Option<usize>,
    /// The search ends after so many, or with its budget.
    pub generations: Option<usize>,
    /// How many individuals race each other.
    pub group_size: Option<usize>,
    /// How many cases the last races have.
    pub last_subset: Option<usize>,
}

impl Default for PaperSettings {
    fn default() -> Self {
        Self {
            winning_share: 0.1,
            breeding: Breeding::default(),
            lifespan: 3,
            population: None,
            generations: None,
            group_size: None,
            last_subset: None,
        }
    }
}

impl PaperSettings {
    /// How many cases a race has as `progress` goes from 0 to 1: a tenth of `last` at first, and
    /// linearly more.
    pub fn subset_size(last: f64, progress: f64) -> usize {
        let first = (last / 10.0).max(1.0);
        (first + progress * (last - first)).round().max(1.0) as usize
    }
}

pub(crate) struct Generations {
    task: Task,
    settings: PaperSettings,
    evolution: Evolution,
}

impl Generations {
    pub fn new(task: &Task, settings: PaperSettings) -> Self {
        let nobody = Evolution::new(Population::new(Vec::new(), 1), settings.breeding, None);
        Self { task: task.clone(), settings, evolution: nobody }
    }

    fn entrants(&self) -> Vec<Configuration> {
        self.evolution.entrants().map(|individual| individual.configuration.clone()).collect()
    }
}

impl Breeder for Generations {
    fn first_entrants(
        &mut self,
        runs: f64,
        history: &History,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Configuration> {
        let space = &self.task.space;
        let sized = (POPULATION_FACTOR * runs.sqrt()).clamp(POPULATION_RANGE.0, POPULATION_RANGE.1)
            as usize;
        let size = self.settings.population.unwrap_or(sized).max(2);
        // A resumed tuning goes on from the individuals that raced last.
        let resumed: Vec<_> = history.latest_configurations().take(size).collect();
        let known = if resumed.len() > size / 2 {
            resumed
        } else {
            self.task.default_and_starts().collect()
        };
        let size =
            if known.len() == size { size } else { size.max(2 * self.task.starts.len() + 2) };
        let mut founders: Vec<_> =
            known.into_iter().map(|known| Individual::of(space, known)).collect();
        founders.resize_with(size, || space.sample(rng).into());
        let PaperSettings { lifespan, breeding, generations, .. } = self.settings;
        self.evolution = Evolution::new(Population::new(founders, lifespan), breeding, generations);
        self.entrants()
    }

    fn next_entrants(
        &mut self,
        winners: &[usize],
        rng: &mut ChaCha8Rng,
    ) -> Option<Vec<Configuration>> {
        let goes_on = self.evolution.advance(winners, &self.task.space, rng);
        goes_on.then(|| self.entrants())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use gga_race::{Goal, Job, Limits, Objective, Outcome, Simulation, Usage, drive};
    use gga_space::{Domain, Parameter, Space};

    use super::*;
    use crate::{OfflineTuner, Settings, Strategy};

    #[test]
    fn the_subset_grows_linearly_to_its_given_size() {
        let sizes = [0.0, 0.5, 1.0].map(|progress| PaperSettings::subset_size(40.0, progress));
        assert_eq!(sizes, [4, 22, 40]);

        let space = Space::of([Parameter::new("x", Domain::real(0.0, 1.0))]).unwrap();
        let task = Task::new(space, Objective { goal: Goal::Minimize, cutoff: 1.0 });
        let (population, generations, last_subset) = (Some(6), Some(2), Some(5));
        let paper = PaperSettings { population, generations, last_subset, ..Default::default() };
        let limits = Limits::runs(1000);
        let settings = Settings { strategy: Strategy::Paper(paper), ..Settings::new(limits) };
        let (mut tuner, mut runs) = (OfflineTuner::new(task, settings), Vec::new());
        let solver = |job: &Job| Outcome::valued(job.configuration.gene(0).unwrap(), 0.0);
        let executor = &mut Simulation::new(1, 1.0, solver);
        drive(&mut tuner, executor, limits, Usage::default(), &mut runs).unwrap();
        // The default runs alone first. Three race on 1 case and on 3, and then all six on 5.
        let races = runs[1..][..3 + 3 * 3 + 6 * 5].iter().map(|run| run.job.case);
        assert_eq!(HashSet::<_>::from_iter(races).len(), 1 + 3 + 5);
    }
}
