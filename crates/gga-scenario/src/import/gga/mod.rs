//! The files of the GGA family: three kinds of XML tree, and PyDGGA's settings.

mod element;
mod optano;
mod pydgga;
mod tree;

use gga_process::Reading;
use gga_space::{Branch, Tree};

use crate::conventions::USUAL_EXIT_CODES;
use crate::text::Source;
use crate::{Parameters, Read};
pub(crate) use pydgga::{is_telltale_key, read_parameters, read_scenario};

pub(crate) fn read_tree(source: &Source) -> Read<Parameters> {
    let document = element::Document::parse(source)?;
    let root = document.root();
    match root.name().as_str() {
        "algtune" | "algconf" => tree::read(root, source),
        "node" => optano::read(root, source),
        other => Err(root
            .line()
            .error(format!("expected <algtune>, <algconf> or <node>, not <{other}>"))),
    }
}

/// DGGA times a run itself, and takes a line that is just a number for its quality.
pub(super) fn dgga_reading(for_value: bool) -> Reading {
    Reading {
        exit_codes: USUAL_EXIT_CODES.into(),
        failed: Some("^(Result for.*(?:CRASHED|TIMEOUT).*)".into()),
        value: for_value.then(|| r"^\s*([-+]?[0-9.][-+0-9.eE]*)\s*$".into()),
        ..Reading::default()
    }
}

/// Independent subtrees as one, unless there are none.
fn together(mut trees: Vec<Tree>) -> Option<Tree> {
    if trees.len() > 1 { Some(Tree::And(trees)) } else { trees.pop() }
}

/// A parameter above its subtrees. Those for the same values share a branch.
fn above(name: &str, below: Vec<(Option<Vec<String>>, Tree)>) -> Tree {
    let (mut groups, mut positions) = (Vec::new(), std::collections::HashMap::new());
    for (values, tree) in below {
        let position = *positions.entry(values.clone()).or_insert_with(|| {
            groups.push((values, Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(tree);
    }
    let branch = |(values, trees)| Some(Branch { values, tree: together(trees)? });
    Tree::Parameter(name.into(), groups.into_iter().filter_map(branch).collect())
}
