//! What a cluster costs a tuning.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use gga::Scenario;
use gga::offline::Strategy;
use gga::process::{Cluster, Ending, Invocation, Racer, Supervisor};
use nix::time::{ClockId, clock_gettime};

use crate::support::{median, print_table, short};

/// The solver sleeps for about a second, so that eight slots need no eight cores.
const SLEEPER: &str = "
command: sh -c 'sleep 0.9$1' sleeper {params.x}
budget: {time: 60s}
parameters:
  x: {integer: [100, 999], default: 999}
";
const INSTANT: &str = "
command: /bin/true {params}
budget: {runs: 5000}
parameters:
  x: {real: [0, 1], default: 0}
";
const RUNS: u64 = 1000;
const CANCELS: u64 = 50;
const ROUNDS: u64 = 15;

pub fn run(cluster: Cluster) -> anyhow::Result<()> {
    let supervisor = Supervisor::this_program()?.on(Some(cluster));
    let slots = supervisor.cores().get();
    let mut racer = Racer::new(supervisor.clone(), slots);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut rows = vec![("slots", slots as f64)];
    rows.extend(runtime.block_on(latencies(&mut racer))?);
    runtime.block_on(racer.shut_down())?;
    rows.push(("% of slots busy in a tuning of 60 s with runs of 1 s", 100.0 * busy(&supervisor)?));
    rows.push((
        "CPU ms of the tuner a run, for messages and the journal",
        1e3 * upkeep(&supervisor)?,
    ));
    let rows = rows.into_iter().map(|(what, figure)| vec![what.into(), short(figure)]);
    print_table(&Vec::from_iter([vec!["what".into(), String::new()]].into_iter().chain(rows)));
    Ok(())
}

/// From the start of `tune` to its end, so the workers' start counts as idle.
fn busy(supervisor: &Supervisor) -> anyhow::Result<f64> {
    let began = Instant::now();
    let tuned = tune(SLEEPER, Strategy::Guided, supervisor)?;
    Ok(tuned.spent / began.elapsed().as_secs_f64() / supervisor.cores().get() as f64)
}

/// The CPU seconds of this process for a run, where the search has next to nothing to do.
fn upkeep(supervisor: &Supervisor) -> anyhow::Result<f64> {
    let now = || clock_gettime(ClockId::CLOCK_PROCESS_CPUTIME_ID).map(Duration::from);
    let began = now()?;
    let tuned = tune(INSTANT, Strategy::Random, supervisor)?;
    Ok((now()? - began).as_secs_f64() / tuned.runs as f64)
}

fn tune(solver: &str, strategy: Strategy, supervisor: &Supervisor) -> anyhow::Result<gga::Tuned> {
    // Every node must see it.
    let folder = tempfile::Builder::new().prefix("bench-slurm-").tempdir_in(".")?;
    let path = folder.path().join("scenario.yaml");
    std::fs::write(&path, format!("objective: {{runtime: wall}}\ncutoff: 10s{solver}"))?;
    let usual = gga::Options::new(folder.path().join("out"), supervisor.clone());
    let options = gga::Options { strategy, ..usual };
    Ok(gga::tune(&Scenario::load(path)?, &options, |_| ControlFlow::Continue(()))?)
}

async fn latencies(racer: &mut Racer) -> anyhow::Result<Vec<(&'static str, f64)>> {
    let call = |line: &str| Invocation {
        argv: line.split(' ').map(Into::into).collect(),
        cap: 60.0,
        ..Default::default()
    };
    let milliseconds = |since: Instant| since.elapsed().as_secs_f64() * 1e3;
    let began = Instant::now();
    racer.ready().await?;
    let start = milliseconds(began);

    let (mut alone, mut cancelled) = (Vec::new(), Vec::new());
    for id in 0..RUNS {
        let began = Instant::now();
        std::process::Command::new("/bin/true").status()?;
        let (bare, began) = (milliseconds(began), Instant::now());
        racer.launch(id, call("/bin/true")).await?;
        ensure!(racer.next().await.is_some_and(|(_, exit)| exit.ending == Ending::Exited(0)));
        alone.push(milliseconds(began) - bare);
    }
    for id in 0..CANCELS {
        racer.launch(id, call("sleep 60")).await?;
        ensure!(tokio::time::timeout(Duration::from_millis(100), racer.next()).await.is_err());
        let began = Instant::now();
        racer.lower_cap(id, 0.0).await;
        ensure!(racer.next().await.is_some_and(|(_, exit)| exit.ending == Ending::Capped));
        cancelled.push(milliseconds(began));
    }

    // All slots end at nearly the same moment, which is the worst for the messages.
    let (mut ids, mut launched) = (0..ROUNDS * racer.slots() as u64, HashMap::new());
    let mut together = Vec::new();
    while !ids.is_empty() || !launched.is_empty() {
        for id in ids.by_ref().take(racer.slots().saturating_sub(launched.len())) {
            launched.insert(id, Instant::now());
            racer.launch(id, call("sleep 1")).await?;
        }
        let (id, exit) = racer.next().await.context("a run has vanished")?;
        let began = launched.remove(&id).context("a run has ended twice")?;
        together.push(milliseconds(began) - 1e3 * exit.wall_seconds);
    }
    let mean = together.iter().sum::<f64>() / together.len() as f64;
    Ok(vec![
        ("ms to start the workers", start),
        ("median ms added to /bin/true, one at a time", median(alone)),
        ("median ms added to `sleep 1`, on all slots", median(together)),
        ("mean ms added to `sleep 1`, on all slots", mean),
        ("median ms to cancel a run", median(cancelled)),
    ])
}
