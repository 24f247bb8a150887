//! What every tuner shares: jobs and their outcomes, budgets, races, and the loop.
//!
//! A [`Tuner`] asks for [`Job`]s and is told their [`Outcome`]s. An [`Executor`] runs them.
//! [`drive`] joins the two, and owns slots, budget and stopping. It uses nothing that is private,
//! so a program may replace it with a loop of its own.

mod answer;
mod budget;
mod checkpoint;
mod driver;
mod executor;
mod job;
mod objective;
mod race;
mod simulation;
mod slots;

pub use answer::{Answer, Ledger};
pub use budget::{Limits, Usage};
pub use checkpoint::{Checkpoint, Phase};
pub use driver::{DriveError, Observer, Progress, Stop, Tuner, drive};
pub use executor::{Executor, ExecutorError, Report};
pub use job::{CapChange, Case, Job, JobId, Outcome, Pair, Run, Status};
pub use objective::{Cost, Goal, Objective, Score};
pub use race::{Heat, Race};
pub use simulation::Simulation;
