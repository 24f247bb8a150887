//! The ways of getting through a stream.

use std::ops::Range;
use std::path::Path;

use clap::ValueEnum;
use gga::offline::{self, PaperSettings};
use gga::online::{self, OnlineTuner, Settings};
use gga::race::Limits;
use gga::space::Configuration;
use serde::{Deserialize, Serialize};

use super::racing;
use crate::bench_papers::offline::{Attempt, Course, counted_seconds};
use crate::bench_peers::cells::spelling;
use crate::bench_peers::peers;
use crate::bench_peers::store::Entry;
use crate::bench_peers::table::mean;
use crate::bench_peers::testbed::{Snapshot, Testbed};

/// As in the paper.
pub const RACERS: usize = 6;
/// Between the solver's seeds in one pass and in the next.
const SEED_STRIDE: u64 = 2_000_000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    /// No tuning
    Default,
    /// The default on the first tenth, and then what SMAC found on that tenth
    Smac,
    /// The same with `gga tune --strategy paper`
    OfflineGga,
    /// The same with `gga tune`
    OfflineGuided,
    /// The paper's tournament, from random configurations
    OnlineCold,
    /// The same with the default among them
    OnlineWarm,
    /// The guided strategy of `gga online`
    OnlineGuided,
}

/// One way through the stream.
#[derive(Serialize, Deserialize)]
pub struct Pass {
    /// For each auction, until its answer.
    pub seconds: Vec<f64>,
    /// After an offline tuning: its result's mean time on the training set.
    pub training_seconds: Option<f64>,
    /// What it ended with, as `name=value` words.
    pub configuration: String,
}

impl Method {
    pub fn entry(self, testbed: &Testbed, seed: u64) -> Entry {
        Entry(testbed.results.join(format!("{}-{seed}", spelling(&self))))
    }

    /// The stored pass, or else a new one. The peers are installed in `dir`.
    pub fn pass(
        self,
        testbed: &Testbed,
        seed: u64,
        snapshot: &Snapshot,
        dir: &Path,
        show: &dyn Fn(&str),
    ) -> anyhow::Result<Pass> {
        self.entry(testbed, seed).get_or_make(|folder| {
            show("running");
            let (attempt, space) = (Attempt { testbed, seed, folder }, testbed.scenario.space());
            let by_gga =
                |strategy| attempt.by_gga(strategy, Limits::solver_seconds(testbed.budget), None);
            let after = |Course { end, .. }| {
                let (best, untuned) =
                    (end.best(space)?, Method::Default.pass(testbed, seed, snapshot, dir, show)?);
                let mut seconds = untuned.seconds[testbed.training_set()].to_vec();
                seconds.extend(solve(&attempt, testbed.test_set(), &best)?);
                let training_seconds = Some(mean(&solve(&attempt, testbed.training_set(), &best)?));
                Ok(Pass { seconds, training_seconds, configuration: end.configuration })
            };
            match self {
                Method::Default => {
                    let default = space.default_configuration();
                    let seconds = solve(&attempt, 0..testbed.test_set().end, default)?;
                    Ok(Pass {
                        seconds,
                        training_seconds: None,
                        configuration: space.describe(default),
                    })
                }
                Method::Smac => after(attempt.by_peer(peers::smac, snapshot, dir)?),
                Method::OfflineGga => {
                    after(by_gga(offline::Strategy::Paper(PaperSettings::default()))?)
                }
                Method::OfflineGuided => after(by_gga(offline::Strategy::Guided)?),
                Method::OnlineCold => race(&attempt, online::Strategy::Paper, true),
                Method::OnlineWarm => race(&attempt, online::Strategy::Paper, false),
                Method::OnlineGuided => race(&attempt, online::Strategy::Guided, false),
            }
        })
    }
}

fn solve(
    &Attempt { testbed, seed, .. }: &Attempt,
    auctions: Range<usize>,
    configuration: &Configuration,
) -> anyhow::Result<Vec<f64>> {
    let first_seed = 1 + seed % 999 * SEED_STRIDE + auctions.start as u64;
    let outcomes = testbed.run_on(auctions, configuration, first_seed)?;
    Ok(outcomes.iter().map(|it| counted_seconds(it, testbed.scenario.objective.cutoff)).collect())
}

fn race(
    &Attempt { testbed, seed, .. }: &Attempt,
    strategy: online::Strategy,
    cold: bool,
) -> anyhow::Result<Pass> {
    let (space, objective) = (testbed.scenario.space(), testbed.scenario.objective);
    let settings = Settings { strategy, seed, cold, ..Settings::new(objective, RACERS) };
    let (mut tuner, mut runner) = (OnlineTuner::new(space.clone(), settings), testbed.runner()?);
    let mut seconds = Vec::new();
    for auction in 0..testbed.test_set().end {
        let mut contest = tuner.contest(auction);
        seconds
            .push(racing::decide(&mut contest, auction, objective.cutoff, |job| runner.run(job))?);
        tuner.learn(&contest);
    }
    Ok(Pass { seconds, training_seconds: None, configuration: space.describe(&tuner.champion()) })
}
