//! The crates depend on each other as docs/architecture.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use serde_json::Value;

/// What each crate may use, without the prefix `gga-`.
const ARROWS: [(&str, &str); 12] = [
    ("cli", "gga demo"),
    ("gga", "report scenario process online offline model race genetic space"),
    ("report", "space race model"),
    ("scenario", "space race process"),
    ("process", "space race"),
    ("online", "space genetic race model"),
    ("offline", "space genetic race model"),
    ("model", "space race"),
    ("race", "space"),
    ("genetic", "space"),
    ("space", ""),
    ("demo", ""),
];
const PURE: [&str; 6] = ["online", "offline", "model", "race", "genetic", "space"];
/// Libraries that bring in threads, processes or the system's entropy.
const IMPURE: [&str; 6] = ["tokio", "mio", "nix", "rayon", "getrandom", "signal-hook"];

fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO")).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn arrows_point_only_downward() {
    let metadata: Value =
        serde_json::from_str(&cargo("metadata --no-deps --format-version 1")).unwrap();
    let name = |of: &Value| of["name"].as_str().unwrap().trim_start_matches("gga-").to_owned();
    let mut arrows = BTreeMap::from(ARROWS);
    for package in metadata["packages"].as_array().unwrap().iter().filter(|p| p["name"] != "xtask")
    {
        let allowed = arrows.remove(name(package).as_str()).expect("each crate has its row");
        let ours =
            package["dependencies"].as_array().unwrap().iter().filter(|d| d["path"].is_string());
        for used in ours.map(name) {
            assert!(allowed.split(' ').any(|own| own == used), "{} uses {used}", name(package));
        }
    }
    assert!(arrows.is_empty(), "there is no crate for {arrows:?}");
}

#[test]
fn pure_crates_bring_in_no_runtime_and_no_entropy() {
    let impurities = |name: &str| {
        let tree =
            cargo(&format!("tree --offline --edges normal --prefix none --package gga-{name}"));
        let used: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
        IMPURE.into_iter().filter(|library| used.contains(library)).collect::<Vec<_>>()
    };
    assert!(impurities("process").contains(&"tokio"));
    for name in PURE {
        assert_eq!(impurities(name), [""; 0], "in gga-{name}");
    }
}
