//! What every executor must do. The same checks run against each.

use std::sync::Arc;

use gga::Scenario;
use gga::process::{Cluster, Node, ProcessExecutor, Supervisor};
use gga::race::{CapChange, Case, Executor, Job, Outcome, Report, Simulation, Status};

use crate::fixture::{SCENARIO, sandbox};
use crate::support::GGA;

const CUTOFF: f64 = 1.0;
const SLOTS: usize = 3;
/// The values of x at which the solver reports 42, crashes, and never ends.
const QUICK: &str = "0";
const CRASHING: &str = "1";
const ENDLESS: &str = "2";

fn check_each(check: impl Fn(&mut dyn Executor, &dyn Fn(u64, &str, f64) -> Job)) {
    let body = "case $x in 0) echo cost: 42;; 1) exit 1;; *) while :; do :; done;; esac";
    let sandbox = sandbox(&format!("{SCENARIO}cutoff: {CUTOFF}"), body);
    let target = Scenario::load(sandbox.path("s.yaml")).unwrap().target;
    let job = |id, x: &str, cap| {
        let case = Case { instance: 0, seed: 1, held_out: false };
        Job::new(id, target.space.configure([("x", x)]).unwrap(), case, cap)
    };
    let simulated = |job: &Job| match job.configuration.gene(0) {
        Some(0.0) => Outcome::valued(42.0, 0.001),
        Some(1.0) => Outcome::crashed(0.001, "exit code 1"),
        _ => Outcome::solved(f64::INFINITY),
    };
    check(&mut Simulation::new(SLOTS, CUTOFF, simulated), &job);
    // Inside a Slurm job, as in `on_slurm`, the cluster is a real one.
    let node = |name: &str| Node { name: name.into(), cores: 2.try_into().unwrap() };
    let local_workers = Cluster::new(vec![node("a"), node("b")], Vec::new());
    for cluster in [None, Cluster::from_environment().unwrap().or(Some(local_workers))] {
        let supervisor = Supervisor::at(GGA).on(cluster);
        let processes =
            ProcessExecutor::new(Arc::clone(&target), supervisor, SLOTS, sandbox.path(""));
        check(&mut processes.unwrap(), &job);
    }
}

/// The outcomes of all running jobs, which must have the ids from 0 on.
fn outcomes<const N: usize>(executor: &mut dyn Executor) -> [Outcome; N] {
    let mut outcomes = [const { None }; N];
    while outcomes.contains(&None) {
        match executor.wait(None).unwrap() {
            Some(Report::Finished(id, new)) => assert_eq!(outcomes[id as usize].replace(new), None),
            other => assert!(other.is_none() && executor.now() < 60.0, "{other:?}"),
        }
    }
    assert_eq!(executor.wait(Some(executor.now() + 0.02)).unwrap(), None);
    outcomes.map(Option::unwrap)
}

#[test]
fn each_job_is_answered_once_and_its_slot_is_free_again() {
    check_each(|executor, job| {
        // The nodes of a cluster join one by one.
        while executor.slots() < SLOTS && executor.now() < 30.0 {
            assert_eq!(executor.wait(Some(executor.now() + 0.02)).unwrap(), None);
        }
        assert_eq!(executor.slots(), SLOTS);
        for _ in 0..2 {
            for (id, x, cap) in [(0, ENDLESS, 0.05), (1, QUICK, CUTOFF), (2, CRASHING, CUTOFF)] {
                executor.start(&job(id, x, cap)).unwrap();
            }
            let [endless, quick, crashing] = outcomes(executor);
            assert!(endless.status == Status::Capped && endless.seconds >= 0.05, "{endless:?}");
            assert_eq!((quick.status, quick.value), (Status::Solved, Some(42.0)));
            assert!(crashing.status == Status::Crashed && crashing.detail.is_some());
        }
    });
}

#[test]
fn only_the_cutoff_makes_a_timeout_and_caps_only_go_down() {
    check_each(|executor, job| {
        (0..3).for_each(|id| executor.start(&job(id, ENDLESS, CUTOFF)).unwrap());
        for (id, cap) in [(0, 0.0), (1, 0.1), (1, 0.9), (2, 500.0), (77, 0.0)] {
            executor.lower_cap(CapChange { id, cap });
        }
        let [cancelled, lowered, whole] = outcomes(executor);
        assert!(cancelled.status == Status::Capped && cancelled.seconds < 0.8, "{cancelled:?}");
        assert!(lowered.status == Status::Capped && (0.1..0.8).contains(&lowered.seconds));
        assert!(whole.status == Status::TimedOut && (CUTOFF..2.0).contains(&whole.seconds));
    });
}

#[test]
fn waiting_ends_at_the_deadline_and_a_late_cancel_does_nothing() {
    check_each(|executor, job| {
        executor.start(&job(0, ENDLESS, CUTOFF)).unwrap();
        let deadline = executor.now() + 0.05;
        while executor.now() < deadline {
            assert_eq!(executor.wait(Some(deadline)).unwrap(), None);
        }
        executor.lower_cap(CapChange { id: 0, cap: 0.0 });
        assert_eq!(outcomes(executor).map(|outcome| outcome.status), [Status::Capped]);
        executor.lower_cap(CapChange { id: 0, cap: 0.0 });
        let [] = outcomes(executor);
    });
}
