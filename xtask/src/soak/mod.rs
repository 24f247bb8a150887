//! `cargo xtask soak`: one tuning of a solver that misbehaves, while the tuner is killed at random.
//!
//! The first sitting is unbroken, so that a leak has time to show. The last one ends by itself.

mod books;
mod gauge;
pub mod solver;

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use gga::scenario::parse_seconds;
use nix::errno::Errno;
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{build_all, print_table};
use books::Books;
use gauge::Gauge;

const SLOTS: usize = 4;
/// The shares of the time at which the killing starts and ends.
const KILLING: [f64; 2] = [0.4, 0.95];
/// Seconds: from the midst of starting up to the midst of the work.
const SITTINGS: [f64; 2] = [0.02, 20.0];
/// Far less than a leaked process would stay.
const CLEANING_UP: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(50);
const SCENARIO: &str = "
instances: {names: [a, b, c]}
solved: {exit_codes: [0], pattern: done}
objective: {runtime: wall}
cutoff: 1s
memory_limit: 32MiB
parameters: {x: {real: [0, 1], default: 0.1}, y: {real: [0, 1], default: 0.9}}
";

#[derive(clap::Args)]
pub struct Arguments {
    /// The tuning's budget on the clock
    #[arg(long, value_parser = parse_seconds, default_value = "20m")]
    time: f64,
    /// Decides when and how the tuner is killed
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(Arguments { time, seed }: Arguments) -> anyhow::Result<()> {
    let (programs, scratch) = (build_all()?, tempfile::tempdir()?);
    let folder = scratch.path();
    fs::copy(programs.join("gga"), folder.join("gga"))?;
    fs::copy(programs.join("xtask"), folder.join("xtask"))?;
    let command = "./xtask soak-solver {seed} {params.x} {params.y} {instance}";
    fs::write(folder.join("s.yaml"), format!("command: {command}{SCENARIO}"))?;
    // Whatever outlives its parent becomes a child of this program, and so cannot hide.
    nix::sys::prctl::set_child_subreaper(true)?;

    let (started, rng) = (Instant::now(), &mut ChaCha8Rng::seed_from_u64(seed));
    let (mut books, mut gauge) = (Books::new(folder), Gauge::default());
    let (mut kills, mut in_flight, mut flatness) = (0, 0, Vec::new());
    while let Some(left) =
        Some(KILLING[1] * time - started.elapsed().as_secs_f64()).filter(|s| *s > 0.0)
    {
        let (mut tuner, began) = (start(folder, time)?, Instant::now());
        let length = match kills {
            0 => KILLING[0] * time,
            _ => rng.random_range(SITTINGS[0].ln()..SITTINGS[1].min(time / 10.0).ln()).exp(),
        };
        while let Some(rest) =
            Duration::from_secs_f64(length.min(left)).checked_sub(began.elapsed())
        {
            sleep(rest.min(TICK));
            if kills == 0 {
                gauge.read(tuner.id());
            }
        }
        if let Some(status) = tuner.try_wait()? {
            ensure!(status.success(), "gga gave up: {}", fs::read_to_string(folder.join("log"))?);
            break;
        }
        let signal = end(&mut tuner, rng)?;
        require_no_process()?;
        // Only SIGKILL can cost a run that has ended, and then only one in each slot.
        let unrecorded = books.close_sitting()?;
        let allowed = if signal == Signal::SIGKILL { SLOTS } else { 0 };
        ensure!(unrecorded <= allowed, "{signal} has lost {unrecorded} runs");
        if kills == 0 {
            flatness = gauge.require_flat(books.runs())?;
            flatness.insert(0, row("runs in the unbroken sitting", books.runs()));
        }
        (kills, in_flight) = (kills + 1, in_flight + unrecorded);
    }

    let has_finished = start(folder, time)?.wait()?.success();
    ensure!(has_finished, "gga failed: {}", fs::read_to_string(folder.join("log"))?);
    require_no_process()?;
    ensure!(books.close_sitting()? == 0, "the last sitting has lost runs");
    let tuned: gga::Tuned = serde_json::from_slice(&fs::read(folder.join("out/result.json"))?)?;
    ensure!(tuned.runs == books.runs() as u64, "the result counts {} runs", tuned.runs);

    let mut rows = vec![row("what", "measured"), row("kills", kills), row("runs", books.runs())];
    rows.extend(
        books.statuses.iter().map(|(status, runs)| row(&format!("of them {status}"), runs)),
    );
    rows.push(row("successes that were still in flight at a SIGKILL", in_flight));
    print_table(&[rows, flatness].concat());
    println!("No recorded run was lost, and no process was left.");
    Ok(())
}

fn row(what: &str, measured: impl ToString) -> Vec<String> {
    vec![what.into(), measured.to_string()]
}

fn start(folder: &Path, seconds: f64) -> std::io::Result<Child> {
    let (mut gga, log) = (Command::new(folder.join("gga")), File::create(folder.join("log"))?);
    gga.args(format!("tune s.yaml --out out --jobs {SLOTS} --time {seconds}").split(' '));
    gga.current_dir(folder).process_group(0).stdout(log.try_clone()?).stderr(log).spawn()
}

/// Signals the tuner or its whole group, and waits for it.
fn end(tuner: &mut Child, rng: &mut ChaCha8Rng) -> anyhow::Result<Signal> {
    let signals =
        [Signal::SIGKILL, Signal::SIGKILL, Signal::SIGKILL, Signal::SIGTERM, Signal::SIGINT];
    let (signal, id) =
        (signals[rng.random_range(0..signals.len())], Pid::from_raw(tuner.id() as i32));
    if rng.random() { kill(id, signal) } else { killpg(id, signal) }?;
    tuner.wait()?;
    Ok(signal)
}

fn require_no_process() -> anyhow::Result<()> {
    let started = Instant::now();
    loop {
        match waitpid(None, Some(WaitPidFlag::WNOHANG)) {
            Err(Errno::ECHILD) => return Ok(()),
            Ok(WaitStatus::StillAlive) if started.elapsed() > CLEANING_UP => {
                bail!("a process is left")
            }
            Ok(WaitStatus::StillAlive) => sleep(Duration::from_millis(2)),
            ended => _ = ended?,
        }
    }
}
