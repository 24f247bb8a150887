//! A solver that keeps books of its own, to hold a cluster's journal against.
#![cfg(target_os = "linux")]

use std::collections::HashSet;
use std::fs;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::fixture::{PRINT_COST, SCENARIO, number, sandbox, wait_until};
use crate::support::Sandbox;

pub const SLOTS: usize = 8;

/// Each run starts a child in a session of its own, and gives a cost that no other run gives. To
/// SIGTERM it answers with a result that must never count. It waits while the file `gate` exists.
pub fn bookkeeper() -> Sandbox {
    let body = format!(
        r#"trap 'echo cost: -1; exit 0' TERM
setsid sleep 600 &
read -r _ _ _ worker _ < /proc/$PPID/stat
echo $SLURMD_NODENAME $worker $$ $! >> started
sleep 0.1 & wait $!
while [ -e gate ]; do sleep 0.1 & wait $!; done
result="$({PRINT_COST}).$(date +%N)"
echo $SLURMD_NODENAME $result >> finished
echo $result"#
    );
    sandbox(SCENARIO, &body)
}

impl Sandbox {
    fn book(&self, name: &str) -> Vec<Vec<String>> {
        let text = fs::read_to_string(self.path(name)).unwrap_or_default();
        text.lines().map(|line| line.split(' ').map(Into::into).collect()).collect()
    }

    pub fn finished_on(&self, node: &str) -> usize {
        self.book("finished").iter().filter(|words| words[0] == node).count()
    }

    /// Waits until a node has finished some more runs, and then holds all runs at the gate.
    pub fn hold_runs_on(&self, node: &str) {
        let before = self.finished_on(node);
        wait_until("the node has worked", || self.finished_on(node) >= before + SLOTS);
        self.write("gate", "");
        let is_held = |words: &Vec<String>| words[0] == node && lives(&words[2]);
        wait_until("a run is held", || self.book("started").iter().any(is_held));
    }

    pub fn release_runs(&self) {
        fs::remove_file(self.path("gate")).unwrap();
    }

    /// Signals the latest worker of a node.
    pub fn signal_worker(&self, node: &str, signal: Signal) {
        let latest = self.book("started").into_iter().rfind(|words| words[0] == node).unwrap();
        kill(Pid::from_raw(latest[1].parse().unwrap()), signal).unwrap();
    }

    pub fn wait_until_nothing_is_left(&self) {
        let is_gone = |words: &Vec<String>| !words[1..].iter().any(|pid| lives(pid));
        wait_until("no worker or solver is left", || self.book("started").iter().all(is_gone));
    }

    /// Each blow may cost the results that were under way from the slots that it struck.
    #[track_caller]
    pub fn assert_books_agree(&self, tuned: &Value, budget: usize, struck_slots: usize) {
        self.wait_until_nothing_is_left();
        let runs = self.runs();
        assert!((budget * 9 / 10..=budget).contains(&runs.len()), "{} runs", runs.len());
        assert_eq!((&tuned["runs"], &tuned["failed_runs"]), (&runs.len().into(), &0.into()));
        let cost = |words: &Vec<String>| words[2].parse::<f64>().unwrap().to_bits();
        let mut unrecorded: HashSet<u64> = self.book("finished").iter().map(cost).collect();
        for run in runs.iter().filter(|run| run["cap"] != 0.0 || run["status"] != "capped") {
            assert_eq!(run["status"], "solved");
            assert!(unrecorded.remove(&number(&run["value"]).to_bits()), "twice or false: {run}");
        }
        assert!(unrecorded.len() <= struck_slots, "{} runs are lost", unrecorded.len());
        assert!(self.finished_on("n1") > 0 && self.finished_on("n2") > 0);
    }
}

fn lives(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
}
