//! Who races on the next instance.

use gga_space::Configuration;
use rand::{Rng, RngExt};

use super::Guided;
use super::model::Model;
use super::specialists::COUNT;
use crate::tuner::Task;
use crate::{Entry, Role};

/// A champion meets an unbeaten floor once the model expects it to be this much cheaper.
const PROMISE: f64 = 0.5;
/// The seats that specialists have even on a uniform stream, so that they can find a mixed one.
const SPECIALISTS_SEATS: usize = 2;
/// Tries at a challenger that differs from all racers: ever hotter draws, and then random ones.
const HOTTER_DRAWS: i32 = 8;
const RANDOM_DRAWS: i32 = 24;

impl Guided {
    pub fn field(&mut self, task: &Task, rng: &mut impl Rng) -> Vec<Entry> {
        let racers = task.settings.racers;
        // A beaten floor is seated only for a duel, which takes two.
        let may_sit = racers > 1 || !self.floor.is_beaten();
        let floor = task.start.as_ref().filter(|_| may_sit && self.floor.takes_a_seat(rng));
        let mut entries = Vec::from_iter(floor.map(|f| Entry::new(f.clone(), Role::Floor, rng)));
        let specialists =
            self.specialists.as_ref().filter(|_| Self::has_room_for_specialists(task));
        let ranking = specialists.filter(|all| all.are_needed()).map(|all| all.ranking());

        match ranking {
            Some(ranking) => {
                ranking
                    .iter()
                    .for_each(|&one| self.seat_champion(task, Some(one), &mut entries, rng));
            }
            // A pair of opposite challengers has the champion in its middle, and needs it no more.
            None if floor.is_none() && racers.is_multiple_of(2) => {}
            None => self.seat_champion(task, None, &mut entries, rng),
        }

        let held = floor.filter(|_| !self.floor.is_beaten());
        if let Some(floor) = held.filter(|_| !task.settings.deterministic) {
            for _ in entries.len()..racers {
                if !rng.random_bool(self.temperature.challengers_share()) {
                    entries.push(Entry::new(floor.clone(), Role::Floor, rng));
                }
            }
        }

        let (first_challenger, turn) = (entries.len(), rng.random_range(0..COUNT));
        while entries.len() < racers {
            let open = racers - entries.len();
            let is_special =
                ranking.is_some() || (specialists.is_some() && open <= SPECIALISTS_SEATS);
            let proposer = is_special.then_some((turn + open) % COUNT);
            let seats = if ranking.is_some() { 1 } else { open };
            self.seat_challengers(task, proposer, seats, &mut entries, rng);
        }
        if held.is_none() && first_challenger < racers {
            self.temperature.follow_regret(self.mean_regret(task, &entries[first_challenger..]));
        }
        entries
    }

    fn seat_champion(
        &self,
        task: &Task,
        proposer: Option<usize>,
        entries: &mut Vec<Entry>,
        rng: &mut impl Rng,
    ) {
        let model = self.model(proposer);
        let champion = task.champion_of(model);
        let is_worth_a_seat = |seated: &Entry| match seated.role {
            Role::Floor if self.floor.is_beaten() => seated.configuration != champion,
            Role::Floor => {
                task.cost(model, &seated.configuration) - task.cost(model, &champion) > PROMISE
            }
            _ => !task.settings.deterministic || seated.configuration != champion,
        };
        if entries.len() < task.settings.racers && entries.iter().all(is_worth_a_seat) {
            entries.push(Entry { proposer, ..Entry::new(champion, Role::Champion, rng) });
        }
    }

    /// Seats a pair of opposites, or one of them if there is only one seat.
    fn seat_challengers(
        &self,
        task: &Task,
        proposer: Option<usize>,
        seats: usize,
        entries: &mut Vec<Entry>,
        rng: &mut impl Rng,
    ) {
        let (model, temperature) = (self.model(proposer), self.temperature.of_challengers());
        for weights in model.draw_opposites(temperature, rng).iter().take(seats) {
            let mut challenger = task.vocabulary.cheapest(&task.space, weights);
            for attempt in 1..=HOTTER_DRAWS + RANDOM_DRAWS {
                if !task.settings.deterministic
                    || entries.iter().all(|e| e.configuration != challenger)
                {
                    break;
                }
                challenger = if attempt <= HOTTER_DRAWS {
                    let [weights, _] =
                        model.draw_opposites(temperature * 1.5f64.powi(attempt), rng);
                    task.vocabulary.cheapest(&task.space, &weights)
                } else {
                    task.space.sample(rng).1
                };
            }
            entries.push(Entry { proposer, ..Entry::new(challenger, Role::Challenger, rng) });
        }
    }

    /// What challengers cost beyond their own models' champions.
    fn mean_regret(&self, task: &Task, challengers: &[Entry]) -> f64 {
        let of_one_model = |group: &[Entry]| {
            let model = self.model(group[0].proposer);
            let lowest = task.cost(model, &task.champion_of(model));
            // Beyond this a racer has no chance, and being worse still harms no more.
            let regret = |entry: &Entry| (task.cost(model, &entry.configuration) - lowest).min(3.0);
            group.iter().map(regret).sum::<f64>()
        };
        let groups = challengers.chunk_by(|a, b| a.proposer == b.proposer);
        groups.map(of_one_model).sum::<f64>() / challengers.len() as f64
    }

    fn model(&self, proposer: Option<usize>) -> &Model {
        let specialist = self.specialists.as_ref().zip(proposer);
        specialist.map_or(&self.general, |(all, one)| &all.models[one])
    }

    pub fn champion(&self, task: &Task) -> Configuration {
        let floor = task.start.clone().filter(|_| !self.floor.is_beaten());
        floor.unwrap_or_else(|| task.champion_of(&self.general))
    }
}

impl Task {
    fn champion_of(&self, model: &Model) -> Configuration {
        self.vocabulary.cheapest(&self.space, &model.mean())
    }

    fn cost(&self, model: &Model, configuration: &Configuration) -> f64 {
        model.cost(&self.vocabulary.describe(configuration))
    }
}
