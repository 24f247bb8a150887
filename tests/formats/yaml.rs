//! Our own format.

use gga::Scenario;

use crate::common::*;
use crate::support::Sandbox;

const BASE: [&str; 3] = ["command: echo {params}", "cutoff: 5", "parameters: {x: {real: [0, 1]}}"];

/// These lines, and then those of the base whose keys they lack.
fn load(lines: &str) -> Result<Scenario, String> {
    let sandbox = Sandbox::new();
    let lacking = BASE
        .iter()
        .filter(|line| !lines.lines().any(|own| own.split(':').next() == line.split(':').next()));
    sandbox.write("s.yaml", lacking.fold(lines.to_owned(), |text, line| format!("{text}\n{line}")));
    ["train/a b.cnf", "train/deep/b.cnf", "train/.hidden", "test/c.cnf"]
        .iter()
        .for_each(|name| sandbox.write(name, ""));
    sandbox.write("list.txt", "# two\ntrain/a b.cnf\n\ntest/c.cnf\n");
    sandbox.write("p.pcs", "a {x, y} [x]\nb {no 1, yes 1} [no 1]");
    let scenario = Scenario::load(sandbox.path("s.yaml")).map_err(|error| error.to_string())?;
    assert_yaml_runs_the_same(&scenario);
    Ok(scenario)
}

#[test]
fn the_sample_with_most_keys_is_read_and_written_back() {
    let scenario = Scenario::load(here("samples/scenario.yaml")).unwrap();
    assert_eq!(call(&scenario, 1.0), "echo|-luby|--seed=42|./run-0.ini|a");
    let file = scenario.target.command.file_text(scenario.space(), &scenario.starts[0]);
    assert_eq!(file, "# written by gga\nmode = 1.10\nfirst = 100\nlast = 200\nrinc = 3\n");
    assert_yaml_runs_the_same(&scenario);
}

#[test]
fn commands_are_built_as_written() {
    for (lines, expected) in [
        ("", "echo|--x=0.5"),
        ("flag: -{name} {value}", "echo|-x|0.5"),
        ("command: [echo, 'x is {params.x}', '{{x}}']", "echo|x is 0.5|{x}"),
        ("command: echo {flags.x} end", "echo|--x=0.5|end"),
        (
            "command: [sh, -c, 'cat {instance} {params}']\ninstances: train",
            "sh|-c|cat 'train/a b.cnf' --x=0.5",
        ),
        ("parameters: {x: {real: [1e-7, 1], default: 1e-7}}", "echo|--x=0.0000001"),
        ("parameters: {x: {categorical: [010, null, ~], default: 010}}", "echo|--x=010"),
        (
            "parameters: {x: {categorical: [a, b], written: [1, 2]}, y: {switch: true, flag: []}}",
            "echo|--x=1",
        ),
        (
            "parameters: {x: {switch: [--fast], default: yes}, y: {switch: [1, 0]}}",
            "echo|--fast|--y=0",
        ),
        ("parameters: p.pcs\nflag: -{name} {value}\nforbidden: a == y", "echo|-a|x|-b|no|1"),
        ("command: echo\nwrapper: irace\ninstances: test/*.cnf", "echo|1|1|42|test/c.cnf|1|-x|0.5"),
        ("command: echo\nwrapper: smac", "echo|0|0|1|2147483647|42|-x|0.5"),
    ] {
        assert_eq!(load(lines).map(|scenario| call(&scenario, 1.0)).as_deref(), Ok(expected));
    }
}

#[test]
fn instances_are_found_in_each_way() {
    for (source, expected) in [
        ("train", "train/a b.cnf train/deep/b.cnf"),
        ("'*/*.cnf'", "test/c.cnf train/a b.cnf"),
        ("list.txt", "train/a b.cnf test/c.cnf"),
        ("[test, list.txt]", "test/c.cnf list.txt"),
        ("{names: [1, two]}", "1 two"),
    ] {
        let scenario =
            load(&format!("command: echo {{params}} {{instance}}\ninstances: {source}")).unwrap();
        let names: Vec<_> = scenario.target.instances.iter().map(|own| own.name.as_str()).collect();
        assert_eq!(names.join(" "), expected);
    }
}

#[test]
fn mistakes_name_their_line_and_cause() {
    for (lines, expected) in [
        ("cutof: 5", ":1: unknown key `cutof`; did you mean `cutoff`?"),
        ("seed: 1\nseed: 2", ":2: `seed` is given twice"),
        ("cutoff: soon", ":1: cutoff: `soon` is not a duration"),
        ("cutoff: 0", "must be above 0"),
        ("jobs: 0", "must be 1 or more"),
        ("memory_limit: 500", "write it like 500MB"),
        ("budget: {runs: 1.5}", "budget.runs: 1.5 is not a whole number"),
        ("directory: nowhere", "there is no such folder"),
        ("budget:\n\truns: 5", "indent with spaces"),
        ("seed:\u{a0}1", "no-break spaces"),
        ("command: echo", "`x` never reaches the solver"),
        ("command: echo {params} | tail", "`|` needs a shell"),
        ("command: echo {params} {instnace}", "did you mean `instance`?"),
        ("command: echo {params} {cap}", "`{cap}` is for a `wrapper`"),
        ("instances: train", "the command has no `{instance}`"),
        ("instances: none/*", "matches no file"),
        (
            "instances: train\ntest_instances: list.txt",
            ":2: test_instances: `train/a b.cnf` is a training instance too",
        ),
        ("objective: minimize", "or a pattern as in"),
        ("objective: {minimize: cost}", "put parentheses around the number"),
        ("objective: {runtime: cpu, penalty: 0.5}", "must be 1 or more"),
        ("wrapper: smack", "did you mean `smac`?"),
        ("wrapper: smac\nsolved: {exit_codes: 0}", "says itself"),
        ("solved: {pattern: '('}", "unclosed group"),
        ("parameters: none.pcs", "none.pcs is not a file"),
        ("parameters: s.yaml", "expected a map"),
        ("parameters:\n  x: {real: [1, 0]}", ":2: parameters.x: its range runs backwards"),
        ("parameters:\n  x: {real: [0, 1], log: true}", "a lower bound above 0"),
        ("parameters:\n  x: {integer: [0, 5], default: 7}", "the default 7 is outside its range"),
        ("parameters:\n  x: {integer: [0, 5], digits: 1}", "only a real can have `digits`"),
        ("parameters:\n  x: {real: [0, 1], at_most: x}", "depends on itself"),
        ("parameters:\n  x: {real: [0, 1], at_least: 2}", "its bounds leave no value"),
        ("parameters:\n  x: {categorical: [a, b], written: [1]}", "one entry for each choice"),
        (
            "parameters:\n  x: {switch: true}\n  y: {switch: true, when: z}",
            ":3: parameters.y: in its condition, there is no parameter `z`",
        ),
        ("forbidden:\n  - x > 0.9\n  - x = 1", ":3: forbidden: write `==` to compare"),
        ("tree: [x, x]", "stands at two nodes"),
        ("start: {x: 2}", "2 is outside its range"),
    ] {
        let message = load(lines).map(drop).expect_err(lines);
        assert!(message.contains(expected), "{lines}: {message}");
    }
}

#[test]
fn the_examples_in_the_reference_are_scenarios() {
    let page = std::fs::read_to_string(here("../../docs/scenario.md")).unwrap();
    let examples: Vec<_> =
        page.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() >= 3);
    for example in examples {
        load(example).unwrap_or_else(|message| panic!("{message}"));
    }
}

#[test]
fn known_answers_are_read_as_spreadsheets_save_them() {
    let sandbox = Sandbox::new();
    // The command is as a web page gives it.
    let scenario = "command: echo\u{a0}{params}\u{a0}{instance}\ncutoff: 1\nanswer: {known: known}
instances: {names: [a b]}\nparameters: {x: {switch: true}}";
    sandbox.write("s.yaml", scenario);
    let load = |row: &str| {
        sandbox.write("known", format!("instance,answer\n,,\n{row}\n"));
        Scenario::load(sandbox.path("s.yaml"))
    };
    for row in ["a b 1.5", "a b,1.5", "a b; 1.5;", "\"a b\",,\"1.5\"", "a b\t1.5", "\"a b\" 1.5"] {
        let target = load(row).unwrap().target;
        assert_eq!(target.answering.known["a b"], "1.5", "{row}");
        assert_eq!(target.command.template(), ["echo", "{params}", "{instance}"]);
    }
    for (row, cause) in [("a b;1,5", "point"), ("a b,\"1,300.5\"", "commas"), ("a b,1,5", "else")] {
        let error = load(row).unwrap_err().to_string();
        assert!(error.contains("known:3") && error.contains(cause), "{error}");
    }
}
