//! The table of the stored results.

use std::ops::Range;

use clap::ValueEnum;

use super::testbed::Testbed;
use super::tuner::{Tuner, Tuning};
use crate::support::{median, print_table, short};

/// A tuner's finished tunings of one solver.
struct Row {
    tuner: Tuner,
    tunings: Vec<Tuning>,
    /// The mean test cost of each.
    costs: Vec<f64>,
}

impl Row {
    fn read(testbed: &Testbed, tuner: Tuner, seeds: Range<u64>) -> Option<Self> {
        let finished = |seed| {
            let tuning: Tuning = tuner.entry(testbed, seed).get()?;
            let costs: Vec<f64> = testbed.test_entry(&tuning.configuration).get()?;
            Some((tuning, mean(&costs)))
        };
        let (tunings, costs): (Vec<_>, Vec<_>) = seeds.filter_map(finished).unzip();
        (!costs.is_empty()).then_some(Self { tuner, tunings, costs })
    }

    fn cost(&self) -> f64 {
        median(self.costs.iter().copied())
    }
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// A peer with fewer seeds than the others is left out: its median may be luck.
fn best_peer(rows: &[Row]) -> Option<f64> {
    let peers = || rows.iter().filter(|row| row.tuner.is_peer());
    let seeds = peers().map(|row| row.costs.len()).max()?;
    peers().filter(|row| row.costs.len() == seeds).map(Row::cost).reduce(f64::min)
}

pub fn print(testbeds: &[Testbed], seeds: Range<u64>) {
    for testbed in testbeds {
        let read = |&tuner| Row::read(testbed, tuner, seeds.clone());
        let rows = Vec::from_iter(Tuner::value_variants().iter().filter_map(read));
        let best_peer = best_peer(&rows);
        let cells = |row: &Row| {
            vec![
                row.tuner.name(),
                short(row.cost()),
                best_peer.map_or(String::new(), |best| format!("{:.2}", row.cost() / best)),
                short(median(row.tunings.iter().map(|tuning| tuning.solver_seconds))),
                format!("{:.0}", median(row.tunings.iter().map(|tuning| tuning.runs as f64))),
                Vec::from_iter(row.costs.iter().copied().map(short)).join(" "),
            ]
        };
        println!(
            "\n{}: cutoff {} s, budget {} s, {} test instances; medians over the seeds\n",
            testbed.name,
            testbed.scenario.objective.cutoff,
            short(testbed.budget),
            testbed.scenario.test_instances
        );
        let head = ["tuner", "PAR10 s", "over best peer", "solver s", "runs", "PAR10 of each seed"];
        let head = head.map(String::from).to_vec();
        print_table(&Vec::from_iter([head].into_iter().chain(rows.iter().map(cells))));
    }
}
