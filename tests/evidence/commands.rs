//! `gga validate` and `gga explain`.

use serde_json::{Value, json};

use crate::fixture::{OUT, paste, sandbox};
use crate::support::Sandbox;

/// Lowering `x` gains up to 10,000, mode `b` gains 2,000, and lowering `y` up to 100. On instance
/// 99, mode `b` loses more than all that.
fn tuned() -> (Sandbox, Value) {
    let body = "bonus=0; [ $mode = b ] && bonus=$((n == 99 ? -50000 : 2000))
        echo cost: $((3000 + 100 * x + y - bonus))";
    let sandbox = sandbox("", body);
    let tuned = sandbox.tuned("--runs 500");
    assert!(tuned["verdict"] == "improved" && tuned["configuration"]["mode"] == "b", "{tuned}");
    (sandbox, tuned)
}

#[test]
fn explain_puts_the_largest_gain_first_and_leaves_the_tuning_as_it_was() {
    let (sandbox, tuned) = tuned();
    let way = sandbox.run(&format!("explain {OUT} --runs 200 --json")).json();
    let order = way["steps"].as_array().unwrap().iter().map(|step| &step["parameter"]);
    assert_eq!(Vec::from_iter(order), ["x", "mode", "y"], "{way}");
    assert_eq!((&way["default"], &way["enough"]), (&json!(13100.0), &json!(2)));
    assert_eq!((&way["steps"][1]["from"], &way["steps"][1]["to"]), (&json!("a"), &json!("b")));
    assert!(way["runs"].as_u64().unwrap() <= 200);
    let enough = way["steps"][1]["mean"].as_f64().unwrap();
    let command = way["command_line"].as_str().unwrap().replace("{instance}", "1");
    let in_sandbox = format!("cd {} && {command}", sandbox.path("").display());
    assert_eq!(paste(&in_sandbox.into()).stdout, format!("cost: {enough}\n"));

    assert_eq!(sandbox.records("ablation"), [way]);
    assert_eq!(sandbox.tuned("--runs 500"), tuned);
    sandbox.run(&format!("explain {OUT} --runs 100")).says(0, "takes 2 of the 3 changes");
    sandbox.run(&format!("explain {OUT} --runs 2")).says(2, "give a larger");
    assert_eq!(sandbox.tuned("--runs 520")["runs"], 520);
}

#[test]
fn validate_takes_any_configurations_and_instances() {
    let (sandbox, _) = tuned();
    let own = sandbox.run(&format!("validate {OUT} --json")).json();
    let best = &own["contenders"][0];
    assert!(best["verdict"] == "improved" && own["on_training_instances"] == false, "{own}");
    assert_eq!((&best["comparison"]["instances"], &own["runs"]), (&json!(6), &json!(60)));

    (90..100).for_each(|number| sandbox.write(&format!("other/{number}"), ""));
    let options = ["--instances", "other", "--runs", "80", "--json"];
    let field = ["-c", "mode=c y=100", "-c", OUT, "-c", "x=50"];
    let other = sandbox.gga(&[&["validate", OUT], &field[..], &options].concat()).json();
    let [same, result, halved] = [0, 1, 2].map(|position| &other["contenders"][position]);
    assert!(same["verdict"] == "keep-default" && halved["verdict"] == "improved", "{other}");
    assert_eq!(halved["comparison"]["result"]["mean"], 8100.0);
    assert!(result["slower_instances"][0].as_str().unwrap().ends_with("other/99"));
    assert!(result["slower_instances"][1].is_null() && other["runs"] == 80);
    assert_eq!(sandbox.records("run").len(), 500);

    for (which, words) in
        [("x=101", "outside"), ("z=1", "`z"), ("x", "NAME=VALUE"), ("x=100", "is the default")]
    {
        sandbox.run(&format!("validate {OUT} -c {which}")).says(2, words);
    }
}

#[test]
fn the_scenario_is_found_from_anywhere_and_must_not_have_changed() {
    let (sandbox, _) = tuned();
    let validate = |folder: &str| sandbox.run(&format!("validate {folder} --runs 20"));
    let rename = |from, to| std::fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    rename(OUT, "alone");
    validate("alone").says(0, "best: better than the default");
    rename("alone", OUT);
    std::fs::create_dir(sandbox.path("moved")).unwrap();
    for name in ["gga-out", "s.yaml", "solver", "train"] {
        std::fs::rename(sandbox.path(name), sandbox.path("moved").join(name)).unwrap();
    }
    validate("moved/gga-out/s").says(0, "best: better than the default");

    rename("moved/s.yaml", "moved/t.yaml");
    validate("moved/gga-out/s").says(2, "--scenario");
    validate("moved/gga-out/s --scenario moved/t.yaml").says(0, "best: better");
    sandbox.write("moved/s.yaml", sandbox.read("moved/t.yaml").replace("[0, 100]", "[0, 200]"));
    validate("moved/gga-out/s").says(2, "differs from it in its parameters");
    validate("nowhere").says(2, "there is no journal");
    assert!(!sandbox.path("nowhere").exists());
}

#[test]
fn the_default_needs_no_explaining() {
    let sandbox = sandbox("", "echo cost: 1");
    assert_eq!(sandbox.tuned("--runs 200")["verdict"], "keep-default");
    sandbox.run(&format!("explain {OUT}")).says(2, "nothing to explain");
}
