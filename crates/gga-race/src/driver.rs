//! The one loop: it fills slots, keeps the budget and decides when to stop.

use std::convert::Infallible;
use std::ops::ControlFlow;

use crate::slots::Slots;
use crate::{CapChange, Executor, ExecutorError, Job, Limits, Run, Usage};

/// A state machine that decides what to run. With the same seed and the same outcomes in the same
/// order, it decides the same.
pub trait Tuner {
    /// The next job. `None` means wait for a running job; with none running, the tuner is done.
    fn ask(&mut self, usage: &Usage) -> Option<Job>;

    /// Learns how a job went, and says which running jobs need less time now.
    fn tell(&mut self, run: &Run) -> Vec<CapChange>;
}

/// Where the loop stands.
#[derive(Debug, Clone, Copy)]
pub struct Progress {
    /// What has been spent.
    pub usage: Usage,
    /// Slots with a job.
    pub busy: usize,
    /// All slots.
    pub slots: usize,
}

/// Records or shows what the loop does with a tuner of type `T`.
pub trait Observer<T: ?Sized> {
    /// Why a run could not be recorded.
    type Error;

    /// Sees each run before the tuner does. `usage` includes it.
    fn record(&mut self, run: &Run, usage: &Usage) -> Result<(), Self::Error>;

    /// Is called before each wait, and may interrupt the loop.
    fn watch(&mut self, _tuner: &T, _progress: &Progress) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Observes nothing.
impl<T: ?Sized> Observer<T> for () {
    type Error = Infallible;

    fn record(&mut self, _: &Run, _: &Usage) -> Result<(), Infallible> {
        Ok(())
    }
}

/// Keeps every run.
impl<T: ?Sized> Observer<T> for Vec<Run> {
    type Error = Infallible;

    fn record(&mut self, run: &Run, _: &Usage) -> Result<(), Infallible> {
        self.push(run.clone());
        Ok(())
    }
}

/// Why the loop ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    /// The tuner had nothing more to run.
    Done,
    /// A limit was reached.
    Limit,
    /// The observer asked for it.
    Interrupted,
}

/// Why the loop could not go on.
#[derive(Debug, thiserror::Error)]
pub enum DriveError<E> {
    /// The executor failed.
    #[error(transparent)]
    Executor(ExecutorError),
    /// The observer failed.
    #[error(transparent)]
    Observer(E),
}

/// Runs a tuner's jobs until it is done, a limit is reached or the observer interrupts.
///
/// `spent` is what earlier sittings of the same tuning have used. No job is running on return
/// without an error.
pub fn drive<T: Tuner + ?Sized, O: Observer<T>>(
    tuner: &mut T,
    executor: &mut (impl Executor + ?Sized),
    limits: Limits,
    spent: Usage,
    observer: &mut O,
) -> Result<(Stop, Usage), DriveError<O::Error>> {
    let clock_offset = spent.wall_seconds - executor.now();
    let deadline = limits.wall_seconds.map(|limit| limit - clock_offset);
    let mut slots = Slots::new(limits, spent);
    let mut cut_short = None;
    loop {
        let now = executor.now();
        slots.usage.wall_seconds = now + clock_offset;
        if cut_short.is_none() && deadline.is_some_and(|deadline| now >= deadline) {
            slots.cancel_all(executor);
            cut_short = Some(Stop::Limit);
        }
        if cut_short.is_none() {
            slots.fill(tuner, executor).map_err(DriveError::Executor)?;
        }
        let busy = slots.busy();
        if busy == 0 {
            let reason = if slots.is_spent() { Stop::Limit } else { Stop::Done };
            return Ok((cut_short.unwrap_or(reason), slots.usage));
        }
        let progress = Progress { usage: slots.usage, busy, slots: executor.slots() };
        if cut_short.is_none() && observer.watch(tuner, &progress).is_break() {
            slots.cancel_all(executor);
            cut_short = Some(Stop::Interrupted);
        }
        let alarms = slots.guard_budget(executor).into_iter().chain(deadline);
        let report = executor.wait(alarms.reduce(f64::min).filter(|_| cut_short.is_none()));
        let report = report.map_err(DriveError::Executor)?;
        if let Some(run) = report.and_then(|report| slots.settle(report, executor.now())) {
            slots.usage.wall_seconds = executor.now() + clock_offset;
            observer.record(&run, &slots.usage).map_err(DriveError::Observer)?;
            tuner.tell(&run).into_iter().for_each(|change| slots.lower_cap(executor, change));
        }
    }
}
