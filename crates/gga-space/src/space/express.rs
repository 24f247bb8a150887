//! From a genome to its configuration: as a whole, or only what follows from one change.

use std::collections::BTreeSet;

use super::{Forbidden, Space};
use crate::configuration::active;
use crate::formula::Formula;
use crate::restriction::Narrowed;
use crate::{Configuration, Genome};

/// What depends on one parameter.
#[derive(Debug, Clone, Default)]
pub(super) struct Readers {
    /// The places in the space's order of the parameters that it decides about.
    places: Vec<usize>,
    /// Its own place.
    place: usize,
    clauses: Vec<usize>,
}

impl Readers {
    pub fn of_each(order: &[usize], deciders: &[Vec<usize>], forbidden: &[Formula]) -> Vec<Self> {
        let mut all = vec![Self::default(); order.len()];
        for (place, &index) in order.iter().enumerate() {
            all[index].place = place;
            deciders[index].iter().for_each(|&decider| all[decider].places.push(place));
        }
        for (clause, formula) in forbidden.iter().enumerate() {
            let mut read = Vec::new();
            formula.collect_parameters(&mut read);
            read.into_iter().for_each(|index| all[index].clauses.push(clause));
        }
        all
    }
}

impl Space {
    /// The configuration that a genome of this space stands for.
    ///
    /// A gene that is outside its domain counts as the nearest value inside.
    pub fn express(&self, genome: &Genome) -> Result<Configuration, Forbidden> {
        let mut genes = vec![f64::NAN; self.order.len()];
        for &index in &self.order {
            genes[index] = self.gene(index, |node| genome.0[node], &genes)?;
        }
        match self.forbidden.iter().position(|clause| clause.holds(&genes)) {
            Some(clause) => Err(Forbidden(clause)),
            None => Ok(Configuration::new(genes)),
        }
    }

    /// The parameters, and their new genes, in which the genome's configuration `from` would change
    /// if this gene were [set](Self::set); or `None` if that is forbidden.
    ///
    /// It looks only at what depends on the parameter, so it suits a search through neighbours.
    pub fn changes(
        &self,
        (genome, from): (&Genome, &Configuration),
        parameter: usize,
        gene: f64,
    ) -> Option<Vec<(usize, Option<f64>)>> {
        let (mut genes, mut changes) = (from.genes.to_vec(), Vec::new());
        let mut due = BTreeSet::from([self.readers[parameter].place]);
        while let Some(index) = due.pop_first().map(|place| self.order[place]) {
            let at_node = |node: usize| if index == parameter { gene } else { genome.0[node] };
            genes[index] = self.gene(index, at_node, &genes).ok()?;
            if active(genes[index]) != from.gene(index) {
                changes.push((index, active(genes[index])));
                due.extend(&self.readers[index].places);
            }
        }
        let mut clauses = changes.iter().flat_map(|&(index, _)| &self.readers[index].clauses);
        (!clauses.any(|&clause| self.forbidden[clause].holds(&genes))).then_some(changes)
    }

    /// A parameter's gene, or NaN if it is inactive, once `genes` has those of its deciders.
    fn gene(
        &self,
        index: usize,
        at_node: impl Fn(usize) -> f64,
        genes: &[f64],
    ) -> Result<f64, Forbidden> {
        let holds = |test: &Option<Formula>| test.as_ref().is_none_or(|own| own.holds(genes));
        let mut nodes = self.layout.nodes_of[index].iter().copied();
        let node = holds(&self.conditions[index]).then(|| nodes.find(|&n| holds(&self.guards[n])));
        let Some(gene) = node.flatten().map(at_node) else { return Ok(f64::NAN) };
        let domain = &self.parameters()[index].domain;
        let nearest = || domain.gene_at(domain.position(gene).max(0.0));
        let gene = if domain.contains(gene) { gene + 0.0 } else { nearest() };
        match self.narrowings[index].as_ref().map(|narrowing| narrowing.apply(gene, genes)) {
            None => Ok(gene),
            Some(Narrowed::To(gene)) => Ok(gene),
            Some(Narrowed::Inactive) => Ok(f64::NAN),
            Some(Narrowed::Empty) => Err(Forbidden(self.forbidden.len() + index)),
        }
    }
}
