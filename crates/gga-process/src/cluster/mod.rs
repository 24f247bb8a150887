//! Runs processes on several machines, through one long-lived worker on each.
//!
//! A launcher such as `srun` starts the worker and carries its stdin and stdout, so no port is
//! opened. The worker has a supervisor for each slot, which keeps timing and caps on the node.

mod allocation;
mod dispatcher;
mod fleet;
mod link;
mod needs;
mod pace;
mod remote;

mod wire;
mod worker;

use std::num::NonZero;
use std::time::Duration;

pub use allocation::AllocationError;
pub(crate) use needs::Purpose;
pub(crate) use remote::Remote;
pub(crate) use worker::{is_worker, work};

/// In a launcher's words, this stands for the node's name.
const NODE: &str = "{node}";
const USUAL_PATIENCE: Duration = Duration::from_secs(60);

/// Machines that see the supervisor's program, the solver and its files under the same paths.
#[derive(Debug, Clone, PartialEq)]
pub struct Cluster {
    /// The machines.
    pub nodes: Vec<Node>,
    /// The words in front of a command that make it run on the node `{node}`.
    pub launcher: Vec<String>,
    /// A worker that is silent for this long is lost. One that hears nothing for half of it kills
    /// its solvers, so they are gone before their runs are made again.
    pub patience: Duration,
}

/// One machine of a [`Cluster`].
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// As the launcher knows it.
    pub name: String,
    /// How many of its processors may be used.
    pub cores: NonZero<usize>,
}

impl Cluster {
    /// A cluster with a minute's patience. Without a launcher, the workers run on this machine.
    pub fn new(nodes: Vec<Node>, launcher: Vec<String>) -> Self {
        Self { nodes, launcher, patience: USUAL_PATIENCE }
    }

    /// The cores of all nodes.
    pub fn cores(&self) -> usize {
        self.nodes.iter().map(|node| node.cores.get()).sum()
    }
}
