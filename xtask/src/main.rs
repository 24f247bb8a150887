//! Benchmarks and experiments: `cargo xtask --help`.

mod arena;
mod bench_arena;
mod bench_cluster;
mod bench_online;
mod bench_papers;
mod bench_peers;
mod bench_racer;
mod bench_replay;
mod bench_speed;
mod check_install;
mod instances;
mod record_runs;
mod replay;
mod simulated;
mod slurm;
mod soak;
mod support;

use std::process::ExitCode;

use clap::Parser;

/// Benchmarks and experiments.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Generate the instances of a scenario in scenarios/
    Instances(instances::Arguments),
    #[command(flatten)]
    Arena(bench_arena::Command),
    #[command(flatten)]
    Peers(bench_peers::Command),
    #[command(flatten)]
    Online(bench_online::Command),
    #[command(flatten)]
    Slurm(slurm::Command),
    #[command(flatten)]
    Papers(bench_papers::Command),
    /// Tune real solvers that are replayed from measured runs, beside the recorded peers
    BenchReplay(bench_replay::Arguments),
    /// Run random configurations of a real solver, as data for a replay model
    RecordRuns(record_runs::Arguments),
    /// Time what the racer adds to a run, and how fast it cancels one
    BenchRacer,
    /// Time every command and example on small and large inputs
    BenchSpeed(bench_speed::Arguments),
    /// Tune a solver that misbehaves in every way, and kill the tuner at random
    Soak(soak::Arguments),
    /// Package every crate, install gga from the packages and from git, and tune with both
    CheckInstall(check_install::Arguments),
    #[command(hide = true)]
    SoakSolver(soak::solver::Arguments),
    #[command(hide = true)]
    SpeedClosure { parameters: usize },
    /// Tune on many simulated slots with delayed messages, against one slot
    BenchCluster(bench_cluster::Arguments),
}

fn main() -> anyhow::Result<ExitCode> {
    if let Some(code) = gga::process::supervise_if_asked() {
        return Ok(code);
    }
    let task = Task::parse();
    // The test of the docs has no time for the benchmarks that they name.
    if std::env::var_os("XTASK_ONLY_PARSE").is_some() {
        return Ok(ExitCode::SUCCESS);
    }
    match task {
        Task::Instances(arguments) => instances::run(arguments),
        Task::Arena(command) => bench_arena::run(command),
        Task::Peers(command) => bench_peers::run(command),
        Task::Online(command) => bench_online::run(command),
        Task::Slurm(command) => slurm::run(command),
        Task::Papers(command) => bench_papers::run(command),
        Task::BenchReplay(arguments) => bench_replay::run(arguments),
        Task::RecordRuns(arguments) => record_runs::run(arguments),
        Task::BenchRacer => bench_racer::run(),
        Task::BenchSpeed(arguments) => bench_speed::run(arguments),
        Task::Soak(arguments) => soak::run(arguments),
        Task::CheckInstall(arguments) => check_install::run(arguments),
        Task::SoakSolver(arguments) => soak::solver::run(arguments),
        Task::SpeedClosure { parameters } => bench_speed::closure(parameters),
        Task::BenchCluster(arguments) => bench_cluster::run(arguments),
    }?;
    Ok(ExitCode::SUCCESS)
}
