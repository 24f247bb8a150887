//! Runs processes side by side, on this machine or on a cluster.

use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;

use gga_race::JobId;

use crate::cluster::{self, Purpose, Remote};
use crate::pool::Pool;
use crate::protocol::{MARKER, VERSION};
use crate::{Cluster, Exit, Invocation, Target};

/// Stands for any higher cap, as JSON has no infinity.
const HIGHEST_CAP: f64 = 1e12;

/// A program whose `main` starts with [`supervise_if_asked`](crate::supervise_if_asked), and where
/// it runs.
#[derive(Debug, Clone)]
pub struct Supervisor {
    program: PathBuf,
    cluster: Option<Cluster>,
}

impl Supervisor {
    /// The running program.
    pub fn this_program() -> io::Result<Self> {
        std::env::current_exe().map(Self::at)
    }

    /// Another program, such as an installed `gga` of the same version.
    pub fn at(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), cluster: None }
    }

    /// The same program on the nodes of a cluster, or with `None` on this machine.
    pub fn on(self, cluster: Option<Cluster>) -> Self {
        Self { cluster, ..self }
    }

    /// Where it runs, unless on this machine.
    pub fn cluster(&self) -> Option<&Cluster> {
        self.cluster.as_ref()
    }

    /// How many processors there are where it runs.
    pub fn cores(&self) -> NonZero<usize> {
        let cores = match &self.cluster {
            Some(cluster) => NonZero::new(cluster.cores()),
            None => std::thread::available_parallelism().ok(),
        };
        cores.unwrap_or(NonZero::<usize>::MIN)
    }
}

/// Why processes cannot be run.
#[derive(Debug, thiserror::Error)]
pub enum RacerError {
    /// Without this check, the program would start itself without end.
    #[error("this program was started as a supervisor; call `supervise_if_asked` first in `main`")]
    MissingHook,
    /// The program is no supervisor, or one of another version.
    #[error("{} did not answer as a supervisor of version {VERSION}", .0.display())]
    NoGreeting(PathBuf),
    /// The supervisor could not be started.
    #[error("cannot start the supervisor {}: {}", .0.display(), .1)]
    Spawn(PathBuf, io::Error),
    /// More runs were launched than there are slots.
    #[error("every slot is busy")]
    Full,
    /// The solver could not be started.
    #[error("{0}")]
    NotStarted(String),
    /// A node is not set up for the solver, or no node is left. The text names it.
    #[error("{0}")]
    Cluster(String),
    /// The system refused something.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Runs processes side by side. When it is dropped, or its program dies, they are killed.
///
/// On a cluster, the runs of a node that is lost are made again on another, unseen by the caller.
pub struct Racer(Place);

enum Place {
    Here(Pool),
    Cluster(Remote),
}

impl Racer {
    /// A racer that runs up to `slots` processes at a time.
    pub fn new(supervisor: Supervisor, slots: usize) -> Self {
        Self::with(supervisor, slots, Purpose::default())
    }

    /// The same for the runs of a target. A cluster then makes sure that the solver works on each
    /// node, and that each sees the folder `shared`.
    pub fn for_target(
        supervisor: Supervisor,
        slots: usize,
        target: Arc<Target>,
        shared: Option<PathBuf>,
    ) -> Self {
        Self::with(supervisor, slots, Purpose { target: Some(target), shared })
    }

    fn with(Supervisor { program, cluster }: Supervisor, slots: usize, purpose: Purpose) -> Self {
        Self(match cluster {
            Some(cluster) => Place::Cluster(Remote::new(cluster, program, slots, purpose)),
            None => Place::Here(Pool::new(program, slots)),
        })
    }

    /// How many processes can run at a time. On a cluster, [`Self::ready`] and [`Self::next`] may
    /// change this, as nodes go and come; launches beyond it, up to the first number, wait.
    pub fn slots(&self) -> usize {
        match &self.0 {
            Place::Here(pool) => pool.slots(),
            Place::Cluster(remote) => remote.slots(),
        }
    }

    /// Starts a cluster's workers and checks its nodes, which the first launch does otherwise.
    pub async fn ready(&mut self) -> Result<(), RacerError> {
        require_hook()?;
        match &mut self.0 {
            Place::Here(_) => Ok(()),
            Place::Cluster(remote) => remote.ready().await,
        }
    }

    /// Starts a process in a free slot. [`Self::next`] returns its end under this id.
    pub async fn launch(&mut self, id: JobId, invocation: Invocation) -> Result<(), RacerError> {
        require_hook()?;
        let invocation = Invocation { cap: invocation.cap.min(HIGHEST_CAP), ..invocation };
        match &mut self.0 {
            Place::Here(pool) => pool.launch(id, invocation).await,
            Place::Cluster(remote) => remote.launch(id, invocation).await,
        }
    }

    /// Lowers the cap of a process, unless it has ended. A cap of 0 cancels it.
    pub async fn lower_cap(&mut self, id: JobId, cap: f64) {
        let cap = cap.min(HIGHEST_CAP);
        match &mut self.0 {
            Place::Here(pool) => pool.lower_cap(id, cap).await,
            Place::Cluster(remote) => remote.lower_cap(id, cap),
        }
    }

    /// The next process to end, or `None` if none is running. Safe to cancel.
    pub async fn next(&mut self) -> Option<(JobId, Exit)> {
        match &mut self.0 {
            Place::Here(pool) => pool.next().await,
            Place::Cluster(remote) => remote.next().await,
        }
    }

    /// Kills whatever still runs, and returns when it is gone.
    pub async fn shut_down(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Place::Here(pool) => pool.shut_down().await?,
            Place::Cluster(remote) => remote.shut_down().await,
        }
        Ok(())
    }
}

fn require_hook() -> Result<(), RacerError> {
    match std::env::var_os(MARKER).is_some() || cluster::is_worker() {
        true => Err(RacerError::MissingHook),
        false => Ok(()),
    }
}
