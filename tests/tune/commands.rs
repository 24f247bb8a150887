//! How the solver is found and called.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use crate::fixture::{PRINT_COST, SCENARIO, number, sandbox, with_instances};
use crate::support::Sandbox;

#[test]
fn paths_are_relative_to_the_scenario_and_a_linked_program_keeps_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("project/scenario.yaml", SCENARIO.replace("./solver", "venv/python"));
    sandbox.write("project/venv/settings", "");
    // Like Python, it finds its environment beside the name by which it is called.
    sandbox.script("system/python", r#"test -e "${0%/*}/settings" && echo cost: 1"#);
    symlink(sandbox.path("system/python"), sandbox.path("project/venv/python")).unwrap();
    let tuned = sandbox.gga(&["tune", "project/scenario.yaml", "--runs", "5", "--json"]).json();
    assert_eq!(tuned["failed_runs"], 0);
    assert!(sandbox.path("gga-out/project/result.json").exists());
}

#[test]
fn odd_names_reach_the_solver_and_the_printed_command_as_they_are() {
    let (folder, instance) = ("my [odd] solver's \\ folder", r#"a b\c 'd' "e" $(touch oops);.txt"#);
    for command in [
        "[./a solver, '{instance}', '{params}']",
        r#"[sh, -c, '"./a solver" {instance} {params}']"#,
    ] {
        let sandbox = Sandbox::new();
        let scenario = format!(
            "command: {command}\ninstances: in\nobjective: {{minimize: '(.+)'}}\nflag: '{{value}}'\n\
             parameters:\n  p: {{categorical: [plain, '$HOME `id` *'], default: plain}}"
        );
        sandbox.write(&format!("{folder}/s.yaml"), scenario);
        sandbox.write(&format!("{folder}/in/{instance}"), "5");
        let body = r#"if [ "$2" = '$HOME `id` *' ]; then cat "$1"; else echo 9; fi"#;
        sandbox.script(&format!("{folder}/a solver"), body);
        let tuned =
            sandbox.gga(&["tune", &format!("{folder}/s.yaml"), "--runs=40", "--json"]).json();
        assert_eq!((&tuned["verdict"], &tuned["failed_runs"]), (&json!("improved"), &json!(0)));
        assert!(!sandbox.path(folder).join("oops").exists());

        let line = tuned["command_line"].as_str().unwrap().replace("{instance}", "/dev/null");
        let pasted = Command::new("sh").args(["-c", &line]).current_dir("/").output().unwrap();
        assert!(pasted.status.success() && pasted.stdout.is_empty(), "{line}: {pasted:?}");
    }
}

#[test]
fn any_flag_style_can_be_written() {
    let scenario = r"
command: ./solver {params} depth:{params.depth}
flag: -{name} {value}
environment: {MODE: quiet}
objective: {minimize: 'cost: (\S+)'}
parameters:
  rate: {real: [0.000001, 1], log: true, default: 0.00001}
  level: {ordinal: [010, 1.10, on], default: 1.10, flag: '--{name}={value}'}
  luby: {switch: [-luby, -no-luby], default: false}
  quiet: {switch: [-q], default: false}
  elim: {switch: [1, 0], default: true}
  rinc: {integer: [1, 4], default: 2, when: luby}
  depth: {integer: [1, 9], default: 3}
";
    let sandbox = sandbox(scenario, r#"test "$MODE" = quiet && echo cost: 1"#);
    let tuned = sandbox.tuned("--runs 1");
    assert_eq!(sandbox.calls(), ["-rate 0.00001 --level=1.10 -no-luby -elim 1 depth:3"]);
    let values = json!({"rate": 1e-5, "level": "1.10", "luby": false, "quiet": false, "elim": true, "depth": 3});
    assert_eq!(tuned["configuration"], values);
}

#[test]
fn a_parameter_file_is_written_for_each_run_and_saved_for_the_result() {
    let scenario = SCENARIO.replace("{params}", "{params_file}")
        + "params_file: {line: '{name}={value}', header: '# settings', suffix: .set}";
    let sandbox = sandbox(&scenario, &format!(". \"$1\"\n{PRINT_COST}"));
    let first = sandbox.tuned("--runs 1");
    let tuned = sandbox.tuned("--runs 100 --jobs 2");
    let (x, y) = (&tuned["configuration"]["x"], &tuned["configuration"]["y"]);
    assert_eq!((&tuned["verdict"], &tuned["failed_runs"]), (&json!("improved"), &json!(0)));
    let saved = |tuned: &Value| sandbox.read(tuned["command"][1].as_str().unwrap());
    assert_eq!(saved(&tuned), format!("# settings\nx={x}\ny={y}\n"));
    assert_eq!(saved(&first), "# settings\nx=0\ny=10\n");
    assert!(sandbox.calls().iter().all(|path| !sandbox.path(path).exists()));
}

#[test]
fn a_seeded_solver_gets_many_seeds_and_a_deterministic_one_no_run_twice() {
    let distinct =
        |words: Vec<String>| words.iter().collect::<std::collections::HashSet<_>>().len();
    let seeded = with_instances(2, "", PRINT_COST);
    seeded.tuned("--runs 80");
    let seeds = seeded.calls().iter().map(|call| call.rsplit(' ').next().unwrap().into()).collect();
    assert!(distinct(seeds) > 5);

    let deterministic = with_instances(2, "deterministic: true", PRINT_COST);
    deterministic.tuned("--runs 80 --jobs 1");
    assert_eq!(distinct(deterministic.calls()), deterministic.calls().len());
}

#[test]
fn no_strategy_runs_a_value_that_is_forbidden_or_out_of_range() {
    for strategy in ["guided", "paper", "random"] {
        let sandbox = sandbox(&format!("{SCENARIO}forbidden: [x > 40 * y]"), PRINT_COST);
        let tuned = sandbox.tuned(&format!("--runs 120 --strategy {strategy}"));
        for call in sandbox.calls() {
            let values: Vec<u32> = call.split(' ').map(|word| word[2..].parse().unwrap()).collect();
            assert!(values[0] <= 40 * values[1] && values[1] <= 10, "{strategy}: {call}");
        }
        assert!(number(&tuned["configuration"]["x"]) > 100.0, "{tuned}");
    }
}
