use std::io;
use std::path::{Path, PathBuf};

use gga_race::{DriveError, ExecutorError};
use gga_scenario::ScenarioError;

/// Why a command could not be carried out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input file is wrong.
    #[error(transparent)]
    Scenario(#[from] ScenarioError),
    /// Nothing says when to stop.
    #[error(
        "there is no budget; add `budget: {{time: 10m}}` to the scenario, or give --time, --budget or --runs"
    )]
    NoBudget,
    /// The solver's program cannot be run.
    #[error("cannot run `{program}` from {}: {advice}", directory.display())]
    NoProgram {
        /// As the command names it.
        program: String,
        /// Where the solver runs.
        directory: PathBuf,
        /// The cause and the likely fix.
        advice: &'static str,
    },
    /// The output folder belongs to a different tuning.
    #[error(
        "{} holds a tuning that differs from this one in its {changes}. Its runs would not be \
         comparable, so give a new folder with --out; add --warm-start {} to learn from them",
        folder.display(),
        folder.display()
    )]
    Changed {
        /// The output folder.
        folder: PathBuf,
        /// What differs.
        changes: String,
    },
    /// A folder has nothing to learn from.
    #[error("cannot start from {}: {cause}", folder.display())]
    WarmStart {
        /// The folder.
        folder: PathBuf,
        /// Why not.
        cause: &'static str,
    },
    /// A tuning cannot be validated or explained as was asked.
    #[error("cannot use the tuning in {}: {cause}", folder.display())]
    Evidence {
        /// Its folder.
        folder: PathBuf,
        /// Why not, and what to do.
        cause: String,
    },
    /// Another process has the output folder.
    #[error("another gga is working in {}; wait for it, or give a new folder with --out", .0.display())]
    Locked(PathBuf),
    /// The output folder was taken over while this process stood still, or has been removed.
    #[error("{} has been taken over by another gga, or removed; this one stops", .0.display())]
    Displaced(PathBuf),
    /// A journal has a bad line before its last.
    #[error("{}:{line}: {cause}", path.display())]
    Journal {
        /// The journal.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
    /// No run has succeeded. The text says what happened instead, and what to change.
    #[error("{0}")]
    NothingSolved(String),
    /// A file could not be read or written.
    #[error("{}: {cause}{}", path.display(), advice_on(cause))]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Solvers could not be run.
    #[error(transparent)]
    Executor(ExecutorError),
}

impl Error {
    /// Whether the user's files or options are at fault.
    pub fn is_bad_input(&self) -> bool {
        matches!(
            self,
            Self::Scenario(_)
                | Self::NoBudget
                | Self::Evidence { .. }
                | Self::WarmStart { .. }
                | Self::NoProgram { .. }
                | Self::Changed { .. }
        )
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.into(), cause }
    }
}

fn advice_on(cause: &io::Error) -> &'static str {
    use io::ErrorKind::{AlreadyExists, FileTooLarge, NotADirectory, QuotaExceeded, StorageFull};
    match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => {
            "; make room, and the same command goes on from here"
        }
        AlreadyExists | NotADirectory => "; a folder is needed here",
        _ => "",
    }
}

impl From<DriveError<Error>> for Error {
    fn from(error: DriveError<Error>) -> Self {
        match error {
            DriveError::Executor(error) => Self::Executor(error),
            DriveError::Observer(error) => error,
        }
    }
}
