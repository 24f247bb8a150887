//! `cargo xtask bench-arena`.

use std::path::PathBuf;

use gga::offline::Strategy;

use super::plot::{self, Curve};
use super::{Scores, Trial, row};
use crate::arena::{FAMILIES, Family, peers};
use crate::simulated::StrategyName;
use crate::support::{geometric_mean, in_parallel, median, print_table, short};

#[derive(clap::Args)]
pub struct Arguments {
    /// Which landscape of each family; the peers were recorded on 1
    #[arg(long, default_value_t = peers::MEMBER)]
    member: u64,
    /// Tunings for each cell
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The strategies to run
    #[arg(long, value_delimiter = ',', default_value = "guided,paper,random")]
    strategy: Vec<StrategyName>,
    /// Each budget is the peers' divided by one of these
    #[arg(long, value_delimiter = ',', default_value = "8,4,2,1", value_parser = clap::value_parser!(u16).range(1..=100))]
    divisors: Vec<u16>,
    /// Runs at once, on the simulated clock
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    slots: u16,
    /// Write a plot of cost against budget to this SVG file; for member 1
    #[arg(long)]
    plot: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    // Only the recorded member has peers to compare with.
    let best_peers =
        (arguments.member == peers::MEMBER).then(|| FAMILIES.each_ref().map(peers::best));
    let last_heading = if best_peers.is_some() { "over best peer" } else { "geometric mean" };
    let summary = |costs: [f64; 7]| {
        geometric_mean(&costs) / best_peers.map_or(1.0, |best| geometric_mean(&best))
    };
    let mut table = vec![row("median test cost", FAMILIES.map(|family| family.name), last_heading)];
    let (mut curves, mut default) = (Vec::new(), [0.0; 7]);
    for name in &arguments.strategy {
        let strategy = name.to_strategy();
        let mut curve = Curve { name: strategy.name(), points: Vec::new() };
        for &divisor in &arguments.divisors {
            let label = format!("{}, {}", strategy.name(), plot::budget_name(divisor));
            eprintln!("{label}");
            let cells = FAMILIES.map(|family| cell(family, &strategy, divisor, &arguments));
            let of_cells = |figure: fn(&[Scores]) -> f64| cells.each_ref().map(|cell| figure(cell));
            let medians = of_cells(|cell| median(cell.iter().map(|scores| scores.result)));
            table.push(row(&label, medians.map(short), short(summary(medians))));
            if strategy == Strategy::Guided {
                let means = of_cells(|cell| {
                    geometric_mean(&Vec::from_iter(cell.iter().map(|it| it.result)))
                });
                table.push(row(
                    format!("{label}, geometric mean"),
                    means.map(short),
                    short(summary(means)),
                ));
            }
            curve.points.push((divisor, summary(medians)));
            default = of_cells(|cell| cell[0].default);
            if divisor == 1 && strategy == Strategy::Guided {
                let worst =
                    of_cells(|cell| cell.iter().map(|scores| scores.result).fold(0.0, f64::max));
                table.push(row(
                    format!("{label}, worst seed"),
                    worst.map(short),
                    short(summary(worst)),
                ));
            }
            if arguments.slots > 1 {
                let busy = of_cells(|cell| 100.0 * median(cell.iter().map(|scores| scores.busy)));
                table.push(row(format!("{label}, % of slots busy"), busy.map(short), ""));
            }
        }
        curves.push(curve);
    }
    table.push(row("default configuration", default.map(short), short(summary(default))));
    if let Some(best) = best_peers {
        table.extend(peer_rows());
        table.push(row("best peer, whole", best.map(short), short(1.0)));
    }
    print_table(&table);
    if let Some(path) = arguments.plot {
        anyhow::ensure!(
            best_peers.is_some(),
            "the plot shows costs over the peers', so it needs member 1"
        );
        std::fs::write(path, plot::draw(&curves))?;
    }
    Ok(())
}

fn cell(family: Family, strategy: &Strategy, divisor: u16, arguments: &Arguments) -> Vec<Scores> {
    let (member, share, slots) =
        (arguments.member, 1.0 / f64::from(divisor), arguments.slots.into());
    let trial = |seed| Trial { family, member, strategy: strategy.clone(), share, slots, seed };
    in_parallel(&Vec::from_iter((1..=arguments.seeds).map(trial)), Trial::run)
}

fn peer_rows() -> Vec<Vec<String>> {
    let medians = FAMILIES.each_ref().map(peers::medians);
    let names: std::collections::BTreeSet<&String> =
        medians.iter().flat_map(|family| family.keys()).collect();
    let cells = |name: &String| {
        medians.each_ref().map(|family| family.get(name).map_or(String::new(), |&cost| short(cost)))
    };
    names.into_iter().map(|name| row(format!("{name}, whole"), cells(name), "")).collect()
}
