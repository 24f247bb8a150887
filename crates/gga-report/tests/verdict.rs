//! The verdict on simulated pairs, whose truth is known.

use gga_race::{Case, Goal, Objective, Outcome, Pair};
use gga_report::{Comparison, Verdict};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const TRIALS: u64 = 1000;
const RUNTIME: Objective = Objective { goal: Goal::Runtime { penalty: 10.0 }, cutoff: 1e9 };
const MINIMIZE: Objective = Objective { goal: Goal::Minimize, cutoff: 1.0 };
const MAXIMIZE: Objective = Objective { goal: Goal::Maximize, cutoff: 1.0 };

fn pair(instance: usize, default: Outcome, result: Outcome) -> Pair {
    Pair { case: Case { instance, seed: 1, held_out: true }, default, result }
}

fn lognormal(rng: &mut ChaCha8Rng, spread: f64) -> f64 {
    (spread * rng.sample::<f64, _>(StandardNormal)).exp()
}

/// Skewed times, on instances that differ in hardness and in how well they suit each side.
fn timed(instances: usize, seeds: usize, speedup: f64, trial: u64) -> Comparison {
    let (rng, mut pairs) = (&mut ChaCha8Rng::seed_from_u64(trial), Vec::new());
    for instance in 0..instances {
        let hardness = lognormal(rng, 0.7);
        let means = [1.0, 1.0 / speedup].map(|mean| mean * hardness * lognormal(rng, 0.5));
        for _ in 0..seeds {
            let [default, result] = means.map(|mean| Outcome::solved(mean * lognormal(rng, 0.7)));
            pairs.push(pair(instance, default, result));
        }
    }
    Comparison::of(&pairs, RUNTIME).unwrap()
}

fn share(holds: impl Fn(u64) -> bool) -> f64 {
    (0..TRIALS).filter(|&trial| holds(trial)).count() as f64 / TRIALS as f64
}

#[test]
fn noise_is_seldom_called_a_gain() {
    // Many seeds on few instances must not pass for many instances.
    for (instances, seeds) in [(5, 1), (20, 1), (100, 1), (8, 20)] {
        let wrong = share(|trial| timed(instances, seeds, 1.0, trial).verdict == Verdict::Improved);
        assert!(wrong <= 0.05, "{wrong} of the time on {instances} instances");
    }
}

#[test]
fn a_real_gain_is_found_and_its_interval_holds_the_truth() {
    assert!(share(|trial| timed(40, 1, 3.0, trial).verdict == Verdict::Improved) > 0.9);
    let holds = |[low, high]: [f64; 2]| (low..high).contains(&3.0);
    let covered = share(|trial| timed(40, 1, 3.0, trial).interval.is_some_and(holds));
    assert!((0.91..0.98).contains(&covered), "{covered}");
}

#[test]
fn a_loss_keeps_the_default_and_two_pairs_prove_nothing() {
    assert_eq!(timed(40, 1, 0.2, 1).verdict, Verdict::KeepDefault);
    assert_eq!(timed(2, 1, 100.0, 1).verdict, Verdict::Unvalidated);
    assert_eq!(Comparison::of(&[], RUNTIME), None);
}

#[test]
fn an_unsolved_run_costs_its_penalty() {
    let crash = |instance| pair(instance, Outcome::solved(1.0), Outcome::crashed(0.001, "quickly"));
    let pairs: Vec<_> = (0..10).map(crash).collect();
    let comparison = Comparison::of(&pairs, Objective::par10(2.0)).unwrap();
    assert_eq!((comparison.result.mean, comparison.result.failures), (Some(20.0), 10));
    assert_eq!((comparison.verdict, comparison.speedup), (Verdict::KeepDefault, Some(0.05)));
}

#[test]
fn values_are_judged_in_the_goals_direction() {
    let valued = |value: f64| Outcome::valued(value, 0.1);
    let higher = |i: usize| pair(i, valued(i as f64 - 20.0), valued((i + i % 2) as f64 - 19.0));
    let pairs: Vec<_> = (0..10).map(higher).collect();
    let comparison = Comparison::of(&pairs, MAXIMIZE).unwrap();
    assert_eq!(comparison.verdict, Verdict::Improved);
    assert_eq!((comparison.default.mean, comparison.result.mean), (Some(-15.5), Some(-14.0)));
    assert_eq!(Comparison::of(&pairs, MINIMIZE).unwrap().verdict, Verdict::KeepDefault);
}

#[test]
fn better_values_do_not_make_up_for_more_failures() {
    let fragile = |i: usize| match i % 5 {
        0 => pair(i, Outcome::valued(10.0, 0.1), Outcome::crashed(0.1, "on purpose")),
        _ => pair(i, Outcome::valued(10.0, 0.1), Outcome::valued(1.0, 0.1)),
    };
    let comparison = Comparison::of(&(0..50).map(fragile).collect::<Vec<_>>(), MINIMIZE).unwrap();
    assert_eq!((comparison.verdict, comparison.speedup), (Verdict::KeepDefault, None));
    assert_eq!((comparison.result.mean, comparison.result.failures), (Some(1.0), 10));
}

#[test]
fn slower_instances_are_listed_and_only_a_proved_gain_repays_its_cost() {
    let times = |instance| match instance {
        3 => (1.0, 2.0),
        7 => (1.0, 4.0),
        9 => (2.0, 2.125),
        _ => (3.0, 1.0),
    };
    let timed = |i| pair(i, Outcome::solved(times(i).0), Outcome::solved(times(i).1));
    let pairs: Vec<_> = (0..32).map(timed).collect();
    let comparison = Comparison::of(&pairs, RUNTIME).unwrap().at_a_cost_of(100.0);
    assert_eq!(comparison.slower, [7, 3]);
    assert_eq!((comparison.saving, comparison.repaid_after), (Some(53.875 / 32.0), Some(60)));
    assert_eq!(Comparison::of(&pairs[..2], RUNTIME).unwrap().at_a_cost_of(1.0).repaid_after, None);
}
