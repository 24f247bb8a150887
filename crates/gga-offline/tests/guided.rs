//! What the guided search in particular must get right, on a simulated clock.

use std::collections::HashSet;

use gga_offline::{OfflineTuner, Settings, Task};
use gga_race::{Goal, Job, Limits, Objective, Outcome, Run, Simulation, Usage, drive};
use gga_space::{Configuration, Definition, Domain, Parameter, Space};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CUTOFF: f64 = 50.0;

fn task(goal: Goal) -> Task {
    let parameters = ["x", "y", "idle"]
        .map(|name| Parameter::new(name, Domain::real(0.0, 1.0)).with_default("0.9").unwrap());
    let space =
        Space::new(Definition { parameters: parameters.into(), ..Definition::default() }).unwrap();
    Task { training_instances: 20, ..Task::new(space, Objective { goal, cutoff: CUTOFF }) }
}

/// 0 at the optimum, and 0.97 at the default.
fn distance(configuration: &Configuration) -> f64 {
    (configuration.gene(0).unwrap() - 0.3).abs() + (configuration.gene(1).unwrap() - 0.53).abs()
}

/// Uniform in 0 to 1, and different for every job.
fn luck(job: &Job) -> f64 {
    ChaCha8Rng::seed_from_u64(job.case.seed ^ job.id << 32).random()
}

fn seconds(job: &Job) -> f64 {
    (3.0 * distance(&job.configuration) + 0.5 * luck(job) + 0.05 * job.case.instance as f64).exp()
}

fn tune(
    task: Task,
    limits: Limits,
    solver: impl FnMut(&Job) -> Outcome,
) -> (Configuration, Vec<Run>) {
    let (mut tuner, mut runs) = (OfflineTuner::new(task, Settings::new(limits)), Vec::new());
    drive(&mut tuner, &mut Simulation::new(1, CUTOFF, solver), limits, Usage::default(), &mut runs)
        .unwrap();
    (tuner.best(), runs)
}

fn runtime() -> Task {
    task(Goal::Runtime { penalty: 10.0 })
}

#[test]
fn thirty_runs_are_enough_to_gain() {
    let (best, runs) = tune(runtime(), Limits::runs(30), |job| Outcome::solved(seconds(job)));
    assert_eq!(runs.len(), 30);
    assert!(distance(&best) < 0.5, "{best:?}");
}

#[test]
fn the_unit_and_sign_of_a_value_do_not_matter() {
    for (scale, offset) in [(1e-9, 0.0), (1.0, -5.0), (1.0, 1e9), (1e12, -1e15)] {
        let solver = |job: &Job| Outcome::valued(offset + scale * seconds(job), 0.0);
        let (best, _) = tune(task(Goal::Minimize), Limits::runs(200), solver);
        assert!(distance(&best) < 0.2, "{scale}, {offset}: {best:?}");
    }
}

#[test]
fn settings_that_are_quick_but_often_hang_are_avoided() {
    let hangs = |configuration: &Configuration| configuration.gene(0).unwrap() < 0.4;
    let solver = |job: &Job| {
        Outcome::solved(if hangs(&job.configuration) && luck(job) < 0.3 {
            f64::INFINITY
        } else {
            seconds(job)
        })
    };
    let (best, _) = tune(runtime(), Limits::solver_seconds(3000.0), solver);
    assert!(!hangs(&best) && distance(&best) < 0.5, "{best:?}");
}

#[test]
fn instances_that_always_crash_are_left_alone() {
    let is_broken = |job: &Job| job.case.instance.is_multiple_of(4);
    let solver = |job: &Job| {
        if is_broken(job) {
            Outcome::crashed(0.01, "unreadable")
        } else {
            Outcome::solved(seconds(job))
        }
    };
    let (best, runs) = tune(runtime(), Limits::runs(400), solver);
    let wasted = runs.iter().filter(|run| is_broken(&run.job)).count();
    assert!(wasted < 70, "{wasted}");
    assert!(distance(&best) < 0.3, "{best:?}");
}

#[test]
fn another_tuning_s_runs_save_the_search() {
    let solver = |job: &Job| Outcome::solved(seconds(job));
    let (_, experience) = tune(runtime(), Limits::runs(200), solver);
    let (_, runs) = tune(Task { experience, ..runtime() }, Limits::runs(10), solver);
    // The first run is the default's.
    let near = runs[1..].iter().filter(|run| distance(&run.job.configuration) < 0.3).count();
    assert!(
        near >= 6,
        "{:?}",
        Vec::from_iter(runs.iter().map(|it| distance(&it.job.configuration)))
    );
}

#[test]
fn settings_that_hang_on_a_few_instances_are_avoided() {
    // The further above the diagonal, the quicker, and the more instances hang.
    let excess = |configuration: &Configuration| {
        configuration.gene(1).unwrap() - configuration.gene(0).unwrap()
    };
    let solver = |job: &Job| {
        let hangs = (job.case.instance as f64 + 1.0) / 20.0 < excess(&job.configuration);
        let usual = (-3.0 * excess(&job.configuration) + luck(job)).exp();
        Outcome::solved(if hangs { f64::INFINITY } else { usual })
    };
    let is_good = |seed| {
        let limits = Limits::solver_seconds(40.0 * CUTOFF);
        let mut tuner = OfflineTuner::new(runtime(), Settings { seed, ..Settings::new(limits) });
        let mut simulation = Simulation::new(1 + seed as usize % 3, CUTOFF, solver);
        drive(&mut tuner, &mut simulation, limits, Usage::default(), &mut ()).unwrap();
        (-0.2..0.05).contains(&excess(&tuner.best()))
    };
    let good = (1..=6).filter(|&seed| is_good(seed)).count();
    assert!(good >= 5, "{good}");
}

#[test]
fn a_tuning_that_is_resumed_at_its_end_keeps_its_gain() {
    let limits = Limits::runs(300);
    let (_, runs) = tune(runtime(), limits, |job| Outcome::solved(seconds(job)));
    for kept in [270, 290, 300] {
        let spent = Usage { runs: kept as u64, ..Usage::default() };
        let (settings, earlier) = (Settings::new(Limits::runs(kept as u64)), runs[..kept].to_vec());
        let best = OfflineTuner::resume(runtime(), settings, earlier, &spent).best();
        assert!(distance(&best) < 0.3, "{kept}: {best:?}");
    }
}

#[test]
fn one_parameter_that_matters_is_found_among_hundreds() {
    let parameter = |index| Parameter::new(format!("p{index}"), Domain::real(0.0, 1.0));
    let parameters = (0..400).map(|index| parameter(index).with_default("0.9").unwrap()).collect();
    let space = Space::new(Definition { parameters, ..Definition::default() }).unwrap();
    let task = Task { training_instances: 20, ..Task::new(space, Objective::par10(CUTOFF)) };
    let solver = |job: &Job| {
        Outcome::solved((2.2 * job.configuration.gene(7).unwrap() + 0.5 * luck(job)).exp())
    };
    let (best, _) = tune(task, Limits::runs(300), solver);
    assert!(best.gene(7).unwrap() < 0.3, "{:?}", best.gene(7));
}

/// 144 configurations, which a large budget would race all.
fn grid(goal: Goal) -> (Task, impl Fn(&Configuration) -> f64) {
    let parameter = |name| Parameter::new(name, Domain::integer(0, 11)).with_default("11").unwrap();
    let parameters = ["x", "y"].map(parameter).into();
    let space = Space::new(Definition { parameters, ..Definition::default() }).unwrap();
    let task =
        Task { training_instances: 20, ..Task::new(space, Objective { goal, cutoff: CUTOFF }) };
    (task, |configuration| 1.0 + configuration.genes().flatten().sum::<f64>())
}

#[test]
fn slow_runs_for_a_value_are_not_spent_on_one_round_of_the_whole_space() {
    let (task, cost) = grid(Goal::Minimize);
    let solver = |job: &Job| Outcome::valued(cost(&job.configuration) + luck(job), 30.0);
    assert!(cost(&tune(task, Limits::solver_seconds(3000.0), solver).0) < 6.0);
}

#[test]
fn a_larger_budget_does_not_lose_the_result() {
    let (task, cost) = grid(Goal::Runtime { penalty: 10.0 });
    let solver = |job: &Job| Outcome::solved(cost(&job.configuration) + luck(job));
    let (_, earlier) = tune(task.clone(), Limits::runs(1000), solver);
    let (limits, spent) =
        (Limits::runs(1200), Usage { runs: earlier.len() as u64, ..Usage::default() });
    let mut tuner = OfflineTuner::resume(task, Settings::new(limits), earlier, &spent);
    drive(&mut tuner, &mut Simulation::new(1, CUTOFF, solver), limits, spent, &mut ()).unwrap();
    assert!(cost(&tuner.best()) < 4.0, "{:?}", tuner.best());
}

/// The median over five seeds of a figure of the result.
fn compute_median_result(
    task: &Task,
    limits: Limits,
    solver: impl Fn(&Job) -> Outcome,
    get_metric: impl Fn(&Configuration) -> f64,
) -> f64 {
    let mut figures = [1, 2, 3, 4, 5].map(|seed| {
        let mut tuner = OfflineTuner::new(task.clone(), Settings { seed, ..Settings::new(limits) });
        drive(
            &mut tuner,
            &mut Simulation::new(1, CUTOFF, &solver),
            limits,
            Usage::default(),
            &mut (),
        )
        .unwrap();
        get_metric(&tuner.best())
    });
    figures.sort_by(f64::total_cmp);
    figures[2]
}

#[test]
fn an_optimum_next_to_crashes_is_approached() {
    let get_x = |configuration: &Configuration| configuration.gene(0).unwrap();
    let solver = |job: &Job| match get_x(&job.configuration) {
        ..0.5 => Outcome::crashed(0.01, "x is below 0.5"),
        x => Outcome::valued(x, x),
    };
    for task in [runtime(), task(Goal::Minimize)] {
        let x = compute_median_result(&task, Limits::runs(120), solver, get_x);
        assert!((0.5..0.6).contains(&x), "{:?}: {x}", task.objective);
    }
}

#[test]
fn a_space_with_an_equality_constraint_is_searched() {
    let create = |name| Parameter::new(name, Domain::integer(0, 20)).with_default("2").unwrap();
    let parameters = ["a", "b", "c", "d", "e"].map(create).into();
    let forbidden = vec!["a + b + c + d + e != 10".parse().unwrap()];
    let space = Space::new(Definition { parameters, forbidden, tree: None }).unwrap();
    let task = Task::new(space, Objective { goal: Goal::Maximize, cutoff: CUTOFF });
    let get_a = |configuration: &Configuration| configuration.gene(0).unwrap();
    let solver = |job: &Job| Outcome::valued(get_a(&job.configuration), 0.0);
    assert!(compute_median_result(&task, Limits::runs(200), solver, get_a) >= 8.0);
}

#[test]
fn the_instances_that_time_out_decide_the_result() {
    // A high x is a little faster on 17 instances, and times out on the other 3.
    let get_x = |configuration: &Configuration| configuration.gene(0).unwrap();
    let solver = |job: &Job| match (get_x(&job.configuration), job.case.instance) {
        (0.35.., 0..3) => Outcome::solved(f64::INFINITY),
        (x, _) => Outcome::solved((0.3 * luck(job) - 0.4 * x).exp()),
    };
    let x = compute_median_result(&runtime(), Limits::solver_seconds(20.0 * CUTOFF), solver, get_x);
    assert!(x < 0.35, "{x}");
}

#[test]
fn an_optimal_default_is_kept_at_small_budgets_on_any_number_of_slots() {
    let get_slowdown = |configuration: &Configuration| {
        (2.0 * (configuration.gene(0).unwrap() - 0.9).hypot(configuration.gene(1).unwrap() - 0.9))
            .exp()
    };
    let solver =
        |job: &Job| Outcome::solved(get_slowdown(&job.configuration) * (2.0 * luck(job)).exp());
    for (run_count, slots) in [(10, 1), (30, 1), (30, 64), (100, 64)] {
        let is_regression = |&seed: &u64| {
            let limits = Limits::runs(run_count);
            let mut tuner =
                OfflineTuner::new(runtime(), Settings { seed, slots, ..Settings::new(limits) });
            drive(
                &mut tuner,
                &mut Simulation::new(slots, CUTOFF, solver),
                limits,
                Usage::default(),
                &mut (),
            )
            .unwrap();
            get_slowdown(&tuner.best()) > 1.25
        };
        let count = (1..=40).filter(is_regression).count();
        assert!(count <= 2, "{count} regressions with {run_count} runs on {slots} slots");
    }
}

#[test]
fn every_incumbent_but_the_default_has_run_on_several_instances() {
    let (_, runs) = tune(runtime(), Limits::runs(300), |job| Outcome::solved(seconds(job)));
    let get_incumbent = |run: &Run| run.job.checkpoint.as_ref().unwrap().finalists[0].clone();
    assert_eq!(get_incumbent(&runs[0]), *runtime().space.default_configuration());
    let changes = (1..runs.len())
        .filter(|&index| get_incumbent(&runs[index]) != get_incumbent(&runs[index - 1]));
    assert!(changes.clone().count() > 1);
    for index in changes {
        let incumbent = get_incumbent(&runs[index]);
        let own = runs[..index].iter().filter(|run| run.job.configuration == incumbent);
        let instances = HashSet::<_>::from_iter(own.map(|run| run.job.case.instance));
        assert!(instances.len() >= 3, "run {index}: {instances:?}");
    }
}

#[test]
fn an_extended_deterministic_tuning_keeps_its_optimum() {
    let (task, cost) = grid(Goal::Minimize);
    let task = Task { deterministic: true, training_instances: 16, ..task };
    let solver = |job: &Job| Outcome::valued(cost(&job.configuration), 0.0);
    let (best, earlier) = tune(task.clone(), Limits::runs(1000), solver);
    let (limits, spent) =
        (Limits::runs(1200), Usage { runs: earlier.len() as u64, ..Usage::default() });
    let mut tuner = OfflineTuner::resume(task, Settings::new(limits), earlier, &spent);
    drive(&mut tuner, &mut Simulation::new(1, CUTOFF, solver), limits, spent, &mut ()).unwrap();
    assert_eq!([cost(&best), cost(&tuner.best())], [1.0, 1.0]);
}

#[test]
fn a_large_gain_needs_no_run_on_every_instance_of_a_small_set() {
    let task = Task { training_instances: 18, ..runtime() };
    let solver = |job: &Job| Outcome::solved(0.3 * seconds(job));
    let median = compute_median_result(&task, Limits::runs(85), solver, distance);
    assert!(median < 0.2, "{median}");
}
