//! `cargo xtask bench-online`: every method on the simulated streams.

use clap::ValueEnum;
use clap::builder::PossibleValuesParser;
use gga::online::{Contest, Entry, OnlineTuner, Role, Rule, Settings, Strategy};
use gga::race::{Executor, Job, Limits, Objective, Simulation, Usage, drive};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde_json::{Map, json};

use super::reactr::Reactr;
use super::streams::{AWKWARD, DRIFTING, Stream};
use crate::arena::{CUTOFF, STREAM_LENGTH};
use crate::support::{geometric_mean, in_parallel, print_table, short};

#[derive(clap::Args)]
pub struct Arguments {
    /// Which landscape of each family
    #[arg(long, default_value_t = 1)]
    member: u64,
    /// Passes over each stream
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The methods to run [default: all, or with --json only guided]
    #[arg(long, value_enum, value_delimiter = ',')]
    methods: Vec<Method>,
    /// The streams to run [default: all]
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(all_streams()))]
    streams: Vec<String>,
    /// The numbers of racers to try
    #[arg(long, value_delimiter = ',', default_value = "2,6", value_parser = clap::value_parser!(u8).range(1..=30))]
    racers: Vec<u8>,
    /// Print one JSON object. Its keys "2" and "6" hold the guided strategy's geometric mean
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// The default configuration on every racer
    Default,
    Paper,
    PaperCold,
    Reactr,
    GuidedCold,
    Guided,
}

fn all_streams() -> Vec<&'static str> {
    [&DRIFTING[..], &AWKWARD].concat()
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let Arguments { member, seeds, mut methods, streams, racers, json } = arguments;
    if methods.is_empty() {
        methods = if json { vec![Method::Guided] } else { Method::value_variants().into() };
    }
    let mut names = all_streams();
    names.retain(|name| streams.is_empty() || streams.iter().any(|wanted| wanted == name));
    let streams = in_parallel(&names, |name| Stream::new(name, member));
    let head = ["racers", "method", "drifting"].iter().chain(&names);
    let mut rows = vec![head.map(|&name| name.to_owned()).collect()];
    let (mut summary, mut details) = (Map::new(), Vec::new());
    for racers in racers.into_iter().map(usize::from) {
        for &method in &methods {
            let mean = |stream: &Stream| {
                let pass = |&seed: &u64| method.mean_seconds(stream, racers, seed);
                in_parallel(&Vec::from_iter(1..=seeds), pass).iter().sum::<f64>() / seeds as f64
            };
            let means: Vec<f64> = streams.iter().map(mean).collect();
            let drifting =
                names.starts_with(&DRIFTING).then(|| geometric_mean(&means[..DRIFTING.len()]));
            if method == Method::Guided {
                summary.insert(racers.to_string(), drifting.into());
            }
            let figures = [drifting.map_or("-".into(), short)]
                .into_iter()
                .chain(means.iter().copied().map(short));
            rows.push([racers.to_string(), method.name()].into_iter().chain(figures).collect());
            let by_name =
                Map::from_iter(names.iter().zip(means).map(|(&n, m)| (n.into(), m.into())));
            details.push(json!({"racers": racers, "method": method.name(), "streams": by_name}));
        }
    }
    if json {
        summary.insert("details".into(), details.into());
        println!("{}", serde_json::to_string_pretty(&summary)?);
    } else {
        print_table(&rows);
    }
    Ok(())
}

impl Method {
    fn name(self) -> String {
        self.to_possible_value().expect("none is skipped").get_name().into()
    }

    /// From an instance's arrival to its answer. One without an answer costs the cutoff.
    fn mean_seconds(self, stream: &Stream, racers: usize, seed: u64) -> f64 {
        let objective = Objective::par10(CUTOFF);
        let instances = 0..STREAM_LENGTH as usize;
        let total: f64 = match self {
            Method::Default => {
                let mut rng = ChaCha8Rng::seed_from_u64(seed);
                let default = stream.space.default_configuration();
                let solve = |instance| {
                    let copies =
                        (0..racers).map(|_| Entry::new(default.clone(), Role::Floor, &mut rng));
                    let mut contest =
                        Contest::new(objective, Rule::FirstAnswer, instance, copies.collect());
                    race(&mut contest, stream)
                };
                instances.map(solve).sum()
            }
            Method::Reactr => {
                let mut tuner = Reactr::new(stream.space.clone(), seed);
                let solve = |instance| {
                    let mut contest = tuner.contest(objective, racers, instance);
                    let seconds = race(&mut contest, stream);
                    tuner.learn(&contest);
                    seconds
                };
                instances.map(solve).sum()
            }
            _ => {
                let is_paper = matches!(self, Method::Paper | Method::PaperCold);
                let settings = Settings {
                    strategy: if is_paper { Strategy::Paper } else { Strategy::Guided },
                    cold: matches!(self, Method::PaperCold | Method::GuidedCold),
                    deterministic: stream.is_deterministic(),
                    seed,
                    ..Settings::new(objective, racers)
                };
                let mut tuner = OnlineTuner::new(stream.space.clone(), settings);
                let solve = |instance| {
                    let mut contest = tuner.contest(instance);
                    let seconds = race(&mut contest, stream);
                    tuner.learn(&contest);
                    seconds
                };
                instances.map(solve).sum()
            }
        };
        total / STREAM_LENGTH as f64
    }
}

fn race(contest: &mut Contest, stream: &Stream) -> f64 {
    let mut executor =
        Simulation::new(contest.entries().len(), CUTOFF, |job: &Job| stream.run(job));
    drive(contest, &mut executor, Limits::default(), Usage::default(), &mut ())
        .expect("simulations do not fail");
    if contest.winner().is_some() { executor.now() } else { CUTOFF }
}
