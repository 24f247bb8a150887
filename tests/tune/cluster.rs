//! Clusters of plain local workers, and what goes wrong on them.
#![cfg(target_os = "linux")]

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;

use crate::books::{SLOTS, bookkeeper};
use crate::fixture::{PRINT_COST, SCENARIO, sandbox, timed, wait_until, with_instances};
use crate::support::{Ended, Sandbox};

const LOG_NODE: &str = "echo $SLURMD_NODENAME >> finished";

impl Sandbox {
    /// gga with two nodes, of which the second runs some lines before its worker.
    fn on_nodes(&self, words: &str, on_the_second: &str) -> Command {
        let script = "export SLURMD_NODENAME=$1; shift; printf 'Welcome to the cluster'";
        let second = format!("if [ $SLURMD_NODENAME = n2 ]; then :; {on_the_second}\nfi");
        self.write("launch", format!("{script}\n{second}\nexec \"$@\""));
        let mut command = self.command(&Vec::from_iter(words.split(' ')));
        command.env("GGA_NODES", "n1:4,n2:4").env("GGA_LAUNCHER", "sh launch {node}");
        command
    }

    fn run_on_nodes(&self, words: &str, on_the_second: &str) -> Ended {
        self.on_nodes(words, on_the_second).output().unwrap().into()
    }

    /// With little patience, and its stderr in the file `log`.
    fn start_on_nodes(&self, words: &str, on_the_second: &str) -> Child {
        let mut command = self.on_nodes(words, on_the_second);
        command.env("GGA_PATIENCE", "4").stderr(File::create(self.path("log")).unwrap());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
    }

    fn wait_for_log(&self, words: &str) {
        wait_until(words, || self.read("log").contains(words));
    }
}

fn result(tuning: Child) -> Value {
    Ended::from(tuning.wait_with_output().unwrap()).json()
}

fn signal(process: &Child, signal: Signal) {
    kill(Pid::from_raw(process.id() as i32), signal).unwrap();
}

#[test]
fn tune_validate_and_explain_use_every_node_and_jobs_limits_them() {
    let sandbox = with_instances(6, "", &format!("{LOG_NODE}; {PRINT_COST}"));
    for words in ["tune s.yaml --runs 200", "validate gga-out/s", "explain gga-out/s --runs 60"] {
        sandbox.write("finished", "");
        let ended = sandbox.run_on_nodes(words, "");
        assert!(ended.code == Some(0) && !ended.stderr.contains("warning"), "{ended:?}");
        assert!(sandbox.finished_on("n1") > 0 && sandbox.finished_on("n2") > 0, "{words}");
        assert_eq!(ended.stderr.contains("8 runs at a time"), words.starts_with("tune"));
    }
    let alone = format!("mkdir busy || exit 1; sleep 0.01; rmdir busy; {PRINT_COST}");
    let sandbox = self::sandbox(SCENARIO, &alone);
    let tuned = sandbox.run_on_nodes("tune s.yaml --runs 30 --jobs 1 --json", "").json();
    assert_eq!((&tuned["failed_runs"], &tuned["runs"]), (&0.into(), &sandbox.calls().len().into()));
}

#[test]
fn the_runs_of_a_killed_or_frozen_worker_are_made_again_and_its_node_comes_back() {
    for (blow, cause) in [(Signal::SIGKILL, "has ended"), (Signal::SIGSTOP, "has been silent")] {
        let sandbox = bookkeeper();
        let tuning = sandbox.start_on_nodes("tune s.yaml --runs 150 --json", "");
        sandbox.hold_runs_on("n2");
        sandbox.signal_worker("n2", blow);
        sandbox.wait_for_log(&format!("lost node n2: its worker {cause}"));
        sandbox.wait_for_log("node n2 is back");
        let before = sandbox.finished_on("n2");
        sandbox.release_runs();
        sandbox.assert_books_agree(&result(tuning), 150, SLOTS / 2);
        assert!(sandbox.finished_on("n2") > before);
    }
}

#[test]
fn workers_kill_their_solvers_when_the_tuner_is_killed_or_falls_silent() {
    for blow in [Signal::SIGKILL, Signal::SIGSTOP] {
        let (sandbox, words) = (bookkeeper(), "tune s.yaml --runs 100 --json");
        let mut tuning = sandbox.start_on_nodes(words, "");
        sandbox.hold_runs_on("n2");
        signal(&tuning, blow);
        sandbox.wait_until_nothing_is_left();
        sandbox.release_runs();
        if blow == Signal::SIGKILL {
            tuning.wait().unwrap();
            tuning = sandbox.start_on_nodes(words, "");
        }
        signal(&tuning, Signal::SIGCONT);
        sandbox.assert_books_agree(&result(tuning), 100, SLOTS);
    }
}

#[test]
fn what_a_solver_says_to_the_signal_that_ends_the_job_is_not_scored() {
    let sandbox = bookkeeper();
    // As Slurm does it, in the worst order: SIGCONT, and SIGTERM first to the solver.
    let blow = "[ $SLURMD_NODENAME = n2 ] && [ $(grep -c n2 finished) -gt 0 ] && mkdir struck && \
        { kill -CONT $worker; echo > end; kill -TERM $$; }";
    let solver = sandbox.read("solver").replace("while [", &format!("{blow}\nwhile ["));
    sandbox.write("solver", solver);
    let ender = "[ -e end ] || { mkfifo end; (cat end; sleep 0.1; kill $$) > /dev/null 2>&1 & }";
    let ended = sandbox.run_on_nodes("tune s.yaml --runs 80 --json", ender);
    assert!(ended.stderr.contains("lost node n2"), "{}", ended.stderr);
    sandbox.assert_books_agree(&ended.json(), 80, SLOTS / 2);
}

#[test]
fn a_node_that_is_not_set_up_is_named_and_nothing_is_scored_on_it() {
    // Paths through /proc/self/cwd lead elsewhere for a worker that has changed its directory.
    let scenario = SCENARIO.replace("./solver {params}", "solver {params} {instance}");
    let sandbox = sandbox(&format!("{scenario}instances: [/proc/self/cwd/one]"), "");
    sandbox.script("bin/solver", &format!("$BROKEN\n. ./solver; {PRINT_COST}"));
    sandbox.write("one", "the instance");
    sandbox.write("old/one", "another");
    let path = std::env::var("PATH").unwrap();
    for (on_the_second, cause) in [
        (r#"echo; echo '{"Hello":"0.0.1"}'; exec cat"#, "has version 0.0.1, and this one"),
        ("set -- /nowhere/gga", "it cannot run"),
        ("PATH=${PATH#*:}", "it has no program `solver`"),
        ("cd bin", "it cannot see /proc/self/cwd/one"),
        ("cd old", "its /proc/self/cwd/one differs"),
        ("export BROKEN='exec cat libsolver.so'", "libsolver.so: No such file"),
    ] {
        let mut command = sandbox.on_nodes("tune s.yaml --runs 5000", on_the_second);
        command.env("PATH", format!("{}:{path}", sandbox.path("bin").display())).env("LC_ALL", "C");
        Ended::from(command.output().unwrap()).fails(1, &["error: cannot use node n2: ", cause]);
        assert_eq!(sandbox.runs_that("solved"), sandbox.runs().len());
    }
}

#[test]
fn a_node_that_is_down_is_done_without_and_a_cluster_that_is_down_is_an_error() {
    let (sandbox, down) = (sandbox(SCENARIO, PRINT_COST), "echo no route to host >&2; exit 1");
    let ended = sandbox.run_on_nodes("tune s.yaml --runs 40 --json", down);
    assert_eq!(ended.json()["runs"], sandbox.calls().len());
    for words in ["lost node n2", "no route to host", "4 runs at a time"] {
        assert!(ended.stderr.contains(words), "{}", ended.stderr);
    }
    for (name, value, code, words) in [
        ("GGA_NODES", "n2:4", 1, "no node is left to run on; the last was n2"),
        ("GGA_LAUNCHER", "/nowhere/srun", 1, "cannot start /nowhere/srun"),
        ("GGA_NODES", "n1", 2, "GGA_NODES is `n1`"),
    ] {
        let mut command = sandbox.on_nodes("tune s.yaml --runs 80", down);
        Ended::from(command.env(name, value).output().unwrap()).fails(code, &[words]);
    }
}

#[test]
fn a_crash_that_is_the_configurations_fault_is_scored_once() {
    let sandbox = sandbox(SCENARIO, &format!("[ $y -gt 4 ] || exit 3; {PRINT_COST}"));
    let ended = sandbox.run_on_nodes("tune s.yaml --runs 200 --json", "");
    assert!(!ended.stderr.contains("node n"), "{}", ended.stderr);
    assert!(sandbox.runs_that("crashed") > 0 && ended.json()["runs"] == sandbox.runs().len());
}

#[test]
fn a_node_with_a_slow_processor_gets_no_run() {
    let sandbox = sandbox(SCENARIO, &format!("{LOG_NODE}; {PRINT_COST}"));
    let slow = r#""$@" | sed -u 's/"Pace":[^}]*/"Pace":99/'; exit"#;
    let ended = sandbox.run_on_nodes("tune s.yaml --runs 40 --json", slow);
    assert!(ended.stderr.contains("not using node n2: its processor is"), "{}", ended.stderr);
    assert_eq!(
        (&ended.json()["runs"], sandbox.finished_on("n2")),
        (&sandbox.calls().len().into(), 0)
    );
}

#[test]
fn a_node_on_which_the_solver_is_slow_is_given_up() {
    let scenario = timed("objective: {runtime: wall}\ncutoff: 20");
    let sandbox = sandbox(&scenario, "sleep ${NAP:-0.05}");
    let words = "tune s.yaml --time 1h --strategy random";
    let mut tuning = sandbox.start_on_nodes(words, "export NAP=0.6");
    sandbox.wait_for_log("giving up on node n2: its runs take over 1.5 times as long");
    signal(&tuning, Signal::SIGUSR1);
    assert_eq!(tuning.wait().unwrap().code(), Some(130));
}

#[test]
fn a_stream_races_on_every_node_keeps_them_while_idle_and_outlives_one() {
    let scenario = timed("cutoff: 60").replace("{params}", "{params} {instance}");
    let sandbox = sandbox(&scenario, "");
    // Each racer waits until there is one in every slot.
    let body = "for word; do :; done; echo $SLURMD_NODENAME >> $word\n\
        until [ $(wc -l < $word) -ge ${word##*-} ]; do sleep 0.02; done; sort $word | uniq -c";
    sandbox.script("solver", body);
    let once = "[ -e pid ] && exit 1; echo $$ > pid";
    let mut service = sandbox.start_on_nodes("online s.yaml", once);
    let mut answers = BufReader::new(service.stdout.take().unwrap()).lines();
    let mut solve = |instance: &str| {
        sandbox.write(instance, "");
        writeln!(service.stdin.as_ref().unwrap(), "{instance}").unwrap();
        let answer: Value = serde_json::from_str(&answers.next().unwrap().unwrap()).unwrap();
        let output = std::fs::read_to_string(answer["output"].as_str().unwrap()).unwrap();
        Vec::from_iter(output.split_whitespace()).join(" ")
    };
    assert_eq!(solve("first-8"), "4 n1 4 n2");
    std::thread::sleep(std::time::Duration::from_secs(5));
    assert_eq!(solve("second-8"), "4 n1 4 n2");
    kill(Pid::from_raw(sandbox.read("pid").trim().parse().unwrap()), Signal::SIGKILL).unwrap();
    sandbox.wait_for_log("giving up on node n2");
    assert_eq!(solve("third-4"), "4 n1");
    drop(service.stdin.take());
    assert!(service.wait().unwrap().success());
    let log = sandbox.read("gga-out/s-online/stream.jsonl");
    let last = log.lines().rfind(|line| line.contains("third-4")).unwrap();
    assert_eq!(last.matches("\"role\"").count(), 4, "{last}");
}
