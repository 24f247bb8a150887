//! `cargo xtask bench-overhead`: what the tuner itself costs, with the arena as a child process.

use std::fs;
use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, bail};
use clap::ValueEnum;

use super::install::run_logged;
use super::peers::{self, Problem};
use super::space_files;
use super::store::{Entry, Folder};
use super::testbed::Snapshot;
use super::tuner::{gga_command, gga_result};
use super::wrapper::{self, read_ledger};
use crate::arena::{CUTOFF, Landscape, TRAINING_INSTANCES};
use crate::support::{median, print_table, require, short};

const FAMILY: &str = "cdcl26";
const SLOTS: u16 = 64;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    folder: Folder,
    /// Measure only this
    #[arg(long)]
    only: Option<Part>,
    /// Tunings for each row
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The share of its simulated time that the solver sleeps on 64 slots
    #[arg(long, default_value_t = 0.05)]
    sleep: f64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// CPU for each solver run and memory, beside irace
    Cpu,
    /// How busy 64 slots are
    Slots,
}

struct Bench {
    dir: PathBuf,
    snapshot: Snapshot,
    landscape: Landscape,
    instances: Vec<PathBuf>,
}

pub fn run(Arguments { folder, only, seeds, sleep }: Arguments) -> anyhow::Result<()> {
    let bench = Bench::new(folder.open()?)?;
    if only != Some(Part::Slots) {
        let (mut ours, mut irace) = (Vec::new(), Vec::new());
        // In turns, so that both meet the same load.
        for seed in 1..=seeds {
            ours.push(bench.measure("gga", seed, |problem| bench.cost_of_gga(problem))?);
            irace.push(bench.measure("irace", seed, |problem| bench.cost_of_irace(problem))?);
        }
        let (ours, irace) = (medians(&ours), medians(&irace));
        let ratios = ours.iter().zip(&irace).map(|(ours, irace)| ours / irace).collect();
        print(
            &["own CPU ms a run", "own CPU s", "runs", "largest process MB", "test cost"],
            [("gga", ours), ("irace", irace), ("gga over irace", ratios)],
        );
    }
    if only != Some(Part::Cpu) {
        let one = |seed| bench.measure("slots", seed, |problem| bench.use_of_slots(problem, sleep));
        let all = (1..=seeds).map(one).collect::<anyhow::Result<Vec<_>>>()?;
        print(
            &["% busy, start to exit", "% busy, until the last run starts", "wall s", "test cost"],
            [(&format!("gga on {SLOTS} slots"), medians(&all))],
        );
    }
    Ok(())
}

impl Bench {
    fn new(dir: PathBuf) -> anyhow::Result<Self> {
        let snapshot = Snapshot::take(&dir)?;
        let path = |number| snapshot.folder().join(format!("{number}.instance"));
        let instances = Vec::from_iter((0..TRAINING_INSTANCES).map(path));
        for (number, path) in instances.iter().enumerate() {
            fs::write(path, number.to_string())?;
        }
        Ok(Self { dir, snapshot, landscape: wrapper::landscape(FAMILY)?, instances })
    }

    /// Always measures anew, and leaves the tuner's files to look at.
    fn measure(
        &self,
        name: &str,
        seed: u64,
        figures: impl FnOnce(Problem) -> anyhow::Result<Vec<f64>>,
    ) -> anyhow::Result<Vec<f64>> {
        eprintln!("{FAMILY}, {name}, seed {seed}");
        let entry = Entry(self.dir.join(format!("overhead/{name}-{seed}")));
        entry.forget()?;
        entry.get_or_make(|folder| {
            figures(Problem {
                space: &self.landscape.space,
                instances: self.instances.clone(),
                cutoffs: self.landscape.family.budget / CUTOFF,
                seed,
                xtask: &self.snapshot.xtask,
                solver: vec!["--arena".into(), FAMILY.into()],
                folder,
            })
        })
    }

    fn gga(&self, problem: &Problem, jobs: u16) -> anyhow::Result<Command> {
        problem.write_classic_scenario(&space_files::pcs(problem.space)?)?;
        let mut command =
            gga_command(&self.snapshot.gga, "scenario.txt".as_ref(), problem.seed, jobs);
        command.args(["--budget", &self.landscape.family.budget.to_string()]);
        Ok(command)
    }

    fn cost_of_gga(&self, problem: Problem) -> anyhow::Result<Vec<f64>> {
        let mut figures = own_cost(&self.gga(&problem, 1)?, problem.folder)?;
        figures.push(self.landscape.score(&gga_result(problem.space, problem.folder)?.0));
        Ok(figures)
    }

    fn cost_of_irace(&self, problem: Problem) -> anyhow::Result<Vec<f64>> {
        let mut figures = own_cost(&peers::irace_command(&problem, &self.dir)?, problem.folder)?;
        figures.push(self.landscape.score(&peers::irace_result(&problem)?));
        Ok(figures)
    }

    /// A slot is busy only while its solver sleeps: starting the solver counts as idle.
    fn use_of_slots(&self, mut problem: Problem, sleep: f64) -> anyhow::Result<Vec<f64>> {
        // A socket's path must be short, which the results' folder need not be.
        let socket_folder = tempfile::tempdir()?;
        let socket = socket_folder.path().join("watcher");
        let options = ["--sleep", &sleep.to_string(), "--watcher", &socket.to_string_lossy()];
        problem.solver.extend(options.map(String::from));
        let mut command = self.gga(&problem, SLOTS)?;
        let (spans, wall) = watch(&socket, || run_logged(&mut command, problem.folder))?;
        let last_start = spans.last().context("no solver was run")?.0;
        let score = self.landscape.score(&gga_result(problem.space, problem.folder)?.0);
        Ok(vec![percent_busy(&spans, wall), percent_busy(&spans, last_start), wall, score])
    }
}

/// Milliseconds a run, seconds, runs and megabytes. The CPU is that of the whole process tree less
/// what the solvers booked, so their exits are charged to the tuner.
fn own_cost(tuner: &Command, folder: &Path) -> anyhow::Result<Vec<f64>> {
    let mut timed = Command::new(require("time", "time")?);
    timed.args(["--format=%U %S %M", "--output=usage.txt"]);
    timed.arg(tuner.get_program()).args(tuner.get_args());
    timed.envs(tuner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    run_logged(&mut timed, folder)?;
    let usage = fs::read_to_string(folder.join("usage.txt"))?;
    let numbers = usage.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    let [user, system, kibibytes] = numbers[..] else { bail!("`time` wrote `{usage}`") };
    let ledger = read_ledger(folder)?;
    let own = user + system - ledger.iter().map(|run| run.wrapper_cpu_seconds).sum::<f64>();
    let runs = ledger.len() as f64;
    Ok(vec![own / runs * 1e3, own, runs, kibibytes * 1024.0 / 1e6])
}

/// When each connection to the socket began and ended during the work, and when the work ended.
fn watch(
    socket: &Path,
    work: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<(Vec<(f64, f64)>, f64)> {
    let (listener, done) = (UnixListener::bind(socket)?, AtomicBool::new(false));
    let started = Instant::now();
    let now = move || started.elapsed().as_secs_f64();
    let follow = |mut stream: UnixStream| {
        let start = now();
        std::thread::spawn(move || io::copy(&mut stream, &mut io::sink()).map(|_| (start, now())))
    };
    std::thread::scope(|scope| {
        let accepting = scope.spawn(|| {
            let streams = listener.incoming().take_while(|_| !done.load(Ordering::SeqCst));
            streams.map(|stream| stream.map(follow)).collect::<io::Result<Vec<_>>>()
        });
        let (result, wall) = (work(), now());
        done.store(true, Ordering::SeqCst);
        // Wakes the listener.
        UnixStream::connect(socket)?;
        result?;
        let followers = accepting.join().expect("accepting does not panic")?;
        let spans = followers.into_iter().map(|it| it.join().expect("reading does not panic"));
        Ok((spans.collect::<io::Result<_>>()?, wall))
    })
}

fn percent_busy(spans: &[(f64, f64)], until: f64) -> f64 {
    let busy: f64 = spans.iter().map(|(start, end)| end.min(until) - start.min(until)).sum();
    100.0 * busy / (until * f64::from(SLOTS))
}

fn medians(rows: &[Vec<f64>]) -> Vec<f64> {
    (0..rows[0].len()).map(|column| median(rows.iter().map(|row| row[column]))).collect()
}

fn print<const N: usize>(head: &[&str], rows: [(&str, Vec<f64>); N]) {
    let head = ["median"].iter().chain(head).map(|&title| title.into()).collect();
    let cells = |(name, figures): (&str, Vec<f64>)| {
        [name.into()].into_iter().chain(figures.into_iter().map(short)).collect()
    };
    println!();
    print_table(&Vec::from_iter([head].into_iter().chain(rows.map(cells))));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_time_before_the_end_counts_as_busy() {
        let spans = [[(0.0, 10.0); 32], [(5.0, 20.0); 32]].concat();
        assert_eq!(percent_busy(&spans, 10.0), 75.0);
        assert_eq!(percent_busy(&spans, 20.0), 62.5);
    }
}
