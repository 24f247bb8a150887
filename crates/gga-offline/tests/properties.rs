//! What holds for every strategy, on a simulated clock.

use std::collections::HashSet;
use std::convert::Infallible;

use gga_offline::{OfflineTuner, PaperSettings, Phase, Settings, Strategy, Task};
use gga_race::{
    Goal, Job, Limits, Objective, Observer, Outcome, Run, Simulation, Status, Usage, drive,
};
use gga_space::{Configuration, Definition, Domain, Parameter, Space};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CUTOFF: f64 = 5.0;

fn strategies() -> [Strategy; 3] {
    [Strategy::Guided, Strategy::Paper(PaperSettings::default()), Strategy::Random]
}

fn task(goal: Goal) -> Task {
    let parameters = vec![
        Parameter::new("x", Domain::real(0.0, 1.0)).with_default("0.9").unwrap(),
        Parameter::new("mode", Domain::categorical(["plain", "deep", "broken"])),
        Parameter::new("depth", Domain::integer(1, 9)).when("mode == 'deep'".parse().unwrap()),
    ];
    let forbidden = vec!["x < 0.1 and mode == 'deep'".parse().unwrap()];
    let space = Space::new(Definition { parameters, forbidden, tree: None }).unwrap();
    let task = Task::new(space, Objective { goal, cutoff: CUTOFF });
    Task { training_instances: 12, test_instances: 8, ..task }
}

/// The mean time and value, from 0.1 at best; the default's is 1.9.
fn true_cost(configuration: &Configuration) -> f64 {
    let depth = configuration.gene(2).map_or(0.1, |depth| (depth - 3.0).abs() / 10.0);
    0.1 + 2.8 * (configuration.gene(0).unwrap() - 0.3).abs() + depth
}

fn solver(Job { configuration, case, .. }: &Job) -> Outcome {
    let noise = ChaCha8Rng::seed_from_u64(case.seed ^ case.instance as u64).random_range(0.7..1.3);
    let cost = true_cost(configuration) * noise;
    match configuration.gene(1) {
        Some(2.0) => Outcome::crashed(0.01, "on purpose"),
        _ => Outcome::valued(cost, cost),
    }
}

/// What a journal holds: each run, and what had been spent by its end.
#[derive(Clone, Default)]
struct Journal(Vec<Run>, Vec<Usage>);

impl Observer<OfflineTuner> for Journal {
    type Error = Infallible;

    fn record(&mut self, run: &Run, usage: &Usage) -> Result<(), Infallible> {
        self.0.push(run.clone());
        self.1.push(*usage);
        Ok(())
    }
}

/// Goes on from a journal, and returns the tuner and the share of the budget that is spent.
fn tune(task: &Task, settings: &Settings, journal: &mut Journal) -> (OfflineTuner, f64) {
    let spent = journal.1.last().copied().unwrap_or_default();
    let mut tuner = OfflineTuner::resume(task.clone(), settings.clone(), journal.0.clone(), &spent);
    let mut simulation = Simulation::new(settings.slots, CUTOFF, solver);
    let (_, usage) = drive(&mut tuner, &mut simulation, settings.limits, spent, journal).unwrap();
    (tuner, settings.limits.share(&usage))
}

fn settings(strategy: Strategy, limits: Limits, slots: usize, seed: u64) -> Settings {
    Settings { strategy, slots, seed, validate: true, ..Settings::new(limits) }
}

#[test]
fn a_tuning_that_is_cut_after_any_run_resumes_and_keeps_to_its_budget() {
    let runtime = Goal::Runtime { penalty: 10.0 };
    for strategy in strategies() {
        for (goal, limits, slots) in [
            (runtime, Limits::solver_seconds(50.0), 2),
            (runtime, Limits { wall_seconds: Some(12.0), ..Limits::default() }, 4),
            (Goal::Minimize, Limits::runs(70), 1),
        ] {
            let (task, settings) = (task(goal), settings(strategy.clone(), limits, slots, 1));
            let mut whole = Journal::default();
            tune(&task, &settings, &mut whole);
            assert!(whole.0.len() > 20);
            for cut in 0..=whole.0.len() {
                let mut journal = Journal(whole.0[..cut].into(), whole.1[..cut].into());
                let (tuner, share) = tune(&task, &settings, &mut journal);
                let place = format!("{settings:?}, cut after {cut}");
                assert!((0.7..1.0 + 1e-9).contains(&share), "{share} is spent: {place}");
                assert_ne!(tuner.best().gene(1), Some(2.0), "a crash won: {place}");
                let finished = |run: &&Run| run.outcome.status != Status::Capped;
                let key = |run: &Run| (run.job.configuration.clone(), run.job.case);
                let known: HashSet<_> = whole.0[..cut].iter().filter(finished).map(key).collect();
                let repeats = journal.0[cut..].iter().any(|run| known.contains(&key(run)));
                assert!(!repeats, "a finished run was made again: {place}");
            }
        }
    }
}

#[test]
fn the_default_runs_first_the_test_instances_stay_unseen_and_the_result_is_better() {
    let task = task(Goal::Runtime { penalty: 10.0 });
    let default = task.space.default_configuration();
    for strategy in strategies() {
        for seed in 1..=4 {
            let settings = settings(strategy.clone(), Limits::solver_seconds(200.0), 2, seed);
            let mut journal = Journal::default();
            let (tuner, share) = tune(&task, &settings, &mut journal);
            assert!(share > 0.9, "{share} is spent: {settings:?}");
            assert!(
                journal.0.iter().any(|run| run.job.id == 0 && run.job.configuration == *default)
            );
            assert!(
                journal.0.iter().all(|run| run.job.case.held_out == (run.job.case.instance >= 12))
            );
            assert!(true_cost(&tuner.best()) < true_cost(default) / 3.0, "{settings:?}");
            assert!(tuner.validation().unwrap().1.len() >= 4, "{settings:?}");
        }
    }
}

#[test]
fn the_same_seed_and_outcomes_give_the_same_decisions() {
    for strategy in strategies() {
        let runs = |seed| {
            let mut journal = Journal::default();
            let settings = settings(strategy.clone(), Limits::runs(150), 3, seed);
            tune(&task(Goal::Runtime { penalty: 10.0 }), &settings, &mut journal);
            journal.0
        };
        assert!(runs(1) == runs(1) && runs(1) != runs(2), "{strategy:?}");
    }
}

#[test]
fn a_resumed_tuning_continues_in_its_phase_with_its_finalists() {
    let task = task(Goal::Runtime { penalty: 10.0 });
    for strategy in strategies() {
        let settings = settings(strategy, Limits::runs(200), 1, 1);
        let mut journal = Journal::default();
        let (finished, _) = tune(&task, &settings, &mut journal);
        let resume = |settings: &Settings, count: usize| {
            OfflineTuner::resume(
                task.clone(),
                settings.clone(),
                journal.0[..count].into(),
                &journal.1[count - 1],
            )
        };
        for count in (1..=journal.0.len()).step_by(3) {
            let checkpoint = journal.0[count - 1].job.checkpoint.as_ref().unwrap();
            let resumed = resume(&settings, count);
            assert_eq!(resumed.standing().phase, checkpoint.phase, "{settings:?}, after {count}");
            if checkpoint.phase == Phase::Validation {
                assert_eq!(resumed.best(), finished.best());
            }
        }
        let larger = Settings { limits: Limits::runs(400), ..settings.clone() };
        let extended = resume(&larger, journal.0.len());
        assert_eq!((extended.standing().phase, extended.best()), (Phase::Search, finished.best()));
    }
}
