//! Runs solvers as processes: timed by the CPU of their whole tree, capped, and leaving nothing.
//!
//! The host program never spawns a solver. A [`Racer`] starts one small supervisor process for each
//! slot, and each supervisor runs one solver at a time. So the host needs no signal handler, and
//! its solvers die even when it is killed. A [`Target`] turns jobs into command lines and output
//! into outcomes, and [`ProcessExecutor`] joins the two for the tuning loop.
//!
//! With a [`Cluster`], the supervisors run on its nodes, and nothing else changes for the host.
//!
//! A program that is its own [`Supervisor`] calls [`supervise_if_asked`] first thing in `main`.

mod cluster;
mod executor;
mod pool;
mod protocol;
mod racer;
mod supervisor;
mod target;

pub use cluster::{AllocationError, Cluster, Node};
pub use executor::ProcessExecutor;
pub use protocol::{Bounds, Clock, Ending, Exit, Invocation};
pub use racer::{Racer, RacerError, Supervisor};
pub use supervisor::supervise_if_asked;
pub use target::{
    AnswerSource, Answering, Call, Checker, CommandLine, Flag, Instance, ParameterFile,
    Placeholder, Protocol, Reading, Target, TemplateError, Wrapper, literally, shell_line,
};
