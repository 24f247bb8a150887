//! Stopping, killing and going on.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::fixture::*;

const ONLY_B_FINISHES: &str = "[ $1 = b ] || exec sleep 150";

#[test]
fn what_was_learnt_survives_sigkill() {
    let sandbox = sandbox(ONLY_B_FINISHES);
    write_scenario(&sandbox, "cutoff: 100s\ndeterministic: true");
    let mut stream = Stream::start(&sandbox, &[]);
    (0..25).for_each(|_| _ = stream.solve("i"));
    let saved = || std::fs::read_to_string(sandbox.path("out/state.json")).unwrap_or_default();
    eventually(|| saved().contains(r#""instances":25"#));
    let last = stream.solve("i");
    drop(stream);

    // The log is not read, so not even this harms the stream.
    sandbox.write("out/stream.jsonl", "{\"record\":\"inst");
    let alone = sandbox.gga(&["online", SCENARIO, "-o", "out", "-r", "1", "i"]);
    let answer = &answers(&alone)[0];
    assert_eq!(answer["configuration"]["mode"], "b");
    assert_eq!(answer["number"], 27);
    assert_ne!(answer["output"], last["output"]);
    let log = sandbox.read("out/stream.jsonl");
    assert_eq!(json_lines(log.split_once('\n').unwrap().1)[0]["record"], "start");
}

#[test]
fn an_interruption_ends_a_race_or_a_wait() {
    let sandbox = sandbox(r#"case $2 in *hard) touch "$2.begun"; exec sleep 150;; esac"#);
    sandbox.write("hard", "");
    for is_racing in [false, true] {
        let mut stream = Stream::start(&sandbox, &[]);
        stream.solve("i");
        if is_racing {
            stream.send("hard\n");
            eventually(|| sandbox.path("hard.begun").exists());
        }
        let _still_open = stream.child.stdin.take();
        kill(Pid::from_raw(stream.child.id() as i32), Signal::SIGINT).unwrap();
        assert_eq!(stream.end(), Some(130));
    }
    assert!(sandbox.read("out/state.json").contains(r#""instances":2"#));
}

#[test]
fn a_new_solver_goes_on_but_new_parameters_do_not() {
    let sandbox = sandbox("true");
    answers(&online(&sandbox, &["i"]));
    sandbox.script("solver/run.sh", "echo rebuilt");
    assert_eq!(answers(&online(&sandbox, &["i"]))[0]["number"], 2);

    let state = sandbox.read("out/state.json");
    let refused = |arguments: &[&str], cause: &str| {
        let ended = online(&sandbox, arguments);
        assert_eq!(ended.code, Some(2));
        assert!(ended.stderr.contains(cause), "{}", ended.stderr);
    };
    refused(&["i", "--strategy", "paper"], "in its strategy");
    refused(&["i", "--cold"], "in its start");
    sandbox.write(SCENARIO, sandbox.read(SCENARIO).replace("b, c", "c, b"));
    refused(&["i"], "in its parameters");
    assert_eq!(sandbox.read("out/state.json"), state);
    sandbox.write("out/state.json", &state[..100]);
    refused(&["i"], "damaged");
}

#[test]
fn a_folder_serves_one_stream_at_a_time() {
    let sandbox = sandbox("true");
    let mut stream = Stream::start(&sandbox, &["--strategy", "paper", "--cold"]);
    stream.solve("i");
    let second = online(&sandbox, &["i"]);
    assert_eq!(second.code, Some(1));
    assert!(second.stderr.contains("another gga"), "{}", second.stderr);
    assert_eq!(stream.solve("i")["status"], "solved");
}

#[test]
fn the_result_of_an_offline_tuning_is_the_floor() {
    let sandbox = sandbox("case $1 in c) echo cost 1;; *) echo cost 9;; esac");
    sandbox.write("solver/train/1", "");
    write_scenario(&sandbox, "cutoff: 100s\ninstances: train\nobjective: {minimize: 'cost (.)'}");
    let tune = ["tune", SCENARIO, "--runs", "60", "--no-validate", "-o", "tuned", "--json"];
    assert_eq!(sandbox.gga(&tune).json()["configuration"]["mode"], "c");
    for start in [&["--warm-start", "tuned"][..], &[]] {
        let arguments = [&["online", SCENARIO, "-o", "out", "-r", "1", "i"], start].concat();
        assert_eq!(answers(&sandbox.gga(&arguments))[0]["configuration"]["mode"], "c");
    }
}

#[test]
fn a_start_that_beats_the_default_becomes_the_floor() {
    let sandbox = sandbox("case $1 in c) echo cost 1;; b) echo cost 9;; *) echo cost 5;; esac");
    write_scenario(&sandbox, "objective: {minimize: 'cost (.)'}\nstart: [{mode: b}, {mode: c}]");
    let answers = answers(&online(&sandbox, &["i"; 8]));
    let winners = answers.iter().map(|answer| answer["configuration"]["mode"].as_str().unwrap());
    assert_eq!(winners.collect::<String>(), "aaaacccc");
    online(&sandbox, &["i"]);
    assert_eq!(logged(&sandbox, "start")[1]["floor"]["mode"], "c");
}
