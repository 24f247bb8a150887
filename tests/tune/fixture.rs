//! A solver whose cost is known, and ways to look at what a tuning did.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Ended, Sandbox};

/// The solver's cost is lowest at x = 700 and y = 2; the default's is 708.
pub const SCENARIO: &str = r"
command: ./solver {params}
flag: '{name}={value}'
objective: {minimize: 'cost: (\S+)'}
parameters:
  x: {integer: [0, 1000], default: 0}
  y: {integer: [0, 10], default: 10}
";
pub const JOURNAL: &str = "gga-out/s/journal.jsonl";
pub const PRINT_COST: &str =
    "echo cost: $(((x > 700 ? x - 700 : 700 - x) + (y > 2 ? y - 2 : 2 - y)))";

/// Has `s.yaml`, and a `solver` that logs its arguments in `calls` before it does `body`.
pub fn sandbox(scenario: &str, body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", scenario);
    let read_arguments = r#"for word; do case $word in [xy]=*) export "$word";; esac; done"#;
    sandbox.script("solver", &format!("echo \"$*\" >> calls\n{read_arguments}\n{body}"));
    sandbox
}

/// The same parameters, tuned for time.
pub fn timed(more: &str) -> String {
    SCENARIO.replace(r"objective: {minimize: 'cost: (\S+)'}", more)
}

/// The same, on so many instances in the folder `train`.
pub fn with_instances(count: usize, more: &str, body: &str) -> Sandbox {
    let scenario = SCENARIO.replace("{params}", "{params} {instance} {seed}");
    let sandbox = sandbox(&format!("{scenario}instances: train\n{more}"), body);
    (0..count).for_each(|number| sandbox.write(&format!("train/{number}"), ""));
    sandbox
}

pub fn arguments(options: &str) -> Vec<&str> {
    ["tune", "s.yaml"].into_iter().chain(options.split_whitespace()).collect()
}

impl Sandbox {
    pub fn tune(&self, options: &str) -> Ended {
        self.gga(&arguments(options))
    }

    #[track_caller]
    pub fn tuned(&self, options: &str) -> Value {
        self.tune(&format!("{options} --json")).json()
    }

    pub fn calls(&self) -> Vec<String> {
        let calls = std::fs::read_to_string(self.path("calls")).unwrap_or_default();
        calls.lines().map(Into::into).collect()
    }

    /// The runs in the journal, of which every line must be whole.
    pub fn runs(&self) -> Vec<Value> {
        let run = |line| serde_json::from_str::<Value>(line).unwrap().get("run").cloned();
        self.read(JOURNAL).lines().filter_map(run).collect()
    }

    pub fn runs_that(&self, status: &str) -> usize {
        self.runs().iter().filter(|run| run["status"] == status).count()
    }
}

impl Ended {
    #[track_caller]
    pub fn fails(&self, code: i32, saying: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(code), ""), "{}", self.stderr);
        for words in saying {
            assert!(self.stderr.contains(words), "`{words}` is not in: {}", self.stderr);
        }
    }
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

#[track_caller]
pub fn wait_until(what: &str, condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
