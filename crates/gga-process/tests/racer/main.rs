//! The racer, on real processes.
#![cfg(target_os = "linux")]

mod killing;
mod limits;
mod output;
mod starting;
mod support;
mod timing;
