//! On the arena's solvers, whose true effects are known, an ablation puts the largest first.
#![allow(dead_code, unused_imports, reason = "this uses a part of the arena")]

#[path = "../src/arena/mod.rs"]
mod arena;
#[path = "../src/support.rs"]
mod support;

use arena::{CUTOFF, FAMILIES, Instance, Landscape, TRAINING_INSTANCES};
use gga::offline::ablation::{Ablation, Trial};
use gga::offline::{OfflineTuner, Settings, Strategy};
use gga::race::{Job, Simulation, Tuner, Usage, drive};
use gga::space::Configuration;

fn run(tuner: &mut impl Tuner, landscape: &Landscape, settings: &Settings) {
    let solver = |Job { configuration, case, .. }: &Job| {
        landscape.run(configuration, Instance::Training(case.instance as u64), case.seed)
    };
    let mut simulation = Simulation::new(1, CUTOFF, solver);
    drive(tuner, &mut simulation, settings.limits, Usage::default(), &mut ()).unwrap();
}

/// The true gains of the changes that the default can take alone, the largest first.
fn true_gains(landscape: &Landscape, result: &Configuration) -> Vec<(usize, f64)> {
    let space = &landscape.space;
    let default = landscape.score(space.default_configuration());
    let gain = |(parameter, gene): (usize, Option<f64>)| {
        let mut genome = space.default_genome().clone();
        space.set(&mut genome, parameter, gene?);
        Some((parameter, default - landscape.score(&space.express(&genome).ok()?)))
    };
    let mut gains: Vec<_> = result.genes().enumerate().filter_map(gain).collect();
    gains.sort_by(|a, b| b.1.total_cmp(&a.1));
    gains
}

/// Tunes, and explains with the same budget. Returns the first step's true rank from 0, and its
/// true gain as a share of the largest; nothing if the default has won.
fn first_step(landscape: &Landscape, seed: u64) -> Option<(usize, f64)> {
    let (task, strategy) = (landscape.task(), Strategy::Paper(Default::default()));
    let settings = Settings { strategy, seed, ..Settings::new(landscape.family.limits(1.0)) };
    let mut tuner = OfflineTuner::new(task.clone(), settings.clone());
    run(&mut tuner, landscape, &settings);
    let cases = Trial::cases(&task, (0..TRAINING_INSTANCES).collect(), 2000, seed);
    let mut ablation = Ablation::new(&task, &settings, tuner.best(), Trial::new(&task, 0.0), cases);
    run(&mut ablation, landscape, &settings);

    let points = ablation.way().unwrap().points;
    assert_eq!(points.last().unwrap().configuration, tuner.best());
    let (first, gains) = (points.get(1)?, true_gains(landscape, &tuner.best()));
    let rank = gains.iter().position(|(own, _)| first.changed == [*own]).unwrap();
    Some((rank, gains[rank].1 / gains[0].1))
}

#[test]
fn the_first_step_is_among_the_truly_largest() {
    let mut steps = Vec::new();
    for family in FAMILIES {
        let landscape = Landscape::new(family, 1);
        let own = Vec::from_iter((1..=4).filter_map(|seed| first_step(&landscape, seed)));
        println!("{}: {own:.2?}", family.name);
        steps.extend(own);
    }
    let largest = steps.iter().filter(|(rank, _)| *rank == 0).count();
    let share = steps.iter().map(|(_, share)| share).sum::<f64>() / steps.len() as f64;
    println!("the largest in {largest} of {}; mean share {share:.2}", steps.len());
    assert!(2 * largest > steps.len() && share > 0.8);
}
