//! `gga tune`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod books;
mod budget;
mod cluster;
mod commands;
mod executors;
mod failures;
mod fixture;
mod messages;
mod on_slurm;
mod results;
mod resume;
mod solvers;
mod stopping;
