//! The stored passes as the paper's Figure 1, and as a table.

use std::ops::RangeInclusive;
use std::path::Path;

use super::method::{Method, Pass, RACERS};
use crate::bench_papers::plot::{self, BLACK, BLUE, Curve, GREEN, GREY, ORANGE, PINK, Panel};
use crate::bench_papers::statistics::{p_value, summary, welch};
use crate::bench_papers::table::{Table, row};
use crate::bench_peers::table::mean;
use crate::bench_peers::testbed::Testbed;
use crate::support::short;

pub fn show(testbed: &Testbed, seeds: RangeInclusive<u64>, plots: &Path) -> anyhow::Result<()> {
    let stored = |method: Method| -> Vec<Pass> {
        seeds.clone().filter_map(|seed| method.entry(testbed, seed).get()).collect()
    };
    let training = |pass: &Pass| pass.training_seconds.unwrap_or(f64::INFINITY);
    let best_smac =
        stored(Method::Smac).into_iter().min_by(|a, b| training(a).total_cmp(&training(b)));
    let lines = [
        ("default", stored(Method::Default), BLACK, false),
        ("SMAC, mean", stored(Method::Smac), ORANGE, true),
        ("SMAC, best in training", Vec::from_iter(best_smac), GREY, true),
        ("offline GGA", stored(Method::OfflineGga), BLUE, true),
        ("offline guided", stored(Method::OfflineGuided), GREEN, true),
        ("online cold", stored(Method::OnlineCold), PINK, false),
        ("online warm", stored(Method::OnlineWarm), BLUE, false),
        ("online guided", stored(Method::OnlineGuided), GREEN, false),
    ];

    let (length, tenth) = (testbed.test_set().end, testbed.training_set().end);
    let mut table = Table::new(
        format!(
            "Figure 1, {}: {length} auctions, {} s for an offline tuning, {RACERS} racers online; \
             milliseconds to an answer, mean (deviation)",
            testbed.name,
            short(testbed.budget)
        ),
        row![
            "method",
            "passes",
            "first tenth",
            "first half",
            "all",
            "p against SMAC",
            "last tenth alone"
        ],
    );
    let means = |passes: &[Pass], from: usize, to: usize| {
        Vec::from_iter(passes.iter().map(|pass| 1e3 * mean(&pass.seconds[from..to])))
    };
    let of_smac = means(&stored(Method::Smac), 0, length);
    let mut curves = Vec::new();
    for (name, passes, colour, is_dashed) in lines.into_iter().filter(|line| !line.1.is_empty()) {
        let [early, half, all] = [tenth, length / 2, length].map(|to| means(&passes, 0, to));
        let p = p_value(welch(&of_smac, &all).filter(|_| all != of_smac));
        let late = summary(&means(&passes, length - tenth, length));
        table.add(row![
            name,
            passes.len(),
            summary(&early),
            summary(&half),
            summary(&all),
            p,
            late
        ]);
        let seen = (1..=length).step_by(length.div_ceil(400));
        let points = seen.map(|seen| (seen as f64, mean(&means(&passes, 0, seen)))).collect();
        curves.push(Curve { name: name.into(), colour, is_dashed, points });
    }
    table.print();
    let (x, y) = ("auctions solved", "cumulative mean milliseconds");
    let panel = Panel { title: String::new(), x, y, is_log: false, curves };
    plot::save(plots, &format!("papers-{}.svg", testbed.name), &[panel])
}
