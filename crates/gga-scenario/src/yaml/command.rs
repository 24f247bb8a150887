//! The keys that say how the solver is called: `command`, `flag`, `params_file`, `environment`.

use std::path::Path;

use gga_process::{CommandLine, Flag, ParameterFile, Placeholder};

use super::field::{Field, Record};
use crate::conventions::{find_program_in, is_for_a_shell};
use crate::parameters::Writing;
use crate::text::shell_words;
use crate::{Parameters, Read};

const DEFAULT_FLAG: &[&str] = &["--{name}={value}"];
const WRAPPERS_FLAG: &[&str] = &["-{name}", "{value}"];
const DEFAULT_LINE: &str = "{name} = {value}";

/// `call` is what the scenario's wrapper expects, if it has one.
pub(super) fn read(
    top: &Record,
    parameters: &Parameters,
    call: Option<Vec<String>>,
    directory: &Path,
) -> Read<CommandLine> {
    let (field, mut words) = match (top.get("command"), top.get("parameters"), &parameters.command)
    {
        (None, Some(file), Some(own)) => (file, own.clone()),
        _ => {
            let field = top.required("command", "./solver {params} {instance}")?;
            (field, read_command(field)?)
        }
    };
    find_program_in(directory, &mut words);
    let has_wrapper = call.is_some();
    if !words.iter().any(|word| word.contains("{params") || word.contains("{flags.")) {
        // Without instances, SMAC passes a stand-in.
        let has_instances = top.get("instances").is_some();
        let filled =
            |word: String| if word == "{instance}" && !has_instances { "0".into() } else { word };
        words.extend(call.into_iter().flatten().map(filled));
    }

    let file =
        top.read("params_file", |field| field.record(&["line", "header", "footer", "suffix"]))?;
    let in_file = |key: &str| file.as_ref().and_then(|file| file.get(key));
    let has_file = words.iter().any(|word| word.contains("{params_file}"));
    if let Some(unused) = top.get("params_file").filter(|_| !has_file) {
        return Err(unused.error("the command has no `{params_file}`; add it there"));
    }
    let flag = top.read("flag", read_flag)?.map_or_else(
        || field.check(Flag::arguments(if has_wrapper { WRAPPERS_FLAG } else { DEFAULT_FLAG })),
        Ok,
    )?;
    let line = in_file("line").map_or_else(|| field.check(Flag::line(DEFAULT_LINE)), read_line)?;
    let usual = if has_file { line } else { flag };
    let text = |key, default: &str| Ok(in_file(key).map_or(Ok(default), Field::text)?.to_owned());
    let file = ParameterFile {
        header: text("header", "")?,
        footer: text("footer", "")?,
        suffix: text("suffix", ".txt")?,
    };
    let command = field.check(parameters.command_line(words, &usual, file))?;
    if command.uses(&Placeholder::Cap) && !has_wrapper {
        return Err(field.error(
            "`{cap}` is for a `wrapper`; a solver is stopped at its cap without being told",
        ));
    }
    Ok(command)
}

pub(super) fn read_command(field: &Field) -> Read<Vec<String>> {
    let words = read_words(field)?;
    match words.iter().find(|word| is_for_a_shell(word)).filter(|_| !field.is_list()) {
        Some(word) => {
            Err(field.error(format!("`{word}` needs a shell; write [sh, -c, 'YOUR COMMAND']")))
        }
        None if words.is_empty() => Err(field.error("it needs a program")),
        None => Ok(words),
    }
}

pub(super) fn read_environment(field: &Field) -> Read<Vec<(String, String)>> {
    field
        .entries()?
        .into_iter()
        .map(|(name, value)| Ok((name.into(), value.text()?.into())))
        .collect()
}

/// How a parameter with this many choices is written.
pub(super) fn read_writing(entry: &Record, choices: Option<usize>) -> Read<Writing> {
    let mut own = entry.read("flag", read_flag)?.or(entry.read("line", read_line)?);
    let mut spellings = None;
    if let Some(switch) = entry.get("switch") {
        let (on, off) = match switch.texts()?.as_slice() {
            [on] if on.eq_ignore_ascii_case("true") => (on.clone(), "false".into()),
            [on] if !on.eq_ignore_ascii_case("false") => (on.clone(), String::new()),
            [on, off] => (on.clone(), off.clone()),
            _ => {
                return Err(
                    switch.error("write what turns it on and off, like [--luby, --no-luby]")
                );
            }
        };
        // `[-luby, -no-luby]` are whole flags, while `[1, 0]` are values for the usual one.
        let is_flag = |word: &str| word.starts_with(['-', '+']) && word.parse::<f64>().is_err();
        if own.is_none() && (is_flag(&on) || is_flag(&off) || off.is_empty()) {
            own = Some(switch.check(Flag::arguments(&["{words}"]))?);
        }
        spellings = Some(vec![off, on]);
    }
    if let Some(field) = entry.get("written") {
        let texts = Some(field.texts()?).filter(|texts| Some(texts.len()) == choices);
        spellings =
            Some(field.check(texts.ok_or("it needs one entry for each choice of the parameter"))?);
    }
    Ok(match (own, spellings) {
        (Some(flag), Some(spellings)) => Writing::Own(flag.spelt(spellings)),
        (Some(flag), None) => Writing::Own(flag),
        (None, Some(spellings)) => Writing::Spelt(spellings),
        (None, None) => Writing::Usual,
    })
}

fn read_flag(field: &Field) -> Read<Flag> {
    field.check(Flag::arguments(&read_words(field)?))
}

fn read_line(field: &Field) -> Read<Flag> {
    field.parse(Flag::line)
}

/// A list as it is, or text split as a shell would split it.
fn read_words(field: &Field) -> Read<Vec<String>> {
    if field.is_list() {
        return field.texts();
    }
    let text = field.text()?;
    let words = field.check(shell_words(text))?;
    // The splitter drops everything from a word that starts with `#`.
    if words.concat().matches('#').count() < text.matches('#').count() {
        return Err(
            field.error("put a word that starts with `#` in quotes, or write a list of words")
        );
    }
    Ok(words)
}
