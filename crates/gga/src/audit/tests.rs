//! Whole simulated tunings of a solver that one of its settings makes fast and wrong.

use gga_offline::Strategy;
use gga_race::{Answer, Limits, Objective, Outcome, Simulation, drive};
use gga_space::{Definition, Domain, Parameter, Space};

use super::*;

const CUTOFF: f64 = 100.0;

fn task() -> Task {
    let mut parameters = vec![Parameter::new("mode", Domain::categorical(["a", "b", "c", "d"]))];
    parameters.extend((0..8).map(|i| Parameter::new(format!("x{i}"), Domain::real(0.0, 1.0))));
    let space = Space::new(Definition { parameters, ..Definition::default() }).unwrap();
    Task { training_instances: 200, ..Task::new(space, Objective::par10(CUTOFF)) }
}

fn is_guilty(configuration: &Configuration) -> bool {
    configuration.gene(0) == Some(3.0)
}

/// One instance in three is satisfiable. Mode `d` says at once that none is.
fn solver(job: &Job) -> Outcome {
    let is_guilty = is_guilty(&job.configuration);
    let is_sat = job.case.instance.is_multiple_of(3) && !is_guilty;
    let seconds = (1.0 + 9.0 * job.configuration.gene(1).unwrap()) * [1.0, 0.1][is_guilty as usize];
    let answer = Answer::new(if is_sat { Answer::SAT } else { Answer::UNSAT });
    Outcome { answer: Some(answer), ..Outcome::solved(seconds) }
}

fn tuned(settings: Settings, solver: impl FnMut(&Job) -> Outcome) -> (Audit, Cleared) {
    let (limits, start) = (settings.limits, Usage::default());
    let mut simulation = Simulation::new(settings.slots, CUTOFF, solver);
    let mut audit = Audit::resume(task(), settings, 0.0, Vec::new(), &start);
    let (_, usage) = drive(&mut audit, &mut simulation, limits, start, &mut ()).unwrap();
    let cleared = audit.conclude(&usage).unwrap();
    (audit, cleared)
}

fn variety(seed: u64, runs: u64) -> Settings {
    let strategies = [Strategy::Guided, Strategy::Paper(Default::default()), Strategy::Random];
    Settings {
        strategy: strategies[seed as usize % 3].clone(),
        slots: [1, 4][seed as usize / 6 % 2],
        validate: seed.is_multiple_of(2),
        seed,
        limits: Limits::runs(runs),
    }
}

#[test]
fn the_guilty_setting_is_named_and_the_search_goes_on_without_it() {
    for seed in 0..12 {
        let (audit, Cleared { configuration, caveat }) = tuned(variety(seed, 400), solver);
        assert!(!is_guilty(&configuration) && caveat.is_none(), "seed {seed}: {caveat:?}");
        assert!(configuration.gene(1).unwrap() < 0.5, "seed {seed}");
        let rule = |culprit: &crate::culprits::Culprit| culprit.rule(&[], &task().space).forbidden;
        let rules: Vec<_> = audit.dossier.culprits().iter().map(rule).collect();
        let runs = audit.dossier.ledger.runs();
        if runs.iter().any(|run| run.outcome.status == Status::Wrong) {
            assert_eq!(rules, [r#"mode == "d""#], "seed {seed}");
        }
    }
}

#[test]
fn a_small_budget_lets_it_through_only_if_no_run_has_found_a_satisfiable_instance() {
    let mut escapes = 0;
    for seed in 0..48 {
        let (audit, cleared) = tuned(variety(seed, 60), solver);
        let says_sat = |run: &Run| run.outcome.answer == Some(Answer::new(Answer::SAT));
        let has_escaped = is_guilty(&cleared.configuration);
        assert!(!(has_escaped && audit.dossier.ledger.runs().iter().any(says_sat)), "seed {seed}");
        escapes += usize::from(has_escaped);
    }
    println!("{escapes} escapes");
    assert!(escapes <= 5);
}

#[test]
fn honest_answers_cost_little_and_none_cost_nothing() {
    for seed in 0..3 {
        let mute = |job: &Job| Outcome { answer: None, ..solver(job) };
        assert_eq!(tuned(variety(seed, 400), mute).0.spent.runs, 0);
        let honest = |job: &Job| Outcome { answer: Some(Answer::new("SAT")), ..solver(job) };
        let (audit, cleared) = tuned(variety(seed, 400), honest);
        assert!(audit.spent.runs <= 20, "{} runs with seed {seed}", audit.spent.runs);
        assert!(audit.dossier.has_been_compared(&cleared.configuration));
    }
}

#[test]
fn a_dispute_that_nothing_settles_lets_neither_side_win() {
    let default = task().space.default_configuration().clone();
    let slow_default =
        |job: &Job| if job.configuration == default { Outcome::solved(1e9) } else { solver(job) };
    // Whether two sides meet on one instance at all is up to the search.
    let tunings = [1, 2, 4, 5].map(|seed| tuned(variety(seed, 400), slow_default));
    let mut disputed = 0;
    for (audit, cleared) in tunings {
        assert!(cleared.caveat.unwrap().contains("add a `checker`"));
        if audit.dossier.disputes().into_iter().next().is_some() {
            assert!(!is_guilty(&cleared.configuration));
            disputed += 1;
        }
    }
    assert!(disputed > 0);
}
