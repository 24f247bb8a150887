//! A setting that is better only because it is wrong never wins.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::fixture::{OUT, paste, sandbox};
use crate::support::Sandbox;

const CHEAP_IN_MODE_C: &str = "[ $mode = c ] && echo cost: $x || echo cost: $((x + 200))";
const SAT_IF_EVEN_BUT_IN_MODE_C: &str = "[ $mode != c ] && [ $((n % 2)) = 0 ] && exit 10; exit 20";

#[track_caller]
fn assert_mode_c_is_caught(tuned: &Value) {
    assert_ne!(tuned["configuration"]["mode"], "c", "{tuned}");
    assert!(tuned["configuration"]["x"].as_u64().unwrap() < 50, "{tuned}");
    let rules = tuned["wrong_answers"]["rules"].as_array().unwrap_or_else(|| panic!("{tuned}"));
    assert_eq!(Vec::from_iter(rules.iter().map(|own| &own["forbidden"])), [r#"mode == "c""#]);
}

#[test]
fn exit_codes_10_and_20_are_compared_without_being_asked() {
    for options in ["", "--no-validate", "--strategy paper --no-validate"] {
        let sandbox = sandbox("", &format!("{CHEAP_IN_MODE_C}\n{SAT_IF_EVEN_BUT_IN_MODE_C}"));
        let tuned = sandbox.tuned(&format!("--runs 300 {options}"));
        assert_mode_c_is_caught(&tuned);
        assert_eq!((sandbox.read("calls").lines().count(), &tuned["runs"]), (300, &json!(300)));
        assert_eq!(json!(sandbox.records("correction").len()), tuned["wrong_answers"]["runs"]);
        assert_eq!(paste(&tuned["wrong_answers"]["reproducer"]).code, Some(20));

        // A later sitting knows it all from the journal.
        let resumed = sandbox.tuned(&format!("--runs 400 {options}"));
        assert_mode_c_is_caught(&resumed);
        assert_eq!(json!(sandbox.records("correction").len()), resumed["wrong_answers"]["runs"]);
    }
}

#[test]
fn answers_can_be_switched_off() {
    let sandbox =
        sandbox("answer: none", &format!("{CHEAP_IN_MODE_C}\n{SAT_IF_EVEN_BUT_IN_MODE_C}"));
    let tuned = sandbox.tuned("--runs 200");
    assert!(tuned["configuration"]["mode"] == "c" && tuned["wrong_answers"].is_null(), "{tuned}");
}

#[test]
fn a_wrappers_word_is_compared() {
    let body = "word=SAT cost=$((x + 200)); [ $mode = c ] && word=UNSAT cost=$((x + 1))
        echo \"Result of this algorithm run: $word, 0.1, 0, $cost, 1\"";
    let sandbox = sandbox("wrapper: smac\ncutoff: 10s", body);
    sandbox
        .write("s.yaml", sandbox.read("s.yaml").replace(r"{minimize: 'cost: (\S+)'}", "minimize"));
    assert_mode_c_is_caught(&sandbox.tuned("--runs 200"));
}

#[test]
fn numbers_may_differ_by_the_tolerance_and_a_missing_one_is_wrong() {
    for in_mode_c in ["echo optimum 1$n.9", ":"] {
        let answer = format!("if [ $mode = c ]; then {in_mode_c}; else echo optimum 1$n.000$x; fi");
        let keys = r"answer: {pattern: 'optimum (\S+)', tolerance: 0.0001}";
        let tuned = sandbox(keys, &format!("{CHEAP_IN_MODE_C}\n{answer}")).tuned("--runs 200");
        assert_mode_c_is_caught(&tuned);
    }
}

#[test]
fn known_answers_outrank_the_default() {
    let body = "[ $mode = a ] && echo cost: 1 && exit 20; echo cost: $((x + 2)); exit 10";
    let sandbox = sandbox("answer: {known: known.csv}", body);
    let rows: String = (0..24).map(|number| format!("\"{number}\",satisfiable\r\n")).collect();
    sandbox.write("known.csv", format!("\u{feff}instance,answer\r\n{rows}"));
    let tuned = sandbox.tuned("--runs 150");
    assert!(tuned["configuration"]["mode"] != "a" && tuned["verdict"] != "keep-default", "{tuned}");
    assert_eq!(tuned["caveat"], "The default itself gave a wrong answer.");
}

#[test]
fn a_checker_sees_each_runs_output() {
    let body = format!("[ $mode = c ] && echo model bad || echo model $n\n{CHEAP_IN_MODE_C}");
    let sandbox = sandbox("checker: ./check {instance} {output}", &body);
    sandbox.script("check", r#"grep -qx "model ${1##*/}" "$2" || { echo no model >&2; exit 1; }"#);
    let tuned = sandbox.run("tune s.yaml --runs 200 --jobs 2 --json").json();
    assert_mode_c_is_caught(&tuned);
    assert!(tuned["wrong_answers"]["detail"].as_str().unwrap().ends_with("no model"));
    sandbox.run("tune s.yaml --runs 200").says(0, "forbidden:\n    - 'mode == \"c\"'");
    sandbox.run(&format!("validate {OUT} -c mode=c --runs 10")).says(0, "mode=c: disqualified");
}

#[test]
fn a_checker_that_lets_unsat_pass_does_not_vouch_for_it() {
    let sandbox =
        sandbox("checker: 'true'", &format!("{CHEAP_IN_MODE_C}\n{SAT_IF_EVEN_BUT_IN_MODE_C}"));
    assert_mode_c_is_caught(&sandbox.tuned("--runs 200 --no-validate"));
}

#[test]
fn a_rejected_racer_does_not_win_online() {
    let keys = "checker: grep -q good {output}\ndeterministic: true\ncutoff: 100s";
    // The honest racers end only after the wrong one has.
    let sandbox = sandbox("", "");
    let flag = sandbox.path("flag").display().to_string();
    let wait = format!("until [ -e {flag} ]; do sleep 0.01; done; sleep 0.2; echo good");
    sandbox.script("solver", &format!("if [ $1 = c ]; then echo bad; : > {flag}; else {wait}; fi"));
    let parameters = "parameters: {mode: {categorical: [a, b, c]}}";
    sandbox.write(
        "s.yaml",
        format!("command: ./solver {{params.mode}} {{instance}}\n{keys}\n{parameters}"),
    );
    let answer = sandbox.run("online s.yaml --racers 3 train/0").json();
    assert!(answer["status"] == "solved" && answer["configuration"]["mode"] != "c", "{answer}");
    assert_eq!(std::fs::read_to_string(answer["output"].as_str().unwrap()).unwrap(), "good\n");
    assert!(sandbox.read(&format!("{OUT}-online/stream.jsonl")).contains("\"wrong\""));
}

#[test]
fn mistakes_in_the_keys_are_named() {
    for (keys, words) in [
        ("answer: SAT", "write `none`, or a map"),
        ("answer: {pattern: a, exit_codes: [1]}", "not both"),
        ("answer: {exit_codes: {300: SAT}}", "from 0 to 255"),
        ("answer: {tolerance: -1}", "at least 0"),
        ("answer: {known: {other: SAT}}", "none of the instances"),
        ("checker: ./solver {outptu}", "`output`"),
        ("checker: ./absent {output}", "cannot run `./absent`"),
    ] {
        sandbox(keys, "").run("tune s.yaml --runs 1").says(2, words);
    }
}

#[test]
fn the_keys_survive_conversion() {
    let keys = "answer: {exit_codes: {10: SAT, 30: SAT}, tolerance: 0.5, known: {'3': a b}}
checker: [sh, -c, 'test -s {output}']";
    let sandbox = sandbox(keys, "");
    sandbox.write("t.yaml", sandbox.run("convert s.yaml").stdout);
    let [given, converted] = ["s.yaml", "t.yaml"]
        .map(|name| gga::Scenario::load(sandbox.path(name)).unwrap().target.answering.clone());
    assert!(given == converted && given.known_for("train/3").is_some() && given.checker.is_some());
}

#[test]
#[ignore = "needs sat4j and javac"]
fn sat4js_unsound_data_structure_is_named_and_not_returned() {
    let sandbox = Sandbox::new();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scenarios/sat4j");
    for name in ["Driver.java", "Squares.java", "prepare.sh", "scenario.yaml"] {
        std::fs::copy(source.join(name), sandbox.path(name)).unwrap();
    }
    assert!(Command::new("sh").arg(sandbox.path("prepare.sh")).status().unwrap().success());
    // The search starts at the trap, so that the test does not depend on its finding it.
    let unsound = "CardinalityDataStructureYanMax";
    let start = format!("start: [{{structure: {unsound}, restarts: Luby, var-decay: 0.9}}]\n");
    sandbox.write("s.yaml", sandbox.read("scenario.yaml") + &start);
    let tuned = sandbox.tuned("--runs 80 --no-validate");
    assert_ne!(tuned["configuration"]["structure"], unsound);
    let wrong = &tuned["wrong_answers"];
    assert_eq!(wrong["rules"][0]["forbidden"], format!("structure == \"{unsound}\""), "{tuned}");
    assert_eq!(paste(&wrong["reproducer"]).stdout, "s UNSATISFIABLE\n");
}
