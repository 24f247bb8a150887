//! The wording of results and of the usual mistakes.

use insta::assert_snapshot;

use crate::fixture::{PRINT_COST, SCENARIO, sandbox};
use crate::support::Sandbox;

/// Without what differs from run to run.
fn steady(text: &str, sandbox: &Sandbox) -> String {
    let folder = sandbox.path("").canonicalize().unwrap();
    let text = text.replace(folder.to_str().unwrap(), "FOLDER");
    let is_steady = |line: &&str| !line.starts_with("Spent ") && !line.contains("slots busy");
    text.lines().filter(is_steady).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_result() {
    let scenario = SCENARIO.replace("[0, 1000]", "[0, 1]").replace("[0, 10]", "[10, 10]");
    let sandbox = sandbox(&scenario, PRINT_COST);
    assert_snapshot!(steady(&sandbox.tune("--runs 1000 --jobs 1").stdout, &sandbox));
}

#[test]
fn a_solver_that_never_works() {
    let sandbox = sandbox(SCENARIO, r"printf 'unknown option\n\033[2Jtry --help\n' >&2; exit 1");
    assert_snapshot!(steady(&sandbox.tune("--runs 100 --jobs 1").stderr, &sandbox));
}

#[test]
fn mistakes_in_the_input() {
    let mut messages = String::new();
    for (scenario, options) in [
        (SCENARIO.to_owned(), ""),
        (format!("{SCENARIO}forbidden: [x < y]"), "--runs 9"),
        (SCENARIO.replace("./solver", "no-such-solver"), "--runs 9"),
    ] {
        let sandbox = sandbox(&scenario, PRINT_COST);
        let ended = sandbox.tune(options);
        ended.fails(2, &[]);
        assert!(!sandbox.path("gga-out").exists());
        messages += &(steady(&ended.stderr, &sandbox) + "\n\n");
    }
    assert_snapshot!(messages);
}
