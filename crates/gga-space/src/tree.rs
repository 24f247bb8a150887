//! The parameter tree, which tells crossover what to inherit together.

use std::sync::Arc;

use crate::formula::{Formula, Resolver};
use crate::{Comparison, Expr, Parameter, Place, SpaceError};

/// Every node carries the branches above it, and is compared with its parameter's other nodes.
const MOST_BRANCHES_ABOVE: usize = 50;
const MOST_NODES_OF_ONE: usize = 1000;

/// A parameter tree as its user writes it.
#[derive(Debug, Clone, PartialEq)]
pub enum Tree {
    /// Parts that can be tuned independently.
    And(Vec<Tree>),
    /// A parameter, and the parts that tend to be inherited with it.
    Parameter(String, Vec<Branch>),
}

/// A subtree under a parameter.
#[derive(Debug, Clone, PartialEq)]
pub struct Branch {
    /// The subtree is active only for these values of the parameter; `None` stands for all.
    pub values: Option<Vec<String>>,
    /// The subtree.
    pub tree: Tree,
}

impl Tree {
    /// A parameter with nothing under it.
    pub fn leaf(name: impl Into<String>) -> Self {
        Tree::Parameter(name.into(), Vec::new())
    }

    /// A parameter with one subtree that does not depend on its value.
    pub fn above(name: impl Into<String>, tree: Tree) -> Self {
        Tree::Parameter(name.into(), vec![Branch { values: None, tree }])
    }
}

/// A node of a space's tree. Parents come before their children.
#[derive(Debug, Clone)]
pub struct Node {
    /// The position of its parameter in the space; `None` for an And-node.
    pub parameter: Option<usize>,
    /// The position of its parent; `None` for the root.
    pub parent: Option<usize>,
    /// The branches on the way from the root.
    path: Vec<Turn>,
}

/// A branch taken: a parameter, and its genes that lead this way, in order.
type Turn = (usize, Arc<[f64]>);

/// A subtree that is still to be laid out, with its parent node and the path to it.
type Subtree<'t> = (&'t Tree, usize, Vec<Turn>);

impl Node {
    /// Holds while every branch above the node is taken; `None` if there is no such branch.
    pub(crate) fn guard(&self) -> Option<Formula> {
        let taken = |(parameter, leads): &Turn| Formula::Among(*parameter, leads.clone());
        (!self.path.is_empty()).then(|| Formula::And(self.path.iter().map(taken).collect()))
    }

    /// The same as a user would write it.
    pub(crate) fn condition(&self, parameters: &[Parameter]) -> Expr {
        let taken = |(parameter, leads): &Turn| {
            let Parameter { name, domain, .. } = &parameters[*parameter];
            let equals = |&gene: &f64| {
                let value = Expr::Text(domain.value(gene).to_string());
                Expr::Compare(Expr::Name(name.clone()).into(), Comparison::Equal, value.into())
            };
            Expr::any(leads.iter().map(equals).collect())
        };
        Expr::all(self.path.iter().map(taken).collect())
    }

    fn excludes(&self, other: &Node) -> bool {
        self.path.iter().any(|(parameter, mine)| {
            let apart = |theirs: &[f64]| {
                mine.iter().all(|gene| theirs.binary_search_by(|g| g.total_cmp(gene)).is_err())
            };
            other.path.iter().any(|(same, theirs)| same == parameter && apart(theirs))
        })
    }
}

/// The nodes of a tree, and which of them each parameter labels.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub nodes: Vec<Node>,
    pub nodes_of: Vec<Vec<usize>>,
}

impl Layout {
    /// The user's tree, if any, under a root And-node.
    pub(crate) fn new(tree: Option<&Tree>, names: &Resolver) -> Result<Self, SpaceError> {
        let root = Node { parameter: None, parent: None, path: Vec::new() };
        let mut layout = Self { nodes: vec![root], nodes_of: vec![vec![]; names.parameters.len()] };
        let mut pending: Vec<_> = tree.map(|tree| (tree, 0, Vec::new())).into_iter().collect();
        while let Some((tree, parent, path)) = pending.pop() {
            let children =
                layout.add(tree, parent, path, names).map_err(|c| Place::Tree.error(c))?;
            pending.extend(children.into_iter().rev());
        }
        Ok(layout)
    }

    /// Hangs a parameter that the user's tree leaves out under the one that it depends on.
    pub(crate) fn adopt(&mut self, parameter: usize, depends_on: Option<usize>) {
        if self.nodes_of[parameter].is_empty() {
            let parent = depends_on.map_or(0, |other| self.nodes_of[other][0]);
            self.push(Node { parameter: Some(parameter), parent: Some(parent), path: Vec::new() });
        }
    }

    fn push(&mut self, node: Node) -> usize {
        if let Some(parameter) = node.parameter {
            self.nodes_of[parameter].push(self.nodes.len());
        }
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Adds the top node of a subtree and returns its children.
    fn add<'t>(
        &mut self,
        tree: &'t Tree,
        parent: usize,
        path: Vec<Turn>,
        names: &Resolver,
    ) -> Result<Vec<Subtree<'t>>, String> {
        let mut node = Node { parameter: None, parent: Some(parent), path: path.clone() };
        let (name, branches) = match tree {
            Tree::And(parts) => {
                let own = self.push(node);
                return Ok(parts.iter().map(|part| (part, own, path.clone())).collect());
            }
            Tree::Parameter(name, branches) => (name, branches),
        };
        let parameter = names.find(name)?;
        if path.len() > MOST_BRANCHES_ABOVE {
            return Err(format!("`{name}` is below more than {MOST_BRANCHES_ABOVE} branches"));
        } else if self.nodes_of[parameter].len() >= MOST_NODES_OF_ONE {
            return Err(format!("`{name}` stands at more than {MOST_NODES_OF_ONE} nodes"));
        } else if !self.nodes_of[parameter].iter().all(|&twin| node.excludes(&self.nodes[twin])) {
            return Err(format!(
                "`{name}` stands at two nodes that can be active together; \
                 put them on different branches of one choice"
            ));
        }
        node.parameter = Some(parameter);
        let own = self.push(node);
        let child = |branch: &'t Branch| {
            let turn = branch.values.as_ref().map(|values| turn(parameter, values, names));
            Ok((&branch.tree, own, path.iter().cloned().chain(turn.transpose()?).collect()))
        };
        branches.iter().map(child).collect()
    }
}

fn turn(index: usize, values: &[String], names: &Resolver) -> Result<Turn, String> {
    if !names.is_choice(index) {
        let name = &names.parameters[index].name;
        return Err(format!("`{name}` is a number, so it cannot branch by value"));
    }
    let mut leads =
        values.iter().map(|value| names.gene_of(index, value)).collect::<Result<Vec<_>, _>>()?;
    leads.sort_by(f64::total_cmp);
    Ok((index, leads.into()))
}
