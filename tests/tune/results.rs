//! What a tuning finds, and what it says of it.

use serde_json::{Value, json};

use crate::fixture::{JOURNAL, PRINT_COST, SCENARIO, number, sandbox, with_instances};

#[test]
fn every_strategy_finds_a_good_value_without_instances() {
    for strategy in ["guided", "paper", "random"] {
        for (goal, sign) in [("minimize", ""), ("maximize", "-")] {
            let body = PRINT_COST.replace("cost: ", &format!("cost: {sign}"));
            let sandbox = sandbox(&SCENARIO.replace("minimize", goal), &body);
            let tuned = sandbox.tuned(&format!("--runs 150 --jobs 1 --strategy {strategy}"));
            assert_eq!(sandbox.calls()[0], "x=0 y=10");
            assert!((number(&tuned["configuration"]["x"]) - 700.0).abs() < 150.0, "{tuned}");
            assert_eq!(tuned["verdict"], "improved");
            assert_eq!(tuned["validation"]["default"]["mean"].to_string(), format!("{sign}708.0"));
            assert_eq!(sandbox.read("gga-out/s/result.json").parse::<Value>().unwrap(), tuned);
        }
    }
}

#[test]
fn the_verdict_comes_from_cases_that_the_search_never_saw() {
    for (instances, more, on) in [
        (8, "test_instances: test", "test-instances"),
        (24, "", "set-aside"),
        (3, "", "fresh-seeds"),
    ] {
        let sandbox = with_instances(instances, more, PRINT_COST);
        (0..6).for_each(|number| sandbox.write(&format!("test/{number}"), ""));
        let tuned = sandbox.tuned("--runs 150");
        assert_eq!(
            (&tuned["verdict"], &tuned["validation"]["on"]),
            (&json!("improved"), &json!(on))
        );
        let key = if on == "fresh-seeds" { "seed" } else { "instance" };
        let (held_out, seen): (Vec<_>, Vec<_>) =
            sandbox.runs().into_iter().partition(|run| run["held_out"] == true);
        assert!(held_out.len() >= 8);
        assert!(held_out.iter().all(|run| seen.iter().all(|other| other[key] != run[key])));
    }
}

#[test]
fn a_gain_that_does_not_carry_over_keeps_the_default() {
    let body = format!("case $3 in test/*) echo cost: $((x + 1));; *) {PRINT_COST};; esac");
    let sandbox = with_instances(8, "test_instances: test", &body);
    (0..8).for_each(|number| sandbox.write(&format!("test/{number}"), ""));
    let tuned = sandbox.tuned("--runs 150");
    assert_eq!(tuned["verdict"], "keep-default");
    assert_eq!(tuned["configuration"], json!({"x": 0, "y": 10}));
}

#[test]
fn without_validation_nothing_is_claimed() {
    let sandbox = sandbox(SCENARIO, PRINT_COST);
    let tuned = sandbox.tuned("--runs 60 --no-validate");
    assert_eq!((&tuned["verdict"], &tuned["speedup"]), (&json!("unvalidated"), &Value::Null));
    assert!(!sandbox.read(JOURNAL).contains("held_out"));
}

#[test]
fn a_starting_configuration_is_tried() {
    for strategy in ["guided", "paper", "random"] {
        let scenario = format!("{SCENARIO}start: [{{x: 123, y: 4}}]");
        let sandbox = sandbox(&scenario, "echo cost: $((x == 123 && y == 4 ? 1 : 9))");
        let tuned = sandbox.tuned(&format!("--runs 80 --jobs 1 --strategy {strategy}"));
        assert_eq!(tuned["configuration"], json!({"x": 123, "y": 4}), "{strategy}");
    }
}

#[test]
fn a_warm_start_brings_the_result_into_a_changed_space() {
    let needle = "echo cost: $((x == 123 ? 1 : 9))";
    let sandbox = sandbox(&format!("{SCENARIO}start: [{{x: 123}}]"), needle);
    sandbox.tuned("--runs 80 --jobs 1");
    let journal = sandbox.read(JOURNAL);

    sandbox.write("s.yaml", SCENARIO.replace("[0, 1000]", "[0, 1000000]").replace("  y:", "  z:"));
    let x = |options| {
        sandbox.tuned(&format!("--runs 80 --jobs 1 {options}"))["configuration"]["x"].clone()
    };
    assert_eq!(x("--out cold"), 0);
    assert_eq!(x("--out warm --warm-start gga-out/s"), 123);
    assert_eq!(sandbox.read(JOURNAL), journal);

    sandbox.tune("--runs 9 --out new --warm-start nowhere").fails(2, &["no journal"]);
    sandbox.write("s.yaml", SCENARIO.replace("minimize", "maximize"));
    sandbox.tune("--runs 9 --out new --warm-start warm").fails(2, &["another kind of objective"]);
}

#[test]
fn an_anytime_solver_is_judged_by_its_last_value() {
    let scenario = SCENARIO.replace("'}\npar", "', anytime: true, clock: wall}\ncutoff: 1\npar");
    let body = "trap 'echo cost: 7; exit' TERM; echo cost: 9; sleep 60 & wait";
    let sandbox = sandbox(&scenario, body);
    sandbox.tuned("--runs 1");
    assert_eq!(sandbox.runs()[0]["value"], 7.0);
}

#[test]
fn the_papers_settings_bound_the_search() {
    let sandbox = sandbox(&format!("{SCENARIO}deterministic: true"), PRINT_COST);
    let options = "--population 12 --generations 3 --max-age 2 --winners 30 --mutation-rate 50";
    let runs = number(&sandbox.tuned(&format!("--runs 5000 --strategy paper {options}"))["runs"]);
    // The founders, and six children in each generation.
    assert!((9.0..=30.0).contains(&runs), "{runs}");
    sandbox.tune(&format!("--runs 50 {options}")).fails(2, &["--strategy paper"]);
}
