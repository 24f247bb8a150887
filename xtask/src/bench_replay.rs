//! `cargo xtask bench-replay`: tunings of replayed solvers, beside the recorded peers.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, ensure};
use gga::offline::Settings;
use gga::race::Limits;

use crate::replay::{ReplayModel, peers};
use crate::simulated::{SimulatedSolver, StrategyName, run_tuning};
use crate::support::{geometric_mean, in_parallel, median, print_table, root, short};

/// A result that costs this many times the default's is a regression.
const REGRESSION_FACTOR: f64 = 1.25;

#[derive(clap::Args)]
pub struct Arguments {
    /// A directory with models/ and, optionally, peers.tsv [default: xtask/replay]
    #[arg(long)]
    data: Option<PathBuf>,
    /// Only these models
    #[arg(long, value_delimiter = ',')]
    model: Vec<String>,
    /// The strategies to run
    #[arg(long, value_delimiter = ',', default_value = "guided")]
    strategy: Vec<StrategyName>,
    /// Each is a fraction of the peers' budget, or a number of runs such as 30runs
    #[arg(long, value_delimiter = ',', default_value = "30runs,0.25,0.5,1")]
    budget: Vec<Budget>,
    /// Tunings for each cell
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The seed of the first tuning
    #[arg(long, default_value_t = 1)]
    first_seed: u32,
    /// Concurrent runs, on the simulated clock
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    slots: u16,
}

#[derive(Clone, Copy)]
enum Budget {
    Fraction(f64),
    Runs(u64),
}

impl FromStr for Budget {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        if let Some(count) = text.strip_suffix("runs") {
            return Ok(Self::Runs(count.parse()?));
        }
        let fraction: f64 = text.parse()?;
        ensure!(fraction > 0.0 && fraction.is_finite(), "a fraction must be positive and finite");
        Ok(Self::Fraction(fraction))
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fraction(fraction) => write!(formatter, "{fraction}"),
            Self::Runs(count) => write!(formatter, "{count} runs"),
        }
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let directory = arguments.data.clone().unwrap_or_else(|| root().join("xtask/replay"));
    let (peer_file, model_directory) = (directory.join("peers.tsv"), directory.join("models"));
    let peers =
        peer_file.exists().then(|| peers::load_costs(&peer_file)).transpose()?.unwrap_or_default();
    let mut names = arguments.model.clone();
    if names.is_empty() {
        let entries = model_directory.read_dir().context("--data has no models/")?;
        names = entries.flatten().map(|it| it.file_name().display().to_string()).collect();
        names.sort();
    }
    let load = |name: &String| ReplayModel::load(&model_directory.join(name));
    let models = names.iter().map(load).collect::<anyhow::Result<Vec<_>>>()?;
    let compute_default_cost = |model: &ReplayModel| {
        model.compute_test_cost(model.create_task().space.default_configuration())
    };
    let default_costs = Vec::from_iter(models.iter().map(compute_default_cost));
    let list_peer_costs = |name| peers.values().filter_map(move |costs| costs.get(name).copied());
    let best_peer_costs =
        Vec::from_iter(names.iter().map(|name| list_peer_costs(name).fold(f64::NAN, f64::min)));

    let create_cost_row = |label: String, costs: &[f64]| {
        let ratio = geometric_mean(costs) / geometric_mean(&best_peer_costs);
        let format = |cost: f64| if cost.is_nan() { String::new() } else { short(cost) };
        create_row(label, costs.iter().copied().chain([ratio]).map(format))
    };
    let create_header =
        |label: &str, last| create_row(label.into(), names.iter().cloned().chain([last]));
    let mut costs = vec![create_header("geometric mean test cost", "over best peer".into())];
    let mut regressions = vec![create_header("over 25% worse than the default", "all".into())];
    let mut spreads = vec![create_header("worst seed over median", "largest".into())];
    for strategy in &arguments.strategy {
        for &budget in &arguments.budget {
            let label = format!("{}, {budget}", strategy.to_strategy().name());
            eprintln!("{label}");
            let cells =
                Vec::from_iter(models.iter().map(|it| run_cell(it, *strategy, budget, &arguments)));
            let means = Vec::from_iter(cells.iter().map(|cell| geometric_mean(cell)));
            costs.push(create_cost_row(label.clone(), &means));
            let counts = Vec::from_iter(cells.iter().zip(&default_costs).map(|(cell, default)| {
                cell.iter().filter(|&&cost| cost > REGRESSION_FACTOR * default).count()
            }));
            let total = format!("{} of {}", counts.iter().sum::<usize>(), cells.concat().len());
            regressions.push(create_row(
                label.clone(),
                counts.iter().map(usize::to_string).chain([total]),
            ));
            let ratios = cells.iter().map(|cell| find_maximum(cell.clone()) / median(cell.clone()));
            let largest = find_maximum(ratios.clone());
            spreads.push(create_row(label, ratios.chain([largest]).map(short)));
        }
    }
    costs.push(create_cost_row("default configuration".into(), &default_costs));
    for (tuner, own) in &peers {
        let own = Vec::from_iter(names.iter().map(|name| *own.get(name).unwrap_or(&f64::NAN)));
        costs.push(create_cost_row(format!("{tuner}, 1"), &own));
    }
    if !peers.is_empty() {
        costs.push(create_cost_row("best peer, 1".into(), &best_peer_costs));
    }
    for table in [costs, regressions, spreads] {
        print_table(&table);
        println!();
    }
    Ok(())
}

/// The test cost of each seed's result.
fn run_cell(
    model: &ReplayModel,
    name: StrategyName,
    budget: Budget,
    arguments: &Arguments,
) -> Vec<f64> {
    let limits = match budget {
        Budget::Fraction(fraction) => model.get_limits(fraction),
        Budget::Runs(count) => Limits::runs(count),
    };
    let seeds = Vec::from_iter((u64::from(arguments.first_seed)..).take(arguments.seeds as usize));
    in_parallel(&seeds, |&seed| {
        let (strategy, slots) = (name.to_strategy(), arguments.slots.into());
        run_tuning(model, Settings { strategy, slots, seed, ..Settings::new(limits) }).test_cost
    })
}

fn create_row(label: String, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    std::iter::once(label).chain(cells).collect()
}

fn find_maximum(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, f64::max)
}
