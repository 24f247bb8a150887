//! ConfigSpace's JSON and YAML. JSON is read as the YAML that it also is, so errors have lines.

use gga_space::{Comparison, Definition, Domain, Expr, Parameter, Place, Space};

use super::declarations::{Declarations, range, spelling};
use crate::parameters::{Writing, listing};
use crate::text::Source;
use crate::yaml::{Document, Field, Record};
use crate::{Parameters, Read};

const COMPARISONS: [&str; 6] = ["EQ", "NEQ", "LT", "LE", "GT", "GE"];

pub(crate) fn read(source: &Source) -> Read<Parameters> {
    let document = Document::parse(source)?;
    let top = Field::root(&document).open_record()?;
    let list = |key| present(&top, key).map(Field::items).unwrap_or_default();
    let (declared, clauses) = (list("hyperparameters"), list("forbiddens"));
    let (mut names, mut weighted) = (Declarations::default(), Vec::new());
    for field in &declared {
        let entry = field.open_record()?;
        let parameter = parameter(&entry)?;
        if names.position(&parameter.name).is_some() {
            return Err(field.error(format!("`{}` is declared twice", parameter.name)));
        } else if ["weights", "probabilities", "mu", "alpha", "q"]
            .iter()
            .any(|key| present(&entry, key).is_some())
        {
            weighted.push(parameter.name.clone());
        }
        names.declare(parameter, Writing::Usual, source.line(1))?;
    }
    for field in list("conditions") {
        let child = need(&field.open_record()?, "child")?.parse(|name| names.find(name))?;
        let condition = test(&field, &mut names)?;
        names.entries[child].conditions.push(condition);
    }
    let forbidden = clauses.iter().map(|field| test(field, &mut names)).collect::<Read<_>>()?;
    if declared.is_empty() {
        return Err(source.error("it has no `hyperparameters`"));
    }

    let with_condition = |entry: &super::declarations::Entry| Parameter {
        condition: (!entry.conditions.is_empty()).then(|| Expr::all(entry.conditions.clone())),
        ..entry.parameter.clone()
    };
    let parameters = names.entries.iter().map(with_condition).collect();
    let space =
        Space::new(Definition { parameters, forbidden, tree: None }).map_err(
            |error| match &error.place {
                Place::Parameter(name) if let Some(index) = names.position(name) => {
                    declared[index].error(error)
                }
                Place::Forbidden(index) => clauses[*index].error(error.cause),
                _ => source.error(error),
            },
        )?;
    let priors = listing(
        "priors and steps are passed over, and the whole range is searched, for",
        &weighted,
    );
    let notices = priors.into_iter().chain(names.unmatched_notice()).collect();
    Ok(Parameters {
        flags: vec![Writing::Usual; declared.len()],
        space,
        starts: Vec::new(),
        notices,
        command: None,
    })
}

fn parameter(entry: &Record) -> Read<Parameter> {
    let kind = need(entry, "type")?;
    let domain = match kind.text()? {
        "categorical" => Domain::Categorical(values(need(entry, "choices")?)?),
        "ordinal" => Domain::Ordinal(values(need(entry, "sequence")?)?),
        "constant" | "unparametrized" => Domain::Categorical(vec![value(need(entry, "value")?)?]),
        other => match other.split_once('_') {
            Some(("uniform" | "normal" | "beta", number @ ("int" | "float"))) => {
                let bound = |key| match present(entry, key) {
                    Some(field) => field.number(),
                    None => Err(entry.error("a number needs its bounds, `lower` and `upper`")),
                };
                let log = present(entry, "log").map(Field::truth).transpose()?.unwrap_or(false);
                kind.check(range(number == "int", [bound("lower")?, bound("upper")?], log))?
            }
            _ => return Err(kind.error(format!("`{other}` is not a type of ConfigSpace"))),
        },
    };
    let stated = entry.get("default_value").or(entry.get("default"));
    let has_none = domain.choices().is_some_and(|choices| choices.contains(&"None"));
    let default = match stated.filter(|field| !field.is_null() || has_none) {
        Some(field) => value(field)?,
        // ConfigSpace's own: the middle of a range, and the first of any choices.
        None if let Some(choices) = domain.choices() => {
            choices.first().copied().unwrap_or_default().into()
        }
        None => return Ok(Parameter::new(need(entry, "name")?.text()?, domain)),
    };
    let default = match (&domain, default.parse::<f64>()) {
        // ConfigSpace rounds a default, which can take it just outside its range.
        (&Domain::Real { low, high, .. }, Ok(number))
            if (number.max(low).min(high) - number).abs() < 1e-10 =>
        {
            number.max(low).min(high).to_string()
        }
        _ => spelling(&domain, &default).to_owned(),
    };
    let parameter = Parameter::new(need(entry, "name")?.text()?, domain).with_default(&default);
    parameter.map_err(|error| entry.error(error))
}

/// A condition or a forbidden clause. They differ only in their keys.
fn test(field: &Field, names: &mut Declarations) -> Read<Expr> {
    let entry = field.open_record()?;
    let either = |one, other| entry.get(one).map_or_else(|| need(&entry, other), Ok);
    let comparison = |word: &str| {
        let position = COMPARISONS.iter().position(|own| *own == word.replace("EQUALS", "EQ"));
        position
            .map(|index| Comparison::ALL[index])
            .ok_or_else(|| field.error(format!("`{word}` is not a test of ConfigSpace")))
    };
    let kind = need(&entry, "type")?.text()?;
    if kind == "AND" || kind == "OR" {
        let parts = either("conditions", "clauses")?.items();
        let parts = parts.iter().map(|part| test(part, names)).collect::<Read<_>>()?;
        return Ok(if kind == "AND" { Expr::all(parts) } else { Expr::any(parts) });
    } else if let Some(rest) = kind.strip_prefix("RELATION") {
        let word = rest.strip_prefix('_').map_or_else(|| need(&entry, "lambda")?.text(), Ok)?;
        let how = comparison(&word.replace("LESS", "LT").replace("GREATER", "GT"))?;
        let side = |key| Ok(Expr::Name(need(&entry, key)?.text()?.into()).into());
        return Ok(Expr::Compare(side("left")?, how, side("right")?));
    }
    let name = either("parent", "name")?.text()?;
    let (how, values) = match kind {
        "IN" => (Comparison::Equal, values(need(&entry, "values")?)?),
        _ => {
            (comparison(kind.trim_start_matches("CLAUSE_"))?, vec![value(need(&entry, "value")?)?])
        }
    };
    let values: Vec<&str> = values.iter().map(String::as_str).collect();
    field.check(match values[..] {
        [value] => names.compares(name, how, value),
        _ => names.has_value(name, &values),
    })
}

/// A value as Python prints it, which is how SMAC3 passes it.
fn value(field: &Field) -> Read<String> {
    Ok(match field.boolean() {
        Some(truth) => if truth { "True" } else { "False" }.into(),
        None if field.is_null() => "None".into(),
        None => field.text()?.into(),
    })
}

fn values(field: &Field) -> Read<Vec<String>> {
    field.items().iter().map(value).collect()
}

fn need<'r, 'a>(entry: &'r Record<'a>, key: &str) -> Read<&'r Field<'a>> {
    entry.get(key).ok_or_else(|| entry.error(format!("`{key}` is missing")))
}

fn present<'r, 'a>(entry: &'r Record<'a>, key: &str) -> Option<&'r Field<'a>> {
    entry.get(key).filter(|field| !field.is_null())
}
