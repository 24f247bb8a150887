//! `stream.jsonl`: the history of the stream, for reports. It is only ever appended to.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use gga_online::Contest;
use gga_race::Status;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Answer, AnswerStatus};
use crate::Error;
use crate::journal::end_last_line;

const FILE_NAME: &str = "stream.jsonl";
pub(super) const VERSION: u32 = 1;

type Values = Map<String, Value>;

/// The stored format: see docs/stream.md before changing it.
#[derive(Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "kebab-case")]
pub(crate) enum Record {
    /// Opens each sitting.
    Start { version: u32, strategy: String, racers: usize, cutoff: f64, floor: Option<Values> },
    Instance {
        number: u64,
        instance: String,
        status: AnswerStatus,
        seconds: f64,
        #[serde(default)]
        wall_seconds: f64,
        value: Option<f64>,
        configuration: Option<Values>,
        seed: Option<u64>,
        racers: Vec<RacerRecord>,
    },
    /// From the instance after this number on, it is the tuner's choice.
    Champion { after: u64, configuration: Values },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RacerRecord {
    pub role: String,
    pub result: String,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    record: Record,
    /// Seconds since 1970.
    at: u64,
}

impl Record {
    pub(super) fn instance(answer: &Answer, contest: Option<&Contest>) -> Self {
        let winner = contest.and_then(Contest::winner);
        let racer = |(position, entry): (usize, &gga_online::Entry)| RacerRecord {
            role: entry.role.name().into(),
            result: match entry.outcome.as_ref().map(|outcome| outcome.status) {
                _ if winner == Some(position) => "won",
                None | Some(Status::Solved | Status::Capped) => "lost",
                Some(Status::TimedOut) => "timed-out",
                Some(Status::OutOfMemory) => "out-of-memory",
                Some(Status::Crashed) => "crashed",
                Some(Status::Wrong) => "wrong",
            }
            .into(),
        };
        Self::Instance {
            number: answer.number,
            instance: answer.instance.clone(),
            status: answer.status,
            seconds: answer.seconds,
            wall_seconds: answer.wall_seconds,
            value: answer.value,
            configuration: answer.configuration.clone(),
            seed: answer.seed,
            racers: contest.into_iter().flat_map(Contest::entries).enumerate().map(racer).collect(),
        }
    }
}

pub(super) struct Log {
    path: PathBuf,
    file: File,
}

impl Log {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(FILE_NAME);
        let file = File::options().read(true).append(true).create(true).open(&path);
        Ok(Self { file: file.and_then(end_last_line).map_err(Error::file(&path))?, path })
    }

    pub fn add(&mut self, record: Record) -> Result<(), Error> {
        let at = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let line = serde_json::to_string(&Line { record, at }).map_err(io::Error::from);
        line.and_then(|line| self.file.write_all((line + "\n").as_bytes()))
            .map_err(Error::file(&self.path))
    }
}

/// Hands over each record of the log in a folder, and says whether there is one.
pub(crate) fn read(folder: &Path, mut take: impl FnMut(Record)) -> Result<bool, Error> {
    let path = folder.join(FILE_NAME);
    let file = match File::open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        opened => BufReader::new(opened.map_err(Error::file(&path))?),
    };
    for (text, line) in file.split(b'\n').zip(1..) {
        let cause = match serde_json::from_slice(&text.map_err(Error::file(&path))?) {
            Ok(Record::Start { version, .. }) if version > VERSION => {
                format!("it has format {version}, and needs a newer gga")
            }
            Err(error) if error.is_data() => format!("this is no record of a stream ({error})"),
            // A power cut may have torn a line anywhere.
            record => {
                record.into_iter().for_each(&mut take);
                continue;
            }
        };
        return Err(Error::Journal { path, line, cause });
    }
    Ok(true)
}
