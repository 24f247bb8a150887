//! One tuning of a simulated solver, on the simulated clock.

use gga::offline::{OfflineTuner, Settings, Strategy, Task};
use gga::race::{Job, Limits, Outcome, Simulation, Usage, drive};
use gga::space::Configuration;

use crate::arena::{Instance, Landscape};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum StrategyName {
    Guided,
    Paper,
    Random,
}

impl StrategyName {
    pub fn to_strategy(self) -> Strategy {
        match self {
            Self::Guided => Strategy::Guided,
            Self::Paper => Strategy::Paper(Default::default()),
            Self::Random => Strategy::Random,
        }
    }
}

/// A solver whose runs take no real time, and whose expected cost is known.
pub trait SimulatedSolver: Sync {
    /// Everything that a tuner may know.
    fn create_task(&self) -> Task;

    /// This fraction of the budget that the recorded peers had.
    fn get_limits(&self, fraction: f64) -> Limits;

    /// The outcome of a job without its cap.
    fn simulate(&self, job: &Job) -> Outcome;

    /// The expected PAR10, or reported cost, on the test instances.
    fn compute_test_cost(&self, configuration: &Configuration) -> f64;
}

impl SimulatedSolver for Landscape {
    fn create_task(&self) -> Task {
        self.task()
    }

    fn get_limits(&self, fraction: f64) -> Limits {
        self.family.limits(fraction)
    }

    fn simulate(&self, Job { configuration, case, .. }: &Job) -> Outcome {
        self.run(configuration, Instance::Training(case.instance as u64), case.seed)
    }

    fn compute_test_cost(&self, configuration: &Configuration) -> f64 {
        self.score(configuration)
    }
}

pub struct SimulatedTuning {
    pub incumbent: Configuration,
    pub test_cost: f64,
    /// The fraction of the slots' time that was spent on runs.
    pub utilization: f64,
    pub run_count: u64,
}

pub fn run_tuning(solver: &dyn SimulatedSolver, settings: Settings) -> SimulatedTuning {
    let (task, Settings { limits, slots, .. }) = (solver.create_task(), settings.clone());
    let mut executor =
        Simulation::new(slots, task.objective.cutoff, |job: &Job| solver.simulate(job));
    let mut tuner = OfflineTuner::new(task, settings);
    let (_, usage) = drive(&mut tuner, &mut executor, limits, Usage::default(), &mut ())
        .expect("a simulation cannot fail");
    let incumbent = tuner.best();
    SimulatedTuning {
        test_cost: solver.compute_test_cost(&incumbent),
        utilization: usage.solver_seconds / usage.wall_seconds / slots as f64,
        incumbent,
        run_count: usage.runs,
    }
}
