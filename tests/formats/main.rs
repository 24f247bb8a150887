//! Scenario and parameter files of every format, and the wrappers that they name.

mod arena;
mod common;
mod corpus;
mod fuzz;
mod importing;
mod peers;
#[path = "../support/mod.rs"]
mod support;
mod wrappers;
mod yaml;
