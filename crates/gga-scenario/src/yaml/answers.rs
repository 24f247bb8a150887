//! The keys `answer` and `checker`.

use std::collections::BTreeMap;
use std::path::Path;

use gga_process::{AnswerSource, Answering, Checker, Instance};

use super::command::read_command;
use super::field::{Field, Record};
use super::objective::read_pattern;
use crate::Read;
use crate::conventions::find_program_in;
use crate::text::{Source, split_outside_quotes, unquoted};

pub(super) fn read(top: &Record, directory: &Path, instances: &[Instance]) -> Read<Answering> {
    let read_checker = |field: &Field| {
        let mut words = read_command(field)?;
        find_program_in(directory, &mut words);
        field.check(Checker::new(words))
    };
    let mut answering =
        Answering { checker: top.read("checker", read_checker)?, ..Answering::default() };
    let Some(field) = top.get("answer") else { return Ok(answering) };
    if !field.is_map() {
        let forms = r"write `none`, or a map as in `{pattern: 'optimum: (\S+)'}`";
        field.one_of(&["none"]).map_err(|_| field.error(forms))?;
        return Ok(Answering { source: AnswerSource::Nowhere, ..answering });
    }
    let answer = field.record(&["pattern", "exit_codes", "tolerance", "known"])?;
    answering.source = match (answer.get("pattern"), answer.get("exit_codes")) {
        (Some(_), Some(_)) => return Err(field.error("give `pattern` or `exit_codes`, not both")),
        (Some(pattern), None) => AnswerSource::Pattern(read_pattern(pattern)?.to_string()),
        (None, Some(codes)) => AnswerSource::ExitCodes(read_codes(codes)?),
        (None, None) => AnswerSource::Usual,
    };
    if let Some(field) = answer.get("tolerance") {
        let share = Some(field.number()?).filter(|share| (0.0..1.0).contains(share));
        answering.tolerance = field.check(share.ok_or("it must be at least 0, and below 1"))?;
    }
    if let Some(field) = answer.get("known") {
        answering.known = read_known(field, directory)?;
        if let Some(first) = instances.first()
            && instances.iter().all(|instance| answering.known_for(&instance.name).is_none())
        {
            let example = &first.name;
            return Err(field.error(format!("it names none of the instances, such as `{example}`")));
        }
    }
    Ok(answering)
}

/// In a list, each code is an answer of its own.
fn read_codes(field: &Field) -> Read<BTreeMap<i32, String>> {
    let entries = match field.is_map() {
        true => field.entries()?,
        false => {
            field.items().into_iter().map(|own| Ok((own.text()?, own))).collect::<Read<_>>()?
        }
    };
    let entry = |(code, meaning): (&str, Field)| {
        let code = meaning.check(code.parse::<u8>().map_err(|_| "exit codes run from 0 to 255"))?;
        Ok((code.into(), meaning.text()?.into()))
    };
    entries.into_iter().map(entry).collect()
}

fn read_known(field: &Field, directory: &Path) -> Read<BTreeMap<String, String>> {
    let entry = |name: &str, answer: &str| (name.trim_start_matches("./").into(), answer.into());
    if field.is_map() {
        return field.entries()?.iter().map(|(name, own)| Ok(entry(name, own.text()?))).collect();
    }
    let source = Source::read(&directory.join(field.text()?))?;
    let rows = source.lines().filter(|line| !line.text.starts_with('#'));
    let mut known = BTreeMap::new();
    for row in rows {
        match cells(row.text)[..] {
            [] => {}
            [_, answer]
                if answer.contains(',') && answer.replace(',', "").parse::<f64>().is_ok() =>
            {
                return Err(row.error("write a number with a point for decimals, and no commas"));
            }
            [name, answer] => known.extend([entry(name, answer)]),
            _ => return Err(row.error("expected an instance and its answer, and nothing else")),
        }
    }
    if known.is_empty() { Err(source.error("it lists no answers")) } else { Ok(known) }
}

/// A row as a spreadsheet saves it, or else a name and a last word. Empty cells are left out.
fn cells(row: &str) -> Vec<&str> {
    let separators: [fn(char) -> bool; 3] = [|c| c == '\t', |c| c == ';', |c| c == ','];
    let mut splits = separators.into_iter().map(|at| Vec::from_iter(split_outside_quotes(row, at)));
    let by_blank = || row.rsplit_once(' ').map_or(vec![row], |(name, answer)| vec![name, answer]);
    let cells = splits.find(|cells| cells.len() > 1).unwrap_or_else(by_blank).into_iter();
    let bare = cells.map(|cell| unquoted(cell.trim()).unwrap_or(cell).trim());
    bare.filter(|cell| !cell.is_empty()).collect()
}
