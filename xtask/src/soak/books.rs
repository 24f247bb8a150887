//! Holds the journal against what the solver itself has noted.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;

use super::solver::SUCCESSES;

#[derive(Default)]
pub struct Books {
    folder: PathBuf,
    /// The journal's whole lines, as the last sitting left them.
    journal: String,
    /// The `x` of each configuration.
    values: Vec<f64>,
    pub statuses: BTreeMap<String, usize>,
}

impl Books {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.into(), ..Self::default() }
    }

    pub fn runs(&self) -> usize {
        self.statuses.values().sum()
    }

    /// Reads what a sitting has added. Returns how many of its solvers succeeded unrecorded.
    pub fn close_sitting(&mut self) -> anyhow::Result<usize> {
        let mut journal = fs::read_to_string(self.folder.join("out/journal.jsonl"))?;
        journal.truncate(journal.rfind('\n').map_or(0, |end| end + 1));
        let added = journal.strip_prefix(&self.journal).context("recorded runs are gone")?;
        let mut unrecorded: HashMap<String, usize> = HashMap::new();
        let successes = self.folder.join(SUCCESSES);
        for line in fs::read_to_string(&successes).unwrap_or_default().lines() {
            *unrecorded.entry(line.into()).or_default() += 1;
        }
        fs::write(successes, "")?;
        let mut stopped = Vec::new();
        for line in added.lines() {
            let record: Value = serde_json::from_str(line)?;
            self.values.extend(record["configuration"][0].as_f64());
            let run = &record["run"];
            let Some(status) = run["status"].as_str() else { continue };
            let x =
                self.values[run["configuration"].as_u64().context("no configuration")? as usize];
            let key = format!("{} {x}", run["seed"]);
            if status == "solved" {
                let noted = unrecorded.get_mut(&key).filter(|noted| **noted > 0);
                *noted.with_context(|| format!("the solver knows nothing of {line}"))? -= 1;
            } else if status != "crashed" {
                stopped.push(key);
            }
            *self.statuses.entry(status.into()).or_default() += 1;
        }
        // A run may have been stopped between its note and its exit.
        for key in stopped {
            unrecorded.entry(key).and_modify(|noted| *noted = noted.saturating_sub(1));
        }
        self.journal = journal;
        Ok(unrecorded.values().sum())
    }
}
