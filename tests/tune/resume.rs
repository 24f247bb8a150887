//! The journal and its folder.

use std::fs;
use std::process::Command;

use crate::fixture::{JOURNAL, PRINT_COST, SCENARIO, arguments, number, sandbox, with_instances};
use crate::support::{Ended, GGA, Sandbox};

#[test]
fn a_journal_that_is_cut_anywhere_is_continued() {
    let sandbox = sandbox(SCENARIO, PRINT_COST);
    sandbox.tuned("--runs 16 --jobs 1");
    let whole = sandbox.read(JOURNAL);
    let line_ends = whole.match_indices('\n').map(|(at, _)| at + 1);
    // In turn: after a line, before its line break, and inside it.
    for cut in [0, 5].into_iter().chain(line_ends.zip([0, 1, 9].iter().cycle()).map(|(a, b)| a - b))
    {
        sandbox.write(JOURNAL, &whole[..cut]);
        sandbox.write("calls", "");
        let kept = &whole[..whole[..whole.len().min(cut + 1)].rfind('\n').unwrap_or(0)];
        let tuned = sandbox.tuned("--runs 16 --jobs 1");
        assert!(sandbox.read(JOURNAL).starts_with(kept), "cut at {cut}");
        let runs = kept.matches(r#"{"run":"#).count() + sandbox.calls().len();
        assert!(
            runs <= 16 && tuned["runs"] == runs && sandbox.runs().len() == runs,
            "cut at {cut}"
        );
    }
}

#[test]
fn a_full_disk_stops_the_tuning_and_loses_no_recorded_run() {
    let sandbox = sandbox(SCENARIO, PRINT_COST);
    // With a limit on the size of files, a write fails halfway just as on a full disk.
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$@""#, "sh", GGA]);
    limited.args(arguments("--runs 100 --jobs 1")).current_dir(sandbox.path(""));
    Ended::from(limited.output().unwrap()).fails(1, &["journal.jsonl", "make room"]);
    let before = sandbox.read(JOURNAL);
    assert!(before.lines().count() > 10);

    let tuned = sandbox.tuned("--runs 100 --jobs 1");
    assert!(sandbox.read(JOURNAL).starts_with(&before[..before.rfind('\n').unwrap()]));
    assert_eq!(tuned["runs"], sandbox.runs().len());
    assert!(sandbox.calls().len() <= sandbox.runs().len() + 1);
}

#[test]
fn a_finished_tuning_is_shown_again_and_a_larger_budget_continues_it() {
    let sandbox = sandbox(SCENARIO, PRINT_COST);
    let first = sandbox.tuned("--runs 40 --jobs 1 --seed 5");
    let (journal, result) = (sandbox.read(JOURNAL), sandbox.read("gga-out/s/result.json"));
    assert_eq!(sandbox.tuned("--runs 40"), first);
    assert_eq!(sandbox.tuned("--runs 10"), first);
    assert_eq!(first["runs"], sandbox.calls().len());

    let second = sandbox.tuned("--runs 120 --jobs 1");
    assert!(
        second["runs"] == sandbox.calls().len() && (110..=120).contains(&sandbox.calls().len())
    );
    assert!(sandbox.read(JOURNAL).starts_with(&journal));
    assert_eq!(sandbox.read("gga-out/s/result.1.json"), result);
}

#[test]
fn a_changed_task_is_refused_and_the_change_is_named() {
    for (part, file, from, to, options) in [
        ("solver", "solver", "700", "300", ""),
        ("command", "s.yaml", "{seed}", "{seed} -v", ""),
        ("parameters", "s.yaml", "[0, 10]", "[0, 11]", ""),
        ("instances", "train/1", "", "edited", ""),
        ("objective", "s.yaml", "minimize", "maximize", ""),
        ("seed", "s.yaml", "", "", "--seed 2"),
        ("strategy", "s.yaml", "", "", "--strategy paper"),
    ] {
        let sandbox = with_instances(2, "", PRINT_COST);
        sandbox.tuned("--runs 4");
        let journal = sandbox.read(JOURNAL);
        sandbox.write(file, sandbox.read(file).replace(from, to));
        sandbox
            .tune(&format!("--runs 9 {options}"))
            .fails(2, &[&format!("in its {part}."), "--out"]);
        assert_eq!(sandbox.read(JOURNAL), journal);
    }
}

#[test]
fn comments_and_a_move_change_nothing() {
    let (old, new) = (with_instances(2, "", PRINT_COST), Sandbox::new());
    old.tuned("--runs 4");
    old.write(
        "s.yaml",
        format!("\u{feff}# tuned on Monday\r\n{}", old.read("s.yaml").replace('\n', "\r\n")),
    );
    for name in ["s.yaml", "solver", "train", "gga-out"] {
        fs::rename(old.path(name), new.path(name)).unwrap();
    }
    assert_eq!((new.tuned("--runs 6")["runs"].clone(), new.calls().len()), (6.into(), 2));
}

#[test]
fn a_journal_that_cannot_be_read_is_left_alone() {
    let sandbox = sandbox(SCENARIO, PRINT_COST);
    sandbox.tuned("--runs 4");
    let whole = sandbox.read(JOURNAL);
    for (text, saying) in [
        (whole.replacen(r#"{"run""#, r#"{"ruin""#, 1), "journal.jsonl:3"),
        (whole.replacen(r#""version":1"#, r#""version":99"#, 1), "newer gga"),
        (whole.replace('\n', "\r"), "journal.jsonl:1"),
        ("somebody's notes".into(), "journal.jsonl:1"),
    ] {
        sandbox.write(JOURNAL, &text);
        sandbox.tune("--runs 9").fails(1, &[saying]);
        assert_eq!(sandbox.read(JOURNAL), text);
    }
}

#[test]
fn a_journal_that_an_editor_has_saved_goes_on() {
    let sandbox = sandbox(SCENARIO, PRINT_COST);
    sandbox.tuned("--runs 4");
    sandbox.write(JOURNAL, sandbox.read(JOURNAL).replace('\n', "\r\n \r\n\n"));
    assert_eq!((sandbox.tuned("--runs 6")["runs"].clone(), sandbox.calls().len()), (6.into(), 6));
    assert_eq!(sandbox.tuned("--runs 6")["runs"], 6);
}

#[test]
fn a_moved_folder_prints_its_new_paths() {
    let scenario =
        SCENARIO.replace("{params}", "{params_file}").replace("flag: '{name}={value}'", "");
    let scenario = format!("{scenario}params_file: {{line: '{{name}}={{value}}', suffix: .sh}}");
    let sandbox = sandbox(&scenario, &format!(". $1; [ $y -gt 3 ] || exit 1; {PRINT_COST}"));
    let before = sandbox.tuned("--runs 150 --jobs 1 --out earlier-place").to_string();
    sandbox.gga(&["explain", "earlier-place", "--runs", "40", "--json"]).json();
    assert!(before.contains("earlier-place/parameters") && before.contains("earlier-place/crash"));

    fs::rename(sandbox.path("earlier-place"), sandbox.path("later-place")).unwrap();
    let after = sandbox.tuned("--runs 150 --out later-place").to_string();
    assert_eq!(after, before.replace("earlier-place", "later-place"));
    for file in ["later-place/result.json", "later-place/report.html"] {
        let text = sandbox.read(file);
        assert!(text.contains("later-place/") && !text.contains("earlier-place"), "{file}");
    }
}

#[test]
fn zeroes_are_a_torn_end_only_among_runs_that_were_not_synced() {
    let sandbox = sandbox(SCENARIO, PRINT_COST);
    sandbox.tuned("--runs 2 --jobs 1");
    let start: String = sandbox.read(JOURNAL).split_inclusive('\n').take(3).collect();
    let run = |at: f64| {
        let mut run = sandbox.runs()[0].clone();
        run["at"] = (number(&run["at"]) + at).into();
        format!("{start}\0\0\0\0ds\":1}}}}\n{}\n", serde_json::json!({"run": run}))
    };
    let (late, unsynced) = (run(60.0), run(0.5));
    sandbox.write(JOURNAL, &late);
    sandbox.tune("--runs 3").fails(1, &["journal.jsonl:4"]);
    sandbox.write(JOURNAL, unsynced);
    assert_eq!((sandbox.tuned("--runs 3")["runs"].clone(), sandbox.runs().len()), (3.into(), 3));
}

#[test]
fn the_journal_records_each_phase_and_its_finalists() {
    let sandbox = sandbox(SCENARIO, PRINT_COST);
    sandbox.tuned("--runs 120 --jobs 1 --strategy random");
    let runs = sandbox.runs();
    let mut phases = Vec::from_iter(runs.iter().map(|run| run["phase"].as_str().unwrap()));
    phases.dedup();
    assert_eq!(phases, ["search", "final_race", "validation"]);
    let find_first = |phase| runs.iter().find(|run| run["phase"] == phase).unwrap();
    assert_eq!(find_first("search")["finalists"], serde_json::json!([0]));
    assert!(find_first("final_race")["finalists"].as_array().unwrap().len() > 1);
    let first = find_first("validation");
    assert_eq!(first["finalists"], serde_json::json!([first["configuration"]]));
}
