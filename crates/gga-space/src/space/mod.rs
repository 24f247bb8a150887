use std::collections::HashMap;

mod express;

use crate::formula::{self, Formula, Resolver};
use crate::order::dependency_order;
use crate::restriction::Narrowing;
use crate::tree::Layout;
use crate::{
    Configuration, Expr, Genome, Node, Parameter, Place, Point, Restriction, SpaceError, Tree,
    Value,
};
use express::Readers;

const MOST_PARAMETERS: usize = 100_000;

/// A space as its user describes it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Definition {
    /// In the order in which they are passed to the solver.
    pub parameters: Vec<Parameter>,
    /// No configuration may meet any of these.
    pub forbidden: Vec<Expr>,
    /// Parameters that it leaves out hang under the one that their condition reads, or the root.
    pub tree: Option<Tree>,
}

/// The position of a forbidden clause that a genome meets. Positions after the last clause stand
/// for the parameters, in order: the bounds of that one leave it no value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Forbidden(pub usize);

/// A checked [`Definition`]: the only maker of configurations.
#[derive(Debug, Clone)]
pub struct Space {
    definition: Definition,
    by_name: HashMap<String, usize>,
    layout: Layout,
    /// Each parameter after those that decide whether it is active.
    order: Vec<usize>,
    conditions: Vec<Option<Formula>>,
    /// By node: whether the branches above it are taken.
    guards: Vec<Option<Formula>>,
    forbidden: Vec<Formula>,
    narrowings: Vec<Option<Box<Narrowing>>>,
    readers: Vec<Readers>,
    default_genome: Genome,
    default: Configuration,
}

impl Space {
    /// Checks a definition.
    pub fn new(definition: Definition) -> Result<Self, SpaceError> {
        Self::restricted(definition, [])
    }

    /// Checks parameters that have neither forbidden combinations nor a tree.
    pub fn of(parameters: impl IntoIterator<Item = Parameter>) -> Result<Self, SpaceError> {
        Self::new(Definition { parameters: Vec::from_iter(parameters), ..Definition::default() })
    }

    /// Checks a definition in which the parameters of these names have narrower ranges.
    pub fn restricted(
        definition: Definition,
        restrictions: impl IntoIterator<Item = (String, Restriction)>,
    ) -> Result<Self, SpaceError> {
        let parameters = &definition.parameters;
        if let Some(extra) = parameters.get(MOST_PARAMETERS) {
            return Err(extra.error(format!("it passes the limit of {MOST_PARAMETERS} parameters")));
        }
        let mut by_name = HashMap::new();
        for (index, parameter) in parameters.iter().enumerate() {
            parameter.check()?;
            if by_name.insert(parameter.name.clone(), index).is_some() {
                return Err(parameter.error("it is declared twice"));
            }
        }
        let names = Resolver::new(parameters, &by_name);
        let mut narrowings = vec![None; parameters.len()];
        for (name, restriction) in restrictions {
            let refuse = |cause| Place::Parameter(name.clone()).error(cause);
            let index = names.find(&name).map_err(refuse)?;
            if restriction != Restriction::default() {
                let narrowing = Narrowing::new(restriction, &parameters[index], &names);
                narrowings[index] = Some(Box::new(narrowing.map_err(refuse)?));
            }
        }
        let condition = |parameter: &Parameter| {
            let formula = parameter.condition.as_ref().map(|expr| names.resolve(expr));
            formula
                .transpose()
                .map_err(|cause| parameter.error(format!("in its condition, {cause}")))
        };
        let conditions = parameters.iter().map(condition).collect::<Result<Vec<_>, _>>()?;
        let clause =
            |(i, expr)| names.resolve(expr).map_err(|cause| Place::Forbidden(i).error(cause));
        let forbidden: Vec<_> =
            definition.forbidden.iter().enumerate().map(clause).collect::<Result<_, _>>()?;

        let mut layout = Layout::new(definition.tree.as_ref(), &names)?;
        let mut deciders = deciders(&conditions, &layout);
        for (narrowing, found) in narrowings.iter().zip(&mut deciders) {
            narrowing.iter().for_each(|narrowing| narrowing.collect_parameters(found));
        }
        let order = dependency_order(&deciders, parameters)?;
        order.iter().for_each(|&index| layout.adopt(index, deciders[index].first().copied()));

        let mut space = Self {
            guards: layout.nodes.iter().map(Node::guard).collect(),
            readers: Readers::of_each(&order, &deciders, &forbidden),
            default_genome: Genome(Vec::new()),
            default: Configuration::new(Vec::new()),
            definition,
            by_name,
            layout,
            order,
            conditions,
            forbidden,
            narrowings,
        };
        (space.default_genome, space.default) = space.find_default()?;
        Ok(space)
    }

    /// What the space was made from.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// The parameters. Everything else refers to one by its position here.
    pub fn parameters(&self) -> &[Parameter] {
        &self.definition.parameters
    }

    /// The position of the parameter of this name, if there is one.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The position of the parameter of this name, or an error that suggests another.
    pub fn find(&self, name: &str) -> Result<usize, SpaceError> {
        formula::find(name, &self.by_name, self.parameters())
            .map_err(|cause| Place::Parameter(name.into()).error(cause))
    }

    /// The tree's nodes, parents first. A genome has a gene for each.
    pub fn nodes(&self) -> &[Node] {
        &self.layout.nodes
    }

    /// What narrows the range of the parameter at this position, if anything.
    pub fn restriction(&self, parameter: usize) -> Option<&Restriction> {
        self.narrowings[parameter].as_ref().map(|narrowing| &narrowing.restriction)
    }

    /// Whether other parameters have a say in this one being active.
    pub fn is_conditional(&self, parameter: usize) -> bool {
        let follows = |own: &Restriction| own.at_least.is_some() || own.at_most.is_some();
        self.has_condition(parameter) || self.restriction(parameter).is_some_and(follows)
    }

    /// Whether a condition or a branch of the tree can make the parameter inactive.
    pub fn has_condition(&self, parameter: usize) -> bool {
        self.conditions[parameter].is_some() || self.is_on_branches(parameter)
    }

    /// When the tree lets the parameter be active, unless it always does.
    pub fn branch_condition(&self, parameter: usize) -> Option<Expr> {
        let condition = |&node: &usize| self.nodes()[node].condition(self.parameters());
        let nodes = self.layout.nodes_of[parameter].iter();
        self.is_on_branches(parameter).then(|| Expr::any(nodes.map(condition).collect()))
    }

    fn is_on_branches(&self, parameter: usize) -> bool {
        self.layout.nodes_of[parameter].iter().all(|&node| self.guards[node].is_some())
    }

    /// Every parameter at its default. One without a default is at the middle of its range or at
    /// its first value, unless that is forbidden.
    pub fn default_configuration(&self) -> &Configuration {
        &self.default
    }

    /// The genome of the default configuration.
    pub fn default_genome(&self) -> &Genome {
        &self.default_genome
    }

    /// Gives a parameter this gene at each of its nodes.
    pub fn set(&self, genome: &mut Genome, parameter: usize, gene: f64) {
        self.layout.nodes_of[parameter].iter().for_each(|&node| genome.0[node] = gene);
    }

    /// A genome with these genes, one for each parameter, and the default's where there is none.
    pub fn genome_with(&self, genes: impl IntoIterator<Item = Option<f64>>) -> Genome {
        let mut genome = self.default_genome.clone();
        for (parameter, gene) in (0..self.order.len()).zip(genes) {
            gene.inspect(|&gene| self.set(&mut genome, parameter, gene));
        }
        genome
    }

    /// The configuration with these genes, such as those of a stored one, if it is allowed.
    pub fn with_genes(
        &self,
        genes: impl IntoIterator<Item = Option<f64>>,
    ) -> Option<Configuration> {
        self.express(&self.genome_with(genes)).ok()
    }

    /// The configuration with these values, as a user would type them, and defaults elsewhere.
    pub fn configure<'a>(
        &self,
        values: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Configuration, SpaceError> {
        let mut genome = self.default_genome.clone();
        let mut given = Vec::new();
        for (name, value) in values {
            let parameter = self.find(name)?;
            let gene = self.parameters()[parameter].gene_of(value)?;
            self.set(&mut genome, parameter, gene);
            given.push((parameter, gene));
        }
        let configuration =
            self.express(&genome).map_err(|clause| self.refusal(clause, "this configuration"))?;
        for (index, gene) in given {
            if let (Some(narrowing), Some(kept)) =
                (&self.narrowings[index], configuration.gene(index))
                && kept != narrowing.rounded(gene)
            {
                let cause = format!("{gene} is outside the bounds that the other values set");
                return Err(self.parameters()[index].error(cause));
            }
        }
        Ok(configuration)
    }

    /// The active parameters and their values.
    pub fn values<'a>(
        &'a self,
        configuration: &'a Configuration,
    ) -> impl Iterator<Item = (&'a Parameter, Value<'a>)> {
        let pairs = self.parameters().iter().zip(configuration.genes());
        pairs.filter_map(|(parameter, gene)| Some((parameter, parameter.domain.value(gene?))))
    }

    /// The value of the parameter of this name, if there is one and it is active.
    pub fn value(&self, configuration: &Configuration, name: &str) -> Option<Value<'_>> {
        let index = self.position(name)?;
        Some(self.parameters()[index].domain.value(configuration.gene(index)?))
    }

    /// A configuration of this space, to be read by its parameters' names.
    pub fn point(&self, configuration: &Configuration) -> Point<'_> {
        Point { space: self, configuration: configuration.clone() }
    }

    /// The active values as `name=value` words.
    pub fn describe(&self, configuration: &Configuration) -> String {
        let words = self.values(configuration).map(|(p, value)| format!("{}={value}", p.name));
        words.collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn order(&self) -> &[usize] {
        &self.order
    }

    pub(crate) fn parameters_in(&self, Forbidden(clause): Forbidden) -> Vec<usize> {
        let mut found = Vec::new();
        match clause.checked_sub(self.forbidden.len()) {
            Some(index) => {
                self.narrowings[index].iter().for_each(|n| n.collect_parameters(&mut found))
            }
            None => self.forbidden[clause].collect_parameters(&mut found),
        }
        found
    }

    pub(crate) fn refusal(&self, Forbidden(clause): Forbidden, what: &str) -> SpaceError {
        if let Some(index) = clause.checked_sub(self.forbidden.len()) {
            return self.parameters()[index].error(format!("its bounds leave no value in {what}"));
        }
        let expr = &self.definition.forbidden[clause];
        Place::Forbidden(clause).error(format!("`{expr}` forbids {what}"))
    }
}

/// For each parameter, those that decide whether it is active.
fn deciders(conditions: &[Option<Formula>], layout: &Layout) -> Vec<Vec<usize>> {
    let of_one = |(condition, nodes): (&Option<Formula>, &Vec<usize>)| {
        let mut found = Vec::new();
        condition.iter().for_each(|formula| formula.collect_parameters(&mut found));
        let guards = nodes.iter().filter_map(|&node| layout.nodes[node].guard());
        guards.for_each(|formula| formula.collect_parameters(&mut found));
        found
    };
    conditions.iter().zip(&layout.nodes_of).map(of_one).collect()
}
