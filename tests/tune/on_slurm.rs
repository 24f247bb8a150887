//! Real Slurm with two nodes and eight slots: `cargo xtask test-slurm`.
#![cfg(target_os = "linux")]

#[path = "../../xtask/src/slurm/private_cluster.rs"]
mod private_cluster;

use std::fs;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::books::{SLOTS, bookkeeper};
use crate::fixture::{JOURNAL, PRINT_COST, with_instances};
use crate::support::{Ended, GGA, Sandbox};
use private_cluster::PrivateCluster;

const SCRIPT: &str = include_str!("../../scenarios/tune.sbatch");
const RUNS: usize = 200;

/// A tuning under the script that users get.
struct Batch {
    // The cluster ends its jobs before their folder is removed.
    cluster: PrivateCluster,
    sandbox: Sandbox,
    job: String,
}

impl Batch {
    fn submit(sandbox: Sandbox, options: &str) -> Self {
        let cluster = PrivateCluster::start().unwrap();
        sandbox.write("tune.sbatch", SCRIPT);
        let mut batch = Self { cluster, sandbox, job: String::new() };
        batch.submit_again(options);
        batch
    }

    fn submit_again(&mut self, options: &str) {
        let words = format!("sbatch --parsable {options} tune.sbatch s.yaml --runs {RUNS}");
        let mut command = self.cluster.command(&words);
        command.current_dir(self.sandbox.path("")).env("GGA", GGA).env("GGA_PATIENCE", "6");
        self.job = Ended::from(command.output().unwrap()).json().to_string();
    }

    fn log(&self) -> String {
        fs::read_to_string(self.sandbox.path(&format!("gga-{}.log", self.job))).unwrap_or_default()
    }

    fn state(&self) -> String {
        self.cluster.ask(&format!("squeue -h --states=all -o %T --job={}", self.job)).unwrap()
    }

    /// Slurm looks at time limits only twice a minute.
    #[track_caller]
    fn wait_until(&self, what: &str, condition: impl Fn() -> bool) {
        let began = Instant::now();
        while !condition() {
            assert!(began.elapsed().as_secs() < 180, "waited in vain for {what}:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    #[track_caller]
    fn wait_for_log(&self, words: &str) {
        self.wait_until(words, || self.log().contains(words));
    }

    #[track_caller]
    fn finishes(&self, struck_slots: usize) {
        let result = self.sandbox.path("gga-out/s/result.json");
        let tuned = || serde_json::from_slice::<Value>(&fs::read(&result).ok()?).ok();
        self.wait_for_log("Improved");
        self.sandbox.assert_books_agree(&tuned().unwrap(), RUNS, struck_slots);
    }
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn a_tuning_uses_both_nodes_and_loses_nothing() {
    let batch = Batch::submit(bookkeeper(), "");
    batch.finishes(0);
    batch.wait_until("the job's end", || batch.state() == "COMPLETED");
    let log = batch.log();
    assert!(log.contains("8 runs at a time") && !log.contains("warning"), "{log}");
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn a_worker_is_killed_and_another_frozen() {
    // With --mem, each step takes all of the job's memory on its node.
    let batch = Batch::submit(bookkeeper(), "--mem=1000");
    for (node, blow) in [("n2", Signal::SIGKILL), ("n1", Signal::SIGSTOP)] {
        batch.sandbox.hold_runs_on(node);
        batch.sandbox.signal_worker(node, blow);
        batch.wait_for_log(&format!("lost node {node}"));
        batch.wait_for_log(&format!("node {node} is back"));
        batch.sandbox.release_runs();
    }
    batch.finishes(SLOTS);
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn a_nodes_daemon_is_killed() {
    let mut batch = Batch::submit(bookkeeper(), "");
    batch.sandbox.hold_runs_on("n2");
    batch.cluster.kill("n2");
    batch.wait_for_log("lost node n2");
    batch.sandbox.release_runs();
    batch.finishes(SLOTS / 2);
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn the_job_is_cancelled_and_submitted_again() {
    let mut batch = Batch::submit(bookkeeper(), "");
    batch.sandbox.hold_runs_on("n2");
    batch.cluster.ask(&format!("scancel {}", batch.job)).unwrap();
    batch.wait_until("the job's end", || batch.state() == "CANCELLED");
    batch.sandbox.wait_until_nothing_is_left();
    assert!(batch.log().contains("Interrupted. The best so far"), "{}", batch.log());
    let journal = batch.sandbox.read(JOURNAL);

    batch.sandbox.release_runs();
    batch.submit_again("");
    batch.finishes(SLOTS);
    assert!(batch.sandbox.read(JOURNAL).starts_with(&journal));
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn near_the_time_limit_the_job_requeues_itself_and_resumes() {
    let batch = Batch::submit(bookkeeper(), "");
    batch.sandbox.hold_runs_on("n2");
    let limit = |minutes| format!("scontrol update JobId={} TimeLimit={minutes}", batch.job);
    batch.cluster.ask(&limit(2)).unwrap();
    batch.wait_for_log("the job goes back into the queue");
    batch.sandbox.wait_until_nothing_is_left();
    batch.cluster.ask(&limit(60)).unwrap();
    batch.sandbox.release_runs();
    batch.finishes(SLOTS);
    let log = batch.log();
    assert!(log.contains("Interrupted. The best") && log.contains("resuming after run"), "{log}");
    assert!(!log.contains("warning"), "{log}");
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn a_suspension_loses_no_worker_and_times_out_no_run() {
    let sandbox = bookkeeper();
    let on_the_clock = sandbox.read("s.yaml").replace("{minimize", "{clock: wall, minimize");
    sandbox.write("s.yaml", on_the_clock + "cutoff: 10");
    let batch = Batch::submit(sandbox, "");
    batch.sandbox.hold_runs_on("n2");
    batch.cluster.ask(&format!("scontrol suspend {}", batch.job)).unwrap();
    std::thread::sleep(Duration::from_secs(15));
    batch.sandbox.release_runs();
    batch.cluster.ask(&format!("scontrol resume {}", batch.job)).unwrap();
    batch.finishes(SLOTS);
    assert!(!batch.log().contains("warning"), "{}", batch.log());
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn every_command_fills_an_allocation_of_any_shape() {
    let body = format!("echo $SLURMD_NODENAME >> $BOOK; sleep 0.2; {PRINT_COST}");
    let (cluster, sandbox) = (PrivateCluster::start().unwrap(), with_instances(6, "", &body));
    for (shape, words, slots) in [
        ("--ntasks=6", "tune s.yaml --runs 90", Some(6)),
        ("--ntasks=3 --cpus-per-task=2", "tune s.yaml --runs 120", Some(6)),
        ("--nodes=2 --ntasks-per-node=4", "validate gga-out/s", None),
        ("--nodes=2 --exclusive", "explain gga-out/s --runs 60", None),
        ("--nodes=2 --exclusive", "online s.yaml train/0 train/1", None),
    ] {
        sandbox.write("finished", "");
        let mut command = cluster.command(&format!("salloc {shape}"));
        command.arg(GGA).args(words.split(' ')).current_dir(sandbox.path(""));
        let ended = Ended::from(command.env("BOOK", sandbox.path("finished")).output().unwrap());
        assert!(ended.code == Some(0) && !ended.stderr.contains("warning"), "{ended:?}");
        assert!(sandbox.finished_on("n1") > 0 && sandbox.finished_on("n2") > 0, "{words}");
        assert!(
            slots.is_none_or(|slots| ended.stderr.contains(&format!("{slots} runs at a time")))
        );
    }
}

#[test]
#[ignore = "needs slurm-wlm and munge"]
fn the_executor_conforms() {
    let cluster = PrivateCluster::start().unwrap();
    let mut command = cluster.command("salloc --nodes=2 --ntasks-per-node=4");
    command.arg(std::env::current_exe().unwrap()).args(["--test-threads=1", "executors::"]);
    let ended = Ended::from(command.output().unwrap());
    assert!(ended.code == Some(0) && !ended.stdout.contains(" 0 passed"), "{ended:?}");
}
