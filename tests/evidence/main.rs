//! Verdicts, wrong answers, crashes, `gga validate` and `gga explain`, end to end.

mod answers;
mod commands;
mod crashes;
mod fixture;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;
