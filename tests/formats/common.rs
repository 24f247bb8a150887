//! Checks that hold for the files of any format.

use std::fs;
use std::path::{Path, PathBuf};

use gga::Scenario;
use gga::race::{Case, Job};
use gga::scenario::Parameters;
use gga::space::Space;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::support::Sandbox;

pub fn here(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats").join(name)
}

pub fn shared(name: &str) -> PathBuf {
    here("../../../shared").join(name)
}

/// A folder with all our samples in it, and their names.
pub fn samples() -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::new();
    let entries = fs::read_dir(here("samples")).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    for name in &names {
        sandbox.write(name, fs::read(here("samples").join(name)).unwrap());
    }
    (sandbox, names)
}

pub fn counts(space: &Space) -> [usize; 4] {
    let all = space.parameters().len();
    let conditional = (0..all).filter(|&index| space.has_condition(index)).count();
    [
        all,
        conditional,
        space.definition().forbidden.len(),
        space.values(space.default_configuration()).count(),
    ]
}

/// Samples are in range, stay as they are when expressed again, and can be typed.
pub fn assert_samples_are_valid(space: &Space, count: usize) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..count {
        let (_, sample) = space.sample(&mut rng);
        for (parameter, gene) in space.parameters().iter().zip(sample.genes()) {
            assert!(gene.is_none_or(|gene| parameter.domain.contains(gene)), "{parameter:?}");
        }
        let texts: Vec<_> =
            space.values(&sample).map(|(p, value)| (&p.name, value.to_string())).collect();
        assert_eq!(
            space.configure(texts.iter().map(|(name, value)| (name.as_str(), value.as_str()))),
            Ok(sample)
        );
    }
}

pub fn assert_yaml_gives_the_same(parameters: &Parameters, sandbox: &Sandbox) {
    let yaml = parameters.to_yaml();
    sandbox.write("converted.yaml", &yaml);
    let again =
        Parameters::load(sandbox.path("converted.yaml")).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(again.space.definition(), parameters.space.definition(), "{yaml}");
    assert_eq!(again.starts, parameters.starts);
    for index in 0..again.space.parameters().len() {
        assert_eq!(again.space.restriction(index), parameters.space.restriction(index));
    }
}

pub fn assert_yaml_runs_the_same(scenario: &Scenario) {
    let sandbox = Sandbox::new();
    sandbox.write("converted.yaml", scenario.to_yaml());
    let again =
        Scenario::load(sandbox.path("converted.yaml")).unwrap_or_else(|error| panic!("{error}"));
    let settings = |own: &Scenario| {
        let target = &own.target;
        let run =
            (target.reading.clone(), target.bounds, target.instances.clone(), own.test_instances);
        (run, own.objective, own.limits, own.deterministic, own.seed, own.jobs, own.starts.clone())
    };
    assert_eq!(settings(&again), settings(scenario));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..20 {
        let job = Job { configuration: scenario.space().sample(&mut rng).1, ..job(scenario, 0.5) };
        let [one, other] =
            [scenario, &again].map(|own| own.target.invocation(&job, Path::new(".")));
        assert_eq!(one, other);
    }
}

/// The default on the first instance, with seed 42.
pub fn job(scenario: &Scenario, cap: f64) -> Job {
    let configuration = scenario.space().default_configuration().clone();
    Job::new(0, configuration, Case { instance: 0, seed: 42, held_out: false }, cap)
}

/// The command of that job, with a bar between its arguments.
pub fn call(scenario: &Scenario, cap: f64) -> String {
    scenario.target.invocation(&job(scenario, cap), Path::new(".")).argv.join("|")
}

/// The first column of a ledger adds up to what the tuning says it has spent.
#[track_caller]
pub fn assert_ledger_agrees(ledger: &str, result: &serde_json::Value, tolerance: f64) {
    let seconds = |line: &str| line.split_whitespace().next().unwrap().parse::<f64>().unwrap();
    let (booked, spent) =
        (ledger.lines().map(seconds).sum::<f64>(), result["spent"].as_f64().unwrap());
    assert!((booked - spent).abs() <= tolerance * booked, "{booked} booked, {spent} spent");
    assert_eq!(result["runs"], ledger.lines().count());
}
