//! A whole tuning: search, final race and validation, each on its part of the budget.

use std::cmp::Reverse;
use std::sync::Arc;

use gga_race::{CapChange, Checkpoint, Job, JobId, Pair, Phase, Run, Tuner, Usage};
use gga_space::Configuration;

use crate::cases::{Cases, Holdout};
use crate::final_race::FinalRace;
use crate::guided::GuidedSearch;
use crate::history::History;
use crate::paper::Generations;
use crate::random::Challengers;
use crate::schedule::Schedule;
use crate::stage::{Stage, Step};
use crate::validation::{self, Validation};
use crate::{PaperSettings, Settings, Strategy, Task};

/// A space up to this size is raced exhaustively, if the budget pays for `EXHAUSTIVE_ROUNDS` rounds
/// in which every run times out.
const MAX_EXHAUSTIVE_SIZE: usize = 256;
const EXHAUSTIVE_ROUNDS: usize = 8;
/// A resumed tuning returns to the search only if that gets more than this fraction of the budget.
const MIN_RESUMED_SEARCH_FRACTION: f64 = 0.05;

/// Rough figures for a progress display. The two means are not from the same cases.
#[derive(Debug, Clone, Copy)]
pub struct Standing {
    /// What the tuning is doing.
    pub phase: Phase,
    /// The mean time or value of the best configuration so far.
    pub best: Option<f64>,
    /// The same of the default.
    pub default: Option<f64>,
}

/// Finds a good configuration within a budget.
pub struct OfflineTuner {
    task: Task,
    settings: Settings,
    cases: Cases,
    history: History,
    phase: Phase,
    stage: Box<dyn Stage>,
    /// The fraction of the budget that was spent when the stage began.
    stage_start: f64,
    /// The checkpoint of the latest job.
    checkpoint: Option<Arc<Checkpoint>>,
    next_id: JobId,
    running_count: u64,
}

impl OfflineTuner {
    /// A tuner that starts afresh.
    pub fn new(task: Task, settings: Settings) -> Self {
        Self::resume(task, settings, Vec::new(), &Usage::default())
    }

    /// A tuner that continues from `earlier` runs of the same task and seed, which have used
    /// `spent`. It keeps the incumbent of their latest [`Checkpoint`].
    pub fn resume(task: Task, settings: Settings, earlier: Vec<Run>, spent: &Usage) -> Self {
        let cases = Cases::new(&task, &settings, &earlier);
        let checkpoints = list_checkpoints(&earlier);
        let checkpoint = checkpoints.first().cloned();
        let mut phases = earlier.iter().filter_map(|run| Some(run.job.checkpoint.as_ref()?.phase));
        let has_searched = earlier.first().is_some_and(|run| run.job.checkpoint.is_none())
            || phases.any(|phase| phase == Phase::Search);
        let history = History::of(task.objective, earlier);
        // If the incumbent has been disqualified since, the search continues from an earlier one.
        let has_valid_incumbent = |it: &&Arc<Checkpoint>| {
            it.finalists.first().is_some_and(|first| !history.is_disqualified(first))
        };
        let previous_phase = checkpoint.as_ref().filter(has_valid_incumbent).map(|it| it.phase);
        let valid = checkpoints.iter().find(has_valid_incumbent);
        let mut finalists = valid.map_or(Vec::new(), |it| it.finalists.clone());
        finalists.retain(|finalist| !history.is_disqualified(finalist));

        let fractions =
            PhaseFractions::compute(&task, &settings, &cases, &history, finalists.len(), spent);
        let is_past = |end: f64| settings.limits.share(spent) >= end - MIN_RESUMED_SEARCH_FRACTION;
        let objective = task.objective;
        let (phase, stage): (_, Box<dyn Stage>) = match previous_phase {
            Some(Phase::Validation)
                if cases.holdout.is_some()
                    && (!has_searched || is_past(fractions.final_race_end)) =>
            {
                let result = finalists.swap_remove(0);
                (Phase::Validation, Box::new(Validation::new(result, &task, &cases, &history)))
            }
            Some(_) if !has_searched => {
                (Phase::FinalRace, Box::new(FinalRace::exhaustive(finalists, objective, &cases)))
            }
            Some(Phase::FinalRace) if is_past(fractions.search_end) => {
                (Phase::FinalRace, Box::new(FinalRace::new(finalists, objective, &cases)))
            }
            _ if !has_searched
                && let Some(all) = enumerate_if_affordable(&task, &settings, &cases) =>
            {
                (
                    Phase::FinalRace,
                    Box::new(FinalRace::exhaustive(all, objective, &cases).resume(&history)),
                )
            }
            _ => (Phase::Search, create_search(&task, &settings, &cases, &history, finalists)),
        };
        // A resumed race has already made the eliminations that its progress called for.
        let stage_start =
            if phase == Phase::FinalRace { settings.limits.share(spent) } else { 0.0 };
        let (next_id, running_count) = (0, 0);
        Self {
            task,
            settings,
            cases,
            history,
            phase,
            stage,
            stage_start,
            checkpoint,
            next_id,
            running_count,
        }
    }

    /// The best configuration so far. It is never one that gave a wrong answer, unless all did.
    pub fn best(&self) -> Configuration {
        let finalists = self.stage.get_finalists().iter();
        let mut eligible = finalists.filter(|finalist| !self.history.is_disqualified(finalist));
        // Too short a race leaves them in their initial order, in which one that crashes may lead.
        let working = eligible.clone().find(|finalist| self.history.has_solved(finalist));
        working.or(eligible.next()).unwrap_or(self.task.space.default_configuration()).clone()
    }

    /// How the best configuration and the default stand.
    pub fn standing(&self) -> Standing {
        let get_mean = |configuration| {
            let cost = self.history.mean_cost(configuration).filter(|cost| cost.is_finite());
            cost.map(|cost| self.task.objective.goal.sign() * cost)
        };
        let (best, default) = (self.best(), self.task.space.default_configuration());
        Standing { phase: self.phase, best: get_mean(&best), default: get_mean(default) }
    }

    /// What the best configuration is validated on, and its pairs with the default so far.
    pub fn validation(&self) -> Option<(Holdout, Vec<Pair>)> {
        Some((self.cases.holdout?, validation::pairs(&self.best(), &self.task, &self.history)))
    }

    /// The fraction of the budget that will be spent when the running jobs have ended.
    fn estimate_committed_fraction(&self, usage: &Usage) -> f64 {
        let pending_seconds =
            self.running_count as f64 * self.history.recent_seconds().unwrap_or(0.0);
        let (solver_seconds, runs) =
            (usage.solver_seconds + pending_seconds, usage.runs + self.running_count);
        self.settings.limits.share(&Usage { solver_seconds, runs, ..*usage })
    }

    /// The fraction of the budget at which the current stage ends.
    fn compute_stage_end(&self, usage: &Usage) -> f64 {
        let Self { task, settings, cases, history, stage, .. } = self;
        let fractions = PhaseFractions::compute(
            task,
            settings,
            cases,
            history,
            stage.get_finalists().len(),
            usage,
        );
        match self.phase {
            Phase::Search => fractions.search_end,
            Phase::FinalRace => fractions.final_race_end,
            Phase::Validation => f64::INFINITY,
        }
    }

    /// Moves on to the next stage, if there is one.
    fn advance(&mut self, spent_fraction: f64) -> Option<()> {
        let (task, cases, finalists) = (&self.task, &self.cases, self.stage.get_finalists());
        (self.phase, self.stage) = match self.phase {
            Phase::Search if finalists.len() > 1 => {
                let race = FinalRace::new(finalists.into(), task.objective, cases);
                (Phase::FinalRace, Box::new(race) as Box<dyn Stage>)
            }
            Phase::Search | Phase::FinalRace if cases.holdout.is_some() => {
                let validation = Validation::new(self.best(), task, cases, &self.history);
                (Phase::Validation, Box::new(validation) as _)
            }
            _ => return None,
        };
        self.stage_start = spent_fraction;
        Some(())
    }

    fn update_checkpoint(&mut self) -> Arc<Checkpoint> {
        let (phase, finalists) = (self.phase, self.stage.get_finalists());
        let outdated = self.checkpoint.take_if(|it| it.phase != phase || it.finalists != finalists);
        let revision = outdated.map_or(0, |checkpoint| checkpoint.revision + 1);
        let create = || Arc::new(Checkpoint { revision, phase, finalists: finalists.into() });
        self.checkpoint.get_or_insert_with(create).clone()
    }
}

impl Tuner for OfflineTuner {
    fn ask(&mut self, usage: &Usage) -> Option<Job> {
        let spent = self.estimate_committed_fraction(usage);
        loop {
            let end = self.compute_stage_end(usage);
            let progress = ((spent - self.stage_start) / (end - self.stage_start)).clamp(0.0, 1.0);
            // The last stage continues until the loop ends it.
            let step = match spent >= end && end < 1.0 {
                true => Step::Done,
                false => self.stage.ask(self.next_id, progress, &self.history),
            };
            match step {
                Step::Run(job) => {
                    (self.next_id, self.running_count) = (self.next_id + 1, self.running_count + 1);
                    return Some(Job { checkpoint: Some(self.update_checkpoint()), ..job });
                }
                Step::Wait => return None,
                Step::Done => self.advance(spent)?,
            }
        }
    }

    fn tell(&mut self, run: &Run) -> Vec<CapChange> {
        self.running_count = self.running_count.saturating_sub(1);
        self.history.add(run.clone());
        self.stage.tell(run, &self.history)
    }
}

/// The distinct checkpoints of these runs, the latest first.
fn list_checkpoints(runs: &[Run]) -> Vec<Arc<Checkpoint>> {
    let mut checkpoints =
        Vec::from_iter(runs.iter().rev().filter_map(|run| run.job.checkpoint.as_ref()));
    checkpoints.dedup();
    checkpoints.sort_by_key(|checkpoint| Reverse(checkpoint.revision));
    checkpoints.into_iter().cloned().collect()
}

/// The fractions of the budget at which the first two phases end.
struct PhaseFractions {
    search_end: f64,
    final_race_end: f64,
}

impl PhaseFractions {
    fn compute(
        task: &Task,
        settings: &Settings,
        cases: &Cases,
        history: &History,
        finalist_count: usize,
        usage: &Usage,
    ) -> Self {
        let final_race_end =
            1.0 - validation::compute_budget_fraction(task, settings, cases, history, usage);
        let seconds = history.recent_seconds().unwrap_or(0.0);
        let affordable_runs = settings.limits.affordable_runs(seconds, settings.slots);
        let race_fraction =
            FinalRace::compute_budget_fraction(finalist_count, affordable_runs, cases);
        Self { search_end: final_race_end * (1.0 - race_fraction), final_race_end }
    }
}

/// `finalists` are those of the latest checkpoint, if the tuning is resumed.
fn create_search(
    task: &Task,
    settings: &Settings,
    cases: &Cases,
    history: &History,
    finalists: Vec<Configuration>,
) -> Box<dyn Stage> {
    match settings.strategy {
        Strategy::Guided => Box::new(GuidedSearch::new(
            task,
            settings,
            cases,
            history,
            finalists.into_iter().next(),
        )),
        Strategy::Paper(paper) => Box::new(Schedule::new(
            Generations::new(task, paper),
            paper,
            task,
            settings,
            cases,
            history,
            finalists,
        )),
        Strategy::Random => {
            let one_race = PaperSettings {
                winning_share: 0.0,
                group_size: Some(usize::MAX),
                ..Default::default()
            };
            let challengers = Challengers::new(task, settings.slots);
            Box::new(Schedule::new(
                challengers,
                one_race,
                task,
                settings,
                cases,
                history,
                finalists,
            ))
        }
    }
}

/// All configurations, if the budget pays for racing them.
fn enumerate_if_affordable(
    task: &Task,
    settings: &Settings,
    cases: &Cases,
) -> Option<Vec<Configuration>> {
    let runs = settings.limits.affordable_runs(task.objective.cutoff, settings.slots);
    let size = runs / cases.count().min(EXHAUSTIVE_ROUNDS) as f64;
    task.space.enumerate((size as usize).clamp(2, MAX_EXHAUSTIVE_SIZE))
}
