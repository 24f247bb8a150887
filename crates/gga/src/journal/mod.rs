//! The journal: JSON lines that are only ever appended to, and the one durable record of a tuning.

mod checkpoints;
mod header;
mod reader;
mod records;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use gga_race::{Checkpoint, Run, Usage};
use gga_space::Configuration;

use crate::{Error, Explained};
pub(crate) use header::{Header, ParameterRecord};
pub(crate) use reader::{Contents, Reader};
pub(crate) use records::ResultRecord;
use records::{Correction, Record, RunRecord};

pub(crate) const FILE_NAME: &str = "journal.jsonl";

/// A written line survives the death of the tuner. Surviving a power cut takes a sync, which can
/// cost more than a short run, so runs that end within this time of the last one go without.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    /// Those of this sitting. Indexing all earlier ones would cost more than a second listing.
    numbers: HashMap<Configuration, usize>,
    next_number: usize,
    /// The checkpoint that a run without `finalists` refers to.
    checkpoint: Option<Arc<Checkpoint>>,
    synced: Instant,
}

impl Journal {
    /// Opens a journal to go on after `contents`, or starts one with this header.
    pub fn open(path: &Path, header: &Header, contents: &Contents) -> Result<Self, Error> {
        let opened = File::options().create(true).read(true).append(true).open(path);
        let without_torn_line =
            |file: File| file.set_len(contents.length).and_then(|()| end_last_line(file));
        let mut journal = Self {
            path: path.into(),
            file: opened.and_then(without_torn_line).map_err(Error::file(path))?,
            numbers: HashMap::new(),
            next_number: contents.configurations,
            checkpoint: None,
            synced: Instant::now(),
        };
        if contents.length == 0 {
            journal.append(&[Record::Header(header.clone().into())], true)?;
        }
        Ok(journal)
    }

    pub fn add_run(&mut self, run: &Run, usage: &Usage) -> Result<(), Error> {
        let mut records = Vec::new();
        let mut get_number = |configuration: &Configuration| {
            *self.numbers.entry(configuration.clone()).or_insert_with(|| {
                records.push(Record::configuration(configuration));
                self.next_number += 1;
                self.next_number - 1
            })
        };
        let mut record = RunRecord::new(run, get_number(&run.job.configuration), usage);
        if let Some(checkpoint) = &run.job.checkpoint
            && self.checkpoint.replace(checkpoint.clone()).as_ref() != Some(checkpoint)
        {
            record.revision = Some(checkpoint.revision);
            record.finalists = checkpoint.finalists.iter().map(get_number).collect();
        }
        records.push(Record::Run(record));
        self.append(&records, self.synced.elapsed() >= SYNC_INTERVAL)
    }

    /// Says that the run of this number has turned out wrong.
    pub fn add_correction(&mut self, number: usize, run: &Run) -> Result<(), Error> {
        let correction = Correction { run: number, detail: run.outcome.detail.clone() };
        self.append(&[Record::Correction(correction)], false)
    }

    pub fn add_ablation(&mut self, explained: Explained) -> Result<(), Error> {
        self.append(&[Record::Ablation(explained.into())], true)
    }

    pub fn add_result(&mut self, result: ResultRecord) -> Result<(), Error> {
        self.append(&[Record::Result(result.into())], true)
    }

    fn append(&mut self, records: &[Record], sync: bool) -> Result<(), Error> {
        let mut write = || {
            let mut lines = Vec::new();
            for record in records {
                serde_json::to_writer(&mut lines, record)?;
                lines.push(b'\n');
            }
            self.file.write_all(&lines)?;
            if sync {
                self.file.sync_data()?;
                self.synced = Instant::now();
            }
            Ok(())
        };
        write().map_err(Error::file(&self.path))
    }
}

/// A line that a crash has left without its line break must not spoil the next one.
pub(crate) fn end_last_line(mut file: File) -> io::Result<File> {
    let mut last = *b"\n";
    file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
    if last != *b"\n" {
        file.write_all(b"\n")?;
    }
    Ok(file)
}
