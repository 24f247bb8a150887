//! A shell script as the solver, and a stream that a test feeds line by line.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Ended, Sandbox};

pub const SCENARIO: &str = "solver/scenario.yaml";

/// The script gets the mode, which is `a` by default, the instance and the seed. As the command
/// has a seed, racers may be copies of each other. There is one instance, `i`.
pub fn sandbox(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script("solver/run.sh", script);
    sandbox.write("i", "an instance\n");
    write_scenario(&sandbox, "cutoff: 100s");
    sandbox
}

pub fn write_scenario(sandbox: &Sandbox, settings: &str) {
    let command = "command: ./run.sh {params.mode} {instance} {seed}";
    let parameters = "parameters: {mode: {categorical: [a, b, c], default: a}}";
    sandbox.write(SCENARIO, format!("{command}\n{parameters}\n{settings}\n"));
}

/// With `deterministic: true`, the three racers are the three modes.
pub fn online(sandbox: &Sandbox, arguments: &[&str]) -> Ended {
    sandbox.gga(&[&["online", SCENARIO, "--racers", "3", "--out", "out"], arguments].concat())
}

#[track_caller]
pub fn answers(ended: &Ended) -> Vec<Value> {
    assert_eq!(ended.code, Some(0), "{}", ended.stderr);
    json_lines(&ended.stdout)
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn logged(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    let mut records = json_lines(&sandbox.read("out/stream.jsonl"));
    records.retain(|record| record["record"] == kind);
    records
}

#[track_caller]
pub fn contents(path: &Value) -> String {
    std::fs::read_to_string(path.as_str().unwrap()).unwrap()
}

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub struct Stream {
    pub child: Child,
    pub stdout: Option<BufReader<ChildStdout>>,
}

impl Stream {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut command = sandbox
            .command(&[&["online", SCENARIO, "--racers", "3", "--out", "out"], arguments].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { stdout: child.stdout.take().map(BufReader::new), child }
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.child.stdin.as_ref().unwrap().write_all(bytes.as_ref()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.stdout.as_mut().unwrap().read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn solve(&mut self, instance: &str) -> Value {
        self.send(format!("{instance}\n"));
        self.receive()
    }

    /// Closes stdin, and returns the exit code.
    pub fn end(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
