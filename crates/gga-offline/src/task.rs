use std::sync::Arc;

use gga_race::{Limits, Objective, Run};
use gga_space::{Configuration, Space};

use crate::PaperSettings;

/// What is to be tuned.
#[derive(Debug, Clone)]
pub struct Task {
    /// The parameters.
    pub space: Arc<Space>,
    /// What is better.
    pub objective: Objective,
    /// Cases number the training instances from 0. With none, every case has instance 0.
    pub training_instances: usize,
    /// Their numbers follow those of the training instances.
    pub test_instances: usize,
    /// Whether a second run of a configuration on an instance would tell nothing new.
    pub deterministic: bool,
    /// Configurations to try first, besides the default.
    pub starts: Vec<Configuration>,
    /// Runs of another tuning of a like task, for the guided search to learn from. Instances that
    /// this task lacks have numbers beyond its own.
    pub experience: Vec<Run>,
}

impl Task {
    /// A task without instances, whose runs may vary.
    pub fn new(space: impl Into<Arc<Space>>, objective: Objective) -> Self {
        Self {
            space: space.into(),
            objective,
            training_instances: 0,
            test_instances: 0,
            deterministic: false,
            starts: Vec::new(),
            experience: Vec::new(),
        }
    }

    pub(crate) fn default_and_starts(&self) -> impl Iterator<Item = &Configuration> {
        std::iter::once(self.space.default_configuration()).chain(&self.starts)
    }
}

/// How to search.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Strategy {
    /// A surrogate, learned from every run, proposes configurations; their runs decide the incumbent.
    #[default]
    Guided,
    /// GGA as published.
    Paper(PaperSettings),
    /// Random configurations race the best so far: the same races, without the breeding.
    Random,
}

impl Strategy {
    /// Its name on the command line and in journals.
    pub fn name(&self) -> &'static str {
        match self {
            Strategy::Guided => "guided",
            Strategy::Paper(_) => "paper",
            Strategy::Random => "random",
        }
    }
}

/// How to tune.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How to search.
    pub strategy: Strategy,
    /// The budget that the tuner plans for. The loop that drives it must get the same.
    pub limits: Limits,
    /// How many jobs will run at once.
    pub slots: usize,
    /// The source of all the tuner's chance.
    pub seed: u64,
    /// Whether to spend a part of the budget on trying the result against the default.
    pub validate: bool,
}

impl Settings {
    /// The default strategy on one slot, without validation.
    pub fn new(limits: Limits) -> Self {
        Self { strategy: Strategy::default(), limits, slots: 1, seed: 1, validate: false }
    }
}
