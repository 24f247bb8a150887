//! The report and the CSV of an online tuning.

use crate::fixture::{HOSTILE, sandbox, says, stream};
use crate::support::Sandbox;

#[test]
fn a_real_stream_is_reported() {
    let sandbox = sandbox();
    let online = ["online", "s.yaml", "--out", "out", "--racers", "2"];
    let ended = sandbox.gga(&[&online[..], &["train/1", "gone", "train/2", "train/3"]].concat());
    assert_eq!(ended.code, Some(0), "{}", ended.stderr);
    let phrases =
        ["over 3 races", "Instances 4 Without an answer 1", "Cumulative mean value", "1 to "];
    says(&sandbox.report("out"), &phrases);
    let csv = sandbox.csv("out");
    let rows: Vec<&str> = csv.lines().collect();
    assert_eq!(
        rows[0],
        "number,instance,seed,status,seconds,value,winner,param_idle,param_mode,param_x"
    );
    assert_eq!((rows.len(), rows[2]), (5, "2,gone,,missing,0,,,,,"));
}

#[test]
fn means_and_reigns_are_right_despite_a_torn_line() {
    let sandbox = Sandbox::new();
    sandbox.write("out/stream.jsonl", stream(40, "n").replacen('\n', "\n{\"record\":\"inst\n", 1));
    let phrases = [
        "20.5 s an instance, over 40 races",
        "The champion since instance 10: x=10 n=n",
        "last tenth 2.50 s → 38.5 s",
        "challenger 40 0 40 100%",
        "1 to 10 the floor 10 to 40 x=10 n=n",
    ];
    says(&sandbox.report("out"), &phrases);
}

#[test]
fn short_streams_and_users_text_do_no_harm() {
    let sandbox = Sandbox::new();
    for instances in [0, 1, 2, 12] {
        sandbox.write("out/stream.jsonl", stream(instances, HOSTILE));
        let (page, csv) = (sandbox.report("out"), sandbox.csv("out"));
        says(&page, &[&format!("Instances {instances} ")]);
        assert!(!page.contains("<script") && !csv.contains('\u{1b}'));
        assert_eq!(csv.matches(",\"'=1+").count() as u64, 2 * instances);
    }
}
