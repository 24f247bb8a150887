//! Inputs of any size for a solver that takes no time, but reports one.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Context;
use gga::scenario::Parameters;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

/// It speaks SMAC's protocol, and takes the longer the further `p0` is from 70.
const SOLVER: &str = r#"#!/bin/sh
[ "$1" = --help ] && exec cat help.txt
[ -f "$1" ] && [ "$6" = -p0 ] || exit 1
echo "Result for SMAC: SAT, $((100 + $5 % 20 + 10 * ($7 > 70 ? $7 - 70 : 70 - $7)))e-3, 0, 0, $5"
"#;

#[derive(Clone, Copy, PartialEq)]
pub struct Workload {
    pub parameters: usize,
    pub instances: usize,
    /// In the journal, and in the log of a stream.
    pub runs: usize,
}

impl Workload {
    pub const SMALL: Self = Self { parameters: 10, instances: 10, runs: 100 };

    /// The small one; then for each of its measures a usual size, and ten times that.
    pub fn all() -> Vec<Self> {
        let wide = [100, 1000].map(|parameters| Self { parameters, ..Self::SMALL });
        let many = [10_000, 100_000].map(|instances| Self { instances, ..Self::SMALL });
        let long = [100_000, 1_000_000].map(|runs| Self { runs, ..Self::SMALL });
        [&[Self::SMALL][..], &wide, &many, &long].concat()
    }

    pub fn name(&self) -> String {
        use gga::report::words::count;
        match *self {
            Self::SMALL => "small".into(),
            _ if self.runs != Self::SMALL.runs => count(self.runs, "run"),
            _ if self.instances != Self::SMALL.instances => count(self.instances, "instance"),
            _ => count(self.parameters, "parameter"),
        }
    }

    /// Every fifth parameter has a condition, and every tenth a forbidden combination. The start
    /// sees to it that there is a result to explain.
    pub fn write_scenario(&self, folder: &Path) -> anyhow::Result<()> {
        fs::create_dir_all(folder.join("train"))?;
        for number in 0..self.instances {
            fs::write(folder.join(format!("train/{number}.cnf")), format!("p cnf {number} 0\n"))?;
        }
        let parameter = |n: usize| match n % 5 {
            0 => format!("  p{n}: {{integer: [0, 100], default: 0}}\n"),
            1 => format!("  p{n}: {{real: [0.01, 10], log: true, default: 1}}\n"),
            2 => format!("  p{n}: {{switch: true, default: true}}\n"),
            3 => format!("  p{n}: {{categorical: [a, b, c, d], default: a}}\n"),
            _ => format!("  p{n}: {{real: [0, 1], default: 0.5, when: p{} != b}}\n", n - 1),
        };
        let clause = |n: usize| format!("  - p{} > 95 and p{} == d\n", n + 5, n + 3);
        let option = |n| format!("  --restart{n}=N  restart interval (default: 100)\n");
        let all = 0..self.parameters;
        let scenario = format!(
            "command: ./solver\nwrapper: smac\ninstances: train\ncutoff: 5s\njobs: 2\n\
             start: {{{}}}\nparameters:\n{}forbidden:\n{}",
            all.clone().step_by(5).map(|n| format!("p{n}: 50, ")).collect::<String>(),
            all.clone().map(parameter).collect::<String>(),
            all.clone().step_by(10).map(clause).collect::<String>(),
        );
        fs::write(folder.join("s.yaml"), scenario)?;
        fs::write(folder.join("help.txt"), all.map(option).collect::<String>())?;
        fs::write(folder.join("solver"), SOLVER)?;
        Ok(fs::set_permissions(folder.join("solver"), fs::Permissions::from_mode(0o755))?)
    }

    /// Adds to a journal of one run. As in a guided search, nearly each run has a configuration
    /// of its own. The slower ones are capped, and one in a hundred crashes.
    pub fn lengthen_journal(&self, folder: &Path) -> anyhow::Result<()> {
        let space = Parameters::load(folder.join("s.yaml"))?.space;
        let mut journal = appending(&folder.join("long/journal.jsonl"))?;
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        for number in 1..self.runs {
            let genes: Vec<_> = space.sample(rng).1.genes().collect();
            let distance = (genes[0].unwrap_or_default() - 70.0).abs();
            let seconds = (0.1 + 0.01 * distance + rng.random_range(0.0..0.02)).min(0.4);
            let (instance, seed) = (rng.random_range(0..self.instances), rng.random::<u16>());
            let ending = match seconds {
                _ if rng.random_bool(0.01) => r#""crashed","detail":"it ended with exit code 1""#,
                0.4.. => r#""capped""#,
                _ => r#""solved","answer":"SAT""#,
            };
            writeln!(journal, r#"{{"configuration":{}}}"#, json!(genes))?;
            writeln!(
                journal,
                r#"{{"run":{{"configuration":{number},"instance":{instance},"seed":{seed},"cap":0.4,"status":{ending},"seconds":{seconds},"at":{number}}}}}"#
            )?;
        }
        Ok(journal.flush()?)
    }

    /// Repeats the instances in the log of a stream.
    pub fn lengthen_stream(&self, folder: &Path) -> anyhow::Result<()> {
        let path = folder.join("stream/stream.jsonl");
        let (text, mut log) = (fs::read_to_string(&path)?, appending(&path)?);
        let instances = text.lines().filter(|line| line.contains(r#""record":"instance""#));
        let missing = self.runs.checked_sub(instances.clone().count()).context("it is too long")?;
        instances.cycle().take(missing).try_for_each(|line| writeln!(log, "{line}"))?;
        Ok(log.flush()?)
    }
}

fn appending(path: &Path) -> std::io::Result<BufWriter<File>> {
    File::options().append(true).open(path).map(BufWriter::new)
}
