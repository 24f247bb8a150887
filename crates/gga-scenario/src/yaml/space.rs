//! The keys `parameters`, `forbidden`, `tree` and `start`.

use std::path::Path;

use gga_space::{Configuration, Definition, Domain, Expr, Parameter, Place, Restriction, Space};

use super::field::{Field, Record};
use super::{command, tree, wrapper};
use crate::{Parameters, Read};

const KINDS: [&str; 5] = ["real", "integer", "categorical", "ordinal", "switch"];
const OTHER_KEYS: [&str; 9] =
    ["log", "digits", "at_least", "at_most", "default", "when", "flag", "line", "written"];
const MOST_DIGITS: u8 = 15;

/// `base` is the folder in which a parameter file is looked for, if one may be named.
pub(super) fn read(top: &Record, base: Option<&Path>) -> Read<Parameters> {
    let listed = top.required("parameters", "{NAME: {real: [0, 1], default: 0.5}}")?;
    let mut parameters = match base.filter(|_| !listed.is_map() && !listed.is_list()) {
        Some(base) => from_file(top, listed, base)?,
        None => declared(top, listed)?,
    };
    let starts = top.read("start", |field| read_starts(field, &parameters.space))?;
    parameters.starts.extend(starts.unwrap_or_default());
    Ok(parameters)
}

fn declared(top: &Record, listed: &Field) -> Read<Parameters> {
    let keys = [&KINDS[..], &OTHER_KEYS].concat();
    let (mut definition, mut restrictions, mut flags) = (Definition::default(), vec![], vec![]);
    for (name, field) in listed.entries()? {
        if !field.is_map() {
            return Err(field.error("write it like {real: [0, 1]} or {categorical: [a, b]}"));
        }
        let entry = field.record(&keys)?;
        let parameter = read_parameter(name, &entry)?;
        flags.push(command::read_writing(&entry, parameter.domain.choices().map(|all| all.len()))?);
        definition.parameters.push(parameter);
        let restriction = Restriction {
            digits: entry.read("digits", |field| wrapper::read_digits(field, MOST_DIGITS))?,
            at_least: entry.read("at_least", |field| field.parse(str::parse))?,
            at_most: entry.read("at_most", |field| field.parse(str::parse))?,
        };
        restrictions.push((name.to_owned(), restriction));
    }
    if flags.is_empty() {
        return Err(listed.error("there is nothing to tune"));
    }
    let space = complete(top, listed, definition, restrictions)?;
    Ok(Parameters { space, starts: Vec::new(), notices: Vec::new(), flags, command: None })
}

fn from_file(top: &Record, name: &Field, base: &Path) -> Read<Parameters> {
    let path = base.join(name.text()?);
    if !path.is_file() {
        return Err(name.error(format!("{} is not a file", path.display())));
    }
    let file = Parameters::in_file(&path)?;
    if top.get("forbidden").or(top.get("tree")).is_none() {
        return Ok(file);
    }
    let restriction = |(index, own): (usize, &Parameter)| {
        Some((own.name.clone(), file.space.restriction(index)?.clone()))
    };
    let restrictions = file.space.parameters().iter().enumerate().filter_map(restriction).collect();
    let space = complete(top, name, file.space.definition().clone(), restrictions)?;
    let allowed = |start: &Configuration| space.with_genes(start.genes());
    Ok(Parameters { starts: file.starts.iter().filter_map(allowed).collect(), space, ..file })
}

/// Adds the scenario's forbidden clauses and tree to a definition, and checks the whole.
fn complete(
    top: &Record,
    listed: &Field,
    mut definition: Definition,
    restrictions: Vec<(String, Restriction)>,
) -> Read<Space> {
    let (earlier, clauses) =
        (definition.forbidden.len(), top.get("forbidden").map(Field::items).unwrap_or_default());
    definition.forbidden.extend(clauses.iter().map(read_expression).collect::<Read<Vec<_>>>()?);
    let names = definition.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    definition.tree = top.read("tree", |field| tree::read(field, &names))?.or(definition.tree);
    Space::restricted(definition, restrictions).map_err(|error| match &error.place {
        Place::Parameter(name) => {
            match listed.open_record().ok().as_ref().and_then(|all| all.get(name)) {
                Some(entry) => entry.error(error.cause),
                None => listed.error(error),
            }
        }
        Place::Forbidden(index) if let Some(own) = index.checked_sub(earlier) => {
            clauses[own].error(error.cause)
        }
        Place::Forbidden(_) => listed.error(error),
        Place::Tree => top.get("tree").unwrap_or(listed).error(error.cause),
    })
}

fn read_parameter(name: &str, entry: &Record) -> Read<Parameter> {
    let (kind, field) = entry.exactly_one(&KINDS)?;
    let log = entry.read("log", Field::truth)?.unwrap_or(false);
    let domain = match kind {
        "real" => {
            read_range(field, Field::number).map(|[low, high]| Domain::Real { low, high, log })?
        }
        "integer" => read_range(field, Field::integer).map(|[low, high]| Domain::Integer {
            low,
            high,
            log,
        })?,
        _ if log => return Err(entry.error("only a real or an integer can have a log scale")),
        "switch" => Domain::Switch,
        _ if !field.is_list() => return Err(field.error("write its values as a list, like [a, b]")),
        "categorical" => Domain::Categorical(field.texts()?),
        _ => Domain::Ordinal(field.texts()?),
    };
    let condition = entry.read("when", read_expression)?;
    let parameter = Parameter { condition, ..Parameter::new(name, domain) };
    match entry.read("default", Field::text)? {
        Some(default) => parameter.with_default(default).map_err(|error| entry.error(error.cause)),
        None => Ok(parameter),
    }
}

fn read_range<'a, T>(field: &Field<'a>, bound: fn(&Field<'a>) -> Read<T>) -> Read<[T; 2]> {
    match field.items().as_slice() {
        [low, high] => Ok([bound(low)?, bound(high)?]),
        _ => Err(field.error("write its range as [lowest, highest], with a point for decimals")),
    }
}

/// Text, or a map such as `{mode: fast, depth: [1, 2]}` in which every entry must hold.
fn read_expression(field: &Field) -> Read<Expr> {
    if !field.is_map() {
        return field.parse(str::parse);
    }
    let test = |(name, values): (&str, Field)| match values
        .texts()?
        .into_iter()
        .map(Expr::Text)
        .collect::<Vec<_>>()
    {
        none if none.is_empty() => Err(values.error("a value is missing")),
        values => Ok(Expr::In(Expr::Name(name.into()).into(), values)),
    };
    field.entries()?.into_iter().map(test).collect::<Read<_>>().map(Expr::all)
}

fn read_starts(field: &Field, space: &Space) -> Read<Vec<Configuration>> {
    let start = |item: &Field| {
        let values = item.entries()?.into_iter().map(|(name, value)| Ok((name, value.text()?)));
        item.check(space.configure(values.collect::<Read<Vec<_>>>()?))
    };
    field.items().iter().map(start).collect()
}
