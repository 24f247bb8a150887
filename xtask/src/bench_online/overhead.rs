//! `cargo xtask bench-online-overhead`: what `gga online` adds to an answer, on a long stream.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Instant, SystemTime};

use anyhow::{Context, ensure};
use gga::online::Answer;

use crate::support::{build_gga, median, print_table, short};

const PARAMETERS: usize = 26;
const STAGES: u64 = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// The length of the stream
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(STAGES..))]
    instances: u64,
}

pub fn run(Arguments { instances }: Arguments) -> anyhow::Result<()> {
    let (gga, folder) = (build_gga()?, tempfile::tempdir()?);
    let folder = folder.path();
    // The solver prints the time and exits, so the delay that is measured includes its exit. It
    // gets its parameters and instance in the environment, where it ignores them.
    let mut scenario = String::from(
        "command: env {params} seed={seed} instance={instance} date +%s.%N\n\
         flag: '{name}={value}'\ncutoff: 10\nparameters:\n",
    );
    scenario.extend((0..PARAMETERS).map(|n| format!("  p{n}: {{real: [0, 1], default: 0.5}}\n")));
    fs::write(folder.join("scenario.yaml"), scenario)?;
    fs::write(folder.join("instance"), "")?;

    let head =
        ["instances", "exit to line, median ms", "ms an instance", "memory, MB", "state, kB"];
    let mut rows = vec![head.map(String::from).into()];
    let first_answer = |folder| -> anyhow::Result<(Sitting, f64)> {
        let started = Instant::now();
        let mut sitting = Sitting::start(&gga, folder)?;
        sitting.solve()?;
        Ok((sitting, started.elapsed().as_secs_f64() * 1e3))
    };
    let (mut sitting, first_start) = first_answer(folder)?;
    let length = instances / STAGES;
    for stage in 1..=STAGES {
        let started = Instant::now();
        let delays: Vec<f64> = (0..length).map(|_| sitting.solve()).collect::<Result<_, _>>()?;
        let pace = started.elapsed().as_secs_f64() * 1e3 / length as f64;
        eprintln!("{} instances ...", stage * length);
        let state = fs::metadata(folder.join("out/state.json"))?.len() as f64 / 1e3;
        let figures = [median(delays), pace, sitting.megabytes()?, state].map(short);
        rows.push([(stage * length).to_string()].into_iter().chain(figures).collect());
    }
    sitting.end()?;
    let (again, last_start) = first_answer(folder)?;
    again.end()?;
    print_table(&rows);
    println!(
        "\nFrom the start to the first answer: {} ms in a new folder, {} ms after the stream.",
        short(first_start),
        short(last_start)
    );
    Ok(())
}

struct Sitting {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Sitting {
    fn start(gga: &Path, folder: &Path) -> anyhow::Result<Self> {
        let mut command = Command::new(gga);
        command.args(["online", "scenario.yaml", "--racers", "2", "--out", "out"]);
        let mut child =
            command.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Self { answers: BufReader::new(child.stdout.take().context("no stdout")?), child })
    }

    /// The milliseconds from the winner's last act to the arrival of its line.
    fn solve(&mut self) -> anyhow::Result<f64> {
        self.child.stdin.as_ref().context("no stdin")?.write_all(b"instance\n")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        let arrived = SystemTime::UNIX_EPOCH.elapsed()?.as_secs_f64();
        let output = serde_json::from_str::<Answer>(&line)?.output.context("no output")?;
        Ok((arrived - fs::read_to_string(output)?.trim().parse::<f64>()?) * 1e3)
    }

    /// Resident memory of gga and its supervisors, as Linux reports it.
    fn megabytes(&self) -> anyhow::Result<f64> {
        let id = self.child.id().to_string();
        let supervisors = fs::read_to_string(format!("/proc/{id}/task/{id}/children"))?;
        let resident = |process: &str| -> anyhow::Result<f64> {
            let status = fs::read_to_string(format!("/proc/{process}/status"))?;
            let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
            let kibibytes: f64 = line.context("no VmRSS")?.trim_end_matches("kB").trim().parse()?;
            Ok(kibibytes * 1024.0 / 1e6)
        };
        supervisors.split_whitespace().chain([&*id]).map(resident).sum()
    }

    fn end(mut self) -> anyhow::Result<()> {
        ensure!(self.child.wait()?.success(), "gga online failed");
        Ok(())
    }
}
