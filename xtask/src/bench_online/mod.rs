//! Benchmarks of the online tuner.

mod cbc;
mod kinds;
mod overhead;
mod reactr;
mod simulated;
mod streams;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Solve simulated streams with the online tuner and its rivals
    #[command(name = "bench-online")]
    Simulated(simulated::Arguments),
    /// Solve growing auctions with the real CBC: by default, by the paper's method and by ours
    #[command(name = "bench-online-cbc")]
    Cbc(cbc::Arguments),
    /// Measure the delay of an answer, and memory, on a long stream
    #[command(name = "bench-online-overhead")]
    Overhead(overhead::Arguments),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Simulated(arguments) => simulated::run(arguments),
        Command::Cbc(arguments) => cbc::run(arguments),
        Command::Overhead(arguments) => overhead::run(arguments),
    }
}
