use serde::Serialize;

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Nothing needs to change.
    Ok,
    /// It could not be found out.
    Unknown,
    /// A tuning would run, but may waste its budget or mislead.
    Warning,
    /// A tuning cannot work.
    Problem,
}

/// One thing that a check has found out.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Finding {
    /// One word for what was tried, such as `cutoff`.
    pub topic: &'static str,
    /// How much it matters.
    pub level: Level,
    /// What was seen. It may quote the solver's output.
    pub observed: String,
    /// What to do. Only a finding that is [`Level::Ok`] has none.
    pub advice: Option<String>,
}

/// Makes the findings on one topic.
pub(super) struct Topic(pub &'static str);

impl Topic {
    pub fn ok(&self, observed: impl Into<String>) -> Finding {
        Finding { topic: self.0, level: Level::Ok, observed: observed.into(), advice: None }
    }

    pub fn unknown(&self, observed: impl Into<String>, advice: impl Into<String>) -> Finding {
        Finding { level: Level::Unknown, advice: Some(advice.into()), ..self.ok(observed) }
    }

    pub fn warning(&self, observed: impl Into<String>, advice: impl Into<String>) -> Finding {
        Finding { level: Level::Warning, ..self.unknown(observed, advice) }
    }

    pub fn problem(&self, observed: impl Into<String>, advice: impl Into<String>) -> Finding {
        Finding { level: Level::Problem, ..self.unknown(observed, advice) }
    }

    pub fn out_of_time(&self) -> Finding {
        self.unknown(
            "too few runs ended within this check's time",
            "Run the check with a longer --time.",
        )
    }
}

/// A time with two or three digits, as a scenario takes it.
pub(super) fn duration(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.1}ms", seconds * 1e3),
        ..1.0 => format!("{:.0}ms", seconds * 1e3),
        ..10.0 => format!("{}s", (seconds * 10.0).round() / 10.0),
        ..180.0 => format!("{seconds:.0}s"),
        ..10_800.0 => format!("{:.0}m", seconds / 60.0),
        _ => format!("{:.0}h", seconds / 3600.0),
    }
}
