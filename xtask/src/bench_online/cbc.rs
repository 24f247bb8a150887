//! `cargo xtask bench-online-cbc`: the real CBC on a stream of growing auctions.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::ensure;
use gga::online::{Answer, AnswerStatus};
use gga_demo::auction::Auction;

use crate::support::{build_gga, print_table, require, root, short};

const BIDS: [usize; 2] = [120, 200];
const GRID_SIDES: [usize; 2] = [7, 8];
const CUTOFF: f64 = 10.0;
/// Clear of the seeds of the scenario's own instances.
const FIRST_SEED: u64 = 10_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// The length of the stream
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u64).range(3..))]
    auctions: u64,
    /// Seed of the tuners
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(Arguments { auctions, seed }: Arguments) -> anyhow::Result<()> {
    require("cbc", "coinor-cbc")?;
    let (gga, folder) = (build_gga()?, tempfile::tempdir()?);
    let instances = generate(folder.path(), auctions)?;
    let scenario = write_scenario(folder.path())?;
    let head =
        ["method", "racers", "mean after a third", "two thirds", "all", "wall clock", "unsolved"];
    let mut rows = vec![head.map(String::from).into()];
    // With one racer the floor is never challenged, so that is the default on its own.
    for (name, strategy, racers) in
        [("default", "guided", "1"), ("paper", "paper", "2"), ("guided", "guided", "2")]
    {
        eprintln!("{name} ...");
        let mut command = Command::new(&gga);
        command
            .arg("online")
            .arg(&scenario)
            .args(&instances)
            .arg("--out")
            .arg(folder.path().join(name));
        command.args(["--strategy", strategy, "--racers", racers, "--seed", &seed.to_string()]);
        let output = command.stderr(Stdio::inherit()).output()?;
        ensure!(output.status.success(), "gga online failed");
        let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
        let answers: Vec<Answer> = lines.collect::<Result<_, _>>()?;

        let is_solved = |answer: &Answer| answer.status == AnswerStatus::Solved;
        let mean = |thirds: usize, time: fn(&Answer) -> f64| {
            let part = &answers[..answers.len() * thirds / 3];
            let cost = |answer| if is_solved(answer) { time(answer) } else { CUTOFF };
            short(part.iter().map(cost).sum::<f64>() / part.len() as f64)
        };
        let mut row = vec![name.to_owned(), racers.to_owned()];
        row.extend([1, 2, 3].map(|thirds| mean(thirds, |answer| answer.seconds)));
        row.push(mean(3, |answer| answer.wall_seconds));
        row.push(answers.iter().filter(|answer| !is_solved(answer)).count().to_string());
        rows.push(row);
    }
    print_table(&rows);
    Ok(())
}

fn generate(folder: &Path, auctions: u64) -> anyhow::Result<Vec<PathBuf>> {
    fs::create_dir(folder.join("auctions"))?;
    let auction = |number: u64| {
        let grown = |[first, last]: [usize; 2]| {
            first + (last + 1 - first) * number as usize / auctions as usize
        };
        let path = folder.join(format!("auctions/{number}.lp"));
        let auction = Auction::regions(grown(GRID_SIDES), grown(BIDS), FIRST_SEED + number);
        fs::write(&path, auction.to_string())?;
        Ok(path)
    };
    (0..auctions).map(auction).collect()
}

/// The CBC scenario without its own instances, and with more time for the larger auctions.
fn write_scenario(folder: &Path) -> anyhow::Result<PathBuf> {
    let text = fs::read_to_string(root().join("scenarios/cbc/scenario.yaml"))?;
    let is_kept = |line: &&str| !line.contains("instances:") && !line.starts_with("cutoff:");
    let kept: Vec<&str> = text.lines().filter(is_kept).collect();
    let path = folder.join("scenario.yaml");
    fs::write(&path, format!("cutoff: {CUTOFF}\n{}\n", kept.join("\n")))?;
    Ok(path)
}
