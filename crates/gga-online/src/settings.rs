use gga_race::Objective;
use gga_space::Configuration;

use crate::Rule;

/// How racers are chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Strategy {
    /// A model of the parameters' values proposes them, above a proven floor.
    #[default]
    Guided,
    /// As published: a racer that another dominates by wins is replaced at random.
    Paper,
}

impl Strategy {
    /// As users type it.
    pub fn name(self) -> &'static str {
        match self {
            Strategy::Guided => "guided",
            Strategy::Paper => "paper",
        }
    }
}

/// How to run the tournament.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How racers are chosen.
    pub strategy: Strategy,
    /// The cutoff, and what makes one answer better than another.
    pub objective: Objective,
    /// When a contest is decided.
    pub rule: Rule,
    /// How many configurations run on each instance; at least 1.
    pub racers: usize,
    /// Of all random choices, the solver's seeds included.
    pub seed: u64,
    /// The best configuration known beforehand, if that is not the default.
    pub start: Option<Configuration>,
    /// Configurations that may be better still. Each meets the champion in a few races of their
    /// own, once in the stream's life, and becomes the start if it clearly wins.
    pub candidates: Vec<Configuration>,
    /// Whether to trust no configuration at first, not even the default.
    pub cold: bool,
    /// Whether the solver ignores its seed, so that copies of a configuration gain nothing.
    pub deterministic: bool,
}

impl Settings {
    /// The guided strategy from the default configuration.
    pub fn new(objective: Objective, racers: usize) -> Self {
        Self {
            strategy: Strategy::default(),
            objective,
            rule: if objective.is_runtime() { Rule::FirstAnswer } else { Rule::BestAnswer },
            racers,
            seed: 1,
            start: None,
            candidates: Vec::new(),
            cold: false,
            deterministic: false,
        }
    }
}
