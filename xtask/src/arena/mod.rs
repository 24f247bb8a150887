//! The arena: simulated solvers that answer at once and score the same on every machine.
//!
//! Log runtime = instance hardness + a penalty for each parameter + noise. A few parameters matter
//! and most do not; many defaults are right already; optima shift with other parameters and with
//! the instance; some pairs of values crash. The recorded peers ran on exactly these numbers.

mod family;
mod knob;
mod landscape;
mod noise;
pub mod peers;
#[cfg(test)]
mod tests;

pub use family::{FAMILIES, Family};
pub use landscape::{Instance, Landscape};

pub const CUTOFF: f64 = 100.0;
pub const TRAINING_INSTANCES: usize = 200;
pub const STREAM_LENGTH: u64 = 2000;
