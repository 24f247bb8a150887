//! The JSON Schema, and completions for shells.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gga::Scenario;
use serde_json::Value;

use crate::support::{Ended, Sandbox};

const BASE: [&str; 4] = [
    "command: solver {params} {params_file} {instance}",
    "instances: {names: [a]}",
    "cutoff: 1",
    "parameters: {x: {switch: true}}",
];

/// Each map of the schema, and a line in which `KEY` is a key of that map.
const MAPS: [(&str, &str); 10] = [
    ("", "KEY: 1"),
    ("/properties/params_file", "params_file: {KEY: 1}"),
    ("/properties/wrapper", "wrapper: {KEY: 1}"),
    ("/properties/solved", "solved: {KEY: 1}"),
    ("/properties/objective", "objective: {KEY: 1}"),
    ("/properties/answer", "answer: {KEY: 1}"),
    ("/properties/budget", "budget: {KEY: 1}"),
    ("/definitions/instances", "instances: {KEY: 1}"),
    ("/definitions/instance", "instances: {names: [{KEY: 1}]}"),
    ("/definitions/parameter", "parameters: {x: {KEY: 1}}"),
];

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn files_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().path())
}

/// A scenario in which this line replaces the one with the same key.
fn scenario_with(line: &str) -> String {
    let others = BASE.into_iter().filter(|own| own.split(':').next() != line.split(':').next());
    others.chain([line]).collect::<Vec<_>>().join("\n")
}

#[test]
fn the_printed_schema_is_the_one_that_the_docs_link_to() {
    let printed = Sandbox::new().gga(&["schema"]).stdout;
    assert_eq!(
        printed,
        fs::read_to_string(project("crates/gga/src/setup/scenario.schema.json")).unwrap()
    );
}

/// Every key that the reader knows is a string in its source, so those are the words to try.
#[test]
fn the_schema_has_exactly_the_keys_that_the_reader_knows() {
    let sandbox = Sandbox::new();
    let schema = sandbox.gga(&["schema"]).json();
    assert_eq!(schema.to_string().matches(r#""properties":"#).count(), MAPS.len());
    let sources = files_in("crates/gga-scenario/src/yaml");
    let source: String = sources.map(|path| fs::read_to_string(path).unwrap()).collect();
    let is_word =
        |text: &&str| !text.is_empty() && text.chars().all(|c| c.is_ascii_lowercase() || c == '_');
    let words: BTreeSet<&str> = source.split('"').filter(is_word).collect();
    for (pointer, line) in MAPS {
        let is_known = |key: &&str| {
            sandbox.write("s.yaml", scenario_with(&line.replace("KEY", key)));
            let error = Scenario::load(sandbox.path("s.yaml")).err();
            !error.is_some_and(|error| error.cause.contains(&format!("unknown key `{key}`")))
        };
        let map = schema.pointer(pointer).unwrap();
        assert_eq!(map["additionalProperties"], false, "{pointer}");
        let keys = map["properties"].as_object().unwrap().keys().map(String::as_str);
        let known: BTreeSet<_> = words.iter().copied().filter(is_known).collect();
        assert_eq!(keys.collect::<BTreeSet<_>>(), known, "{pointer}");
    }
}

/// The schema's objections to each text, by a validator that is not ours.
fn objections(texts: &[String]) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.write("texts.json", serde_json::to_string(texts).unwrap());
    let mut python = Command::new(std::env::var("GGA_PYTHON").unwrap_or("python3".into()));
    python.args(
        ["tests/setup/judge_schema.py", "crates/gga/src/setup/scenario.schema.json"].map(project),
    );
    let ended = Ended::from(python.arg(sandbox.path("texts.json")).output().unwrap());
    ended.json().as_array().unwrap().clone()
}

#[test]
#[ignore = "needs Python with jsonschema and pyyaml"]
fn the_schema_accepts_the_projects_scenarios() {
    let read = |path: PathBuf| fs::read_to_string(path).ok();
    let shipped = files_in("scenarios").map(|folder| folder.join("scenario.yaml"));
    let mut texts: Vec<String> = shipped.filter_map(read).collect();
    texts.extend(read(project("tests/formats/samples/scenario.yaml")));
    for page in files_in("docs").chain([project("README.md")]).filter_map(read) {
        let blocks = page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        texts.extend(blocks.filter(|block| block.contains("parameters:")).map(String::from));
    }
    let converted = files_in("tests/formats/samples").map(gga::scenario::convert);
    texts.extend(converted.filter_map(|result| Some(result.ok()?.0)));
    let sandbox = Sandbox::new();
    texts.push(sandbox.init(&["--", crate::support::GGA, "saps"]).1);
    assert!(texts.len() >= 15, "{}", texts.len());
    for (text, objections) in texts.iter().zip(objections(&texts)) {
        assert_eq!(objections, serde_json::json!([]), "{text}");
    }
}

#[test]
#[ignore = "needs Python with jsonschema and pyyaml"]
fn the_schema_and_the_reader_agree_on_right_and_wrong_values() {
    let lines = [
        "cutoff: 1h 30m",
        "cutoff: soon",
        "cutoff: 0",
        "cutof: 1",
        "jobs: 0",
        "budget: 600",
        "budget: {runs: 0}",
        "deterministic: yes",
        "deterministic: maybe",
        "solved: {exit_codes: 10}",
        "solved: {exit_codes: [256]}",
        "solved: {}",
        "objective: {runtime: wall, penalty: 2}",
        "objective: {runtime: cpu, minimize: (.)}",
        "objective: fastest",
        "wrapper: {protocol: irace, cap_digits: 0}",
        "wrapper: optuna",
        "answer: none",
        "answer: some",
        "answer: {exit_codes: {10: SAT}, known: {a: SAT}}",
        "answer: {pattern: (.), exit_codes: [10]}",
        "answer: {tolerance: 1}",
        "checker: [check, '{output}']",
        "instances: {names: [1, {name: b, seed: 7}]}",
        "instances: []",
        "forbidden: {x: true}",
        "start: {x: true}",
        "parameters: {x: {real: [1e-3, 1], log: true}}",
        "parameters: {x: {real: [0, 1, 2]}}",
        "parameters: {x: {real: [low, high]}}",
        "parameters: {x: {real: [0, 1], switch: true}}",
        "parameters: {x: {categorical: [on, off, null, 1]}}",
        "parameters: {x: [a, b]}",
        "parameters: {}",
    ];
    let (sandbox, texts) = (Sandbox::new(), lines.map(scenario_with));
    for (text, objections) in texts.iter().zip(objections(&texts)) {
        sandbox.write("s.yaml", text);
        let error = Scenario::load(sandbox.path("s.yaml")).err();
        assert_eq!(error.is_none(), objections[0].is_null(), "{text}\n{error:?}\n{objections}");
    }
}

#[test]
fn bash_completes_commands_and_their_options() {
    let sandbox = Sandbox::new();
    sandbox.write("gga.bash", sandbox.gga(&["completions", "bash"]).stdout);
    let complete = |line: &str| {
        let script = format!(
            "source ./gga.bash; COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _gga gga \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo ${{COMPREPLY[@]}}"
        );
        let mut bash = Command::new("bash");
        Ended::from(bash.args(["-c", &script]).current_dir(sandbox.path("")).output().unwrap())
            .stdout
    };
    assert_eq!(complete("gga che"), "check\n");
    assert_eq!(complete("gga tune --strategy p"), "paper\n");
    for shell in ["zsh", "fish"] {
        assert!(sandbox.gga(&["completions", shell]).stdout.contains("no-validate"));
    }
}
