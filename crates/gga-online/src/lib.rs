//! Online algorithm configuration: a tournament that tunes while it solves.
//!
//! For each instance an [`OnlineTuner`] fields a [`Contest`] of several configurations. The first
//! answer wins, the others are cancelled, and the tuner learns from the result. A contest is a
//! [`Tuner`](gga_race::Tuner), so it runs on any executor. Nothing here reads a file or a clock,
//! and the [`State`] does not grow with the stream.
//!
//! ```
//! use gga_online::{OnlineTuner, Settings};
//! use gga_race::{Job, Limits, Objective, Outcome, Simulation, Usage, drive};
//! use gga_space::{Definition, Domain, Parameter, Space};
//!
//! let parameters = vec![Parameter::new("x", Domain::real(0.0, 1.0)).with_default("0.9")?];
//! let space = Space::new(Definition { parameters, ..Definition::default() })?;
//! let mut tuner = OnlineTuner::new(space.into(), Settings::new(Objective::par10(60.0), 2));
//! let solver = |job: &Job| Outcome::solved(1.0 + job.configuration.gene(0).unwrap());
//! for instance in 0..200 {
//!     let mut contest = tuner.contest(instance);
//!     let mut executor = Simulation::new(2, 60.0, solver);
//!     drive(&mut contest, &mut executor, Limits::default(), Usage::default(), &mut ())?;
//!     tuner.learn(&contest);
//! }
//! assert!(tuner.champion().gene(0).unwrap() < 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audition;
mod contest;
mod guided;
mod paper;
mod settings;
mod tuner;

pub use contest::{Contest, Entry, Role, Rule};
pub use settings::{Settings, Strategy};
pub use tuner::{OnlineTuner, State, UnfitState};
