//! A solver and instances to try gga on: the SAPS local search for SAT, graph colouring formulas,
//! and combinatorial auctions. Everything is reproducible from a seed.

pub mod auction;
mod cnf;
pub mod colouring;
pub mod saps;

pub use cnf::{Cnf, CnfError};
