//! The JSON lines between a tuner and its workers.

use std::path::PathBuf;
use std::time::Duration;

use gga_race::JobId;
use serde::{Deserialize, Serialize};

use super::needs::Needs;
use crate::{Exit, Invocation};

/// Both sides count time in ticks. So a job that Slurm has suspended for an hour, or a tuner that
/// was stopped with Ctrl-Z, does not wake up to find that the other side has been silent.
pub(super) const TICK: Duration = Duration::from_millis(100);
/// A side that has nothing to say shows this often within the patience that it is alive.
const BEATS: u64 = 12;

pub(super) fn ticks(time: Duration) -> u64 {
    time.div_duration_f64(TICK).ceil() as u64
}

pub(super) fn ticker() -> tokio::time::Interval {
    let mut ticker = tokio::time::interval(TICK);
    ticker.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    ticker
}

/// The ticks since one side of a link has last heard and spoken.
#[derive(Default)]
pub(super) struct Pulse {
    pub unheard: u64,
    pub unspoken: u64,
}

impl Pulse {
    /// Lets a tick pass, and says whether a heartbeat is due.
    pub fn tick(&mut self, patience: u64) -> bool {
        (self.unheard, self.unspoken) = (self.unheard + 1, self.unspoken + 1);
        self.unspoken >= patience / BEATS
    }
}

/// From the tuner. The end of stdin tells the worker to quit.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Order {
    /// The answer to the greeting. Patience is in ticks.
    Prepare {
        slots: usize,
        patience: u64,
        needs: Needs,
    },
    Run(JobId, Box<Invocation>),
    LowerCap(JobId, f64),
    Beat,
}

/// From a worker.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Notice {
    /// With its version. This one must keep its form in all versions.
    Hello(String),
    /// The node does not meet the needs, as this text says.
    Unfit(String),
    /// The seconds of the speed probe. The first says that the worker is ready.
    Pace(f64),
    /// A run was not started, because the node lacks this input.
    Lacks(JobId, PathBuf),
    Done(JobId, Exit),
    /// The job was suspended during this run, so its time means nothing.
    Disturbed(JobId),
    Beat,
}
