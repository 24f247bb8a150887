//! Solvers that crash, hang or print nonsense.

use crate::fixture::{PRINT_COST, SCENARIO, number, sandbox, timed};

#[test]
fn a_solver_that_never_works_stops_the_tuning_early_and_yields_no_result() {
    let sandbox = sandbox(SCENARIO, "echo no licence >&2; exit 3");
    let directory = sandbox.path("").canonicalize().unwrap();
    let saying = ["./solver x=0 y=10", directory.to_str().unwrap(), "no licence", "exit code 3"];
    sandbox.tune("--runs 5000 --jobs 2").fails(1, &saying);
    assert!(sandbox.calls().len() < 40);
    assert!(!sandbox.path("gga-out/s/result.json").exists());

    sandbox.tune("--runs 3 --out small").fails(1, &["no run succeeded"]);

    sandbox.script("solver", "echo cost: 1");
    assert_eq!(sandbox.tuned("--runs 10")["failed_runs"], 0);
    assert!(sandbox.read("gga-out/s/journal.1.jsonl").contains("no licence"));
}

#[test]
fn quick_crashes_do_not_end_a_tuning_whose_default_is_still_running() {
    let scenario = SCENARIO.replace("[0, 1000]", "[0, 59]").replace("[0, 10]", "[10, 10]");
    let body = "[ $x = 0 ] || exit 1; until [ $(wc -l < calls) = 60 ]; do sleep 0.05; done";
    let sandbox =
        sandbox(&format!("{scenario}deterministic: true"), &format!("{body}\n{PRINT_COST}"));
    let tuned = sandbox.tuned("--runs 1000 --time 100 --jobs 2");
    assert!(tuned["configuration"]["x"] == 0 && tuned["failed_runs"] == 59, "{tuned}");
}

#[test]
fn a_program_that_cannot_start_is_explained() {
    let sandbox = sandbox(SCENARIO, "");
    sandbox.write("solver", "#!/bin/sh\r\necho cost: 1\r\n");
    sandbox.tune("--runs 5").fails(1, &["./solver", "Windows line endings"]);
    std::fs::remove_file(sandbox.path("solver")).unwrap();
    sandbox.tune("--runs 5").fails(2, &["./solver", "no such file"]);
    sandbox.write("solver", "");
    sandbox.tune("--runs 5").fails(2, &["chmod +x"]);
}

#[test]
fn a_quick_crash_does_not_win_a_race_on_time() {
    let work = "i=0; while [ $i -lt 500 ]; do i=$((i + 1)); done";
    for crash in ["exit 1", "kill -SEGV $$", "kill -KILL $$", "exit 0"] {
        let scenario = timed("cutoff: 5\nsolved: {pattern: SAT}") + "start: [{x: 900}]";
        let sandbox = sandbox(&scenario, &format!("[ $x -lt 500 ] || {crash}\n{work}\necho SAT"));
        let tuned = sandbox.tuned("--runs 120 --jobs 2 --no-validate");
        assert!(number(&tuned["configuration"]["x"]) < 500.0, "{crash}: {tuned}");
        assert!(sandbox.runs_that("crashed") > 0, "{crash}");
    }
}

#[test]
fn what_is_no_finite_number_is_a_failure() {
    for nonsense in ["nan", "-inf", "-1e999", "none"] {
        let body = format!("if [ $x -gt 500 ]; then echo cost: {nonsense}; else {PRINT_COST}; fi");
        let tuned = sandbox(&format!("{SCENARIO}start: [{{x: 700}}]"), &body).tuned("--runs 80");
        assert!((1.0..=500.0).contains(&number(&tuned["configuration"]["x"])), "{tuned}");
        assert!(number(&tuned["failed_runs"]) > 0.0);
    }
}

#[test]
fn a_run_that_is_killed_from_outside_is_made_again_and_not_blamed() {
    let body = format!("[ -e once ] || {{ touch once; kill -KILL $$; }}\n{PRINT_COST}");
    let sandbox = sandbox(SCENARIO, &body);
    assert_eq!(sandbox.tuned("--runs 5 --jobs 1")["failed_runs"], 0);
    assert_eq!(sandbox.calls()[..2], ["x=0 y=10"; 2]);
}

#[test]
fn the_search_goes_on_when_the_first_runs_all_time_out() {
    let body = format!("[ $(wc -l < calls) -gt 12 ] || sleep 60\n{PRINT_COST}");
    let sandbox = sandbox(&format!("{SCENARIO}wall_limit: 0.3"), &body);
    let ended = sandbox.tune("--runs 80 --jobs 1 --json");
    assert!(ended.stderr.contains("raise `cutoff`"), "{}", ended.stderr);
    assert_eq!(ended.json()["runs"], 80);
    assert!(sandbox.runs_that("timed_out") >= 12 && sandbox.runs_that("solved") > 0);
}

#[test]
fn timeouts_alone_give_advice_and_no_result() {
    let sandbox = sandbox(&timed("cutoff: 20ms"), "while :; do :; done");
    sandbox.tune("--runs 15").fails(1, &["cutoff of 0.02 s", "raise `cutoff`"]);
}

#[test]
fn a_run_that_hangs_or_takes_too_much_memory_neither_stalls_nor_wins() {
    let hog = "s=0123456789; while :; do s=$s$s; [ ${#s} -lt 50000000 ] || sleep 60; done";
    for (limit, trouble, status) in
        [("wall_limit: 2", "sleep 60", "timed_out"), ("memory_limit: 30MB", hog, "out_of_memory")]
    {
        let scenario = SCENARIO.replace("[0, 1000]", "[0, 1]").replace("[0, 10]", "[10, 10]");
        let body = format!("[ $x = 0 ] || {{ echo cost: 0; {trouble}; }}\n{PRINT_COST}");
        let sandbox = sandbox(&format!("{scenario}deterministic: true\n{limit}"), &body);
        let tuned = sandbox.tuned("--budget 10m");
        assert!(tuned["configuration"]["x"] == 0 && number(&tuned["spent"]) < 60.0, "{tuned}");
        assert_eq!(sandbox.runs_that(status), 1, "{:?}", sandbox.runs());
    }
}
