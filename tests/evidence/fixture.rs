//! A shell script whose cost is known, on instances that are their own numbers.

use serde_json::Value;

use crate::support::{Ended, Sandbox};

pub const OUT: &str = "gga-out/s";
const SCENARIO: &str = r"
command: ./solver {params} {instance}
flag: '{name}={value}'
instances: train
objective: {minimize: 'cost: (\S+)'}
parameters:
  mode: {categorical: [a, b, c], default: a}
  x: {integer: [0, 100], default: 100}
  y: {integer: [0, 100], default: 100}
";

/// Has `s.yaml` with `more` in it, 24 instances, and a solver that logs its call in `calls`. `body`
/// can read `$mode`, `$x`, `$y` and the instance's number `$n`.
pub fn sandbox(more: &str, body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", format!("{SCENARIO}{more}\n"));
    (0..24).for_each(|number| sandbox.write(&format!("train/{number}"), ""));
    let read = r#"for word; do case $word in *=*) export "$word";; *) n=${word##*/};; esac; done"#;
    sandbox.script("solver", &format!("echo \"$*\" >> calls\n{read}\n{body}"));
    sandbox
}

impl Sandbox {
    pub fn run(&self, words: &str) -> Ended {
        self.gga(&Vec::from_iter(words.split_whitespace()))
    }

    /// With one job, and costs that are no times, a tuning always takes the same course.
    #[track_caller]
    pub fn tuned(&self, options: &str) -> Value {
        self.run(&format!("tune s.yaml --jobs 1 --json {options}")).json()
    }

    pub fn records(&self, kind: &str) -> Vec<Value> {
        let record = |line| serde_json::from_str::<Value>(line).unwrap().get(kind).cloned();
        self.read(&format!("{OUT}/journal.jsonl")).lines().filter_map(record).collect()
    }
}

/// Runs a printed line in a shell, somewhere else.
pub fn paste(line: &Value) -> Ended {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line.as_str().unwrap()]).current_dir("/").output().unwrap().into()
}

impl Ended {
    #[track_caller]
    pub fn says(&self, code: i32, words: &str) {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(self.code == Some(code) && all.contains(words), "{:?}: {all}", self.code);
    }
}
