//! What the two plain searches share: one contest after another, on ever more cases.

use std::collections::HashSet;

use gga_race::{CapChange, Case, Cost, JobId, Run};
use gga_space::Configuration;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cases::Cases;
use crate::contest::{Contest, Rules};
use crate::history::History;
use crate::stage::{Stage, Step};
use crate::{PaperSettings, Settings, Task};

/// After so many contests in a row that were decided from memory, the space is used up.
const MOST_STALE_CONTESTS: usize = 50;
const MOST_CASES: usize = 100;
const MOST_FINALISTS: usize = 3;
const GROUP_SIZE: usize = 8;

/// Says who enters each contest.
pub(crate) trait Breeder: Send {
    /// `runs` is about how many the whole budget pays for.
    fn first_entrants(
        &mut self,
        runs: f64,
        history: &History,
        rng: &mut ChaCha8Rng,
    ) -> Vec<Configuration>;

    /// `winners` are positions among the last entrants, the best first. `None` ends the search.
    fn next_entrants(
        &mut self,
        winners: &[usize],
        rng: &mut ChaCha8Rng,
    ) -> Option<Vec<Configuration>>;
}

pub(crate) struct Schedule<B> {
    breeder: B,
    task: Task,
    settings: Settings,
    paper: PaperSettings,
    cases: Cases,
    rng: ChaCha8Rng,
    /// The first contest is the default's alone: its time sizes everything else.
    contest: Contest,
    entrants: Vec<Configuration>,
    contests_held: usize,
    stale_contests: usize,
    affordable_runs: f64,
    /// The latest first.
    recent_winners: Vec<Configuration>,
    finalists: Vec<Configuration>,
    /// It stays the first finalist, so that only the final race can replace it.
    resumed_incumbent: Option<Configuration>,
}

impl<B: Breeder> Schedule<B> {
    pub fn new(
        breeder: B,
        paper: PaperSettings,
        task: &Task,
        settings: &Settings,
        cases: &Cases,
        history: &History,
        resumed_finalists: Vec<Configuration>,
    ) -> Self {
        let entrants = vec![task.space.default_configuration().clone()];
        let rules = Rules {
            objective: task.objective,
            group_size: 1,
            winning_share: 1.0,
            slots: 1,
            expected_seconds: 0.0,
        };
        let runs = history.training();
        let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
        // A resumed search must not repeat the draws that it began with.
        rng.set_stream(1 + runs.len() as u64);
        let resumed_incumbent = resumed_finalists.first().cloned();
        let mut recent_winners = resumed_finalists;
        recent_winners.retain(|winner| winner != task.space.default_configuration());
        recent_winners.extend(history.leaders(&runs[runs.len() * 3 / 4..]));
        recent_winners.truncate(MOST_FINALISTS);
        let mut schedule = Self {
            contest: Contest::new(entrants.clone(), vec![cases.training(0)], &rules, history),
            breeder,
            task: task.clone(),
            settings: settings.clone(),
            paper,
            cases: cases.clone(),
            rng,
            entrants,
            contests_held: 0,
            stale_contests: 0,
            affordable_runs: 0.0,
            recent_winners,
            finalists: Vec::new(),
            resumed_incumbent: resumed_incumbent
                .filter(|it| it != task.space.default_configuration()),
        };
        schedule.update_finalists(history);
        schedule
    }

    fn update_finalists(&mut self, history: &History) {
        let mut finalists =
            Vec::from_iter(self.resumed_incumbent.iter().chain(&self.recent_winners).cloned());
        if self.cases.count() == 1 {
            // On a single case all runs compare exactly, and the best may be from any generation.
            let get_cost = |it: &&Configuration| match history.cost(it, self.cases.training(0)) {
                Cost::AtLeast(_) => f64::INFINITY,
                cost => cost.bound(),
            };
            let candidates =
                self.finalists.iter().chain(&self.recent_winners).chain(&self.entrants);
            let best = candidates.min_by(|a, b| get_cost(a).total_cmp(&get_cost(b)));
            finalists.splice(..0, best.cloned());
        } else if finalists.is_empty() {
            // The budget may end before the first contest does.
            finalists.extend(history.leaders(history.training()).into_iter().take(2));
        }
        finalists.push(self.task.space.default_configuration().clone());
        let mut seen = HashSet::new();
        finalists.retain(|finalist| seen.insert(finalist.clone()));
        self.finalists = finalists;
    }

    /// Starts the contest that follows these winners, unless the search is over.
    fn advance(&mut self, winners: &[usize], progress: f64, history: &History) -> Option<()> {
        let cutoff = self.task.objective.cutoff;
        let mut expected_seconds =
            history.mean_seconds(&self.entrants[winners[0]]).unwrap_or(cutoff);
        if self.contests_held == 0 {
            // Races on time are decided by their best lanes, which are faster than the default.
            expected_seconds /= if self.task.objective.is_runtime() { 2.0 } else { 1.0 };
            self.affordable_runs =
                self.settings.limits.affordable_runs(expected_seconds, self.settings.slots);
            self.entrants =
                self.breeder.first_entrants(self.affordable_runs, history, &mut self.rng);
        } else {
            let best = winners
                .iter()
                .take(MOST_FINALISTS - 1)
                .map(|&winner| self.entrants[winner].clone());
            self.recent_winners.splice(..0, best);
            self.recent_winners.truncate(MOST_FINALISTS);
            self.update_finalists(history);
            // The default's first run can be off by orders of magnitude.
            let mean_seconds = history.get_mean_run_seconds();
            self.affordable_runs =
                self.settings.limits.affordable_runs(mean_seconds, self.settings.slots);
            self.stale_contests =
                if self.contest.has_run_anything { 0 } else { self.stale_contests + 1 };
            (self.stale_contests < MOST_STALE_CONTESTS).then_some(())?;
            self.entrants = self.breeder.next_entrants(winners, &mut self.rng)?;
        }
        // Groups only save time by killing losers, which a race on a reported value cannot do.
        let usual_size = if self.task.objective.is_runtime() { GROUP_SIZE } else { usize::MAX };
        let rules = Rules {
            objective: self.task.objective,
            group_size: self.paper.group_size.unwrap_or(usual_size),
            winning_share: self.paper.winning_share,
            slots: self.settings.slots,
            expected_seconds,
        };
        let by_generations =
            self.paper.generations.map_or(0.0, |all| self.contests_held as f64 / all as f64);
        let cases = self.draw_cases(progress.max(by_generations).min(1.0));
        self.contest = Contest::new(self.entrants.clone(), cases, &rules, history);
        self.contests_held += 1;
        Some(())
    }

    /// A random subset that grows linearly, so that better entrants are told apart more finely.
    fn draw_cases(&mut self, progress: f64) -> Vec<Case> {
        let affordable = (self.affordable_runs.sqrt() / 2.5).clamp(2.0, MOST_CASES as f64);
        let last_size = self.paper.last_subset.map_or(affordable, |size| size as f64);
        let planned = PaperSettings::subset_size(last_size, progress);
        let size = (planned + self.stale_contests).min(self.cases.count());
        let pool = self.cases.instances().max(size);
        let fresh_seeds = self.rng.random_range(0..1 << 29);
        let drawn = rand::seq::index::sample(&mut self.rng, pool, size);
        drawn.into_iter().map(|index| self.cases.training(fresh_seeds + index)).collect()
    }
}

impl<B: Breeder> Stage for Schedule<B> {
    fn ask(&mut self, id: JobId, progress: f64, history: &History) -> Step {
        while let Some(winners) = self.contest.winners() {
            if self.advance(&winners, progress, history).is_none() {
                return Step::Done;
            }
        }
        self.contest.ask(id).map_or(Step::Wait, Step::Run)
    }

    fn tell(&mut self, run: &Run, history: &History) -> Vec<CapChange> {
        if self.recent_winners.is_empty() || self.cases.count() == 1 {
            self.update_finalists(history);
        }
        self.contest.tell(run)
    }

    fn get_finalists(&self) -> &[Configuration] {
        &self.finalists
    }
}
