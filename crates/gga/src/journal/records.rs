//! The journal's lines. These types are the stored format: see docs/journal.md before changing one.

use std::sync::Arc;

use gga_race::{Answer, Case, Checkpoint, Job, Limits, Outcome, Phase, Run, Status, Usage};
use gga_space::Configuration;
use serde::{Deserialize, Serialize};

use super::Header;
use crate::{Explained, Tuned};

pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    Header(Box<Header>),
    /// A gene for each parameter, or null. Configurations are numbered from 0 as they appear.
    Configuration(Vec<Option<serde_json::Number>>),
    Run(RunRecord),
    Correction(Correction),
    Result(Box<ResultRecord>),
    Ablation(Box<Explained>),
}

/// Says that a run's answer has turned out wrong.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Correction {
    /// Runs are numbered from 0 as they appear.
    pub run: usize,
    pub detail: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RunRecord {
    pub configuration: usize,
    pub instance: usize,
    pub seed: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held_out: bool,
    pub cap: f64,
    #[serde(with = "StatusRecord")]
    pub status: Status,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub checked: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The tuning's wall-clock seconds when the run ended.
    pub at: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<PhaseRecord>,
    /// These two are present if the checkpoint differs from that of the last run with a `phase`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub finalists: Vec<usize>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct PhaseRecord(#[serde(with = "PhaseName")] pub Phase);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Phase", rename_all = "snake_case")]
enum PhaseName {
    Search,
    FinalRace,
    Validation,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Status", rename_all = "snake_case")]
enum StatusRecord {
    Solved,
    Capped,
    TimedOut,
    OutOfMemory,
    Crashed,
    Wrong,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ResultRecord {
    #[serde(with = "LimitsRecord")]
    pub limits: Limits,
    pub validate: bool,
    pub tuned: Tuned,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Limits")]
struct LimitsRecord {
    solver_seconds: Option<f64>,
    wall_seconds: Option<f64>,
    runs: Option<u64>,
}

impl Record {
    pub fn configuration(configuration: &Configuration) -> Self {
        let number = |gene: f64| match gene as i64 {
            whole if whole as f64 == gene => Some(whole.into()),
            _ => serde_json::Number::from_f64(gene),
        };
        Record::Configuration(configuration.genes().map(|gene| gene.and_then(number)).collect())
    }
}

impl RunRecord {
    pub fn new(Run { job, outcome }: &Run, configuration: usize, usage: &Usage) -> Self {
        Self {
            configuration,
            instance: job.case.instance,
            seed: job.case.seed,
            held_out: job.case.held_out,
            cap: job.cap,
            status: outcome.status,
            seconds: outcome.seconds,
            value: outcome.value,
            answer: outcome.answer.as_ref().map(|answer| answer.text.clone()),
            checked: outcome.answer.as_ref().is_some_and(|answer| answer.is_checked),
            detail: outcome.detail.clone(),
            at: (usage.wall_seconds * 1e3).round() / 1e3,
            phase: job.checkpoint.as_ref().map(|checkpoint| PhaseRecord(checkpoint.phase)),
            revision: None,
            finalists: Vec::new(),
        }
    }

    pub fn into_run(
        self,
        configuration: Configuration,
        checkpoint: Option<Arc<Checkpoint>>,
    ) -> Run {
        let Self { instance, seed, held_out, cap, status, seconds, value, detail, .. } = self;
        let answer = self.answer.map(|text| Answer { text, is_checked: self.checked });
        let case = Case { instance, seed, held_out };
        Run {
            job: Job { id: 0, configuration, case, cap, checkpoint },
            outcome: Outcome { status, seconds, value, answer, detail },
        }
    }
}
