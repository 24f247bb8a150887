use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gga_race::{CapChange, Executor, ExecutorError, Job, JobId, Outcome, Report, Status};
use tokio::runtime::{Builder, Runtime};
use tokio::time::timeout;

use crate::{Checker, Ending, Exit, Racer, RacerError, Supervisor, Target};

/// The longest wait, in seconds, before the loop may show progress or notice an interruption.
const HEARTBEAT: f64 = 0.1;

/// Runs a [`Target`]'s jobs as processes, on this machine or on the supervisor's cluster.
///
/// It blocks, on a tokio runtime of its own. Inside another runtime, use it from
/// `spawn_blocking`, or use a [`Racer`].
pub struct ProcessExecutor {
    racer: Racer,
    runtime: Runtime,
    target: Arc<Target>,
    scratch: PathBuf,
    started: Instant,
    running: HashMap<JobId, Flight>,
}

struct Flight {
    /// With its latest cap.
    job: Job,
    /// Once the solver has succeeded and the checker has taken over its slot.
    unchecked: Option<Outcome>,
}

impl ProcessExecutor {
    /// An executor with this many slots. Parameter files are written into the folder `scratch`.
    /// On a cluster, this returns when the workers have started.
    pub fn new(
        target: Arc<Target>,
        supervisor: Supervisor,
        slots: usize,
        scratch: PathBuf,
    ) -> Result<Self, RacerError> {
        let scratch = std::path::absolute(scratch)?;
        let has_files =
            target.command.file_name("").is_some() || target.answering.checker.is_some();
        let shared = has_files.then(|| scratch.clone());
        let mut executor = Self {
            racer: Racer::for_target(supervisor, slots, Arc::clone(&target), shared),
            runtime: Builder::new_current_thread().enable_all().build()?,
            target,
            scratch,
            started: Instant::now(),
            running: HashMap::new(),
        };
        executor.runtime.block_on(executor.racer.ready())?;
        Ok(executor)
    }

    /// Where a solver's output waits for the checker, if there is one.
    fn output_files(&self, id: JobId) -> Option<[PathBuf; 2]> {
        let file = |stream| self.scratch.join(format!("run-{id}.{stream}"));
        self.target.answering.checker.as_ref().map(|_| ["stdout", "stderr"].map(file))
    }

    /// `None` if the job goes on, with its checker.
    fn land(&mut self, flight: Flight, exit: &Exit) -> Result<Option<Report>, RacerError> {
        let (Flight { job, unchecked }, target) = (flight, &self.target);
        let is_cancelled = job.cap <= 0.0;
        let cancelled = |own: Outcome| Outcome::new(Status::Capped, own.seconds);
        let outcome = match unchecked {
            Some(outcome) if is_cancelled => cancelled(outcome),
            // The checker was lost, which says nothing about the answer.
            Some(_) if exit.ending == Ending::Lost => {
                return Ok(Some(Report::Lost(job.id, "its checker's supervisor died".into())));
            }
            Some(outcome) => Checker::judge(outcome, exit)?,
            None => {
                let mut outcome = match target.report(job.id, job.cap, exit)? {
                    Report::Finished(_, outcome) => outcome,
                    lost => return Ok(Some(lost)),
                };
                if let Some(instance) = target.instances.get(job.case.instance) {
                    target.answering.compare_with_known(&instance.name, &mut outcome);
                }
                let checking = target.answering.checker.as_ref().zip(self.output_files(job.id));
                match checking.filter(|_| outcome.status == Status::Solved) {
                    None => outcome,
                    Some(_) if is_cancelled => cancelled(outcome),
                    Some((checker, [stdout, _])) => {
                        let invocation = checker.invocation(target, &job, &outcome, &stdout);
                        self.runtime.block_on(self.racer.launch(job.id, invocation))?;
                        self.running.insert(job.id, Flight { job, unchecked: Some(outcome) });
                        return Ok(None);
                    }
                }
            }
        };
        Ok(Some(Report::Finished(job.id, outcome)))
    }
}

impl Executor for ProcessExecutor {
    fn slots(&self) -> usize {
        self.racer.slots()
    }

    fn now(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    fn start(&mut self, job: &Job) -> Result<(), ExecutorError> {
        let mut invocation = self.target.invocation(job, &self.scratch);
        invocation.output_files = self.output_files(job.id);
        self.runtime.block_on(self.racer.launch(job.id, invocation))?;
        self.running.insert(job.id, Flight { job: job.clone(), unchecked: None });
        Ok(())
    }

    fn lower_cap(&mut self, CapChange { id, cap }: CapChange) {
        // A checker has no cap to lower, but it can be cancelled.
        if let Some(Flight { job, unchecked }) = self.running.get_mut(&id)
            && cap < job.cap
            && (unchecked.is_none() || cap <= 0.0)
        {
            job.cap = cap;
            self.runtime.block_on(self.racer.lower_cap(id, self.target.lowered_cap(cap)));
        }
    }

    fn wait(&mut self, deadline: Option<f64>) -> Result<Option<Report>, ExecutorError> {
        let patience = deadline.map_or(HEARTBEAT, |end| (end - self.now()).clamp(0.0, HEARTBEAT));
        let next = async { timeout(Duration::from_secs_f64(patience), self.racer.next()).await };
        let Ok(Some((id, exit))) = self.runtime.block_on(next) else { return Ok(None) };
        let Some(flight) = self.running.remove(&id) else { return Ok(None) };
        let report = self.land(flight, &exit)?;
        for file in self.output_files(id).into_iter().flatten().filter(|_| report.is_some()) {
            // The checker may have removed it.
            let _ = std::fs::remove_file(file);
        }
        Ok(report)
    }
}

impl Drop for ProcessExecutor {
    fn drop(&mut self) {
        // Should this fail, the supervisors still clean up when their stdin closes.
        let _ = self.runtime.block_on(self.racer.shut_down());
    }
}
