//! The surrogate's training data: runs, grouped by configuration and by instance.

use std::sync::Arc;

use foldhash::HashMap;
use gga_race::{Cost, Objective, Outcome, Status};
use gga_space::{Configuration, Space};

use crate::basis::{Basis, Cell};

/// What a run measured, in seconds or as a reported cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Observation {
    Exact(f64),
    /// The run was stopped at this time. It was either slower, or would never have finished.
    Censored(f64),
    /// The run crashed, or reported no value.
    Failed,
}

impl Observation {
    /// `None` for a capped run that says nothing about its cost.
    pub fn from_outcome(outcome: &Outcome, objective: Objective) -> Option<Self> {
        match (outcome.status, objective.cost(outcome)) {
            (_, cost) if cost == objective.unknown() => None,
            (_, Cost::Failure) => Some(Self::Failed),
            (Status::Solved, cost) => Some(Self::Exact(cost.bound())),
            (Status::Capped, cost) => Some(Self::Censored(cost.bound())),
            (Status::TimedOut, _) => Some(Self::Censored(objective.cutoff)),
            _ => Some(Self::Failed),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Row {
    /// Indices into [`Dataset::configurations`] and [`Dataset::instances`].
    pub configuration: usize,
    pub instance: usize,
    pub observation: Observation,
}

pub(crate) struct Dataset {
    pub space: Arc<Space>,
    pub bases: Vec<Basis>,
    pub rows: Vec<Row>,
    pub configurations: Vec<Configuration>,
    /// For each parameter, the cell of each configuration.
    pub columns: Vec<Vec<Cell>>,
    /// The task's number of each instance.
    pub instances: Vec<usize>,
    configuration_indices: HashMap<Configuration, usize>,
    instance_indices: HashMap<usize, usize>,
}

impl Dataset {
    pub fn new(space: Arc<Space>) -> Self {
        let bases = Vec::from_iter(space.parameters().iter().map(|it| Basis::new(&it.domain)));
        Self {
            columns: vec![Vec::new(); bases.len()],
            space,
            bases,
            rows: Vec::new(),
            configurations: Vec::new(),
            instances: Vec::new(),
            configuration_indices: HashMap::default(),
            instance_indices: HashMap::default(),
        }
    }

    pub fn add(
        &mut self,
        configuration: &Configuration,
        instance: usize,
        observation: Observation,
    ) {
        let instance = *self.instance_indices.entry(instance).or_insert_with(|| {
            self.instances.push(instance);
            self.instances.len() - 1
        });
        let configuration = self.intern(configuration);
        self.rows.push(Row { configuration, instance, observation });
    }

    fn intern(&mut self, configuration: &Configuration) -> usize {
        self.find_configuration(configuration).unwrap_or_else(|| {
            let cells = self.encode(configuration);
            self.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
            self.configuration_indices.insert(configuration.clone(), self.configurations.len());
            self.configurations.push(configuration.clone());
            self.configurations.len() - 1
        })
    }

    pub fn find_configuration(&self, configuration: &Configuration) -> Option<usize> {
        self.configuration_indices.get(configuration).copied()
    }

    pub fn find_instance(&self, instance: usize) -> Option<usize> {
        self.instance_indices.get(&instance).copied()
    }

    pub fn encode(&self, configuration: &Configuration) -> Vec<Cell> {
        let genes = configuration.genes().enumerate();
        genes.map(|(parameter, gene)| self.encode_gene(parameter, gene)).collect()
    }

    pub fn encode_gene(&self, parameter: usize, gene: Option<f64>) -> Cell {
        self.bases[parameter].encode(&self.space.parameters()[parameter].domain, gene)
    }

    /// The cell of a parameter's default, even if it is inactive in the default configuration.
    pub fn encode_default(&self, parameter: usize) -> Cell {
        let gene = self.space.default_configuration().gene(parameter);
        self.encode_gene(parameter, gene.or(self.space.parameters()[parameter].default))
    }

    /// The cells of the configuration at this index.
    pub fn get_cells(&self, index: usize) -> Vec<Cell> {
        self.columns.iter().map(|column| column[index]).collect()
    }

    /// For each configuration, whether any of its runs has succeeded.
    pub fn flag_successful_configurations(&self) -> Vec<bool> {
        let mut flags = vec![false; self.configurations.len()];
        for row in &self.rows {
            flags[row.configuration] |= matches!(row.observation, Observation::Exact(_));
        }
        flags
    }

    /// Keeps the rows whose index passes `is_kept`, and renumbers the configurations.
    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        let configurations = std::mem::take(&mut self.configurations);
        self.configuration_indices.clear();
        self.columns.iter_mut().for_each(Vec::clear);
        for (_, row) in
            std::mem::take(&mut self.rows).into_iter().enumerate().filter(|it| is_kept(it.0))
        {
            let configuration = self.intern(&configurations[row.configuration]);
            self.rows.push(Row { configuration, ..row });
        }
    }
}
