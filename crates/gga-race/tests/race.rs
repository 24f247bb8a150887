//! The referee, driven by the loop on a simulated clock.

use std::collections::HashMap;

use gga_race::{
    CapChange, Case, Goal, Heat, Job, JobId, Limits, Objective, Outcome, Race, Run, Score,
    Simulation, Status, Tuner, Usage, drive,
};
use gga_space::{Definition, Space};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CUTOFF: f64 = 10.0;

/// One race as a tuner. A job's seed is its lane.
struct Referee {
    race: Race,
    objective: Objective,
    space: Space,
    ids: HashMap<(usize, usize), JobId>,
    next_id: JobId,
}

impl Tuner for Referee {
    fn ask(&mut self, _: &Usage) -> Option<Job> {
        let Heat { lane, case, cap } = self.race.next_heat()?;
        assert!(cap > 0.0 && cap <= CUTOFF && self.next_id < 100_000);
        self.next_id += 1;
        self.ids.insert((lane, case), self.next_id);
        let case = Case { instance: case, seed: lane as u64, held_out: false };
        let configuration = self.space.default_configuration().clone();
        Some(Job::new(self.next_id, configuration, case, cap))
    }

    fn tell(&mut self, Run { job, outcome }: &Run) -> Vec<CapChange> {
        let cost = self.objective.cost(outcome);
        let lowered = self.race.record(job.case.seed as usize, job.case.instance, cost);
        let change =
            |heat: Heat| CapChange { id: self.ids[&(heat.lane, heat.case)], cap: heat.cap };
        lowered.into_iter().map(change).collect()
    }
}

/// The winners among lanes with these uncapped outcomes, and the seconds that it took to find them.
fn race(
    table: &[Vec<Outcome>],
    objective: Objective,
    keep: usize,
    allowance: f64,
    slots: usize,
) -> (Vec<usize>, f64) {
    let race = Race::new(objective, table.len(), table[0].len(), keep, allowance);
    let space = Space::new(Definition::default()).unwrap();
    let mut referee = Referee { race, objective, space, ids: HashMap::new(), next_id: 0 };
    let solver = |job: &Job| table[job.case.seed as usize][job.case.instance].clone();
    let mut simulation = Simulation::new(slots, CUTOFF, solver);
    let (_, usage) =
        drive(&mut referee, &mut simulation, Limits::default(), Usage::default(), &mut ()).unwrap();
    (referee.race.winners().expect("the race is decided").into(), usage.solver_seconds)
}

fn winners_without_capping(
    table: &[Vec<Outcome>],
    objective: Objective,
    keep: usize,
) -> Vec<usize> {
    let timeout = Outcome::new(Status::TimedOut, CUTOFF);
    let cost = |o: &Outcome| objective.cost(if o.seconds > CUTOFF { &timeout } else { o });
    let score = |lane: usize| table[lane].iter().map(cost).collect::<Score>();
    let mut lanes: Vec<_> = (0..table.len()).collect();
    lanes.sort_by(|&a, &b| score(a).compare(&score(b)));
    lanes.into_iter().take(keep).collect()
}

#[test]
fn a_race_with_capping_picks_the_same_winners_as_one_without() {
    let goals = [1.0, 10.0].map(|penalty| Goal::Runtime { penalty });
    let goals = [goals[0], goals[1], Goal::Minimize, Goal::Maximize];
    for seed in 0..3000 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let objective = Objective { goal: goals[seed as usize % 4], cutoff: CUTOFF };
        let (lanes, cases) = (rng.random_range(1..10), rng.random_range(1..7));
        let has_ties = rng.random_bool(0.3);
        let mut outcome = |_| {
            let seconds = 2f64.powf(rng.random_range(-6.0..4.0));
            let seconds = if has_ties { seconds.round() } else { seconds };
            match rng.random_range(0..12) {
                0 => Outcome::crashed(seconds / 100.0, "on purpose"),
                _ => Outcome::valued(rng.random_range(-3..4).into(), seconds),
            }
        };
        let table: Vec<Vec<_>> =
            (0..lanes).map(|_| (0..cases).map(&mut outcome).collect()).collect();
        let (keep, slots) = (rng.random_range(1..4), rng.random_range(1..12));
        let allowance = [0.0, 0.5, 20.0, f64::INFINITY][rng.random_range(0..4)];
        let (winners, _) = race(&table, objective, keep, allowance, slots);
        assert_eq!(winners, winners_without_capping(&table, objective, keep), "seed {seed}");
    }
}

#[test]
fn losers_cost_little_more_than_the_winner() {
    let mut table = vec![vec![Outcome::solved(9.0); 5]; 7];
    table.push(vec![Outcome::solved(0.1); 5]);
    let ideal = 8.0 * 0.5;
    for (allowance, slots, most) in [(f64::INFINITY, 8, 1.5 * ideal), (0.01, 1, 4.0 * ideal)] {
        let (winners, seconds) = race(&table, Objective::par10(CUTOFF), 1, allowance, slots);
        assert_eq!(winners, [7]);
        assert!(seconds <= most, "{seconds} s on {slots} slots");
    }
}

#[test]
fn no_failure_outranks_a_success() {
    let success = Outcome::valued(1e300, CUTOFF * 0.99);
    let failures = [Status::TimedOut, Status::OutOfMemory, Status::Crashed, Status::Wrong]
        .map(|status| Outcome { value: Some(0.0), ..Outcome::new(status, 0.0) });
    let no_numbers = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY].map(|v| Outcome::valued(v, 0.0));
    for goal in [Goal::Runtime { penalty: 1.0 }, Goal::Minimize, Goal::Maximize] {
        let objective = Objective { goal, cutoff: CUTOFF };
        let score = |outcome| Score::from_iter([objective.cost(outcome)]);
        for failure in failures.iter().chain(no_numbers.iter().filter(|_| !objective.is_runtime()))
        {
            assert!(score(&success).compare(&score(failure)).is_lt(), "{goal:?}: {failure:?}");
        }
    }
}
