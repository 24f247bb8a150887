//! `gga init` and `gga check`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod check;
mod editors;
mod init;
mod solvers;

use serde_json::Value;
use support::Sandbox;

/// What `gga check` has found.
struct Checked {
    code: Option<i32>,
    findings: Vec<Value>,
}

impl Sandbox {
    /// The time is ample, so that no finding depends on the machine's load.
    fn check(&self, scenario: &str) -> Checked {
        self.check_with(scenario, &["--time=30m", "--jobs=2"])
    }

    fn check_with(&self, scenario: &str, options: &[&str]) -> Checked {
        let ended = self.gga(&[&["check", scenario, "--json"], options].concat());
        let json: Value = serde_json::from_str(&ended.stdout).expect(&ended.stderr);
        assert_eq!(json["ok"], ended.code == Some(0), "{json}");
        let findings = json["findings"].as_array().unwrap().clone();
        for finding in &findings {
            assert_eq!(finding["advice"].is_string(), finding["level"] != "ok", "{finding}");
        }
        Checked { code: ended.code, findings }
    }
}

impl Checked {
    /// Asserts the level of the finding on a topic, and words of its observation or advice.
    #[track_caller]
    fn has(&self, level: &str, topic: &str, words: &str) -> &Self {
        let finding = self.findings.iter().find(|finding| finding["topic"] == topic);
        let finding = finding.unwrap_or_else(|| panic!("no {topic} in {:#?}", self.findings));
        let says = |key: &str| finding[key].as_str().is_some_and(|text| text.contains(words));
        assert!(finding["level"] == level && (says("observed") || says("advice")), "{finding:#}");
        self
    }

    #[track_caller]
    fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "{:#?}", self.findings);
        self
    }
}
