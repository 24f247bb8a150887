//! `cargo xtask bench-auctions`: the online paper's experiment, on real MIP solvers.

mod figure;
mod method;
mod racing;
mod stream;

use std::fmt;

use self::method::Method;
use self::stream::{Solver, python_with_cplex};
use super::effort::Effort;
use crate::bench_peers::cells::{chosen, complete_all, spelling};
use crate::bench_peers::table::mean;
use crate::bench_peers::testbed::{Snapshot, Testbed};
use crate::support::short;

#[derive(clap::Args)]
pub struct Arguments {
    /// Only these solvers [default: CBC, and CPLEX if it is installed]
    #[arg(long, value_delimiter = ',')]
    solver: Vec<Solver>,
    /// Run only these methods; the figure still shows all that are stored
    #[arg(long, value_delimiter = ',')]
    tuner: Vec<Method>,
    #[command(flatten)]
    effort: Effort,
}

/// One pass over a stream.
struct Cell<'a> {
    testbed: &'a Testbed,
    method: Method,
    seed: u64,
}

pub fn run(Arguments { mut solver, tuner, effort }: Arguments) -> anyhow::Result<()> {
    if solver.is_empty() && python_with_cplex().is_none() {
        eprintln!("CPLEX is left out; to have it too: pip install cplex");
        solver.push(Solver::Cbc);
    }
    let dir = effort.folder.open()?;
    let snapshot = Snapshot::take(&dir)?;
    let prepare = |solver: Solver| solver.prepare(&effort, &snapshot, &dir);
    let testbeds = chosen(&solver).map(prepare).collect::<anyhow::Result<Vec<_>>>()?;

    let mut cells = Vec::new();
    for seed in effort.seeds().filter(|_| !effort.table) {
        for testbed in &testbeds {
            cells.extend(chosen(&tuner).map(|method| Cell { testbed, method, seed }));
        }
    }
    for Cell { testbed, method, seed } in cells.iter().filter(|_| effort.fresh) {
        method.entry(testbed, *seed).forget()?;
    }
    let completed = complete_all(&cells, effort.jobs, |&Cell { testbed, method, seed }, show| {
        let pass = method.pass(testbed, seed, &snapshot, &dir, show)?;
        show(&format!("{} ms an auction", short(1e3 * mean(&pass.seconds))));
        Ok(())
    });
    for testbed in &testbeds {
        figure::show(testbed, effort.seeds(), effort.plots(&dir))?;
    }
    completed
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}, seed {}", self.testbed.name, spelling(&self.method), self.seed)
    }
}
