//! Benchmarks of the offline tuner on the arena's simulated solvers.

mod large;
mod plot;
mod strategies;

use gga::offline::{Settings, Strategy};

use crate::arena::{Family, Landscape};
use crate::simulated::run_tuning;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Tune the arena's simulated solvers with every strategy, beside the recorded peers
    #[command(name = "bench-arena")]
    Strategies(strategies::Arguments),
    /// Tune many parameters of which few matter, and measure the tuner's time and memory
    #[command(name = "bench-large")]
    Large(large::Arguments),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Strategies(arguments) => strategies::run(arguments),
        Command::Large(arguments) => large::run(arguments),
    }
}

/// One tuning on the simulated clock.
struct Trial {
    family: Family,
    member: u64,
    strategy: Strategy,
    /// Of the family's budget.
    share: f64,
    slots: usize,
    seed: u64,
}

struct Scores {
    /// The test costs of the result and of the default.
    result: f64,
    default: f64,
    /// The share of the slots' time that went into runs.
    busy: f64,
}

impl Trial {
    fn run(&self) -> Scores {
        let (landscape, limits) =
            (Landscape::new(self.family, self.member), self.family.limits(self.share));
        let settings = Settings {
            strategy: self.strategy.clone(),
            slots: self.slots,
            seed: self.seed,
            ..Settings::new(limits)
        };
        let tuning = run_tuning(&landscape, settings);
        Scores {
            result: tuning.test_cost,
            default: landscape.score(landscape.space.default_configuration()),
            busy: tuning.utilization,
        }
    }
}

/// A table's row: its heading, a cell for each family, and one for them all.
fn row(
    heading: impl ToString,
    cells: impl IntoIterator<Item = impl ToString>,
    all: impl ToString,
) -> Vec<String> {
    let cells = cells.into_iter().map(|cell| cell.to_string());
    std::iter::once(heading.to_string()).chain(cells).chain([all.to_string()]).collect()
}

/// The first wave of 64 blind runs meets every pair of values that crashes.
#[test]
fn crashes_do_not_lead_many_slots_astray() {
    let (family, strategy) = (crate::arena::FAMILIES[3], Strategy::Guided);
    let scores = Trial { family, member: 1, strategy, share: 0.5, slots: 64, seed: 1 }.run();
    assert!(scores.result < scores.default / 5.0, "{}", scores.result);
}
