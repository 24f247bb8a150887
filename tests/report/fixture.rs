//! Tunings and journals to report on.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::Sandbox;

pub const OUT: &str = "gga-out/s";
pub const JOURNAL: &str = "gga-out/s/journal.jsonl";
/// Markup, a formula, a terminal's escape and a change of writing direction.
pub const HOSTILE: &str = "=1+<script>alert(\"x\")</script><img src=x>,\u{1b}[31m\u{202e}";

/// `x` matters much, `mode` a little, and `idle` not at all. A high `idle` crashes.
pub const SCENARIO: &str = r"
command: ./solver {params} {instance}
flag: '{name}={value}'
objective: {minimize: 'cost: (\S+)'}
instances: train
test_instances: test
parameters:
  idle: {integer: [0, 100], default: 0}
  mode: {categorical: [slow, quick], default: slow}
  x: {integer: [0, 1000], default: 0}
";
pub const SOLVER: &str = r#"export "$1" "$2" "$3"
[ "$idle" -gt 90 ] && { echo "idle too long: $idle" >&2; exit 3; }
[ "$mode" = slow ] && extra=60
echo cost: $((100 + extra + (x > 700 ? x - 700 : 700 - x) + $(cat "$4")))"#;

pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", SCENARIO);
    sandbox.script("solver", SOLVER);
    for number in 0..12 {
        sandbox.write(&format!("train/{number}"), (3 * number).to_string());
        sandbox.write(&format!("test/{number}"), (3 * number + 1).to_string());
    }
    sandbox
}

impl Sandbox {
    #[track_caller]
    pub fn tune(&self, runs: &str) -> Value {
        self.gga(&["tune", "s.yaml", "--runs", runs, "--jobs", "1", "--json"]).json()
    }

    /// The page that `gga report` says it has written.
    #[track_caller]
    pub fn report(&self, folder: &str) -> String {
        let ended = self.gga(&["report", folder]);
        assert_eq!((ended.code, ended.stderr.as_str()), (Some(0), ""));
        self.read(ended.stdout.trim_end())
    }

    #[track_caller]
    pub fn csv(&self, folder: &str) -> String {
        let ended = self.gga(&["report", folder, "--csv"]);
        assert_eq!((ended.code, ended.stderr.as_str()), (Some(0), ""));
        ended.stdout
    }
}

/// The words of a page, without its tags.
pub fn text(page: &str) -> String {
    let body = page.split_once("<body>").unwrap().1;
    let pieces = body.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
    pieces.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn says(page: &str, phrases: &[&str]) {
    let text = text(page);
    for phrase in phrases {
        assert!(text.contains(phrase), "`{phrase}` is not in: {text}");
    }
    for sign in ["NaN", "inf ", "inf\""] {
        assert!(!page.contains(sign), "`{sign}` is in the page");
    }
}

/// A finished and explained tuning for time, in which `name` is a part of all that a user can name.
/// Each run of the search has a configuration of its own, and one in fifty crashes.
pub fn journal(runs: usize, numbers: usize, name: &str) -> String {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let real = json!({"real": {"low": 0, "high": 1, "log": false}});
    let choice = json!({"name": name, "domain": {"categorical": ["plain", name]}, "default": 0});
    let reals =
        (0..numbers).map(|n| json!({"name": format!("p{n}"), "domain": real, "default": 1}));
    let header = json!({"header": {
        "version": 1, "scenario": format!("{name}.yaml"), "seed": 1, "identity": {},
        "objective": {"runtime": {"penalty": 10}}, "cutoff": 100,
        "parameters": reals.chain([choice]).collect::<Vec<_>>(),
        "instances": (0..100).map(|n| format!("{name}{n}")).collect::<Vec<_>>(), "test_instances": 20,
    }});
    let mut lines = format!("{header}\n");
    let mut count = 0;
    let mut add = |genes: &[f64], instance: usize, crashes: bool, noise: f64| {
        let seconds = (2.0 * genes[0] - genes[numbers] + instance as f64 / 100.0 + noise).exp();
        let (status, held_out) = (if crashes { "crashed" } else { "solved" }, instance >= 80);
        let detail = if crashes { format!(r#","detail":{}"#, json!(name)) } else { String::new() };
        writeln!(lines, r#"{{"configuration":{genes:?}}}"#).unwrap();
        writeln!(
            lines,
            r#"{{"run":{{"configuration":{count},"instance":{instance},"seed":1,"held_out":{held_out},"cap":100,"status":"{status}","seconds":{seconds},"at":1{detail}}}}}"#
        )
        .unwrap();
        count += 1;
    };
    for run in 0..runs - 40 {
        let reals = (0..numbers).map(|_| f64::from(rng.random_range(0..100_000)) / 1e5);
        let genes: Vec<f64> = reals.chain([(run % 2) as f64]).collect();
        add(&genes, run % 79, run % 50 == 7, rng.random_range(-0.2..0.2));
    }
    let default: Vec<f64> = (0..=numbers).map(|n| f64::from(n < numbers)).collect();
    let result: Vec<f64> = (0..=numbers).map(|n| f64::from(n > 0)).collect();
    for instance in 80..100 {
        add(&result, instance, false, if instance == 80 { 3.5 } else { 0.0 });
        add(&default, instance, false, 0.0);
    }
    let failures = json!({
        "runs": 1, "configurations": 1, "detail": name, "reproducer": format!("again {name}"),
        "rules": [{"forbidden": format!("p0 == '{name}'"), "tried": 4, "failed": 3}],
    });
    let tuned = json!({
        "configuration": {"p0": 0.0, name: name}, "command": [], "directory": "/",
        "command_line": format!("solve {name}"), "verdict": "improved", "speedup": 8.5,
        "validation": {
            "on": "test-instances", "verdict": "improved", "pairs": 20, "instances": 20,
            "default": {"mean": 18.1, "failures": 0}, "result": {"mean": 2.13, "failures": 0},
            "configuration": {"p0": 0.0, name: name}, "slower_instances": [],
            "speedup": 8.5, "interval": [2.5, 29], "slower": [80], "saving": 16, "repaid_after": 1234,
        },
        "spent": 1, "runs": runs, "failed_runs": 1, "crashes": failures, "interrupted": false,
        "caveat": format!("doubt {name}"),
    });
    let ablation = json!({
        "default": 18, "enough": 1, "command_line": format!("less {name}"), "cases": 30, "runs": 90, "spent": 9,
        "steps": [
            {"parameter": "p0", "from": "1", "to": "0", "with": [], "mean": 2.5},
            {"parameter": name, "from": "plain", "to": name, "with": [], "mean": 2},
        ],
    });
    let result = json!({"result": {"limits": {}, "validate": true, "tuned": tuned}});
    format!("{lines}{result}\n{}\n", json!({"ablation": ablation}))
}

/// The log of a stream whose instance N takes N seconds, and whose champion changes after the tenth.
pub fn stream(instances: u64, name: &str) -> String {
    let values = |x: u64| json!({"x": x, name: if x == 1 { "plain" } else { name }});
    let start = json!({"record": "start", "version": 1, "strategy": "guided", "racers": 2, "cutoff": 99, "floor": values(1)});
    let mut lines = format!("{start}\n");
    for number in 1..=instances {
        let instance = json!({
            "record": "instance", "number": number, "instance": name, "status": "solved",
            "seconds": number, "configuration": values(2), "seed": 1,
            "racers": [{"role": "floor", "result": "lost"}, {"role": "challenger", "result": "won"}],
        });
        writeln!(lines, "{instance}").unwrap();
        if number == 1 || number == 10 {
            let champion =
                json!({"record": "champion", "after": number, "configuration": values(number)});
            writeln!(lines, "{champion}").unwrap();
        }
    }
    lines
}
