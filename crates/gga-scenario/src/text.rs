//! The one place where input files become text.

use std::fmt::Display;
use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use crate::{Read, ScenarioError};

const LARGEST_FILE: u64 = 64 << 20;
pub(crate) const NO_BREAK: char = '\u{a0}';

/// An input file, with `\n` at the ends of its lines.
pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// A line of a file, or a part of one, that can be blamed.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    source: &'a Source,
    pub number: usize,
    pub text: &'a str,
}

impl Source {
    /// Reads UTF-8, or UTF-16 with its byte order mark.
    pub fn read(path: &Path) -> Read<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
            .map_err(|error| ScenarioError::in_file(path, format!("cannot read it: {error}")))?;
        if bytes.len() as u64 > LARGEST_FILE {
            let cause = format!("it is larger than the limit of {} MiB", LARGEST_FILE >> 20);
            return Err(ScenarioError::in_file(path, cause));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source =
            Self { path: path.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") };
        // An author's name in an old encoding does no harm in a comment.
        let is_bad = |line: &Line| {
            line.text.contains('\0')
                || (malformed && before_a_comment(line.text).contains(char::REPLACEMENT_CHARACTER))
        };
        if let Some(line) = source.lines().find(is_bad) {
            return Err(line.error("this line is not UTF-8 text; save the file as UTF-8"));
        }
        Ok(source)
    }

    /// The lines that are not empty, trimmed.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let line = |(text, number)| Line { source: self, number, text: str::trim(text) };
        self.text.lines().zip(1..).map(line).filter(|line| !line.text.is_empty())
    }

    /// The same for a format in which any `#` starts a comment.
    pub fn statements(&self) -> impl Iterator<Item = Line<'_>> {
        let cut =
            self.lines().map(|line| line.with(line.text.split('#').next().unwrap_or_default()));
        cut.filter(|line| !line.text.is_empty())
    }

    /// The line of this number, for errors.
    pub fn line(&self, number: usize) -> Line<'_> {
        Line { source: self, number, text: "" }
    }

    pub fn error(&self, cause: impl Display) -> ScenarioError {
        ScenarioError::in_file(&self.path, cause)
    }

    /// The folder that it is in, as an absolute path.
    pub fn folder(&self) -> Read<PathBuf> {
        let absolute = std::path::absolute(&self.path).map_err(|error| self.error(error))?;
        Ok(absolute.parent().unwrap_or(&absolute).into())
    }
}

impl<'a> Line<'a> {
    pub fn error(&self, cause: impl Display) -> ScenarioError {
        ScenarioError::at_line(&self.source.path, &self.source.text, self.number, cause)
    }

    /// Blames this line for the error of a result.
    pub fn check<T>(&self, result: Result<T, impl Display>) -> Read<T> {
        result.map_err(|cause| self.error(cause))
    }

    /// A part of the line, trimmed.
    pub fn with(self, text: &'a str) -> Self {
        Self { text: text.trim(), ..self }
    }
}

/// The text before a `#` that starts a word.
pub(crate) fn before_a_comment(line: &str) -> &str {
    let starts_word = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
    line.match_indices('#').map(|(at, _)| at).find(starts_word).map_or(line, |at| &line[..at])
}

/// The text inside a pair of quotation marks, if that is all that there is.
pub(crate) fn unquoted(text: &str) -> Option<&str> {
    let inside = |mark| text.strip_prefix(mark)?.strip_suffix(mark).filter(|t| !t.contains(mark));
    inside('"').or_else(|| inside('\''))
}

/// The parts between separators that are outside double quotes. They keep their quotes.
pub(crate) fn split_outside_quotes(
    text: &str,
    is_separator: fn(char) -> bool,
) -> impl Iterator<Item = &str> {
    let mut inside = false;
    text.split(move |character| {
        inside ^= character == '"';
        !inside && is_separator(character)
    })
}

/// The blank-separated cells of a row, without their quotes.
pub(crate) fn cells(row: &str) -> Vec<&str> {
    let cells = split_outside_quotes(row, char::is_whitespace).filter(|cell| !cell.is_empty());
    cells.map(|cell| unquoted(cell).unwrap_or(cell)).collect()
}

/// A command's words, as a shell would split it. Pasted from a page, its blanks may be no-break
/// spaces.
pub(crate) fn shell_words(command: &str) -> Result<Vec<String>, &'static str> {
    if command.contains(NO_BREAK) && command.contains(['"', '\'']) {
        return Err("it has no-break spaces; replace them with plain ones");
    }
    shlex::split(&command.replace(NO_BREAK, " ")).ok_or("a quotation mark is not closed")
}

pub(crate) fn number(text: &str) -> Result<f64, String> {
    let finite = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    finite.ok_or_else(|| format!("`{text:.60}` is not a number"))
}

pub(crate) fn whole(number: f64) -> Result<i64, String> {
    (number.fract() == 0.0)
        .then_some(number as i64)
        .ok_or_else(|| format!("{number} is not a whole number"))
}

pub(crate) fn truth(text: &str) -> Result<bool, String> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(format!("`{text:.60}` is neither true nor false")),
    }
}
