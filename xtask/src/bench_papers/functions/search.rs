//! GGA on a test function. A race is a sort here, since a function has no time to cap.

use std::collections::HashSet;

use gga::offline::{OfflineTuner, PaperSettings, Settings, Strategy, Task};
use gga::race::{Goal, Job, Limits, Objective, Outcome, Simulation, Usage, drive};
use gga::space::{Configuration, Space};
use gga_genetic::{Evolution, Population};
use rand::Rng;

use super::problem::Problem;

#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    pub population: usize,
    pub generations: usize,
}

/// What a search found, and what that took.
#[derive(Clone, Copy)]
pub struct Found {
    /// The lowest value that it evaluated.
    pub best: f64,
    /// As the paper counts: every entrant of every generation.
    pub evaluations: usize,
}

/// Returns also how many different points were evaluated. `watch` sees each generation.
pub fn evolve(
    problem: &Problem,
    space: &Space,
    size: Size,
    rng: &mut impl Rng,
    mut watch: impl FnMut(&Population),
) -> (Found, usize) {
    let paper = PaperSettings::default();
    let founders = (0..size.population).map(|_| space.sample(rng).into()).collect();
    let population = Population::new(founders, paper.lifespan);
    let mut evolution = Evolution::new(population, paper.breeding, Some(size.generations));
    let (mut found, mut seen) = (Found { best: f64::INFINITY, evaluations: 0 }, HashSet::new());
    loop {
        watch(evolution.population());
        seen.extend(evolution.entrants().map(|it| it.configuration.clone()));
        let values =
            Vec::from_iter(evolution.entrants().map(|it| problem.value_of(&it.configuration)));
        let mut winners = Vec::from_iter(0..values.len());
        winners.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        winners.truncate((paper.winning_share * values.len() as f64).round().max(1.0) as usize);
        found.best = found.best.min(values[winners[0]]);
        found.evaluations += values.len();
        if !evolution.advance(&winners, space, rng) {
            return (found, seen.len());
        }
    }
}

/// The same search by the whole of `--strategy paper`, with its races and its memory of runs. That
/// takes too long a run for all of Table 1.
pub fn tune(
    space: &Space,
    size: Size,
    seed: u64,
    value: impl Fn(&Configuration) -> f64,
) -> anyhow::Result<Configuration> {
    let objective = Objective { goal: Goal::Minimize, cutoff: 1.0 };
    let task = Task { deterministic: true, ..Task::new(space.clone(), objective) };
    let (population, generations) = (Some(size.population), Some(size.generations));
    let strategy = Strategy::Paper(PaperSettings { population, generations, ..Default::default() });
    let limits = Limits::runs(u64::MAX);
    let mut tuner = OfflineTuner::new(task, Settings { strategy, seed, ..Settings::new(limits) });
    let mut executor =
        Simulation::new(1, 1.0, |job: &Job| Outcome::valued(value(&job.configuration), 0.0));
    drive(&mut tuner, &mut executor, limits, Usage::default(), &mut ())?;
    Ok(tuner.best())
}
