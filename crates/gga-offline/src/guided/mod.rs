//! The guided search: a surrogate proposes configurations, and runs decide the incumbent.
//!
//! Most proposals get one capped run. The surrogate pools all runs, so each says something about
//! every parameter. A proposal that beats the incumbent gets follow-up runs for as long as it
//! stays ahead. Evaluation runs measure the best candidate and the incumbent on more instances.

mod caps;
mod evidence;
mod instance_sampler;
mod proposals;
mod selection;

use std::collections::{BTreeMap, VecDeque};

use gga_model::{Acquisition, Surrogate};
use gga_race::{CapChange, Job, JobId, Limits, Run, Status};
use gga_space::Configuration;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cases::Cases;
use crate::history::History;
use crate::stage::{Stage, Step};
use crate::{Settings, Task};
use caps::{CapPolicy, Caps};
use evidence::Evidence;
use instance_sampler::InstanceSampler;
use proposals::Proposer;
use selection::Selection;

/// The surrogate is refitted, for so many epochs, when one run in `REFIT_INTERVAL` is new.
const EPOCHS_PER_FIT: usize = 2;
const REFIT_INTERVAL: usize = 20;
/// The fits that a surrogate needs to catch up with runs that it gets all at once.
const CATCH_UP_FITS: usize = 6;
/// The fraction of evaluation runs at the start and at the end of the search.
const EVALUATION_FRACTIONS: [f64; 2] = [0.08, 0.27];
/// It is higher by this much once only `FINAL_CHALLENGES` more challenges fit in the budget, but
/// not before `FINAL_PROGRESS`.
const FINAL_EVALUATION_FRACTION: f64 = 0.6;
const FINAL_CHALLENGES: usize = 4;
const FINAL_PROGRESS: f64 = 0.7;
/// After `n` runs, a proposal gets another if it leads by `FOLLOW_UP_LEAD * n^0.6` standard errors.
const FOLLOW_UP_LEAD: f64 = 0.4;
/// One proposal gets at most this many runs, and this fraction of all the search's runs.
const MAX_FOLLOW_UP_RUNS: usize = 10;
const FOLLOW_UP_BUDGET_FRACTION: f64 = 0.06;
/// A proposal with this many runs becomes a candidate, even if it then falls behind.
const MIN_CANDIDATE_RUNS: usize = 4;
/// A proposal gets a long cap with this probability, if outliers make up all of the cost. The
/// probability rises from 0 until `LONG_CAP_PROGRESS`, as nearly everything is slow at first.
const LONG_CAP_PROBABILITY: f64 = 0.4;
const LONG_CAP_PROGRESS: f64 = 0.3;
/// An initial configuration that crashes is tried on this many instances, as one may be broken.
const MAX_INITIAL_RUNS: usize = 3;
/// A budget of runs or solver time is spent in at least this many consecutive batches, however
/// many slots there are. Otherwise no run could build on another's outcome.
const MIN_BATCHES: f64 = 10.0;
/// Running proposals are cut short only if their caps prove this many times too long.
const MAX_CAP_EXCESS: f64 = 3.0;
/// A capped run of a deterministic task is repeated only with this many times the cap.
const MIN_CAP_GROWTH: f64 = 1.5;
/// After this many consecutive requests with nothing new to run, the space is exhausted.
const MAX_STALE_REQUESTS: usize = 400;

/// Why a configuration is run.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Purpose {
    /// The default, or a configuration that the user gave.
    Initial,
    Proposal,
    FollowUp,
    Evaluation,
}

#[derive(Debug, Clone, Copy)]
struct Request {
    purpose: Purpose,
    cap_policy: CapPolicy,
}

impl Request {
    const INITIAL: Self = Self { purpose: Purpose::Initial, cap_policy: CapPolicy::Cutoff };
    const FOLLOW_UP: Self = Self { purpose: Purpose::FollowUp, cap_policy: CapPolicy::Short };
    const EVALUATION: Self = Self { purpose: Purpose::Evaluation, cap_policy: CapPolicy::Long };

    fn is_short_proposal(self) -> bool {
        self.purpose == Purpose::Proposal && self.cap_policy == CapPolicy::Short
    }
}

pub(crate) struct GuidedSearch {
    task: Task,
    settings: Settings,
    cases: Cases,
    rng: ChaCha8Rng,
    surrogate: Surrogate,
    acquisition: Acquisition,
    selection: Selection,
    instance_sampler: InstanceSampler,
    caps: Caps,
    progress: f64,
    /// Accumulates the fraction of evaluation runs; one is due at 1.
    evaluation_credit: f64,
    /// Runs that go before any others.
    queue: VecDeque<(Configuration, Request)>,
    running: BTreeMap<JobId, (Job, Request)>,
}

impl GuidedSearch {
    /// `incumbent` is that of a resumed tuning.
    pub fn new(
        task: &Task,
        settings: &Settings,
        cases: &Cases,
        history: &History,
        incumbent: Option<Configuration>,
    ) -> Self {
        let run_count = history.training().len();
        let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
        // A resumed search must not repeat the random choices that it began with.
        rng.set_stream(1 + run_count as u64);
        let held_out = cases.unseen_instances();
        let prior_runs =
            task.experience.iter().filter(|run| !held_out.contains(&run.job.case.instance));
        let previous_runs = Vec::from_iter(prior_runs.chain(history.training()));
        let surrogate = create_surrogate(task, &previous_runs, &mut rng);

        let Limits { solver_seconds, wall_seconds, .. } = settings.limits;
        let is_time_limited =
            task.objective.is_runtime() && solver_seconds.or(wall_seconds).is_some();
        let incumbent = incumbent.unwrap_or_else(|| task.space.default_configuration().clone());
        let pending_candidates =
            history.most_run().into_iter().take(MAX_FOLLOW_UP_RUNS).cloned().collect();
        let untried = task.default_and_starts().filter(|it| history.mean_cost(it).is_none());
        let mut search = Self {
            task: task.clone(),
            settings: settings.clone(),
            cases: cases.clone(),
            acquisition: Acquisition::new(&surrogate, &incumbent, 1.0),
            selection: Selection::new(incumbent, pending_candidates),
            instance_sampler: InstanceSampler::new(cases, is_time_limited, run_count, &surrogate),
            caps: Caps::new(task.objective, settings.slots, is_time_limited, &previous_runs),
            progress: 0.0,
            evaluation_credit: 0.0,
            queue: untried.map(|configuration| (configuration.clone(), Request::INITIAL)).collect(),
            running: BTreeMap::new(),
            surrogate,
            rng,
        };
        // A resumed incumbent is reviewed only after new runs.
        if search.selection.incumbent == *task.space.default_configuration() {
            search.refit(history);
        }
        search.adopt_exact_best(None, history);
        search
    }

    fn get_evidence<'a>(&'a self, history: &'a History) -> Evidence<'a> {
        Evidence {
            history,
            surrogate: &self.surrogate,
            cases: &self.cases,
            running: &self.running,
            is_default_competitive: self.selection.is_default_competitive,
            progress: self.progress,
        }
    }

    fn refit(&mut self, history: &History) {
        let Self { task, surrogate, cases, running, selection, rng, .. } = self;
        surrogate.fit(EPOCHS_PER_FIT, rng);
        self.acquisition = Acquisition::new(surrogate, &selection.center, selection.risk_aversion);
        selection.review(
            task,
            &self.acquisition,
            &Evidence {
                history,
                surrogate,
                cases,
                running,
                is_default_competitive: selection.is_default_competitive,
                progress: self.progress,
            },
            rng,
        );
    }

    /// Compares the configuration that has just run with the incumbent, if the task is
    /// deterministic. If that is the incumbent or `None`, all configurations are compared.
    fn adopt_exact_best(&mut self, latest: Option<&Configuration>, history: &History) {
        let Self { surrogate, cases, running, selection, .. } = self;
        let evidence = Evidence {
            history,
            surrogate,
            cases,
            running,
            is_default_competitive: selection.is_default_competitive,
            progress: self.progress,
        };
        match latest {
            Some(latest) if *latest != selection.incumbent => {
                selection.adopt_exact_best([latest].into_iter(), &evidence)
            }
            _ if evidence.compare_exactly(&selection.incumbent, &selection.incumbent).is_some() => {
                selection.adopt_exact_best(history.latest_configurations(), &evidence);
            }
            _ => {}
        }
    }

    fn is_refit_due(&self, history: &History) -> bool {
        let run_count = history.training().len();
        // A fit has a cost for each parameter, and keeps every slot waiting.
        let min_batch = (self.task.space.parameters().len() / 10)
            .max(self.settings.slots / 4)
            .min(run_count / 4);
        let batch = (run_count / REFIT_INTERVAL).min(self.surrogate.capacity() / 8);
        self.surrogate.count_pending_runs() >= batch.max(min_batch).max(2)
    }

    fn is_at_concurrency_limit(&self, history: &History) -> bool {
        let limits = self.settings.limits;
        let seconds = history.recent_seconds().unwrap_or(self.task.objective.cutoff / 100.0);
        let affordable_runs = limits.affordable_runs(seconds, self.settings.slots);
        limits.wall_seconds.is_none()
            && self.running.len() as f64 >= (affordable_runs / MIN_BATCHES).max(1.0)
    }

    fn compute_evaluation_fraction(&self, history: &History) -> f64 {
        let [first, last] = EVALUATION_FRACTIONS;
        let job_count = (history.training().len() + self.running.len()) as f64;
        let remaining_runs = job_count * (1.0 - self.progress) / self.progress;
        let final_runs = FINAL_CHALLENGES * self.get_evidence(history).get_required_coverage()
            + self.running.len();
        let is_final_stage = self.progress > FINAL_PROGRESS && remaining_runs < final_runs as f64;
        first
            + (last - first) * self.progress
            + if is_final_stage { FINAL_EVALUATION_FRACTION } else { 0.0 }
    }

    fn create_request(
        &mut self,
        mutation_scale: f64,
        history: &History,
    ) -> (Configuration, Request) {
        self.evaluation_credit =
            (self.evaluation_credit + self.compute_evaluation_fraction(history)).min(3.0);
        if let Some(queued) = self.queue.pop_front() {
            return queued;
        }
        if self.evaluation_credit >= 1.0 {
            self.evaluation_credit -= 1.0;
            if let Some(configuration) =
                self.selection.choose_for_evaluation(&self.get_evidence(history))
            {
                return (configuration.clone(), Request::EVALUATION);
            }
        }
        let proposer = Proposer {
            space: &self.task.space,
            surrogate: &self.surrogate,
            acquisition: &self.acquisition,
            center: &self.selection.center,
            exact_incumbent: (self.cases.count() == 1).then_some(&self.selection.incumbent),
            run_count: history.training().len() + self.task.experience.len() + self.running.len(),
        };
        let ramp = (self.progress / LONG_CAP_PROGRESS).min(1.0);
        let is_long = self.rng.random::<f64>()
            < LONG_CAP_PROBABILITY * ramp * self.acquisition.get_outlier_fraction();
        let cap_policy = if is_long { CapPolicy::Long } else { CapPolicy::Short };
        (
            proposer.propose(mutation_scale, &mut self.rng),
            Request { purpose: Purpose::Proposal, cap_policy },
        )
    }

    fn is_informative(&self, job: &Job, history: &History) -> bool {
        let known = history.cost(&job.configuration, job.case);
        let is_longer =
            job.cap > MIN_CAP_GROWTH * known.bound() || job.cap == self.task.objective.cutoff;
        let is_same = |(other, _): &(Job, Request)| {
            other.case == job.case && other.configuration == job.configuration
        };
        !known.is_final() && is_longer && !self.running.values().any(is_same)
    }

    /// Queues the next run of a configuration that leads the incumbent. Returns whether it has had
    /// all its follow-up runs and still leads.
    fn queue_follow_up(&mut self, configuration: &Configuration, history: &History) -> bool {
        let (evidence, incumbent) = (self.get_evidence(history), &self.selection.incumbent);
        let run_count = history.get_runs(configuration).count();
        let lead = evidence.compute_lead(configuration, incumbent);
        let leads = lead > FOLLOW_UP_LEAD * (run_count as f64).powf(0.6);
        let affordable_count =
            (FOLLOW_UP_BUDGET_FRACTION * evidence.estimate_total_runs()) as usize;
        let max_run_count = affordable_count.clamp(MIN_CANDIDATE_RUNS, MAX_FOLLOW_UP_RUNS);
        if leads && run_count < max_run_count {
            let incumbent_run_count = evidence.count_runs(incumbent, true).values().sum::<usize>();
            if incumbent_run_count < run_count && lead < selection::CLEAR_LEAD {
                self.queue.push_back((incumbent.clone(), Request::EVALUATION));
            }
            self.queue.push_back((configuration.clone(), Request::FOLLOW_UP));
        } else if run_count >= MIN_CANDIDATE_RUNS {
            self.selection.add_candidate(configuration.clone());
        }
        leads && run_count == max_run_count
    }

    /// Lower caps for the proposals that began before any time was known.
    fn shorten_running_caps(&self) -> Vec<CapChange> {
        let proposals = self.running.values().filter(|(_, request)| request.is_short_proposal());
        let shorten = |(job, _): &(Job, Request)| {
            let cap = self.caps.compute_cap(CapPolicy::Long, job.case.instance, &self.surrogate);
            (job.cap > MAX_CAP_EXCESS * cap).then_some(CapChange { id: job.id, cap })
        };
        proposals.filter_map(shorten).collect()
    }
}

impl Stage for GuidedSearch {
    fn ask(&mut self, id: JobId, progress: f64, history: &History) -> Step {
        self.progress = progress;
        if self.is_at_concurrency_limit(history) {
            return Step::Wait;
        }
        for stale_count in 0..MAX_STALE_REQUESTS {
            let (configuration, request) =
                self.create_request(1.0 + stale_count as f64 / 16.0, history);
            let run_counts = self.get_evidence(history).count_runs(&configuration, true);
            let case = self.instance_sampler.sample_case(
                request.purpose,
                &run_counts,
                &self.surrogate,
                &mut self.rng,
            );
            let cap = self.caps.compute_cap(request.cap_policy, case.instance, &self.surrogate);
            let job = Job::new(id, configuration, case, cap);
            if self.is_informative(&job, history) {
                self.running.insert(id, (job.clone(), request));
                return Step::Run(job);
            }
        }
        if self.running.is_empty() { Step::Done } else { Step::Wait }
    }

    fn tell(&mut self, run: &Run, history: &History) -> Vec<CapChange> {
        let Some((_, request)) = self.running.remove(&run.job.id) else { return Vec::new() };
        let (configuration, status) = (&run.job.configuration, run.outcome.status);
        self.surrogate.add(run);
        let mut cap_changes = Vec::new();
        if request.is_short_proposal() {
            self.caps.update(run);
        }
        if status == Status::Solved
            && self.caps.calibrate(run.outcome.seconds, request.purpose == Purpose::Initial)
        {
            cap_changes = self.shorten_running_caps();
        } else if request.purpose == Purpose::Initial
            && status.is_fault()
            && history.get_runs(configuration).count() < MAX_INITIAL_RUNS
        {
            self.queue.push_back((configuration.clone(), Request::INITIAL));
        }
        self.adopt_exact_best(Some(configuration), history);

        let (evidence, incumbent) = (self.get_evidence(history), &self.selection.incumbent);
        let mut is_review_due = history.is_disqualified(incumbent)
            || (self.progress > FINAL_PROGRESS
                && self.selection.completes_challenge(configuration, &evidence));
        if status == Status::Solved
            && request.purpose != Purpose::Evaluation
            && configuration != incumbent
            && evidence.compare_exactly(configuration, incumbent).is_none()
        {
            is_review_due |= self.queue_follow_up(configuration, history);
        }
        if is_review_due || self.is_refit_due(history) {
            self.refit(history);
        }
        cap_changes
    }

    fn get_finalists(&self) -> &[Configuration] {
        std::slice::from_ref(&self.selection.incumbent)
    }
}

/// Of more runs than the surrogate holds, half are the latest and half are spread over the rest.
fn create_surrogate(task: &Task, runs: &[&Run], rng: &mut ChaCha8Rng) -> Surrogate {
    let mut surrogate = Surrogate::new(task.space.clone(), task.objective);
    let half = surrogate.capacity() / 2;
    let (older, latest) = runs.split_at(runs.len().saturating_sub(half));
    let kept = older.iter().step_by(older.len().div_ceil(half).max(1)).chain(latest);
    kept.for_each(|run| surrogate.add(run));
    for _ in 0..if runs.is_empty() { 0 } else { CATCH_UP_FITS } {
        surrogate.fit(1, rng);
    }
    surrogate
}
