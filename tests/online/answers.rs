//! Who wins, and what the line says.

use std::path::Path;

use serde_json::json;

use crate::fixture::*;
use crate::support::Sandbox;

const DISTINCT: &str = "cutoff: 100s\ndeterministic: true";

#[test]
fn the_first_answer_is_delivered_while_stdin_stays_open_and_the_losers_die() {
    let sandbox = sandbox(
        r#"echo $$ >> "$2.pids"
        [ $1 = b ] || exec sleep 150
        until [ $(wc -l < "$2.pids") = 3 ]; do sleep 0.01; done
        cat "$2"; seq 100000; echo warning >&2; exit 10"#,
    );
    write_scenario(&sandbox, DISTINCT);
    let mut stream = Stream::start(&sandbox, &[]);
    let answer = stream.solve("i");
    assert_eq!((&answer["instance"], &answer["status"]), (&json!("i"), &json!("solved")));
    assert_eq!(answer["configuration"], json!({"mode": "b"}));
    assert_eq!(answer["exit_code"], 10);
    let output = contents(&answer["output"]);
    assert!(output.starts_with("an instance\n1\n") && output.ends_with("\n100000\n"));
    assert_eq!(contents(&answer["errors"]), "warning\n");
    let is_gone = |pid: &str| {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid.parse().unwrap()), None).is_err()
    };
    eventually(|| sandbox.read("i.pids").lines().all(is_gone));
    assert_eq!(stream.end(), Some(0));
}

#[test]
fn a_crash_is_a_loss_and_the_race_goes_on() {
    let sandbox = sandbox(
        r#"case $1 in
        a) echo >> "$2.over"; kill -SEGV $$;;
        b) echo >> "$2.over"; exit 0;;
        esac
        until [ "$(wc -l < "$2.over")" = 2 ]; do sleep 0.01; done; sleep 0.1; echo proved"#,
    );
    write_scenario(&sandbox, &format!("{DISTINCT}\nsolved: {{pattern: proved}}"));
    assert_eq!(answers(&online(&sandbox, &["i"]))[0]["configuration"]["mode"], "c");
}

#[test]
fn a_run_that_is_killed_from_outside_runs_again() {
    let sandbox = sandbox(r#"[ $1 = a ] || exit 1; mkdir "$2.once" && kill -KILL $$; echo second"#);
    write_scenario(&sandbox, DISTINCT);
    assert_eq!(contents(&answers(&online(&sandbox, &["i"]))[0]["output"]), "second\n");
}

#[test]
fn missing_failed_and_unsolved_instances_get_their_lines() {
    let sandbox =
        sandbox(r#"case $2 in *bad) echo no header >&2; exit 3;; *hard) exec sleep 150;; esac"#);
    write_scenario(&sandbox, "cutoff: 2s\nobjective: {runtime: wall}");
    ["bad", "hard"].iter().for_each(|name| sandbox.write(name, ""));
    let lines = answers(&online(&sandbox, &["gone", "bad", "hard", "i"]));
    let statuses: Vec<_> = lines.iter().map(|line| line["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, ["missing", "failed", "timed-out", "solved"]);
    assert!(lines[1]["detail"].as_str().unwrap().contains("no header"));
    assert!(lines[..3].iter().all(|line| line["configuration"].is_null()));
    assert_eq!(logged(&sandbox, "instance").len(), 4);
}

#[test]
fn lines_are_read_as_people_write_them() {
    let sandbox = sandbox(r#"cat "$2""#);
    let odd = ["two words; $(x)", "-n", "#1", "é\u{1b}"];
    odd.iter().for_each(|name| sandbox.write(name, name));
    let mut stream = Stream::start(&sandbox, &[]);
    stream.send("\u{feff}i\r\n\r\n# a comment\n  i \n");
    assert_eq!([stream.receive(), stream.receive()].map(|line| line["instance"].clone()), ["i"; 2]);
    for name in odd {
        assert_eq!(contents(&stream.solve(name)["output"]), name);
    }
    for line in [&b"\xff\n"[..], &[&[b'x'; 20_000][..], b"\n"].concat()] {
        stream.send(line);
        assert_eq!(stream.receive()["status"], "missing");
    }
    stream.send("i");
    assert_eq!(stream.end(), Some(0));
    assert_eq!(stream.receive()["status"], "solved");
}

#[test]
fn the_best_value_wins_unless_the_first_is_asked_for() {
    let sandbox =
        sandbox(r#"case $1 in a) echo cost 9;; b) echo cost 5; exec sleep 150;; c) exit 1;; esac"#);
    let objective = r"objective: {minimize: 'cost (\S+)', anytime: true, clock: wall}";
    write_scenario(&sandbox, &format!("cutoff: 2s\ndeterministic: true\n{objective}"));
    let best = &answers(&online(&sandbox, &["i"]))[0];
    assert_eq!((&best["status"], &best["value"]), (&json!("best-at-cutoff"), &json!(5.0)));
    let first = &answers(&online(&sandbox, &["i", "--first-answer"]))[0];
    assert_eq!((&first["status"], &first["value"]), (&json!("solved"), &json!(9.0)));
}

#[test]
fn the_floor_gives_way_to_a_champion_and_returns_when_that_fails() {
    let sandbox = sandbox(
        r#"case $1:$2 in a:*odd) exit 0;; *odd) exit 1;; b:*) exit 0;; *) exec sleep 150;; esac"#,
    );
    write_scenario(&sandbox, DISTINCT);
    sandbox.write("odd", "");
    let instances = [&["i"; 60][..], &["odd"]].concat();
    answers(&online(&sandbox, &instances[..30]));
    let arguments = [&["online", SCENARIO, "-r", "1", "-o", "out"], &instances[59..]].concat();
    let lines = answers(&sandbox.gga(&arguments));
    let modes: Vec<_> = lines.iter().map(|line| &line["configuration"]["mode"]).collect();
    assert_eq!(modes, ["b", "a"]);

    let races = logged(&sandbox, "instance");
    assert!(races[..5].iter().all(|race| race["racers"][0]["role"] == "floor"));
    let champions = logged(&sandbox, "champion");
    assert_eq!(champions[0]["configuration"]["mode"], "a");
    assert_eq!(champions[1]["configuration"]["mode"], "b");
}

#[test]
fn wrong_input_is_refused_with_its_cause() {
    let sandbox = sandbox("true");
    let refused = |arguments: &[&str], cause: &str| {
        let ended = online(&sandbox, arguments);
        assert_eq!((ended.code, &*ended.stdout), (Some(2), ""), "{}", ended.stderr);
        assert!(ended.stderr.contains(cause), "{}", ended.stderr);
    };
    refused(&["--passthrough", "i", "i"], "exactly one instance");
    refused(&["--warm-start", "nowhere", "i"], "holds no journal");
    sandbox
        .write(SCENARIO, "command: ./run.sh {params}\ncutoff: 1\nparameters: {x: {real: [0, 1]}}");
    refused(&["i"], "no `{instance}`");
}

#[test]
#[ignore = "needs cbc"]
fn cbc_gives_the_same_optimum_whoever_wins() {
    let sandbox = Sandbox::new();
    let scenario = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scenarios/cbc/scenario.yaml");
    let text = std::fs::read_to_string(scenario).unwrap();
    let lines: Vec<_> = text.lines().filter(|line| !line.contains("instances:")).collect();
    sandbox.write(SCENARIO, lines.join("\n").replace("-solve", "-solve -solution best.txt"));
    sandbox.write("a.lp", gga_demo::auction::Auction::regions(5, 40, 1).to_string());
    let optimum = |answer: &serde_json::Value| {
        let file = Path::new(answer["files"].as_str().unwrap()).join("best.txt");
        std::fs::read_to_string(file).unwrap().lines().next().unwrap().to_owned()
    };
    let optima: Vec<_> = answers(&online(&sandbox, &["a.lp"; 12])).iter().map(optimum).collect();
    assert!(optima[0].starts_with("Optimal"), "{}", optima[0]);
    assert_eq!(optima, vec![optima[0].clone(); 12]);
}
