//! `gga report`, end to end.

#[path = "../support/mod.rs"]
mod support;

/// The benchmarks' simulated solvers.
#[path = "../../xtask/src/arena"]
#[allow(dead_code, reason = "the benchmarks use the rest")]
mod arena {
    mod family;
    mod knob;
    mod landscape;
    mod noise;

    pub use family::{FAMILIES, Family};
    pub use landscape::{Instance, Landscape};

    pub const CUTOFF: f64 = 100.0;
    const TRAINING_INSTANCES: usize = 200;
    const STREAM_LENGTH: u64 = 2000;
}

mod browser;
mod fixture;
mod importance;
mod pages;
mod streams;
