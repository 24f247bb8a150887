use super::Wrapper;
use crate::Exit;

/// How to tell from a finished process that it succeeded, and what it reported.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Reading {
    /// The exit codes of success; empty for any.
    pub exit_codes: Vec<i32>,
    /// A regular expression that some line of the output must match.
    pub solved: Option<String>,
    /// A regular expression that no line of the output may match.
    pub failed: Option<String>,
    /// A regular expression whose first group, in its last match, is the reported number.
    pub value: Option<String>,
    /// Whether the last number also counts when the run is stopped at the cutoff.
    pub anytime: bool,
    /// A wrapper says itself how the run went, and then none of the above is looked at.
    pub wrapper: Option<Wrapper>,
}

impl Reading {
    /// The value's pattern comes first, and the pattern of success last.
    pub(super) fn patterns(&self) -> Vec<String> {
        match &self.wrapper {
            Some(wrapper) => wrapper.protocol.patterns(),
            None => self.value.iter().chain(&self.failed).chain(&self.solved).cloned().collect(),
        }
    }

    /// The number, if one is looked for; or why the run has failed.
    pub(super) fn result(&self, code: i32, exit: &Exit) -> Result<Option<f64>, String> {
        if !self.exit_codes.is_empty() && !self.exit_codes.contains(&code) {
            return Err(format!("exit code {code}, and success is one of {:?}", self.exit_codes));
        }
        if self.failed.is_some()
            && let Some(Some(found)) = exit.matches.get(usize::from(self.value.is_some()))
        {
            return Err(format!("it printed `{found:.100}`"));
        }
        if let Some(pattern) = &self.solved {
            let position = self.value.iter().chain(&self.failed).count();
            exit.matches
                .get(position)
                .and_then(Option::as_ref)
                .ok_or_else(|| no_line(pattern, code))?;
        }
        let value = |pattern: &String| number(exit).unwrap_or_else(|| Err(no_line(pattern, code)));
        self.value.as_ref().map(value).transpose()
    }

    pub(super) fn value_so_far(&self, exit: &Exit) -> Option<f64> {
        number(exit).filter(|_| self.anytime)?.ok()
    }
}

fn number(exit: &Exit) -> Option<Result<f64, String>> {
    let text = exit.matches.first()?.as_ref()?.trim();
    let finite = text.parse().ok().filter(|number: &f64| number.is_finite());
    Some(finite.ok_or_else(|| format!("it reported `{text:.60}`, which is not a finite number")))
}

fn no_line(pattern: &str, code: i32) -> String {
    format!("exit code {code}, and no line of its output matches `{pattern}`")
}
