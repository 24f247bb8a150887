use crate::{CapChange, Job, JobId, Outcome};

/// Why an executor cannot go on.
pub type ExecutorError = Box<dyn std::error::Error + Send + Sync>;

/// The one answer that an executor gives to a job.
#[derive(Debug, Clone, PartialEq)]
pub enum Report {
    /// The job ran.
    Finished(JobId, Outcome),
    /// Something outside ended it, as this text says. Its configuration is not to blame.
    Lost(JobId, String),
}

/// Runs jobs, several at a time, and answers each exactly once.
pub trait Executor {
    /// How many jobs may run at once: at least one.
    fn slots(&self) -> usize;

    /// Seconds since the executor was made.
    fn now(&self) -> f64;

    /// Starts a job in a free slot.
    fn start(&mut self, job: &Job) -> Result<(), ExecutorError>;

    /// Lowers the cap of a job. Nothing happens if the job has ended or its cap is lower already.
    fn lower_cap(&mut self, change: CapChange);

    /// Waits for the next report. It returns `None` at `deadline`, a reading of [`Self::now`], and
    /// may do so earlier to let the caller show progress or stop.
    fn wait(&mut self, deadline: Option<f64>) -> Result<Option<Report>, ExecutorError>;
}
