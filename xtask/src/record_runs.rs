//! `cargo xtask record-runs`: measured runs of a real solver, as training data for a replay model.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::bail;
use gga::Scenario;
use gga::race::{Case, Job, Status};
use gga::space::{Configuration, Space};
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::bench_peers::space_files;
use crate::bench_peers::testbed::{Runner, without_keys};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scenario with a runtime objective
    scenario: PathBuf,
    /// The directory for space.pcs and runs.csv
    output_directory: PathBuf,
    /// The cutoff, in seconds
    #[arg(long)]
    cutoff: f64,
    /// The duration of the recording, in seconds
    #[arg(long)]
    seconds: u64,
    /// The number of instances to use, from the start of the scenario's list
    #[arg(long, default_value_t = 100)]
    instances: usize,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { scenario, output_directory, cutoff, seconds, instances } = arguments;
    let scenario = load_with_cutoff(&scenario, cutoff)?;
    let (space, mut runner) = (scenario.space(), Runner::new(&scenario)?);
    let instance_count = instances.min(scenario.target.instances.len());
    fs::create_dir_all(&output_directory)?;
    fs::write(output_directory.join("space.pcs"), space_files::classic_pcs(space)?)?;
    let mut table = csv::Writer::from_path(output_directory.join("runs.csv"))?;
    let names = Vec::from_iter(space.parameters().iter().map(|it| it.name.as_str()));
    table.write_record(["instance", "seed", "status", "value"].iter().chain(&names))?;

    let (mut rng, start) = (ChaCha8Rng::seed_from_u64(1), Instant::now());
    for id in (0..).take_while(|_| start.elapsed() < Duration::from_secs(seconds)) {
        let configuration = sample_configuration(space, &mut rng);
        let case = Case { instance: id as usize % instance_count, seed: id + 1, held_out: false };
        let job = Job::new(id, configuration, case, cutoff);
        let outcome = runner.run(&job)?;
        let status = match outcome.status {
            Status::Solved => "ok",
            Status::Capped => bail!("run {id} was capped below the cutoff of {cutoff} s"),
            // A crash has the same penalty as a timeout.
            _ => "timeout",
        };
        let (instance, seconds) = (case.instance.to_string(), outcome.seconds.to_string());
        let get_value = |name: &&str| {
            space.value(&job.configuration, name).map_or(String::new(), |it| it.to_string())
        };
        let fields = [instance, case.seed.to_string(), status.into(), seconds];
        table.write_record(fields.into_iter().chain(names.iter().map(get_value)))?;
    }
    Ok(table.flush()?)
}

fn load_with_cutoff(path: &std::path::Path, cutoff: f64) -> anyhow::Result<Scenario> {
    let text = without_keys(&fs::read_to_string(path)?, &["cutoff"]);
    let mut builder = tempfile::Builder::new();
    let copy = builder.suffix(".yaml").tempfile_in(path.with_file_name("."))?;
    fs::write(&copy, format!("{text}cutoff: {cutoff}\n"))?;
    Ok(Scenario::load(copy.path())?)
}

/// Half of the samples are uniform. The others keep a random fraction of the default's values,
/// because tuners spend many runs near the default.
fn sample_configuration(space: &Space, rng: &mut impl Rng) -> Configuration {
    let (mut genome, _) = space.sample(rng);
    let default_probability = rng.random_range(-1.0..1.0);
    for (gene, default) in genome.0.iter_mut().zip(&space.default_genome().0) {
        if rng.random::<f64>() < default_probability {
            *gene = *default;
        }
    }
    space.approach(space.default_genome(), &genome, rng).1
}
