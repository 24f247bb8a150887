//! The tournament of Fitzgerald, Malitsky, O'Sullivan and Tierney (2014).

use gga_space::Configuration;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::tuner::{Genes, Task, configuration_of};
use crate::{Contest, Entry, Role};

/// A racer dominates another when it has won this many times as often while both were running.
const RATIO: u64 = 2;
/// The paper names no minimum, but without one every newcomer would go after its first race.
const FEWEST_WINS: u64 = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Paper {
    /// `None` is a seat that waits for a random configuration.
    seats: Vec<Option<Genes>>,
    /// `wins[a][b]`: the races that `a` has won since both have had their seats.
    wins: Vec<Vec<u64>>,
}

impl Paper {
    pub fn new(task: &Task) -> Self {
        let start = task.start.as_ref().map(|start| start.genes().collect());
        Self { seats: vec![start], wins: vec![vec![0]] }
    }

    pub fn fits(&self, task: &Task) -> bool {
        self.wins.len() == self.seats.len()
            && self.wins.iter().all(|row| row.len() == self.seats.len())
            && self
                .seats
                .iter()
                .flatten()
                .all(|genes| configuration_of(&task.space, genes).is_some())
    }

    pub fn field(&mut self, task: &Task, rng: &mut impl Rng) -> Vec<Entry> {
        self.resize(task.settings.racers);
        let leader = self.leader();
        let entry = |(position, seat): (usize, &mut Option<Genes>)| {
            let seated = seat.as_ref().and_then(|genes| configuration_of(&task.space, genes));
            let configuration = seated.unwrap_or_else(|| task.space.sample(rng).1);
            *seat = Some(configuration.genes().collect());
            let role = if position == leader { Role::Champion } else { Role::Challenger };
            Entry::new(configuration, role, rng)
        };
        self.seats.iter_mut().enumerate().map(entry).collect()
    }

    pub fn learn(&mut self, contest: &Contest) {
        let Some(winner) = contest.winner().filter(|&seat| seat < self.seats.len()) else { return };
        for loser in (0..self.seats.len()).filter(|&seat| seat != winner) {
            self.wins[winner][loser] += 1;
            if self.wins[winner][loser] >= FEWEST_WINS.max(RATIO * self.wins[loser][winner]) {
                self.seats[loser] = None;
                self.wins[loser].fill(0);
                self.wins.iter_mut().for_each(|row| row[loser] = 0);
            }
        }
    }

    pub fn champion(&self, task: &Task) -> Configuration {
        let genes = self.seats.get(self.leader()).and_then(Option::as_ref);
        let leader = genes.and_then(|genes| configuration_of(&task.space, genes));
        leader.unwrap_or_else(|| task.space.default_configuration().clone())
    }

    /// The taken seat with the most wins; the earliest among equals.
    fn leader(&self) -> usize {
        let taken = (0..self.seats.len()).rev().filter(|&seat| self.seats[seat].is_some());
        taken.max_by_key(|&seat| self.wins[seat].iter().sum::<u64>()).unwrap_or(0)
    }

    /// Keeps the leader. Wins among another number of rivals are not comparable.
    fn resize(&mut self, racers: usize) {
        if racers != self.seats.len() {
            let leader = self.leader();
            self.seats.rotate_left(leader);
            self.seats.resize(racers, None);
            self.wins = vec![vec![0; racers]; racers];
        }
    }
}
