//! The result against the default, in pairs, on cases that the search never saw.

use std::collections::{HashMap, HashSet, VecDeque};

use gga_race::{CapChange, Case, Job, JobId, Ledger, Objective, Outcome, Pair, Run, Tuner, Usage};
use gga_space::Configuration;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cases::Cases;
use crate::history::History;
use crate::stage::{Stage, Step};
use crate::{Settings, Task};

/// More pairs than this add little to a verdict.
const MAX_PAIRS: usize = 200;
/// Validation gets at most this fraction of the budget, or the larger one if that pays for
/// `MIN_PAIRS`, the fewest that can give a verdict. Otherwise there is none.
const BUDGET_FRACTION: f64 = 0.15;
const MAX_BUDGET_FRACTION: f64 = 0.25;
const MIN_PAIRS: f64 = 4.0;

pub(crate) struct Validation {
    objective: Objective,
    result: Configuration,
    /// Ids are given when they are asked for.
    to_run: VecDeque<Job>,
    running: HashSet<JobId>,
}

impl Validation {
    pub fn new(result: Configuration, task: &Task, cases: &Cases, history: &History) -> Self {
        let default = task.space.default_configuration();
        let pairs = if result == *default { 0 } else { cases.held_out_count(MAX_PAIRS) };
        let pair = |index| {
            let (case, cap) = (cases.held_out(index), task.objective.cutoff);
            [&result, default].map(|c| Job::new(0, c.clone(), case, cap))
        };
        let is_open = |job: &Job| !history.cost(&job.configuration, job.case).is_final();
        let to_run = (0..pairs).flat_map(pair).filter(is_open).collect();
        Self { objective: task.objective, result, to_run, running: HashSet::new() }
    }
}

impl Stage for Validation {
    fn ask(&mut self, id: JobId, _: f64, _: &History) -> Step {
        match self.to_run.pop_front() {
            Some(job) => {
                self.running.insert(id);
                Step::Run(Job { id, ..job })
            }
            None if self.running.is_empty() => Step::Done,
            None => Step::Wait,
        }
    }

    fn tell(&mut self, run: &Run, _: &History) -> Vec<CapChange> {
        // Leaving out the runs that the budget cut short would leave out the slow ones.
        if self.running.remove(&run.job.id) && !self.objective.cost(&run.outcome).is_final() {
            self.to_run.push_front(Job { cap: self.objective.cutoff, ..run.job.clone() });
        }
        Vec::new()
    }

    fn get_finalists(&self) -> &[Configuration] {
        std::slice::from_ref(&self.result)
    }
}

/// The fraction of the budget to reserve for the validation.
pub(crate) fn compute_budget_fraction(
    task: &Task,
    settings: &Settings,
    cases: &Cases,
    history: &History,
    usage: &Usage,
) -> f64 {
    let default_seconds = history.mean_seconds(task.space.default_configuration());
    let Some((default_seconds, recent_seconds)) = default_seconds.zip(history.recent_seconds())
    else {
        return 0.0;
    };
    let seconds = default_seconds + recent_seconds;
    // A solver that waits, or reports its own time, takes more or less on the clock.
    let clock_rate = if usage.solver_seconds > 0.0 {
        usage.wall_seconds / usage.solver_seconds
    } else {
        1.0 / settings.slots as f64
    };
    let pair = Usage { solver_seconds: seconds, wall_seconds: seconds * clock_rate, runs: 2 };
    let pair_fraction = settings.limits.share(&pair);
    if cases.holdout.is_none() || MIN_PAIRS * pair_fraction > MAX_BUDGET_FRACTION {
        return 0.0;
    }
    let all_pairs_fraction = cases.held_out_count(MAX_PAIRS) as f64 * pair_fraction;
    (1.2 * all_pairs_fraction).min(BUDGET_FRACTION.max(MIN_PAIRS * pair_fraction))
}

/// The held-out cases on which both the result and the default have run to their end.
pub(crate) fn pairs(result: &Configuration, task: &Task, history: &History) -> Vec<Pair> {
    let ended =
        history.held_out().iter().filter(|run| task.objective.cost(&run.outcome).is_final());
    let of_default =
        ended.clone().filter(|run| run.job.configuration == *task.space.default_configuration());
    let mut defaults: HashMap<_, _> = of_default.map(|run| (run.job.case, &run.outcome)).collect();
    let pair = |run: &Run| {
        let default = defaults.remove(&run.job.case)?.clone();
        Some(Pair { case: run.job.case, default, result: run.outcome.clone() })
    };
    ended.filter(|run| run.job.configuration == *result).filter_map(pair).collect()
}

/// Runs given configurations on given cases at the full cutoff, and compares their answers.
pub struct Trial {
    objective: Objective,
    default: Configuration,
    ledger: Ledger,
    /// The positions in the ledger of the runs that have ended by themselves.
    ended: HashMap<(Configuration, Case), usize>,
    to_run: VecDeque<(Configuration, Case)>,
    running: usize,
    next_id: JobId,
}

impl Trial {
    /// A trial with nothing to run yet. `tolerance` is that of numbers among the answers.
    pub fn new(task: &Task, tolerance: f64) -> Self {
        let default = task.space.default_configuration().clone();
        Self {
            objective: task.objective,
            ledger: Ledger::new(default.clone(), tolerance),
            default,
            ended: HashMap::new(),
            to_run: VecDeque::new(),
            running: 0,
            next_id: 0,
        }
    }

    /// So many cases on these instances, or one on each for a deterministic task. Any stretch of
    /// them is a fair sample.
    pub fn cases(task: &Task, mut instances: Vec<usize>, count: usize, seed: u64) -> Vec<Case> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        // The tuning that is judged has drawn from the first stream.
        rng.set_stream(1);
        instances.shuffle(&mut rng);
        let count = if task.deterministic { count.min(instances.len()) } else { count };
        let case = |instance| {
            let seed = if task.deterministic { 1 } else { rng.random_range(1..=2_000_000_000) };
            Case { instance, seed, held_out: true }
        };
        instances.into_iter().cycle().take(count).map(case).collect()
    }

    /// Plans the runs that are not known yet, a case at a time, so that any budget leaves pairs.
    pub fn plan(&mut self, configurations: &[Configuration], cases: &[Case]) {
        let mut planned = HashSet::new();
        let runs =
            cases.iter().flat_map(|&case| configurations.iter().map(move |c| (c.clone(), case)));
        let is_new = |run: &_| !self.ended.contains_key(run) && planned.insert(Clone::clone(run));
        self.to_run.extend(runs.filter(is_new));
    }

    /// How a configuration did on a case, if that run has been made.
    pub fn outcome(&self, configuration: &Configuration, case: Case) -> Option<&Outcome> {
        Some(&self.ledger.runs()[*self.ended.get(&(configuration.clone(), case))?].outcome)
    }

    /// Those of the cases on which both this configuration and the default have run.
    pub fn pairs(&self, configuration: &Configuration, cases: &[Case]) -> Vec<Pair> {
        let pair = |&case: &Case| {
            let [default, result] = [&self.default, configuration].map(|c| self.outcome(c, case));
            Some(Pair { case, default: default?.clone(), result: result?.clone() })
        };
        cases.iter().filter_map(pair).collect()
    }

    /// All its runs, with the wrong answers marked.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.to_run.is_empty() && self.running == 0
    }

    pub(crate) fn drop_plans(&mut self) {
        self.to_run.clear();
    }
}

impl Tuner for Trial {
    fn ask(&mut self, _: &Usage) -> Option<Job> {
        let (configuration, case) = self.to_run.pop_front()?;
        (self.next_id, self.running) = (self.next_id + 1, self.running + 1);
        Some(Job::new(self.next_id - 1, configuration, case, self.objective.cutoff))
    }

    fn tell(&mut self, run: &Run) -> Vec<CapChange> {
        let own = (run.job.configuration.clone(), run.job.case);
        if self.objective.cost(&run.outcome).is_final() {
            self.ended.insert(own, self.ledger.runs().len());
        } else {
            self.to_run.push_front(own);
        }
        self.running = self.running.saturating_sub(1);
        self.ledger.add(run.clone());
        Vec::new()
    }
}
