//! irace's parameter file: `name "switch" type (domain) | condition`.

use std::sync::LazyLock;

use gga_space::{Domain, Parameter};
use regex::Regex;

use super::bounds::{self, Range};
use crate::import::declarations::{Declarations, glued};
use crate::import::meaning::{Language, Meaning};
use crate::parameters::listing;
use crate::text::{Line, Source, number, split_outside_quotes};
use crate::{Parameters, Read};

pub(super) const USUAL_DIGITS: u8 = 4;
pub(super) const MOST_DIGITS: u8 = 15;

/// The name, the switch, the type, whether it has a log scale, and the rest.
static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^([^\s"]+)\s*"([^"]*)"\s*([a-zA-Z]+)(\s*,\s*log)?\s*(\(.*)$"#)
        .expect("it is valid")
});

pub(crate) fn is_declaration(line: &str) -> bool {
    line.contains('"') && HEAD.captures(line).is_some_and(|parts| !parts[1].contains(['=', '(']))
}

pub(crate) fn read_alone(source: &Source) -> Read<Parameters> {
    declare(source, USUAL_DIGITS)?.finish(source)
}

/// `digits` holds unless the file has its own.
pub(super) fn declare(source: &Source, mut digits: u8) -> Read<Declarations<'_>> {
    let mut declarations = Declarations::default();
    let (mut conditions, mut ranges, mut clauses) = (Vec::new(), Vec::new(), Vec::new());
    let mut section = "";
    for line in source.statements() {
        match (line.text, section) {
            ("[forbidden]" | "[global]", _) => section = line.text,
            (_, "[forbidden]") => clauses.push(line),
            (text, "[global]") => match text.split_once('=') {
                Some((key, value)) if key.trim() == "digits" => {
                    digits = line.check(parse_digits(value))?
                }
                _ => return Err(line.error("`[global]` holds only `digits = N`")),
            },
            _ => {
                let (index, range, condition) = declare_one(line, &mut declarations)?;
                ranges.extend(range);
                conditions.extend(condition.map(|text| (index, line.with(text))));
            }
        }
    }
    bounds::settle(ranges, &mut declarations)?;
    for (index, line) in conditions {
        let condition = line.check(in_r(&mut declarations).of_text(line.text))?;
        declarations.add_condition(index, condition, line);
    }
    for line in clauses {
        forbid(line, line.text, &mut declarations)?;
    }
    round_reals(digits, &mut declarations);
    Ok(declarations)
}

pub(super) fn forbid<'a>(
    line: Line<'a>,
    text: &str,
    declarations: &mut Declarations<'a>,
) -> Read<()> {
    let clause = line.check(in_r(declarations).of_text(text))?;
    declarations.forbidden.push((clause, line));
    Ok(())
}

pub(super) fn parse_digits(text: &str) -> Result<u8, String> {
    let number = number(text)?;
    let digits = (0..=MOST_DIGITS).find(|&digits| f64::from(digits) == number);
    digits.ok_or_else(|| format!("expected a whole number of digits from 0 to {MOST_DIGITS}"))
}

pub(super) fn in_r<'d, 'a>(declarations: &'d mut Declarations<'a>) -> Meaning<'d, 'a> {
    Meaning { declarations, language: Language::R }
}

/// Returns its position, its range if it is a number, and the text of its condition.
fn declare_one<'a>(
    line: Line<'a>,
    declarations: &mut Declarations<'a>,
) -> Read<(usize, Option<Range>, Option<&'a str>)> {
    let form =
        || line.error(r#"expected `name "switch" type (values)`, and then `| condition` if any"#);
    let parts = HEAD.captures(line.text).ok_or_else(form)?;
    let rest = parts.get(5).map_or("", |rest| rest.as_str());
    let domain = split_outside_quotes(rest, |c| c == '|').next().unwrap_or_default();
    let condition = rest[domain.len()..].strip_prefix('|').filter(|text| text.trim() != "TRUE");
    let inside = domain[1..].trim_end().strip_suffix(')').ok_or_else(form)?;
    let (kind, log) = (parts[3].to_lowercase(), parts.get(4).is_some());
    // A range is known only when those that its bounds name are.
    let domain = match (kind.as_str(), log) {
        ("c", false) => Domain::Categorical(line.check(values(inside))?),
        ("o", false) => Domain::Ordinal(line.check(values(inside))?),
        ("i", _) => Domain::Integer { low: 1, high: 1, log },
        ("r", _) => Domain::Real { low: 1.0, high: 1.0, log },
        _ => return Err(line.error("the type must be c, o, i, r, i,log or r,log")),
    };
    if let Some(earlier) = declarations.position(&parts[1]) {
        let number = declarations.entries[earlier].line.number;
        return Err(line.error(format!("`{}` is declared on line {number} too", &parts[1])));
    }
    let (is_range, writing) = (kind == "i" || kind == "r", line.check(glued(&parts[2], &domain))?);
    let index = declarations.declare(Parameter::new(&parts[1], domain), writing, line)?;
    let range = is_range.then(|| line.check(Range::parse(index, inside))).transpose()?;
    Ok((index, range, condition))
}

fn values(list: &str) -> Result<Vec<String>, String> {
    let value = |text: &str| match text.strip_prefix('"').map(|rest| rest.strip_suffix('"')) {
        Some(Some(inside)) => Ok(inside.into()),
        Some(None) => Err(format!("expected a comma after the quotes in `{text:.60}`")),
        None if text.is_empty() => {
            Err(r#"one of its values is missing; write "" for an empty one"#.into())
        }
        None => Ok(text.into()),
    };
    split_outside_quotes(list, |c| c == ',').map(str::trim).map(value).collect()
}

/// A real gets more digits if its bounds need them, where irace 4 would refuse the file.
fn round_reals(digits: u8, declarations: &mut Declarations) {
    let mut finer = Vec::new();
    for entry in &mut declarations.entries {
        let Domain::Real { low, high, .. } = entry.parameter.domain else { continue };
        let places =
            |bound: f64| bound.to_string().split_once('.').map_or(0, |(_, places)| places.len());
        let (own, most) = (&mut entry.restriction, usize::from(MOST_DIGITS));
        let fixed = [(low, &own.at_least), (high, &own.at_most)]
            .map(|(bound, follows)| follows.is_none().then(|| places(bound)));
        let needed = fixed.into_iter().flatten().fold(digits.into(), usize::max);
        own.digits = (needed <= most).then_some(needed as u8);
        if needed > digits.into() {
            finer.push(entry.parameter.name.clone());
        }
    }
    let opening = format!("more than {digits} digits are kept where the bounds need them:");
    declarations.notices.extend(listing(&opening, &finer));
}
