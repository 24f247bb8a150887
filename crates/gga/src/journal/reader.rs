//! Reads a journal, finished or not.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gga_race::{Checkpoint, Run, Status, Usage};
use gga_space::{Configuration, Space};

use super::records::{Correction, PhaseRecord, Record, ResultRecord, VERSION};
use super::{Header, SYNC_INTERVAL};
use crate::{Error, Explained};

/// A journal whose header has been read.
pub(crate) struct Reader {
    pub header: Header,
    lines: Lines,
}

/// What a journal holds besides its header.
#[derive(Default)]
pub(crate) struct Contents {
    /// How many are listed.
    pub configurations: usize,
    pub runs: Vec<Run>,
    pub usage: Usage,
    /// The result, unless runs have followed it.
    pub result: Option<ResultRecord>,
    /// What `gga explain` last found, unless runs have followed it.
    pub ablation: Option<Explained>,
    /// The bytes up to the end of the last whole record.
    pub length: u64,
}

impl Reader {
    /// `None` if there is no journal, or not even a whole first line.
    pub fn open(path: &Path) -> Result<Option<Self>, Error> {
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => BufReader::new(opened.map_err(Error::file(path))?),
        };
        let mut lines =
            Lines { path: path.into(), file, line: Vec::new(), number: 0, length: 0, latest: 0.0 };
        let first = lines.next();
        let version = match &first {
            Ok(Some(Record::Header(header))) => Some(header.version.into()),
            _ => (serde_json::from_slice(&lines.line).ok())
                .and_then(|any: serde_json::Value| any["header"]["version"].as_u64()),
        };
        if let Some(version) = version.filter(|&version| version > VERSION.into()) {
            return Err(lines.error(format!("it has format {version}, and needs a newer gga")));
        }
        match first? {
            Some(Record::Header(header)) => Ok(Some(Self { header: *header, lines })),
            Some(_) => Err(lines.error("a journal starts with its header")),
            None => Ok(None),
        }
    }

    /// Reads the rest, as runs in the space that it was written for.
    pub fn contents_in(self, space: &Space) -> Result<Contents, Error> {
        self.contents(|genes| space.with_genes(genes.iter().copied()))
    }

    /// Reads the rest. `revive` makes a configuration of stored genes, or leaves out its runs.
    pub fn contents(
        mut self,
        mut revive: impl FnMut(&[Option<f64>]) -> Option<Configuration>,
    ) -> Result<Contents, Error> {
        let mut contents = Contents::default();
        // By number; `None` for one that the reader has no use for.
        let mut configurations: Vec<Option<Configuration>> = Vec::new();
        let mut latest_checkpoint = None;
        // For each run of the journal, its place among those that are kept.
        let mut places = Vec::new();
        while let Some(record) = self.lines.next()? {
            match record {
                Record::Configuration(genes) if genes.len() == self.header.parameters.len() => {
                    let genes: Vec<_> = genes.into_iter().map(|gene| gene?.as_f64()).collect();
                    configurations.push(revive(&genes));
                }
                Record::Run(run)
                    if run
                        .finalists
                        .iter()
                        .chain([&run.configuration])
                        .all(|&number| number < configurations.len())
                        && run.instance < self.header.instances.len().max(1) =>
                {
                    contents.usage.runs += 1;
                    contents.usage.solver_seconds += run.seconds;
                    contents.usage.wall_seconds = run.at;
                    (contents.result, contents.ablation) = (None, None);
                    let configuration = configurations[run.configuration].clone();
                    places.push(configuration.is_some().then_some(contents.runs.len()));
                    if let (Some(PhaseRecord(phase)), Some(revision)) = (run.phase, run.revision) {
                        let finalists =
                            run.finalists.iter().filter_map(|&it| configurations[it].clone());
                        latest_checkpoint = Some(Arc::new(Checkpoint {
                            revision,
                            phase,
                            finalists: finalists.collect(),
                        }));
                    }
                    let checkpoint = run.phase.and(latest_checkpoint.clone());
                    contents.runs.extend(configuration.map(|it| run.into_run(it, checkpoint)));
                }
                Record::Correction(Correction { run, detail }) if run < places.len() => {
                    if let Some(place) = places[run] {
                        let outcome = &mut contents.runs[place].outcome;
                        (outcome.status, outcome.detail) = (Status::Wrong, detail);
                    }
                }
                Record::Ablation(explained) => contents.ablation = Some(*explained),
                Record::Result(result) => contents.result = Some(*result),
                _ => return Err(self.lines.error("this record does not fit the ones before it")),
            }
        }
        Ok(Contents { length: self.lines.length, configurations: configurations.len(), ..contents })
    }
}

struct Lines {
    path: PathBuf,
    file: BufReader<File>,
    line: Vec<u8>,
    number: usize,
    length: u64,
    /// When the last run that was read ended.
    latest: f64,
}

impl Lines {
    /// A torn end is passed over.
    fn next(&mut self) -> Result<Option<Record>, Error> {
        let mut length = 0;
        self.line.clear();
        // An editor may have left blank lines.
        while self.line.trim_ascii().is_empty() {
            self.line.clear();
            self.number += 1;
            match self.file.read_until(b'\n', &mut self.line).map_err(Error::file(&self.path))? {
                0 => return Ok(None),
                read => length += read,
            }
        }
        match serde_json::from_slice(&self.line) {
            Ok(record) => {
                self.length += length as u64;
                if let Record::Run(run) = &record {
                    self.latest = run.at;
                }
                Ok(Some(record))
            }
            Err(error) => match self.is_torn_end().map_err(Error::file(&self.path))? {
                true => Ok(None),
                false => Err(self.error(format!(
                    "this line is damaged ({error}); mend it, or give a new folder with --out"
                ))),
            },
        }
    }

    /// Whether a crash or a full disk explains a line that is no record. After a power cut, zeroes
    /// may also stand in the midst of what had not been synced.
    fn is_torn_end(&mut self) -> io::Result<bool> {
        if self.is_foreign() || !self.line.contains(&0) {
            return Ok(!self.is_foreign() && self.file.fill_buf()?.is_empty());
        }
        for line in self.file.by_ref().split(b'\n') {
            match serde_json::from_slice(&line?) {
                Ok(Record::Run(run))
                    if run.at <= self.latest + 2.0 * SYNC_INTERVAL.as_secs_f64() => {}
                Ok(Record::Configuration(_) | Record::Correction(_)) | Err(_) => {}
                Ok(_) => return Ok(false),
            }
        }
        Ok(true)
    }

    /// A first line that does not even begin like a header is somebody else's. And one that holds
    /// several records was not torn: it has had its line breaks changed.
    fn is_foreign(&self) -> bool {
        let is_header = self.line.iter().zip(br#"{"header":"#).all(|(a, b)| a == b || *a == 0);
        (self.length == 0 && !is_header) || self.line.array_windows().any(|pair| pair == b"\r{")
    }

    fn error(&self, cause: impl Into<String>) -> Error {
        Error::Journal { path: self.path.clone(), line: self.number, cause: cause.into() }
    }
}
