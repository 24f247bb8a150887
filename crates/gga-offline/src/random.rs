//! Random search, with the same races as GGA: what breeding has to beat.

use gga_space::Configuration;
use rand_chacha::ChaCha8Rng;

use crate::Task;
use crate::history::History;
use crate::schedule::Breeder;

const CHALLENGERS: usize = 7;

pub(crate) struct Challengers {
    task: Task,
    slots: usize,
    entrants: Vec<Configuration>,
}

impl Challengers {
    pub fn new(task: &Task, slots: usize) -> Self {
        Self { task: task.clone(), slots, entrants: Vec::new() }
    }

    fn challenge(
        &mut self,
        holders: Vec<Configuration>,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Configuration> {
        self.entrants = holders;
        let challengers = CHALLENGERS.max(self.slots.saturating_sub(1));
        self.entrants.extend((0..challengers).map(|_| self.task.space.sample(rng).1));
        self.entrants.clone()
    }
}

impl Breeder for Challengers {
    fn first_entrants(
        &mut self,
        _: f64,
        history: &History,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Configuration> {
        let mut holders: Vec<_> = self.task.default_and_starts().cloned().collect();
        let leader = history.leaders(history.training()).into_iter().next();
        holders.extend(leader.filter(|leader| !holders.contains(leader)));
        self.challenge(holders, rng)
    }

    fn next_entrants(
        &mut self,
        winners: &[usize],
        rng: &mut ChaCha8Rng,
    ) -> Option<Vec<Configuration>> {
        Some(self.challenge(vec![self.entrants[winners[0]].clone()], rng))
    }
}
