//! `cargo xtask bench-large`: a simulated solver with many parameters, of which few matter.

use std::sync::Arc;
use std::time::Instant;

use gga::offline::{Settings, Task};
use gga::race::{Job, Limits, Outcome};
use gga::space::{Configuration, Parameter, Space};
use nix::sys::resource::{UsageWho, getrusage};

use crate::arena::{FAMILIES, Family, Landscape};
use crate::simulated::{SimulatedSolver, run_tuning};
use crate::support::{print_table, short};

#[derive(clap::Args)]
pub struct Arguments {
    /// All parameters
    #[arg(long, default_value_t = 800)]
    parameters: usize,
    /// The parameters that affect the runtime
    #[arg(long, default_value_t = 10)]
    relevant: usize,
    /// The budget of each tuning
    #[arg(long, default_value_t = 5000)]
    runs: u64,
    /// Tunings, each on another landscape
    #[arg(long, default_value_t = 5)]
    members: u64,
}

/// A landscape's parameters, followed by others that have no effect.
struct PaddedSolver {
    landscape: Landscape,
    space: Arc<Space>,
}

impl PaddedSolver {
    fn new(relevant_count: usize, parameter_count: usize, member: u64) -> anyhow::Result<Self> {
        // cdcl26's mixture of domains. No relevant parameter is inactive or already at its best.
        let family = Family { conditional: 0.0, default_right: 0.0, traps: 0, ..FAMILIES[2] };
        let create = |parameters| Landscape::new(Family { parameters, ..family }, member);
        let (landscape, padding) = (create(relevant_count), create(parameter_count));
        let irrelevant = padding.space.parameters().iter().skip(relevant_count);
        let parameters =
            landscape.space.parameters().iter().chain(irrelevant).map(Parameter::clone);
        Ok(Self { space: Space::of(parameters)?.into(), landscape })
    }

    fn project(&self, configuration: &Configuration) -> Configuration {
        self.landscape.space.with_genes(configuration.genes()).expect("nothing is forbidden")
    }
}

impl SimulatedSolver for PaddedSolver {
    fn create_task(&self) -> Task {
        Task { space: self.space.clone(), ..self.landscape.create_task() }
    }

    fn get_limits(&self, fraction: f64) -> Limits {
        self.landscape.get_limits(fraction)
    }

    fn simulate(&self, job: &Job) -> Outcome {
        let configuration = self.project(&job.configuration);
        self.landscape.simulate(&Job { configuration, ..job.clone() })
    }

    fn compute_test_cost(&self, configuration: &Configuration) -> f64 {
        self.landscape.compute_test_cost(&self.project(configuration))
    }
}

pub fn run(Arguments { parameters, relevant, runs, members }: Arguments) -> anyhow::Result<()> {
    let headings = [
        "member",
        "default's cost",
        "result's cost",
        "cost when tuning the relevant alone",
        "relevant changed",
        "others changed",
        "CPU ms a run",
    ];
    let mut table = vec![headings.map(String::from).to_vec()];
    for member in 1..=members {
        let solver = PaddedSolver::new(relevant, parameters, member)?;
        let (settings, start) = (Settings::new(Limits::runs(runs)), Instant::now());
        let tuning = run_tuning(&solver, settings.clone());
        let milliseconds = 1e3 * start.elapsed().as_secs_f64() / tuning.run_count as f64;
        let default = solver.space.default_configuration();
        let changed =
            Vec::from_iter(tuning.incumbent.genes().zip(default.genes()).map(|(a, b)| a != b));
        let count_changed = |flags: &[bool]| flags.iter().filter(|flag| **flag).count().to_string();
        table.push(vec![
            member.to_string(),
            short(solver.compute_test_cost(default)),
            short(tuning.test_cost),
            short(run_tuning(&solver.landscape, settings).test_cost),
            count_changed(&changed[..relevant]),
            count_changed(&changed[relevant..]),
            short(milliseconds),
        ]);
    }
    print_table(&table);
    println!("Peak memory: {} MB", getrusage(UsageWho::RUSAGE_SELF)?.max_rss() / 1000);
    Ok(())
}

/// On this member, the surrogate's chain diverges unless it is restarted.
#[test]
fn ten_relevant_parameters_are_found_among_800() {
    let solver = PaddedSolver::new(10, 800, 1).unwrap();
    let tuning = run_tuning(&solver, Settings::new(Limits::runs(2000)));
    let default_cost = solver.compute_test_cost(solver.space.default_configuration());
    assert!(tuning.test_cost < default_cost / 10.0, "{}", tuning.test_cost);
}
