//! `--passthrough`: an answer in the form in which the solver itself would have given it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gga::online::{Answer, AnswerStatus, Client};

use crate::terminal;

/// As `timeout` has it.
const TIMED_OUT: u8 = 124;

pub struct StandIn {
    interruption: Arc<AtomicBool>,
    pub exit_code: u8,
}

impl StandIn {
    pub fn new(interruption: Arc<AtomicBool>) -> Self {
        Self { interruption, exit_code: terminal::INTERRUPTED }
    }
}

impl Client for StandIn {
    fn deliver(&mut self, answer: &Answer) -> io::Result<()> {
        self.exit_code = match (answer.status, answer.exit_code) {
            (AnswerStatus::TimedOut, _) => TIMED_OUT,
            (AnswerStatus::Missing, _) => terminal::BAD_INPUT,
            (_, Some(code)) => code as u8,
            (AnswerStatus::Failed, None) => 1,
            (AnswerStatus::Solved | AnswerStatus::BestAtCutoff, None) => 0,
        };
        // The files of a run that did not win may be half written.
        if let Some(files) = answer.files.as_ref().filter(|_| answer.configuration.is_some()) {
            copy_contents(files, Path::new("."))?;
        }
        pass_on(answer.output.as_deref(), io::stdout())?;
        pass_on(answer.errors.as_deref(), io::stderr())?;
        if let Some(cause) = answer.detail.as_ref().and_then(|detail| detail.lines().next()) {
            tracing::error!("{}: {cause}", answer.instance);
        }
        Ok(())
    }

    fn has_given_up(&self) -> bool {
        self.interruption.load(Ordering::Relaxed)
    }
}

/// A reader that has seen enough, like `head` or `grep -q`, is no error.
fn pass_on(file: Option<&Path>, mut stream: impl Write) -> io::Result<()> {
    let Some(file) = file else { return Ok(()) };
    match io::copy(&mut File::open(file)?, &mut stream).and_then(|_| stream.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        copied => copied,
    }
}

fn copy_contents(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (kind, place) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() {
            copy_contents(&entry.path(), &place)?;
        } else if kind.is_file() {
            fs::copy(entry.path(), place)?;
        }
    }
    Ok(())
}
