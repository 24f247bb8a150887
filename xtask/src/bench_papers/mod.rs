//! The experiments of the two papers that gga implements. docs/papers.md has their results.

mod auctions;
mod effort;
mod functions;
mod offline;
mod plot;
mod solvers;
mod statistics;
mod table;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Repeat the GGA paper's experiments on test functions: Table 1, and Figures 1 and 3
    #[command(name = "bench-functions")]
    Functions(functions::Arguments),
    /// Repeat the GGA paper's tunings of SAT solvers: Tables 2 to 4, section 4.2 and Figure 4
    #[command(name = "bench-solvers")]
    Solvers(solvers::Arguments),
    /// Repeat the online paper's Figure 1, on growing auctions
    #[command(name = "bench-auctions")]
    Auctions(auctions::Arguments),
    /// One run of SAT4J in the JVM that bench-solvers keeps
    #[command(hide = true)]
    Sat4j(solvers::sat4j::Call),
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Functions(arguments) => functions::run(arguments),
        Command::Solvers(arguments) => solvers::run(arguments),
        Command::Auctions(arguments) => auctions::run(arguments),
        Command::Sat4j(call) => solvers::sat4j::forward(call),
    }
}
