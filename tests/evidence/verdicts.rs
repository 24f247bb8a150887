//! The verdicts of whole simulated tunings, whose truth is known.

use gga::offline::{OfflineTuner, Settings, Strategy, Task};
use gga::race::{Job, Limits, Objective, Outcome, Simulation, Usage, drive};
use gga::report::{Comparison, Verdict};
use gga::space::{Configuration, Definition, Domain, Parameter, Space};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const TUNINGS: u64 = 200;
const CUTOFF: f64 = 100.0;
const INSTANCES: usize = 200;
/// The deviations of the logarithm of a run's time, between instances and between runs.
const HARDNESS: f64 = 0.5;
const NOISE: f64 = 0.3;

fn lognormal(rng: &mut ChaCha8Rng, deviation: f64) -> f64 {
    let normal = (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
    (deviation * normal).exp()
}

/// Tunes a switch that is worth `gain` and four parameters that do nothing, with 400 runs. Returns
/// the comparison, unless the default won, and the true speed-up of the best that was found.
fn tuning(strategy: &Strategy, gain: f64, seed: u64) -> Option<(Comparison, f64)> {
    let mut parameters = vec![Parameter::new("fast", Domain::categorical(["no", "yes"]))];
    parameters.extend((0..4).map(|i| Parameter::new(format!("x{i}"), Domain::real(0.0, 1.0))));
    let space = Space::new(Definition { parameters, ..Definition::default() }).unwrap();
    let (default, objective) = (space.default_configuration().clone(), Objective::par10(CUTOFF));
    let task = Task { training_instances: INSTANCES, ..Task::new(space, objective) };
    let limits = Limits::runs(400);
    let mut tuner = OfflineTuner::new(
        task,
        Settings { strategy: strategy.clone(), seed, validate: true, ..Settings::new(limits) },
    );

    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let hardness: Vec<f64> = (0..INSTANCES).map(|_| lognormal(rng, HARDNESS)).collect();
    let speedup = |own: &Configuration| if own.gene(0) == Some(1.0) { gain } else { 1.0 };
    let solver = |Job { configuration, case, .. }: &Job| {
        Outcome::solved(hardness[case.instance] * lognormal(rng, NOISE) / speedup(configuration))
    };
    let mut simulation = Simulation::new(1, CUTOFF, solver);
    drive(&mut tuner, &mut simulation, limits, Usage::default(), &mut ()).unwrap();
    let (_, pairs) = tuner.validation().filter(|_| tuner.best() != default)?;
    Some((Comparison::of(&pairs, objective)?, speedup(&tuner.best())))
}

/// The share of the tunings that say `improved`, and that of the intervals that hold the truth.
fn shares(strategy: &Strategy, gain: f64) -> (f64, f64) {
    let compared: Vec<_> = (0..TUNINGS).filter_map(|seed| tuning(strategy, gain, seed)).collect();
    let improved = compared.iter().filter(|(own, _)| own.verdict == Verdict::Improved).count();
    let holds = |(own, truth): &&(Comparison, f64)| {
        own.interval.is_some_and(|[low, high]| (low..=high).contains(truth))
    };
    let covered = compared.iter().filter(holds).count();
    println!("gain {gain}: {improved} improved; {covered} of {} intervals hold", compared.len());
    (improved as f64 / TUNINGS as f64, covered as f64 / compared.len() as f64)
}

#[track_caller]
fn assert_sound(strategy: Strategy) {
    let (improved, covered) = shares(&strategy, 1.0);
    assert!(improved <= 0.05 && covered >= 0.9, "without a gain: {improved}, {covered}");
    let (improved, covered) = shares(&strategy, 1.5);
    assert!(improved >= 0.9 && covered >= 0.9, "with a gain: {improved}, {covered}");
}

#[test]
fn noise_is_seldom_called_a_gain_and_a_true_gain_is_found() {
    assert_sound(Strategy::Paper(Default::default()));
}

#[test]
#[ignore = "needs 4 minutes of CPU time"]
fn the_same_holds_for_the_guided_search() {
    assert_sound(Strategy::Guided);
}
