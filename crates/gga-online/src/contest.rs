//! The referee of one instance.

use gga_race::{CapChange, Case, Job, JobId, Objective, Outcome, Run, Status, Tuner, Usage};
use gga_space::Configuration;
use rand::{Rng, RngExt};

const LARGEST_SEED: u64 = 2_000_000_000;

/// When a contest is decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// By the first answer within the cutoff; failing that, by the best value at the cutoff.
    FirstAnswer,
    /// By the best value, once every racer has ended. Of equal values the faster wins.
    BestAnswer,
}

/// Why a configuration has a seat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It was the best known when the stream began.
    Floor,
    /// The tuner believes it to be the best, at least for one kind of instance.
    Champion,
    /// It is being tried.
    Challenger,
}

impl Role {
    /// As logs spell it.
    pub fn name(self) -> &'static str {
        match self {
            Role::Floor => "floor",
            Role::Champion => "champion",
            Role::Challenger => "challenger",
        }
    }
}

/// A racer in a contest. Its position among the entries is its job's id.
#[derive(Debug, Clone)]
pub struct Entry {
    /// What it runs.
    pub configuration: Configuration,
    /// Why it runs.
    pub role: Role,
    /// The solver's seed.
    pub seed: u64,
    /// How it ended, once it has.
    pub outcome: Option<Outcome>,
    /// Which of the strategy's models proposed it.
    pub(crate) proposer: Option<usize>,
}

impl Entry {
    /// A racer with a seed of its own.
    pub fn new(configuration: Configuration, role: Role, rng: &mut impl Rng) -> Self {
        let seed = rng.random_range(1..=LARGEST_SEED);
        Self { configuration, role, seed, outcome: None, proposer: None }
    }

    /// Whether it crashed, ran out of memory or was wrong.
    pub fn has_failed(&self) -> bool {
        self.outcome.as_ref().is_some_and(|outcome| outcome.status.is_fault())
    }
}

/// Several configurations on one instance, all at once.
///
/// Unlike a [`Race`](gga_race::Race), it does not wait to see whether a rival that got less of the
/// processor would have been faster: somebody is waiting for the answer.
#[derive(Debug, Clone)]
pub struct Contest {
    objective: Objective,
    rule: Rule,
    instance: usize,
    entries: Vec<Entry>,
    started: usize,
    reserve: Option<Entry>,
    has_called_reserve: bool,
    winner: Option<usize>,
}

impl Contest {
    /// A contest on the instance at this position in the executor's list.
    pub fn new(objective: Objective, rule: Rule, instance: usize, entries: Vec<Entry>) -> Self {
        Self {
            objective,
            rule,
            instance,
            entries,
            started: 0,
            reserve: None,
            has_called_reserve: false,
            winner: None,
        }
    }

    /// Adds a racer that runs only if all the others fail.
    pub(crate) fn with_reserve(self, reserve: Option<Entry>) -> Self {
        Self { reserve, ..self }
    }

    /// The racers, and what is known of them.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The winner's position, from the moment at which there is one.
    pub fn winner(&self) -> Option<usize> {
        self.winner
    }

    /// The winner's outcome.
    pub fn answer(&self) -> Option<&Outcome> {
        self.entries[self.winner?].outcome.as_ref()
    }

    /// The position of the racer to speak for a contest without a winner: the reserve if it had to
    /// run, and else the first.
    pub fn most_trusted(&self) -> usize {
        if self.has_called_reserve { self.entries.len() - 1 } else { 0 }
    }

    /// The run that an entry stands for.
    fn job(&self, position: usize) -> Job {
        let Entry { configuration, seed, .. } = &self.entries[position];
        Job::new(
            position as JobId,
            configuration.clone(),
            Case { instance: self.instance, seed: *seed, held_out: false },
            self.objective.cutoff,
        )
    }

    fn running(&self) -> impl Iterator<Item = usize> {
        (0..self.started).filter(|&position| self.entries[position].outcome.is_none())
    }

    fn best_answer(&self) -> Option<usize> {
        let rank = |(position, entry): (usize, &Entry)| {
            let outcome = entry.outcome.as_ref().filter(|end| end.status == Status::Solved)?;
            Some((position, self.objective.cost(outcome).bound(), outcome.seconds))
        };
        let answers = self.entries.iter().enumerate().filter_map(rank);
        answers.min_by(|a, b| a.1.total_cmp(&b.1).then(a.2.total_cmp(&b.2))).map(|best| best.0)
    }
}

impl Tuner for Contest {
    fn ask(&mut self, _: &Usage) -> Option<Job> {
        if self.entries.iter().all(Entry::has_failed)
            && let Some(reserve) = self.reserve.take()
        {
            self.entries.push(reserve);
            self.has_called_reserve = true;
        }
        if self.winner.is_some() || self.started == self.entries.len() {
            return None;
        }
        self.started += 1;
        Some(self.job(self.started - 1))
    }

    fn tell(&mut self, Run { job, outcome }: &Run) -> Vec<CapChange> {
        let position = job.id as usize;
        let Some(entry) = self.entries.get_mut(position) else { return Vec::new() };
        entry.outcome = Some(outcome.clone());
        if self.winner.is_some() {
            return Vec::new();
        }
        let is_in_time = self.objective.is_runtime() || outcome.seconds < self.objective.cutoff;
        if self.rule == Rule::FirstAnswer && outcome.status == Status::Solved && is_in_time {
            self.winner = Some(position);
            return self
                .running()
                .map(|loser| CapChange { id: loser as JobId, cap: 0.0 })
                .collect();
        }
        if self.entries.iter().all(|entry| entry.outcome.is_some()) {
            self.winner = self.best_answer();
        }
        Vec::new()
    }
}
