use std::io;
use std::path::PathBuf;

use gga_process::RacerError;

/// Why a stream cannot be served.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A cause that an offline tuning could have too.
    #[error(transparent)]
    Common(#[from] crate::Error),
    /// The solver would never see the instances.
    #[error("{}: the command has no `{{instance}}`; add it there", .0.display())]
    NoInstance(PathBuf),
    /// The output folder belongs to a different stream.
    #[error(
        "{} holds a stream that differs from this one in its {changes}; give a new folder with --out",
        folder.display()
    )]
    Changed {
        /// The output folder.
        folder: PathBuf,
        /// What differs.
        changes: String,
    },
    /// The saved state cannot be used.
    #[error("{}: {cause}; remove the file to start afresh", path.display())]
    State {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The client did not take an answer.
    #[error(
        "cannot deliver the answer to {instance}: {cause}{}",
        kept.as_ref().map_or(String::new(), |kept| format!("; it is kept in {}", kept.display()))
    )]
    Undelivered {
        /// The instance.
        instance: String,
        /// Where its output stays until the user removes it.
        kept: Option<PathBuf>,
        /// What the client said.
        cause: io::Error,
    },
    /// Solvers could not be run.
    #[error(transparent)]
    Racer(#[from] RacerError),
}

impl Error {
    /// Whether the user's files or options are at fault.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Common(error) => error.is_bad_input(),
            Self::NoInstance(_) | Self::Changed { .. } | Self::State { .. } => true,
            Self::Undelivered { .. } | Self::Racer(_) => false,
        }
    }
}
