//! What earlier versions have stored is opened whole. Never change the files in the numbered
//! folders: if one of these tests fails, so would a user's tuning.

#[path = "../support/mod.rs"]
mod support;

use std::process::Command;

use serde_json::Value;
use support::Sandbox;

fn copy_of(format: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    let stored = format!("{}/../../tests/stored/{format}/.", env!("CARGO_MANIFEST_DIR"));
    assert!(
        Command::new("cp").args(["-R", &stored]).arg(sandbox.path("")).status().unwrap().success()
    );
    sandbox
}

fn records(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn of_kind(records: &[Value], kind: &str) -> Vec<Value> {
    records.iter().filter_map(|record| record.get(kind).cloned()).collect()
}

/// Whether all that was stored is there. A later version may add keys.
fn holds(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (_, Value::Object(stored)) => stored.iter().all(|(key, own)| holds(&now[key], own)),
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len() && now.iter().zip(stored).all(|(a, b)| holds(a, b))
        }
        _ => now == stored,
    }
}

#[test]
fn every_run_of_a_journal_is_read() {
    let sandbox = copy_of(1);
    for name in ["time", "value"] {
        let records = records(&sandbox.read(&format!("{name}/journal.jsonl")));
        let (mut runs, configurations) =
            (of_kind(&records, "run"), of_kind(&records, "configuration"));
        for correction in of_kind(&records, "correction") {
            let run = &mut runs[correction["run"].as_u64().unwrap() as usize];
            (run["status"], run["detail"]) = ("wrong".into(), correction["detail"].clone());
        }
        let subject = gga::page::Subject::read(&sandbox.path(name)).unwrap();
        let Some(gga::page::Subject::Tuning(tuning)) = subject else { panic!("{subject:?}") };
        assert_eq!(tuning.runs.len(), runs.len());
        for (gga::race::Run { job, outcome }, stored) in tuning.runs.iter().zip(&runs) {
            let status = stored["status"].as_str().unwrap().replace('_', "");
            assert_eq!(format!("{:?}", outcome.status).to_lowercase(), status);
            let genes = &configurations[stored["configuration"].as_u64().unwrap() as usize];
            assert!(
                job.configuration.genes().eq(genes.as_array().unwrap().iter().map(Value::as_f64))
            );
            let read = serde_json::json!({
                "configuration": stored["configuration"], "status": stored["status"], "at": stored["at"],
                "instance": job.case.instance, "seed": job.case.seed, "held_out": job.case.held_out,
                "cap": job.cap, "seconds": outcome.seconds, "value": outcome.value,
                "detail": outcome.detail, "answer": outcome.answer.as_ref().map(|own| &own.text),
                "checked": outcome.answer.as_ref().map(|own| own.is_checked),
            });
            assert!(holds(&read, stored), "{read} is not {stored}");
        }
        let header = &records[0]["header"];
        assert_eq!(Value::from(tuning.instances), header["instances"]);
        let default = tuning.space.default_configuration().genes();
        assert_eq!(Value::from_iter(default), header["default"]);
        let steps =
            of_kind(&records, "ablation").pop().map(|own| own["steps"].as_array().unwrap().len());
        assert_eq!(tuning.ablation.map(|own| own.steps.len()), steps);
    }
}

#[test]
fn a_tuning_gives_its_result_again_and_goes_on() {
    for (name, strategy) in [("time", "guided"), ("value", "paper")] {
        let (sandbox, journal) = (copy_of(1), format!("{name}/journal.jsonl"));
        let (stored, scenario) = (sandbox.read(&journal), format!("{name}.yaml"));
        let tune = |more: &[&str]| {
            sandbox
                .gga(&[&["tune", &scenario, "--strategy", strategy, "--json"], more].concat())
                .json()
        };
        let result = &of_kind(&records(&stored), "result")[0]["tuned"];
        let again = tune(&["--out", name]);
        // The folder has moved, and the command moves with it.
        for (key, own) in result.as_object().unwrap() {
            let has_a_path = own.to_string().contains("/tmp/stored");
            assert!(has_a_path || holds(&again[key], own), "{key}: {} is not {own}", again[key]);
        }
        assert!(sandbox.read(&journal).starts_with(&stored));
        assert_eq!(sandbox.gga(&["report", name]).code, Some(0));
        assert!(sandbox.gga(&["validate", name, "--runs", "4", "--json"]).json()["runs"] == 4);
        assert!(tune(&["--warm-start", name, "--runs", "5"])["runs"].as_u64() > Some(0));

        let runs = result["runs"].as_u64().unwrap();
        let further = tune(&["--out", name, "--runs", &(2 * runs).to_string()]);
        assert!(
            further["runs"].as_u64() > Some(runs) && sandbox.read(&journal).starts_with(&stored)
        );
        // These runs have no `phase`, and the stored result is the first new incumbent.
        let all = records(&sandbox.read(&journal));
        let listing = of_kind(&all, "run").into_iter().find(|run| run["finalists"].is_array());
        let number = listing.unwrap()["finalists"][0].as_u64().unwrap();
        let configurations = of_kind(&all, "configuration");
        let is_validation = |run: &Value| run["held_out"] == true && run["configuration"] != 0;
        let validated = of_kind(&records(&stored), "run").into_iter().rfind(is_validation).unwrap();
        let expected_number = validated["configuration"].as_u64().unwrap();
        assert_eq!(configurations[number as usize], configurations[expected_number as usize]);
    }
}

#[test]
fn a_stream_keeps_all_that_it_has_learnt() {
    for strategy in ["guided", "paper"] {
        let sandbox = copy_of(1);
        let stored = records(&sandbox.read(&format!("{strategy}/state.json"))).remove(0);
        let instances = stored["instances"].as_u64().unwrap();
        let online = |instance| {
            let ended = sandbox.gga(&[
                "online",
                "online.yaml",
                "--strategy",
                strategy,
                "-o",
                strategy,
                instance,
            ]);
            assert!(!ended.stderr.contains("changed"), "{}", ended.stderr);
            ended.json()
        };
        let csv = sandbox.gga(&["report", strategy, "--csv"]).stdout;
        assert_eq!(csv.lines().count() as u64, 1 + instances);

        // A missing instance teaches nothing, but the state is saved anew.
        assert_eq!(online("missing")["number"], instances + 1);
        let saved = records(&sandbox.read(&format!("{strategy}/state.json"))).remove(0);
        assert!(saved["instances"] == instances + 1 && holds(&saved["tuner"], &stored["tuner"]));
        assert_eq!(online("request")["status"], "solved");
    }
}
