//! From `gga init` to a result, on real solvers.

use gga_demo::auction::Auction;
use gga_demo::colouring;

use crate::support::Sandbox;

fn drafted(solver: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    for seed in 0..20 {
        sandbox.write(&format!("train/{seed}.cnf"), colouring::planted(60, seed).to_string());
    }
    let (said, text) = sandbox.init(&["--", solver, "train/0.cnf"]);
    assert!(!said.contains("Before it can run"), "{said}");
    (sandbox, text)
}

/// The draft as it is, and then with every candidate.
fn takes_every_value(sandbox: &Sandbox, candidates: usize) {
    let checked = sandbox.check("scenario.yaml");
    checked.exits(0).has("ok", "flags", "fails").has("ok", "failures", "does not count");
    let parameters = sandbox.switch_all_on().space().parameters().to_vec();
    assert!(parameters.len() >= candidates, "{}", parameters.len());
    for parameter in parameters {
        let (low, high) = parameter.domain.bounds();
        assert!(high <= 100.0 || high / low <= 100.0, "{parameter:?}");
    }
    sandbox.check("scenario.yaml").has("ok", "values", "6 other");
    let tuned = sandbox.gga(&["tune", "scenario.yaml", "--runs=60", "--json"]).json();
    assert_eq!(tuned["failed_runs"], 0);
}

#[test]
#[ignore = "needs minisat"]
fn the_draft_for_minisat_runs() {
    let (sandbox, text) = drafted("minisat");
    assert!(text.contains("command: minisat -rnd-seed={seed} {params} {instance}"), "{text}");
    assert!(text.contains("\n  var-decay: {real: [0.5, 0.995], default: 0.95}  # The variable"));
    for name in ["verb", "cpu-lim", "mem-lim", "rcheck", "dimacs", "rnd-seed"] {
        assert!(!text.contains(&format!(" {name}: ")), "{name}");
    }
    takes_every_value(&sandbox, 15);
}

#[test]
#[ignore = "needs cadical"]
fn the_draft_for_cadical_runs() {
    let (sandbox, text) = drafted("cadical");
    for name in ["quiet", "verbose", "report", "profile", "binary", "check", "seed", "c", "t", "P"]
    {
        assert!(!text.contains(&format!(" {name}: ")), "{name}");
    }
    takes_every_value(&sandbox, 130);
}

#[test]
#[ignore = "needs cbc"]
fn cbc_ignores_mistakes_until_the_advice_is_followed() {
    let sandbox = Sandbox::new();
    sandbox.write("train/a.lp", Auction::regions(4, 30, 1).to_string());
    let check = |name: &str, solved: &str| {
        let scenario = format!(
            "command: cbc {{instance}} {{params}} -solve\nflag: -{{name}} {{value}}\n\
             instances: train\ncutoff: 1m\n{solved}\n\
             parameters: {{{name}: {{categorical: [off, root], default: root}}}}"
        );
        sandbox.write("s.yaml", scenario);
        sandbox.check("s.yaml")
    };
    let naive = check("gomoryCuts", "");
    naive.has("warning", "flags", "unless: 'No match for'").has("warning", "failures", "pattern");
    check("gomoriCuts", "").exits(2).has("problem", "flags", "No match for gomoriCuts");
    let advised =
        check("gomoryCuts", "solved: {pattern: Optimal solution found, unless: No match for}");
    advised.exits(0).has("ok", "flags", "fails").has("ok", "failures", "does not count");
}
