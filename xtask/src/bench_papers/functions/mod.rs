//! `cargo xtask bench-functions`: section 2 of the GGA paper, on test functions.

mod bit_strings;
mod example;
mod genders;
mod problem;
mod published;
mod search;
mod table_one;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::problem::{Function, Problem, Shape};
use self::search::Size;
use self::table_one::{GA, IND, Row, SEM};
use crate::bench_peers::table::mean;
use crate::support::{in_parallel, root, short};

const RUNS: u64 = 50;
/// The targets are for means of at least so many runs, at this size.
const FEWEST_RUNS: u64 = 20;
const CHECKED_SIZE: Size = Size { population: 1000, generations: 25 };

#[derive(clap::Args)]
pub struct Arguments {
    /// Of Table 1, only the three rows that have targets, with 20 runs
    #[arg(long)]
    quick: bool,
    /// Runs in each cell of Table 1
    #[arg(long, default_value_t = RUNS, value_parser = clap::value_parser!(u64).range(FEWEST_RUNS..=1_000_000), conflicts_with = "quick")]
    runs: u64,
    /// Folder for the plot
    #[arg(long, default_value_os_t = root().join("target/bench-peers"))]
    plots: PathBuf,
}

/// What should hold, and whether it does.
type Target = (String, bool);

pub fn run(Arguments { quick, runs, plots }: Arguments) -> anyhow::Result<()> {
    let (runs, started) = (if quick { FEWEST_RUNS } else { runs }, Instant::now());
    let mut wanted = published::TABLE_1.to_vec();
    wanted.retain(|&(_, population, generations, ..)| {
        !quick || Size { population, generations } == CHECKED_SIZE
    });
    let mut rows = Vec::new();
    for (&published, number) in wanted.iter().zip(1..) {
        let row = Row::measure(published, runs);
        eprintln!(
            "[{number}/{}, {:.0} s] {}",
            wanted.len(),
            started.elapsed().as_secs_f64(),
            row.name()
        );
        rows.push(row);
    }
    table_one::print(&rows, runs);
    genders::show(&plots)?;
    let gap = example::show()?;

    let mut targets =
        Vec::from_iter(rows.iter().filter(|row| row.size == CHECKED_SIZE).flat_map(targets));
    targets.extend([
        (
            "no result is below its exact minimum".into(),
            !rows.iter().any(Row::is_ever_below_the_minimum),
        ),
        ("Figure 1's function is solved to within 0.001".into(), gap.abs() < 1e-3),
        through_the_tuner()?,
    ]);
    println!("\nTargets\n");
    for (target, is_met) in &targets {
        println!("{} {target}", if *is_met { "met   " } else { "MISSED" });
    }
    let missed = targets.iter().filter(|(_, is_met)| !is_met).count();
    ensure!(missed == 0, "{missed} of {} targets were missed", targets.len());
    Ok(())
}

/// The highest mean, in thousands, that SEM may have at the checked size.
fn ceiling(function: Function) -> f64 {
    match function {
        Function::F1 => 2.5,
        Function::F2 => 1900.0,
        Function::F3 => 23.0,
    }
}

fn targets(row: &Row) -> Vec<Target> {
    let (name, sem, ceiling) = (row.name(), row.value(SEM), ceiling(row.function));
    let mut targets = vec![
        (format!("{name}: SEM is at most {ceiling}"), sem <= ceiling),
        (format!("{name}: SEM is at most a third of the GA"), 3.0 * sem <= row.value(GA)),
        (
            format!("{name}: SEM takes 13 to 14 thousand evaluations"),
            (13.0..=14.0).contains(&row.evaluations(SEM)),
        ),
    ];
    // On f3 the paper's own IND and SEM are level.
    if row.function != Function::F3 {
        targets.push((format!("{name}: SEM is below IND"), sem < row.value(IND)));
    }
    targets
}

/// Table 1's first row again, to show that the table speaks for `--strategy paper`.
fn through_the_tuner() -> anyhow::Result<Target> {
    let (space, ceiling) = (Function::F1.space(Shape::Semantic), ceiling(Function::F1));
    let values = in_parallel(&Vec::from_iter(1..=FEWEST_RUNS), |&seed| {
        let problem = Problem::draw(Function::F1, &mut ChaCha8Rng::seed_from_u64(seed));
        let best = search::tune(&space, CHECKED_SIZE, seed, |it| problem.value_of(it))?;
        anyhow::Ok(problem.value_of(&best) / 1e3)
    });
    let value = mean(&values.into_iter().collect::<Result<Vec<_>, _>>()?);
    let target =
        format!("f1-1000-25 by the whole tuner: SEM, at {}, is at most {ceiling}", short(value));
    Ok((target, value <= ceiling))
}
