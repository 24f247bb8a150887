//! Works through a benchmark's cells, and says how far it is.

use std::fmt::Display;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::ensure;
use clap::ValueEnum;

/// Those that were named, or all.
pub fn chosen<T: ValueEnum + PartialEq + 'static>(named: &[T]) -> impl Iterator<Item = T> {
    T::value_variants().iter().filter(|it| named.is_empty() || named.contains(it)).cloned()
}

/// A choice as it is typed on the command line.
pub fn spelling(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is hidden").get_name().into()
}

/// `complete` gets a cell and a function that shows its news. A cell that fails is no reason to
/// lose hours on the others, so the error comes at the end.
pub fn complete_all<C: Display + Sync>(
    cells: &[C],
    jobs: NonZero<usize>,
    complete: impl Fn(&C, &dyn Fn(&str)) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<()> {
    let (next, failures, started) = (AtomicUsize::new(0), AtomicUsize::new(0), Instant::now());
    let work = || loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(cell) = cells.get(index) else { break };
        let show = |news: &str| {
            let (number, minutes) = (index + 1, started.elapsed().as_secs_f64() / 60.0);
            eprintln!("[{number}/{}, {minutes:.1} min] {cell}: {news}", cells.len());
        };
        if let Err(error) = complete(cell, &show) {
            failures.fetch_add(1, Ordering::Relaxed);
            show(&format!("FAILED: {error:#}"));
        }
    };
    std::thread::scope(|scope| (0..jobs.get()).for_each(|_| drop(scope.spawn(work))));
    let failures = failures.into_inner();
    ensure!(failures == 0, "{failures} of {} tunings failed; see above", cells.len());
    Ok(())
}
