//! The memory and file descriptors of a running gga and of its supervisors.

use std::fs;

use anyhow::ensure;

use crate::support::median;

/// The tuner keeps every run, and its model sees them. Anything beyond this is a leak.
const KILOBYTES_A_RUN: f64 = 4.0;
const SLACK_KILOBYTES: f64 = 4000.0;
/// A supervisor has a few more while its solver runs than between two runs.
const SLACK_DESCRIPTORS: f64 = 4.0;

#[derive(Clone, Copy)]
struct Reading {
    kilobytes: f64,
    descriptors: f64,
}

/// Readings of the tuner, and of the largest of its supervisors.
#[derive(Default)]
pub struct Gauge(Vec<[Reading; 2]>);

impl Gauge {
    pub fn read(&mut self, tuner: u32) {
        let children = fs::read_to_string(format!("/proc/{tuner}/task/{tuner}/children"));
        let children = children.unwrap_or_default();
        let supervisors = children.split_whitespace().filter_map(reading).reduce(|a, b| Reading {
            kilobytes: a.kilobytes.max(b.kilobytes),
            descriptors: a.descriptors.max(b.descriptors),
        });
        self.0.extend(reading(&tuner.to_string()).zip(supervisors).map(<[_; 2]>::from));
    }

    /// Compares the first quarter of a sitting of so many runs with the last, as rows of a table.
    pub fn require_flat(&self, runs: usize) -> anyhow::Result<Vec<Vec<String>>> {
        ensure!(self.0.len() >= 4, "the unbroken sitting was too short to measure");
        let quarters = [&self.0[..self.0.len() / 4], &self.0[self.0.len() * 3 / 4..]];
        let mut rows = Vec::new();
        for (who, name) in ["tuner", "largest supervisor"].into_iter().enumerate() {
            let ends = |of: fn(Reading) -> f64| {
                quarters.map(|quarter| median(quarter.iter().map(|both| of(both[who]))))
            };
            let [before, after] = ends(|own| own.kilobytes);
            let kept = if who == 0 { KILOBYTES_A_RUN * runs as f64 } else { 0.0 };
            let memory = format!("{:.1} to {:.1} MB", before / 1e3, after / 1e3);
            ensure!(after <= before + kept + SLACK_KILOBYTES, "the {name} grew from {memory}");
            let [before, after] = ends(|own| own.descriptors);
            let descriptors = format!("{before} to {after} descriptors");
            ensure!(after <= before + SLACK_DESCRIPTORS, "the {name} grew from {descriptors}");
            rows.push(vec![name.into(), format!("{memory}, {descriptors}")]);
        }
        Ok(rows)
    }
}

fn reading(process: &str) -> Option<Reading> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    // Pages of the program's file come and go with the system's needs, and could hide a leak.
    let resident = status.lines().find_map(|line| line.strip_prefix("RssAnon:"))?;
    Some(Reading {
        kilobytes: resident.split_whitespace().next()?.parse().ok()?,
        descriptors: fs::read_dir(format!("/proc/{process}/fd")).ok()?.count() as f64,
    })
}
