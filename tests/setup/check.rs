//! `gga check` on scripts, each with one flaw.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::Sandbox;

/// Refuses a missing instance and an unknown flag, and reports its parameter.
const SOUND: &str = r#"test -f "$1" || exit 1
case $2 in --depth=*) echo "cost ${2#*=}";; *) exit 1;; esac"#;
const SCENARIO: &str = "command: ./solver {instance} {params} {seed}
instances: train
objective: {minimize: 'cost (\\S+)'}
cutoff: 100s
budget: {runs: 500}
parameters:
  depth: {integer: [1, 9], default: 5}
";

fn with(solver: &str, changes: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script("solver", solver);
    (0..20).for_each(|number| sandbox.write(&format!("train/{number:02}"), ""));
    let changed = changes.iter().fold(SCENARIO.to_owned(), |text, (old, new)| {
        assert!(text.contains(old));
        text.replace(old, new)
    });
    sandbox.write("s.yaml", changed);
    sandbox
}

/// A wrapper reports the times that the test dictates, whatever the machine's load.
fn timed(seconds: &str, more: &str) -> Sandbox {
    let wrapper = format!("{seconds}\necho \"Result of this algorithm run: SAT, $t, 0, 0, 1\"");
    with(&wrapper, &[("objective: {minimize: 'cost (\\S+)'}", &format!("wrapper: smac\n{more}"))])
}

#[test]
fn a_sound_scenario_has_no_warning_and_leaves_no_file() {
    let sandbox = with(SOUND, &[]);
    let checked = sandbox.check("s.yaml");
    checked.exits(0).has("ok", "command", "./solver train/00 --depth=5 1");
    assert_eq!(checked.findings.len(), 12);
    assert!(checked.findings.iter().all(|found| found["level"] == "ok"), "{:#?}", checked.findings);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 3);
    assert!(sandbox.gga(&["check", "s.yaml"]).stdout.ends_with("Next: gga tune s.yaml\n"));
}

#[test]
fn a_setup_that_cannot_work_is_a_problem() {
    let problem = |solver, changes, topic, words| {
        with(solver, changes).check("s.yaml").exits(2).has("problem", topic, words);
    };
    problem("echo no licence >&2; exit 3", &[], "solver", "no licence");
    problem("echo price 4", &[], "solver", "no line of its output matches");
    problem(SOUND, &[("./solver", "./absent")], "solver", "absent");
    problem(SOUND, &[("instances: train\n", "")], "instances", "instances: FOLDER");
    problem(SOUND, &[("[1, 9]", "[5, 5]")], "values", "only configuration");
    problem(SOUND, &[("runs: 500", "runs: 1")], "budget", "runs: 120");
    problem("while :; do :; done", &[("100s", "20ms")], "cutoff", "anytime: true");
}

#[test]
fn a_doubtful_setup_gets_a_warning() {
    let warning = |solver: &str, changes, topic, words| {
        with(solver, changes).check("s.yaml").exits(0).has("warning", topic, words);
    };
    let fixed = [("cutoff", "deterministic: true\ncutoff")];
    warning(&format!("test $2 = --depth=9 && exit 1\n{SOUND}"), &[], "values", "--depth=9");
    warning(&format!("test $1 = train/10 && exit 1\n{SOUND}"), &[], "solver", "1 of 10 runs");
    warning(&format!("test $3 -gt 65535 && exit 1\n{SOUND}"), &[], "seeds", "2000000000");
    warning("echo cost 1", &[], "values", "the same value");
    warning("echo cost 1", &[], "flags", "manual");
    warning("echo cost 1", &[], "failures", "pattern");
    warning("echo cost $3", &fixed, "seeds", "deterministic: false");
    warning("echo cost $$", &fixed, "noise", "deterministic: false");
    warning(SOUND, &[("budget: {runs: 500}\n", "")], "budget", "Add `budget");
    warning(SOUND, &[("runs: 500", "runs: 50")], "budget", "runs: 120");
    warning(SOUND, &[("instances: train", "instances: train/0*")], "instances", "20 or more");
}

#[test]
fn a_complaint_becomes_a_pattern_and_exposes_a_misspelt_parameter() {
    let solver = r#"echo "called with $*"
case $2 in --depth=*) ;; *) echo "Note (1): unknown option $2";; esac; echo "cost ${2#*=}""#;
    let unless = r"unless: 'Note \(1\): unknown option'";
    with(solver, &[]).check("s.yaml").exits(0).has("warning", "flags", unless);
    let advised = format!("solved: {{{unless}}}\ncutoff");
    with(solver, &[("cutoff", &advised)]).check("s.yaml").has("ok", "flags", "fails");
    with(solver, &[("depth", "detph")]).check("s.yaml").exits(2).has("problem", "flags", "--detph");
}

#[test]
fn answers_are_read_compared_and_checked() {
    let check = |solver, keys| {
        with(solver, &[("objective: {minimize: 'cost (\\S+)'}", keys)]).check("s.yaml")
    };
    check("exit 10", "").has("ok", "answers", "`SAT`, like 6");
    check("test $2 = --depth=9 && exit 20; exit 10", "").has("warning", "answers", "--depth=9");
    check(SOUND, "").has("warning", "answers", "no answer is read");
    check(SOUND, "answer: none").has("ok", "answers", "none is read");
    check(SOUND, "answer: {pattern: price}").has("warning", "answers", "matches nothing");
    check(SOUND, "checker: grep -q cost {output}").exits(0).has("ok", "answers", "checker");
    check(SOUND, "checker: grep -q price {output}").exits(2).has("problem", "answers", "rejected");
    check(SOUND, "checker: ./absent").exits(2).has("problem", "answers", "the checker");
    check("exit 10", "answer: {known: {'00': UNSAT}}").has("warning", "solver", "`UNSAT` is known");
}

#[test]
fn a_name_in_a_parameter_file_is_misspelt_too() {
    let solver = r#"read name _ value < "$2"; test $name = depth && echo cost $value"#;
    let checked = with(solver, &[("{params}", "{params_file}")]).check("s.yaml");
    checked.has("ok", "command", "depth = 5").has("ok", "flags", "`zqdepth` fails");
}

#[test]
fn times_are_judged_for_noise_seeds_and_cutoff() {
    let steady = timed("t=1", "").check("s.yaml");
    steady.has("ok", "noise", "1s ± 0%").has("ok", "seeds", "no effect").has("ok", "load", "1.00");
    let alternating = "echo >> runs; t=$((1 + $(wc -l < runs) % 2))";
    timed(alternating, "").check("s.yaml").has("warning", "noise", "Stop other work");
    timed("t=0.001", "").check("s.yaml").has("warning", "noise", "harder instances");
    // The seed is the last argument.
    let seeded = "for seed; do :; done; t=$((1 + seed % 3))";
    timed(seeded, "").check("s.yaml").has("ok", "seeds", "changes the time");
    timed(seeded, "deterministic: true").check("s.yaml").has("warning", "seeds", "one seed");
    let mostly_hard = "t=100; test $1 = train/00 && t=1";
    timed(mostly_hard, "").check("s.yaml").exits(0).has("warning", "cutoff", "9 of 10 runs");
}

#[test]
fn runs_that_disturb_each_other_are_noticed() {
    let slowed = "touch run.$$; sleep 0.5; t=$(ls run.* | wc -l); sleep 0.5; rm run.$$";
    let sandbox = timed(slowed, "");
    sandbox.write(
        "s.yaml",
        sandbox.read("s.yaml").replace("instances: train", "instances: [train/00]"),
    );
    let checked = sandbox.check_with("s.yaml", &["--time=30m", "--jobs=6"]);
    checked.has("warning", "load", "--jobs 3");
}

#[test]
fn the_time_bounds_a_solver_that_never_ends() {
    let sandbox = with("sleep 100000", &[("100s", "10h")]);
    sandbox.check_with("s.yaml", &["--time=0.5"]).exits(0).has("unknown", "solver", "--time");
}

#[test]
fn an_interruption_ends_it_without_a_conclusion() {
    let sandbox = with("sleep 100000", &[("100s", "10h")]);
    let mut command = sandbox.command(&["check", "s.yaml", "--time=10h"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().contains("command"));
    kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(lines.count(), 1);
}

#[test]
fn a_solvers_escape_codes_stay_text() {
    let ended = with(r"printf '\033[2Jgone\n'; exit 1", &[]).gga(&["check", "s.yaml"]);
    assert!(ended.stdout.contains("[2Jgone") && !ended.stdout.contains('\x1b'), "{ended:?}");
}

#[test]
fn other_tools_scenarios_are_checked_through_their_wrappers() {
    let sandbox = with(SOUND, &[]);
    sandbox.write("list.txt", "train/00\ntrain/01\n");
    sandbox.write("space.pcs", "depth [1, 9] [5]i\n");
    sandbox.script(
        "smac",
        r#"test $6 = -depth && echo "Result of this algorithm run: SAT, 0.5, 0, 0, $5""#,
    );
    sandbox.write(
        "smac.txt",
        "algo = ./smac\nparamfile = space.pcs\ninstance_file = list.txt\nrun_obj = runtime\n\
         overall_obj = mean10\ncutoff_time = 5\nwallclock_limit = 600\n",
    );
    let checked = sandbox.check("smac.txt");
    checked.exits(0).has("ok", "solver", "500ms").has("ok", "flags", "fails");
    checked.has("warning", "failures", "wrapper");

    sandbox.write("parameters.txt", "depth \"--depth \" i (1, 9)\n");
    sandbox.script("target-runner", "test $5 = --depth && echo $6");
    sandbox.write(
        "irace.txt",
        "parameterFile = \"parameters.txt\"\ntargetRunner = \"./target-runner\"\n\
         trainInstancesDir = \"train\"\nmaxExperiments = 300\n",
    );
    sandbox
        .check("irace.txt")
        .exits(0)
        .has("ok", "solver", "reported 5")
        .has("ok", "flags", "fails");
    sandbox.script("target-runner", "echo the cost is $6");
    sandbox.check("irace.txt").exits(2).has("problem", "solver", "mend the wrapper");
}
