//! The surrogate recovers known effects from simulated runs.

use std::sync::Arc;

use gga_model::{Acquisition, Surrogate};
use gga_race::{Case, Goal, Job, Objective, Outcome, Run, Status};
use gga_space::{Configuration, Domain, Parameter, Space};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const CUTOFF: f64 = 1000.0;
const INSTANCE_COUNT: usize = 10;
const RUNTIME: Objective = Objective { goal: Goal::Runtime { penalty: 10.0 }, cutoff: CUTOFF };
const QUALITY: Objective = Objective { goal: Goal::Minimize, cutoff: CUTOFF };

/// What a simulated solver sees of a job.
struct Input {
    x: f64,
    y: f64,
    instance: usize,
    normal: f64,
    uniform: f64,
}

struct Fixture {
    space: Arc<Space>,
    surrogate: Surrogate,
    rng: ChaCha8Rng,
}

impl Fixture {
    /// Fits to random configurations of `x`, `y` and an irrelevant parameter.
    fn fit(objective: Objective, run_count: usize, solver: impl Fn(Input) -> Outcome) -> Self {
        let parameters =
            ["x", "y", "irrelevant"].map(|it| Parameter::new(it, Domain::real(0.0, 1.0)));
        let space = Arc::new(Space::of(parameters).unwrap());
        let (mut surrogate, mut rng) =
            (Surrogate::new(space.clone(), objective), ChaCha8Rng::seed_from_u64(1));
        for index in 0..run_count {
            let (configuration, instance) = (space.sample(&mut rng).1, index % INSTANCE_COUNT);
            let [x, y] = [0, 1].map(|parameter| configuration.gene(parameter).unwrap());
            let outcome = solver(Input {
                x,
                y,
                instance,
                normal: rng.sample(StandardNormal),
                uniform: rng.random(),
            });
            let case = Case { instance, seed: 1, held_out: false };
            surrogate.add(&Run { job: Job::new(0, configuration, case, CUTOFF), outcome });
        }
        (0..8).for_each(|_| surrogate.fit(2, &mut rng));
        Self { space, surrogate, rng }
    }

    fn configure(&self, x: f64, y: f64) -> Configuration {
        self.space.with_genes([Some(x), Some(y), Some(0.5)]).unwrap()
    }

    fn predict_typical_cost(&self, x: f64, y: f64) -> f64 {
        self.surrogate.to_typical_cost(self.surrogate.predict_level(&self.configure(x, y)))
    }

    /// The `x` and `y` of the estimate's optimum.
    fn find_optimum(&mut self) -> [f64; 2] {
        let start = self.configure(0.9, 0.9);
        let acquisition = Acquisition::new(&self.surrogate, &start, 0.0);
        let optimum = acquisition.find_optimum(&self.surrogate, &start, &mut self.rng);
        [0, 1].map(|parameter| optimum.gene(parameter).unwrap())
    }
}

fn apply_cap(seconds: f64, cap: f64) -> Outcome {
    if seconds <= cap { Outcome::solved(seconds) } else { Outcome::new(Status::Capped, cap) }
}

#[track_caller]
fn assert_close(actual: f64, expected: f64, factor: f64) {
    assert!((actual / expected).ln().abs() < factor.ln(), "{actual} is not about {expected}");
}

#[test]
fn main_effects_and_instance_effects_are_recovered() {
    let mut fixture = Fixture::fit(RUNTIME, 400, |it| {
        let instance_effect = 0.2 * (it.instance as f64 - 4.5);
        Outcome::solved(
            (1.0 + 4.0 * (it.x - 0.3).powi(2) + instance_effect + 0.4 * it.normal).exp(),
        )
    });
    assert_close(fixture.predict_typical_cost(0.3, 0.5), 1f64.exp(), 1.25);
    assert_close(fixture.predict_typical_cost(0.8, 0.5), 2f64.exp(), 1.25);
    assert_close(
        fixture.predict_typical_cost(0.3, 0.1),
        fixture.predict_typical_cost(0.3, 0.9),
        1.15,
    );
    assert!((fixture.find_optimum()[0] - 0.3).abs() < 0.12);
    let [easiest, hardest] = [0, 9].map(|it| fixture.surrogate.get_instance_effect(it));
    assert!((1.1..1.9).contains(&(hardest - easiest)), "{easiest}, {hardest}");
}

#[test]
fn capped_runs_are_lower_bounds() {
    // Half of all runs are capped, and at x = 0.7 three in four.
    let fixture = Fixture::fit(RUNTIME, 600, |it| {
        apply_cap((2.0 * it.x + 0.6 * it.normal).exp(), 1f64.exp())
    });
    assert_close(fixture.predict_typical_cost(0.2, 0.5), 0.4f64.exp(), 1.25);
    assert!(fixture.predict_typical_cost(0.8, 0.5) > 1.2 * 1f64.exp());
}

#[test]
fn fast_configurations_that_sometimes_stall_cost_more() {
    let mut fixture = Fixture::fit(RUNTIME, 800, |it| {
        let stalls = it.x < 0.4 && it.uniform < 0.25;
        apply_cap(if stalls { f64::INFINITY } else { (it.x + 0.3 * it.normal).exp() }, 10.0)
    });
    assert!(fixture.predict_typical_cost(0.2, 0.5) < fixture.predict_typical_cost(0.7, 0.5));
    let [stalling, safe] =
        [0.2, 0.7].map(|x| fixture.surrogate.predict_log_time(&fixture.configure(x, 0.5)));
    assert!(stalling > safe + 2.0, "{stalling}, {safe}");
    assert!(fixture.find_optimum()[0] > 0.45);
}

#[test]
fn instances_that_decide_the_mean_outweigh_the_easy_ones() {
    let mut fixture = Fixture::fit(RUNTIME, 600, |it| match it.instance {
        0 | 1 => Outcome::solved(100.0 * (-2.0 * it.x + 0.3 * it.normal).exp()),
        _ => Outcome::solved(0.02 * (2.0 * it.x + 0.01 * it.normal).exp()),
    });
    assert!(fixture.find_optimum()[0] > 0.8);
    let [hard, easy] = [0, 5].map(|it| fixture.surrogate.get_instance_statistics(it).unwrap());
    assert!(hard.relevance > 0.9 && easy.relevance < 0.1, "{hard:?}, {easy:?}");
}

#[test]
fn an_interaction_is_learned() {
    let fixture = Fixture::fit(RUNTIME, 500, |it| {
        Outcome::solved((5.0 * (it.x - 0.5) * (it.y - 0.5) + 0.2 * it.normal).exp())
    });
    let [aligned, opposed] = [[0.15, 0.85], [0.85, 0.15]].map(|[a, b]| {
        fixture.predict_typical_cost(0.15, a) * fixture.predict_typical_cost(0.85, b)
    });
    assert!(aligned > 4.0 * opposed, "{aligned}, {opposed}");
}

#[test]
fn crashes_do_not_raise_the_cost_of_their_neighbors() {
    let mut fixture = Fixture::fit(RUNTIME, 200, |it| match it.x < 0.5 {
        true => Outcome::crashed(0.01, "x is below 0.5"),
        false => Outcome::solved((4.0 * it.x).exp()),
    });
    let [x, _] = fixture.find_optimum();
    assert!((0.49..0.6).contains(&x), "{x}");
}

#[test]
fn rare_huge_values_do_not_move_the_optimum() {
    for (offset, scale) in [(0.0, 1e-9), (-5.0, 1.0), (1e9, 1.0)] {
        let mut fixture = Fixture::fit(QUALITY, 400, |it| {
            let outlier = if it.uniform < 0.05 { 1e6 } else { 0.0 };
            Outcome::valued(
                offset + scale * (1.0 + 4.0 * (it.x - 0.3).abs() + 0.1 * it.normal + outlier),
                0.0,
            )
        });
        let [x, _] = fixture.find_optimum();
        assert!((x - 0.3).abs() < 0.1, "offset {offset}, scale {scale}: {x}");
        assert_close((fixture.predict_typical_cost(0.8, 0.5) - offset) / scale, 3.0, 1.2);
    }
}

#[test]
fn runs_beyond_the_capacity_are_thinned_out() {
    let fixture =
        Fixture::fit(RUNTIME, 24_000, |it| Outcome::solved((it.x + 0.3 * it.normal).exp()));
    assert!(fixture.surrogate.capacity() < 24_000);
    assert_close(fixture.predict_typical_cost(0.5, 0.5), 0.5f64.exp(), 1.1);
}
