//! The CPU time of whole trees. Load stretches wall time, so only CPU time is bounded from above.

use std::process::Command;

use gga_process::{Ending, Invocation};

use crate::support::{Mark, mock, racer, run, run_on, wrapped};

/// What `wait4` alone says of a tree whose root ends by itself, or is killed when the mark is set.
#[expect(clippy::zombie_processes, reason = "wait4 collects it")]
fn seconds_of_the_root(tree: &Invocation, killed_at: Option<&Mark>) -> f64 {
    let mut root = Command::new(&tree.argv[0]).args(&tree.argv[1..]).spawn().unwrap();
    if let Some(mark) = killed_at {
        mark.wait_for_it();
        root.kill().unwrap();
    }
    // SAFETY: all zeroes is a valid rusage, which wait4 fills in.
    let used = unsafe {
        let mut used: libc::rusage = std::mem::zeroed();
        assert!(libc::wait4(root.id() as i32, &mut 0, 0, &mut used) > 0);
        used
    };
    [used.ru_utime, used.ru_stime].iter().map(|t| t.tv_sec as f64 + t.tv_usec as f64 / 1e6).sum()
}

#[tokio::test]
async fn every_tree_is_timed_whole() {
    let mut racer = racer();
    for (tree, the_root_knows) in [
        (mock("burn 0.2"), true),
        (mock("burn-in-threads 0.2"), true),
        (wrapped("burn 0.2"), true),
        (mock("outlast burn 0.2"), false),
        (mock("outlast setsid abandon burn 0.2"), false),
        // The kernel discards this child's time, so it must live to be sampled.
        (mock("ignore-chld outlast burn 0.2 sleep 0.5"), false),
    ] {
        let of_the_root = seconds_of_the_root(&tree, None);
        assert_eq!(of_the_root > 0.1, the_root_knows, "{:?}: {of_the_root}", tree.argv);
        // One racer for all shows that no run is billed for the ones before it.
        let exit = run_on(&mut racer, tree.clone()).await;
        assert_eq!(exit.ending, Ending::Exited(0));
        assert!((0.19..0.3).contains(&exit.cpu_seconds), "{:?}: {exit:?}", tree.argv);
    }
}

#[tokio::test]
async fn a_tree_that_is_killed_at_its_cap_is_timed_whole() {
    let mark = Mark::new();
    assert!(seconds_of_the_root(&mark.on(wrapped("burn 0.2 mark MARK hang")), Some(&mark)) < 0.1);

    let exit = run(Invocation { cap: 0.2, ..wrapped("burn 60") }).await;
    assert_eq!(exit.ending, Ending::Capped);
    assert!((0.2..0.6).contains(&exit.cpu_seconds), "{exit:?}");
}

#[tokio::test]
async fn waiting_costs_no_cpu_time() {
    let exit = run(Invocation { cap: 0.1, ..mock("sleep 0.3") }).await;
    assert_eq!(exit.ending, Ending::Exited(0));
    assert!(exit.cpu_seconds < 0.1 && exit.wall_seconds >= 0.3, "{exit:?}");
}
