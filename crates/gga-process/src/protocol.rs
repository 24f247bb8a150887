//! The JSON lines between a racer and its supervisors.

use std::path::PathBuf;

use gga_race::JobId;
use serde::{Deserialize, Serialize};

/// Set in the environment of a supervisor, and of nothing else.
pub(crate) const MARKER: &str = "GGA_SUPERVISOR";
pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a cap measures.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Clock {
    /// CPU time of all the solver's processes and threads.
    #[default]
    Cpu,
    /// Time that passes.
    Wall,
}

/// The limits on a run besides its cap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// What the cap measures.
    pub clock: Clock,
    /// Seconds after which a run is taken to hang. Without it: two seconds, plus twice the cap,
    /// plus ten times the CPU time used, which a solver that merely shares its core never reaches.
    pub wall_limit: Option<f64>,
    /// Bytes of memory for all its processes together.
    pub memory_limit: Option<u64>,
    /// Seconds between SIGTERM and SIGKILL when a run reaches the cap that it started with.
    pub grace: Option<f64>,
}

/// A process to run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Invocation {
    /// The program and its arguments. No shell reads them.
    pub argv: Vec<String>,
    /// Where it runs; `None` is where the host runs.
    pub directory: Option<PathBuf>,
    /// Added to the host's environment.
    pub environment: Vec<(String, String)>,
    /// The full paths of a solver's folder and instance. On a cluster, those that exist on the
    /// host must exist on the node.
    pub inputs: Vec<PathBuf>,
    /// Files to write before the run and to remove after it.
    pub files: Vec<(PathBuf, String)>,
    /// Seconds after which it is stopped.
    pub cap: f64,
    /// Its other limits.
    pub bounds: Bounds,
    /// Regular expressions to look for in each line of stdout and stderr.
    pub patterns: Vec<String>,
    /// Files that get the whole of stdout and of stderr. Otherwise only their ends are kept.
    pub output_files: Option<[PathBuf; 2]>,
}

/// Why a process ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// By itself, with this exit code.
    Exited(i32),
    /// By this signal, which the supervisor did not send.
    Signalled(i32),
    /// It reached its cap, or was cancelled.
    Capped,
    /// It reached the wall limit.
    Hung,
    /// It passed the memory limit.
    OutOfMemory,
    /// It could not be started, for this reason.
    NotStarted(String),
    /// Its output could not be saved, for this reason.
    OutputLost(String),
    /// Its supervisor died.
    Lost,
}

/// What became of an [`Invocation`]. All of its processes are gone, unless it was lost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exit {
    /// Why it ended.
    pub ending: Ending,
    /// CPU time of all its processes.
    pub cpu_seconds: f64,
    /// From its start to its end.
    pub wall_seconds: f64,
    /// For each pattern, its last match: the first group if it has one.
    pub matches: Vec<Option<String>>,
    /// The end of stdout.
    pub stdout_tail: String,
    /// The end of stderr.
    pub stderr_tail: String,
}

impl Exit {
    pub(crate) fn without_a_run(ending: Ending) -> Self {
        Self {
            ending,
            cpu_seconds: 0.0,
            wall_seconds: 0.0,
            matches: Vec::new(),
            stdout_tail: String::new(),
            stderr_tail: String::new(),
        }
    }

    /// Its time on this clock.
    pub fn seconds(&self, clock: Clock) -> f64 {
        match clock {
            Clock::Cpu => self.cpu_seconds,
            Clock::Wall => self.wall_seconds,
        }
    }
}

/// Messages about a run carry its id, because a new cap can cross the run's end on the way.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    Run(JobId, Box<Invocation>),
    LowerCap(JobId, f64),
    Quit,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Reply {
    Hello(String),
    Done(JobId, Exit),
}

pub(crate) fn to_line(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
