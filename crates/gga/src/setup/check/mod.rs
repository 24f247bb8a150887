//! Tries a scenario with a few dozen runs, and says what to change before its budget is spent.

mod answers;
mod finding;
mod fit;
mod mistakes;
mod solver;
mod timing;
mod trial;

use std::num::NonZero;

use gga_process::Supervisor;
use gga_scenario::Scenario;

use super::SetupError;
pub use finding::{Finding, Level};
use trial::Trials;

/// The share of the time that the default's first runs may take. The other probes split the rest.
const FIRST_SHARE: f64 = 0.5;

/// How to check a scenario.
#[derive(Debug, Clone)]
pub struct CheckOptions {
    /// The wall-clock seconds after which all runs are stopped.
    pub seconds: f64,
    /// How many solvers will run at once; by default what the scenario says, or one for each core.
    pub jobs: Option<NonZero<usize>>,
    /// The program that watches over solvers.
    pub supervisor: Supervisor,
}

/// Tries a scenario on its training instances, and hands each finding to `found` as it is made.
///
/// `is_interrupted` is asked several times a second. Once it holds, nothing more is run or found.
pub fn check(
    scenario: &Scenario,
    options: &CheckOptions,
    is_interrupted: &dyn Fn() -> bool,
    mut found: impl FnMut(Finding),
) -> Result<(), SetupError> {
    let mut tell = |finding| {
        if !is_interrupted() {
            found(finding)
        }
    };
    let instances = fit::instances(scenario);
    if instances.level == Level::Problem {
        tell(instances);
        return Ok(());
    }
    let trials = &mut Trials::new(scenario, options, is_interrupted)?;
    tell(solver::command(trials));

    let sample = solver::sample(trials, FIRST_SHARE)?;
    let default = solver::default(trials, &sample);
    let is_broken = default.level == Level::Problem;
    tell(default);
    if is_broken {
        return Ok(());
    }
    let probe = solver::probe(&sample);
    // Without a success to build on, these are the last runs.
    let others = solver::others(trials.with_share(if probe.is_some() { 0.3 } else { 1.0 }), probe)?;
    tell(solver::parameters(trials, probe, &others));
    if let Some(probe) = probe {
        tell(answers::answers(trials.with_share(0.3), probe, &others)?);
        tell(mistakes::misspelt_flag(trials.with_share(0.3), probe)?);
        mistakes::missing_instance(trials.with_share(0.2), probe)?.into_iter().for_each(&mut tell);
        let repeats = timing::repeats(trials.with_share(0.4), probe)?;
        tell(timing::noise(scenario, &repeats));
        tell(timing::seeds(trials.with_share(0.6), probe, &repeats)?);
        timing::load(trials.with_share(1.0), probe, &repeats)?.into_iter().for_each(&mut tell);
    }
    tell(instances);
    tell(fit::cutoff(scenario, &sample, &others));
    tell(fit::budget(scenario, &sample, trials.slots));
    Ok(())
}
