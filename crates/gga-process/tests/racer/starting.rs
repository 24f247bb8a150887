use gga_process::{Ending, Invocation, Racer, RacerError, Supervisor};

use crate::support::{call, mock, racer, run, shell};

#[tokio::test]
async fn a_solver_gets_no_input_and_no_trace_of_its_supervisor() {
    let script = "cat; echo ${GGA_SUPERVISOR-unset}; exec grep -E 'Sig(Blk|Ign)' /proc/self/status";
    let printed = run(shell(script)).await.stdout_tail;
    let words: Vec<_> = printed.split_whitespace().collect();
    assert_eq!(words[0], "unset");
    // The C library keeps the signals above 31 for itself.
    let masks = [words[2], words[4]].map(|mask| u64::from_str_radix(mask, 16).unwrap() << 33);
    assert_eq!(masks, [0, 0], "{printed}");
}

#[tokio::test]
async fn a_parameter_file_lasts_as_long_as_its_run() {
    let folder = tempfile::tempdir().unwrap();
    let files = vec![(folder.path().join("p"), "x = 1".into())];
    let directory = Some(folder.path().into());
    assert_eq!(run(Invocation { files, directory, ..shell("cat p") }).await.stdout_tail, "x = 1");
    assert!(!folder.path().join("p").exists());
}

#[tokio::test]
async fn endings_are_told_apart() {
    assert_eq!(run(shell("exit 20")).await.ending, Ending::Exited(20));
    assert_eq!(run(shell("kill -SEGV $$")).await.ending, Ending::Signalled(libc::SIGSEGV));
    let missing = run(call(["./no-such-solver"])).await.ending;
    assert!(matches!(missing, Ending::NotStarted(why) if why.contains("no-such-solver")));
}

#[tokio::test]
async fn there_are_no_more_runs_than_slots() {
    let mut racer = racer();
    racer.launch(0, mock("hang")).await.unwrap();
    assert!(matches!(racer.launch(1, mock("hang")).await, Err(RacerError::Full)));
    racer.shut_down().await.unwrap();
}

#[tokio::test]
async fn a_program_that_is_no_supervisor_is_refused() {
    let launched = Racer::new(Supervisor::at("true"), 1).launch(0, shell("true")).await;
    assert!(matches!(launched, Err(RacerError::NoGreeting(_))));
}
