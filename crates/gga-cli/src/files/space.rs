//! What `gga space` prints.

use gga::report::words::visible;
use gga::space::{Domain, Space};

/// A longer cell pushes its own row out of line, but not the others.
const WIDEST_COLUMN: usize = 40;
const CHOICES_SHOWN: usize = 8;

pub fn counts(space: &Space) -> String {
    let [parameters, conditional, forbidden, active] = count(space);
    let counts = serde_json::json!({
        "parameters": parameters,
        "conditional": conditional,
        "forbidden": forbidden,
        "active_in_default": active,
    });
    format!("{counts:#}\n")
}

pub fn table(space: &Space) -> String {
    let heading = ["parameter", "values", "default", "active"].map(String::from);
    let rows: Vec<_> = [heading]
        .into_iter()
        .chain((0..space.parameters().len()).map(|index| row(space, index)))
        .collect();
    let width = |column: usize| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST_COLUMN)
    };
    let [a, b, c] = [0, 1, 2].map(width);
    let lines = rows.iter().map(|[name, values, default, active]| {
        format!("{name:a$}  {values:b$}  {default:c$}  {active}\n")
    });
    let clauses =
        space.definition().forbidden.iter().map(|clause| format!("forbidden: {clause}\n"));
    let [parameters, conditional, forbidden, active] = count(space);
    visible(&format!(
        "{}\nparameters: {parameters} ({conditional} conditional, {active} active in the default); forbidden clauses: {forbidden}\n",
        lines.chain(clauses).collect::<String>()
    ))
}

fn count(space: &Space) -> [usize; 4] {
    let parameters = space.parameters().len();
    [
        parameters,
        (0..parameters).filter(|&index| space.has_condition(index)).count(),
        space.definition().forbidden.len(),
        space.values(space.default_configuration()).count(),
    ]
}

fn row(space: &Space, index: usize) -> [String; 4] {
    let parameter = &space.parameters()[index];
    let default =
        parameter.default.map_or("-".into(), |gene| parameter.domain.value(gene).to_string());
    let active = match &parameter.condition {
        Some(condition) => format!("when {condition}"),
        None if space.has_condition(index) => "on its branch of the tree".into(),
        None if space.is_conditional(index) => "with those that bound it".into(),
        None => "always".into(),
    };
    let mut values = values(&parameter.domain);
    if let Some(restriction) = space.restriction(index) {
        values.extend(restriction.digits.map(|digits| format!(", {digits} digits")));
        values.extend(restriction.at_least.as_ref().map(|bound| format!(", at least {bound}")));
        values.extend(restriction.at_most.as_ref().map(|bound| format!(", at most {bound}")));
    }
    [parameter.name.clone(), values, default, active]
}

fn values(domain: &Domain) -> String {
    let scale = |log: bool| if log { ", log" } else { "" };
    let listed = |values: &[String], separator| match values.get(..CHOICES_SHOWN) {
        Some(first) if values.len() > CHOICES_SHOWN => {
            format!("{}{separator}... ({} in all)", first.join(separator), values.len())
        }
        _ => values.join(separator),
    };
    match domain {
        Domain::Real { low, high, log } => format!("real {low} to {high}{}", scale(*log)),
        Domain::Integer { low, high, log } => format!("integer {low} to {high}{}", scale(*log)),
        Domain::Categorical(values) => listed(values, ", "),
        Domain::Ordinal(values) => listed(values, " < "),
        Domain::Switch => "false, true".into(),
    }
}
