//! `gga online`, end to end.

mod answers;
mod files;
mod fixture;
mod sittings;
#[path = "../support/mod.rs"]
mod support;
