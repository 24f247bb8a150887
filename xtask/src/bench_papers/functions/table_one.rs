//! Table 1: GGA with three trees against a genetic algorithm on bit strings.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::bit_strings::Rival;
use super::problem::{Function, Problem, Shape};
use super::published;
use super::search::{Found, Size, evolve};
use crate::bench_papers::table::{Table, row};
use crate::bench_peers::table::mean;
use crate::support::{in_parallel, short};

/// The columns.
pub const IND: usize = 0;
pub const SEM: usize = 2;
pub const GA: usize = 3;

pub struct Row {
    pub function: Function,
    pub size: Size,
    pub published: [f64; 4],
    published_evaluations: [f64; 4],
    runs: Vec<Run>,
}

/// Every search on one draw of the constants.
struct Run {
    /// IND, DEP, SEM, the GA and the control.
    found: [Found; 5],
    /// The different points that SEM evaluated.
    distinct: usize,
    minimum: f64,
}

impl Row {
    pub fn measure(published: published::Row, runs: u64) -> Self {
        let (function, population, generations, published, published_evaluations) = published;
        let size = Size { population, generations };
        let spaces =
            [Shape::Independent, Shape::Dependent, Shape::Semantic].map(|it| function.space(it));
        let runs = in_parallel(&Vec::from_iter(1..=runs), |&seed| {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed);
            let problem = Problem::draw(function, rng);
            let [(ind, _), (dep, _), (sem, distinct)] =
                spaces.each_ref().map(|space| evolve(&problem, space, size, rng, |_| {}));
            let [ga, control] =
                [Rival::Roulette, Rival::Tournament].map(|it| it.search(&problem, size, rng));
            Run { found: [ind, dep, sem, ga, control], distinct, minimum: problem.minimum() }
        });
        Self { function, size, published, published_evaluations, runs }
    }

    pub fn name(&self) -> String {
        format!("{}-{}-{}", self.function.name(), self.size.population, self.size.generations)
    }

    /// A column's mean best value, in thousands.
    pub fn value(&self, column: usize) -> f64 {
        self.thousands(|run| run.found[column].best)
    }

    /// A column's mean evaluations, in thousands.
    pub fn evaluations(&self, column: usize) -> f64 {
        self.thousands(|run| run.found[column].evaluations as f64)
    }

    pub fn is_ever_below_the_minimum(&self) -> bool {
        self.runs.iter().any(|run| run.found.iter().any(|found| found.best < run.minimum))
    }

    fn thousands(&self, of: impl Fn(&Run) -> f64) -> f64 {
        mean(&Vec::from_iter(self.runs.iter().map(of))) / 1e3
    }
}

pub fn print(rows: &[Row], runs: u64) {
    let mut table = Table::new(
        format!("Table 1: means of {runs} runs, in thousands; the paper's in brackets"),
        row![
            "function-population-generations",
            "IND",
            "DEP",
            "SEM",
            "GA",
            "control GA",
            "exact minimum",
            "SEM's evaluations",
            "distinct",
            "GA's evaluations"
        ],
    );
    let beside = |ours: f64, published: f64| format!("{} ({published})", short(ours));
    for row in rows {
        let [ind, dep, sem, ga] = [0, 1, 2, 3].map(|it| beside(row.value(it), row.published[it]));
        let [of_sem, of_ga] =
            [SEM, GA].map(|it| beside(row.evaluations(it), row.published_evaluations[it]));
        let (control, minimum) =
            (short(row.value(GA + 1)), short(row.thousands(|run| run.minimum)));
        let distinct = short(row.thousands(|run| run.distinct as f64));
        table.add(row![row.name(), ind, dep, sem, ga, control, minimum, of_sem, distinct, of_ga]);
    }
    table.print();
    let ratios = rows.iter().flat_map(|row| [IND, SEM].map(|it| row.value(it) / row.published[it]));
    let (low, high) = ratios.fold((f64::MAX, 0f64), |(low, high), it| (low.min(it), high.max(it)));
    println!("\nIND and SEM are {low:.2} to {high:.2} times the paper's.");
}
