//! Both forms of a simulated solver's scenario, through the binary.

use std::process::Command;

use crate::common::{assert_ledger_agrees, shared};
use crate::support::{Ended, Sandbox};

#[test]
#[ignore = "needs ../shared"]
fn both_forms_tune_unchanged_and_the_ledger_agrees() {
    let sandbox = Sandbox::new();
    let sim = sandbox.path("sim");
    let mut build = Command::new("rustc");
    build
        .args(["--edition", "2021", "-O", "-Awarnings", "-o"])
        .arg(&sim)
        .arg(shared("arena/sim.rs"));
    assert!(build.status().unwrap().success());
    for (family, budget) in [("cdcl26-1", 30_000.0), ("quality12-1", 1000.0)] {
        assert!(
            Command::new(&sim)
                .args(["emit", family])
                .arg(sandbox.path(family))
                .status()
                .unwrap()
                .success()
        );
        for form in ["scenario", "irace-scenario"] {
            let (file, out) = (format!("{family}/{form}.txt"), format!("{family}-{form}"));
            let ledger = format!("{out}.ledger");
            let mut tune =
                sandbox.command(&["tune", &file, "--json", "--jobs", "1", "--out", &out]);
            let result =
                Ended::from(tune.env("ARENA_LEDGER", sandbox.path(&ledger)).output().unwrap())
                    .json();
            println!("{file}: spent {}, speedup {}", result["spent"], result["speedup"]);
            assert_ledger_agrees(&sandbox.read(&ledger), &result, 1e-5);
            assert!(
                (0.8 * budget..budget + 0.1).contains(&result["spent"].as_f64().unwrap()),
                "{result}"
            );
            assert_eq!(result["verdict"], "improved", "{file}");
        }
    }
}
