//! Automatic algorithm configuration: finds the parameters that make a solver fastest or best.
//!
//! This crate is the front door. [`tune`] turns a [`Scenario`] into a tuner, an executor and a
//! journal, and runs them. [`minimize`] tunes a Rust function. The crates below this one are
//! re-exported, and can be used on their own.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use std::process::ExitCode;
//!
//! fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
//!     if let Some(code) = gga::process::supervise_if_asked() {
//!         return Ok(code);
//!     }
//!     let scenario = gga::Scenario::load("scenario.yaml")?;
//!     let options = gga::Options::new("gga-out", gga::process::Supervisor::this_program()?);
//!     let tuned = gga::tune(&scenario, &options, |_| ControlFlow::Continue(()))?;
//!     println!("{}", tuned.command_line);
//!     Ok(ExitCode::SUCCESS)
//! }
//! ```

mod audit;
mod culprits;
mod error;
pub mod evidence;
mod failures;
mod findings;
mod folder;
mod function;
mod health;
mod identity;
mod journal;
mod lock;
mod moved;
pub mod online;
pub mod page;
pub mod setup;
mod tuned;
mod tuning;
mod warm_start;

pub use error::Error;
pub use findings::{Change, Explained, Failures, Rule, Step};
pub use function::{MinimizeError, minimize};
pub use gga_scenario::Scenario;
pub use tuned::{Tuned, Validated};
pub use tuning::{Options, Status, tune};
pub use {
    gga_offline as offline, gga_process as process, gga_race as race, gga_report as report,
    gga_scenario as scenario, gga_space as space,
};
