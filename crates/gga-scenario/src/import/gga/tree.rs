//! The trees of GGA and DGGA (`<algtune>`) and of PyDGGA (`<algconf>`).

use std::collections::HashSet;

use gga_process::{Flag, literally};
use gga_space::{Configuration, Domain, Expr, Parameter, Space, Tree};

use super::element::Element;
use super::{above, together};
use crate::import::declarations::{
    Declarations, glued, range, spelling, without_repeats, words_of,
};
use crate::import::meaning::{Language, Meaning};
use crate::parameters::{Writing, listing};
use crate::text::{Source, number, truth};
use crate::{Parameters, Read};

/// The most values of an integer that branches.
const MOST_BRANCHES: i64 = 10_000;
const VARIABLES: [&str; 7] = ["instance", "seed", "cutoff", "extra0", "extra1", "extra2", "extra3"];

struct Reader<'a> {
    declarations: Declarations<'a>,
    /// The nodes that DGGA's command names. PyDGGA has no command, and passes all.
    passed: Option<HashSet<&'a str>>,
    /// Nodes that only hold others together.
    groups: HashSet<&'a str>,
    /// Values of seed genomes that cannot be used.
    misfits: Vec<String>,
}

pub(super) fn read(root: Element, source: &Source) -> Read<Parameters> {
    let parts = root.children(&["cmd", "node", "seedgenome", "forbidden", "constraints"])?;
    let named = |name: &'static str| parts.iter().copied().filter(move |part| part.name() == name);
    let command = named("cmd").next().map(|cmd| (cmd, cmd.text()));
    let variables = command
        .as_ref()
        .map(|(_, text)| text.split_whitespace().filter_map(|word| word.strip_prefix('$')));
    let (declarations, groups, misfits) = Default::default();
    let mut reader =
        Reader { declarations, passed: variables.map(Iterator::collect), groups, misfits };

    let trees =
        named("node").filter_map(|node| reader.node(node).transpose()).collect::<Read<_>>()?;
    reader.declarations.tree = together(trees);
    for list in named("forbidden") {
        list.children(&["forbid"])?.into_iter().try_for_each(|clause| reader.forbid(clause))?;
    }
    for list in named("constraints") {
        for rule in list.children(&["cstr"])? {
            let mut meaning =
                Meaning { declarations: &mut reader.declarations, language: Language::Arithmetic };
            let holds = rule.line().check(meaning.of_text(&rule.text()))?;
            reader.declarations.forbidden.push((Expr::Not(holds.into()), rule.line()));
        }
    }
    let genomes = named("seedgenome")
        .map(|genome| Ok((genome, reader.genes(genome)?)))
        .collect::<Read<Vec<_>>>()?;
    for &(index, gene) in genomes.first().into_iter().flat_map(|(_, genes)| genes) {
        reader.declarations.entries[index].parameter.default = Some(gene);
    }
    let command =
        command.as_ref().map(|(cmd, text)| cmd.line().check(reader.command(text))).transpose()?;
    let misfits =
        listing("these values of seed genomes fit no node, and are passed over:", &reader.misfits);
    reader.declarations.notices.extend(misfits);
    let parameters = reader.declarations.finish(source)?;
    let starts =
        genomes.iter().skip(1).map(|(genome, genes)| start(*genome, genes, &parameters.space));
    Ok(Parameters { starts: starts.collect::<Read<_>>()?, command, ..parameters })
}

impl<'a> Reader<'a> {
    fn node(&mut self, node: Element<'a>) -> Read<Option<Tree>> {
        let (name, line, children) = (node.need("name")?, node.line(), node.children(&["node"])?);
        let is_or = match node.get("type").unwrap_or("and").trim().to_lowercase().as_str() {
            "or" => true,
            "and" => false,
            other => {
                return Err(line.error(format!("the type must be `and` or `or`, not `{other}`")));
            }
        };
        let mut domain = line.check(domain(node))?;
        let is_ignored = line.check(node.get("ignore").map(truth).transpose())? == Some(true);
        let is_named = self.passed.as_ref().map(|passed| passed.contains(name));
        let is_passed = !is_ignored && is_named != Some(false);
        let is_single = words_of(&domain).is_none() && domain.bounds().0 == domain.bounds().1;
        if is_single && (!is_passed || (is_named.is_none() && domain.bounds().0 == 0.0)) {
            self.groups.insert(name);
            let trees = children.into_iter().filter_map(|child| self.node(child).transpose());
            return trees.collect::<Read<_>>().map(together);
        } else if self.declarations.position(name).is_some() {
            return Err(line.error(format!("there is another node `{name}`")));
        }
        let branches = is_or && !children.is_empty();
        if branches
            && let Domain::Integer { low, high, .. } = domain
            && high.saturating_sub(low) < MOST_BRANCHES
        {
            domain = Domain::Ordinal((low..=high).map(|value| value.to_string()).collect());
        }
        // Children go by their position in the list as it was written.
        let distinct = without_repeats(domain.clone());
        let writing = match is_passed {
            true => line.check(glued(node.get("prefix").unwrap_or_default(), &distinct))?,
            false => Writing::Own(line.check(Flag::arguments(&[""; 0]))?),
        };
        self.declarations.declare(Parameter::new(name, distinct), writing, line)?;
        let mut below = Vec::new();
        for (position, child) in children.into_iter().enumerate() {
            let values = is_or
                .then(|| child.line().check(leading_to(child, position, &domain)))
                .transpose()?;
            below.extend(self.node(child)?.map(|tree| (values, tree)));
        }
        Ok(Some(above(name, below)))
    }

    fn forbid(&mut self, clause: Element<'a>) -> Read<()> {
        let mut tests = Vec::new();
        for setting in clause.children(&["setting"])? {
            let (name, value) = (setting.need("name")?, setting.need("value")?);
            if !self.groups.contains(name) {
                tests.push(setting.line().check(self.declarations.has_value(name, &[value]))?);
            }
        }
        self.declarations.forbidden.push((Expr::all(tests), clause.line()));
        Ok(())
    }

    /// The position and the gene of each parameter that a seed genome sets.
    fn genes(&mut self, genome: Element) -> Read<Vec<(usize, f64)>> {
        let mut genes = Vec::new();
        for variable in genome.children(&["variable", "param"])? {
            let (name, value) = (variable.need("name")?, variable.need("value")?);
            let gene = self.declarations.position(name).and_then(|index| {
                let parameter = &self.declarations.entries[index].parameter;
                Some((index, parameter.gene_of(spelling(&parameter.domain, value)).ok()?))
            });
            if gene.is_none() && !self.groups.contains(name) {
                self.misfits.push(format!("{name}={value}"));
            }
            genes.extend(gene);
        }
        Ok(genes)
    }

    fn command(&self, text: &str) -> Result<Vec<String>, String> {
        let word = |word: &str| match word.strip_prefix('$') {
            Some(name) if VARIABLES.contains(&name) => Ok(format!("{{{name}}}")),
            Some(name) => self.declarations.find(name).map(|_| format!("{{flags.{name}}}")),
            None => Ok(literally(word)),
        };
        text.split_whitespace().map(word).collect()
    }
}

fn start(genome: Element, genes: &[(usize, f64)], space: &Space) -> Read<Configuration> {
    let mut start = space.default_genome().clone();
    genes.iter().for_each(|&(index, gene)| space.set(&mut start, index, gene));
    space.express(&start).map_err(|_| genome.line().error("this seed genome is forbidden"))
}

fn domain(node: Element) -> Result<Domain, String> {
    let numbers = |low: &str, high: &str| {
        let bounds = [number(low)?, number(high)?];
        let is_real = low.contains('.')
            || high.contains('.')
            || bounds.iter().any(|bound| bound.fract() != 0.0);
        range(!is_real, bounds, false)
    };
    match (
        node.get("domain").map(str::trim),
        node.get("categories"),
        node.get("start"),
        node.get("end"),
    ) {
        (Some(set), ..) if set.starts_with('{') => Ok(Domain::Categorical(list(set))),
        (Some(text), ..) => match list(text).as_slice() {
            [low, high] if text.starts_with('[') => numbers(low, high),
            _ => Err("write the domain like {a,b}, [1,9] or [0.0,1.0]".into()),
        },
        (_, Some(values), ..) => Ok(Domain::categorical(values.split(',').map(str::trim))),
        (.., Some(low), Some(high)) => numbers(low, high),
        (.., None, None) => Ok(Domain::categorical(["0", "1"])),
        _ => Err("a range needs both `start` and `end`".into()),
    }
}

/// The values for which a child of an `or` node is active: those that it lists, or the one at its position.
fn leading_to(child: Element, position: usize, parent: &Domain) -> Result<Vec<String>, String> {
    let choices = words_of(parent).ok_or("its `or` node must have a list of values")?;
    match child.get("or-domain").map(str::trim) {
        Some(span) if span.starts_with('[') => {
            let [low, high] = &list(span)[..] else {
                return Err("write `or-domain` like {a,b} or [1,3]".into());
            };
            let span = number(low)?..=number(high)?;
            Ok(choices
                .iter()
                .filter(|value| number(value).is_ok_and(|n| span.contains(&n)))
                .cloned()
                .collect())
        }
        Some(set) => Ok(list(set).iter().map(|value| spelling(parent, value).into()).collect()),
        None => {
            Ok(vec![choices.get(position).ok_or("its `or` node has no value left for it")?.clone()])
        }
    }
}

fn list(text: &str) -> Vec<String> {
    let inside = text.strip_prefix(['{', '[']).and_then(|rest| rest.strip_suffix(['}', ']']));
    inside.unwrap_or(text).split(',').map(|value| value.trim().into()).collect()
}
