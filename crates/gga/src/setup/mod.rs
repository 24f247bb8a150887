//! Drafting a scenario, and trying one before its budget is spent.

mod check;
mod init;
mod runner;

use std::io;
use std::path::PathBuf;

pub use check::{CheckOptions, Finding, Level, check};
use gga_process::RacerError;
pub use init::{Drafted, InitOptions, init};

/// The JSON Schema of scenario files, for editors.
pub const SCHEMA: &str = include_str!("scenario.schema.json");

/// Why a scenario could not be drafted or tried.
#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    /// A draft never replaces a file.
    #[error("{} exists already; remove it, or name another file with --out", .0.display())]
    Exists(PathBuf),
    /// The solver's command cannot be used, for this reason.
    #[error("{0}")]
    Command(String),
    /// The draft could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Solvers could not be run.
    #[error(transparent)]
    Racer(#[from] RacerError),
    /// The system refused something.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl SetupError {
    /// Whether the user's files or options are at fault.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Write { cause, .. } => cause.kind() == io::ErrorKind::NotFound,
            other => matches!(other, Self::Exists(_) | Self::Command(_)),
        }
    }
}
