//! The tree of the OPTANO Algorithm Tuner.

use gga_space::{Domain, Parameter, Tree};

use super::element::Element;
use super::{above, together};
use crate::import::declarations::{Declarations, range, spelling, words_of};
use crate::parameters::Writing;
use crate::text::{Source, number, truth};
use crate::{Parameters, Read};

pub(super) fn read(root: Element, source: &Source) -> Read<Parameters> {
    let mut declarations = Declarations::default();
    declarations.tree = node(root, &mut declarations)?;
    declarations.finish(source)
}

fn node<'a>(own: Element<'a>, declarations: &mut Declarations<'a>) -> Read<Option<Tree>> {
    let kind = own.need("type")?;
    if kind == "and" {
        let trees = own
            .children(&["node"])?
            .into_iter()
            .filter_map(|child| node(child, declarations).transpose());
        return trees.collect::<Read<_>>().map(together);
    } else if kind != "value" && kind != "or" {
        return Err(own
            .line()
            .error(format!("the type must be `and`, `value` or `or`, not `{kind}`")));
    }
    let name = own.need("id")?;
    let parts = own.children(&["domain", if kind == "or" { "choice" } else { "node" }])?;
    let (domains, children): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|part| part.name() == "domain");
    let [domain] = domains[..] else { return Err(own.line().error("it needs one <domain>")) };
    let parameter = domain.line().check(parameter(name, domain))?;
    let domain = parameter.domain.clone();
    declarations.declare(parameter, Writing::Usual, own.line())?;
    let mut below = Vec::new();
    for child in children {
        let (values, subtree) = if kind == "or" { choice(child, &domain)? } else { (None, child) };
        below.extend(node(subtree, declarations)?.map(|tree| (values, tree)));
    }
    Ok(Some(above(name, below)))
}

/// The value that a choice is for, and its node.
fn choice<'a>(choice: Element<'a>, domain: &Domain) -> Read<(Option<Vec<String>>, Element<'a>)> {
    match choice.children(&["string", "int", "double", "boolean", "child"])?[..] {
        [value, child] | [child, value] if child.name() == "child" && value.name() != "child" => {
            Ok((Some(vec![spelling(domain, value.text().trim()).into()]), child))
        }
        _ => Err(choice.line().error("it needs one value and one <child>")),
    }
}

fn parameter(name: &str, element: Element) -> Result<Parameter, String> {
    let need = |key| element.get(key).ok_or_else(|| format!("the domain needs `{key}`"));
    let domain = match need("type")? {
        "categorical" => {
            let listed =
                ["ints", "doubles", "booleans"].into_iter().find_map(|key| element.get(key));
            Domain::categorical(listed.map_or_else(|| need("strings"), Ok)?.split_whitespace())
        }
        kind @ ("discrete" | "continuous") => {
            let log = element.get("log").map(truth).transpose()?.unwrap_or(false);
            range(kind == "discrete", [number(need("start")?)?, number(need("end")?)?], log)?
        }
        other => return Err(format!("`{other}` is not a type of domain")),
    };
    let Some(default) = element.get("defaultIndexOrValue").map(str::trim) else {
        return Ok(Parameter::new(name, domain));
    };
    let default = match words_of(&domain) {
        Some(values) => default
            .parse()
            .ok()
            .and_then(|index: usize| values.get(index))
            .ok_or("the default is not the index of a value")?
            .clone(),
        None => default.into(),
    };
    Parameter::new(name, domain).with_default(&default).map_err(|error| error.to_string())
}
