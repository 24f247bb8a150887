//! Other configurators' recorded results on replay models, with one slot and the whole budget.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use serde::Deserialize;

use crate::support::geometric_mean;

/// A peer with fewer seeds on a scenario is not ranked there.
const MIN_SEEDS: usize = 3;

#[derive(Deserialize)]
struct Record {
    scenario: String,
    tuner: String,
    test_score: f64,
}

/// The geometric mean test cost, by tuner and then by scenario.
pub type PeerCosts = BTreeMap<String, BTreeMap<String, f64>>;

pub fn load_costs(path: &Path) -> anyhow::Result<PeerCosts> {
    let mut scores: BTreeMap<(String, String), Vec<f64>> = BTreeMap::new();
    let context = || format!("cannot read {}", path.display());
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').from_path(path).with_context(context)?;
    for record in reader.deserialize() {
        let Record { scenario, tuner, test_score } = record.with_context(context)?;
        scores.entry((tuner, scenario)).or_default().push(test_score);
    }
    let mut costs = PeerCosts::new();
    for ((tuner, scenario), scores) in scores.into_iter().filter(|it| it.1.len() >= MIN_SEEDS) {
        costs.entry(tuner).or_default().insert(scenario, geometric_mean(&scores));
    }
    Ok(costs)
}
