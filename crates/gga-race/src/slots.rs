//! The loop's running jobs, and the solver time that is set aside for them.
//!
//! A job's whole cap is set aside when it starts, so no budget can be passed. But most runs use a
//! small part of their cap, and near the budget's end most slots would stand idle. So with many
//! slots, and runs whose seconds follow the clock, only the time that a job has had is set aside,
//! and all jobs are cancelled when that uses up the budget.

use std::collections::{BTreeMap, VecDeque};

use crate::{
    CapChange, Executor, ExecutorError, Job, JobId, Limits, Outcome, Report, Run, Tuner, Usage,
};

/// A job that is lost this often in a row brings it on itself, as by waking the system's
/// out-of-memory killer.
const MOST_LOSSES: u32 = 3;
/// The budget never cuts a cap to less than this many mean runs while waiting would free more.
const USEFUL_RUNS: f64 = 4.0;
/// A budget is spent when less than this share of it is left, or the second after cancelling.
const CRUMB: f64 = 1e-6;
const CRUMB_AFTER_CANCELLING: f64 = 0.02;
/// So many slots lose little by waiting for each other.
const FEW_SLOTS: usize = 4;
/// Seconds on the clock that a job may go on after it is cancelled.
const REACTION: f64 = 0.05;
const RUNS_FOR_A_PACE: usize = 16;
/// After so many runs in a row that report no time, a limit on solver time alone counts as reached.
const MOST_FREE_RUNS: usize = 1000;

#[derive(Default)]
pub(crate) struct Slots {
    pub usage: Usage,
    limits: Limits,
    running: BTreeMap<JobId, Attempt>,
    /// Jobs that were lost, or that wait for running ones to hand back their unused seconds.
    waiting: VecDeque<Attempt>,
    pace: Pace,
    free_runs: usize,
    /// Whether jobs may have started without their whole caps set aside.
    is_overbooked: bool,
    /// Whether the running jobs have once been cancelled to keep the budget.
    has_cancelled: bool,
}

struct Attempt {
    job: Job,
    losses: u32,
    /// Its cap at the start. A lower one frees no seconds: it may have used them already.
    first_cap: f64,
    /// On the executor's clock.
    started: f64,
}

/// How solver seconds follow the clock. Threads make them faster, and so do wrappers that report
/// a time of their own.
#[derive(Default)]
struct Pace {
    runs: usize,
    fastest: f64,
    solver_seconds: f64,
    clock_seconds: f64,
}

impl Pace {
    fn note(&mut self, solver_seconds: f64, clock_seconds: f64) {
        self.fastest = self.fastest.max(solver_seconds / clock_seconds).max(1.0);
        self.runs += 1;
        self.solver_seconds += solver_seconds;
        self.clock_seconds += clock_seconds;
    }

    /// The most solver seconds that a second can hold, if the usual run comes near that.
    fn steady(&self) -> Option<f64> {
        let is_usual = self.solver_seconds > 0.5 * self.fastest * self.clock_seconds;
        (self.runs >= RUNS_FOR_A_PACE && is_usual).then_some(self.fastest)
    }
}

impl Attempt {
    fn new(job: Job) -> Self {
        Self { job, losses: 0, first_cap: 0.0, started: 0.0 }
    }

    /// The most that it will have used, if it is cancelled now or, without a pace, at all.
    fn claim(&self, pace: Option<f64>, now: f64) -> f64 {
        pace.map_or(self.first_cap, |pace| {
            self.first_cap.min(pace * (now - self.started + REACTION))
        })
    }
}

impl Slots {
    pub fn new(limits: Limits, usage: Usage) -> Self {
        Self { limits, usage, ..Self::default() }
    }

    pub fn busy(&self) -> usize {
        self.running.len()
    }

    pub fn is_spent(&self) -> bool {
        let crumb = if self.has_cancelled { CRUMB_AFTER_CANCELLING } else { CRUMB };
        let Limits { solver_seconds, wall_seconds, runs } = self.limits;
        let is_endless = self.free_runs >= MOST_FREE_RUNS
            && solver_seconds.is_some()
            && wall_seconds.is_none()
            && runs.is_none();
        is_endless || self.limits.share(&self.usage) >= 1.0 - crumb
    }

    pub fn fill<T: Tuner + ?Sized>(
        &mut self,
        tuner: &mut T,
        executor: &mut (impl Executor + ?Sized),
    ) -> Result<(), ExecutorError> {
        while self.busy() < executor.slots() && !self.is_spent() {
            let launched = self.usage.runs + self.busy() as u64;
            if self.limits.runs.is_some_and(|limit| launched >= limit) {
                break;
            }
            let asked = || tuner.ask(&self.usage).map(Attempt::new);
            let Some(mut attempt) = self.waiting.pop_front().or_else(asked) else { break };
            let Some(cap) = self.affordable_cap(attempt.job.cap, executor) else {
                self.waiting.push_front(attempt);
                break;
            };
            (attempt.job.cap, attempt.first_cap, attempt.started) = (cap, cap, executor.now());
            executor.start(&attempt.job)?;
            self.running.insert(attempt.job.id, attempt);
        }
        Ok(())
    }

    /// Cancels the running jobs if they have used up the budget. Returns when to call it again.
    pub fn guard_budget(&mut self, executor: &mut (impl Executor + ?Sized)) -> Option<f64> {
        let budget = self.limits.solver_seconds.filter(|_| self.is_overbooked)?;
        let now = executor.now();
        let whole_caps_fit = self.free(budget, None, now) >= 0.0;
        if whole_caps_fit || self.running.values().all(|attempt| attempt.job.cap == 0.0) {
            return None;
        }
        let pace = self.pace.fastest;
        let seconds_left = self.free(budget, Some(pace), now) / (pace * self.busy() as f64);
        if seconds_left > REACTION / 100.0 {
            return Some(now + seconds_left);
        }
        self.cancel_all(executor);
        self.has_cancelled = true;
        None
    }

    /// The solver seconds that are neither spent nor set aside.
    fn free(&self, budget: f64, pace: Option<f64>, now: f64) -> f64 {
        let claimed: f64 = self.running.values().map(|attempt| attempt.claim(pace, now)).sum();
        budget - self.usage.solver_seconds - claimed
    }

    fn affordable_cap(&mut self, wanted: f64, executor: &(impl Executor + ?Sized)) -> Option<f64> {
        let Some(budget) = self.limits.solver_seconds else { return Some(wanted) };
        let slots = executor.slots();
        let is_worthwhile = |pace: &f64| {
            let left_over = slots as f64 * pace * REACTION;
            slots > FEW_SLOTS && !self.has_cancelled && left_over < CRUMB_AFTER_CANCELLING * budget
        };
        let pace = self.pace.steady().filter(is_worthwhile);
        let free = self.free(budget, pace, executor.now());
        self.is_overbooked |= pace.is_some();
        if self.running.is_empty() && free <= wanted {
            return Some(free.min(self.fair_cap(wanted, free, slots)));
        }
        match pace {
            Some(pace) => (free >= wanted.min(pace * REACTION)).then_some(wanted),
            None => Some(self.fair_cap(wanted, free, slots)).filter(|cap| *cap <= free),
        }
    }

    /// A cap that leaves something for the other idle slots.
    fn fair_cap(&self, wanted: f64, free: f64, slots: usize) -> f64 {
        let useful = match self.usage.runs {
            0 => wanted,
            runs => USEFUL_RUNS * self.usage.solver_seconds / runs as f64,
        };
        wanted.min(useful.max(free / slots.saturating_sub(self.busy()).max(1) as f64))
    }

    pub fn settle(&mut self, report: Report, now: f64) -> Option<Run> {
        let (Report::Finished(id, _) | Report::Lost(id, _)) = report;
        let mut attempt = self.running.remove(&id)?;
        let outcome = match report {
            Report::Finished(_, outcome) => outcome,
            Report::Lost(_, why) if attempt.losses + 1 >= MOST_LOSSES => {
                // Nobody has timed it, and its cap may be an hour.
                let seconds = attempt.job.cap.min(now - attempt.started);
                Outcome::crashed(seconds, format!("{why}, {MOST_LOSSES} times in a row"))
            }
            Report::Lost(..) => {
                attempt.losses += 1;
                self.waiting.push_back(attempt);
                return None;
            }
        };
        self.pace.note(outcome.seconds, now - attempt.started);
        self.free_runs = if outcome.seconds > 0.0 { 0 } else { self.free_runs + 1 };
        self.usage.runs += 1;
        self.usage.solver_seconds += outcome.seconds;
        Some(Run { job: attempt.job, outcome })
    }

    pub fn lower_cap(&mut self, executor: &mut (impl Executor + ?Sized), change: CapChange) {
        let waiting = self.waiting.iter_mut().find(|attempt| attempt.job.id == change.id);
        if let Some(Attempt { job, .. }) = self.running.get_mut(&change.id).or(waiting)
            && change.cap < job.cap
        {
            job.cap = change.cap;
            executor.lower_cap(change);
        }
    }

    pub fn cancel_all(&mut self, executor: &mut (impl Executor + ?Sized)) {
        for id in self.running.keys().copied().collect::<Vec<_>>() {
            self.lower_cap(executor, CapChange { id, cap: 0.0 });
        }
    }
}
