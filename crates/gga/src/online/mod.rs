//! Solves a stream of instances with real processes, and gets faster on the way.
//!
//! A [`Service`] races several configurations on each instance and hands the first [`Answer`] to
//! its [`Client`]. The pure tuner is re-exported, for programs that run their solvers themselves.
//!
//! ```no_run
//! use gga::online::{Answer, Options, Service};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let scenario = gga::Scenario::load("scenario.yaml")?;
//! let options = Options::new("online", gga::process::Supervisor::at("gga"));
//! let mut service = Service::open(&scenario, &options)?;
//! service.solve("monday.lp".as_ref(), &mut |answer: &Answer| {
//!     println!("{:?} is in {:?}", answer.status, answer.output);
//!     Ok(())
//! })?;
//! service.close()?;
//! # Ok(())
//! # }
//! ```

mod answer;
mod error;
pub(crate) mod log;
mod outputs;
mod seat;
mod service;
mod store;
mod track;

pub use answer::{Answer, AnswerStatus, Client};
pub use error::Error;
pub use gga_online::*;
pub use service::{Options, Service};
