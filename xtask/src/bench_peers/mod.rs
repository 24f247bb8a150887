//! Benchmarks beside other configurators.

pub mod cells;
mod compare;
pub mod install;
mod overhead;
pub mod peers;
pub mod space_files;
pub mod store;
pub mod table;
pub mod testbed;
pub mod tuner;
mod wrapper;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Tune real solvers with gga, irace, Optuna, ParamILS, SMAC and random search
    BenchPeers(compare::Arguments),
    /// Measure the tuner's own CPU and memory beside irace's, and how busy it keeps 64 slots
    BenchOverhead(overhead::Arguments),
    /// One solver run, as other configurators ask for it
    #[command(hide = true)]
    Wrapper(wrapper::Arguments),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::BenchPeers(arguments) => compare::run(arguments),
        Command::BenchOverhead(arguments) => overhead::run(arguments),
        Command::Wrapper(arguments) => wrapper::run(arguments),
    }
}
