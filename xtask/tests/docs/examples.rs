//! The examples of docs/embedding.md do what it says.

use std::fs;
use std::process::Command;

use crate::page::{Page, root};
use crate::{programs, succeed};

fn run(name: &str, argument: &str) -> String {
    let page = Page::read(root().join("docs/embedding.md"));
    assert!(page.commands().any(|line| line.ends_with(&format!("--example {name}"))));
    succeed(Command::new(programs().join("examples").join(name)).arg(argument))
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', '=', ';', '\n']).filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn a_closure_is_tuned_in_ten_lines() {
    let source = fs::read_to_string(root().join("crates/gga/examples/closure.rs")).unwrap();
    let page = Page::read(root().join("docs/embedding.md"));
    assert!(source.lines().count() <= 10 && page.blocks("rust").any(|block| block == source));
    let best = numbers(&run("closure", ""));
    assert!(best[0].abs() < 0.2 && best[1] == 7.0, "{best:?}");
}

#[test]
fn a_loop_of_ones_own_and_the_bare_operators_beat_the_default() {
    for name in ["ask_and_tell", "operators"] {
        let costs = numbers(&run(name, "10"));
        assert!(costs[1] < costs[0] / 4.0, "{name}: {costs:?}");
    }
}

#[test]
fn a_race_has_a_winner_and_stops_the_sleeper() {
    let output = run("race", "2");
    for line in ["1: Exited(0) found it", "0: Capped"] {
        assert_eq!(output.matches(line).count(), 2, "{output}");
    }
}

/// Who wins its races is up to the machine's load. The example checks each answer itself.
#[test]
fn the_service_answers_every_request() {
    assert!(run("service", "2").starts_with("sorted 2 lists"));
}
