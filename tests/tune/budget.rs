//! What is measured, and how much is spent.

use crate::fixture::{PRINT_COST, SCENARIO, number, sandbox, timed};

#[test]
fn a_limit_on_runs_is_met_exactly() {
    for strategy in ["guided", "paper", "random"] {
        for runs in [1, 2, 7, 60] {
            let sandbox = sandbox(SCENARIO, PRINT_COST);
            let tuned = sandbox.tuned(&format!("--runs {runs} --jobs 4 --strategy {strategy}"));
            assert!(sandbox.calls().len() <= runs && sandbox.runs().len() == tuned["runs"]);
            assert!(number(&tuned["runs"]) >= (0.9 * runs as f64).floor().max(1.0), "{tuned}");
        }
    }
}

#[test]
fn the_last_runs_are_capped_to_what_is_left() {
    let sandbox = sandbox(&timed("cutoff: 1h"), "[ $x = 0 ] || while :; do :; done");
    let tuned = sandbox.tuned("--budget 0.5 --jobs 2 --no-validate");
    assert!((0.35..0.9).contains(&number(&tuned["spent"])), "{tuned}");
    assert!(sandbox.runs().iter().all(|run| number(&run["cap"]) <= 0.5));
}

#[test]
fn a_limit_on_time_ends_a_run_that_would_go_on_for_hours() {
    let scenario = format!("{SCENARIO}cutoff: 10h");
    let sandbox = sandbox(&scenario, &format!("[ $x = 0 ] || sleep 600\n{PRINT_COST}"));
    assert_eq!(sandbox.tuned("--time 3 --jobs 2")["configuration"]["x"], 0);
    let last = sandbox.runs().pop().unwrap();
    assert!(last["status"] == "capped" && (3.0..30.0).contains(&number(&last["at"])), "{last}");
}

#[test]
fn a_limit_on_the_command_line_replaces_the_scenarios() {
    let sandbox = sandbox(&format!("{SCENARIO}budget: {{runs: 3}}"), PRINT_COST);
    assert_eq!(sandbox.tuned("")["runs"], 3);
    assert!(number(&sandbox.tuned("--budget 0.1 --out other")["runs"]) > 3.0);
}

#[test]
fn a_small_space_is_tried_whole_and_then_the_tuning_ends() {
    let scenario = SCENARIO.replace("[0, 1000]", "[0, 2]").replace("[0, 10]", "[8, 10]");
    for strategy in ["guided", "paper", "random"] {
        let sandbox = sandbox(&format!("{scenario}deterministic: true"), PRINT_COST);
        let tuned = sandbox.tuned(&format!("--time 10h --strategy {strategy}"));
        assert_eq!(tuned["command"], serde_json::json!(["./solver", "x=2", "y=8"]));
        assert_eq!(tuned["runs"], 9);
    }
}

#[test]
fn time_is_the_whole_trees_cpu_time_unless_the_wall_clock_is_asked_for() {
    let seconds = |objective: &str, body: &str| {
        let scenario = timed(&format!("cutoff: 60\nobjective: {{runtime: {objective}}}"));
        number(&sandbox(&scenario, body).tuned("--runs 1")["spent"])
    };
    assert!(seconds("cpu", "sleep 0.3") < 0.1);
    assert!(seconds("wall", "sleep 0.3") >= 0.3);
    // The wrapper never collects this grandchild, which ends after about a CPU second.
    let orphan = "( (ulimit -t 1; while :; do :; done) & ) | cat";
    assert!((0.5..2.0).contains(&seconds("cpu", orphan)));
}
