//! Other configurators' recorded results on member 1, each with one slot and the whole budget.

use std::collections::BTreeMap;

use super::Family;
use crate::support::median;

pub const MEMBER: u64 = 1;
/// Fewer seeds than this are too few to rank a peer.
const FEWEST_SEEDS: usize = 3;

/// The median test score of each peer that has enough seeds on this family.
pub fn medians(family: &Family) -> BTreeMap<String, f64> {
    let mut scores: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for line in include_str!("peers.tsv").lines().skip(1) {
        if let [peer, version, scenario, _, _, _, _, score, ..] =
            line.split('\t').collect::<Vec<_>>()[..]
            && scenario == format!("{}-{MEMBER}", family.name)
        {
            scores
                .entry(format!("{peer} {version}"))
                .or_default()
                .push(score.parse().expect("it is a number"));
        }
    }
    scores
        .into_iter()
        .filter(|(_, seeds)| seeds.len() >= FEWEST_SEEDS)
        .map(|(peer, seeds)| (peer, median(seeds)))
        .collect()
}

pub fn best(family: &Family) -> f64 {
    medians(family).into_values().fold(f64::INFINITY, f64::min)
}
