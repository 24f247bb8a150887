//! How long a run of the guided search may take.

use gga_model::Surrogate;
use gga_race::{Objective, Run, Status};

/// A short cap is steered to this multiple of the median time of the runs that finish under it.
/// Steering by the fraction that finishes would raise caps to the cutoff wherever most runs stall.
const MEDIAN_MULTIPLE: f64 = 3.0;
/// The same if only runs are counted, so that a short run saves nothing.
const MEDIAN_MULTIPLE_WITHOUT_TIME_LIMIT: f64 = 5.0;
/// The steps of the log cap after a finished run, and upward after a capped one.
const FINISHED_STEP: f64 = 0.5;
const CAPPED_STEP: f64 = 0.07;
/// After this many consecutive capped runs, that step grows with each further one.
const STREAK_TOLERANCE: usize = 3;
/// The factor on those steps falls from the second value to the first.
const GAIN_RANGE: (f64, f64) = (0.12, 0.5);
/// A cap follows its instance's effect with this exponent.
const INSTANCE_EXPONENT: f64 = 0.8;
/// A long cap is this many times the short one, the more the noisier the runs are.
const LONG_FACTOR_RANGE: (f64, f64) = (1.8, 7.0);
/// Caps stay above this, even if runs report no time at all.
const MIN_CAP_SECONDS: f64 = 1e-3;
/// A resumed search starts from the times of this many of the latest solved runs.
const RESUME_COUNT: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum CapPolicy {
    /// Most proposals need not finish to show that they are no better.
    Short,
    /// Long enough to tell a slow run from an outlier.
    Long,
    Cutoff,
}

pub(super) struct Caps {
    objective: Objective,
    median_multiple: f64,
    /// The logarithm of a short cap on an average instance.
    log_cap: f64,
    /// With many running jobs, outcomes arrive late and large steps would overshoot.
    damping: f64,
    outcome_count: usize,
    /// The number of consecutive runs that were capped.
    capped_streak: usize,
    /// Whether any run has been solved.
    is_calibrated: bool,
}

impl Caps {
    pub fn new(
        objective: Objective,
        slots: usize,
        is_time_limited: bool,
        previous_runs: &[&Run],
    ) -> Self {
        let median_multiple =
            if is_time_limited { MEDIAN_MULTIPLE } else { MEDIAN_MULTIPLE_WITHOUT_TIME_LIMIT };
        let solved = previous_runs.iter().rev().filter(|run| run.outcome.status == Status::Solved);
        let log_times =
            solved.take(RESUME_COUNT).map(|run| run.outcome.seconds.max(MIN_CAP_SECONDS).ln());
        let solved_count = log_times.clone().count();
        let log_cap = match solved_count {
            0 if is_time_limited => (objective.cutoff / 10.0).ln(),
            0 => objective.cutoff.ln(),
            count => median_multiple.ln() + log_times.sum::<f64>() / count as f64,
        };
        let damping = (slots as f64 / 4.0).max(1.0);
        Self {
            objective,
            median_multiple,
            log_cap,
            damping,
            outcome_count: 0,
            capped_streak: 0,
            is_calibrated: solved_count > 0,
        }
    }

    pub fn compute_cap(&self, policy: CapPolicy, instance: usize, surrogate: &Surrogate) -> f64 {
        let short =
            (self.log_cap + INSTANCE_EXPONENT * surrogate.get_instance_effect(instance)).exp();
        let long_factor = (0.5 * (2.0 * surrogate.get_noise()).exp())
            .clamp(LONG_FACTOR_RANGE.0, LONG_FACTOR_RANGE.1);
        let cap = match policy {
            CapPolicy::Short if self.objective.is_runtime() => short,
            CapPolicy::Long if self.objective.is_runtime() => short * long_factor,
            _ => f64::INFINITY,
        };
        cap.min(self.objective.cutoff)
    }

    /// Steers by the outcome of a proposal's run under a short cap.
    pub fn update(&mut self, Run { job, outcome }: &Run) {
        let step = match outcome.status {
            Status::Solved if outcome.seconds * self.median_multiple > job.cap => FINISHED_STEP,
            Status::Solved => -FINISHED_STEP,
            Status::Capped | Status::TimedOut => {
                CAPPED_STEP * self.capped_streak.saturating_sub(STREAK_TOLERANCE).max(1) as f64
            }
            _ => return,
        };
        self.capped_streak =
            if outcome.status == Status::Solved { 0 } else { self.capped_streak + 1 };
        self.outcome_count += 1;
        let gain = (self.outcome_count as f64).powf(-0.5).clamp(GAIN_RANGE.0, GAIN_RANGE.1);
        let log_cap = self.log_cap + step * gain / self.damping;
        self.log_cap = log_cap.max(MIN_CAP_SECONDS.ln()).min(self.objective.cutoff.ln() + 1.0);
    }

    /// Adjusts the caps to the time of a solved run, if it is the first or is of an initial
    /// configuration. Returns whether it is.
    pub fn calibrate(&mut self, seconds: f64, is_initial: bool) -> bool {
        // One lucky proposal says less about typical times than the default does.
        let is_first = !std::mem::replace(&mut self.is_calibrated, true);
        let multiple = match (is_initial, is_first) {
            (true, _) => self.median_multiple,
            (false, true) => self.median_multiple.powi(3),
            (false, false) => return false,
        };
        let log_seconds = seconds.max(MIN_CAP_SECONDS).ln();
        let lowest = if is_first && is_initial { log_seconds } else { f64::NEG_INFINITY };
        self.log_cap = self.log_cap.clamp(lowest, log_seconds + multiple.ln());
        true
    }
}
