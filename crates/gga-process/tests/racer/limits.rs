use gga_process::{Bounds, Clock, Ending, Invocation};

use crate::support::{Mark, mock, racer, run, run_on, shell, wrapped};

#[tokio::test]
async fn a_cap_can_be_far_below_a_second() {
    let exit = run(Invocation { cap: 0.01, ..mock("burn 60") }).await;
    assert_eq!(exit.ending, Ending::Capped);
    assert!((0.01..0.4).contains(&exit.cpu_seconds), "{exit:?}");
}

#[tokio::test]
async fn a_stream_of_short_children_reaches_the_cap() {
    let exit = run(Invocation { cap: 0.1, ..shell("while :; do env true; done") }).await;
    assert_eq!(exit.ending, Ending::Capped);
    assert!((0.1..0.5).contains(&exit.cpu_seconds), "{exit:?}");
}

#[tokio::test]
async fn a_cap_can_be_lowered_during_the_run() {
    // The second is below what the run has used already.
    for (cap, least) in [(0.3, 0.3), (0.01, 0.1)] {
        let (mut racer, mark) = (racer(), Mark::new());
        racer.launch(1, mark.on(wrapped("burn 0.1 mark MARK burn 60"))).await.unwrap();
        mark.wait_for_it();
        racer.lower_cap(1, cap).await;
        racer.lower_cap(1, 50.0).await;
        let (_, exit) = racer.next().await.unwrap();
        assert_eq!(exit.ending, Ending::Capped);
        assert!((least..2.0).contains(&exit.cpu_seconds), "{exit:?}");
    }
}

#[tokio::test]
async fn a_cancel_that_comes_late_spares_the_next_run() {
    let mut racer = racer();
    run_on(&mut racer, shell("true")).await;
    racer.launch(1, mock("sleep 0.1")).await.unwrap();
    racer.lower_cap(0, 0.0).await;
    assert_eq!(racer.next().await.unwrap().1.ending, Ending::Exited(0));
}

#[tokio::test]
async fn an_infinite_cap_is_no_cap() {
    let mut racer = racer();
    racer.launch(1, Invocation { cap: f64::INFINITY, ..mock("sleep 0.1") }).await.unwrap();
    racer.lower_cap(1, f64::INFINITY).await;
    assert_eq!(racer.next().await.unwrap().1.ending, Ending::Exited(0));
}

#[tokio::test]
async fn a_cap_on_the_wall_clock_stops_a_solver_that_waits() {
    let bounds = Bounds { clock: Clock::Wall, ..Bounds::default() };
    let exit = run(Invocation { cap: 0.1, bounds, ..mock("hang") }).await;
    assert_eq!(exit.ending, Ending::Capped);
    assert!(exit.wall_seconds >= 0.1);
}

#[tokio::test]
async fn a_solver_that_hangs_is_stopped_with_or_without_a_wall_limit() {
    for (wall_limit, least) in [(Some(0.2), 0.2), (None, 2.2)] {
        let bounds = Bounds { wall_limit, ..Bounds::default() };
        let exit = run(Invocation { cap: 0.1, bounds, ..mock("hang") }).await;
        assert_eq!(exit.ending, Ending::Hung);
        assert!(exit.wall_seconds >= least);
    }
}

#[tokio::test]
async fn a_grace_period_lets_a_solver_speak_but_not_stay() {
    let bounds = Bounds { clock: Clock::Wall, grace: Some(1.0), ..Bounds::default() };
    let stubborn = shell("trap 'echo best 7' TERM; while :; do sleep 0.05; done");
    let exit = run(Invocation { cap: 1.0, bounds, ..stubborn }).await;
    assert_eq!((exit.ending, exit.stdout_tail.as_str()), (Ending::Capped, "best 7\n"));
}

#[tokio::test]
async fn the_memory_limit_holds_for_the_tree_and_counts_shared_pages_once() {
    let bounds = Bounds { memory_limit: Some(60_000_000), ..Bounds::default() };
    for (steps, ending) in [
        ("allocate 20 sleep 0.1", Ending::Exited(0)),
        ("allocate 80 hang", Ending::OutOfMemory),
        ("allocate 40 wait-for allocate 40 hang", Ending::OutOfMemory),
        ("allocate 25 wait-for wait-for wait-for sleep 0.2", Ending::Exited(0)),
    ] {
        assert_eq!(run(Invocation { bounds, ..mock(steps) }).await.ending, ending, "{steps}");
    }
}
