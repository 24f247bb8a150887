use std::collections::{BTreeMap, BTreeSet};

use crate::{CapChange, Executor, ExecutorError, Job, JobId, Outcome, Report, Status};

/// An executor that calls a function, on a clock that jumps to the end of the next run.
///
/// The function says what a job would give if it were never stopped, however long that takes. The
/// simulation applies the cap. With a function that reports a value, this tunes plain Rust code.
pub struct Simulation<F> {
    solver: F,
    slots: usize,
    cutoff: f64,
    delay: f64,
    now: f64,
    running: BTreeMap<JobId, Flight>,
    /// The bits of a time that is not negative sort as the time does.
    endings: BTreeSet<(u64, JobId)>,
}

struct Flight {
    started: f64,
    cap: f64,
    uncapped: Outcome,
}

impl Flight {
    fn ending(&self, id: JobId) -> (u64, JobId) {
        ((self.started + self.uncapped.seconds.clamp(0.0, self.cap)).to_bits(), id)
    }
}

impl<F: FnMut(&Job) -> Outcome> Simulation<F> {
    /// A simulation that runs `slots` jobs at a time and calls a run of `cutoff` a timeout.
    pub fn new(slots: usize, cutoff: f64, solver: F) -> Self {
        let (running, endings) = Default::default();
        Self { solver, slots, cutoff, delay: 0.0, now: 0.0, running, endings }
    }

    /// As on a cluster: each job, lowered cap and report is under way for so many seconds.
    pub fn with_delay(self, delay: f64) -> Self {
        Self { delay: delay.max(0.0), ..self }
    }
}

impl<F: FnMut(&Job) -> Outcome> Executor for Simulation<F> {
    fn slots(&self) -> usize {
        self.slots
    }

    fn now(&self) -> f64 {
        self.now
    }

    fn start(&mut self, job: &Job) -> Result<(), ExecutorError> {
        let cap = job.cap.max(0.0);
        let flight = Flight { started: self.now + self.delay, cap, uncapped: (self.solver)(job) };
        self.endings.insert(flight.ending(job.id));
        self.running.insert(job.id, flight);
        Ok(())
    }

    fn lower_cap(&mut self, CapChange { id, cap }: CapChange) {
        let Some(flight) = self.running.get_mut(&id) else { return };
        // The time that has passed is spent, whatever the cap.
        let arrival = self.now + self.delay;
        let cap = cap.max(arrival - flight.started);
        if cap < flight.cap && f64::from_bits(flight.ending(id).0) > arrival {
            self.endings.remove(&flight.ending(id));
            flight.cap = cap;
            self.endings.insert(flight.ending(id));
        }
    }

    fn wait(&mut self, deadline: Option<f64>) -> Result<Option<Report>, ExecutorError> {
        let next = self.endings.first().map_or(f64::INFINITY, |&(end, _)| f64::from_bits(end));
        let next = next + self.delay;
        if let Some(deadline) = deadline.filter(|&deadline| deadline < next) {
            self.now = self.now.max(deadline);
            return Ok(None);
        }
        let ended = self.endings.pop_first().and_then(|(_, id)| self.running.remove_entry(&id));
        Ok(ended.map(|(id, Flight { cap, uncapped, .. })| {
            self.now = self.now.max(next);
            let stopped = Outcome::new(Status::stopped_at(cap, self.cutoff), cap);
            Report::Finished(id, if uncapped.seconds <= cap { uncapped } else { stopped })
        }))
    }
}

#[cfg(test)]
mod tests {
    use gga_space::{Definition, Space};

    use super::*;
    use crate::Case;

    #[test]
    fn jobs_caps_and_reports_each_take_the_delay() {
        let space = Space::new(Definition::default()).unwrap();
        let (configuration, case) =
            (space.default_configuration(), Case { instance: 0, seed: 1, held_out: false });
        let solver = |job: &Job| Outcome::solved([2.0, 2.25, 50.0][job.id as usize]);
        let mut simulation = Simulation::new(3, 100.0, solver).with_delay(0.25);
        for id in 0..3 {
            let job = Job::new(id, configuration.clone(), case, 100.0);
            simulation.start(&job).unwrap();
        }
        let mut next_and_cancel = || {
            let Some(Report::Finished(_, outcome)) = simulation.wait(None).unwrap() else {
                panic!("a job is running");
            };
            (0..3).for_each(|id| simulation.lower_cap(CapChange { id, cap: 0.0 }));
            (simulation.now(), outcome.status, outcome.seconds)
        };
        assert_eq!(next_and_cancel(), (2.5, Status::Solved, 2.0));
        // The cancel crosses this run's end on the way.
        assert_eq!(next_and_cancel(), (2.75, Status::Solved, 2.25));
        assert_eq!(next_and_cancel(), (3.0, Status::Capped, 2.5));
    }
}
