//! The table of docs/processes.md. The rows of the usual methods show that the trees do escape.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use gga_process::{Ending, Invocation};
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use crate::support::{MOCK, Mark, call, mock, racer, run, run_on, shell, wait_until, wrapped};

#[derive(Clone, Copy)]
enum Cell {
    Gone,
    Leaks,
}
use Cell::{Gone, Leaks};

/// The columns are: plain, under wrappers, ignoring SIGTERM, and leaving the process group.
fn trees() -> [(usize, Invocation); 6] {
    [
        (0, mock("mark MARK hang")),
        (1, wrapped("mark MARK hang")),
        (2, mock("ignore-term mark MARK hang")),
        (3, mock("wait-for setpgid mark MARK hang")),
        (3, mock("wait-for setsid mark MARK hang")),
        (3, mock("outlast setsid abandon mark MARK hang")),
    ]
}

async fn check_row(row: [Cell; 4], start_and_kill: impl AsyncFn(Invocation, &Mark)) {
    for (column, tree) in trees() {
        let (mark, name) = (Mark::new(), tree.argv.join(" "));
        start_and_kill(mark.on(tree), &mark).await;
        match row[column] {
            Gone => wait_until(&format!("`{name}` is gone"), || !mark.is_alive()),
            Leaks => {
                std::thread::sleep(Duration::from_millis(100));
                assert!(mark.is_alive(), "`{name}` did not escape");
            }
        }
    }
}

fn spawn(argv: &[String], mark: &Mark) -> (tokio::process::Child, Pid) {
    let mut command = Command::new(&argv[0]);
    command.args(&argv[1..]).process_group(0);
    let child = tokio::process::Command::from(command).spawn().unwrap();
    mark.wait_for_it();
    let pid = Pid::from_raw(child.id().unwrap() as i32);
    (child, pid)
}

fn spawn_host(method: &str, tree: Invocation, mark: &Mark) -> (tokio::process::Child, Pid) {
    spawn(&[vec![MOCK.into(), "host".into(), method.into()], tree.argv].concat(), mark)
}

#[tokio::test]
async fn killing_the_child_misses_its_descendants() {
    check_row([Gone, Leaks, Gone, Leaks], async |tree, mark| {
        spawn(&tree.argv, mark).0.kill().await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn sigterm_to_the_group_misses_the_deaf_and_those_who_left() {
    check_row([Gone, Gone, Leaks, Leaks], async |tree, mark| {
        killpg(spawn(&tree.argv, mark).1, Signal::SIGTERM).unwrap();
    })
    .await;
}

#[tokio::test]
async fn sigkill_to_the_group_misses_those_who_left() {
    check_row([Gone, Gone, Gone, Leaks], async |tree, mark| {
        killpg(spawn(&tree.argv, mark).1, Signal::SIGKILL).unwrap();
    })
    .await;
}

#[tokio::test]
async fn kill_on_drop_misses_all_when_the_host_is_killed() {
    check_row([Leaks; 4], async |tree, mark| {
        spawn_host("kill-on-drop", tree, mark).0.kill().await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn the_parent_death_signal_misses_descendants() {
    check_row([Gone, Leaks, Gone, Leaks], async |tree, mark| {
        spawn_host("pdeathsig", tree, mark).0.kill().await.unwrap();
    })
    .await;
}

async fn cancel(tree: Invocation, mark: &Mark) {
    let mut racer = racer();
    racer.launch(7, tree).await.unwrap();
    mark.wait_for_it();
    assert!(mark.is_alive());
    racer.lower_cap(7, 0.0).await;
    let (id, exit) = racer.next().await.unwrap();
    assert_eq!((id, exit.ending), (7, Ending::Capped));
    assert!(!mark.is_alive(), "the end was reported before the tree was gone");
}

#[tokio::test]
async fn a_cancel_leaves_nothing() {
    check_row([Gone; 4], cancel).await;
}

#[tokio::test]
async fn sigkill_to_the_host_leaves_nothing() {
    check_row([Gone; 4], async |tree, mark| {
        spawn_host("supervisor", tree, mark).0.kill().await.unwrap();
    })
    .await;
}

#[tokio::test]
async fn sigkill_to_the_hosts_group_leaves_nothing() {
    check_row([Gone; 4], async |tree, mark| {
        killpg(spawn_host("supervisor", tree, mark).1, Signal::SIGKILL).unwrap();
    })
    .await;
}

#[tokio::test]
async fn dropping_the_racer_leaves_nothing() {
    check_row([Gone; 4], async |tree, mark| {
        let mut racer = racer();
        racer.launch(0, tree).await.unwrap();
        mark.wait_for_it();
    })
    .await;
}

#[tokio::test]
async fn a_child_that_keeps_changing_its_id_is_caught() {
    let mark = Mark::new();
    cancel(mark.on(mock("outlast mark MARK run-away")), &mark).await;
}

#[tokio::test]
async fn what_a_solver_leaves_behind_dies_with_its_run() {
    let mark = Mark::new();
    // The daemon holds the output pipes too, which must not keep the run going.
    let script = r#""$0" setsid mark "$1" hang & until [ -e "$1" ]; do sleep 0.01; done"#;
    let exit = run(mark.on(call(["sh", "-c", script, MOCK, "MARK"]))).await;
    assert_eq!(exit.ending, Ending::Exited(0));
    assert!(!mark.is_alive());
}

#[tokio::test]
async fn a_killed_supervisor_takes_the_solver_along_and_is_replaced() {
    let (mut racer, mark) = (racer(), Mark::new());
    let supervisor = run_on(&mut racer, shell("echo $PPID")).await.stdout_tail;
    racer.launch(1, mark.on(mock("mark MARK hang"))).await.unwrap();
    mark.wait_for_it();
    kill(Pid::from_raw(supervisor.trim().parse().unwrap()), Signal::SIGKILL).unwrap();
    assert_eq!(racer.next().await.unwrap().1.ending, Ending::Lost);
    wait_until("the solver is gone", || !mark.is_alive());
    assert_eq!(run_on(&mut racer, shell("exit 3")).await.ending, Ending::Exited(3));
}
