//! Both strategies on short simulated streams.

use std::collections::HashSet;
use std::sync::Arc;

use gga_online::{Contest, OnlineTuner, Role, Settings, Strategy, UnfitState};
use gga_race::{Executor, Job, Limits, Objective, Outcome, Simulation, Status, Usage, drive};
use gga_space::{Definition, Domain, Parameter, Space};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CUTOFF: f64 = 100.0;

/// `x` is 0.5 by default, and `y` counts only in mode `c`.
fn space() -> Arc<Space> {
    let parameters = vec![
        Parameter::new("x", Domain::real(0.0, 1.0)),
        Parameter::new("mode", Domain::categorical(["a", "b", "c"])),
        Parameter::new("y", Domain::integer(0, 10)).when("mode == 'c'".parse().unwrap()),
    ];
    let forbidden = vec!["mode == 'b' and x > 0.6".parse().unwrap()];
    Space::new(Definition { parameters, forbidden, tree: None }).unwrap().into()
}

fn settings(strategy: Strategy, racers: usize) -> Settings {
    Settings { strategy, ..Settings::new(Objective::par10(CUTOFF), racers) }
}

/// A second at the best `x`, with noise.
fn bowl(job: &Job, best: f64) -> Outcome {
    let noise = ChaCha8Rng::seed_from_u64(job.case.seed).random_range(-0.5..0.5);
    Outcome::solved((6.0 * (job.configuration.gene(0).unwrap() - best).abs() + noise).exp())
}

/// The contest, and the seconds that it took.
fn race(
    tuner: &mut OnlineTuner,
    number: usize,
    solver: impl Fn(&Job) -> Outcome,
) -> (Contest, f64) {
    let mut contest = tuner.contest(number);
    let mut executor = Simulation::new(contest.entries().len(), CUTOFF, solver);
    drive(&mut contest, &mut executor, Limits::default(), Usage::default(), &mut ()).unwrap();
    tuner.learn(&contest);
    (contest, executor.now())
}

fn mean_seconds(tuner: &mut OnlineTuner, races: usize, solver: impl Fn(&Job) -> Outcome) -> f64 {
    (0..races).map(|number| race(tuner, number, &solver).1).sum::<f64>() / races as f64
}

fn has_floor(contest: &Contest) -> bool {
    contest.entries().iter().any(|entry| entry.role == Role::Floor)
}

#[test]
fn it_follows_an_optimum_that_moves() {
    for cold in [false, true] {
        let mut tuner =
            OnlineTuner::new(space(), Settings { cold, ..settings(Strategy::Guided, 2) });
        for best in [0.1, 0.9] {
            mean_seconds(&mut tuner, 400, |job| bowl(job, best));
            assert!((tuner.champion().gene(0).unwrap() - best).abs() < 0.12, "{best}, {cold}");
        }
    }
}

#[test]
fn it_finds_a_gain_that_hides_behind_a_condition() {
    let solver = |job: &Job| {
        let factor = job.configuration.gene(2).map_or(1.0, |y| 0.2 + 0.15 * y);
        Outcome::solved(factor * bowl(job, 0.5).seconds)
    };
    let mut tuner = OnlineTuner::new(space(), settings(Strategy::Guided, 3));
    mean_seconds(&mut tuner, 400, solver);
    assert!(tuner.champion().gene(2).is_some_and(|y| y <= 1.0));
}

#[test]
fn a_default_that_is_best_keeps_its_seat_and_loses_little_to_the_search() {
    let mut tuner = OnlineTuner::new(space(), settings(Strategy::Guided, 2));
    let races: Vec<_> = (0..1000).map(|n| race(&mut tuner, n, |job| bowl(job, 0.5))).collect();
    assert!(races.iter().filter(|(contest, _)| has_floor(contest)).count() > 950);
    // The faster of two copies of the default takes this long on average.
    let copies = 2.0 * (0.5f64.exp() - 2.0 * (-0.5f64).exp());
    assert!(races.iter().map(|(_, seconds)| seconds).sum::<f64>() / 1000.0 < 1.1 * copies);
}

#[test]
fn a_beaten_floor_is_rarely_seated_until_there_is_doubt() {
    let mut tuner = OnlineTuner::new(space(), settings(Strategy::Guided, 2));
    let mut seated = |races| {
        (0..races).filter(|&n| has_floor(&race(&mut tuner, n, |job| bowl(job, 0.1)).0)).count()
    };
    assert_eq!(seated(8), 8);
    seated(200);
    assert!(seated(100) < 15);
    tuner.doubt();
    assert!(has_floor(&tuner.contest(0)));
    assert_eq!(tuner.champion(), *space().default_configuration());
}

#[test]
fn several_racers_cover_several_kinds_of_instance() {
    let solver = |job: &Job| bowl(job, [0.0, 1.0][job.case.instance % 2]);
    let mut tuner = OnlineTuner::new(space(), settings(Strategy::Guided, 4));
    mean_seconds(&mut tuner, 200, solver);
    // Copies of any one configuration take about 15 seconds or more.
    assert!(mean_seconds(&mut tuner, 400, solver) < 4.0);
}

#[test]
fn a_deterministic_solver_gets_no_copies() {
    let settings = Settings { deterministic: true, ..settings(Strategy::Guided, 5) };
    let mut tuner = OnlineTuner::new(space(), settings);
    let solver =
        |job: &Job| Outcome::solved(1.0 + (job.configuration.gene(0).unwrap() - 0.5).abs());
    for number in 0..300 {
        let (contest, _) = race(&mut tuner, number, solver);
        let distinct: HashSet<_> = contest.entries().iter().map(|e| &e.configuration).collect();
        assert_eq!(distinct.len(), 5);
    }
}

#[test]
fn a_rejected_answer_is_a_loss_however_fast() {
    let solver = |job: &Job| match job.id {
        0 => Outcome::new(Status::Wrong, 0.1),
        id => Outcome::solved(10.0 - id as f64),
    };
    let (contest, seconds) =
        race(&mut OnlineTuner::new(space(), settings(Strategy::Paper, 3)), 0, solver);
    assert_eq!((contest.winner(), seconds), (Some(2), 8.0));
}

#[test]
fn the_papers_racer_goes_after_ten_losses_at_two_to_one() {
    let mut tuner = OnlineTuner::new(space(), settings(Strategy::Paper, 2));
    let mut first_seat = |winner: u64| {
        let solver = |job: &Job| Outcome::solved(if job.id == winner { 1.0 } else { 2.0 });
        race(&mut tuner, 0, solver).0.entries()[0].configuration.clone()
    };
    for winner in [[0; 6], [1; 6], [1; 6]].concat() {
        assert_eq!(first_seat(winner), *space().default_configuration());
    }
    assert_ne!(first_seat(1), *space().default_configuration());
}

#[test]
fn a_saved_tuner_decides_the_same_and_does_not_grow() {
    for strategy in [Strategy::Guided, Strategy::Paper] {
        let solver = |job: &Job| bowl(job, 0.2);
        let mut tuner = OnlineTuner::new(space(), settings(strategy, 4));
        mean_seconds(&mut tuner, 50, solver);
        let saved = serde_json::to_string(tuner.state()).unwrap();
        let resume = |space, racers| {
            OnlineTuner::resume(
                space,
                settings(strategy, racers),
                serde_json::from_str(&saved).unwrap(),
            )
        };
        let mut twin = resume(space(), 4).unwrap();
        assert_eq!(mean_seconds(&mut twin, 200, solver), mean_seconds(&mut tuner, 200, solver));
        assert!(serde_json::to_string(tuner.state()).unwrap().len() < saved.len() * 5 / 4);

        for racers in [1, 7] {
            assert_eq!(
                race(&mut resume(space(), racers).unwrap(), 0, solver).0.entries().len(),
                racers
            );
        }
        let other = Space::new(Definition::default()).unwrap();
        assert_eq!(resume(other.into(), 4).err(), Some(UnfitState));
    }
}

#[test]
fn it_copes_with_no_parameters_and_with_no_winners() {
    for strategy in [Strategy::Guided, Strategy::Paper] {
        for space in [space(), Space::new(Definition::default()).unwrap().into()] {
            let mut tuner = OnlineTuner::new(space, settings(strategy, 4));
            assert_eq!(mean_seconds(&mut tuner, 50, |_| Outcome::solved(1e9)), CUTOFF);
            assert_eq!(mean_seconds(&mut tuner, 50, |_| Outcome::solved(0.0)), 0.0);
        }
    }
}

#[test]
fn only_a_candidate_that_beats_the_champion_becomes_the_floor() {
    let [worse, better] = ["0.9", "0.123"].map(|x| space().configure([("x", x)]).unwrap());
    for strategy in [Strategy::Guided, Strategy::Paper] {
        let candidates = vec![worse.clone(), better.clone(), worse.clone()];
        let settings = Settings { candidates, ..settings(strategy, 3) };
        let mut tuner = OnlineTuner::new(space(), settings.clone());
        mean_seconds(&mut tuner, 4, |job| bowl(job, 0.1));
        assert_eq!(tuner.champion(), *space().default_configuration());
        mean_seconds(&mut tuner, 4, |job| bowl(job, 0.1));
        assert_eq!((tuner.start(), tuner.champion()), (Some(&better), better.clone()));

        let mut resumed = OnlineTuner::resume(space(), settings, tuner.state().clone()).unwrap();
        assert_eq!((resumed.contest(0).entries().len(), resumed.start()), (3, Some(&better)));
    }
}
