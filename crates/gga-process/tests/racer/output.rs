use gga_process::{Ending, Invocation};

use crate::support::{mock, racer, run, run_on, shell};

fn looking_for_cost(invocation: Invocation) -> Invocation {
    Invocation { patterns: vec![r"cost=(\d+)".into()], ..invocation }
}

#[tokio::test]
async fn a_flood_is_drained_in_bounded_memory_and_its_result_is_found() {
    let mut racer = racer();
    for steps in ["flood 40 say . say cost=5", "say cost=5 flood-lines 4"] {
        let exit = run_on(&mut racer, looking_for_cost(mock(steps))).await;
        assert_eq!((exit.ending, exit.matches), (Ending::Exited(0), vec![Some("5".into())]));
        assert_eq!(exit.stdout_tail.len(), 1000);
    }
    let peak = run_on(&mut racer, shell("grep VmHWM /proc/$PPID/status")).await.stdout_tail;
    let kilobytes: u64 = peak.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(kilobytes < 25_000, "the supervisor grew to {kilobytes} kB");
}

#[tokio::test]
async fn an_endless_flood_does_not_keep_the_cap_from_working() {
    let exit = run(Invocation { cap: 0.05, ..shell("yes & yes >&2") }).await;
    assert_eq!(exit.ending, Ending::Capped);
}

#[tokio::test]
async fn the_last_match_counts_however_it_is_printed() {
    for script in [
        r"printf 'cost=1\ncost=42\nbye\n'",
        r"printf 'cost=1\rcost=42\r\n'",
        r"printf 'cost=1 cost=42'",
        r"printf '\377\376 cost=42\n'",
        r"printf 'cost=4'; sleep 0.05; echo 2",
        r"echo cost=42 >&2",
    ] {
        let exit = run(looking_for_cost(shell(script))).await;
        assert_eq!(exit.matches, [Some("42".into())], "{script}");
    }
}

#[tokio::test]
async fn output_can_be_saved_whole() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["out", "err"].map(|name| folder.path().join(name));
    run(Invocation { output_files: Some(files.clone()), ..mock("flood 2") }).await;
    assert_eq!(files.map(|file| file.metadata().unwrap().len()), [2_000_000, 0]);
}
