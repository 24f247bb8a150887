//! What a wrapper's runs show about it: how it takes its cap, and what it costs by itself.

use crate::{Clock, Exit};

/// The backstop leaves room for a wrapper that checks its limit seldom.
const OVERRUN: f64 = 1.5;
/// Seconds allowed for a wrapper's own work until it has answered once. In between it is nine
/// cutoffs, which is what SMAC allows.
const FIRST_ALLOWANCE: (f64, f64) = (10.0, 60.0);
/// Afterwards the allowance is this many seconds, plus this many times the most that it has needed.
const MARGIN: f64 = 3.0;

#[derive(Debug, Default)]
pub(super) struct Habits {
    /// It has given a proper answer under a cap with a fraction.
    pub reads_fractions: bool,
    /// It has failed on such a cap, or cut the fraction off.
    pub needs_whole_seconds: bool,
    /// The most CPU time and wall time that a run took beyond the time that it reported.
    overhead: Option<[f64; 2]>,
    /// How far each of the two clocks has been from the reported times, in all.
    distance: [f64; 2],
    /// The most cores that it has kept busy.
    cores: f64,
}

impl Habits {
    /// Learns from a process that has ended, and from the time that it reported, if it did.
    pub fn observe(&mut self, exit: &Exit, reported: Option<f64>) {
        self.cores = self.cores.max(exit.cpu_seconds / exit.wall_seconds.max(0.1));
        let Some(reported) = reported else { return };
        let overhead = self.overhead.get_or_insert_default();
        for clock in [Clock::Cpu, Clock::Wall] {
            let beyond = exit.seconds(clock) - reported;
            overhead[clock as usize] = overhead[clock as usize].max(beyond);
            self.distance[clock as usize] += beyond.abs();
        }
    }

    /// The CPU seconds after which a wrapper has clearly ignored this cap.
    pub fn backstop(&self, cap: f64, cutoff: f64) -> f64 {
        let allowance = match self.overhead {
            Some([cpu, _]) => MARGIN + MARGIN * cpu,
            None => first_allowance(cutoff),
        };
        OVERRUN * cap.ceil() * self.cores.max(1.0) + allowance
    }

    /// The CPU seconds after which the solver inside has had this cap.
    pub fn with_overhead(&self, cap: f64, cutoff: f64) -> f64 {
        cap + self.overhead.map_or(first_allowance(cutoff), |[cpu, _]| cpu)
    }

    /// The time that the solver had for certain, in a process that ended without reporting any.
    pub fn solver_seconds(&self, exit: &Exit, cutoff: f64) -> f64 {
        let [cpu, wall] = self.distance;
        let clock = if wall < cpu { Clock::Wall } else { Clock::Cpu };
        let own = self.overhead.map_or(first_allowance(cutoff), |most| most[clock as usize]);
        (exit.seconds(clock) - own).max(0.0)
    }
}

fn first_allowance(cutoff: f64) -> f64 {
    (9.0 * cutoff).clamp(FIRST_ALLOWANCE.0, FIRST_ALLOWANCE.1)
}
