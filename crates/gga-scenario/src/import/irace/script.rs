//! As much of R as scenario files use: assignments of strings, numbers and paths.

use std::collections::HashMap;

use super::keys::KEYS;
use crate::Read;
use crate::import::meaning::{constant, flatten, r_spelling, truth};
use crate::import::settings::Settings;
use crate::import::term::{Term, is_name_char};
use crate::text::{Line, Source};

/// Joining a variable to itself doubles it.
const LONGEST_VALUE: usize = 1 << 20;
/// Calls that set nothing.
const IDLE_CALLS: [&str; 6] = ["library(", "require(", "cat(", "print(", "message(", "options("];

/// The statements of R source, each on the line where it starts and without comments.
pub(super) fn statements(source: &Source) -> Vec<(Line<'_>, String)> {
    let mut done = Vec::new();
    let (mut text, mut start, mut depth, mut quote) = (String::new(), None, 0, None);
    for line in source.lines() {
        let mut characters = line.text.chars();
        while let Some(character) = characters.next() {
            match (quote, character) {
                (None, '#') => break,
                (None, ';') if depth == 0 => {
                    done.extend(start.take().map(|line| (line, std::mem::take(&mut text))));
                    continue;
                }
                (None, '(' | '{' | '[') => depth += 1,
                (None, ')' | '}' | ']') => depth -= 1,
                (None, '"' | '\'' | '`') => quote = Some(character),
                (Some(mark), _) if mark == character => quote = None,
                _ => {}
            }
            text.push(character);
            if quote.is_some() && character == '\\' {
                text.extend(characters.next());
            }
            start = start.or((!character.is_whitespace()).then_some(line));
        }
        let goes_on = text.trim_end().ends_with(|c| "&|+-*/^=<>,!%".contains(c));
        if depth <= 0 && quote.is_none() && !goes_on {
            done.extend(start.take().map(|line| (line, std::mem::take(&mut text))));
            depth = 0;
        }
        text.push(' ');
    }
    done.extend(start.map(|line| (line, text)));
    done
}

/// A vector's values are joined by line breaks.
pub(super) fn settings(source: &Source) -> Read<Settings<'_>> {
    let mut settings = Settings::new(source, &KEYS);
    let mut script =
        Script { variables: HashMap::new(), folder: source.folder()?.to_string_lossy().into() };
    let (mut unread, mut function) = (None, None);
    for (line, text) in statements(source) {
        let text = text.trim();
        let (name, rest) = text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len()));
        let assigned =
            ["<<-", "<-", "="].iter().find_map(|sign| rest.trim_start().strip_prefix(sign));
        let Some(assigned) = assigned.map(str::trim).filter(|_| !name.is_empty()) else {
            if !IDLE_CALLS.iter().any(|call| text.starts_with(call)) {
                unread = unread.or(Some(line));
            }
            continue;
        };
        if assigned.starts_with("function") {
            function = function.or(KEYS.matters(name).then(|| (line, name.to_owned())));
            continue;
        }
        match Term::parse(&assigned.replace("parallel::detectCores", "detectCores"))
            .and_then(|term| script.value(&term))
        {
            Ok(value) => {
                script.variables.insert(name.into(), value.clone());
                // A leading dot marks the user's own variables.
                if !name.starts_with('.') {
                    settings.set(name, value, line)?;
                }
            }
            Err(cause) if KEYS.matters(name) => {
                return Err(
                    line.error(format!("{name}: {cause}; write a plain value, and text in quotes"))
                );
            }
            Err(_) if KEYS.knows(name) => settings.set(name, String::new(), line)?,
            Err(_) => _ = script.variables.remove(name),
        }
    }
    if let Some((line, name)) = function {
        settings.refuse(
            line,
            format!("`{name}` is an R function, which cannot be run; put it into a script"),
        );
    }
    if let Some(line) = unread {
        settings.refuse(line, "expected `key = value`; other R code cannot be run".into());
    }
    Ok(settings)
}

struct Script {
    variables: HashMap<String, String>,
    folder: String,
}

impl Script {
    fn value(&self, term: &Term) -> Result<String, String> {
        let filled = self.with_numbers(term);
        let (function, arguments) = match &filled {
            _ if let Some(number) = constant(&filled) => return Ok(r_spelling(number)),
            Term::Text(text) => return Ok(text.clone()),
            Term::Name(name) if let Some(value) = self.variables.get(name) => {
                return Ok(value.clone());
            }
            Term::Name(name) if let Some(truth) = truth(name) => {
                return Ok(u8::from(truth).to_string());
            }
            Term::Name(name) if name == "NULL" || name == "NA" => return Ok(String::new()),
            Term::Name(name) => return Err(format!("`{name:.60}` has no value that can be read")),
            Term::Number(number) => return Ok(number.to_string()),
            Term::Call(function, arguments) => (function.as_str(), arguments),
        };
        let mut items = Vec::new();
        let (parts, separator) = match function {
            "getwd" => return Ok(self.folder.clone()),
            "Sys.getenv" if let [Term::Text(name)] = &arguments[..] => {
                return Ok(std::env::var(name).unwrap_or_default());
            }
            "paste0" | "normalizePath" | "path.expand" | "as.character" | "as.integer"
            | "as.numeric" => (arguments, ""),
            "paste" => (arguments, " "),
            "file.path" => (arguments, "/"),
            "c" | ":" => flatten(&filled, &mut items).map(|()| (&items, "\n"))?,
            _ => return Err(format!("`{function:.60}` needs R")),
        };
        let mut joined = String::new();
        for (index, part) in parts.iter().enumerate() {
            let value = self.value(part)?;
            if separator != "\n" && parts.len() > 1 && value.contains('\n') {
                return Err(format!("`{function}` of a vector needs R"));
            }
            joined.extend([if index > 0 { separator } else { "" }, &value]);
            if joined.len() > LONGEST_VALUE {
                return Err("it is too long".into());
            }
        }
        Ok(joined)
    }

    /// The term with the numbers in place of the variables that hold one.
    fn with_numbers(&self, term: &Term) -> Term {
        match term {
            Term::Name(name)
                if let Some(Ok(number)) = self.variables.get(name).map(|value| value.parse()) =>
            {
                Term::Number(number)
            }
            Term::Call(function, _) if function == "detectCores" => {
                Term::Number(std::thread::available_parallelism().map_or(1, usize::from) as f64)
            }
            Term::Call(function, parts)
                if !function.starts_with("paste") && function != "file.path" =>
            {
                Term::Call(
                    function.clone(),
                    parts.iter().map(|part| self.with_numbers(part)).collect(),
                )
            }
            other => other.clone(),
        }
    }
}
