//! The supervisor's descendants where there is no `/proc` and no subreaper, as on macOS.
//!
//! Only the solver's process group can be killed. Its CPU time is not visible while it runs, so
//! the time that passes stands in for it, and memory is not limited.

use std::io;

use nix::unistd::Pid;

pub(super) struct Sample {
    pub cpu_seconds: Option<f64>,
    pub out_of_memory: bool,
}

pub(super) fn become_supervisor() -> io::Result<()> {
    Ok(())
}

pub(super) fn die_with_parent() {}

pub(super) fn own_children() -> Vec<Pid> {
    Vec::new()
}

pub(super) fn sample(_memory_limit: Option<u64>) -> Sample {
    Sample { cpu_seconds: None, out_of_memory: false }
}
