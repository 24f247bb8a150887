//! Where solvers run, what is kept of their output, and standing in for one.

use std::fs;

use crate::fixture::*;

#[test]
fn each_racer_writes_in_a_folder_of_its_own_that_looks_like_the_scenarios() {
    let sandbox = sandbox(
        r#"cat data/table "$(dirname $0)/../beside" || exit 1
        echo $1 > solution; echo $1 >> stale; mkdir proof; echo $1 > proof/steps
        echo >> "$2.ready"
        [ $1 = c ] || exec sleep 150
        until [ $(($(wc -l < "$2.ready") % 3)) = 0 ]; do sleep 0.01; done"#,
    );
    write_scenario(&sandbox, "cutoff: 100s\ndeterministic: true");
    sandbox.write("solver/data/table", "table\n");
    sandbox.write("solver/stale", "old\n");
    sandbox.write("beside", "beside\n");
    for answer in answers(&online(&sandbox, &["i", "i"])) {
        assert_eq!(contents(&answer["output"]), "table\nbeside\n");
        let files = answer["files"].as_str().unwrap();
        let written = ["solution", "stale", "proof/steps"];
        assert_eq!(
            written.map(|name| sandbox.read(&format!("{files}/{name}"))),
            ["c\n", "old\nc\n", "c\n"]
        );
        assert_eq!(fs::read_dir(files).unwrap().count(), 3);
    }
    assert_eq!(sandbox.read("solver/stale"), "old\n");
    assert!(!sandbox.path("solver/solution").exists());
}

#[test]
fn in_a_shared_folder_the_racers_own_is_in_the_environment() {
    let sandbox = sandbox(r#"cat ../i > "$GGA_FOLDER/solution""#);
    let answer = &answers(&online(&sandbox, &["i", "--shared-folder"]))[0];
    let solution = format!("{}/solution", answer["files"].as_str().unwrap());
    assert_eq!(sandbox.read(&solution), "an instance\n");
}

#[test]
fn passthrough_is_the_solver_byte_for_byte() {
    let sandbox = sandbox(
        r#"case $2 in *bad) echo half > solution; echo no header >&2; exit 3;; esac
        printf 's SAT\n\377\033'; echo note >&2; echo 1 -2 > solution; exit 10"#,
    );
    let call = |instance| sandbox.command(&["online", SCENARIO, "--passthrough", instance]);
    let solved = call("i").output().unwrap();
    assert_eq!(solved.status.code(), Some(10));
    assert_eq!((&*solved.stdout, &*solved.stderr), (&b"s SAT\n\xff\x1b"[..], &b"note\n"[..]));

    sandbox.write("bad", "");
    let failed = call("bad").output().unwrap();
    assert_eq!(failed.status.code(), Some(3));
    assert!(failed.stderr.starts_with(b"no header\n"));
    assert_eq!(sandbox.read("solution"), "1 -2\n");
    assert_eq!(call("gone").output().unwrap().status.code(), Some(2));
}

#[test]
fn passthrough_calls_at_the_same_time_take_turns() {
    let sandbox = sandbox("sleep 0.1; echo done");
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(online(&sandbox, &["--passthrough", "i"]).stdout, "done\n"));
        }
    });
    assert_eq!(logged(&sandbox, "instance")[2]["number"], 3);
}

#[test]
fn only_the_latest_delivered_outputs_are_kept() {
    let sandbox = sandbox("echo $3");
    let mut command = sandbox.command(&["online", SCENARIO, "-o", "out", "--keep", "2"]);
    let file = fs::File::create(sandbox.path("answers")).unwrap();
    assert!(command.args(["i"; 7]).stdout(file).status().unwrap().success());
    assert_eq!(fs::read_dir(sandbox.path("out/outputs")).unwrap().count(), 2);
    for answer in &json_lines(&sandbox.read("answers"))[5..] {
        assert_eq!(contents(&answer["output"]), format!("{}\n", answer["seed"]));
    }
}

#[test]
fn outputs_wait_for_a_slow_reader_but_not_for_ever() {
    let sandbox = sandbox("echo $3");
    let mut stream = Stream::start(&sandbox, &["--keep", "1"]);
    // Long lines, so that few of them fill what a reader may have taken ahead.
    let instance = format!("{}i", "./".repeat(450));
    stream.send(format!("{instance}\n").repeat(10));
    eventually(|| sandbox.path("out/outputs/10").exists());
    for answer in (0..10).map(|_| stream.receive()) {
        assert_eq!(contents(&answer["output"]), format!("{}\n", answer["seed"]));
    }
    (0..70).for_each(|_| _ = stream.solve(&instance));
    assert_eq!(stream.end(), Some(0));
    assert!(!sandbox.path("out/outputs/10").exists());
}

#[test]
fn an_answer_that_nobody_takes_is_never_pruned() {
    let sandbox = sandbox("echo precious");
    let mut stream = Stream::start(&sandbox, &["--keep", "1"]);
    stream.stdout = None;
    stream.send("i\n");
    assert_eq!(stream.end(), Some(1));
    answers(&online(&sandbox, &["--keep", "1", "i", "i", "i"]));
    assert_eq!(sandbox.read("out/undelivered/1/stdout"), "precious\n");
    assert_eq!(sandbox.read("out/undelivered/1/instance"), "i\n");
}
