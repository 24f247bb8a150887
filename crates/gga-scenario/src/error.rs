use std::fmt;
use std::path::{Path, PathBuf};

/// A mistake in an input file.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub struct ScenarioError {
    /// The file.
    pub path: PathBuf,
    /// The line, counted from 1, and its text.
    pub line: Option<(usize, String)>,
    /// What is wrong, and the likely fix.
    pub cause: String,
}

impl ScenarioError {
    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.into(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn at_line(
        path: &Path,
        text: &str,
        number: usize,
        cause: impl fmt::Display,
    ) -> Self {
        let line = text.lines().nth(number.saturating_sub(1)).unwrap_or_default();
        Self { line: Some((number, line.trim_end().into())), ..Self::in_file(path, cause) }
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, cause) = (self.path.display(), &self.cause);
        match &self.line {
            Some((number, text)) => {
                write!(f, "{path}:{number}: {cause}\n{number:>5} | {text:.200}")
            }
            None => write!(f, "{path}: {cause}"),
        }
    }
}
