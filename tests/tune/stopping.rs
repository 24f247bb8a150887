//! Signals to a running tuning.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use crate::fixture::{JOURNAL, PRINT_COST, SCENARIO, arguments, sandbox, wait_until};
use crate::support::{Ended, Sandbox};

const OPTIONS: &str = "--runs 100 --jobs 1";

/// A tuning whose 41st run hangs, deaf to signals and with a child in a session of its own.
fn stuck_tuning() -> (Sandbox, Child) {
    let hang = "trap '' INT TERM HUP; setsid sleep 120 & echo $$ $! > draft; mv draft pids; wait";
    let sandbox =
        sandbox(SCENARIO, &format!("[ $(wc -l < calls) != 41 ] || {{ {hang}; }}\n{PRINT_COST}"));
    let mut command = sandbox.command(&arguments(OPTIONS));
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let tuning = command.spawn().unwrap();
    wait_until("the solver hangs", || sandbox.path("pids").exists());
    assert_eq!(survivors(&sandbox), 2);
    (sandbox, tuning)
}

fn survivors(sandbox: &Sandbox) -> usize {
    let lives = |pid: &&str| {
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|s| !s.contains(") Z"))
    };
    sandbox.read("pids").split_whitespace().filter(lives).count()
}

fn pid(tuning: &Child) -> Pid {
    Pid::from_raw(tuning.id() as i32)
}

fn goes_on_without_loss(sandbox: &Sandbox) {
    let journal = sandbox.read(JOURNAL);
    assert_eq!(sandbox.runs_that("solved"), 40);
    let ended = sandbox.tune(&format!("{OPTIONS} --json"));
    assert!(ended.stderr.contains("resuming after run 4"), "{}", ended.stderr);
    assert_eq!(ended.json()["verdict"], "improved");
    assert!(sandbox.read(JOURNAL).starts_with(&journal) && sandbox.runs().len() <= 100);
    assert_eq!(sandbox.calls().len(), sandbox.runs_that("solved") + 1);
}

#[test]
fn ctrl_c_prints_the_best_so_far_and_the_same_command_goes_on() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGUSR1] {
        let (sandbox, tuning) = stuck_tuning();
        killpg(pid(&tuning), signal).unwrap();
        let ended = Ended::from(tuning.wait_with_output().unwrap());
        assert_eq!((ended.code, survivors(&sandbox)), (Some(130), 0), "{ended:?}");
        assert!(ended.stdout.contains("best so far") && ended.stdout.contains("solver x="));
        assert!(!ended.stdout.contains("x=0 "), "{}", ended.stdout);
        goes_on_without_loss(&sandbox);
    }
}

#[test]
fn sigkill_leaves_no_solver_and_loses_no_finished_run() {
    for whole_group in [false, true] {
        let (sandbox, mut tuning) = stuck_tuning();
        let id = pid(&tuning);
        if whole_group { killpg(id, Signal::SIGKILL) } else { kill(id, Signal::SIGKILL) }.unwrap();
        tuning.wait().unwrap();
        wait_until("the solver is gone", || survivors(&sandbox) == 0);
        goes_on_without_loss(&sandbox);
    }
}

#[test]
fn two_tuners_cannot_share_a_folder() {
    let (sandbox, mut tuning) = stuck_tuning();
    let journal = sandbox.read(JOURNAL);
    let second = sandbox.tune(OPTIONS);
    tuning.kill().unwrap();
    tuning.wait().unwrap();
    second.fails(1, &["another gga is working in gga-out/s"]);
    assert_eq!(sandbox.read(JOURNAL), journal);
}
