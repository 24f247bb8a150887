//! An online tuning's log becomes a [`Stream`].

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use gga_report::{Answered, Racer, Reign, Stream, Values};
use serde_json::{Map, Value};

use crate::Error;
use crate::online::log::{self, RacerRecord, Record};
use crate::tuned::spelling;

pub(super) fn read(folder: &Path) -> Result<Option<Stream>, Error> {
    let (mut stream, mut words) = (Stream::default(), Words::default());
    if !log::read(folder, |record| add(&mut stream, record, &mut words))? {
        return Ok(None);
    }
    let in_full = folder.canonicalize().map_err(Error::file(folder))?;
    let name = in_full.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(Some(Stream { name, ..stream }))
}

fn add(stream: &mut Stream, record: Record, words: &mut Words) {
    match record {
        Record::Start { strategy, racers, cutoff, floor, .. } => {
            stream.floor = floor.map(|floor| words.values(&floor));
            stream.setup = vec![
                ("Strategy", strategy),
                ("Racers", racers.to_string()),
                ("Cutoff", format!("{cutoff} s")),
            ];
        }
        Record::Instance {
            number,
            instance,
            status,
            seconds,
            value,
            configuration,
            seed,
            racers,
            ..
        } => {
            // After a kill, numbers come again, though each line is an instance of its own.
            let next = stream.answers.last().map_or(0, |last| last.number.saturating_add(1));
            stream.answers.push(Answered {
                number: number.max(next),
                status: words.share(&spelling(&serde_json::json!(status))),
                winner: configuration.map(|winner| words.values(&winner)),
                racers: racers.iter().map(|racer| words.racer(racer)).collect(),
                instance,
                seconds,
                value,
                seed,
            });
        }
        Record::Champion { after, configuration } => {
            let after = stream.answers.last().map_or(after, |last| last.number);
            let configuration = words.values(&configuration);
            // Each sitting names its champion anew.
            if stream.reigns.last().is_none_or(|reign| reign.configuration != configuration) {
                stream.reigns.push(Reign { after, configuration });
            }
        }
    }
}

/// A long stream repeats a few names and values, so each is kept once.
#[derive(Default)]
struct Words(HashSet<Arc<str>>);

impl Words {
    fn share(&mut self, text: &str) -> Arc<str> {
        self.0.get(text).cloned().unwrap_or_else(|| {
            let new = Arc::<str>::from(text);
            self.0.insert(new.clone());
            new
        })
    }

    fn values(&mut self, configuration: &Map<String, Value>) -> Values {
        let pairs = configuration.iter();
        pairs.map(|(name, value)| (self.share(name), self.share(&spelling(value)))).collect()
    }

    fn racer(&mut self, RacerRecord { role, result }: &RacerRecord) -> Racer {
        Racer { role: self.share(role), result: self.share(result) }
    }
}
