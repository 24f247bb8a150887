//! Reports of a tuning, from its journal; or of an online tuning, from its log.
//!
//! They take no lock, and so can be made while the tuning runs.

mod journal;
mod stream;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use gga_race::Run;
use gga_report::{Stream, Tuning};

use crate::folder::Folder;
use crate::journal::Header;
use crate::{Error, Tuned};

/// A report says what it is within so many bytes.
const SIGNATURE_WITHIN: u64 = 256;

/// What an output folder holds.
#[derive(Debug, Clone)]
pub enum Subject {
    /// An offline tuning.
    Tuning(Box<Tuning>),
    /// An online tuning.
    Stream(Stream),
}

impl Subject {
    /// Reads the folder's journal, or else its online log. `None` if it has neither.
    pub fn read(folder: &Path) -> Result<Option<Self>, Error> {
        match journal::read(folder)? {
            Some(tuning) => Ok(Some(Self::Tuning(tuning.into()))),
            None => Ok(stream::read(folder)?.map(Self::Stream)),
        }
    }

    /// Writes `report.html` into a folder, whole or not at all, and returns its path. An earlier
    /// report is replaced. Any other file of that name stays, and the report gets a numbered name.
    pub fn save_page(&self, folder: &Path) -> Result<PathBuf, Error> {
        let page = match self {
            Self::Tuning(tuning) => tuning.page(),
            Self::Stream(stream) => stream.page(),
        };
        let mut path = folder.join("report.html");
        for number in 1.. {
            if path.symlink_metadata().is_err() || holds_a_report(&path) {
                break;
            }
            path = folder.join(format!("report.{number}.html"));
        }
        let draft = folder.join(format!(".report-{}", std::process::id()));
        if let Err(cause) = fs::write(&draft, page).and_then(|()| fs::rename(&draft, &path)) {
            // There may be no draft, and the first failure is the one to tell.
            let _ = fs::remove_file(&draft);
            return Err(Error::file(&path)(cause));
        }
        Ok(path)
    }

    /// Writes the runs as CSV; of an online tuning, the winning ones.
    pub fn write_csv(&self, to: impl Write) -> io::Result<()> {
        match self {
            Self::Tuning(tuning) => tuning.write_csv(to),
            Self::Stream(stream) => stream.write_csv(to),
        }
    }
}

/// Brings the report in a tuning's folder up to date with its journal.
pub(crate) fn refresh(folder: &Folder) {
    save_or_warn(folder, journal::read(folder.path()));
}

/// The same at the end of a sitting, which need not read again what it has written.
pub(crate) fn conclude(folder: &Folder, header: Header, runs: Vec<Run>, result: Option<Tuned>) {
    save_or_warn(folder, journal::tuning(folder.path(), header, runs, result).map(Some));
}

/// The result matters more than its report, which can be made again.
fn save_or_warn(folder: &Folder, tuning: Result<Option<Tuning>, Error>) {
    let save = |tuning: Tuning| Subject::Tuning(tuning.into()).save_page(folder.path());
    if let Err(error) = tuning.and_then(|tuning| tuning.map(save).transpose()) {
        tracing::warn!("the report was not written, which `gga report` can make up for: {error}");
    }
}

fn holds_a_report(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && File::open(path)
            .and_then(|file| file.take(SIGNATURE_WITHIN).read_to_end(&mut start))
            .is_ok()
        && gga_report::is_report(&String::from_utf8_lossy(&start))
}
