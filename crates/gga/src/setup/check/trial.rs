//! The runs of a check, each within its share of the time.

use std::num::NonZero;
use std::time::Instant;

use gga_process::{Exit, Invocation, ProcessExecutor, Supervisor, Target, shell_line};
use gga_race::{Case, Executor, Job, JobId, Outcome, Report, Status};
use gga_scenario::Scenario;

use super::CheckOptions;
use crate::setup::SetupError;
use crate::setup::runner::Runner;

/// A run that has ended.
pub(super) struct Trial {
    pub job: Job,
    pub invocation: Invocation,
    pub outcome: Outcome,
}

impl Trial {
    pub fn is(&self, status: Status) -> bool {
        self.outcome.status == status
    }

    pub fn has_failed(&self) -> bool {
        self.outcome.status.is_fault()
    }

    /// Why it failed, and how to run it again.
    pub fn failure(&self) -> String {
        let why = self.outcome.detail.as_deref().unwrap_or("it gave no reason");
        format!("{why}\ncommand: {}", call(&self.invocation))
    }
}

/// A command line, and the parameter file that goes with it.
pub(super) fn call(invocation: &Invocation) -> String {
    let files = invocation.files.iter().map(|(path, text)| {
        format!("\nwith this in {}:\n  {}", path.display(), text.trim_end().replace('\n', "\n  "))
    });
    shell_line(&invocation.argv) + &files.collect::<String>()
}

pub(super) struct Trials<'a> {
    pub scenario: &'a Scenario,
    pub target: &'a Target,
    pub slots: usize,
    supervisor: Supervisor,
    runner: Runner,
    is_interrupted: &'a dyn Fn() -> bool,
    started: Instant,
    /// In seconds since the start: the end of the check, and of the probe at hand.
    end: f64,
    deadline: f64,
    next_id: JobId,
}

impl<'a> Trials<'a> {
    pub fn new(
        scenario: &'a Scenario,
        options: &CheckOptions,
        is_interrupted: &'a dyn Fn() -> bool,
    ) -> Result<Self, SetupError> {
        let cores = || std::thread::available_parallelism().ok();
        let slots = options.jobs.or(scenario.jobs).or_else(cores).map_or(1, NonZero::get);
        Ok(Self {
            scenario,
            target: &scenario.target,
            slots,
            supervisor: options.supervisor.clone(),
            runner: Runner::new(&options.supervisor, slots)?,
            is_interrupted,
            started: Instant::now(),
            end: options.seconds,
            deadline: options.seconds,
            next_id: 0,
        })
    }

    /// Gives the runs from now on this share of the time that is left.
    pub fn with_share(&mut self, share: f64) -> &mut Self {
        let now = self.started.elapsed().as_secs_f64();
        self.deadline = now + share * (self.end - now);
        self
    }

    /// What is left of the present share.
    pub fn seconds_left(&self) -> f64 {
        self.deadline - self.started.elapsed().as_secs_f64()
    }

    /// The default on a training instance, up to the cutoff.
    pub fn job(&self, instance: usize) -> Job {
        Job::new(
            0,
            self.target.space.default_configuration().clone(),
            Case { instance, seed: 1, held_out: false },
            self.target.cutoff,
        )
    }

    /// The job under an id of its own, and its process.
    pub fn prepare(&mut self, job: &Job) -> (Job, Invocation) {
        self.prepare_for(self.target, job)
    }

    /// The same for a variant of the target.
    pub fn prepare_for(&mut self, target: &Target, job: &Job) -> (Job, Invocation) {
        let job = Job { id: self.next_id, ..job.clone() };
        self.next_id += 1;
        let invocation = target.invocation(&job, self.runner.scratch());
        (job, invocation)
    }

    /// Runs so many jobs at a time, and returns those that ended in time.
    pub fn run(&mut self, jobs: &[Job], at_once: usize) -> Result<Vec<Trial>, SetupError> {
        let prepared: Vec<_> = jobs.iter().map(|job| self.prepare(job)).collect();
        let invocations = prepared.iter().map(|(_, invocation)| invocation.clone()).collect();
        let exits = self.runner.run(invocations, at_once, &self.is_over())?;
        let ended = prepared.into_iter().zip(exits);
        Ok(ended.filter_map(|(run, exit)| Some(self.judge(run, &exit?))).collect())
    }

    /// Runs a prepared job, whose process may have been changed, and keeps its output.
    pub fn listen(
        &mut self,
        run: (Job, Invocation),
    ) -> Result<Option<(Trial, String)>, SetupError> {
        let heard = self.runner.listen(run.1.clone(), &self.is_over())?;
        Ok(heard.map(|(exit, output)| (self.judge(run, &exit), output)))
    }

    /// Runs a job as a tuning would, with the checker after the solver.
    pub fn run_checker(&mut self, job: &Job) -> Result<Option<Trial>, SetupError> {
        let ((job, invocation), is_over) = (self.prepare(job), self.is_over());
        let (target, scratch) = (self.scenario.target.clone(), self.runner.scratch().into());
        let mut executor = ProcessExecutor::new(target, self.supervisor.clone(), 1, scratch)?;
        let mut report = executor.start(&job).map(|()| None);
        while matches!(report, Ok(None)) && !is_over() {
            report = executor.wait(None);
        }
        Ok(report.transpose().map(|report| Trial { job, invocation, outcome: outcome_of(report) }))
    }

    fn is_over(&self) -> impl Fn() -> bool + use<'a> {
        let Self { started, deadline, is_interrupted, .. } = *self;
        move || started.elapsed().as_secs_f64() >= deadline || is_interrupted()
    }

    fn judge(&self, (job, invocation): (Job, Invocation), exit: &Exit) -> Trial {
        let mut outcome = outcome_of(self.target.report(job.id, job.cap, exit));
        if let Some(instance) = self.target.instances.get(job.case.instance) {
            self.target.answering.compare_with_known(&instance.name, &mut outcome);
        }
        Trial { job, invocation, outcome }
    }
}

/// What would end or stall a tuning is a finding here, like any other failure.
fn outcome_of(report: Result<Report, impl ToString>) -> Outcome {
    match report {
        Ok(Report::Finished(_, outcome)) => outcome,
        Ok(Report::Lost(_, why)) => Outcome::crashed(0.0, why),
        Err(error) => Outcome::crashed(0.0, error.to_string()),
    }
}
