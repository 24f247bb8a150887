//! The loop: budgets, interruptions and lost jobs.

use std::convert::Infallible;
use std::ops::ControlFlow;

use gga_race::{
    CapChange, Case, Executor, ExecutorError, Job, Limits, Observer, Outcome, Progress, Report,
    Run, Simulation, Status, Stop, Tuner, Usage, drive,
};
use gga_space::{Definition, Space};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CUTOFF: f64 = 100.0;

/// Asks for so many jobs.
struct Jobs(std::ops::Range<u64>);

impl Tuner for Jobs {
    fn ask(&mut self, _: &Usage) -> Option<Job> {
        let configuration = Space::new(Definition::default()).ok()?.default_configuration().clone();
        let case = Case { instance: 0, seed: 1, held_out: false };
        Some(Job::new(self.0.next()?, configuration, case, CUTOFF))
    }

    fn tell(&mut self, _: &Run) -> Vec<CapChange> {
        Vec::new()
    }
}

#[test]
fn any_budget_is_used_up_and_never_passed() {
    for seed in 0..600 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let amount = 10f64.powf(rng.random_range(-3.0..3.0));
        let limits = [
            Limits::solver_seconds(amount),
            Limits { wall_seconds: Some(amount), ..Limits::default() },
            Limits::runs(amount.ceil() as u64),
        ][seed as usize % 3];
        let slots = rng.random_range(1..20);
        let solver = |_: &Job| Outcome::solved(10f64.powf(rng.random_range(-2.0..3.0)));
        let (mut simulation, mut runs) = (Simulation::new(slots, CUTOFF, solver), Vec::new());
        let (stop, usage) =
            drive(&mut Jobs(0..u64::MAX), &mut simulation, limits, Usage::default(), &mut runs)
                .unwrap();
        assert_eq!((stop, usage.runs), (Stop::Limit, runs.len() as u64));
        assert_eq!(usage.solver_seconds, runs.iter().map(|run| run.outcome.seconds).sum::<f64>());
        // Many slots leave the seconds that cancelling their last runs might have taken.
        let least = if slots > 4 && limits.solver_seconds.is_some() { 0.98 } else { 0.9999 };
        assert!((least..1.0 + 1e-9).contains(&limits.share(&usage)), "{limits:?}: {usage:?}");
    }
}

#[test]
fn many_slots_stay_busy_to_the_end_of_the_budget() {
    for (slots, delay) in [(64, 0.0), (256, 0.02)] {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let solver = |_: &Job| Outcome::solved(10f64.powf(rng.random_range(0.0..1.3)));
        let mut simulation = Simulation::new(slots, CUTOFF, solver).with_delay(delay);
        let limits = Limits::solver_seconds(2.0 * CUTOFF * slots as f64);
        let (_, usage) =
            drive(&mut Jobs(0..u64::MAX), &mut simulation, limits, Usage::default(), &mut ())
                .unwrap();
        assert!((0.999..=1.0).contains(&limits.share(&usage)), "{usage:?}");
        assert!(usage.solver_seconds / usage.wall_seconds > 0.99 * slots as f64, "{usage:?}");
    }
}

#[test]
fn an_interruption_stops_the_running_jobs_and_blames_none() {
    struct Impatient(Vec<Status>);
    impl Observer<Jobs> for Impatient {
        type Error = Infallible;

        fn record(&mut self, run: &Run, _: &Usage) -> Result<(), Infallible> {
            self.0.push(run.outcome.status);
            Ok(())
        }

        fn watch(&mut self, _: &Jobs, progress: &Progress) -> ControlFlow<()> {
            if progress.usage.runs == 0 {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        }
    }
    let mut simulation =
        Simulation::new(2, CUTOFF, |job: &Job| Outcome::solved(1.0 + job.id as f64));
    let mut seen = Impatient(Vec::new());
    let ended =
        drive(&mut Jobs(0..9), &mut simulation, Limits::runs(9), Usage::default(), &mut seen);
    assert_eq!(ended.unwrap().0, Stop::Interrupted);
    assert_eq!(seen.0, [Status::Solved, Status::Capped, Status::Capped]);
}

/// Loses its first jobs, each after a second.
struct Unreliable {
    losses: usize,
    running: u64,
    now: f64,
}

impl Executor for Unreliable {
    fn slots(&self) -> usize {
        1
    }

    fn now(&self) -> f64 {
        self.now
    }

    fn start(&mut self, job: &Job) -> Result<(), ExecutorError> {
        self.running = job.id;
        Ok(())
    }

    fn lower_cap(&mut self, _: CapChange) {}

    fn wait(&mut self, _: Option<f64>) -> Result<Option<Report>, ExecutorError> {
        self.now += 1.0;
        Ok(Some(match self.now > self.losses as f64 {
            true => Report::Finished(self.running, Outcome::solved(1.0)),
            false => Report::Lost(self.running, "gone".into()),
        }))
    }
}

#[test]
fn a_lost_job_is_run_again_unless_it_is_always_lost() {
    for (losses, outcome) in
        [(2, Outcome::solved(1.0)), (9, Outcome::crashed(1.0, "gone, 3 times in a row"))]
    {
        let (mut executor, mut runs) = (Unreliable { losses, running: 0, now: 0.0 }, Vec::new());
        drive(&mut Jobs(0..1), &mut executor, Limits::runs(5), Usage::default(), &mut runs)
            .unwrap();
        assert_eq!(runs.into_iter().map(|run| run.outcome).collect::<Vec<_>>(), [outcome]);
    }
}

#[test]
fn runs_that_report_no_time_do_not_go_on_for_ever() {
    let mut simulation = Simulation::new(2, CUTOFF, |_: &Job| Outcome::solved(0.0));
    let limits = Limits::solver_seconds(10.0);
    let (stop, usage) =
        drive(&mut Jobs(0..5000), &mut simulation, limits, Usage::default(), &mut ()).unwrap();
    assert_eq!((stop, usage.runs), (Stop::Limit, 1001));
}
