//! Replay: real solvers, simulated by models that were fitted to their measured runs.
//! docs/benchmarks.md describes the files of a model.

mod ensemble;
mod model;
mod parameters;
pub mod peers;

pub use model::ReplayModel;
