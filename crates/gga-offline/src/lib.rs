//! Offline algorithm configuration, guided by a surrogate or by the gender-based genetic algorithm.
//!
//! An [`OfflineTuner`] searches, races its finalists if it has several, and compares the result
//! with the default on cases that it has not seen. It is a pure state machine: drive it with
//! [`gga_race::drive`] or a loop of your own.
//!
//! ```
//! use gga_offline::{OfflineTuner, Settings, Task};
//! use gga_race::{Goal, Job, Limits, Objective, Outcome, Simulation, Usage, drive};
//! use gga_space::{Definition, Domain, Parameter, Space};
//!
//! let parameters = vec![Parameter::new("x", Domain::real(-10.0, 10.0))];
//! let space = Space::new(Definition { parameters, ..Definition::default() })?;
//! let task = Task::new(space, Objective { goal: Goal::Minimize, cutoff: 1.0 });
//! let limits = Limits::runs(300);
//! let mut tuner = OfflineTuner::new(task, Settings::new(limits));
//! let square = |job: &Job| Outcome::valued((job.configuration.gene(0).unwrap() - 3.0).powi(2), 0.0);
//! drive(&mut tuner, &mut Simulation::new(1, 1.0, square), limits, Usage::default(), &mut ())?;
//! assert!((tuner.best().gene(0).unwrap() - 3.0).abs() < 0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod ablation;
mod cases;
mod contest;
mod final_race;
mod guided;
mod history;
mod paper;
mod random;
mod schedule;
mod stage;
mod task;
mod tuner;
mod validation;

pub use cases::Holdout;
pub use gga_genetic::Breeding;
pub use gga_race::Phase;
pub use paper::PaperSettings;
pub use task::{Settings, Strategy, Task};
pub use tuner::{OfflineTuner, Standing};
