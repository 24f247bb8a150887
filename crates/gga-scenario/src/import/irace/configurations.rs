//! irace's table of starting configurations. Its first row serves as the default.

use gga_space::{Configuration, Space};

use crate::Read;
use crate::import::declarations::{Declarations, spelling};
use crate::text::{Line, Source, cells};

/// The parameters that a row gives a value, and those values.
pub(super) type Row<'a> = (Line<'a>, Vec<(&'a str, &'a str)>);

pub(super) fn rows(source: &Source) -> Read<Vec<Row<'_>>> {
    let mut lines = source.statements();
    let Some(header) = lines.next() else { return Ok(Vec::new()) };
    let names = cells(header.text);
    if let Some(pair) = sorted(&names).windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(header.error(format!("`{}` heads two columns", pair[0])));
    }
    let mut rows = Vec::new();
    for line in lines {
        let cells = cells(line.text);
        // One more cell is the row's label.
        let Some(labels @ 0..=1) = cells.len().checked_sub(names.len()) else {
            return Err(line.error(format!(
                "it has {} values for {} columns",
                cells.len(),
                names.len()
            )));
        };
        let pairs = names.iter().copied().zip(cells.into_iter().skip(labels));
        let is_value = |(name, value): &(&str, &str)| {
            !name.starts_with('.') && !["NA", "<NA>"].contains(value)
        };
        rows.push((line, pairs.filter(is_value).collect()));
    }
    Ok(rows)
}

fn sorted<'a>(names: &[&'a str]) -> Vec<&'a str> {
    let mut names = names.to_vec();
    names.sort_unstable();
    names
}

pub(super) fn set_defaults((line, values): &Row, declarations: &mut Declarations) -> Read<()> {
    for (name, value) in values {
        let index = line.check(declarations.find(name))?;
        let parameter = &mut declarations.entries[index].parameter;
        parameter.default =
            Some(line.check(parameter.gene_of(spelling(&parameter.domain, value)))?);
    }
    Ok(())
}

pub(super) fn configuration((line, values): &Row, space: &Space) -> Read<Configuration> {
    let domain = |name| Some(&space.parameters()[space.position(name)?].domain);
    let spelt = values
        .iter()
        .map(|&(name, value)| (name, domain(name).map_or(value, |own| spelling(own, value))));
    let configuration = line.check(space.configure(spelt))?;
    let given: std::collections::HashSet<_> = values.iter().map(|(name, _)| *name).collect();
    let mut active = space.values(&configuration).map(|(parameter, _)| parameter);
    if let Some(missing) =
        active.find(|p| p.domain.count() != Some(1) && !given.contains(p.name.as_str()))
    {
        return Err(line.error(format!("`{}` is active here, but has no value", missing.name)));
    }
    drop(active);
    Ok(configuration)
}
