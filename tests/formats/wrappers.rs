//! Wrappers as real processes: what their answers mean, and what they are charged.

use gga::Scenario;
use gga::process::{ProcessExecutor, Supervisor};
use gga::race::{CapChange, Executor, Job, Outcome, Report, Status};

use crate::common::{assert_ledger_agrees, job};
use crate::support::{GGA, Sandbox};

/// The script's first argument is its cap.
struct Bench {
    scenario: Scenario,
    executor: ProcessExecutor,
    sandbox: Sandbox,
}

impl Bench {
    fn new(settings: &str, script: &str) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("wrapper.sh", script);
        let rest = "command: sh wrapper.sh {cap} {params}\nparameters: {x: {integer: [1, 50], default: 40}}";
        sandbox.write("s.yaml", format!("{rest}\ncutoff: 10\n{settings}"));
        let scenario = Scenario::load(sandbox.path("s.yaml")).unwrap();
        let executor =
            ProcessExecutor::new(scenario.target.clone(), Supervisor::at(GGA), 1, sandbox.path(""));
        Self { scenario, executor: executor.unwrap(), sandbox }
    }

    fn start(&mut self, cap: f64) {
        self.executor.start(&Job { id: 1, ..job(&self.scenario, cap) }).unwrap();
    }

    fn finish(&mut self) -> Outcome {
        match std::iter::repeat_with(|| self.executor.wait(None).unwrap()).flatten().next() {
            Some(Report::Finished(_, outcome)) => outcome,
            other => panic!("{other:?}"),
        }
    }

    fn run(&mut self, cap: f64) -> (Status, f64) {
        self.start(cap);
        let outcome = self.finish();
        (outcome.status, outcome.seconds)
    }
}

#[test]
fn every_result_line_is_understood() {
    use Status::*;
    let (smac, irace) = ("wrapper: smac", "wrapper: irace");
    for (settings, line, cap, expected) in [
        (smac, "Result for ParamILS: SAT, 1.25, 0, 0, 1", 2.0, (Solved, 1.25)),
        (
            smac,
            "  Final Result for SMAC: unsatisfiable, 1e-3, -1, -1, 1, a, b",
            2.0,
            (Solved, 0.001),
        ),
        (smac, "Result of algorithm run: SUCCESS, 3, 0, 0, 1", 2.0, (Solved, 3.0)),
        (smac, "Result for this wrapper: SAT, 10, 0, 0, 1", 10.0, (TimedOut, 10.0)),
        (smac, "Result of this algorithm run: TIMEOUT, 2.5, 0, 0, 1", 2.0, (Capped, 2.5)),
        (smac, "Result for HAL: TIMEOUT, 0, 0, 0, 1", 10.0, (TimedOut, 10.0)),
        (smac, "Result for SMAC: TIMEOUT, 999999, 0, 0, 1", 2.0, (Capped, 2.0)),
        (smac, "Result for SMAC: CRASHED, 0.5, 0, 0, 1", 2.0, (Crashed, 0.5)),
        (smac, "Result for SMAC: MEMOUT, 0.5, 0, 0, 1", 2.0, (OutOfMemory, 0.5)),
        (smac, "Result for SMAC: WRONG ANSWER, 0.5, 0, 0, 1", 2.0, (Wrong, 0.5)),
        (
            smac,
            r#"Result of this algorithm run: {"status": "SAT", "runtime": "1.5", "cost": NaN}"#,
            2.0,
            (Solved, 1.5),
        ),
        (irace, "1.5 1.5", 2.0, (Solved, 1.5)),
        (irace, "2 2", 2.0, (Capped, 2.0)),
        (irace, "100 10", 10.0, (TimedOut, 10.0)),
        (irace, "Inf 0.5", 2.0, (Crashed, 0.5)),
        ("wrapper: pydgga", "GGA SUCCESS 1.5", 2.0, (Solved, 1.5)),
    ] {
        assert_eq!(Bench::new(settings, &format!("echo '{line}'")).run(cap), expected, "{line}");
    }
    for (settings, script) in [
        (smac, "echo done"),
        (smac, "echo 'Result for SMAC: GREAT, 1, 0, 0, 1'"),
        (smac, "echo 'Result for SMAC: SAT, -1, 0, 0, 1'"),
        (irace, "echo 'cost 1'"),
        (irace, "echo 1 1; exit 3"),
    ] {
        assert_eq!(Bench::new(settings, script).run(2.0).0, Crashed, "{script}");
    }
}

#[test]
fn a_value_is_never_made_up_and_its_run_gets_the_whole_cutoff() {
    for (protocol, line, expected) in [
        ("smac", "Result for SMAC: SAT, 1, 0, $1, 1", Some(10.0)),
        ("smac", "Result for SMAC: TIMEOUT, 10, 0, 17.5, 1", Some(17.5)),
        ("smac", "Result for SMAC: TIMEOUT, 10, 0, 0, 1", None),
        ("smac", "Result for SMAC: SAT, 1, 0, nan, 1", None),
        ("runlength", "Result for SMAC: SAT, 1, 300, 0, 1", Some(300.0)),
        ("irace", "-4.5", Some(-4.5)),
        ("pydgga", "GGA CRASHED 0", None),
    ] {
        let mut bench = Bench::new(
            &format!("wrapper: {protocol}\nobjective: minimize"),
            &format!("echo \"{line}\""),
        );
        bench.start(2.0);
        assert_eq!(bench.finish().value, expected, "{line}");
    }
}

#[test]
fn a_wrapper_that_fails_on_fractions_or_cuts_them_off_gets_whole_seconds() {
    let mut failing =
        Bench::new("wrapper: smac", r#"echo "Result for SMAC: TIMEOUT, $(($1)), 0, 0, 1""#);
    assert_eq!(
        [failing.run(2.5), failing.run(2.5)],
        [(Status::Capped, 0.0), (Status::Capped, 3.0)]
    );
    let mut cutting =
        Bench::new("wrapper: smac", r#"echo "Result for SMAC: TIMEOUT, ${1%.*}, 0, 0, 1""#);
    assert_eq!(
        [cutting.run(2.5), cutting.run(0.5)],
        [(Status::Capped, 2.0), (Status::Capped, 1.0)]
    );
}

#[test]
fn start_up_is_neither_stopped_nor_taken_for_solver_time() {
    let busy = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done";
    let script = format!(
        "{busy}; [ -f hang ] && touch ready && sleep 100; echo 'Result for SMAC: SAT, 0.004, 0, 0, 1'"
    );
    let mut bench = Bench::new("wrapper: smac", &script);
    bench.sandbox.write("hang", "");
    bench.start(5.0);
    while !bench.sandbox.path("ready").exists() {
        assert_eq!(bench.executor.wait(None).unwrap(), None);
    }
    bench.executor.lower_cap(CapChange { id: 1, cap: 0.0 });
    assert_eq!(bench.finish(), Outcome::new(Status::Capped, 0.0));
    std::fs::remove_file(bench.sandbox.path("hang")).unwrap();
    assert_eq!(bench.run(0.001), (Status::Solved, 0.004));
    let target = &bench.scenario.target;
    assert!(target.lowered_cap(0.01) > 0.02 && target.lowered_cap(0.0) == 0.0);
}

#[test]
fn a_sleeping_wrapper_whose_cap_is_lowered_has_not_timed_out() {
    let mut bench = Bench::new("wrapper: smac\nwall_limit: 2", "sleep 100");
    bench.start(10.0);
    bench.executor.lower_cap(CapChange { id: 1, cap: 0.1 });
    assert_eq!(bench.finish(), Outcome::new(Status::Capped, 0.0));
}

#[test]
fn the_backstop_ends_a_wrapper_that_ignores_its_cap() {
    let mut bench = Bench::new("wrapper: smac\nwall_limit: 0.3", "sleep 100");
    assert_eq!(bench.run(10.0), (Status::TimedOut, 10.0));
    let mut bench = Bench::new(
        "wrapper: smac",
        "[ $1 = 2 ] && while :; do :; done; echo 'Result for SMAC: SAT, 0, 0, 0, 1'",
    );
    bench.run(1.0);
    let (status, seconds) = bench.run(2.0);
    assert!(status == Status::Capped && seconds >= 2.0, "{status:?} after {seconds}");
}

#[test]
fn a_wrapper_of_whole_seconds_spoils_neither_search_nor_budget() {
    let script = r#"awk -v cap=$1 -v x=$3 'BEGIN {
        whole = int(cap) + (cap > int(cap)); time = x / 10; word = "SAT"
        if (time >= whole) { time = whole; word = "TIMEOUT" }
        print time >> "ledger"; print "Result for SMAC: " word ", " time ", 0, 0, 1" }'"#;
    let sandbox = Bench::new("wrapper: smac\nbudget: 400", script).sandbox;
    let result = sandbox.gga(&["tune", "s.yaml", "--json", "--jobs", "1"]).json();
    assert_ledger_agrees(&sandbox.read("ledger"), &result, 1e-9);
    assert!(
        result["spent"].as_f64().unwrap() <= 401.0
            && result["configuration"]["x"].as_u64().unwrap() <= 5,
        "{result}"
    );

    sandbox.write("wrapper.sh", sandbox.read("wrapper.sh") + "\n# mended");
    let again = sandbox.gga(&["tune", "s.yaml"]);
    assert!(again.code == Some(2) && again.stderr.contains("solver"), "{again:?}");
}

#[test]
fn abort_stops_the_tuning() {
    let bench = Bench::new(
        "wrapper: smac\nbudget: 400",
        "echo 'Result for SMAC: ABORT, 0, 0, 0, 1, no licence'",
    );
    let ended = bench.sandbox.gga(&["tune", "s.yaml"]);
    assert!(
        ended.code == Some(1)
            && ended.stderr.contains("asked to stop the tuning: `ABORT, 0, 0, 0, 1, no licence`"),
        "{ended:?}"
    );
}

#[test]
fn a_sleeping_wrapper_that_is_killed_is_charged_whatever_its_timeouts_have_reported() {
    for time in ["$1", "0", "999999"] {
        let script = format!("sleep $1; echo \"Result for SMAC: TIMEOUT, {time}, 0, 0, 1\"");
        let mut bench = Bench::new("wrapper: smac", &script);
        assert_eq!(bench.run(2.0), (Status::Capped, 2.0));
        bench.start(10.0);
        std::thread::sleep(std::time::Duration::from_secs(2));
        bench.executor.lower_cap(CapChange { id: 1, cap: 0.0 });
        let killed = bench.finish();
        assert!(killed.status == Status::Capped && killed.seconds > 0.5, "{time}: {killed:?}");
    }
}
