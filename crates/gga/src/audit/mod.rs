//! A tuner that sees to it that another tuner's result is right as well as fast.
//!
//! It compares all answers, slips in the few runs that settle doubts, and starts the other tuner
//! again from the corrected runs when it has learned from wrong ones. Without answers it is idle.

mod dossier;
mod inquiry;

use gga_offline::{OfflineTuner, Phase, Settings, Task};
use gga_race::{CapChange, Job, JobId, Run, Status, Tuner, Usage};
use gga_space::Configuration;

pub(crate) use dossier::Dossier;
pub(crate) use inquiry::differences;

/// Far above the ids of the tuner's own jobs.
const FIRST_ID: JobId = 1 << 30;
/// The shares of the budget at which the best so far is examined, lest the search be led astray.
const CHECKPOINTS: [f64; 3] = [0.1, 0.3, 0.6];
/// From this share on, whichever is best is examined.
const CLOSING: f64 = 0.8;
/// The shares of the budget that the audit may use: on routine before and in the closing part, and
/// when answers differ.
const EARLY_ALLOWANCE: f64 = 0.03;
const CLOSING_ALLOWANCE: f64 = 0.1;
const DISPUTE_ALLOWANCE: f64 = 0.3;
/// Unless the best is affected, corrections wait until the runs have grown by this factor.
const GROWTH_BETWEEN_RESTARTS: f64 = 1.2;

pub(crate) struct Audit {
    pub tuner: OfflineTuner,
    pub dossier: Dossier,
    /// The positions of the runs that have turned out wrong after they were recorded.
    pub corrections: Vec<usize>,
    task: Task,
    settings: Settings,
    /// The tuner's jobs that are running.
    running: usize,
    /// The audit runs one job of its own at a time.
    errand: Option<JobId>,
    /// Whether that job looks for the cause of a wrong answer. The search waits for it, or it would
    /// spend the budget on the fast and wrong meanwhile.
    is_inquiring: bool,
    /// On such jobs.
    spent: Usage,
    /// Whether anything has happened that may call for one.
    has_news: bool,
    /// The configurations that have been the best when it was looked at, the latest last.
    favourites: Vec<Configuration>,
    checkpoints_passed: usize,
    /// Whether the tuner takes runs for good that are not.
    is_misled: bool,
    runs_at_restart: usize,
}

/// The configuration that may be handed to the user.
pub(crate) struct Cleared {
    pub configuration: Configuration,
    /// Why it is not the tuner's best, or why its answers are not known to be right.
    pub caveat: Option<String>,
}

impl Audit {
    pub fn resume(
        task: Task,
        settings: Settings,
        tolerance: f64,
        earlier: Vec<Run>,
        spent: &Usage,
    ) -> Self {
        let (mut dossier, corrections) = Dossier::of(task.space.clone(), tolerance, earlier);
        dossier.inquire();
        Self {
            tuner: OfflineTuner::resume(task.clone(), settings.clone(), dossier.lessons(), spent),
            dossier,
            corrections,
            task,
            settings,
            running: 0,
            errand: None,
            is_inquiring: false,
            spent: Usage::default(),
            has_news: true,
            favourites: Vec::new(),
            checkpoints_passed: 0,
            is_misled: false,
            runs_at_restart: 0,
        }
    }

    /// Ends the audit. `None` if even the default is wrong, and nothing else can be trusted.
    pub fn conclude(&mut self, usage: &Usage) -> Option<Cleared> {
        self.dossier.inquire();
        if self.dossier.is_barred(&self.tuner.best())
            || (self.is_misled && self.has_lost_its_best())
        {
            self.restart(usage);
        }
        let (best, default) = (self.tuner.best(), self.task.space.default_configuration());
        let Some(doubt) = self.dossier.doubt(&best) else {
            return Some(Cleared { caveat: self.dossier.caveat(&best), configuration: best });
        };
        let mut others = self.favourites.iter().rev().chain([default]);
        Some(Cleared {
            configuration: others.find(|other| self.dossier.doubt(other).is_none())?.clone(),
            caveat: Some(format!("The best configuration found is not used: {doubt}.")),
        })
    }

    /// Every run, with its corrections.
    pub fn into_runs(self) -> Vec<Run> {
        self.dossier.ledger.into_runs()
    }

    fn restart(&mut self, usage: &Usage) {
        let (task, settings) = (self.task.clone(), self.settings.clone());
        self.tuner = OfflineTuner::resume(task, settings, self.dossier.lessons(), usage);
        (self.is_misled, self.runs_at_restart) = (false, self.dossier.ledger.runs().len());
    }

    /// A tuner whose finalists are all disqualified falls back on the default.
    fn has_lost_its_best(&self) -> bool {
        let best = self.tuner.best();
        self.dossier.is_barred(&best) || best == *self.task.space.default_configuration()
    }

    fn needs_restart(&self) -> bool {
        let runs = self.dossier.ledger.runs().len() as f64;
        self.is_misled
            && (runs >= GROWTH_BETWEEN_RESTARTS * self.runs_at_restart as f64
                || self.has_lost_its_best())
    }

    fn note_the_best(&mut self) {
        let best = self.tuner.best();
        if self.favourites.last() != Some(&best) {
            self.favourites.push(best);
            self.has_news = true;
        }
    }

    fn next_errand(&mut self, is_closing: bool) -> Option<Job> {
        if self.errand.is_some() || !std::mem::take(&mut self.has_news) {
            return None;
        }
        let share = self.settings.limits.share(&self.spent);
        let culprits = self.dossier.culprits().to_vec();
        let probe = self.dossier.inquire();
        self.is_inquiring = probe.is_some() && share < DISPUTE_ALLOWANCE;
        let urgent = probe.or_else(|| self.dossier.arbitration());
        self.is_misled |= self.dossier.culprits() != culprits;
        let routine = || {
            let allowance = if is_closing { CLOSING_ALLOWANCE } else { EARLY_ALLOWANCE };
            let favourite = self.favourites.last()?;
            let is_essential = is_closing && !self.dossier.is_examined(favourite);
            self.dossier.examination(favourite).filter(|_| share < allowance || is_essential)
        };
        let (configuration, case) =
            urgent.filter(|_| share < DISPUTE_ALLOWANCE).or_else(routine)?;
        let id = FIRST_ID + self.spent.runs;
        self.errand = Some(id);
        Some(Job::new(id, configuration, case, self.task.objective.cutoff))
    }

    fn ask_the_tuner(&mut self, usage: &Usage) -> Option<Job> {
        if self.is_inquiring {
            return None;
        } else if self.needs_restart() {
            // The ids of the new tuner's jobs would clash with those that are running.
            (self.running == 0).then(|| self.restart(usage))?;
        }
        self.tuner.ask(usage).inspect(|_| self.running += 1)
    }
}

impl Tuner for Audit {
    fn ask(&mut self, usage: &Usage) -> Option<Job> {
        if self.dossier.is_empty() {
            return self.ask_the_tuner(usage);
        }
        let runs = usage.runs + self.running as u64;
        let share = self.settings.limits.share(&Usage { runs, ..*usage });
        let passed = CHECKPOINTS.partition_point(|&checkpoint| checkpoint <= share);
        // The closing part counts as one more, as it has a larger allowance.
        let (is_closing, passed) = (share >= CLOSING, passed + usize::from(share >= CLOSING));
        let is_due = passed > std::mem::replace(&mut self.checkpoints_passed, passed);
        self.has_news |= is_due;
        if is_due || is_closing {
            self.note_the_best();
        }
        let job = self.next_errand(is_closing).or_else(|| self.ask_the_tuner(usage));
        if job.is_none() && self.running == 0 && self.errand.is_none() {
            // The tuner is done before the budget is.
            self.note_the_best();
            self.has_news = true;
            return self.next_errand(true);
        }
        job
    }

    fn tell(&mut self, run: &Run) -> Vec<CapChange> {
        let position = self.dossier.ledger.runs().len();
        let refuted = self.dossier.add(run.clone());
        let is_errand = self.errand.take_if(|id| *id == run.job.id).is_some();
        let lesson = self.dossier.lesson(&self.dossier.ledger.runs()[position]);
        let is_wrong = self.dossier.ledger.runs()[position].outcome.status == Status::Wrong;
        // A search copes with a wrong run that it is told of, but a validation has no other result.
        self.is_misled |= refuted.iter().any(|&earlier| earlier < position)
            || (is_wrong && (is_errand || self.tuner.standing().phase != Phase::Search));
        self.has_news |= is_errand
            || is_wrong
            || !refuted.is_empty()
            || self.dossier.ledger.is_disputed(run.job.case.instance);
        self.corrections.extend(refuted);
        if is_errand {
            self.dossier.close_errand(run);
            self.spent.runs += 1;
            self.spent.solver_seconds += run.outcome.seconds;
            let sharers =
                if std::mem::take(&mut self.is_inquiring) { 1 } else { self.settings.slots };
            self.spent.wall_seconds += run.outcome.seconds / sharers as f64;
            return Vec::new();
        }
        self.running -= 1;
        self.tuner.tell(&lesson)
    }
}

#[cfg(test)]
mod tests;
