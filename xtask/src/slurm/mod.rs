//! `cargo xtask test-slurm` and `cargo xtask bench-slurm`: real Slurm, on this machine.

mod bench;
mod private_cluster;

use anyhow::ensure;
use gga::process::Cluster;

use crate::support::cargo;
use private_cluster::PrivateCluster;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the tests that need Slurm, each on a private cluster on the loopback interface
    TestSlurm,
    /// Measure how busy a Slurm job's slots are and what a run costs; outside a job, on a private cluster
    BenchSlurm,
}

pub fn run(command: Command) -> anyhow::Result<()> {
    let status = match command {
        Command::TestSlurm => {
            let words = "test --package gga-cli --test tune -- --ignored --test-threads 1 on_slurm";
            cargo(words).status()?
        }
        Command::BenchSlurm => match Cluster::from_environment()? {
            Some(cluster) => return bench::run(cluster),
            None => {
                let cluster = PrivateCluster::start()?;
                let mut job = cluster.command("salloc --quiet --nodes=2 --ntasks-per-node=4");
                job.arg(std::env::current_exe()?).arg("bench-slurm").status()?
            }
        },
    };
    ensure!(status.success(), "it ended with {status}");
    Ok(())
}
