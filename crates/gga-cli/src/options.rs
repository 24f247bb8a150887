//! The options that several commands share.

use std::num::NonZero;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gga::offline::{Breeding, PaperSettings, Strategy};
use gga::process::{Cluster, Supervisor};
use gga::race::Limits;
use gga::scenario::parse_seconds;

/// Options that do not go together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Misuse(pub &'static str);

/// How much to run, and how much at once.
#[derive(Args)]
pub struct Spending {
    /// Solver time to spend, summed over all runs: 600, 10m, 2h
    #[arg(long, value_name = "DURATION", value_parser = parse_seconds)]
    budget: Option<f64>,
    /// Wall-clock time to spend
    #[arg(long, value_name = "DURATION", value_parser = parse_seconds)]
    time: Option<f64>,
    /// Solver runs to spend
    #[arg(long, value_name = "N")]
    runs: Option<NonZero<u64>>,
    /// Solvers to run at once [default: one for each core, or each CPU of a Slurm job]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
}

impl Spending {
    pub fn limits(&self) -> Limits {
        Limits {
            solver_seconds: self.budget,
            wall_seconds: self.time,
            runs: self.runs.map(NonZero::get),
        }
    }

    pub fn jobs(&self) -> Option<NonZero<usize>> {
        self.jobs.and_then(|jobs| NonZero::new(jobs.into()))
    }
}

/// This program, on the cluster that it was started on, if any.
pub fn supervisor() -> anyhow::Result<Supervisor> {
    Ok(Supervisor::this_program()?.on(Cluster::from_environment()?))
}

#[derive(Args)]
pub struct TuningOptions {
    #[command(flatten)]
    spending: Spending,
    /// Seed of the tuner's random choices [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Folder for the journal and the result [default: gga-out/NAME]
    #[arg(long, short, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// How to search
    #[arg(long, value_enum, default_value_t)]
    strategy: StrategyName,
    /// Learn from the tuning in this folder, even if parameters or instances have changed
    #[arg(long, value_name = "DIR")]
    warm_start: Option<PathBuf>,
    /// Spend nothing on trying the result against the default
    #[arg(long)]
    no_validate: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    paper: PaperOptions,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum StrategyName {
    /// A surrogate proposes configurations, and their runs decide the incumbent
    #[default]
    Guided,
    /// GGA as published
    Paper,
    /// Random configurations race the best so far
    Random,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "With --strategy paper")]
struct PaperOptions {
    /// Individuals of both genders [default: from the budget]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=100_000))]
    population: Option<u32>,
    /// Generations [default: until the budget ends]
    #[arg(long, value_name = "N")]
    generations: Option<NonZero<usize>>,
    /// Individuals in one race [default: 8; for a reported value, all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    group_size: Option<u32>,
    /// X: the part of each race that may mate [default: 10]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    winners: Option<f64>,
    /// P: the chance to inherit from the same parent as the node above [default: 90]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    linkage: Option<f64>,
    /// M: the chance that a gene mutates [default: 10]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    mutation_rate: Option<f64>,
    /// A: the generations that an individual lives [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    max_age: Option<u16>,
    /// S: the deviation of a mutation, as a part of the range [default: 10]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    mutation_width: Option<f64>,
}

impl TuningOptions {
    pub fn resolve(&self, default_out: PathBuf) -> anyhow::Result<gga::Options> {
        if self.strategy != StrategyName::Paper && self.paper != PaperOptions::default() {
            return Err(Misuse("the population's settings need --strategy paper").into());
        }
        Ok(gga::Options {
            limits: self.spending.limits(),
            jobs: self.spending.jobs(),
            seed: self.seed,
            strategy: match self.strategy {
                StrategyName::Guided => Strategy::Guided,
                StrategyName::Paper => Strategy::Paper(self.paper.resolve()),
                StrategyName::Random => Strategy::Random,
            },
            validate: !self.no_validate,
            warm_start: self.warm_start.clone(),
            ..gga::Options::new(self.out.clone().unwrap_or(default_out), supervisor()?)
        })
    }
}

impl PaperOptions {
    fn resolve(&self) -> PaperSettings {
        let paper = PaperSettings::default();
        PaperSettings {
            winning_share: self.winners.unwrap_or(paper.winning_share),
            breeding: Breeding {
                linkage: self.linkage.unwrap_or(paper.breeding.linkage),
                mutation_rate: self.mutation_rate.unwrap_or(paper.breeding.mutation_rate),
                mutation_width: self.mutation_width.unwrap_or(paper.breeding.mutation_width),
            },
            lifespan: self.max_age.map_or(paper.lifespan, usize::from),
            population: self.population.map(|size| size as usize),
            generations: self.generations.map(NonZero::get),
            group_size: self.group_size.map(|size| size as usize),
            ..paper
        }
    }
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let percent =
        text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.map(|percent: f64| percent / 100.0).ok_or("write a number from 0 to 100")
}
