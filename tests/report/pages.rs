//! The report and the CSV of an offline tuning.

use std::fs::{self, File};

use gga::page::Subject;

use crate::fixture::{HOSTILE, JOURNAL, OUT, SCENARIO, SOLVER, journal, sandbox, says, text};
use crate::support::Sandbox;

const PAGE: &str = "gga-out/s/report.html";

#[test]
fn every_tuning_writes_the_page_that_its_journal_alone_gives() {
    let sandbox = sandbox();
    let tuned = sandbox.tune("200");
    let page = sandbox.read(PAGE);
    let line = tuned["command_line"].as_str().unwrap();
    assert!(
        text(&page).starts_with("Improved Tuning of s Better than the default"),
        "{}",
        text(&page)
    );
    says(
        &page,
        &[line, "12 better 0 worse", "Best cost over time", "Importance Parameter Loss x "],
    );
    says(&page, &["idle too long", "Where the budget went", "validation"]);

    let elsewhere = Sandbox::new();
    elsewhere.write("copy/journal.jsonl", sandbox.read(JOURNAL));
    assert_eq!(elsewhere.report("copy"), page);

    let explained = sandbox.gga(&["explain", OUT, "--json"]).json();
    let shorter = explained["command_line"].as_str().unwrap();
    let again = tuned["crashes"]["reproducer"].as_str().unwrap().replace('&', "&amp;");
    says(&sandbox.read(PAGE), &["Which changes bring the gain", "0% x : 0 → ", shorter, &again]);
}

#[test]
fn values_are_shown_in_their_own_unit_and_direction() {
    let sandbox = sandbox();
    sandbox.write("s.yaml", SCENARIO.replace("minimize", "maximize"));
    sandbox.script("solver", &SOLVER.replace("$((100", "$((5000 - (100").replace(")))", "))))"));
    sandbox.tune("200");
    let page = sandbox.read(PAGE);
    says(&page, &["12 better 0 worse", "Above the diagonal"]);
    // On average, a random x is 290 from the best.
    let text = text(&page);
    let loss = text.split_once("Importance Parameter Loss x ").unwrap().1.split(' ').next();
    assert!((150.0..450.0).contains(&loss.unwrap().parse::<f64>().unwrap()), "{text}");
}

#[test]
fn a_journal_can_be_reported_wherever_it_ends_and_while_the_folder_is_locked() {
    let sandbox = Sandbox::new();
    let whole = journal(100, 2, "n");
    sandbox.write("out/.lock", "");
    let lock = File::open(sandbox.path("out/.lock")).unwrap();
    lock.try_lock().unwrap();
    let (header, result) = (whole.find('\n').unwrap(), whole.find(r#"{"result""#).unwrap());
    for length in (header..result).step_by(1100).chain([result]) {
        sandbox.write("out/journal.jsonl", &whole[..length]);
        says(&sandbox.report("out"), &["Unfinished", "No result yet"]);
        assert_eq!(sandbox.read("out/journal.jsonl"), whole[..length]);
    }
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 3);
}

#[test]
fn the_evidence_is_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("out/journal.jsonl", journal(300, 3, "n"));
    let phrases = [
        "8.50 times faster than the default",
        "20 pairs of runs on the test instances. The 95% interval of the speed-up is 2.50 to 29.0.",
        "10% slower 1 of 20 Repaid after 1,234 solves",
        "Caution: doubt n solve n",
        "19 faster 1 slower",
        "Largest losses Default Best found n80 16.4 s 27.1 s",
        "Importance Parameter Loss p0 ",
        "changes 2 of 4 parameters",
        "The default 18.0 s 0% p0 : 1 → 0 2.50 s 97% n : plain → n 2.00 s 100%",
        "1 step will do: less n",
        "6 of 300 runs failed",
        "forbidden: - 'p0 == ''n''' # 3 of 4 configurations failed",
        "again n",
    ];
    says(&sandbox.report("out"), &phrases);
}

#[test]
fn a_result_that_lost_is_not_recommended() {
    let sandbox = Sandbox::new();
    let lost = journal(100, 2, "n").replace("improved", "keep-default");
    sandbox.write(
        "out/journal.jsonl",
        lost.replacen(r#"{"p0":0.0,"n":"n"}"#, r#"{"p0":1.0,"n":"plain"}"#, 1),
    );
    let page = sandbox.report("out");
    says(
        &page,
        &["Keep the default Tuning of n Nothing that was found is clearly better", "19 faster"],
    );
    says(&page, &["too hopeful: held-out cases confirm no gain.", "held out"]);
    assert!(!page.contains("times faster"));
}

#[test]
fn users_text_stays_text() {
    let sandbox = Sandbox::new();
    sandbox.write("out/journal.jsonl", journal(100, 2, HOSTILE));
    let (page, csv) = (sandbox.report("out"), sandbox.csv("out"));
    assert!(page.contains("=1+&lt;script&gt;alert(&quot;x&quot;)"));
    for raw in ["<script", "<img", "\u{1b}", "\u{202e}"] {
        assert!(!page.contains(raw), "{raw:?}");
    }
    let cell = r#""'=1+<script>alert(""x"")</script><img src=x>,\u{1b}[31m\u{202e}"#;
    let crash = csv.lines().nth(8).unwrap();
    // The instance, the detail and the value.
    assert_eq!(crash.matches(cell).count(), 3, "{crash}");
    assert!(!csv.contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn the_csv_has_each_run_as_the_solver_got_it() {
    let sandbox = sandbox();
    let parameters = "parameters:
  seed: {integer: [-9, -1], default: -2}
  mode: {categorical: [a, b], default: a}
  under: {real: [0, 1], default: 0.5, when: mode == b}
  branch: {categorical: [u, v], default: u}
tree:
  - mode = a: branch
";
    sandbox
        .write("s.yaml", format!("{}{parameters}", SCENARIO.split("parameters:").next().unwrap()));
    sandbox.script("solver", "echo \"$*\" >> calls; echo cost: $(($$ % 7 - 9))");
    sandbox.tune("40");
    let (csv, calls) = (sandbox.csv(OUT), sandbox.read("calls"));
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let head = "run,configuration,instance,seed,held_out,status,seconds,cap,value,answer,detail,param_seed";
    assert!(csv.starts_with(head), "{csv}");
    assert_eq!(rows.len() - 1, calls.lines().count());
    assert!(calls.contains("branch=") && calls.contains("under="));
    for (row, call) in rows[1..].iter().zip(calls.lines()) {
        let given = rows[0].iter().zip(row).filter(|(_, value)| !value.is_empty());
        let words = given
            .filter_map(|(name, value)| Some(format!("{}={value} ", name.strip_prefix("param_")?)));
        let (values, instance) = call.split_at(call.rfind(' ').unwrap() + 1);
        assert_eq!(words.collect::<String>(), values);
        assert!(instance.ends_with(row[2]) && row[8].starts_with('-'), "{row:?}");
    }
}

#[test]
fn the_page_knows_the_rules_of_the_space() {
    let sandbox = sandbox();
    // The middle of `idle` is forbidden, so its stand-in for a default is drawn.
    let rules = "  y: {real: [0, 1000], digits: 1, at_most: x + 0.5, default: 0}
forbidden: ['idle > 20', 'x > 500']";
    let scenario = SCENARIO.replace("[0, 100], default: 0", "[0, 100]");
    sandbox.write("s.yaml", format!("{scenario}{rules}"));
    sandbox.script("solver", &SOLVER.replace("$4", "$5"));
    sandbox.tune("200");

    let scenario = gga::Scenario::load(sandbox.path("s.yaml")).unwrap();
    let Some(Subject::Tuning(tuning)) = Subject::read(&sandbox.path(OUT)).unwrap() else {
        panic!()
    };
    let (original, stored) = (scenario.space(), &tuning.space);
    assert_eq!(stored.default_configuration(), original.default_configuration());
    assert_eq!(stored.restriction(3), original.restriction(3));
    let curve = gga::report::Analysis::of(&tuning).unwrap().curve(2);
    assert!(curve.len() >= 11 && curve.iter().all(|point| point.gene <= 500.0), "{curve:?}");
}

#[test]
fn any_values_and_any_choices_give_a_page() {
    let many = (0..30).map(|n| format!("choice-number-{n}")).collect::<Vec<_>>().join(", ");
    for cost in ["0", "-7", "$(($$ % 3 - 1))e307", "$(($$ % 5))e-300"] {
        let sandbox = sandbox();
        sandbox.write("s.yaml", SCENARIO.replace("slow, quick", &format!("{many}, slow")));
        sandbox.script("solver", &format!("echo cost: {cost}"));
        // If the default wins, the validation's part of the budget is not spent.
        let run_count = format!("{} runs", sandbox.tune("40")["runs"]);
        says(&sandbox.read(PAGE), &["Importance", "Effects", &run_count]);
    }
}

#[test]
fn only_a_report_is_replaced() {
    let sandbox = sandbox();
    sandbox.write(PAGE, "<p>My own");
    sandbox.tune("20");
    sandbox.tune("30");
    assert_eq!(sandbox.read(PAGE), "<p>My own");
    assert_eq!(sandbox.gga(&["report", OUT]).stdout, "gga-out/s/report.1.html\n");
}

#[test]
fn a_report_that_cannot_be_written_does_not_cost_the_result() {
    let sandbox = sandbox();
    // The shell becomes gga, so this folder is in the way of the page's draft.
    let script = format!("mkdir -p {OUT}/.report-$$; exec \"$0\" tune s.yaml --runs 20 --json");
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.args(["-c", &script, crate::support::GGA]).current_dir(sandbox.path("")).output();
    let ended = crate::support::Ended::from(output.unwrap());
    assert!(ended.json()["command"].is_array());
    assert!(ended.stderr.contains("warning: the report was not written"), "{}", ended.stderr);
    says(&sandbox.report(OUT), &["Tuning of s"]);
}

#[test]
fn what_is_no_tuning_is_refused() {
    let sandbox = sandbox();
    for folder in ["missing", "train", "s.yaml"] {
        let ended = sandbox.gga(&["report", folder]);
        assert_eq!(ended.code, Some(2));
        assert!(ended.stderr.contains(&format!("there is no tuning in {folder}: give the folder")));
    }
    sandbox.write("out/journal.jsonl", journal(50, 1, "n").replacen("seconds", "s", 1));
    let ended = sandbox.gga(&["report", "out"]);
    assert!(ended.code == Some(1) && ended.stderr.contains("journal.jsonl:3"), "{ended:?}");
}

#[test]
fn a_hundred_thousand_runs_give_a_small_page() {
    let sandbox = Sandbox::new();
    sandbox.write("out/journal.jsonl", journal(100_000, 25, "n"));
    let page = sandbox.report("out");
    says(&page, &["100,000 runs", "Importance Parameter Loss p0 "]);
    assert!(page.len() < 200_000, "{}", page.len());
}
