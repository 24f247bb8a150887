//! `cargo xtask bench-racer`: the racer's own cost.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::ensure;
use gga::process::{Ending, Invocation, Racer, Supervisor};

use crate::support::{median, print_table, short};

const SPAWNS: u64 = 2000;
const CANCELS: u64 = 200;

pub fn run() -> anyhow::Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(measure())
}

async fn measure() -> anyhow::Result<()> {
    let mut racer = Racer::new(Supervisor::this_program()?, 1);
    let call = |argv: &[&str]| Invocation {
        argv: argv.iter().map(|&word| word.into()).collect(),
        cap: 60.0,
        ..Default::default()
    };
    let milliseconds = |since: Instant| since.elapsed().as_secs_f64() * 1e3;

    // In turns, so that both meet the same load.
    let (mut bare, mut raced, mut cancelled) = (Vec::new(), Vec::new(), Vec::new());
    for id in 0..SPAWNS {
        let started = Instant::now();
        Command::new("/bin/true").status()?;
        bare.push(milliseconds(started));
        let started = Instant::now();
        racer.launch(id, call(&["/bin/true"])).await?;
        ensure!(racer.next().await.is_some_and(|(_, exit)| exit.ending == Ending::Exited(0)));
        raced.push(milliseconds(started));
    }
    for id in 0..CANCELS {
        racer.launch(id, call(&["sh", "-c", "sleep 60 & while :; do :; done"])).await?;
        tokio::time::sleep(Duration::from_millis(10)).await;
        let started = Instant::now();
        racer.lower_cap(id, 0.0).await;
        ensure!(racer.next().await.is_some_and(|(_, exit)| exit.ending == Ending::Capped));
        cancelled.push(milliseconds(started));
    }

    let (bare, raced) = (median(bare), median(raced));
    let row = |what: &str, time: f64| vec![what.to_owned(), short(time)];
    print_table(&[
        vec!["what".into(), "median ms".into()],
        row("/bin/true, spawned and waited for", bare),
        row("/bin/true, through the racer", raced),
        row("what the racer adds", raced - bare),
        row("cancelling a busy shell and its child, until both are reaped", median(cancelled)),
    ]);
    Ok(())
}
