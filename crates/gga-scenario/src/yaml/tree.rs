//! The key `tree`, read and written.

use std::collections::{HashMap, HashSet};

use gga_space::{Branch, Expr, Tree};

use super::field::Field;
use super::writer::{list, scalar};
use crate::Read;

/// YAML needs a `?` before a longer key.
const LONGEST_PLAIN_KEY: usize = 1000;

/// A name is a leaf, a list is an And-node, and `name: below` hangs a subtree under a parameter.
/// With `name = a, b: below`, the subtree is active for those values only.
pub(super) fn read(field: &Field, names: &HashSet<&str>) -> Read<Tree> {
    if field.is_list() {
        return field
            .items()
            .iter()
            .map(|item| read(item, names))
            .collect::<Read<_>>()
            .map(Tree::And);
    } else if !field.is_map() {
        return field.text().map(Tree::leaf);
    }
    let (mut nodes, mut positions) = (Vec::new(), HashMap::new());
    for (key, below) in field.entries()? {
        let (name, values) = if names.contains(key) { (key.into(), None) } else { split_key(key) };
        let position = *positions.entry(name.clone()).or_insert_with(|| {
            nodes.push((name, Vec::new()));
            nodes.len() - 1
        });
        nodes[position].1.push(Branch { values, tree: read(&below, names)? });
    }
    let mut trees: Vec<_> = nodes.into_iter().map(|(name, b)| Tree::Parameter(name, b)).collect();
    Ok(if trees.len() == 1 { trees.remove(0) } else { Tree::And(trees) })
}

/// `name = a, b`; or `name in ["a", "b"]`, in which any text can be said.
fn split_key(key: &str) -> (String, Option<Vec<String>>) {
    let text = |value| {
        if let Expr::Text(text) | Expr::Name(text) = value { text } else { value.to_string() }
    };
    if let Ok(Expr::In(left, values)) = key.parse()
        && let Expr::Name(name) = *left
    {
        return (name, Some(values.into_iter().map(text).collect()));
    }
    let Some((name, list)) = key.split_once('=') else { return (key.into(), None) };
    let values = list.trim_start_matches('=').split(',').map(|value| value.trim().into());
    (name.trim().into(), Some(values.collect()))
}

/// What follows a key whose entries are indented by this much.
pub(super) fn write(tree: &Tree, indent: usize) -> String {
    let margin = format!("\n{}", " ".repeat(indent));
    let leaf = |tree: &Tree| match tree {
        Tree::Parameter(name, branches) if branches.is_empty() => Some(name.clone()),
        _ => None,
    };
    match tree {
        _ if let Some(name) = leaf(tree) => format!(" {}", scalar(&name)),
        Tree::And(parts)
            if let Some(names) = parts.iter().map(leaf).collect::<Option<Vec<_>>>() =>
        {
            format!(" {}", list(names))
        }
        Tree::And(parts) => parts
            .iter()
            .map(|part| format!("{margin}- {}", write(part, indent + 2).trim_start()))
            .collect(),
        Tree::Parameter(name, branches) => {
            let entry = |branch: &Branch| {
                let (key, below) =
                    (scalar(&key(name, branch.values.as_ref())), write(&branch.tree, indent + 2));
                if key.len() > LONGEST_PLAIN_KEY {
                    format!("{margin}? {key}{margin}:{below}")
                } else {
                    format!("{margin}{key}:{below}")
                }
            };
            branches.iter().map(entry).collect()
        }
    }
}

fn key(name: &str, values: Option<&Vec<String>>) -> String {
    let Some(values) = values else { return name.into() };
    let short = format!("{name} = {}", values.join(", "));
    if split_key(&short) == (name.into(), Some(values.clone())) {
        return short;
    }
    Expr::In(Expr::Name(name.into()).into(), values.iter().cloned().map(Expr::Text).collect())
        .to_string()
}
