//! The default strategy: a model of the parameters' values proposes every racer anew.

mod belief;
mod floor;
mod model;
mod pace;
mod seating;
mod specialists;
mod temperature;
mod vocabulary;

use serde::{Deserialize, Serialize};

use crate::tuner::Task;
use crate::{Contest, Entry, Role, Rule};
use floor::Floor;
use model::Model;
use pace::{Measurement, Pace};
use specialists::Specialists;
use temperature::Temperature;
use vocabulary::Blocks;
pub(crate) use vocabulary::Vocabulary;

/// How much an ordinary win counts. Above 1, the model makes up for its blocks' caution.
const WIN_WEIGHT: f64 = 2.2;
/// The share of what was learnt that is forgotten after each race, and at an alarm.
const FORGETTING: f64 = 0.0007;
const FORGETTING_AT_AN_ALARM: f64 = 0.35;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Guided {
    general: Model,
    /// `None` until there has been room for them.
    specialists: Option<Specialists>,
    floor: Floor,
    pace: Pace,
    temperature: Temperature,
}

impl Guided {
    pub fn new(task: &Task) -> Self {
        Self {
            general: Model::new(&task.vocabulary.sizes),
            specialists: None,
            floor: Floor::default(),
            pace: Pace::new(task.vocabulary.sizes.len()),
            temperature: Temperature::new(),
        }
    }

    pub fn fits(&self, task: &Task) -> bool {
        let sizes = &task.vocabulary.sizes;
        let specialists = self.specialists.iter().flat_map(|all| &all.models);
        self.pace.fits(sizes.len()) && specialists.chain([&self.general]).all(|m| m.fits(sizes))
    }

    pub fn doubt(&mut self) {
        self.floor.doubt();
    }

    pub fn learn(&mut self, task: &Task, contest: &Contest) {
        let (entries, winner) = (contest.entries(), contest.winner());
        // If all have failed, the instance is at fault.
        let Some(sound) = winner.or(entries.iter().position(|e| !e.has_failed())) else { return };
        let describe = |entry: &Entry| task.vocabulary.describe(&entry.configuration);
        let racers: Vec<Blocks> = entries.iter().map(describe).collect();
        // A failure is worse than a loss, and tells something even if nobody wins.
        for failed in (0..entries.len()).filter(|&position| entries[position].has_failed()) {
            let pair = [racers[sound].clone(), racers[failed].clone()];
            self.models().for_each(|model| model.learn_win(&pair, 0, 1.0));
        }

        let seconds = contest.answer().map_or(task.settings.objective.cutoff, |end| end.seconds);
        let reading = (task.settings.rule == Rule::FirstAnswer)
            .then(|| self.pace.record(seconds, winner.map(|winner| &racers[winner])));
        if let Some(winner) = winner {
            let weight = WIN_WEIGHT * reading.as_ref().map_or(1.0, |reading| reading.weight);
            if Self::has_room_for_specialists(task) {
                let sizes = &task.vocabulary.sizes;
                let all = self.specialists.get_or_insert_with(|| Specialists::new(sizes));
                all.learn_win(&racers, winner, weight, entries[winner].proposer, &self.general);
            }
            self.general.learn_win(&racers, winner, weight);
        }
        if let Some(Measurement { difference, cost, variance }) =
            reading.as_ref().and_then(|reading| reading.measurement.as_ref())
        {
            self.models().for_each(|model| model.learn_cost(difference, *cost, *variance));
        }

        self.judge_floor(entries, winner);
        let is_alarm = reading.is_some_and(|reading| reading.is_alarm);
        if is_alarm {
            self.floor.doubt();
            self.temperature.alarm();
        }
        let share = if is_alarm { FORGETTING_AT_AN_ALARM } else { FORGETTING };
        self.models().for_each(|model| model.forget(share));
    }

    fn judge_floor(&mut self, entries: &[Entry], winner: Option<usize>) {
        self.floor.count_race();
        let seats = entries.iter().filter(|entry| entry.role == Role::Floor).count();
        let Some(winner) = winner else {
            self.temperature.despair();
            if seats == 0 {
                // For all we know, the floor would have finished.
                self.floor.record_duel(false);
            }
            return;
        };
        let has_won = entries[winner].role == Role::Floor;
        if seats > 0 && !self.floor.is_beaten() {
            let due_share = seats as f64 * self.floor.due_share(entries.len());
            self.temperature.follow_floor(due_share, has_won, entries.len());
        }
        // A duel is fair only between one seat and one seat.
        let champion = entries.iter().position(|entry| entry.role == Role::Champion);
        if seats == 1 && champion.is_some_and(|champion| has_won || champion == winner) {
            self.floor.record_duel(!has_won);
        }
    }

    /// Each needs a seat for its champion, and one more is needed to learn.
    fn has_room_for_specialists(task: &Task) -> bool {
        task.settings.racers > specialists::COUNT
    }

    fn models(&mut self) -> impl Iterator<Item = &mut Model> {
        self.specialists.iter_mut().flat_map(|all| &mut all.models).chain([&mut self.general])
    }
}
