//! The operators of the gender-based genetic algorithm (Ansótegui, Sellmann and Tierney, CP 2009).
//!
//! Only the competitive half of a [`Population`] is ever evaluated. Its winners mate with the
//! other half, which is a store of variety. Nothing here runs a solver or judges a genome.

mod breeding;
mod evolution;
mod population;

pub use breeding::Breeding;
pub use evolution::Evolution;
pub use population::{Individual, Population};
