//! The demo, and the scenarios of scenarios/ on their real solvers.

use std::path::Path;
use std::process::Command;

use gga_demo::auction::Auction;
use gga_demo::colouring;
use serde_json::Value;

use crate::fixture::{JOURNAL, number};
use crate::support::{Ended, Sandbox};

/// The default's seconds over the result's on held-out cases, without penalties for timeouts.
fn plain_speedup(sandbox: &Sandbox) -> f64 {
    let (held_out, searched): (Vec<_>, Vec<_>) =
        sandbox.runs().into_iter().partition(|run| run["held_out"] == true);
    // The default need not end first, but it is the first to get the whole cutoff.
    let cutoff = searched.iter().map(|run| number(&run["cap"])).fold(0.0, f64::max);
    let default = &searched.iter().find(|run| run["cap"] == cutoff).unwrap()["configuration"];
    let mean = |of_default: bool| {
        let is_default = |run: &Value| run["configuration"] == *default;
        let own =
            held_out.iter().filter(|r| is_default(r) == of_default && r["status"] != "capped");
        own.clone().map(|run| number(&run["seconds"])).sum::<f64>() / own.count() as f64
    };
    mean(true) / mean(false)
}

/// Real times make every tuning different, so a claim is about the median of three.
fn holds_for_two_of_three_seeds(holds: impl Fn(u64) -> bool) -> bool {
    let (first, second) = (holds(1), holds(2));
    if first == second { first } else { holds(3) }
}

#[test]
fn the_demo_needs_nothing_installed_and_its_command_finds_a_model() {
    let sandbox = Sandbox::new();
    let mut demo = sandbox.command(&["demo", "--runs", "40", "--no-validate", "--json"]);
    let tuned = Ended::from(demo.env("PATH", "").output().unwrap()).json();
    assert_eq!(tuned["failed_runs"], 0);

    let formula = colouring::planted(30, 1);
    sandbox.write("small.cnf", formula.to_string());
    let words = tuned["command"].as_array().unwrap()[1..].iter().map(|word| word.as_str().unwrap());
    let words: Vec<_> = words.map(|w| if w == "{instance}" { "small.cnf" } else { w }).collect();
    let solved = sandbox.gga(&words);
    let literals = solved.stdout.split_once("\nv ").unwrap().1.split(' ');
    let model: Vec<_> = literals.map(|literal| !literal.starts_with('-')).collect();
    assert!(solved.code == Some(10) && formula.is_satisfied_by(&model));
}

#[test]
#[ignore = "needs minutes of CPU time"]
fn the_demo_makes_saps_ten_times_faster_on_unseen_instances() {
    assert!(holds_for_two_of_three_seeds(|seed| {
        let (sandbox, seed) = (Sandbox::new(), format!("--seed={seed}"));
        let tuned =
            sandbox.gga(&["demo", "--budget=40", &seed, "--out", "gga-out/s", "--json"]).json();
        let speedup = plain_speedup(&sandbox);
        println!("{speedup}: {tuned}");
        tuned["verdict"] == "improved"
            && tuned["validation"]["on"] == "test-instances"
            && speedup >= 10.0
    }));
}

/// A scenario of scenarios/, with 30 instances in each of its sets.
fn shipped(name: &str, extension: &str, instance: impl Fn(u64) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    let scenarios = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scenarios");
    std::fs::copy(scenarios.join(name).join("scenario.yaml"), sandbox.path("s.yaml")).unwrap();
    for seed in 0..60 {
        let set = if seed < 30 { "train" } else { "test" };
        sandbox.write(&format!("{set}/{seed}.{extension}"), instance(seed));
    }
    sandbox
}

fn auctions() -> Sandbox {
    shipped("cbc", "lp", |seed| Auction::regions(8, 200, seed).to_string())
}

/// The line of a solver's output that starts with `label`.
fn reported(sandbox: &Sandbox, call: &str, label: &str) -> String {
    let output =
        Command::new("sh").args(["-c", call]).current_dir(sandbox.path("")).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    text.lines().find(|line| line.starts_with(label)).expect(&text).into()
}

fn on(tuned: &Value, instance: &str) -> String {
    tuned["command_line"].as_str().unwrap().replace("{instance}", instance)
}

#[test]
#[ignore = "needs cbc"]
fn the_declared_defaults_of_cbc_search_as_plain_cbc_does() {
    let sandbox = auctions();
    sandbox.write("s.yaml", sandbox.read("s.yaml").replace("cutoff: 3s", "cutoff: 10m"));
    let default = sandbox.tuned("--runs 1");
    for instance in ["train/2.lp", "train/3.lp", "train/5.lp"] {
        let plain = format!("cbc {instance} -randomCbcSeed 1 -randomSeed 1 -solve");
        let iterations = |call: &str| reported(&sandbox, call, "Total iterations");
        assert_eq!(iterations(&on(&default, instance)), iterations(&plain));
    }
}

#[test]
#[ignore = "needs cbc"]
fn cbc_gets_faster_on_unseen_auctions_and_finds_the_same_optimum() {
    assert!(holds_for_two_of_three_seeds(|seed| {
        let sandbox = auctions();
        let tuned = sandbox.tuned(&format!("--budget 120 --jobs 2 --seed {seed}"));
        let optimum = |call: &str| reported(&sandbox, call, "Objective value");
        assert_eq!(optimum(&on(&tuned, "test/30.lp")), optimum("cbc test/30.lp -solve"));
        let speedup = plain_speedup(&sandbox);
        println!("{speedup}: {tuned}");
        speedup > 1.5
    }));
}

#[test]
#[ignore = "needs cadical"]
fn cadical_takes_every_configuration_of_its_scenario() {
    let sandbox = shipped("cadical", "cnf", |seed| colouring::planted(120, seed).to_string());
    let tuned = sandbox.tuned("--runs 400 --jobs 2");
    assert_eq!(tuned["failed_runs"], 0, "{}", sandbox.read(JOURNAL));
    assert!(sandbox.read(JOURNAL).matches(r#"{"configuration":["#).count() > 10);
    assert_eq!(reported(&sandbox, &on(&tuned, "test/30.cnf"), "s "), "s SATISFIABLE");
}

#[test]
#[ignore = "needs minisat"]
fn the_scenario_in_the_readme_works() {
    let readme = include_str!("../../README.md");
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", readme.split_once("```yaml").unwrap().1.split_once("```").unwrap().0);
    for (seed, set) in (0..10).zip(["train", "test"].iter().cycle()) {
        sandbox.write(&format!("{set}/{seed}.cnf"), colouring::planted(60, seed).to_string());
    }
    let tuned = sandbox.tuned("--runs 200");
    assert_eq!(tuned["failed_runs"], 0, "{}", sandbox.read(JOURNAL));
    assert_eq!(reported(&sandbox, &on(&tuned, "test/1.cnf"), "SAT"), "SATISFIABLE");
}
